//! (C2): the j terms likeliest to be satisfied together, which are those with the smallest union.
//! Finding them is NP-hard, so this is a branch and bound with a budget.

use mdnf_core::{Dnf, Term};

use super::{Figure, all_ones};
use crate::relevant::over_relevant_vars;

/// The most literals that are looked at, for all j together.
const BUDGET: usize = 1 << 29;

/// β_1 to β_`count`.
pub(super) fn likeliest(formula: &Dnf, count: usize) -> Vec<Figure<f64, Vec<usize>>> {
    within(formula, count, BUDGET)
}

fn within(formula: &Dnf, count: usize, budget: usize) -> Vec<Figure<f64, Vec<usize>>> {
    let [formula] = over_relevant_vars([formula.clone()]);
    let terms = formula.terms();
    let mut search = Search {
        terms,
        overlap: greatest_overlap(&formula),
        uses: vec![0; formula.vars()],
        chosen: Vec::new(),
        budget,
        smallest: 0,
        witness: Vec::new(),
    };
    let all = search.ranked(0..terms.len(), usize::MAX);
    let mut floor = 0;
    let of_size = |size: usize| {
        if size > terms.len() {
            return Figure::known(0.0, Vec::new());
        }
        search.smallest = usize::MAX;
        let finished = search.extend(0, size, &all);
        floor =
            if finished { search.smallest } else { search.fewest_added(&all[..size]).max(floor) };
        search.witness.sort_unstable();
        Figure::maximum(all_ones(search.smallest), all_ones(floor), search.witness.clone())
    };
    (1..=count).map(of_size).collect()
}

/// The most variables that two terms share.
fn greatest_overlap(formula: &Dnf) -> usize {
    let occurrences = formula.occurrences();
    let with_earlier = |(place, term): (usize, &Term)| {
        let mut shared = vec![0; place];
        for var in term.vars() {
            let earlier = occurrences[var.index()].1.iter().take_while(|&&other| other < place);
            earlier.for_each(|&other| shared[other] += 1);
        }
        shared.into_iter().max()
    };
    formula.terms().iter().enumerate().filter_map(with_earlier).max().unwrap_or(0)
}

/// A term, and how many variables it would add to the union.
#[derive(Clone, Copy)]
struct Candidate {
    added: usize,
    place: usize,
}

struct Search<'a> {
    terms: &'a [Term],
    overlap: usize,
    /// For each variable, how many chosen terms hold it.
    uses: Vec<u8>,
    chosen: Vec<usize>,
    budget: usize,
    smallest: usize,
    witness: Vec<usize>,
}

impl Search<'_> {
    /// Adds `missing` of the `candidates` to a union of size `union`, in every promising way.
    /// Returns whether the budget sufficed. The first, greedy, choice is completed regardless.
    fn extend(&mut self, union: usize, missing: usize, candidates: &[Candidate]) -> bool {
        if missing == 0 {
            (self.smallest, self.witness) = (union, self.chosen.clone());
            return true;
        }
        for (index, cheapest) in candidates.windows(missing).enumerate() {
            if union + self.fewest_added(cheapest) >= self.smallest {
                break;
            }
            if self.budget == 0 && self.smallest < usize::MAX {
                return false;
            }
            let Candidate { added, place } = cheapest[0];
            let vars = self.terms[place].vars();
            vars.iter().for_each(|var| self.uses[var.index()] += 1);
            self.chosen.push(place);
            let later = if missing > 1 { &candidates[index + 1..] } else { &[] };
            let room = self.smallest - union - added;
            let later = self.ranked(later.iter().map(|candidate| candidate.place), room);
            let finished = self.extend(union + added, missing - 1, &later);
            self.chosen.pop();
            vars.iter().for_each(|var| self.uses[var.index()] -= 1);
            if !finished {
                return false;
            }
        }
        true
    }

    /// The terms that would add fewer than `room` variables, the cheapest first.
    fn ranked(&mut self, places: impl Iterator<Item = usize>, room: usize) -> Vec<Candidate> {
        let priced = places.map(|place| {
            let vars = self.terms[place].vars();
            self.budget = self.budget.saturating_sub(vars.len() + 1);
            Candidate {
                added: vars.iter().filter(|var| self.uses[var.index()] == 0).count(),
                place,
            }
        });
        let mut ranked = Vec::from_iter(priced.filter(|candidate| candidate.added < room));
        ranked.sort_by_key(|candidate| candidate.added);
        ranked
    }

    /// A floor under what these ranked terms, or any dearer ones, add together.
    fn fewest_added(&self, ranked: &[Candidate]) -> usize {
        let dearest_first = ranked.iter().rev().enumerate();
        dearest_first.map(|(before, term)| term.added.saturating_sub(before * self.overlap)).sum()
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::{Basis, RandomDnf};

    #[test]
    fn any_budget_brackets_the_brute_force_value_and_a_large_one_finds_it() {
        let mut bounded = 0;
        for seed in 0..30 {
            let formula = RandomDnf::with_width(10 + seed, 11, 4).unwrap().draw(seed as u64);
            let chance = |places: &[usize]| {
                let vars = places.iter().flat_map(|&place| formula.terms()[place].vars());
                0.5f64.powi(vars.unique().count() as i32)
            };
            for budget in [0, 1000, BUDGET] {
                for (beta, size) in within(&formula, 12, budget).iter().zip(1..) {
                    let chances = (0..11).combinations(size).map(|places| chance(&places));
                    assert!((beta.low..=beta.high).contains(&chances.fold(0.0, f64::max)));
                    assert!(
                        size > 11
                            || (beta.witness.len(), chance(&beta.witness)) == (size, beta.low)
                    );
                    assert!(budget < BUDGET || beta.basis == Basis::Exact);
                    bounded += usize::from(beta.basis == Basis::Bounded);
                }
            }
        }
        assert!(bounded > 0);
    }
}
