//! Named families of monotone DNFs. Each is built over `vars` variables, of which it may leave
//! some irrelevant.

use std::collections::HashSet;

use itertools::Itertools;
use mdnf_core::{Dnf, Term};
use rand::RngExt;
use rand::seq::index;

use crate::stream::Stream;
use crate::{Error, RandomDnf};

/// How often [`read_k`] tries to move each literal.
const SWAPS_PER_LITERAL: usize = 8;

/// `terms` disjoint terms of `width` consecutive variables.
///
/// # Errors
/// If `vars` is too few, or a size is past its limit.
pub fn tribes(vars: usize, terms: usize, width: usize) -> Result<Dnf, Error> {
    check_sizes(vars, terms.saturating_mul(width), terms, width)?;
    let tribe = |index| Term::of(index * width..(index + 1) * width);
    Ok(Dnf::new(vars, (0..terms).map(tribe).collect())?)
}

/// True when at least `width` of the first `inputs` variables are.
///
/// # Errors
/// If `vars` is too few, `width` exceeds `inputs`, or a size is past its limit.
pub fn threshold(vars: usize, inputs: usize, width: usize) -> Result<Dnf, Error> {
    let spare = inputs.checked_sub(width).ok_or(Error::WidthAboveVars { width, vars: inputs })?;
    let terms = (0..width.min(spare))
        .try_fold(1usize, |count, taken| Some(count.checked_mul(inputs - taken)? / (taken + 1)))
        .ok_or(Error::ThresholdTooLarge { inputs, width })?;
    check_sizes(vars, inputs, terms, width)?;
    Ok(Dnf::new(vars, (0..inputs).combinations(width).map(Term::of).collect())?)
}

/// The rows, then the columns, of a square of `side` × `side` variables: a read-2 formula.
///
/// # Errors
/// If `vars` is too few, or a size is past its limit.
pub fn grid(vars: usize, side: usize) -> Result<Dnf, Error> {
    check_sizes(vars, side.saturating_mul(side), side.saturating_mul(2), side)?;
    let rows = (0..side).map(|row| Term::of(row * side..(row + 1) * side));
    let columns = (0..side).map(|column| Term::of((column..side * side).step_by(side)));
    Ok(Dnf::new(vars, rows.chain(columns).collect())?)
}

/// `terms` random terms of `width` variables, with no variable in more than `reads` of them.
///
/// The literals are drawn from `reads` copies of each variable, dealt out, and mixed by random
/// swaps between terms, so a draw never gets stuck. A term may repeat.
///
/// # Errors
/// If there are too few copies to fill the terms, or a size is past its limit.
pub fn read_k(
    vars: usize,
    terms: usize,
    width: usize,
    reads: usize,
    seed: u64,
) -> Result<Dnf, Error> {
    RandomDnf::with_width(vars, terms, width)?;
    let (literals, copies) = (terms * width, reads.min(terms));
    if literals > vars.saturating_mul(copies) {
        return Err(Error::TooFewReads { literals, vars, reads });
    }
    let mut rng = Stream::Formula.generator(seed);
    let drawn = index::sample(&mut rng, vars.saturating_mul(copies), literals);
    // Card i goes to term i mod t. A variable's copies are adjacent, so they go to distinct terms.
    let mut cards = Vec::from_iter(drawn.into_iter().map(|copy| copy / copies).sorted_unstable());
    let mut held: HashSet<_> = cards.iter().enumerate().map(|(i, &var)| (i % terms, var)).collect();
    for first in (0..literals).cycle().take(SWAPS_PER_LITERAL * literals) {
        let second = rng.random_range(0..literals);
        let swapped = [(first % terms, cards[second]), (second % terms, cards[first])];
        if !swapped.iter().any(|literal| held.contains(literal)) {
            held.remove(&(first % terms, cards[first]));
            held.remove(&(second % terms, cards[second]));
            held.extend(swapped);
            cards.swap(first, second);
        }
    }
    let hand = |term| Term::of(cards.iter().copied().skip(term).step_by(terms));
    Ok(Dnf::new(vars, (0..terms).map(hand).collect())?)
}

fn check_sizes(vars: usize, needed: usize, terms: usize, width: usize) -> Result<(), Error> {
    if needed > vars {
        return Err(Error::TooFewVars { needed, vars });
    }
    RandomDnf::with_width(vars, terms, width).map(drop)
}
