//! Counts by scanning every column under each set's mask, as a blocked matrix product.

use std::iter::zip;
use std::ops::Range;

use fearless_simd::prelude::*;
use mdnf_core::{Columns, Cube, LINE_BITS, LINE_WORDS, Line, Var, cover_lines};

use super::{LANE_ROWS, WeightedRows};

/// Lines in a block. At the largest weight, their sum just fits 31 bits.
pub(super) const BLOCK_LINES: usize = 64;
/// Sets, and variables, whose running sums are held in registers together.
const TILE: usize = 4;

pub(super) fn cost(weighted: &WeightedRows, set: &Cube, vars: usize) -> u64 {
    ((weighted.columns.lines() + 3) * (vars + set.width())) as u64
}

#[inline(always)]
pub(super) fn count<S: Simd>(
    simd: S,
    columns: &Columns,
    weights: &[i16],
    lines: Range<usize>,
    jobs: &mut [(&Cube, &mut [u64])],
) {
    if jobs.is_empty() {
        return;
    }
    let mut masks = Masks([[Line::default(); BLOCK_LINES]; TILE]);
    for first in lines.clone().step_by(BLOCK_LINES) {
        let lines = BLOCK_LINES.min(lines.end - first);
        let (tiles, rest) = jobs.as_chunks_mut::<TILE>();
        for tile in tiles {
            count_block(simd, columns, weights, first, lines, tile, &mut masks);
        }
        for job in rest {
            count_block(
                simd,
                columns,
                weights,
                first,
                lines,
                std::array::from_mut(job),
                &mut masks,
            );
        }
    }
}

#[repr(align(64))]
struct Masks([[Line; BLOCK_LINES]; TILE]);

#[inline(always)]
fn count_block<S: Simd, const SETS: usize>(
    simd: S,
    columns: &Columns,
    weights: &[i16],
    first: usize,
    lines: usize,
    jobs: &mut [(&Cube, &mut [u64]); SETS],
    masks: &mut Masks,
) {
    let vars = jobs.iter().map(|job| job.1.len()).max().unwrap_or(0);
    for (job, mask) in jobs.iter().zip(&mut masks.0) {
        cover_lines(simd, columns, job.0.literals(), first, &mut mask[..lines]);
    }
    let words = lines * LINE_WORDS;
    let weights = &weights[first * LINE_BITS / LANE_ROWS..][..words * 64 / LANE_ROWS];
    for first_var in (0..vars).step_by(TILE) {
        // The last tile repeats the last variable rather than needing a loop of its own.
        let mut tile: [&[u64]; TILE] = [&[]; TILE];
        for (offset, column) in tile.iter_mut().enumerate() {
            let var = Var::new((first_var + offset).min(vars - 1));
            *column = &columns.column(var)[first * LINE_WORDS..][..words];
        }
        let sums = sum_tile::<S, SETS>(simd, tile, masks, words, weights);
        for (job, sums) in jobs.iter_mut().zip(sums) {
            let totals = [
                sums[0].reduce_sum(),
                sums[1].reduce_sum(),
                sums[2].reduce_sum(),
                sums[3].reduce_sum(),
            ];
            for (count, total) in zip(job.1.iter_mut().skip(first_var), totals) {
                *count += total as u64;
            }
        }
    }
}

#[inline(always)]
fn sum_tile<S: Simd, const SETS: usize>(
    simd: S,
    tile: [&[u64]; TILE],
    masks: &Masks,
    words: usize,
    weights: &[i16],
) -> [[S::i32s; TILE]; SETS] {
    let mut sums = [[S::i32s::splat(simd, 0); TILE]; SETS];
    for step in 0..words / S::u64s::LEN {
        let mut bits = [S::u64s::splat(simd, 0); TILE];
        for offset in 0..TILE {
            bits[offset] = load_bits(simd, tile[offset], step);
        }
        for (sums, mask) in sums.iter_mut().zip(&masks.0) {
            let mask = load_bits(simd, mask.as_flattened(), step);
            for offset in 0..TILE {
                sums[offset] += weigh::<S>(mask & bits[offset], load_weights(simd, weights, step));
            }
        }
    }
    sums
}

/// The weight of the set bits, spread over the lanes.
#[inline(always)]
pub(super) fn weigh<S: Simd>(bits: S::u64s, weights: S::i16s) -> S::i32s {
    bits.bitcast::<S::i16s>().count_ones().pairwise_dot_product(weights)
}

#[inline(always)]
pub(super) fn load_bits<S: Simd>(simd: S, words: &[u64], step: usize) -> S::u64s {
    S::u64s::from_slice(simd, &words[step * S::u64s::LEN..][..S::u64s::LEN])
}

#[inline(always)]
pub(super) fn load_weights<S: Simd>(simd: S, weights: &[i16], step: usize) -> S::i16s {
    S::i16s::from_slice(simd, &weights[step * S::i16s::LEN..][..S::i16s::LEN])
}
