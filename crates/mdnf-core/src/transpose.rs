//! Turns 512 rows from one layout into the other.
//!
//! Each of a vector's eight lanes serves 64 rows. Words are first moved between lanes, and then
//! every lane transposes its own 64 × 64 bits.

use fearless_simd::{prelude::*, u64x8};

use crate::{Columns, LINE_BITS, LINE_WORDS, Line, Var};

/// Up to eight words of each of 64 rows, with the eight groups of rows side by side.
#[repr(align(64))]
pub(crate) struct Scratch([Line; LINE_BITS]);

impl Scratch {
    pub(crate) fn new() -> Self {
        Self([Line::default(); LINE_BITS])
    }

    /// Writes one line of every column from `rows`, which holds 512 rows and a spare line.
    #[inline(always)]
    pub(crate) fn rows_to_line<S: Simd>(
        &mut self,
        simd: S,
        rows: &[u64],
        columns: &mut Columns,
        line: usize,
    ) {
        let (vars, width) = (columns.vars(), columns.vars().div_ceil(64));
        let stride = width.min(LINE_WORDS);
        for first_word in (0..width).step_by(LINE_WORDS) {
            for (step, slots) in self.0[..64 * stride].as_chunks_mut::<8>().0.iter_mut().enumerate()
            {
                let start = first_word + step * width.max(LINE_WORDS);
                let mut vectors = [u64x8::splat(simd, 0); 8];
                for (lane, vector) in vectors.iter_mut().enumerate() {
                    *vector =
                        u64x8::from_slice(simd, &rows[start + lane * 64 * width..][..LINE_WORDS]);
                }
                for (slot, vector) in slots.iter_mut().zip(swap_lanes(vectors)) {
                    *slot = vector.to_array();
                }
            }
            for word in 0..stride.min(width - first_word) {
                swap_bits(simd, &mut self.0[word..], stride);
                for (bit, var) in (64 * (first_word + word)..vars).take(64).enumerate() {
                    columns.column_mut(Var::new(var)).as_chunks_mut().0[line] =
                        self.0[word + bit * stride];
                }
            }
        }
    }

    /// The reverse of [`rows_to_line`](Self::rows_to_line).
    #[inline(always)]
    pub(crate) fn line_to_rows<S: Simd>(
        &mut self,
        simd: S,
        columns: &Columns,
        line: usize,
        rows: &mut [u64],
    ) {
        let (vars, width) = (columns.vars(), columns.vars().div_ceil(64));
        let stride = width.min(LINE_WORDS);
        // Last words first: their stores may run into the next row, whose first words then mend it.
        for first_word in (0..width).step_by(LINE_WORDS).rev() {
            for word in 0..stride.min(width - first_word) {
                for (bit, var) in (64 * (first_word + word)..).take(64).enumerate() {
                    let bits = if var < vars {
                        columns.column_lines(Var::new(var))[line]
                    } else {
                        Line::default()
                    };
                    self.0[word + bit * stride] = bits;
                }
                swap_bits(simd, &mut self.0[word..], stride);
            }
            for (step, slots) in self.0[..64 * stride].as_chunks::<8>().0.iter().enumerate() {
                let start = first_word + step * width.max(LINE_WORDS);
                let mut vectors = [u64x8::splat(simd, 0); 8];
                for (vector, slot) in vectors.iter_mut().zip(slots) {
                    *vector = u64x8::load_array(simd, *slot);
                }
                for (lane, vector) in swap_lanes(vectors).into_iter().enumerate() {
                    vector.store_slice(&mut rows[start + lane * 64 * width..][..LINE_WORDS]);
                }
            }
        }
    }
}

/// Transposes 8 × 8 words.
#[inline(always)]
fn swap_lanes<S: Simd>(mut vectors: [u64x8<S>; 8]) -> [u64x8<S>; 8] {
    for _ in 0..3 {
        let before = vectors;
        for pair in 0..4 {
            (vectors[2 * pair], vectors[2 * pair + 1]) = before[pair].interleave(before[pair + 4]);
        }
    }
    vectors
}

/// Transposes 64 × 64 bits in each lane of every `stride`-th line of `block`.
#[inline(always)]
fn swap_bits<S: Simd>(simd: S, block: &mut [Line], stride: usize) {
    // Two sweeps of three stages each, so that a sweep's eight vectors stay in registers.
    for first in 0..8 {
        swap_stages::<S, 8>(simd, &mut block[first * stride..], stride);
    }
    for first in 0..8 {
        swap_stages::<S, 1>(simd, &mut block[8 * first * stride..], stride);
    }
}

#[inline(always)]
fn swap_stages<S: Simd, const STEP: usize>(simd: S, block: &mut [Line], stride: usize) {
    let mut vectors = [u64x8::splat(simd, 0); 8];
    for (index, vector) in vectors.iter_mut().enumerate() {
        *vector = u64x8::load_array(simd, block[index * STEP * stride]);
    }
    for gap in [4, 2, 1] {
        let shift = (gap * STEP) as u32;
        // The low `shift` bits of every `2 * shift`.
        let low_bits = u64::MAX / ((1 << shift) + 1);
        for low in 0..8 {
            if low & gap == 0 {
                let (a, b) = (vectors[low], vectors[low + gap]);
                vectors[low] = (a & low_bits) | ((b << shift) & !low_bits);
                vectors[low + gap] = ((a >> shift) & low_bits) | (b & !low_bits);
            }
        }
    }
    for (index, vector) in vectors.iter().enumerate() {
        block[index * STEP * stride] = vector.to_array();
    }
}
