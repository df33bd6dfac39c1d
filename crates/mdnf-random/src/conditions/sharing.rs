//! (C4): the most terms that hold one set of variables.

use mdnf_core::{Dnf, Term, Var};

use super::Figure;

/// The most literals that are sorted for one set size.
const BUDGET: usize = 1 << 25;

/// Item u is for sets of u variables, up to `set_size`.
pub(super) fn most_terms(formula: &Dnf, set_size: usize) -> Vec<Figure<usize, Option<Term>>> {
    let tails = Vec::from_iter(formula.terms().iter().map(Term::vars));
    let mut ceiling = tails.len();
    let of_size = |size| {
        let mut search = Search { size, budget: BUDGET, most: 0, witness: None };
        // A search cut short keeps the bound of the smaller sets.
        if search.extend(&Term::default(), &tails) {
            ceiling = search.most;
        }
        Figure::maximum(search.most, ceiling, search.witness)
    };
    (0..=set_size).map(of_size).collect()
}

struct Search {
    size: usize,
    budget: usize,
    most: usize,
    witness: Option<Term>,
}

impl Search {
    /// `tails` are the variables after `set` in each term that holds it. Returns whether the budget
    /// sufficed.
    fn extend(&mut self, set: &Term, tails: &[&[Var]]) -> bool {
        let missing = self.size - set.width();
        if missing == 0 {
            (self.most, self.witness) = (tails.len(), Some(set.clone()));
            return true;
        }
        let mut next = Vec::new();
        for tail in tails {
            let places = 0..(tail.len() + 1).saturating_sub(missing);
            next.extend(places.map(|place| (tail[place], &tail[place + 1..])));
        }
        let Some(budget) = self.budget.checked_sub(next.len()) else { return false };
        self.budget = budget;
        next.sort_unstable_by_key(|&(var, _)| var);
        next.chunk_by(|a, b| a.0 == b.0).all(|run| {
            run.len() <= self.most
                || self.extend(&set.with(run[0].0), &Vec::from_iter(run.iter().map(|next| next.1)))
        })
    }
}
