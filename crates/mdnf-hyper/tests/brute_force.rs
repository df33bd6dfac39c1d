//! The search against the definition of a clique.

use std::collections::HashSet;

use itertools::Itertools;
use mdnf_core::Backend;
use mdnf_hyper::{Hypergraph, Var};
use rand::prelude::*;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Random edges among `used` vertices, scattered among `vertices`.
fn random_edges(
    vertices: usize,
    used: usize,
    rank: usize,
    rng: &mut impl Rng,
) -> (Vec<Var>, Vec<Vec<Var>>) {
    let used = rand::seq::index::sample(rng, vertices, used).into_iter().map(Var::new);
    let used = used.sorted().collect_vec();
    let density = *[0.0, 0.3, 0.7, 0.9, 0.97, 1.0].choose(rng).unwrap();
    let edges = used.iter().copied().combinations(rank).filter(|_| rng.random_bool(density));
    let mut edges = edges.collect_vec();
    edges.shuffle(rng);
    (used, edges)
}

/// Every clique within `used`, in lexicographic order.
fn every_clique(used: &[Var], rank: usize, edges: &[Vec<Var>]) -> Vec<Vec<Var>> {
    let edges: HashSet<_> = edges.iter().collect();
    let is_clique =
        |set: &Vec<Var>| set.iter().copied().combinations(rank).all(|edge| edges.contains(&edge));
    used.iter().copied().powerset().skip(1).filter(is_clique).sorted().collect()
}

#[test]
fn lists_and_counts_equal_brute_force() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    // These sizes reach every width of table, and the trie.
    let sizes = [0, 1, 2, 5, 11, 63, 64, 65, 128, 129, 256, 257, 512, 513, 1024, 1025, 70_000];
    for (vertices, rank, _) in itertools::iproduct!(sizes, 1..=6, 0..4) {
        let (used, edges) = random_edges(vertices, vertices.min(11), rank, rng);
        let graph = Hypergraph::new(vertices, rank, &edges).unwrap();
        let truth = every_clique(&used, rank, &edges);
        // Unused vertices are in cliques too, at sizes below the rank.
        let least = if used.len() == vertices { 0 } else { rank };
        for backend in Backend::available() {
            let min = rng.random_range(least..=8);
            let sizes = min..=*[min, min + 1, min + 3, usize::MAX].choose(rng).unwrap();
            let expected = truth.iter().filter(|c| sizes.contains(&c.len())).cloned().collect_vec();
            let cliques = graph.cliques(sizes.clone()).with_backend(backend);
            let case = format!("{vertices} vertices, rank {rank}, sizes {sizes:?}, {backend:?}");
            assert_eq!(cliques.to_vec(), expected, "{case}");
            let count = expected.len() as u64;
            assert_eq!(cliques.count(), count, "{case}");
            assert_eq!(cliques.count_up_to(count), Some(count), "{case}");
            if count > 0 {
                assert_eq!(cliques.count_up_to(count - 1), None, "{case}");
            }
        }
    }
}

#[test]
fn membership_equals_brute_force() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(2);
    for (rank, _) in itertools::iproduct!(1..=5, 0..6) {
        let (used, edges) = random_edges(9, 9, rank, rng);
        let graph = Hypergraph::new(9, rank, &edges).unwrap();
        let truth = every_clique(&used, rank, &edges);
        assert_eq!(graph.edges().collect_vec(), edges.iter().sorted().collect_vec());
        for set in used.iter().copied().powerset().skip(1) {
            let backwards = set.iter().rev().copied().collect_vec();
            assert_eq!(graph.contains(&backwards), edges.contains(&set));
            assert_eq!(graph.is_clique(&backwards), truth.contains(&set));
        }
    }
}
