use std::ops::Range;

use crate::aligned::{AlignedWords, clear_from, copy_bits};
use crate::{LINE_BITS, LINE_WORDS, Line, Point, Var};

/// A 0/1 matrix stored by column: one packed, aligned, zero-padded column for each variable.
#[derive(Clone, Debug, Default, Eq)]
pub struct Columns {
    words: AlignedWords,
    vars: usize,
    rows: usize,
    // In words. An odd number of lines, or columns of 2^j rows would fight for the same cache sets.
    stride: usize,
}

impl Columns {
    /// `vars` columns of `rows` zeros.
    pub fn zeros(vars: usize, rows: usize) -> Self {
        let lines = rows.div_ceil(LINE_BITS) | 1;
        Self { words: AlignedWords::zeros(vars * lines), vars, rows, stride: lines * LINE_WORDS }
    }

    /// The matrix whose cells are `cell(row, var)`. For small inputs: it works a bit at a time.
    pub fn from_fn(vars: usize, rows: usize, mut cell: impl FnMut(usize, Var) -> bool) -> Self {
        let mut columns = Self::zeros(vars, rows);
        for row in 0..rows {
            for var in Var::all(vars) {
                columns.column_mut(var)[row / 64] |= u64::from(cell(row, var)) << (row % 64);
            }
        }
        columns
    }

    /// The rows of `parts`, one part after another.
    ///
    /// # Panics
    /// If a part does not have `vars` variables.
    pub fn concat<'a>(vars: usize, parts: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let mut whole = Self::zeros(vars, parts.clone().map(Self::rows).sum());
        let mut start = 0;
        for part in parts {
            whole.paste(start, part);
            start += part.rows;
        }
        whole
    }

    /// Writes `part` over rows that are still zero, from row `start` on.
    ///
    /// # Panics
    /// If `part` has other variables, or does not fit.
    pub fn paste(&mut self, start: usize, part: &Self) {
        assert_eq!(part.vars, self.vars, "the parts differ in their variables");
        assert!(start + part.rows <= self.rows, "the part does not fit");
        for var in Var::all(self.vars) {
            copy_bits(part.column(var), 0, self.column_mut(var), start, part.rows);
        }
    }

    /// A copy of a range of rows.
    ///
    /// # Panics
    /// If the range runs past the last row.
    #[must_use]
    pub fn slice(&self, rows: Range<usize>) -> Self {
        assert!(rows.end <= self.rows, "{rows:?} is not within {} rows", self.rows);
        let mut part = Self::zeros(self.vars, rows.len());
        for var in Var::all(self.vars) {
            copy_bits(self.column(var), rows.start, part.column_mut(var), 0, rows.len());
        }
        part
    }

    /// A copy of the listed columns, in the order given.
    ///
    /// # Panics
    /// If there is no such variable.
    #[must_use]
    pub fn select(&self, vars: &[Var]) -> Self {
        let mut part = Self::zeros(vars.len(), self.rows);
        for (place, &var) in vars.iter().enumerate() {
            part.column_mut(Var::new(place)).copy_from_slice(self.column(var));
        }
        part
    }

    /// The number of variables (n).
    #[inline]
    pub fn vars(&self) -> usize {
        self.vars
    }

    /// The number of rows (m).
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of [`Line`]s in each column.
    #[inline]
    pub fn lines(&self) -> usize {
        self.rows.div_ceil(LINE_BITS)
    }

    /// The packed column of `var`, as whole lines' worth of words.
    ///
    /// # Panics
    /// If there is no such variable.
    #[inline]
    pub fn column(&self, var: Var) -> &[u64] {
        &self.words[self.span(var)]
    }

    /// The packed column of `var`, as lines.
    ///
    /// # Panics
    /// If there is no such variable.
    #[inline]
    pub fn column_lines(&self, var: Var) -> &[Line] {
        self.column(var).as_chunks().0
    }

    /// Lets `change` rewrite the column of `var`, then clears its padding.
    ///
    /// # Panics
    /// If there is no such variable.
    pub fn edit(&mut self, var: Var, change: impl FnOnce(&mut [u64])) {
        let rows = self.rows;
        let column = self.column_mut(var);
        change(column);
        clear_from(column, rows);
    }

    /// The cell at `row` and `var`.
    ///
    /// # Panics
    /// If there is no such cell.
    #[inline]
    pub fn get(&self, row: usize, var: Var) -> bool {
        assert!(row < self.rows, "row {row} is not among {} rows", self.rows);
        self.column(var)[row / 64] >> (row % 64) & 1 == 1
    }

    /// One row, as a point.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn point(&self, row: usize) -> Point {
        Var::all(self.vars).map(|var| self.get(row, var)).collect()
    }

    /// Takes over columns that are `stride` words apart, a whole number of lines.
    pub(crate) fn adopt(words: Vec<u64>, vars: usize, rows: usize, stride: usize) -> Self {
        let mut columns = Self { words: AlignedWords::adopt(words), vars, rows, stride };
        Var::all(vars).for_each(|var| clear_from(columns.column_mut(var), rows));
        columns
    }

    #[inline]
    pub(crate) fn column_mut(&mut self, var: Var) -> &mut [u64] {
        let span = self.span(var);
        &mut self.words[span]
    }

    #[inline]
    fn span(&self, var: Var) -> Range<usize> {
        let start = var.index() * self.stride;
        start..start + self.lines() * LINE_WORDS
    }
}

// Not derived, since adopted columns may have any stride.
impl PartialEq for Columns {
    fn eq(&self, other: &Self) -> bool {
        (self.vars, self.rows) == (other.vars, other.rows)
            && Var::all(self.vars).all(|var| self.column(var) == other.column(var))
    }
}
