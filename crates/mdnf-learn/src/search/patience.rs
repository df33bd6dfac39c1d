//! Decides when walks have gone on long enough without a term. It counts work, never seconds.

use super::Depth;

/// At effort 1, walks end after this many in a row find nothing, plus an eighth of all so far.
const WALKS: f64 = 4096.0;
/// But not before this much work, about a tenth of a second, since walks on few rows are cheap.
const LEAST_WORK: f64 = 2e8;
/// And in any case after this much, about ten seconds of one core.
const MOST_WORK: f64 = 1e10;

/// The walks that each term earns. Rounds that take more run into debt.
const fn walks_earned(depth: Depth) -> f64 {
    match depth {
        Depth::Glance => 64.0,
        Depth::Peek => 8.0,
        Depth::Full | Depth::Exhaustive => 16.0,
    }
}
/// A peek ends with the first round that finds next to nothing.
const PEEK_DEBT: f64 = 24.0;
/// A glance gets this much at effort 1, and at least the rounds up to 256 walks.
const GLANCE_DEBT: (f64, f64) = (32_768.0, 384.0);
/// Past this debt, covering the rows one by one is quicker than walking.
const SLOW_DEBT: f64 = 200.0;

pub(super) struct Patience {
    depth: Depth,
    /// Walks beyond those that their terms earned.
    debt: f64,
    effort: f64,
    walks: usize,
    walks_in_vain: usize,
    work_at_last_term: u64,
}

impl Patience {
    pub(super) fn new(effort: f64, depth: Depth, work: u64) -> Self {
        Self { effort, depth, debt: 0.0, walks: 0, walks_in_vain: 0, work_at_last_term: work }
    }

    /// Notes a round, the terms that it found, and the total work after it.
    pub(super) fn note(&mut self, walks: usize, terms: usize, work: u64) {
        self.debt = (self.debt + walks as f64 - walks_earned(self.depth) * terms as f64).max(0.0);
        self.walks += walks;
        self.walks_in_vain += walks;
        if terms > 0 {
            (self.walks_in_vain, self.work_at_last_term) = (0, work);
        }
    }

    pub(super) fn is_slow(&self) -> bool {
        self.debt > SLOW_DEBT
    }

    pub(super) fn is_spent(&self, open_rows: usize, work: u64) -> bool {
        let walks = self.walks_in_vain as f64;
        let work = (work - self.work_at_last_term) as f64 / self.effort;
        // A few rows have few terms to give, and the polish finds those better from below.
        let open = open_rows as f64;
        walks > self.effort.max(1.0) * open * (open / 16.0).max(4.0)
            || walks > self.effort * WALKS + self.walks as f64 / 8.0 && work > LEAST_WORK
            || work > MOST_WORK
            || match self.depth {
                Depth::Peek => self.debt > PEEK_DEBT,
                Depth::Glance => self.debt > (self.effort * GLANCE_DEBT.0).max(GLANCE_DEBT.1),
                Depth::Full | Depth::Exhaustive => false,
            }
    }
}
