//! Which rows the search looks at. The rest only check its result.

use mdnf_core::{BitColumn, Sample};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::covering::example_rows;

/// Words of rows that are taken in together: two cache lines of each column.
const CHUNK_WORDS: usize = 16;

/// Chunks to start from. A round on so few rows costs about a millisecond.
const FIRST_CHUNKS: usize = 16;

pub(super) struct Subsample {
    /// Rows that are examples: those whose count is not 0.
    eligible: BitColumn,
    taken: BitColumn,
    /// Chunks still to be taken, in random order, since files are often sorted.
    waiting: Vec<usize>,
    taken_chunks: usize,
}

impl Subsample {
    pub(super) fn new(sample: &Sample, rng: &mut impl Rng) -> Self {
        let taken = BitColumn::zeros(sample.rows());
        let eligible = example_rows(sample);
        let mut waiting = Vec::from_iter(0..sample.rows().div_ceil(64 * CHUNK_WORDS));
        waiting.shuffle(rng);
        let mut subsample = Self { eligible, taken, waiting, taken_chunks: 0 };
        subsample.take_chunks(FIRST_CHUNKS);
        subsample
    }

    pub(super) fn rows(&self) -> &BitColumn {
        &self.taken
    }

    pub(super) fn can_grow(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Doubles the rows.
    pub(super) fn grow(&mut self) {
        self.take_chunks(self.taken_chunks);
    }

    /// Adds misfit rows, and says whether any was new.
    pub(super) fn take_in(&mut self, misfit: &BitColumn) -> bool {
        let new = &(misfit & &self.eligible) & &!&self.taken;
        self.taken |= &new;
        new.count_ones() > 0
    }

    fn take_chunks(&mut self, chunks: usize) {
        // A small remainder is not worth a stage of its own.
        let left =
            if 2 * self.waiting.len() < 3 * chunks { 0 } else { self.waiting.len() - chunks };
        self.taken_chunks += self.waiting.len() - left;
        self.taken.edit(|words| {
            for chunk in self.waiting.drain(left..) {
                words[chunk * CHUNK_WORDS..]
                    .iter_mut()
                    .take(CHUNK_WORDS)
                    .for_each(|word| *word = u64::MAX);
            }
        });
        self.taken &= &self.eligible;
    }
}
