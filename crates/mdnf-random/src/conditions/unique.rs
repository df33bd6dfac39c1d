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

pub(super) fn of_each_term(formula: &Dnf, seed: u64) -> Vec<Figure<f64>> {
    let [formula] = over_relevant_vars([formula.clone()]);
    let (terms, literals) = (formula.terms().len(), formula.literals());
    let affordable_rows = ROW_BUDGET / (terms * literals).max(1) as u64;
    let rows = affordable_rows.min(SAMPLE_ROWS).min(SAMPLE_BITS / formula.vars().max(1) as u64);
    let mut inputs = ExampleOracle::new(Dnf::constant(formula.vars(), false), seed);
    let exact = |place| {
        let others = others(&formula, place);
        let budget = (EXACT_BUDGET / terms).max(2 * literals) as u64;
        let table_vars = Disagreement::EXACT_VARS.min(affordable_rows.ilog2() as usize);
        if formula.vars() - formula.terms()[place].width() <= table_vars {
            Some(Disagreement::between(&others, &Dnf::constant(0, true), seed).rate())
        } else {
            others.probabilities(budget).map(|chance| chance.zero)
        }
    };
    let known: Vec<_> = (0..terms).into_par_iter().map(exact).collect();
    let sample = inputs.draw(if known.contains(&None) { rows as usize } else { 0 });
    let figure = |(place, known): (usize, Option<f64>)| {
        let satisfied = all_ones(formula.terms()[place].width());
        if let Some(alone) = known {
            return Figure::known(satisfied * alone, ());
        }
        let others = others(&formula, place);
        let alone = 1.0 - others.evaluate_all(sample.inputs()).count_ones() as f64 / rows as f64;
        let allowed = (2.0 * terms as f64 / Conditions::RISK).ln() / rows as f64;
        let [low, high] = [0.0, 1.0].map(|end| chernoff_end(alone, end, allowed));
        // Harris's inequality (Lemma 8, fact 1) keeps the interval off 0 when no input was a hit.
        let floor: f64 = others.terms().iter().map(|term| 1.0 - all_ones(term.width())).product();
        let [value, low, high] = [alone, low, high].map(|chance| satisfied * chance.max(floor));
        Figure { value, low, high, basis: Basis::Sampled, witness: () }
    };
    known.into_par_iter().enumerate().map(figure).collect()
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
    use super::*;

    #[test]
    fn with_no_hits_the_interval_ends_where_no_hits_become_unlikely() {
        let (rows, risk) = (1000, 1e-3f64);
        let [low, high] =
            [0.0, 1.0].map(|end| chernoff_end(0.0, end, -risk.ln() / f64::from(rows)));
        assert_eq!(low, 0.0);
        assert!(((1.0 - high).powi(rows) / risk - 1.0).abs() < 1e-9);
    }
}
