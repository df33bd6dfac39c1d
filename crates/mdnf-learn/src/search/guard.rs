//! Stops the search from memorising rows.
//!
//! A term that does not pay for itself may still be right: the first of thousands to be found, or
//! a cut set that failed once. So such terms are let in for as long as they hold on unseen rows.

use std::cell::LazyCell;

use mdnf_core::{BitColumn, Dnf, Sample, Term};
use rustc_hash::FxHashSet;

use crate::covering::Cover;

/// Standard deviations of evidence that it takes to object.
const CERTAINTY: f64 = 2.0;
/// And to vouch for a formula that is longer than the labels.
const VOUCHING: f64 = 2.5;

/// False alarms that are more than a slip.
const SEVERAL: usize = 3;

pub(super) struct Guard<'a> {
    /// Gathered only if some term needs judging. `None` once the search has seen every row.
    unseen: Option<LazyCell<Sample, Box<dyn FnOnce() -> Sample + 'a>>>,
    on_credit: FxHashSet<Term>,
    lenient: bool,
    vouched: bool,
}

impl<'a> Guard<'a> {
    pub(super) fn new(unseen: impl FnOnce() -> Sample + 'a) -> Self {
        Self {
            unseen: Some(LazyCell::new(Box::new(unseen))),
            on_credit: FxHashSet::default(),
            lenient: true,
            vouched: false,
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

    /// Whether `terms` cover several unseen negative rows, as true terms with clean labels never do.
    pub(super) fn sees_false_alarms(&self, terms: &[Term]) -> bool {
        self.unseen.as_ref().is_some_and(|unseen| {
            (&covered(unseen, terms) & &!unseen.labels()).count_ones() >= SEVERAL
        })
    }

    /// Whether `terms` plainly beat both constants on the unseen rows, or did when there were some.
    pub(super) fn vouches_for(&mut self, terms: &[Term]) -> bool {
        if let Some(unseen) = &self.unseen {
            let (rows, positives) = (unseen.rows() as f64, unseen.labels().count_ones() as f64);
            let errors = (&covered(unseen, terms) ^ unseen.labels()).count_ones() as f64;
            let to_beat = positives.min(rows - positives);
            self.vouched = errors < to_beat - VOUCHING * (to_beat * (1.0 - to_beat / rows)).sqrt();
        }
        self.vouched
    }

    /// Whether the rows that only the `doubtful` terms cover are plainly negative more than half as
    /// often as any row that the `sure` terms leave.
    pub(super) fn objects(&self, sure: &[Term], doubtful: &[Term]) -> bool {
        let Some(unseen) = &self.unseen else { return false };
        let left = !&covered(unseen, sure);
        let [(left, left_negative), (claimed, wrong)] =
            [&left, &(&left & &covered(unseen, doubtful))].map(|rows| {
                (rows.count_ones() as f64, (rows & &!unseen.labels()).count_ones() as f64)
            });
        let tolerated = left_negative / left.max(1.0) / 2.0;
        wrong > tolerated * claimed + CERTAINTY * (tolerated * (1.0 - tolerated) * claimed).sqrt()
    }
}

fn covered(sample: &Sample, terms: &[Term]) -> BitColumn {
    let formula =
        Dnf::new(sample.vars(), terms.to_vec()).expect("terms use the sample's variables");
    formula.evaluate_all(sample.inputs())
}
