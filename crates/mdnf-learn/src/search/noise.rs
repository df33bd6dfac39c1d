//! Recognises label noise by the terms that it makes an exact search find.
//!
//! Under noise a true term covers some negative rows, so the search finds its fragments: the term
//! and a few idle variables that happen to keep those rows out.

use std::iter::zip;
use std::slice;

use mdnf_core::Term;

use super::field::Counts;
use crate::covering::{Pool, entropy};

/// On fewer rows, lucky false terms look like fragments, and memorising them all is quick anyway.
const FEWEST_ROWS: usize = 8192;
/// Terms that are examined.
pub(super) const EXAMINED: usize = 9;
/// A rate of negative rows is judged only on so many of them.
const FEWEST_NEGATIVES: u64 = 5;
/// A specimen is fitted to luck even on clean labels, and so are its parts with few negative rows.
const SPECIMEN_NEGATIVES: u64 = 64;
/// Without any one variable of a noisy term, the rate rises by at least this factor.
const CLIFF: f64 = 2.0;
/// A difference of so many standard deviations is not luck.
const PLAIN_DEVIATIONS: f64 = 3.0;
/// Rows that are negative more often than this are not taken for those of a noisy term.
const MOST_NOISE: f64 = 0.3;

pub(super) fn can_tell(pool: &Pool) -> bool {
    pool.positives.len() + pool.negatives.len() >= FEWEST_ROWS
}

/// Whether a third of some evenly spaced terms look like fragments.
pub(super) fn has_fragments(pool: &Pool, terms: &[Term]) -> bool {
    if !can_tell(pool) {
        return false;
    }
    let examined = terms.iter().step_by((terms.len() / EXAMINED).max(1)).take(EXAMINED);
    a_third_are_fragments(pool, examined, FEWEST_NEGATIVES)
}

/// As [`has_fragments`], for terms that were grown only to be examined.
pub(super) fn specimens_are_fragments(pool: &Pool, specimens: Vec<Term>) -> bool {
    a_third_are_fragments(pool, specimens.iter(), SPECIMEN_NEGATIVES)
}

fn a_third_are_fragments<'a>(
    pool: &Pool,
    terms: impl Iterator<Item = &'a Term>,
    fewest_negatives: u64,
) -> bool {
    3 * terms.filter(|&term| is_fragment(pool, term.clone(), fewest_negatives)).count() >= EXAMINED
}

/// Drops variables, least needed first, and looks for a much larger set of rows with few negative
/// ones, whose every variable is needed.
fn is_fragment(pool: &Pool, mut term: Term, fewest_negatives: u64) -> bool {
    let widest = term.width().saturating_sub(2);
    while let whole @ 1.. = term.width() {
        let [hits, misses] = [&pool.positives, &pool.negatives]
            .map(|class| class.unit.count_reductions(slice::from_ref(&term)).remove(0));
        let rate = |hits: u64, misses: u64| misses as f64 / (hits + misses).max(1) as f64;
        let lacking = (0..whole)
            .map(|place| (rate(hits[place] - hits[whole], misses[place] - misses[whole]), place));
        let (lowest, place) =
            lacking.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the term has a variable");
        let rise = lowest / rate(hits[whole], misses[whole]);
        if whole <= widest && misses[whole] >= fewest_negatives && rise >= CLIFF {
            return !some_variable_explains(pool, &term, [hits[whole], misses[whole]])
                && !negatives_have_fewer_ones(pool, &term);
        }
        if lowest > MOST_NOISE {
            break;
        }
        term = term.without(term.vars()[place]);
    }
    false
}

/// Whether the negative rows under `term` depend on another variable, as noise does not.
fn some_variable_explains(pool: &Pool, term: &Term, covered: [u64; 2]) -> bool {
    let mut counts = Counts::default();
    counts.fill(&pool.positives.unit, &pool.negatives.unit, slice::from_ref(term));
    let (hits, misses) = counts.of(0);
    let length = |rows: [u64; 2]| entropy(rows.map(|count| count as f64));
    let explained = |(&hit, &miss)| {
        length(covered) - length([hit, miss]) - length([covered[0] - hit, covered[1] - miss])
    };
    // The best of n idle variables explains about ln n nats.
    zip(hits, misses).map(explained).any(|nats| nats > (pool.vars() as f64).ln() + 2.0)
}

/// The same for many rare variables together, of which no single one stands out.
fn negatives_have_fewer_ones(pool: &Pool, term: &Term) -> bool {
    let [(positives, high), (negatives, low)] = [&pool.positives, &pool.negatives].map(|class| {
        let ones = Vec::from_iter(class.cover(term).ones().map(|row| f64::from(class.ones[row])));
        let mean = ones.iter().sum::<f64>() / ones.len() as f64;
        (ones, mean)
    });
    let variance =
        positives.iter().map(|ones| (ones - high).powi(2)).sum::<f64>() / positives.len() as f64;
    high - low
        > PLAIN_DEVIATIONS
            * (variance / positives.len() as f64 + variance / negatives.len() as f64).sqrt()
}
