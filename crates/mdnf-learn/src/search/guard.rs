//! Stops the search from memorising rows.
//!
//! A term that does not pay for itself may still be right: the first of thousands to be found, or
//! a cut set that failed once. So such terms are let in for as long as they hold on unseen rows.

use std::cell::LazyCell;

use mdnf_core::{Dnf, Sample, Term};
use rustc_hash::FxHashSet;

use crate::covering::Cover;

/// Standard deviations of evidence that it takes to object.
const CERTAINTY: f64 = 2.0;

pub(super) struct Guard<'a> {
    /// Gathered only if some term needs judging. `None` once the search has seen every row.
    unseen: Option<LazyCell<Sample, Box<dyn FnOnce() -> Sample + 'a>>>,
    on_credit: FxHashSet<Term>,
    lenient: bool,
}

impl<'a> Guard<'a> {
    pub(super) fn new(unseen: impl FnOnce() -> Sample + 'a) -> Self {
        Self {
            unseen: Some(LazyCell::new(Box::new(unseen))),
            on_credit: FxHashSet::default(),
            lenient: true,
        }
    }

    /// From now on there are no unseen rows, and the verdict so far stands.
    pub(super) fn retire(&mut self) {
        self.unseen = None;
    }

    pub(super) fn is_lenient(&self) -> bool {
        self.lenient
    }

    /// Notes terms that were taken on credit. If such terms do badly, removes them all from
    /// `cover` and gives no more credit.
    pub(super) fn review(&mut self, cover: &mut Cover, on_credit: Vec<Term>) {
        if on_credit.is_empty() {
            return;
        }
        self.on_credit.extend(on_credit);
        let (doubtful, sure): (Vec<_>, Vec<_>) =
            cover.terms().iter().cloned().partition(|term| self.on_credit.contains(term));
        if self.objects(&sure, &doubtful) {
            self.lenient = false;
            *cover = Cover::of(cover.pool, sure);
        }
    }

    /// Whether the rows that only the `doubtful` terms cover are plainly negative more than half as
    /// often as any row that the `sure` terms leave.
    pub(super) fn objects(&self, sure: &[Term], doubtful: &[Term]) -> bool {
        let Some(unseen) = &self.unseen else { return false };
        let cover = |terms: &[Term]| {
            Dnf::new(unseen.vars(), terms.to_vec())
                .expect("terms use the sample's variables")
                .evaluate_all(unseen.inputs())
        };
        let left = !&cover(sure);
        let [(left, left_negative), (claimed, wrong)] = [&left, &(&left & &cover(doubtful))]
            .map(|rows| (rows.count_ones() as f64, (rows & &!unseen.labels()).count_ones() as f64));
        let tolerated = left_negative / left.max(1.0) / 2.0;
        wrong > tolerated * claimed + CERTAINTY * (tolerated * (1.0 - tolerated) * claimed).sqrt()
    }
}
