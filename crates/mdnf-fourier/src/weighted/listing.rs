//! Lists the set bits of a mask, without a branch that depends on any one word.

use fearless_simd::{dispatch, mask8x64, prelude::*, u8x64, u16x32};
use mdnf_core::{Backend, LINE_WORDS};

/// Words whose bits are listed together.
const BLOCK: usize = 128;
/// Stores may run this far past the last position.
pub(super) const SPARE: usize = 72;

/// The positions of the set bits of `mask`, in an order that is the same on every `backend`.
pub fn list_rows(mask: &[u64], backend: Backend) -> Vec<u32> {
    let (mut rows, mut listed) = (Vec::new(), vec![0; 64 * mask.len().min(BLOCK) + SPARE]);
    dispatch!(backend.level(), _ => {
        for (block, first) in mask.chunks(BLOCK).zip((0_u32..).step_by(64 * BLOCK)) {
            let len = in_passes(block, 0, &mut listed);
            rows.extend(listed[..len].iter().map(|&row| first + u32::from(row)));
        }
    });
    rows
}

/// Writes the positions of the set bits to `listed`, which has [`SPARE`] spare places, and counts them.
#[inline(always)]
pub(super) fn list_ones<S: Simd>(simd: S, mask: &[u64], listed: &mut [u16]) -> usize {
    let mut len = 0;
    if S::u64s::LEN != LINE_WORDS {
        // Only AVX-512 compresses in one instruction, and emulating it is slow.
        for (index, block) in mask.chunks(BLOCK).enumerate() {
            len += in_passes(block, (64 * BLOCK * index) as u16, &mut listed[len..]);
        }
        return len;
    }
    let positions = u8x64::from_fn(simd, |lane| lane as u8);
    let mut first = u16x32::splat(simd, 0);
    for &word in mask {
        let (low, high) = positions.compress(mask8x64::from_bitmask(simd, word)).widen();
        let (count, listed) = (word.count_ones() as usize, &mut listed[len..len + 64]);
        // Wide stores that overlap are slow, and most words have few ones.
        (low + first).split().0.store_slice(&mut listed[..16]);
        if count > 16 {
            (low + first).store_slice(&mut listed[..32]);
            (high + first).store_slice(&mut listed[32..]);
        }
        len += count;
        first += 64;
    }
    len
}

/// The words that still have bits, each with the position of its first bit.
struct Pending {
    words: [u64; BLOCK],
    firsts: [u16; BLOCK],
    len: usize,
}

impl Pending {
    #[inline(always)]
    fn push_unless_empty(&mut self, word: u64, first: u16) {
        (self.words[self.len % BLOCK], self.firsts[self.len % BLOCK]) = (word, first);
        self.len += usize::from(word != 0);
    }

    /// Lists up to `BITS` bits of each word, and counts them.
    #[inline(always)]
    fn take<const BITS: usize>(&mut self, listed: &mut [u16]) -> usize {
        let mut len = 0;
        for index in 0..std::mem::take(&mut self.len) {
            let (mut word, first) = (self.words[index % BLOCK], self.firsts[index % BLOCK]);
            let taken = if BITS == 1 { 1 } else { BITS.min(word.count_ones() as usize) };
            for slot in &mut listed[len..len + BITS] {
                *slot = first + word.trailing_zeros() as u16;
                word &= word.wrapping_sub(1);
            }
            len += taken;
            self.push_unless_empty(word, first);
        }
        len
    }
}

/// Each pass takes a few bits from every word that has any left.
#[inline(always)]
fn in_passes(block: &[u64], first: u16, listed: &mut [u16]) -> usize {
    let mut pending = Pending { words: [0; BLOCK], firsts: [0; BLOCK], len: 0 };
    let (mut ones, mut len) = (0, 0);
    for (index, &word) in block.iter().enumerate() {
        pending.push_unless_empty(word, first + 64 * index as u16);
        ones += word.count_ones() as usize;
    }
    if ones > 4 * block.len() {
        return by_bytes(block, first, listed);
    }
    while len < ones {
        len += match 2 * (ones - len) < 3 * pending.len {
            true => pending.take::<1>(&mut listed[len..]),
            false => pending.take::<3>(&mut listed[len..]),
        };
    }
    len
}

/// Looks up the positions of each byte's bits, which takes the same time however many there are.
#[inline(always)]
fn by_bytes(block: &[u64], first: u16, listed: &mut [u16]) -> usize {
    static POSITIONS: [[u16; 8]; 256] = {
        let (mut table, mut place) = ([[0; 8]; 256], 0_usize);
        while place < 256 * 8 {
            let (byte, bit) = (place / 8, place % 8);
            table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u16;
            place += 1;
        }
        table
    };
    let (mut firsts, mut len) = ([first; 8], 0);
    for word in block {
        let (slots, mut taken) = (&mut listed[len..len + SPARE], 0);
        for byte in word.to_le_bytes() {
            let positions = &POSITIONS[usize::from(byte)];
            let positions: [u16; 8] = std::array::from_fn(|slot| positions[slot] + firsts[slot]);
            slots[taken % 64..][..8].copy_from_slice(&positions);
            firsts = firsts.map(|first| first + 8);
            taken += byte.count_ones() as usize;
        }
        len += taken;
    }
    len
}
