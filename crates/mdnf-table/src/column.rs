use indexmap::IndexSet;
use mdnf_core::BitColumn;

use crate::Categories;

/// The cells of one column, as a reader hands them over.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Zeros and ones, with none missing.
    Bits(BitColumn),
    /// Numbers. NaN is a missing value.
    Numbers(Vec<f64>),
    /// Numbers that are zero except in these rows, which must increase. NaN is a missing value.
    Sparse(Vec<(usize, f64)>),
    /// Words. If each is a [`flag`](crate::flag), the column is one of flags that remembers their spelling.
    Categories(Categories),
}

impl Column {
    /// Whether this can be a column of `rows` rows.
    pub(crate) fn has_rows(&self, rows: usize) -> bool {
        match self {
            Self::Bits(bits) => bits.rows() == rows,
            Self::Numbers(numbers) => numbers.len() == rows,
            Self::Sparse(cells) => {
                cells.iter().map(|cell| cell.0).chain([rows]).is_sorted_by(|a, b| a < b)
            }
            Self::Categories(words) => words.codes().len() == rows,
        }
    }

    /// The cells of a column of `rows` rows as numbers. A word that spells none is NaN.
    pub fn into_numbers(self, rows: usize) -> Vec<f64> {
        match self {
            Self::Numbers(numbers) => numbers,
            Self::Bits(bits) => bits.iter().map(f64::from).collect(),
            Self::Sparse(cells) => {
                let mut numbers = vec![0.0; rows];
                cells.into_iter().for_each(|(row, number)| numbers[row] = number);
                numbers
            }
            Self::Categories(words) => {
                let values = words.values().map(|word| word.parse().unwrap_or(f64::NAN));
                look_up(&Vec::from_iter(values), words.codes())
            }
        }
    }

    /// The cells of a column of `rows` rows as words.
    pub fn into_words(self, rows: usize) -> Categories {
        match self {
            Self::Categories(words) => words,
            numbers => spell(numbers.into_numbers(rows), |number| (number + 0.0).to_string()),
        }
    }

    /// The column as bits, if it holds only zeros and ones.
    pub(crate) fn into_bits(self, rows: usize) -> Result<BitColumn, Self> {
        let is_bit = |number: f64| number == 0.0 || number == 1.0;
        match self {
            Self::Bits(bits) => Ok(bits),
            Self::Numbers(numbers) if numbers.iter().copied().all(is_bit) => {
                Ok(pack(&numbers, |number| number == 1.0))
            }
            Self::Sparse(cells) if cells.iter().all(|cell| is_bit(cell.1)) => {
                let mut bits = BitColumn::zeros(rows);
                cells.iter().for_each(|&(row, number)| bits.set(row, number == 1.0));
                Ok(bits)
            }
            other => Err(other),
        }
    }
}

/// Each of `numbers` as its `word`, and NaN as a missing cell.
pub(crate) fn spell(numbers: Vec<f64>, word: impl Fn(f64) -> String) -> Categories {
    let mut distinct = IndexSet::new();
    let code = |number: f64| match number.is_nan() {
        true => Categories::MISSING,
        false => distinct.insert_full(number.to_bits()).0 as u32,
    };
    let codes = Vec::from_iter(numbers.into_iter().map(code));
    Categories::from_codes(distinct.into_iter().map(f64::from_bits).map(word), &codes)
}

/// The number for each of `codes`, or NaN if there is none.
pub(crate) fn look_up(numbers: &[f64], codes: &[u32]) -> Vec<f64> {
    codes.iter().map(|&code| numbers.get(code as usize).copied().unwrap_or(f64::NAN)).collect()
}

#[inline]
pub(crate) fn pack<T: Copy>(cells: &[T], passes: impl Fn(T) -> bool) -> BitColumn {
    let bytes = Vec::from_iter(cells.iter().map(|&cell| u8::from(passes(cell))));
    BitColumn::from_bytes(&bytes).expect("each byte is 0 or 1")
}
