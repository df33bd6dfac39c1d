//! What becomes of the rows that walks leave open: they are covered, unless that is memorising.

use super::guard::Guard;
use super::{Context, Depth, greedy, kin, polish};
use crate::Ending;
use crate::covering::{Cover, Prices, entropy};

/// So few open rows are covered without asking the guard. The polish sorts out their terms.
pub(super) const FEW_ROWS: usize = 1024;
/// A formula of so few terms is shown even if it is longer than the labels: a tiny table has no
/// other answer, and the error bound says what it is worth.
const FEW_TERMS: usize = 8;

/// A glance covers no more open rows than this, or than one positive row in 128.
const GLANCED_ROWS: usize = 32;

/// On more rows, the weak terms of a regular formula are rare and right, and no polish is tried.
const POLISHED_ROWS: usize = 8192;

/// Each row of the pool typically stands for `copies` examples. `sketch` is as for [`polish::run`].
pub(super) fn run(
    cover: &mut Cover,
    copies: f64,
    guard: &mut Guard,
    sketch: impl Fn() -> f64,
    context: &mut Context,
) -> Ending {
    if context.depth.is_brief() && is_beyond_a_glance(cover) {
        return if context.stopped { Ending::CutShort } else { Ending::Noisy };
    }
    let found = cover.clone();
    let sure = found.terms().len();
    let is_exhaustive = context.depth == Depth::Exhaustive;
    let is_guarded = !is_exhaustive && found.open().count_ones() > FEW_ROWS;
    let is_memorising = |cover: &Cover| {
        let (sure, doubtful) = cover.terms().split_at(sure);
        is_guarded && guard.objects(sure, doubtful)
    };
    let ending = greedy::cover_rest(cover, is_memorising, context);
    cover.drop_redundant();
    if context.stopped {
        return Ending::CutShort;
    }
    let is_short = |cover: &Cover| {
        cover.terms().len() <= FEW_TERMS && (!is_guarded || !cover.terms().is_empty())
    };
    if ending != Ending::Noisy
        && (is_exhaustive
            || is_short(cover)
            || saving(cover, copies) > 0.0
            || guard.vouches_for(cover.terms()))
    {
        let is_regular = kin::is_regular(cover);
        if is_regular {
            kin::regroup(cover);
            greedy::cover_rest(cover, |_| false, context);
            cover.drop_redundant();
        }
        let has_many_rows = cover.pool.positives.len() + cover.pool.negatives.len() > POLISHED_ROWS;
        if !(context.depth.is_brief() || is_regular && has_many_rows) {
            polish::run(cover, sketch, context);
        }
        return if context.stopped { Ending::CutShort } else { ending };
    }
    *cover = found;
    cover.drop_redundant();
    if saving(cover, copies) > 0.0 { Ending::Noisy } else { Ending::NoStructure }
}

pub(super) fn is_beyond_a_glance(cover: &Cover) -> bool {
    cover.open().count_ones() > GLANCED_ROWS.max(cover.open().rows() / 128)
}

/// How many nats shorter the labels are to write with the formula than without it. On random
/// labels a formula saves s nats with probability at most e^−s.
fn saving(cover: &Cover, copies: f64) -> f64 {
    let negatives = cover.pool.negatives.len() as f64;
    let length = |positives: usize| copies * entropy([positives as f64, negatives]);
    length(cover.pool.positives.len())
        - length(cover.open().count_ones())
        - Prices::total(cover.pool.vars(), cover.terms())
}
