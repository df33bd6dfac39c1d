//! Terms that differ from a given one in a single variable.
//!
//! A false term is most often a true one with one variable wrong.

use std::iter::zip;

use mdnf_core::{Term, Var};
use mdnf_fourier::WeightedRows;

use super::Context;
use super::field::Counts;
use crate::covering::Pool;

/// For each of `terms` and each of its variables, the replacement that the pool admits and that
/// covers the most weight of `positives`, if any covers some.
pub(super) fn neighbours(
    pool: &Pool,
    positives: &WeightedRows,
    terms: &[Term],
    context: &mut Context,
) -> Vec<Term> {
    let wide_enough = terms.iter().filter(|term| term.width() > 1);
    let (removed, rests): (Vec<Var>, Vec<Term>) = wide_enough
        .flat_map(|term| term.vars().iter().map(|&var| (var, term.without(var))))
        .unzip();
    let (mut counts, mut found) = (Counts::default(), Vec::new());
    let batch = Counts::batch(pool.vars());
    for (removed, rests) in zip(removed.chunks(batch), rests.chunks(batch)) {
        context.work += counts.fill(positives, &pool.negatives.unit, rests);
        found.extend(zip(removed, rests).enumerate().filter_map(|(index, (&removed, rest))| {
            let (hits, misses) = counts.of(index);
            let admitted = Var::all(hits.len())
                .filter(|&var| var != removed && misses[var.index()] == 0 && hits[var.index()] > 0);
            admitted.max_by_key(|var| hits[var.index()]).map(|var| rest.with(var))
        }));
    }
    found
}
