use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Cliques, Flow, Var, Visitor};

/// How many cliques a thread counts before it adds them to the shared total.
const BATCH: u64 = 1 << 14;

impl Cliques {
    /// How many cliques there are. Those of the largest size are counted 64 at a time.
    pub fn count(&self) -> u64 {
        self.count_until_above(u64::MAX)
    }

    /// How many cliques there are, or `None` if more than `cap`. It stops soon after `cap`.
    pub fn count_up_to(&self, cap: u64) -> Option<u64> {
        Some(self.count_until_above(cap)).filter(|&count| count <= cap)
    }

    fn count_until_above(&self, cap: u64) -> u64 {
        let total = AtomicU64::new(0);
        let batch = BATCH.min(cap);
        self.search(|| Counter { total: &total, cap, batch, pending: 0 });
        total.into_inner()
    }
}

struct Counter<'a> {
    total: &'a AtomicU64,
    cap: u64,
    batch: u64,
    pending: u64,
}

impl Counter<'_> {
    #[inline(always)]
    fn add(&mut self, cliques: usize) -> Flow {
        self.pending += cliques as u64;
        if self.pending > self.batch && self.flush() > self.cap {
            Flow::Stop
        } else {
            Flow::Continue
        }
    }

    #[inline(always)]
    fn flush(&mut self) -> u64 {
        let pending = std::mem::take(&mut self.pending);
        self.total.fetch_add(pending, Relaxed) + pending
    }
}

impl Visitor for Counter<'_> {
    type Output = ();

    #[inline(always)]
    fn visit(&mut self, _: &[Var]) -> Flow {
        self.add(1)
    }

    #[inline(always)]
    fn visit_siblings(&mut self, _: &mut [Var], lasts: impl Iterator<Item = Var>) -> Flow {
        self.add(lasts.count())
    }

    fn finish(&mut self) {
        // A total past the cap makes the next task stop at its first clique.
        if self.flush() > self.cap {
            self.batch = 0;
        }
    }
}
