use std::borrow::Cow;
use std::iter::zip;

use fearless_simd::dispatch;
use mdnf_core::{Backend, BitColumn, Columns, Var};

use super::method::Method;
use crate::threads;

/// The rows to be counted: those of some columns that are marked, each once or with a count.
#[derive(Clone, Copy, Debug)]
pub struct MarkedRows<'a> {
    pub(super) inputs: &'a Columns,
    pub(super) marked: &'a BitColumn,
    pub(super) counts: Option<&'a [u64]>,
    pub(super) backend: Backend,
    pub(super) marked_rows: usize,
    /// The binary digits that are 1 in the count of some marked row.
    used_digits: u64,
    total: u64,
}

/// The counts of sets that differ only in their lowest variable.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    /// The variables that the sets share, in increasing order.
    pub tail: &'a [Var],
    /// The lowest variable of the first set.
    pub first: usize,
    /// Item i is the number of rows where variable `first + i` and all of `tail` are 1.
    pub counts: &'a [u64],
}

/// The marked rows whose counts have one binary digit.
pub(super) struct Plane<'a> {
    pub(super) digit: u32,
    pub(super) marks: Cow<'a, BitColumn>,
}

impl<'a> MarkedRows<'a> {
    /// The rows of `inputs` where `marked` is 1.
    ///
    /// # Panics
    /// If `marked` is of another length.
    pub fn new(inputs: &'a Columns, marked: &'a BitColumn) -> Self {
        assert_eq!(marked.rows(), inputs.rows(), "the marks are not of these columns");
        let backend = Backend::best();
        let marked_rows = dispatch!(backend.level(), _ => {
            marked.words().iter().map(|word| word.count_ones() as usize).sum()
        });
        let total = marked_rows as u64;
        Self { inputs, marked, counts: None, backend, marked_rows, used_digits: 1, total }
    }

    /// Takes row r `counts[r]` times, or with `None` each row once.
    ///
    /// # Panics
    /// If there is not one count for each row, or the marked ones add up past 2^63.
    #[must_use]
    pub fn with_counts(self, counts: Option<&'a [u64]>) -> Self {
        let (total, used_digits) = counts.map_or((self.marked_rows as u64, 1), |counts| {
            assert_eq!(counts.len(), self.inputs.rows(), "each row needs a count");
            let counts = self.marked.ones().map(|row| counts[row]);
            counts.fold((0, 0), |(total, used), count| (count.saturating_add(total), used | count))
        });
        assert!(total <= 1 << 63, "the counts add up past 2^63");
        Self { counts, used_digits, total, ..self }
    }

    /// Counts with `backend` rather than the fastest instruction set.
    #[must_use]
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// The number of variables.
    pub fn vars(&self) -> usize {
        self.inputs.vars()
    }

    /// The number of marked rows, each taken as often as its count says.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// Shows `visit` the count of every set of exactly `degree` variables, once, in no fixed order.
    ///
    /// Each thread has a state made by `start`, and the states are returned; there is at least one.
    /// Memory does not grow with the number of sets. The counts of a run's subsets are those of
    /// [`SetCounts::run`](crate::SetCounts::run), from `first` on, in a table of one degree less.
    ///
    /// # Panics
    /// If `degree` is 0: that count is [`total`](Self::total).
    pub fn visit<V: Send>(
        &self,
        degree: usize,
        start: impl Fn() -> V,
        visit: impl Fn(&mut V, Run) + Sync,
    ) -> Vec<V> {
        assert!(degree > 0, "the empty set is in no run");
        let (method, cycles) = Method::best(self, degree);
        let mut states = Vec::from_iter((0..threads::threads_for(cycles as u64)).map(|_| start()));
        if degree <= self.vars() {
            method.visit(self, degree, false, &mut states, &visit);
        }
        states
    }

    /// The marked rows, split by the binary digits of their counts.
    pub(super) fn planes(&self) -> Vec<Plane<'a>> {
        let plane = |digit: u32| {
            let mut marks = Cow::Borrowed(self.marked);
            if let Some(counts) = self.counts {
                let pack = |counts: &[u64]| {
                    counts.iter().rfold(0, |word, count| word << 1 | count >> digit & 1)
                };
                marks.to_mut().edit(|words| {
                    zip(words, counts.chunks(64))
                        .filter(|(word, _)| **word != 0)
                        .for_each(|(word, counts)| *word &= pack(counts));
                });
            }
            Plane { digit, marks }
        };
        self.digits().map(plane).collect()
    }

    /// The binary digits of the counts, each of which takes a pass over the rows.
    pub(super) fn digits(&self) -> impl Iterator<Item = u32> {
        (0..u64::BITS - self.used_digits.leading_zeros())
            .filter(|digit| self.used_digits >> digit & 1 == 1)
    }
}
