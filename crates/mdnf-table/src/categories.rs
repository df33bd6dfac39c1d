use indexmap::IndexSet;
use mdnf_core::with_room;
use rustc_hash::FxBuildHasher;

use crate::cell::Fault;

/// The most distinct words in a column that is read.
pub const CATEGORY_LIMIT: usize = 1 << 24;

/// A column of words, each stored once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Categories {
    values: IndexSet<String, FxBuildHasher>,
    codes: Vec<u32>,
}

impl Categories {
    /// The code of a missing cell.
    pub const MISSING: u32 = u32::MAX;

    /// A column with no rows yet, and room for so many.
    pub fn with_room(rows: usize) -> Self {
        Self { values: IndexSet::default(), codes: with_room(rows) }
    }

    /// The column whose cells are `values[code]`. A code past the end of `values` is a missing
    /// cell. Values may repeat or go unused.
    pub fn from_codes(values: impl IntoIterator<Item: AsRef<str>>, codes: &[u32]) -> Self {
        let mut column = Self::default();
        column.extend_coded(values, codes);
        column
    }

    /// Adds a row. `None` is a missing cell.
    pub fn push(&mut self, cell: Option<&str>) {
        let code = cell.map_or(Self::MISSING, |value| self.code_of(value));
        self.codes.push(code);
    }

    /// Adds the rows of `batch`.
    pub fn append(&mut self, batch: &Self) {
        self.extend_coded(&batch.values, &batch.codes);
    }

    /// Adds a row for each of `cells`, which must be UTF-8. `None` is a missing cell.
    ///
    /// # Errors
    /// If a cell is not UTF-8, or the words are past [`CATEGORY_LIMIT`].
    #[inline]
    pub fn extend<'a>(
        &mut self,
        cells: impl Iterator<Item = Option<&'a [u8]>>,
    ) -> Result<(), Fault> {
        // Most cells repeat a short word, and are found here with no hashing or checking.
        let mut recent = [((0, 0, usize::MAX), 0); 256];
        self.codes.reserve(cells.size_hint().0);
        for cell in cells {
            let Some(cell) = cell else {
                self.codes.push(Self::MISSING);
                continue;
            };
            let key = ends_of(cell);
            let hash = (key.0 ^ key.1.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let slot = &mut recent[(hash >> 56) as usize];
            if slot.0 != key || cell.len() > 16 {
                let word =
                    str::from_utf8(cell).map_err(|_| Fault::NotUtf8 { row: self.codes.len() })?;
                *slot = (key, self.code_of(word));
                if self.values.len() > CATEGORY_LIMIT {
                    return Err(Fault::TooManyWords);
                }
            }
            self.codes.push(slot.1);
        }
        Ok(())
    }

    /// Adds a row for each of `codes`. A code that no value has is a missing cell.
    #[inline]
    pub fn extend_codes(&mut self, codes: impl Iterator<Item = u32>) {
        let known = self.values.len() as u32;
        self.codes.extend(codes.map(|code| if code < known { code } else { Self::MISSING }));
    }

    /// The values, in the order of their codes.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.values.iter().map(String::as_str)
    }

    /// The code of each row.
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    fn extend_coded(&mut self, values: impl IntoIterator<Item: AsRef<str>>, codes: &[u32]) {
        let own: Vec<u32> = values.into_iter().map(|value| self.code_of(value.as_ref())).collect();
        let recode = |&code| own.get(code as usize).copied().unwrap_or(Self::MISSING);
        self.codes.extend(codes.iter().map(recode));
    }

    /// The code of `value`, which is added to the values if it is new.
    pub fn code_of(&mut self, value: &str) -> u32 {
        let known = self.values.get_index_of(value);
        known.unwrap_or_else(|| self.values.insert_full(value.into()).0) as u32
    }
}

impl<'a> FromIterator<Option<&'a str>> for Categories {
    fn from_iter<I: IntoIterator<Item = Option<&'a str>>>(cells: I) -> Self {
        let mut column = Self::default();
        cells.into_iter().for_each(|cell| column.push(cell));
        column
    }
}

/// The first and the last bytes of a cell, and its length. They tell cells of up to 16 bytes apart.
#[inline(always)]
fn ends_of(cell: &[u8]) -> (u64, u64, usize) {
    let length = cell.len();
    if let (Some(first), Some(last)) = (cell.first_chunk(), cell.last_chunk()) {
        return (u64::from_le_bytes(*first), u64::from_le_bytes(*last), length);
    }
    if let (Some(first), Some(last)) = (cell.first_chunk(), cell.last_chunk()) {
        return (u32::from_le_bytes(*first).into(), u32::from_le_bytes(*last).into(), length);
    }
    let at = |place: usize| cell.get(place).map_or(0, |&byte| u64::from(byte));
    (at(0) | at(length / 2) << 8, at(length.wrapping_sub(1)), length)
}
