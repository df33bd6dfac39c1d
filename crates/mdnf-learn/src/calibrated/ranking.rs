//! Ranks the sets of s variables by their log score, and picks the threshold.

use std::cmp::Ordering;
use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{Term, Var};
use mdnf_fourier::{SetCounts, log_score};
use mdnf_hyper::Hypergraph;
use rayon::prelude::*;

pub(super) struct Ranking {
    /// The best sets, best first.
    sets: Vec<Term>,
    /// Sets of fewer than s variables that cover no negative row. No hyperedge would lead to them.
    pub(super) short_terms: Vec<Term>,
    vars: usize,
    set_size: usize,
}

impl Ranking {
    /// Keeps the `wanted` best sets, from counts of the open positive rows and the negative ones.
    pub(super) fn new(
        positives: &SetCounts,
        negatives: &SetCounts,
        vars: usize,
        set_size: usize,
        wanted: usize,
    ) -> Self {
        let short_terms = (0..set_size)
            .flat_map(|size| Var::all(vars).combinations(size))
            .filter(|set| negatives.ones(set) == 0 && positives.ones(set) > 0)
            .map(Term::from_iter)
            .collect();

        let best_after = |mut best: Vec<(f64, Term)>, first: Var| {
            let (mut hits, mut misses) = (Vec::new(), Vec::new());
            for rest in Var::all(vars).skip(first.index() + 1).combinations(set_size - 1) {
                let set: Term = rest.into_iter().chain([first]).collect();
                if positives.ones(set.vars()) == 0 {
                    continue;
                }
                positives.cells(set.vars(), &mut hits);
                negatives.cells(set.vars(), &mut misses);
                // Half a row of each label in every cell keeps the score finite.
                let cells = zip(&hits, &misses)
                    .map(|(&hit, &miss)| (miss as f64 + 0.5) / ((hit + miss) as f64 + 1.0));
                best.push((log_score(cells), set));
                if best.len() >= 2 * wanted {
                    keep_best(&mut best, wanted);
                }
            }
            best
        };
        let mut best: Vec<_> = (0..vars)
            .into_par_iter()
            .map(Var::new)
            .fold(Vec::new, best_after)
            .flatten_iter()
            .collect();
        keep_best(&mut best, wanted);
        best.par_sort_unstable_by(better_first);
        Self { sets: best.into_iter().map(|(_, set)| set).collect(), short_terms, vars, set_size }
    }

    /// The hypergraph of the most sets that has at most `budget` hypercliques, to within 1%.
    pub(super) fn largest_hypergraph(&self, budget: u64) -> Hypergraph {
        let of_best = |edges: usize| {
            Hypergraph::new(self.vars, self.set_size, self.sets[..edges].iter().map(Term::vars))
                .expect("the sets are of the right size")
        };
        let (mut affordable, mut too_many) = (0, self.sets.len() + 1);
        while too_many - affordable > 1 + affordable / 100 {
            let edges = affordable.midpoint(too_many);
            match of_best(edges).cliques(self.set_size..=self.vars).count_up_to(budget) {
                Some(_) => affordable = edges,
                None => too_many = edges,
            }
        }
        of_best(affordable)
    }
}

fn keep_best(scored: &mut Vec<(f64, Term)>, wanted: usize) {
    if scored.len() > wanted {
        scored.select_nth_unstable_by(wanted, better_first);
        scored.truncate(wanted);
    }
}

fn better_first(a: &(f64, Term), b: &(f64, Term)) -> Ordering {
    b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1))
}
