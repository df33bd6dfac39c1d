//! The marked rows, picked out and stored by row, a stretch at a time.

use std::borrow::Cow;
use std::hint::black_box;
use std::ops::Range;

use mdnf_core::{LINE_WORDS, Rows, Var, ones};

use super::MarkedRows;
use crate::threads;

/// The marked rows of some lines, with their counts if they have any.
#[derive(Clone, Default)]
pub(super) struct Chunk {
    pub(super) rows: Rows,
    pub(super) counts: Option<Vec<u64>>,
}

pub(super) struct Chunks<'a> {
    source: &'a MarkedRows<'a>,
    lines: usize,
    held: Vec<Chunk>,
}

impl<'a> Chunks<'a> {
    /// Chunks of `lines` lines, each made when it is asked for, so that it is still in the cache.
    pub(super) fn new(source: &'a MarkedRows, lines: usize) -> Self {
        Self { source, lines, held: Vec::new() }
    }

    /// Roughly the cycles that making every chunk takes with AVX-512.
    pub(super) fn cycles(source: &MarkedRows) -> f64 {
        ((source.inputs.lines() + 4) * source.vars().div_ceil(64) * 1500) as f64
    }

    /// Makes every chunk now, for a caller that will ask for each several times.
    pub(super) fn hold(&mut self, threads: usize) {
        let mut held = vec![Chunk::default(); self.len()];
        threads::for_each(threads, held.iter_mut().enumerate(), |(index, chunk)| {
            *chunk = self.make(index);
        });
        self.held = held;
    }

    pub(super) fn len(&self) -> usize {
        self.source.inputs.lines().div_ceil(self.lines)
    }

    pub(super) fn get(&self, index: usize) -> Cow<'_, Chunk> {
        self.held.get(index).map_or_else(|| Cow::Owned(self.make(index)), Cow::Borrowed)
    }

    fn make(&self, index: usize) -> Chunk {
        let MarkedRows { inputs, marked, counts, backend, .. } = *self.source;
        let lines = index * self.lines..inputs.lines().min((index + 1) * self.lines);
        let Range { start, end } = lines;
        let marks = &marked.words()[start * LINE_WORDS..end * LINE_WORDS];
        // The transpose takes a line of each column in turn, which no prefetcher follows.
        for var in Var::all(inputs.vars()) {
            black_box(
                inputs.column_lines(var)[start..end].iter().fold(0, |seen, line| seen ^ line[0]),
            );
        }
        Chunk {
            rows: Rows::from_marked_lines(inputs, marked, lines, backend),
            counts: counts.map(|counts| {
                ones(marks).map(|row| counts[start * LINE_WORDS * 64 + row]).collect()
            }),
        }
    }
}
