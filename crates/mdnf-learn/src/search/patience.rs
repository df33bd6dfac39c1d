//! Decides when walks have gone on long enough without a term. It counts work, never seconds.

/// At effort 1, walks end after this many in a row find nothing, plus an eighth of all so far.
const WALKS: f64 = 4096.0;
/// But not before this much work, about a tenth of a second, since walks on few rows are cheap.
const LEAST_WORK: f64 = 2e8;
/// And in any case after this much, about ten seconds of one core.
const MOST_WORK: f64 = 1e10;

pub(super) struct Patience {
    effort: f64,
    walks: usize,
    walks_in_vain: usize,
    work_at_last_term: u64,
}

impl Patience {
    pub(super) fn new(effort: f64, work: u64) -> Self {
        Self { effort, walks: 0, walks_in_vain: 0, work_at_last_term: work }
    }

    /// Notes a round, and the total work after it.
    pub(super) fn note(&mut self, walks: usize, found_terms: bool, work: u64) {
        self.walks += walks;
        self.walks_in_vain += walks;
        if found_terms {
            (self.walks_in_vain, self.work_at_last_term) = (0, work);
        }
    }

    pub(super) fn is_spent(&self, open_rows: usize, work: u64) -> bool {
        let walks = self.walks_in_vain as f64;
        let work = (work - self.work_at_last_term) as f64 / self.effort;
        // A few rows have few terms to give, and the polish finds those better from below.
        let open = open_rows as f64;
        walks > self.effort.max(1.0) * open * (open / 16.0).max(4.0)
            || walks > self.effort * WALKS + self.walks as f64 / 8.0 && work > LEAST_WORK
            || work > MOST_WORK
    }
}
