use std::ops::Range;

use crate::{BitColumn, Var};

/// Variables of a sample that all test one column of a table.
#[derive(Clone, Debug)]
pub struct Attribute<'a> {
    /// The positions of the variables.
    pub vars: Range<usize>,
    /// For a column of numbers, its cells.
    pub numbers: Option<Numbers<'a>>,
    /// Increasing. The first variables say, in this order, whether the number is at least each.
    pub thresholds: Vec<f64>,
}

/// A column of numbers, in which NaN is a missing cell.
#[derive(Clone, Copy, Debug)]
pub enum Numbers<'a> {
    /// One for each row.
    Dense(&'a [f64]),
    /// Zero except in these rows, which increase.
    Sparse(&'a [(usize, f64)]),
}

/// A variable that the sample lacks: the test of a column of numbers at another threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// A variable of the sample that is a threshold of the same column.
    pub like: Var,
    /// The new variable is 1 where the number is at least this.
    pub threshold: f64,
}

impl Numbers<'_> {
    /// The number in `row`.
    #[inline]
    pub fn get(self, row: usize) -> f64 {
        match self {
            Self::Dense(cells) => cells[row],
            Self::Sparse(cells) => {
                cells.binary_search_by_key(&row, |cell| cell.0).map_or(0.0, |at| cells[at].1)
            }
        }
    }

    /// Those of the column's `rows` rows whose number is at least `threshold`.
    pub fn at_least(self, threshold: f64, rows: usize) -> BitColumn {
        let bytes = match self {
            Self::Dense(cells) => {
                cells.iter().map(|&number| u8::from(number >= threshold)).collect()
            }
            Self::Sparse(cells) => {
                let mut bytes = vec![u8::from(0.0 >= threshold); rows];
                cells.iter().for_each(|&(row, number)| bytes[row] = u8::from(number >= threshold));
                bytes
            }
        };
        BitColumn::from_bytes(&bytes).expect("each byte is 0 or 1")
    }
}

impl Cut {
    /// A number of few digits that is above `low` and at most `high`.
    pub fn between(low: f64, high: f64) -> f64 {
        let [low, high] = [low, high].map(|bound| bound.clamp(f64::MIN, f64::MAX));
        let rounded = (0..f64::DIGITS as usize)
            .flat_map(|digits| [low.midpoint(high), high].map(|near| format!("{near:.digits$e}")))
            .filter_map(|text| text.parse().ok());
        [0.0].into_iter().chain(rounded).find(|&cut| low < cut && cut <= high).unwrap_or(high)
    }
}
