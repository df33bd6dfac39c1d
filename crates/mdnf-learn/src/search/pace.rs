//! Sets each round's size and care from how the last one went.

use std::ops::RangeInclusive;

use super::field::Counts;
use super::walk::Gait;

/// How many walks a round may have. Many share passes over memory; few waste less on the same terms.
const WALKS: RangeInclusive<usize> = 32..=2048;
/// A round has enough walks to cover about this share of the open rows.
const ROUND_SHARE: f32 = 0.15;
/// The share of walks that should end in a term. Fewer rows make walks cheaper but blinder.
const WANTED_SUCCESS: f32 = 0.35;
/// Below this share, more rows are cheaper than more walks.
const POOR_SUCCESS: f32 = 0.25;
/// Below this share, walks turn thorough.
const RARE_SUCCESS: f32 = 0.15;
/// The limits on a field's thinning. At the lower, the rows left out tell next to nothing.
const THINNING: RangeInclusive<f32> = 0.2..=64.0;
/// The most nats that a term must save beyond its price. A false term hides a true one, so the
/// doubtful wait until rounds find nothing better.
const MARGIN: f32 = 4.0;

pub(super) struct Pace {
    pub(super) walks: usize,
    pub(super) gait: Gait,
    pub(super) thinning: f32,
    pub(super) margin: f32,
    most_walks: usize,
}

/// How a round went.
pub(super) struct Tally {
    /// Walks that came to an end of their own, and those of them that ended in a worthwhile term.
    pub(super) finished: usize,
    pub(super) successes: usize,
    /// The rows that were open before the round, and those of them that it covered.
    pub(super) open: usize,
    pub(super) covered: usize,
}

impl Tally {
    fn success(&self) -> f32 {
        self.successes as f32 / self.finished.max(1) as f32
    }
}

impl Pace {
    pub(super) fn new(vars: usize) -> Self {
        let most_walks = (2 * Counts::batch(vars)).min(*WALKS.end());
        let walks = most_walks.min(*WALKS.start());
        Self { walks, gait: Gait::HASTY, thinning: *THINNING.start(), margin: MARGIN, most_walks }
    }

    /// By what factor the rows should grow after such a round, if at all.
    pub(super) fn growth_wanted(&self, tally: &Tally) -> Option<usize> {
        let is_starved = self.thinning <= *THINNING.start() && tally.success() < POOR_SUCCESS;
        // A few terms can take many rows, and most walks then have nothing to find.
        (is_starved && 4 * tally.covered < tally.open).then_some(if tally.successes <= 1 {
            4
        } else {
            2
        })
    }

    pub(super) fn adapt(&mut self, tally: &Tally, rows_are_cached: bool) {
        self.gait = if tally.success() > RARE_SUCCESS { Gait::HASTY } else { Gait::THOROUGH };
        // The square root damps the noise of a few dozen walks.
        let excess = (tally.success() / WANTED_SUCCESS).clamp(0.25, 2.0).sqrt();
        self.thinning = (self.thinning * excess).clamp(*THINNING.start(), *THINNING.end());
        let step = if tally.covered == 0 { -MARGIN / 8.0 } else { MARGIN / 16.0 };
        self.margin = (self.margin + step).clamp(0.0, MARGIN);
        let enough = ROUND_SHARE * (self.walks * tally.open) as f32 / tally.covered.max(1) as f32;
        self.walks = (enough as usize)
            .min(2 * self.walks)
            .max(*WALKS.start())
            .min(self.widest(rows_are_cached));
    }

    pub(super) fn is_widest(&self, rows_are_cached: bool) -> bool {
        self.walks >= self.widest(rows_are_cached)
    }

    fn widest(&self, rows_are_cached: bool) -> usize {
        // The largest rounds only pay where they save trips to memory.
        if rows_are_cached { self.most_walks.min(*WALKS.end() / 4) } else { self.most_walks }
    }
}
