use itertools::Itertools;
use mdnf_core::{BitColumn, Dnf, Oracle, Term};

use crate::ExampleOracle;

const BLOCK_ROWS: usize = 1 << 14;

/// Two reasons why no learner can be expected to be exact from few uniform, noiseless examples.
///
/// The floor of a model is the larger of the medians of the two over its formulas. It is a guide
/// and not a theorem: the bits assume that any formula of these widths could be the target.
///
/// ```
/// use mdnf_random::{Floor, RandomDnf};
///
/// let floor = Floor::of(&RandomDnf::new(64, 64)?.draw(1), 1 << 20, 1).unwrap();
/// assert_eq!(floor.bits.round(), 1378.0);
/// # Ok::<(), mdnf_random::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Floor {
    /// The bits that name the formula among those with the same widths. A label gives at most one.
    pub bits: f64,
    /// The examples that were drawn until every term had been the only one satisfied.
    pub rows_to_show: usize,
}

impl Floor {
    /// Measures the reduced `formula` on the examples of `seed`. `None` if some term has not shown
    /// in `most_rows`.
    pub fn of(formula: &Dnf, most_rows: usize, seed: u64) -> Option<Self> {
        let formula = formula.reduce();
        let rows_to_show = rows_to_show(&formula, most_rows, seed)?;
        let widths = formula.terms().iter().map(Term::width).sorted_unstable().dedup_with_count();
        let bits = widths.map(|(terms, width)| {
            log_choose(log_choose((formula.vars() as f64).log2(), width), terms)
        });
        Some(Self { bits: bits.sum(), rows_to_show })
    }
}

/// log C(2^`log_all`, `taken`), where 2^`log_all` may overflow.
fn log_choose(log_all: f64, taken: usize) -> f64 {
    let factor = |i: f64| log_all + (1.0 - i * (-log_all).exp2()).log2() - (i + 1.0).log2();
    (0..taken).map(|i| factor(i as f64)).sum()
}

fn rows_to_show(formula: &Dnf, most_rows: usize, seed: u64) -> Option<usize> {
    let mut oracle = ExampleOracle::new(formula.clone(), seed);
    let (mut waiting, mut needed) = (Vec::from_iter(formula.terms()), 0);
    for start in (0..most_rows).step_by(BLOCK_ROWS) {
        let sample = oracle.draw(BLOCK_ROWS.min(most_rows - start));
        let mut once = BitColumn::zeros(sample.rows());
        let mut twice = once.clone();
        for cover in formula.terms().iter().map(|term| term.cover(sample.inputs())) {
            twice |= &(&once & &cover);
            once |= &cover;
        }
        let alone = !&twice;
        waiting.retain(|term| {
            let first = (&term.cover(sample.inputs()) & &alone).ones().next();
            needed = needed.max(first.map_or(0, |row| start + row + 1));
            first.is_none()
        });
        if waiting.is_empty() {
            return Some(needed);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{RandomDnf, family};

    #[test]
    fn the_bits_count_the_formulas() {
        // Two of the six pairs of four variables can be chosen in 15 ways.
        let floor = Floor::of(&family::tribes(4, 2, 2).unwrap(), 1000, 1).unwrap();
        assert!((floor.bits - 15f64.log2()).abs() < 1e-12);
    }

    #[test]
    fn the_rows_agree_with_a_row_by_row_search() {
        for width in [3, 14] {
            let formula = RandomDnf::with_width(20, 8, width).unwrap().draw(1).reduce();
            let sample = ExampleOracle::new(formula.clone(), 2).draw(1 << 18);
            let holds =
                |term: &Term, row| term.vars().iter().all(|&var| sample.inputs().get(row, var));
            let is_alone = |term, row| formula.terms().iter().all(|t| holds(t, row) == (t == term));
            let first = |term| (0..).find(|&row| is_alone(term, row)).unwrap();
            let rows = formula.terms().iter().map(first).max().unwrap() + 1;
            assert_eq!(Floor::of(&formula, rows, 2).unwrap().rows_to_show, rows);
            assert_eq!(Floor::of(&formula, rows - 1, 2), None);
        }
    }
}
