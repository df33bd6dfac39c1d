use std::ops::Range;

use fearless_simd::dispatch;

use crate::aligned::{AlignedWords, clear_from};
use crate::packing::transpose;
use crate::transpose::Scratch;
use crate::{Backend, BitColumn, Columns, LINE_BITS, LINE_WORDS, Line, ones};

/// A 0/1 matrix stored by row, each row packed into whole words.
///
/// This is the layout that files arrive in and that picks out single rows cheaply.
/// It converts to and from [`Columns`] in under a cycle a word.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rows {
    words: AlignedWords,
    vars: usize,
    rows: usize,
}

impl Rows {
    /// `rows` rows of `vars` zeros.
    pub fn zeros(vars: usize, rows: usize) -> Self {
        let lines = rows.next_multiple_of(LINE_BITS) * vars.div_ceil(64) / LINE_WORDS;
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
        result.fill_from(columns, lines, backend);
        result
    }

    /// The rows of `columns` where `marked` is 1, in order.
    ///
    /// # Panics
    /// If `marked` is of another length.
    pub fn from_marked(columns: &Columns, marked: &BitColumn, backend: Backend) -> Self {
        Self::from_marked_lines(columns, marked, 0..columns.lines(), backend)
    }

    /// As [`from_marked`](Self::from_marked), within a range of the columns' lines.
    ///
    /// # Panics
    /// If `marked` is of another length, or the range runs past the last line.
    pub fn from_marked_lines(
        columns: &Columns,
        marked: &BitColumn,
        lines: Range<usize>,
        backend: Backend,
    ) -> Self {
        assert_eq!(marked.rows(), columns.rows(), "the marks are not of these columns");
        let marks = &marked.words().as_chunks::<LINE_WORDS>().0[lines.clone()];
        let rows = marks.as_flattened().iter().map(|word| word.count_ones() as usize).sum();
        let mut result = Self::zeros(columns.vars(), rows);
        let lines = lines.zip(marks.iter().copied());
        let lines = lines.filter(|(_, marks)| *marks != Line::default());
        result.fill_from(columns, lines, backend);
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
        let width = self.row_words();
        let places = rows.iter().map(|&row| (row as usize).min(self.rows));
        copy_rows(&self.words[..self.rows * width], places, &mut result.words, width);
        result
    }

    /// The same matrix, by column.
    pub fn to_columns(&self, backend: Backend) -> Columns {
        transpose(&self.words, self.vars, self.rows, backend)
    }

    #[inline]
    fn span(&self, row: usize) -> Range<usize> {
        assert!(row < self.rows, "row {row} is not among {} rows", self.rows);
        row * self.row_words()..(row + 1) * self.row_words()
    }

    fn fill_from(
        &mut self,
        columns: &Columns,
        marked_lines: impl Iterator<Item = (usize, Line)>,
        backend: Backend,
    ) {
        let width = self.row_words();
        let (mut scratch, mut line_rows) = (Scratch::new(), Self::zeros(self.vars, LINE_BITS));
        let mut filled = 0;
        for (line, marks) in marked_lines {
            dispatch!(backend.level(), simd => scratch.line_to_rows(simd, columns, line, &mut line_rows.words));
            let to = &mut self.words[filled * width..];
            if marks == [u64::MAX; LINE_WORDS] {
                to[..LINE_BITS * width].copy_from_slice(&line_rows.words[..LINE_BITS * width]);
                filled += LINE_BITS;
            } else {
                filled += copy_rows(&line_rows.words, ones(&marks), to, width);
            }
        }
    }
}

/// Copies rows of `width` words to the start of `to`, skipping over any that `from` lacks, and counts them.
fn copy_rows(
    from: &[u64],
    rows: impl Iterator<Item = usize>,
    to: &mut [u64],
    width: usize,
) -> usize {
    #[inline(always)]
    fn copy(
        from: &[u64],
        rows: impl Iterator<Item = usize>,
        to: &mut [u64],
        width: usize,
    ) -> usize {
        rows.fold(0, |place, row| {
            if let Some(words) = from.get(row * width..(row + 1) * width) {
                to[place * width..][..width].copy_from_slice(words);
            }
            place + 1
        })
    }
    // For short rows, a call to `memcpy` would cost several times the copy.
    match width {
        1 => copy(from, rows, to, 1),
        2 => copy(from, rows, to, 2),
        3 => copy(from, rows, to, 3),
        4 => copy(from, rows, to, 4),
        8 => copy(from, rows, to, 8),
        _ => copy(from, rows, to, width),
    }
}
