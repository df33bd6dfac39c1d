//! Which rows the search looks at. The rest only check its result.

use mdnf_core::BitColumn;
use rand::Rng;
use rand::seq::SliceRandom;

/// Words of rows that are taken in together: two cache lines of each column.
const CHUNK_WORDS: usize = 16;
/// The search starts on rows that fit the second cache, and on at least this many chunks.
const FIRST_BYTES: usize = 1 << 20;
const FIRST_CHUNKS: usize = 16;
/// The rows in play are held four times over. For speed alone, they may take half of the sample's
/// bytes and so many more.
const SPARE_BYTES: usize = 32 << 20;

pub(super) struct Subsample {
    /// The rows that may be taken.
    eligible: BitColumn,
    taken: BitColumn,
    /// Every chunk, in random order, since files are often sorted.
    chunks: Vec<usize>,
    taken_chunks: usize,
    affordable_chunks: usize,
}

impl Subsample {
    pub(super) fn new(eligible: BitColumn, vars: usize, rng: &mut impl Rng) -> Self {
        let mut chunks = Vec::from_iter(0..eligible.rows().div_ceil(64 * CHUNK_WORDS));
        chunks.shuffle(rng);
        let chunk_bytes = 8 * CHUNK_WORDS * vars.max(1).next_multiple_of(64);
        let affordable_chunks =
            (chunks.len() / 2 + SPARE_BYTES / chunk_bytes).max(FIRST_CHUNKS).min(chunks.len());
        let taken = BitColumn::zeros(eligible.rows());
        let mut subsample = Self { eligible, taken, chunks, taken_chunks: 0, affordable_chunks };
        subsample.take_about(FIRST_CHUNKS.max(FIRST_BYTES / chunk_bytes));
        subsample
    }

    pub(super) fn rows(&self) -> &BitColumn {
        &self.taken
    }

    /// Whether [`grow`](Self::grow) would add rows.
    pub(super) fn can_grow(&self) -> bool {
        self.taken_chunks < self.affordable_chunks
    }

    pub(super) fn grow(&mut self, factor: usize) {
        self.take_about(factor * self.taken_chunks);
    }

    /// Takes every eligible row, and says whether any was new.
    pub(super) fn take_all(&mut self) -> bool {
        self.taken_chunks = self.chunks.len();
        self.take_in(&self.eligible.clone())
    }

    /// Adds the marked rows that are eligible, and says whether any was new.
    pub(super) fn take_in(&mut self, rows: &BitColumn) -> bool {
        let new = &(rows & &self.eligible) & &!&self.taken;
        self.taken |= &new;
        new.count_ones() > 0
    }

    /// Makes more rows eligible, and takes those that lie in chunks already taken.
    pub(super) fn reveal(&mut self, eligible: BitColumn) {
        self.eligible = eligible;
        self.take_up_to(self.taken_chunks);
    }

    fn take_about(&mut self, chunks: usize) {
        // A small remainder is not worth a stage of its own.
        self.take_up_to(if 3 * chunks > 2 * self.affordable_chunks {
            self.affordable_chunks
        } else {
            chunks
        });
    }

    fn take_up_to(&mut self, chunks: usize) {
        self.taken_chunks = chunks;
        self.taken.edit(|words| {
            for chunk in &self.chunks[..chunks] {
                words[chunk * CHUNK_WORDS..]
                    .iter_mut()
                    .take(CHUNK_WORDS)
                    .for_each(|word| *word = u64::MAX);
            }
        });
        self.taken &= &self.eligible;
    }
}
