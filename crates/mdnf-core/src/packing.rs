//! Builds columns from the layouts that callers hold.

use std::borrow::Cow;
use std::iter::zip;

use fearless_simd::{dispatch, prelude::*, u8x64};

use crate::transpose::Scratch;
use crate::{Backend, BitColumn, Columns, Error, LINE_BITS, LINE_WORDS, Var};

impl Columns {
    /// From columns of `rows.div_ceil(64)` words each, or of any greater common length, one after
    /// another. Bits past the last row are ignored.
    ///
    /// A `Vec` whose columns are whole [`Line`](crate::Line)s is adopted without a copy.
    ///
    /// # Errors
    /// If `words` is not `vars` such columns.
    pub fn from_packed_columns<'a>(
        words: impl Into<Cow<'a, [u64]>>,
        vars: usize,
        rows: usize,
    ) -> Result<Self, Error> {
        let (words, used) = (words.into(), rows.div_ceil(64));
        let stride = words.len().checked_div(vars).unwrap_or(0).max(used);
        check_shape("words", words.len(), vars.checked_mul(stride), vars, rows)?;
        match words {
            Cow::Owned(words) if stride.is_multiple_of(LINE_WORDS) => {
                Ok(Self::adopt(words, vars, rows, stride))
            }
            words => {
                let mut columns = Self::zeros(vars, rows);
                for var in Var::all(vars) {
                    let column = &words[var.index() * stride..][..used];
                    columns.edit(var, |own| own[..used].copy_from_slice(column));
                }
                Ok(columns)
            }
        }
    }

    /// From rows of `vars.div_ceil(64)` words each. Bits past the last variable are ignored.
    ///
    /// # Errors
    /// If `words` is not `rows` such rows.
    pub fn from_packed_rows(words: &[u64], vars: usize, rows: usize) -> Result<Self, Error> {
        check_shape("words", words.len(), rows.checked_mul(vars.div_ceil(64)), vars, rows)?;
        Ok(transpose(words, vars, rows, Backend::best()))
    }

    /// From a byte for each cell, row after row (C order).
    ///
    /// # Errors
    /// If there are not `vars × rows` bytes, or one is neither 0 nor 1.
    pub fn from_byte_rows(bytes: &[u8], vars: usize, rows: usize) -> Result<Self, Error> {
        check_shape("bytes", bytes.len(), vars.checked_mul(rows), vars, rows)?;
        pack_rows(bytes, vars, rows, Backend::best())
    }

    /// From a byte for each cell, column after column (Fortran order).
    ///
    /// # Errors
    /// If there are not `vars × rows` bytes, or one is neither 0 nor 1.
    pub fn from_byte_columns(bytes: &[u8], vars: usize, rows: usize) -> Result<Self, Error> {
        check_shape("bytes", bytes.len(), vars.checked_mul(rows), vars, rows)?;
        let (mut columns, mut clean) = (Self::zeros(vars, rows), true);
        let backend = Backend::best();
        for var in Var::all(vars) {
            let rest = &bytes[var.index() * rows..];
            columns.edit(var, |words| clean &= pack(rest, 1, rows, words, backend));
        }
        if clean { Ok(columns) } else { Err(first_fault(bytes)) }
    }
}

impl BitColumn {
    /// From a byte for each row.
    ///
    /// # Errors
    /// If a byte is neither 0 nor 1.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (mut column, mut clean) = (Self::zeros(bytes.len()), true);
        column.edit(|words| clean = pack(bytes, 1, bytes.len(), words, Backend::best()));
        if clean { Ok(column) } else { Err(first_fault(bytes)) }
    }
}

/// The columns of packed rows, which are read in place but for the last line's.
pub(crate) fn transpose(words: &[u64], vars: usize, rows: usize, backend: Backend) -> Columns {
    let (mut columns, mut scratch) = (Columns::zeros(vars, rows), Scratch::new());
    let line_words = LINE_BITS * vars.div_ceil(64);
    for line in 0..columns.lines() {
        let mut rest = Cow::Borrowed(&words[line * line_words..]);
        if rest.len() < line_words + LINE_WORDS {
            rest.to_mut().resize(line_words + LINE_WORDS, 0);
        }
        dispatch!(backend.level(), simd => scratch.rows_to_line(simd, &rest, &mut columns, line));
    }
    columns
}

/// Packs and transposes a line at a time, so that the packed rows never leave the cache.
fn pack_rows(bytes: &[u8], vars: usize, rows: usize, backend: Backend) -> Result<Columns, Error> {
    let (mut columns, mut scratch) = (Columns::zeros(vars, rows), Scratch::new());
    let mut words = vec![0; LINE_BITS * vars.div_ceil(64) + LINE_WORDS];
    for line in 0..columns.lines() {
        let (first, taken) = (line * LINE_BITS, LINE_BITS.min(rows - line * LINE_BITS));
        words[taken * vars.div_ceil(64)..].fill(0);
        if !pack(&bytes[first * vars..], taken, vars, &mut words, backend) {
            return Err(first_fault(bytes));
        }
        dispatch!(backend.level(), simd => scratch.rows_to_line(simd, &words, &mut columns, line));
    }
    Ok(columns)
}

