//! Quick tests of whether a sample looks like a monotone target over independent inputs.

use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{Backend, Sample, Term, Var};
use mdnf_fourier::MaskedRows;

/// The chance of a false finding, for a monotone target over independent inputs.
const RISK: f64 = 1e-3;

/// Whether some variable is plainly 1 less often among the positive examples than among all.
pub(crate) fn some_variable_leans_negative(sample: &Sample, backend: Backend) -> bool {
    let rows = MaskedRows::all(sample.inputs(), sample.counts(), backend);
    let [(positives, hits), (negatives, misses)] =
        [sample.labels(), &!sample.labels()].map(|labelled| {
            let mut ones = vec![0; sample.vars()];
            (rows.count(labelled, &mut ones) as f64, ones)
        });
    // Counts may be scaled weights, so they are no more evidence than the rows.
    let copies = ((positives + negatives) / sample.rows() as f64).max(1.0);
    let squared_deviations = 2.0 * (sample.vars() as f64 / RISK).ln();
    zip(hits, misses).any(|(hit, miss)| {
        let density = (hit + miss) as f64 / (positives + negatives);
        let variance = copies * density * (1.0 - density) * (positives.recip() + negatives.recip());
        hit as f64 / positives - miss as f64 / negatives < -(squared_deviations * variance).sqrt()
    })
}

/// Whether a quarter of the variables plainly depend on the next, as the conditions on one column of a table do.
pub(crate) fn neighbours_are_dependent(sample: &Sample) -> bool {
    let (inputs, rows) = (sample.inputs(), sample.rows() as f64);
    let squared_deviations = 2.0 * (sample.vars() as f64 / RISK).ln();
    let is_dependent = |&(left, right): &(Var, Var)| {
        let density = |set: &[Var]| {
            Term::from_iter(set.iter().copied()).cover(inputs).count_ones() as f64 / rows
        };
        let (both, left, right) = (density(&[left, right]), density(&[left]), density(&[right]));
        rows * (both - left * right).powi(2)
            > squared_deviations * left * (1.0 - left) * right * (1.0 - right)
    };

    4 * Var::all(sample.vars()).tuple_windows().filter(is_dependent).count() > sample.vars()
}
