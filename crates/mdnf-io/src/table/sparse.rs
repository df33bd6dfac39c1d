use mdnf_core::{BitColumn, ones};
use mdnf_table::Column;

/// A column of numbers that are zero unless set. It costs a bit a row while all are 0 or 1.
pub(super) enum SparseColumn {
    Bits(Vec<u64>),
    Cells(Vec<(usize, f64)>),
}

impl Default for SparseColumn {
    fn default() -> Self {
        Self::Bits(Vec::new())
    }
}

impl SparseColumn {
    /// Sets a row that follows all that are set. NaN is a missing value.
    #[inline]
    pub(super) fn set(&mut self, row: usize, value: f64) {
        match self {
            _ if value == 0.0 => {}
            Self::Cells(cells) => cells.push((row, value)),
            Self::Bits(words) if value == 1.0 => {
                words.resize(row / 64 + 1, 0);
                words[row / 64] |= 1 << (row % 64);
            }
            Self::Bits(words) => {
                let earlier = ones(words).map(|row| (row, 1.0));
                *self = Self::Cells(earlier.chain([(row, value)]).collect());
            }
        }
    }

    /// The column in whichever form is smallest.
    pub(super) fn finish(self, rows: usize) -> Column {
        match self {
            Self::Bits(mut words) => {
                words.resize(rows.div_ceil(64), 0);
                Column::Bits(BitColumn::from_words(&words, rows))
            }
            Self::Cells(cells) if 2 * cells.len() < rows => Column::Sparse(cells),
            dense => Column::Numbers(dense.into_numbers(rows)),
        }
    }

    pub(super) fn into_numbers(self, rows: usize) -> Vec<f64> {
        let mut numbers = vec![0.0; rows];
        match self {
            Self::Bits(words) => ones(&words).for_each(|row| numbers[row] = 1.0),
            Self::Cells(cells) => cells.into_iter().for_each(|(row, value)| numbers[row] = value),
        }
        numbers
    }
}
