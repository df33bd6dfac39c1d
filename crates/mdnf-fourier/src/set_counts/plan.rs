//! Chooses how [`buckets`](super::buckets) groups its thirds and cuts its rows.

use mdnf_core::LINE_BITS;

use super::block::Block;
use super::pair_sums::PairSums;
use super::squeeze::PLAN_LINES;
use super::{MarkedRows, set_count};

/// The most thirds in a group.
pub(super) const MAX_GROUP: usize = 5;
/// The lines that a bucket should fill in one pass: a little under what one product takes.
const BUCKET_LINES: f64 = 74.0;

#[derive(Clone, Copy)]
pub(super) struct Plan {
    /// Thirds in a group, or 0 for pairs.
    pub(super) group: usize,
    pub(super) pass_lines: usize,
    /// Whether to copy the marked rows out first, since they will be read many times.
    pub(super) is_copied: bool,
    /// Roughly what counting takes with AVX-512, on uniform inputs.
    pub(super) cycles: f64,
}

impl Plan {
    pub(super) fn best(rows: &MarkedRows, degree: usize) -> Self {
        let (vars, lines) = (rows.vars(), rows.inputs.lines().max(1) as f64);
        let marked = rows.marked_rows as f64 / (lines * LINE_BITS as f64);
        let is_reread = degree > 2 || vars > 2 * Block::SIDE;
        let is_copied = is_reread && rows.counts.is_none() && marked * lines + 2.0 < 0.8 * lines;
        let (lines, marked) = if is_copied { (marked * lines + 1.0, 1.0) } else { (lines, marked) };
        // One block of the mean size stands for them all.
        let (sets, tails) =
            (set_count(vars, degree), set_count(vars.saturating_sub(2), degree - 2));
        let side = ((2.0 * sets / tails.max(1.0)).sqrt().ceil() as usize).clamp(2, Block::SIDE);
        let (block, blocks) = (Block { xs: 0..side, ys: 0..side }, sets / set_count(side, 2));
        let plans = if degree == 2 { 0..=0 } else { 1..=MAX_GROUP }.map(|group| {
            let kept = marked * 0.5f64.powi((group + degree.saturating_sub(3)) as i32);
            let pass_lines = ((BUCKET_LINES / kept).round() as usize).clamp(1, PLAN_LINES);
            let passes = (lines / pass_lines as f64).ceil();
            let [masked, squeezed] = PairSums::instructions(&block, lines / passes, kept);
            let buckets = *settings(group).end() as f64 * rows.digits().count() as f64;
            let instructions = buckets * passes * (masked.min(squeezed) + 600.0);
            let cycles = blocks * instructions / (4 * group.max(1)) as f64 + 2.0 * sets;
            Self { group, pass_lines: (lines / passes).ceil() as usize, is_copied, cycles }
        });
        plans.min_by(|a, b| a.cycles.total_cmp(&b.cycles)).expect("there is a size of group")
    }
}

/// The buckets of a group of thirds: each setting but all zeros. For pairs there is one.
pub(super) fn settings(group: usize) -> std::ops::RangeInclusive<u64> {
    1..=((1 << group) - 1).max(1)
}
