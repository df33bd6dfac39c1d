//! What a visitor is promised: order, pruning, stopping, and the same result on any thread count.

use itertools::Itertools;
use mdnf_hyper::{Cliques, Error, Flow, Hypergraph, Searched, Var, Visitor};
use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Records what it visits, checks the order, and answers by a rule.
struct Recorder<F> {
    rule: F,
    stack: Vec<Var>,
    seen: Vec<Vec<Var>>,
}

impl<F: Fn(&[Var]) -> Flow> Visitor for Recorder<F> {
    type Output = Vec<Vec<Var>>;

    fn enter(&mut self, clique: &[Var]) -> Flow {
        self.stack.truncate(clique.len() - 1);
        self.stack.extend(clique.last());
        assert_eq!(self.stack, clique, "a clique came before the one that it extends");
        (self.rule)(clique)
    }

    fn visit(&mut self, clique: &[Var]) -> Flow {
        self.seen.push(clique.to_vec());
        self.enter(clique)
    }

    fn finish(&mut self) -> Self::Output {
        self.stack.clear();
        std::mem::take(&mut self.seen)
    }
}

/// Searches on one thread and on five, which must agree task by task.
fn record(cliques: &Cliques, rule: impl Fn(&[Var]) -> Flow + Sync) -> (Vec<Vec<Var>>, bool) {
    let new_visitor = || Recorder { rule: &rule, stack: Vec::new(), seen: Vec::new() };
    let [one, five]: [Searched<_>; 2] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| cliques.search(new_visitor))
    });
    assert_eq!(one, five);
    (one.outputs.concat(), one.stopped)
}

/// Twenty vertices, close together or far apart, at ranks 1 to 3.
fn searches() -> impl Iterator<Item = Cliques> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    itertools::iproduct!([1, 11, 1001], 1..=3, [3, 5]).map(move |(gap, rank, min_size)| {
        let edges = (0..20).map(|i| Var::new(i * gap)).combinations(rank);
        let edges = edges.filter(|_| rng.random_bool(0.8));
        Hypergraph::new(20 * gap, rank, edges).unwrap().cliques(min_size..=5)
    })
}

#[test]
fn pruning_skips_exactly_the_extensions() {
    let prunes = |vertex: &Var| vertex.index() % 3 == 1;
    for cliques in searches() {
        let mut expected = cliques.to_vec();
        expected.retain(|clique| !clique[..clique.len() - 1].iter().any(prunes));
        let rule = |clique: &[Var]| match clique.last().is_some_and(prunes) {
            true => Flow::Prune,
            false => Flow::Continue,
        };
        assert_eq!(record(&cliques, rule), (expected, false));
    }
}

#[test]
fn stopping_keeps_exactly_what_came_before() {
    for cliques in searches() {
        let all = cliques.to_vec();
        for last in (0..all.len()).step_by(all.len() / 7) {
            let rule = |c: &[Var]| if c == all[last] { Flow::Stop } else { Flow::Continue };
            assert_eq!(record(&cliques, rule), (all[..=last].to_vec(), true));
        }
    }
}

#[test]
fn a_cap_ends_a_count_that_would_never_finish() {
    for rank in 1..=3 {
        let complete = Hypergraph::new(100, rank, Var::all(100).combinations(rank)).unwrap();
        assert_eq!(complete.cliques(4..=4).count(), 3_921_225);
        for cap in [0, 1000, 1_000_000] {
            assert_eq!(complete.cliques(50..=50).count_up_to(cap), None);
        }
    }
}

#[test]
fn a_hub_and_a_deep_clique_are_searched() {
    let [hub, last] = [0, 200_000].map(Var::new);
    let spokes = (1..=last.index()).map(|leaf| [hub, Var::new(leaf)]);
    let rim = (1..last.index()).map(|leaf| [leaf, leaf + 1].map(Var::new));
    let fan = Hypergraph::new(last.index() + 1, 2, spokes.chain(rim)).unwrap();
    assert_eq!(fan.cliques(3..=9).count(), 199_999);

    let complete = Hypergraph::new(300, 2, Var::all(300).combinations(2)).unwrap();
    assert_eq!(complete.cliques(299..=usize::MAX).count(), 301);
}

#[test]
fn edges_are_checked_and_made_canonical() {
    let new = |edges: &[[usize; 2]]| Hypergraph::new(3, 2, edges.iter().map(|e| e.map(Var::new)));
    assert_eq!(new(&[[2, 1], [0, 1], [1, 2]]).unwrap(), new(&[[0, 1], [1, 2]]).unwrap());
    assert_eq!(new(&[[1, 1]]), Err(Error::RepeatedVertex(Var::new(1))));
    assert_eq!(new(&[[3, 1]]), Err(Error::VertexOutOfRange { vertex: Var::new(3), vertices: 3 }));
    let edge = [[Var::new(0)]];
    assert_eq!(Hypergraph::new(3, 2, edge), Err(Error::EdgeSize { found: 1, rank: 2 }));
    assert_eq!(Hypergraph::new(3, 0, edge), Err(Error::Rank(0)));
    assert_eq!(Hypergraph::new(1 << 25, 1, edge), Err(Error::TooManyVertices(1 << 25)));
}
