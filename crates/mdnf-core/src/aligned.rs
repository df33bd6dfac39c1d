use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::pages::{HUGE_PAGE, zeroed_words};

/// The words in a [`Line`].
pub const LINE_WORDS: usize = 8;
/// The bits in a [`Line`].
pub const LINE_BITS: usize = 64 * LINE_WORDS;
/// One cache line of a column, and the widest SIMD vector: the unit that kernels step by.
pub type Line = [u64; LINE_WORDS];

/// Whole lines of words that start on a cache line. Unaligned columns count a third slower.
#[derive(Default)]
pub struct AlignedWords {
    // A plain vector with slack, since a zeroed one costs no memory until it is written.
    storage: Vec<u64>,
    start: usize,
}

impl AlignedWords {
    /// `lines` lines of zeros. From a megabyte on, they lie on whole huge pages.
    pub fn zeros(lines: usize) -> Self {
        let bytes = lines * size_of::<Line>();
        let unit = if bytes >= HUGE_PAGE / 2 { HUGE_PAGE } else { size_of::<Line>() };
        let mut storage = zeroed_words((bytes.next_multiple_of(unit) + unit) / size_of::<u64>());
        let start = storage.as_ptr().addr().wrapping_neg() % unit / size_of::<u64>();
        storage.truncate(start + lines * LINE_WORDS);
        Self { storage, start }
    }

    /// Takes whole lines where they are, aligned or not.
    pub(crate) fn adopt(storage: Vec<u64>) -> Self {
        Self { storage, start: 0 }
    }
}

impl Deref for AlignedWords {
    type Target = [u64];

    #[inline]
    fn deref(&self) -> &[u64] {
        &self.storage[self.start..]
    }
}

impl DerefMut for AlignedWords {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u64] {
        &mut self.storage[self.start..]
    }
}

impl Clone for AlignedWords {
    fn clone(&self) -> Self {
        let mut copy = Self::zeros(self.len() / LINE_WORDS);
        copy.copy_from_slice(self);
        copy
    }
}

impl PartialEq for AlignedWords {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for AlignedWords {}

impl fmt::Debug for AlignedWords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x?}", &**self)
    }
}

/// Zeroes every bit from position `len` on.
pub(crate) fn clear_from(words: &mut [u64], len: usize) {
    if let Some((last, padding)) = words[len / 64..].split_first_mut() {
        *last &= (1 << (len % 64)) - 1;
        padding.fill(0);
    }
}

/// ORs the first `len` bits of `from`, counted from bit `from_start`, into `to` at bit `to_start`.
pub(crate) fn copy_bits(
    from: &[u64],
    from_start: usize,
    to: &mut [u64],
    to_start: usize,
    len: usize,
) {
    let mut done = 0;
    if from_start.is_multiple_of(64) && to_start.is_multiple_of(64) {
        to[to_start / 64..][..len / 64].copy_from_slice(&from[from_start / 64..][..len / 64]);
        done = len / 64 * 64;
    }
    while done < len {
        let (source, target) = (from_start + done, to_start + done);
        let step = (64 - source % 64).min(64 - target % 64).min(len - done);
        let bits = from[source / 64] >> (source % 64) & u64::MAX >> (64 - step);
        to[target / 64] |= bits << (target % 64);
        done += step;
    }
}
