use std::ops::Range;

use fearless_simd::{dispatch, prelude::*, u64x8};

use crate::aligned::{AlignedWords, clear_from};
use crate::{Backend, BitColumn, Columns, LINE_BITS, LINE_WORDS, Line, Var};

/// A 0/1 matrix stored by row, each row packed into whole words.
///
/// This is the layout that files arrive in and that picks out single rows cheaply.
/// It converts to and from [`Columns`] at about a cycle a word.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rows {
    words: AlignedWords,
    vars: usize,
    rows: usize,
}

impl Rows {
    /// `rows` rows of `vars` zeros.
    pub fn zeros(vars: usize, rows: usize) -> Self {
        let lines = (rows * vars.div_ceil(64)).div_ceil(LINE_WORDS);
        // The spare line lets a kernel load a whole line at any row.
        Self { words: AlignedWords::zeros(lines + 1), vars, rows }
    }

    /// A range of the rows of `columns`.
    ///
    /// # Panics
    /// If the range runs past the last row.
    pub fn from_columns(columns: &Columns, rows: Range<usize>, backend: Backend) -> Self {
        assert!(rows.end <= columns.rows(), "{rows:?} is not within {} rows", columns.rows());
        let mut result = Self::zeros(columns.vars(), rows.len());
        let lines = (rows.start / LINE_BITS..rows.end.div_ceil(LINE_BITS)).map(|line| {
            let below = |row: usize, word: usize| {
                let bits = row.saturating_sub(line * LINE_BITS + word * 64);
                !u64::MAX.unbounded_shl(bits.min(64) as u32)
            };
            (line, std::array::from_fn(|word| below(rows.end, word) & !below(rows.start, word)))
        });
        dispatch!(backend.level(), simd => result.fill_from(simd, columns, lines));
        result
    }

    /// The rows of `columns` where `marked` is 1, in order.
    ///
    /// # Panics
    /// If `marked` is of another length.
    pub fn from_marked(columns: &Columns, marked: &BitColumn, backend: Backend) -> Self {
        assert_eq!(marked.rows(), columns.rows(), "the marks are not of these columns");
        let mut result = Self::zeros(columns.vars(), marked.count_ones());
        let lines = marked.words().as_chunks().0.iter().copied().enumerate();
        let lines = lines.filter(|(_, marks)| *marks != Line::default());
        dispatch!(backend.level(), simd => result.fill_from(simd, columns, lines));
        result
    }

    /// The number of variables.
    #[inline]
    pub fn vars(&self) -> usize {
        self.vars
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of words in a row.
    #[inline]
    pub fn row_words(&self) -> usize {
        self.vars.div_ceil(64)
    }

    /// All rows, one after another, followed by at least a line of zeros.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The packed bits of `row`.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[self.span(row)]
    }

    /// Lets `change` rewrite `row`, then clears the bits past the last variable.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn edit(&mut self, row: usize, change: impl FnOnce(&mut [u64])) {
        let span = self.span(row);
        let words = &mut self.words[span];
        change(words);
        clear_from(words, self.vars);
    }

    /// The listed rows, in the order given. A position past the last row gives a row of zeros.
    #[must_use]
    pub fn select(&self, rows: &[u32]) -> Self {
        let mut result = Self::zeros(self.vars, rows.len());
        let (width, from) = (self.row_words(), &*self.words);
        let present = rows.iter().enumerate().filter(|&(_, &row)| (row as usize) < self.rows);
        let to = &mut *result.words;
        if width == 1 {
            // A call to `memcpy` for each word would cost ten times the copy.
            present.for_each(|(place, &row)| to[place] = from[row as usize]);
        } else {
            present.for_each(|(place, &row)| {
                to[place * width..][..width]
                    .copy_from_slice(&from[row as usize * width..][..width]);
            });
        }
        result
    }

    /// The same matrix, by column.
    pub fn to_columns(&self, backend: Backend) -> Columns {
        let mut columns = Columns::zeros(self.vars, self.rows);
        dispatch!(backend.level(), simd => self.write_to(simd, &mut columns));
        columns
    }

    #[inline]
    fn span(&self, row: usize) -> Range<usize> {
        assert!(row < self.rows, "row {row} is not among {} rows", self.rows);
        row * self.row_words()..(row + 1) * self.row_words()
    }

    #[inline(always)]
    fn fill_from<S: Simd>(
        &mut self,
        simd: S,
        columns: &Columns,
        marked_lines: impl Iterator<Item = (usize, Line)>,
    ) {
        let width = self.row_words();
        let words = &mut *self.words;
        let mut filled = 0;
        for (line, marks) in marked_lines {
            let first = filled;
            for word in 0..width {
                let mut block = [[0; LINE_WORDS]; 64];
                for (slot, var) in block.iter_mut().zip(word * 64..columns.vars()) {
                    *slot = columns.column_lines(Var::new(var))[line];
                }
                transpose(simd, &mut block);
                filled = first;
                for (lane, mut rest) in marks.into_iter().enumerate() {
                    for _ in 0..rest.count_ones() {
                        words[filled * width + word] =
                            block[rest.trailing_zeros() as usize % 64][lane];
                        rest &= rest - 1;
                        filled += 1;
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn write_to<S: Simd>(&self, simd: S, columns: &mut Columns) {
        let (width, words) = (self.row_words(), self.words());
        for line in 0..columns.lines() {
            for word in 0..width {
                let mut block = [[0; LINE_WORDS]; 64];
                for row in line * LINE_BITS..self.rows.min((line + 1) * LINE_BITS) {
                    block[row % 64][row / 64 % LINE_WORDS] = words[row * width + word];
                }
                transpose(simd, &mut block);
                for (slot, var) in block.iter().zip(word * 64..self.vars) {
                    columns.column_mut(Var::new(var)).as_chunks_mut().0[line] = *slot;
                }
            }
        }
    }
}

/// Transposes eight 64 × 64 bit matrices at once, one in each lane.
#[inline(always)]
fn transpose<S: Simd>(simd: S, block: &mut [Line; 64]) {
    // Two sweeps of three stages each, so that a sweep's eight vectors stay in registers.
    for first in 0..8 {
        swap_stages::<S, 8>(simd, block, first);
    }
    for first in 0..8 {
        swap_stages::<S, 1>(simd, block, 8 * first);
    }
}

#[inline(always)]
fn swap_stages<S: Simd, const STEP: usize>(simd: S, block: &mut [Line; 64], first: usize) {
    let mut vectors = [u64x8::splat(simd, 0); 8];
    for (index, vector) in vectors.iter_mut().enumerate() {
        *vector = u64x8::load_array(simd, block[first + index * STEP]);
    }
    for gap in [4, 2, 1] {
        let shift = (gap * STEP) as u32;
        // The low `shift` bits of every `2 * shift`.
        let low_bits = u64::MAX / ((1 << shift) + 1);
        for low in 0..8 {
            if low & gap == 0 {
                let differing = ((vectors[low] >> shift) ^ vectors[low + gap]) & low_bits;
                vectors[low + gap] ^= differing;
                vectors[low] ^= differing << shift;
            }
        }
    }
    for (index, vector) in vectors.iter().enumerate() {
        block[first + index * STEP] = vector.to_array();
    }
}
