//! Turns the beam's sets into terms, and keeps those that pay for themselves.

use mdnf_core::Term;
use rayon::iter::Either;
use rayon::prelude::*;

use super::cover::Cover;
use super::field::Field;
use super::strata::Strata;
use super::{Context, greedy};

/// The share of its price that a term must explain. Below 1, since the baseline already counts
/// the term's own rows as likely.
const WORTH: f32 = 0.8;

/// Adds the worthwhile candidates, best first, and counts them.
pub(super) fn accept(
    cover: &mut Cover,
    strata: &Strata,
    field: &Field,
    candidates: Vec<Term>,
    context: &mut Context,
) -> usize {
    let pool = cover.pool;
    let (prices, surprise) = (cover.prices(), strata.surprise());
    let worth = |term: &Term, rows: &[u32]| surprise(rows) / prices.of(term.width());

    // The field holds only some of the negative rows, so a set may need more variables yet.
    let (mut terms, mut unfinished): (Vec<_>, Vec<_>) = (candidates.into_par_iter())
        .partition_map(|set| pool.shrink(set).map_or_else(Either::Right, Either::Left));
    unfinished.retain(|set| worth(set, &cover.newly_covered(set)) >= WORTH);
    greedy::complete(pool, &field.positives, &mut unfinished, |_, _| true, context);
    terms.par_extend(unfinished.into_par_iter().filter_map(|set| pool.shrink(set).ok()));
    terms.sort_unstable();
    terms.dedup();

    let mut offers: Vec<_> = (terms.into_par_iter())
        .map(|term| {
            let rows = cover.newly_covered(&term);
            (worth(&term, &rows), term, rows)
        })
        .collect();
    offers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let before = cover.terms().len();
    for (_, term, mut rows) in offers {
        rows.retain(|&row| cover.open().get(row as usize));
        if worth(&term, &rows) >= WORTH {
            cover.add(term, &rows);
        }
    }
    cover.terms().len() - before
}
