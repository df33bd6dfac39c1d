//! Exact probabilities without a truth table.
//!
//! The variables are set one at a time. All that matters of those already set is which of the
//! *open* terms, those partly set, have met only ones, so assignments that agree on that are merged.

use std::collections::BTreeSet;
use std::iter::zip;

use smallvec::{SmallVec, smallvec};

use crate::{Dnf, Var};

/// How likely a formula is to be 0 and to be 1 on a uniformly random input.
///
/// Both are sums of positive numbers, so each is accurate even where the other rounds to 1.
/// Neither is rounded at all if the formula uses at most 53 variables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probabilities {
    /// Pr\[f = 0\].
    pub zero: f64,
    /// Pr\[f = 1\].
    pub one: f64,
}

impl Dnf {
    /// The exact probability of each value, or `None` if that takes more than `budget` steps.
    ///
    /// A variable costs a step for each combination of open terms, so the cost is linear for a
    /// read-once formula, adds up over parts that share no variable, and is exponential only in
    /// how many terms must be open at once. A step takes tens of nanoseconds, and at most about
    /// 100 bytes. For a conditional probability, [`restrict`](Self::restrict) first.
    ///
    /// ```
    /// use mdnf_core::{Dnf, Term};
    ///
    /// let pairs = Dnf::new(200, (0..100).map(|i| Term::of([i, 100 + i])).collect())?;
    /// let zero = pairs.probabilities(1000).unwrap().zero;
    /// assert!((zero / 0.75f64.powi(100) - 1.0).abs() < 1e-12);
    /// # Ok::<(), mdnf_core::Error>(())
    /// ```
    pub fn probabilities(&self, mut budget: u64) -> Option<Probabilities> {
        if self.as_constant() == Some(true) {
            return Some(Probabilities { zero: 0.0, one: 1.0 });
        }
        let (steps, slots) = plan(self);
        let nothing: Slots = smallvec![0; slots.div_ceil(64)];
        let mask = |slots: &[usize]| {
            let mut mask = nothing.clone();
            slots.iter().for_each(|slot| mask[slot / 64] |= 1 << (slot % 64));
            mask
        };
        let (mut states, mut one) = (vec![(nothing.clone(), 1.0)], 0.0);
        for step in steps {
            budget = budget.checked_sub((states.len() * nothing.len()) as u64)?;
            let [holding, opened, closed] =
                [&step.holding, &step.opened, &step.closed].map(|slots| mask(slots));
            let mut next = Vec::with_capacity(2 * states.len());
            for (alive, chance) in &states {
                next.push((zip(alive, &holding).map(|(a, h)| a & !h).collect(), chance / 2.0));
                let alive: Slots = zip(alive, &opened).map(|(a, o)| a | o).collect();
                if zip(&alive, &closed).any(|(a, c)| a & c != 0) {
                    one += chance / 2.0;
                } else {
                    next.push((alive, chance / 2.0));
                }
            }
            states = merged(next);
        }
        Some(Probabilities { zero: states.iter().map(|(_, chance)| chance).sum(), one })
    }

    /// Each variable that is used, in order, with the positions of the terms that hold it.
    pub fn occurrences(&self) -> Vec<(Var, Vec<usize>)> {
        let literals = zip(self.terms(), 0..)
            .flat_map(|(term, place)| term.vars().iter().map(move |&var| (var, place)));
        let mut literals = Vec::from_iter(literals);
        literals.sort_unstable();
        let runs = literals.chunk_by(|a, b| a.0 == b.0);
        runs.map(|run| (run[0].0, run.iter().map(|literal| literal.1).collect())).collect()
    }
}

/// A set of open terms. A term has its slot from its first variable to its last.
type Slots = SmallVec<[u64; 2]>;

/// The slots of the terms that hold one variable, and of those that it starts and ends.
#[derive(Default)]
struct Step {
    holding: Vec<usize>,
    opened: Vec<usize>,
    closed: Vec<usize>,
}

/// Sorting rather than hashing fixes the order of the sums, and so their rounding.
fn merged(mut states: Vec<(Slots, f64)>) -> Vec<(Slots, f64)> {
    states.sort_by(|a, b| a.0.cmp(&b.0));
    states.dedup_by(|later, first| {
        let same = later.0 == first.0;
        if same {
            first.1 += later.1;
        }
        same
    });
    states
}

/// Orders the variables, and counts the slots. Next comes a variable of an open term if there is
/// one, and of those the one that opens the fewest.
fn plan(formula: &Dnf) -> (Vec<Step>, usize) {
    let (terms, occurrences) = (formula.terms(), formula.occurrences());
    let mut unopened = Vec::from_iter(occurrences.iter().map(|(_, holders)| holders.len()));
    let priority = |rank: usize, left: usize| (left == occurrences[rank].1.len(), left, rank);
    let mut queue: BTreeSet<_> = zip(0.., &unopened).map(|(r, &left)| priority(r, left)).collect();
    let mut unset = Vec::from_iter(terms.iter().map(|term| term.width()));
    let mut slot_of = vec![0; terms.len()];
    let (mut steps, mut free, mut slots) = (Vec::new(), Vec::new(), 0);
    while let Some((_, _, rank)) = queue.pop_first() {
        let mut step = Step::default();
        for &place in &occurrences[rank].1 {
            if unset[place] == terms[place].width() {
                slot_of[place] = free.pop().unwrap_or(slots);
                slots = slots.max(slot_of[place] + 1);
                step.opened.push(slot_of[place]);
                for var in terms[place].vars() {
                    let other = occurrences.partition_point(|(used, _)| used < var);
                    if queue.remove(&priority(other, unopened[other])) {
                        unopened[other] -= 1;
                        queue.insert(priority(other, unopened[other]));
                    }
                }
            }
            step.holding.push(slot_of[place]);
            unset[place] -= 1;
            if unset[place] == 0 {
                step.closed.push(slot_of[place]);
            }
        }
        free.extend(&step.closed);
        steps.push(step);
    }
    (steps, slots)
}

#[cfg(test)]
mod tests {
    use rand::seq::index;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;
    use crate::{Columns, Term};

    #[test]
    fn probabilities_agree_with_the_truth_table() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let cube = Columns::from_fn(12, 4096, |row, var| row >> var.index() & 1 == 1);
        for (terms, widths) in [(0, 0..1), (3, 0..4), (6, 1..5), (20, 2..7), (300, 7..11)] {
            for _ in 0..20 {
                let draw = |_| {
                    let width = rng.random_range(widths.clone());
                    Term::of(index::sample(&mut rng, 12, width))
                };
                let formula = Dnf::new(12, (0..terms).map(draw).collect()).unwrap();
                let one = formula.evaluate_all(&cube).count_ones() as f64 / 4096.0;
                let expected = Probabilities { zero: 1.0 - one, one };
                assert_eq!(formula.probabilities(u64::MAX), Some(expected), "{formula}");
            }
        }
    }

    #[test]
    fn a_scrambled_chain_is_cheap_and_the_budget_binds() {
        let links = (0..49).map(|link| Term::of([link * 17 % 50, (link + 1) * 17 % 50]));
        let chain = Dnf::new(50, links.collect()).unwrap();
        // Strings of 50 bits with no two ones in a row: the 52nd Fibonacci number.
        assert_eq!(chain.probabilities(100).unwrap().zero, 32_951_280_099.0 / 2f64.powi(50));
        assert_eq!(chain.probabilities(50), None);
    }
}
