use std::iter::zip;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Range};

use fearless_simd::dispatch;

use crate::aligned::{AlignedWords, clear_from, copy_bits};
use crate::{Backend, LINE_BITS};

/// One bit a row: labels, predictions, or the rows that a term covers.
///
/// The operators `&`, `|` and `^` panic on columns of different lengths.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BitColumn {
    words: AlignedWords,
    rows: usize,
}

impl BitColumn {
    /// A column of `rows` zeros.
    pub fn zeros(rows: usize) -> Self {
        Self { words: AlignedWords::zeros(rows.div_ceil(LINE_BITS)), rows }
    }

    /// The first `rows` bits of `words`.
    ///
    /// # Panics
    /// If `words` holds fewer bits.
    pub fn from_words(words: &[u64], rows: usize) -> Self {
        let mut column = Self::zeros(rows);
        let used = rows.div_ceil(64);
        column.edit(|own| own[..used].copy_from_slice(&words[..used]));
        column
    }

    /// Writes `part` over rows that are still zero, from row `start` on.
    ///
    /// # Panics
    /// If `part` does not fit.
    pub fn paste(&mut self, start: usize, part: &Self) {
        assert!(start + part.rows <= self.rows, "the part does not fit");
        copy_bits(&part.words, 0, &mut self.words, start, part.rows);
    }

    /// A copy of a range of rows.
    ///
    /// # Panics
    /// If the range runs past the last row.
    #[must_use]
    pub fn slice(&self, rows: Range<usize>) -> Self {
        assert!(rows.end <= self.rows, "{rows:?} is not within {} rows", self.rows);
        let mut part = Self::zeros(rows.len());
        copy_bits(&self.words, rows.start, &mut part.words, 0, rows.len());
        part
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The packed bits, aligned and zero-padded to whole [`Line`](crate::Line)s.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// Lets `change` rewrite the packed bits, then clears the padding.
    pub fn edit(&mut self, change: impl FnOnce(&mut [u64])) {
        change(&mut self.words);
        clear_from(&mut self.words, self.rows);
    }

    /// The bit of `row`.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn get(&self, row: usize) -> bool {
        assert!(row < self.rows, "row {row} is not among {} rows", self.rows);
        self.words[row / 64] >> (row % 64) & 1 == 1
    }

    /// Sets the bit of `row`.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn set(&mut self, row: usize, value: bool) {
        let flip = u64::from(self.get(row) != value);
        self.words[row / 64] ^= flip << (row % 64);
    }

    /// How many rows are 1.
    pub fn count_ones(&self) -> usize {
        dispatch!(Backend::best().level(), _ => {
            let mut ones = 0;
            for word in self.words() {
                ones += word.count_ones() as usize;
            }
            ones
        })
    }

    /// The rows that are 1, in increasing order.
    pub fn ones(&self) -> impl Iterator<Item = usize> {
        ones(&self.words)
    }

    /// Every row's bit, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = bool> {
        (0..self.rows).map(|row| self.get(row))
    }
}

/// The positions of the set bits of `words`, in increasing order.
#[inline]
pub fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let mut rest = word;
        std::iter::from_fn(move || {
            let bit = (rest != 0).then(|| index * 64 + rest.trailing_zeros() as usize);
            rest &= rest.wrapping_sub(1);
            bit
        })
    })
}

/// Packs bits into words, and counts them.
pub(crate) fn pack(bits: impl IntoIterator<Item = bool>) -> (Vec<u64>, usize) {
    let (mut words, mut len) = (Vec::new(), 0);
    for bit in bits {
        if len % 64 == 0 {
            words.push(0);
        }
        words[len / 64] |= u64::from(bit) << (len % 64);
        len += 1;
    }
    (words, len)
}

impl FromIterator<bool> for BitColumn {
    fn from_iter<I: IntoIterator<Item = bool>>(bits: I) -> Self {
        let (words, rows) = pack(bits);
        Self::from_words(&words, rows)
    }
}

impl Not for &BitColumn {
    type Output = BitColumn;

    fn not(self) -> BitColumn {
        let mut flipped = self.clone();
        flipped.edit(|words| words.iter_mut().for_each(|word| *word = !*word));
        flipped
    }
}

macro_rules! row_wise {
    ($operator:ident::$apply:ident, $assigning:ident::$assign:ident) => {
        impl $assigning<&BitColumn> for BitColumn {
            fn $assign(&mut self, other: &BitColumn) {
                assert_eq!(self.rows, other.rows, "columns differ in length");
                zip(&mut *self.words, other.words()).for_each(|(word, other)| word.$assign(other));
            }
        }

        impl $operator for &BitColumn {
            type Output = BitColumn;

            fn $apply(self, other: Self) -> BitColumn {
                let mut result = self.clone();
                result.$assign(other);
                result
            }
        }
    };
}

row_wise!(BitAnd::bitand, BitAndAssign::bitand_assign);
row_wise!(BitOr::bitor, BitOrAssign::bitor_assign);
row_wise!(BitXor::bitxor, BitXorAssign::bitxor_assign);
