use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::pages::{HUGE_PAGE, ask_for_huge_pages};

/// The words in a [`Line`].
pub const LINE_WORDS: usize = 8;
/// The bits in a [`Line`].
pub const LINE_BITS: usize = 64 * LINE_WORDS;
/// One cache line of a column, and the widest SIMD vector: the unit that kernels step by.
pub type Line = [u64; LINE_WORDS];

const PAGE_LINES: usize = HUGE_PAGE / size_of::<Line>();

/// Whole lines of words that start on a cache line. Unaligned columns count a third slower.
#[derive(Default)]
pub struct AlignedWords {
    // A plain vector with slack, since a zeroed one costs no memory until it is written.
    storage: Vec<u64>,
    start: usize,
}

impl AlignedWords {
    /// `lines` lines of zeros, on as many huge pages as they fill.
    pub fn zeros(lines: usize) -> Self {
        let len = lines * LINE_WORDS;
        let unit = if lines >= PAGE_LINES { HUGE_PAGE } else { size_of::<Line>() };
        let mut storage = vec![0; len + unit / size_of::<u64>()];
        let start = storage.as_ptr().addr().wrapping_neg() % unit / size_of::<u64>();
        storage.truncate(start + len);
        ask_for_huge_pages(&mut storage[start..]);
        Self { storage, start }
    }

    /// At least `lines` lines of zeros, which from a megabyte on are whole huge pages.
    ///
    /// That can double their memory, so it is for the few buffers that a kernel works in.
    pub fn workspace(lines: usize) -> Self {
        Self::zeros(if lines < PAGE_LINES / 2 { lines } else { lines.next_multiple_of(PAGE_LINES) })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_workspace_is_rounded_up_to_a_huge_page() {
        let lines = PAGE_LINES / 2 + 1;
        assert!(AlignedWords::zeros(lines).storage.capacity() <= (lines + 1) * LINE_WORDS);
        let workspace = AlignedWords::workspace(lines);
        assert_eq!(
            (workspace.as_ptr().addr() % HUGE_PAGE, size_of_val(&*workspace)),
            (0, HUGE_PAGE)
        );
    }
}
