//! Rounds of beam search, each wider or on more rows when the last found little.

use mdnf_core::Term;
use rayon::iter::Either;
use rayon::prelude::*;

use super::field::Field;
use super::{Context, beam, greedy};
use crate::covering::{Cover, Offers, Strata};

/// The widths that a beam may have.
const WIDTHS: std::ops::RangeInclusive<usize> = 32..=2048;
/// A round goes well if this share of its paths ends in a new term, or of the open rows is covered.
const GOOD_SHARE: f32 = 0.15;
/// Rounds in a row that may find nothing, beyond those that it takes to reach the widest beam.
const PATIENCE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    /// More rows would be cheaper than a wider search.
    WantsRows,
    Done,
}

pub(super) fn run(cover: &mut Cover, can_grow: bool, context: &mut Context) -> Outcome {
    let pool = cover.pool;
    let mut strata = Strata::new(&pool.positives.ones, &pool.negatives.ones);
    let (narrowest, widest) = WIDTHS.into_inner();
    let (mut width, mut fruitless) = (narrowest, 0);
    while !context.should_stop(cover) {
        let open = cover.open().count_ones();
        if open == 0 {
            break;
        }
        strata.keep_open(cover.open());
        let field = Field::new(pool, &strata, &mut context.rng);
        let candidates = beam::search(&field, cover, width, context);
        let added = accept(cover, &strata, &field, candidates, context);
        let covered = open - cover.open().count_ones();
        let quick = covered as f32 >= GOOD_SHARE * open as f32;
        if can_grow && !quick && (added as f32) < GOOD_SHARE * width as f32 {
            return Outcome::WantsRows;
        }
        fruitless = if added == 0 { fruitless + 1 } else { 0 };
        if fruitless > PATIENCE && width >= widest.min(narrowest * open) {
            break;
        }
        // At this round's rate, the width that would finish the job.
        let enough = width * (open - covered) / covered.max(1);
        width = (if quick { width } else { 2 * width }).min(enough).clamp(narrowest, widest);
    }
    Outcome::Done
}

/// Turns the beam's sets into terms, adds those that pay for themselves, and counts them.
fn accept(
    cover: &mut Cover,
    strata: &Strata,
    field: &Field,
    sets: Vec<Term>,
    context: &mut Context,
) -> usize {
    let (pool, offers) = (cover.pool, Offers::new(cover, strata));
    // The field holds only some of the negative rows, so a set may need more variables yet.
    let (mut terms, mut unfinished): (Vec<_>, Vec<_>) = sets
        .into_par_iter()
        .partition_map(|set| pool.shrink(set).map_or_else(Either::Right, Either::Left));
    unfinished.retain(|set| offers.is_worthwhile(cover, set));
    greedy::complete(pool, &field.positives, &mut unfinished, |_, _| true, context);
    terms.par_extend(unfinished.into_par_iter().filter_map(|set| pool.shrink(set).ok()));
    terms.sort_unstable();
    terms.dedup();
    offers.accept(cover, terms)
}