/// Packs `runs` runs of `length` bytes, each into whole words, and says whether all were bits.
///
/// A run's last word is filled up with the bytes that follow it, since that needs no masking.
fn pack(bytes: &[u8], runs: usize, length: usize, words: &mut [u64], backend: Backend) -> bool {
    let width = length.div_ceil(64);
    dispatch!(backend.level(), simd => {
        let mut seen = u8x64::splat(simd, 0);
        for (run, words) in zip(0..runs, words.chunks_exact_mut(width.max(1))) {
            for (index, word) in words[..width].iter_mut().enumerate() {
                let rest = &bytes[run * length + 64 * index..];
                let cells = match rest.first_chunk() {
                    Some(cells) => u8x64::load_array(simd, *cells),
                    None => u8x64::load_array(simd, padded(rest)),
                };
                seen |= cells;
                *word = cells.simd_eq(1).to_bitmask();
            }
        }
        (seen | 1).simd_eq(1).all_true()
    })
}

#[cold]
fn padded(bytes: &[u8]) -> [u8; 64] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

fn first_fault(bytes: &[u8]) -> Error {
    let position = bytes.iter().position(|&byte| byte > 1).expect("a fault was seen");
    Error::NotABit { position, found: bytes[position] }
}

fn check_shape(
    unit: &'static str,
    found: usize,
    expected: Option<usize>,
    vars: usize,
    rows: usize,
) -> Result<(), Error> {
    if vars > Var::LIMIT {
        Err(Error::TooManyVars(vars))
    } else if expected != Some(found) {
        Err(Error::WrongShape { unit, found, vars, rows })
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    /// Runs of `length` bits in `stride` words each, with ones in the padding.
    fn packed(bytes: &[u8], length: usize, stride: usize) -> Vec<u64> {
        let word = |run: &[u8], index: usize| {
            let bit = |bit| u64::from(*run.get(64 * index + bit).unwrap_or(&1)) << bit;
            (0..64).map(bit).sum::<u64>()
        };
        let runs = bytes.chunks(length.max(1));
        runs.flat_map(|run| (0..stride).map(move |index| word(run, index))).collect()
    }

    #[test]
    fn every_layout_gives_the_same_columns() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for (vars, rows) in [(0, 5), (5, 0), (1, 1), (20, 513), (64, 512), (65, 1100), (700, 70)] {
            let expected = Columns::from_fn(vars, rows, |_, _| rng.random());
            let cell = |row, var| u8::from(expected.get(row, Var::new(var)));
            let by_row = Vec::from_iter((0..vars * rows).map(|at| cell(at / vars, at % vars)));
            let by_column = Vec::from_iter((0..vars * rows).map(|at| cell(at % rows, at / rows)));
            let packed_rows = packed(&by_row, vars, vars.div_ceil(64));
            let mut found = vec![
                Columns::from_byte_rows(&by_row, vars, rows),
                Columns::from_byte_columns(&by_column, vars, rows),
                Columns::from_packed_rows(&packed_rows, vars, rows),
            ];
            for stride in [rows.div_ceil(64), 24] {
                let words = packed(&by_column, rows, stride);
                found.push(Columns::from_packed_columns(&words, vars, rows));
                found.push(Columns::from_packed_columns(words, vars, rows));
            }
            for backend in Backend::available() {
                found.push(pack_rows(&by_row, vars, rows, backend));
                found.push(Ok(transpose(&packed_rows, vars, rows, backend)));
            }
            for (way, columns) in found.into_iter().enumerate() {
                assert!(columns.unwrap() == expected, "way {way} at {vars} × {rows}");
            }
            let bits = by_row.iter().map(|&byte| byte == 1).collect();
            assert_eq!(BitColumn::from_bytes(&by_row), Ok(bits));
        }
    }

    #[test]
    fn whole_lines_are_adopted_in_place() {
        let words = vec![1; 3 * LINE_WORDS];
        let start = words.as_ptr();
        let columns = Columns::from_packed_columns(words, 3, 500).unwrap();
        assert_eq!(columns.column(Var::new(0)).as_ptr(), start);
    }

    #[test]
    fn wrong_sizes_and_other_bytes_are_refused() {
        let fault = Error::NotABit { position: 3, found: b'1' };
        assert_eq!(Columns::from_byte_rows(&[0, 1, 0, b'1'], 2, 2), Err(fault.clone()));
        assert_eq!(Columns::from_byte_columns(&[0, 1, 0, b'1'], 2, 2), Err(fault.clone()));
        assert_eq!(BitColumn::from_bytes(&[0, 1, 0, b'1']), Err(fault));
        for wrong in [
            Columns::from_byte_rows(&[0; 5], 2, usize::MAX),
            Columns::from_packed_rows(&[0; 5], 65, 2),
            Columns::from_packed_columns(&[0; 5], 2, 64),
            Columns::from_packed_columns(&[0; 2], 2, 65),
        ] {
            assert!(matches!(wrong, Err(Error::WrongShape { .. })));
        }
    }
}
