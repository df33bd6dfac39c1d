//! The decision diagram of a monotone DNF, built from the top down and with no library, for its exact probabilities.
//!
//! The variables are set one at a time. All that matters of those already set is which of the
//! *open* terms, those partly set, have met only ones, so assignments that agree on that are merged.

use std::collections::BTreeSet;
use std::iter::zip;

use smallvec::{SmallVec, smallvec};

use crate::{Diagram, Dnf, Node, Var};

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
        // Nodes are numbered from the root, which is 2, until their number is known.
        let (mut states, mut nodes) = (vec![nothing.clone()], Vec::<Node>::new());
        for (step, level) in zip(&steps, 0..) {
            budget = budget.checked_sub((states.len() * nothing.len()) as u64)?;
            let [holding, opened, closed] =
                [&step.holding, &step.opened, &step.closed].map(|slots| mask(slots));
            let mut next = Vec::<(Slots, usize, bool)>::with_capacity(2 * states.len());
            for alive in states.drain(..) {
                next.push((
                    zip(&alive, &holding).map(|(a, h)| a & !h).collect(),
                    nodes.len(),
                    false,
                ));
                let alive: Slots = zip(&alive, &opened).map(|(a, o)| a | o).collect();
                if zip(&alive, &closed).all(|(a, c)| a & c == 0) {
                    next.push((alive, nodes.len(), true));
                }
                nodes.push(Node { level, low: 0, high: 1 });
            }
            next.sort_by(|a, b| a.0.cmp(&b.0));
            for (alive, parent, is_high) in next {
                if states.last() != Some(&alive) {
                    states.push(alive);
                }
                let child = u32::try_from(nodes.len() + states.len() + 1).ok()?;
                *if is_high { &mut nodes[parent].high } else { &mut nodes[parent].low } = child;
            }
        }
        if nodes.is_empty() {
            return Some(Probabilities { zero: 1.0, one: 0.0 });
        }
        // What is left after the last variable has met no term.
        let end = nodes.len() as u32 + 2;
        let place = |node: u32| {
            if node < 2 {
                node
            } else if node < end {
                end + 1 - node
            } else {
                0
            }
        };
        let nodes = nodes.into_iter().rev().map(|node| Node {
            low: place(node.low),
            high: place(node.high),
            ..node
        });
        let diagram = Diagram { nodes: Node::CONSTANTS.into_iter().chain(nodes).collect() };
        let [zero, one] =
            [false, true].map(|value| diagram.probability(value, &vec![0.5; steps.len()]));
        Some(Probabilities { zero, one })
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
