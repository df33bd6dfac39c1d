//! Which rows the search looks at. While terms come easily, few rows are enough to find them.

use mdnf_core::BitColumn;
use rand::Rng;
use rand::seq::SliceRandom;

use super::config::CONFIG;

/// Words of rows that are taken in together: two cache lines of each column.
const CHUNK_WORDS: usize = 16;

pub(crate) struct Subsample<'a> {
    eligible: &'a BitColumn,
    /// Every chunk, in random order, since files are often sorted.
    chunks: Vec<usize>,
    taken: usize,
}

impl<'a> Subsample<'a> {
    pub(crate) fn new(eligible: &'a BitColumn, vars: usize, rng: &mut impl Rng) -> Self {
        let mut chunks = Vec::from_iter(0..eligible.rows().div_ceil(64 * CHUNK_WORDS));
        chunks.shuffle(rng);
        let chunk_bytes = 8 * CHUNK_WORDS * vars.max(1).next_multiple_of(256);
        let mut subsample = Self { eligible, chunks, taken: 1 };
        subsample
            .grow((CONFIG.first_rows / (64 * CHUNK_WORDS)).max(CONFIG.first_bytes / chunk_bytes));
        subsample
    }

    pub(crate) fn rows(&self) -> BitColumn {
        let mut rows = BitColumn::zeros(self.eligible.rows());
        rows.edit(|words| {
            for chunk in &self.chunks[..self.taken] {
                words[chunk * CHUNK_WORDS..]
                    .iter_mut()
                    .take(CHUNK_WORDS)
                    .for_each(|word| *word = u64::MAX);
            }
        });
        &rows & self.eligible
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.taken == self.chunks.len()
    }

    pub(crate) fn grow(&mut self, factor: usize) {
        let (wanted, all) = (factor.saturating_mul(self.taken), self.chunks.len());
        // A small remainder is not worth a stage of its own.
        self.taken = if wanted > 2 * all / 3 { all } else { wanted };
    }
}
