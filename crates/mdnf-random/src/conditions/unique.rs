//! (C1): how likely each term is to be the only one satisfied.
//!
//! As in the proof of Lemma 8, that is Pr\[T\] · Pr\[f^T = 0\], where f^T is the other terms with
//! the variables of T set to 1. Estimating the second factor alone serves wide terms as well as
//! narrow ones.

use mdnf_core::{Dnf, Oracle, Term};
use rayon::prelude::*;

use super::{Basis, Conditions, Figure, all_ones};
use crate::relevant::over_relevant_vars;
use crate::{Disagreement, ExampleOracle};

/// The steps of [`Dnf::probabilities`] that all terms share.
const EXACT_BUDGET: usize = 1 << 23;
/// The most literals times rows that are evaluated, for all terms together.
const ROW_BUDGET: u64 = 1 << 39;
/// The most random inputs, and the most bits in them.
const SAMPLE_ROWS: u64 = 1 << 20;
const SAMPLE_BITS: u64 = 1 << 29;

/// All exact, or all sampled.
pub(super) fn of_each_term(formula: &Dnf, seed: u64) -> Vec<Figure<f64>> {
    let [formula] = over_relevant_vars([formula.clone()]);
    let rows = ROW_BUDGET / (formula.terms().len() * formula.literals()).max(1) as u64;
    exact(&formula, rows).unwrap_or_else(|| sampled(&formula, rows, seed))
}

/// By truth tables of at most `rows` rows, or else by decomposition.
fn exact(formula: &Dnf, rows: u64) -> Option<Vec<Figure<f64>>> {
    let terms = formula.terms();
    let table_vars = Disagreement::EXACT_VARS.min(rows.ilog2() as usize);
    let figure = |(place, term): (usize, &Term)| {
        let others = others(formula, place);
        let alone = if formula.vars() - term.width() <= table_vars {
            Disagreement::between(&others, &Dnf::constant(0, true), 0).rate()
        } else {
            let budget = (EXACT_BUDGET / terms.len()).max(2 * formula.literals());
            others.probabilities(budget as u64)?.zero
        };
        Some(Figure::known(all_ones(term.width()) * alone, ()))
    };
    terms.par_iter().enumerate().map(figure).collect()
}

/// From at most `rows` random inputs.
fn sampled(formula: &Dnf, rows: u64, seed: u64) -> Vec<Figure<f64>> {
    let rows = rows.min(SAMPLE_ROWS).min(SAMPLE_BITS / formula.vars() as u64) as usize;
    let sample = ExampleOracle::new(Dnf::constant(formula.vars(), false), seed).draw(rows);
    let allowed = (2.0 * formula.terms().len() as f64 / Conditions::RISK).ln() / rows as f64;
    let figure = |(place, term): (usize, &Term)| {
        let (others, satisfied) = (others(formula, place), all_ones(term.width()));
        let alone = 1.0 - others.evaluate_all(sample.inputs()).count_ones() as f64 / rows as f64;
        let [low, high] = [0.0, 1.0].map(|end| chernoff_end(alone, end, allowed));
        // Harris's inequality (Lemma 8, fact 1) keeps the interval off 0 when no input was a hit.
        let floor: f64 = others.terms().iter().map(|term| 1.0 - all_ones(term.width())).product();
        let [value, low, high] = [alone, low, high].map(|chance| satisfied * chance.max(floor));
        Figure { value, low, high, basis: Basis::Sampled, witness: () }
    };
    formula.terms().par_iter().enumerate().map(figure).collect()
}

/// α, and the term that attains it.
pub(super) fn least(unique: &[Figure<f64>]) -> Figure<f64, Option<usize>> {
    let least = |part: fn(&Figure<f64>) -> f64| unique.iter().map(part).fold(1.0, f64::min);
    let value = least(|term| term.value);
    Figure {
        value,
        low: least(|term| term.low),
        high: least(|term| term.high),
        basis: unique.iter().map(|term| term.basis).max().unwrap_or(Basis::Exact),
        witness: unique.iter().position(|term| term.value == value),
    }
}

/// f^T for the term at `place`.
fn others(formula: &Dnf, place: usize) -> Dnf {
    let mut terms: Vec<Term> = formula.terms().to_vec();
    let ones = Vec::from_iter(terms.swap_remove(place).vars().iter().map(|&var| (var, true)));
    Dnf::new(formula.vars(), terms).expect("the terms come from a formula").restrict(&ones)
}

/// The probability nearest to `end` from which `rate` diverges by at most `allowed`. By Chernoff's
/// bound, the truth lies beyond it with probability at most exp(−rows · allowed).
fn chernoff_end(rate: f64, end: f64, allowed: f64) -> f64 {
    let part = |seen: f64, truth: f64| if seen > 0.0 { seen * (seen / truth).ln() } else { 0.0 };
    let (mut inside, mut outside) = (rate, end);
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = inside.midpoint(outside);
        if part(rate, middle) + part(1.0 - rate, 1.0 - middle) <= allowed {
            inside = middle;
        } else {
            outside = middle;
        }
    }
    outside
}

#[cfg(test)]
mod tests {
    use std::iter::zip;

    use super::*;
    use crate::RandomDnf;

    #[test]
    fn tables_and_decomposition_agree_and_lie_in_the_sampled_intervals() {
        for width in [2, 5, 12] {
            let formula = RandomDnf::with_width(18, 30, width).unwrap().draw(1).reduce();
            let known = exact(&formula, 1 << 18).unwrap();
            assert_eq!(exact(&formula, 1).as_ref(), Some(&known));
            for (known, found) in zip(known, sampled(&formula, 1 << 16, 0)) {
                assert!((found.low..=found.high).contains(&known.value), "{found:?}, {known:?}");
                assert!(found.low > 0.0 && found.high - found.low < 0.02 * all_ones(width));
            }
        }
    }

    #[test]
    fn with_no_hits_the_interval_ends_where_no_hits_become_unlikely() {
        let (rows, risk) = (1000, 1e-3f64);
        let [low, high] =
            [0.0, 1.0].map(|end| chernoff_end(0.0, end, -risk.ln() / f64::from(rows)));
        assert_eq!(low, 0.0);
        assert!(((1.0 - high).powi(rows) / risk - 1.0).abs() < 1e-9);
    }
}
