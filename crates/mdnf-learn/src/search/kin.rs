//! Lets the terms of a regular formula vouch for each other.
//!
//! The cut sets of a fault tree come in families, whose members differ in one variable: they are
//! *siblings*. Many terms can cover a rare row, and the one with the most siblings is most often true.

use std::cmp::Reverse;
use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{Term, Var, ones};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::TermFit;
use crate::covering::Cover;

/// Fewer terms than this are no evidence of families.
const FEWEST_TERMS: usize = 32;
/// The best-connected candidates that are tested on the negative rows, for each weak term.
const TESTED: usize = 128;
/// Rows that share more variables than this have too many candidates to list.
const MOST_SHARED: usize = 128;

/// Whether most terms have far more siblings than random terms of their width would.
pub(super) fn is_regular(cover: &Cover) -> bool {
    let (terms, vars) = (cover.terms(), cover.pool.vars());
    let rests = |term: &Term| Vec::from_iter(term.vars().iter().map(|&var| term.without(var)));
    let families = terms.iter().flat_map(rests).counts_with_hasher(FxBuildHasher);
    let widths = terms.iter().map(Term::width).counts();
    let has_family = |term: &&Term| {
        let siblings: usize = rests(term).iter().map(|rest| families[rest] - 1).sum();
        let width = term.width();
        let sets =
            (0..width).fold(1.0, |sets, taken| sets * (vars - taken) as f64 / (taken + 1) as f64);
        siblings as f64 >= 2.0 + 2.0 * (widths[&width] * width * (vars - width)) as f64 / sets
    };
    terms.len() >= FEWEST_TERMS && 2 * terms.iter().filter(has_family).count() > terms.len()
}

/// Replaces each weak term by the one with the most siblings that covers the same rows of its own.
/// A row that only weak terms shared may be left open.
pub(super) fn regroup(cover: &mut Cover) {
    let (pool, coverage) = (cover.pool, cover.coverage());
    let packed = Vec::from_iter(cover.terms().iter().map(|term| {
        let mut words = vec![0u64; pool.vars().div_ceil(64)];
        term.vars().iter().for_each(|var| words[var.index() / 64] |= 1 << (var.index() % 64));
        words
    }))
    .concat();
    let alone = &coverage.once ^ &coverage.twice;
    let best = |(term, &[_, unique]): (&Term, &[u64; 2])| {
        if !(1..TermFit::STRONG).contains(&unique) {
            return term.clone();
        }
        let mut shared = vec![u64::MAX; pool.vars().div_ceil(64)];
        for row in (&pool.positives.cover(term) & &alone).ones() {
            zip(&mut shared, pool.positives.rows().row(row))
                .for_each(|(shared, word)| *shared &= word);
        }
        if ones(&shared).nth(MOST_SHARED).is_some() {
            return term.clone();
        }
        let votes =
            siblings_within(cover.terms(), &packed, &shared).counts_with_hasher(FxBuildHasher);
        let own = votes.get(term).copied().unwrap_or(0);
        let rivals = votes.into_iter().filter(|&(_, votes)| votes > own);
        let rivals = rivals.map(|(rival, votes)| (Reverse(votes), rival)).k_smallest(TESTED);
        rivals
            .map(|(_, rival)| rival)
            .find(|rival| !term.is_subset(rival) && pool.admits(rival))
            .and_then(|rival| pool.shrink(rival).ok())
            .unwrap_or(term.clone())
    };
    let terms: Vec<Term> = cover.terms().par_iter().zip(&coverage.terms).map(best).collect();
    *cover = Cover::of(pool, terms.into_iter().unique().collect());
}

/// For each of `terms` that has just one variable outside `within`, its siblings that have none.
fn siblings_within<'a>(
    terms: &'a [Term],
    packed: &'a [u64],
    within: &'a [u64],
) -> impl Iterator<Item = Term> {
    let is_near = move |(_, words): &(&Term, &[u64])| {
        zip(*words, within).map(|(word, within)| (word & !within).count_ones()).sum::<u32>() == 1
    };
    zip(terms, packed.chunks(within.len())).filter(is_near).flat_map(move |(term, _)| {
        let is_within = |var: &Var| within[var.index() / 64] >> (var.index() % 64) & 1 == 1;
        let rest: Term = term.vars().iter().copied().filter(is_within).collect();
        ones(within).map(Var::new).filter(|&var| !term.contains(var)).map(move |var| rest.with(var))
    })
}
