use mdnf_core::{BitColumn, ones};
use mdnf_table::Column;

/// The words of bits that take the room of one cell.
const CELL_WORDS: usize = 2;
/// Fewer ones do not show how common they are.
const TELLING_ONES: usize = 16;

/// A column of numbers that are zero unless set, as bits or as cells, whichever is smaller so far.
pub(super) enum SparseColumn {
    Bits { words: Vec<u64>, ones: usize },
    Cells { cells: Vec<(usize, f64)>, are_ones: bool },
}

impl Default for SparseColumn {
    fn default() -> Self {
        Self::Cells { cells: Vec::new(), are_ones: true }
    }
}

impl SparseColumn {
    /// Sets a row that follows all that are set. NaN is a missing value.
    #[inline]
    pub(super) fn set(&mut self, row: usize, value: f64) {
        match self {
            _ if value == 0.0 => {}
            // The gap between the two bounds keeps a column from changing back and forth.
            Self::Bits { words, ones } if value == 1.0 && row / 64 < 4 * CELL_WORDS * *ones => {
                words.resize(row / 64 + 1, 0);
                words[row / 64] |= 1 << (row % 64);
                *ones += 1;
            }
            Self::Bits { words, .. } => {
                let cells = ones(words).map(|row| (row, 1.0)).chain([(row, value)]).collect();
                *self = Self::Cells { cells, are_ones: value == 1.0 };
            }
            Self::Cells { cells, are_ones } => {
                cells.push((row, value));
                *are_ones &= value == 1.0;
                if *are_ones && cells.len() >= TELLING_ONES && row / 64 < CELL_WORDS * cells.len() {
                    let mut words = vec![0; row / 64 + 1];
                    cells.iter().for_each(|&(row, _)| words[row / 64] |= 1 << (row % 64));
                    *self = Self::Bits { words, ones: cells.len() };
                }
            }
        }
    }

    /// The column of `rows` rows, which leaves this one empty.
    pub(super) fn take(&mut self, rows: usize) -> Column {
        match std::mem::take(self) {
            Self::Bits { mut words, .. } => {
                words.resize(rows.div_ceil(64), 0);
                Column::Bits(BitColumn::from_words(&words, rows))
            }
            Self::Cells { cells, .. } if 2 * cells.len() < rows => Column::Sparse(cells),
            Self::Cells { cells, .. } => Column::Numbers(Column::Sparse(cells).into_numbers(rows)),
        }
    }
}
