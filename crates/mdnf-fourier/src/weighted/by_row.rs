//! Counts by listing the rows that a set covers and adding them up with carry-save adders.

use std::hint::select_unpredictable;
use std::ops::{Range, RangeInclusive};

use fearless_simd::prelude::*;
use mdnf_core::{Cube, LINE_BITS, LINE_WORDS, Line, Rows, cover_lines};

use super::WeightedRows;
use super::by_column::load_bits;
use super::listing::{SPARE, list_ones};

/// Bytes of rows in a block, which every set visits while it is in the second cache.
const BLOCK_BYTES: usize = 1 << 20;
/// Limits on a block's rows: enough to pay for emptying the counters, and numbered in 16 bits.
const BLOCK_ROWS: RangeInclusive<usize> = 2048..=1 << 15;
/// Rows whose weights can be summed in 32 bits.
const SEGMENT_ROWS: usize = 1 << 17;
/// Rows whose sum fits four bits.
const GROUP: usize = 15;
/// Rows whose sum fits a byte.
pub(crate) const BATCH: usize = 17 * GROUP;

pub(super) fn cost(weighted: &WeightedRows, set: &Cube) -> u64 {
    let (columns, rows) = (&weighted.columns, &weighted.rows);
    let density: f32 = set.literals().iter().map(|&literal| weighted.density(literal)).product();
    let covered = (density * rows.rows() as f32) as usize;
    let lines_in_row = rows.row_words().div_ceil(LINE_WORDS);
    let visits = weighted.runs.len() + rows.rows() / weighted.block_rows;
    let listing = columns.lines() * (set.width() + 20);
    (listing + (2 * covered + 100 * visits) * lines_in_row + covered + 2 * columns.vars()) as u64
}

pub(super) fn block_rows(rows: &Rows) -> usize {
    let fitting = BLOCK_BYTES / (8 * rows.row_words().max(1));
    fitting.clamp(*BLOCK_ROWS.start(), *BLOCK_ROWS.end()) / LINE_BITS * LINE_BITS
}

#[inline(always)]
pub(super) fn count<S: Simd>(
    simd: S,
    weighted: &WeightedRows,
    lines: Range<usize>,
    jobs: &mut [(&Cube, &mut [u64])],
) {
    if jobs.is_empty() || weighted.rows.vars() == 0 {
        return;
    }
    let (rows, lanes) = (&weighted.rows, S::u64s::LEN);
    let (row_words, block_words) = (rows.row_words(), weighted.block_rows / 64);
    let vectors = row_words.div_ceil(lanes);
    let mut sums = vec![[S::i32s::splat(simd, 0); 32]; jobs.len() * vectors];
    let mut mask = vec![Line::default(); block_words / LINE_WORDS + 1];
    let mut listed = vec![0; block_words.min(rows.rows().div_ceil(64)) * 64 + SPARE];
    let mut summed_rows = 0;
    for run in &weighted.runs {
        let span = run.words.start.max(lines.start * LINE_WORDS)
            ..run.words.end.min(lines.end * LINE_WORDS);
        let even_words = span.len().div_ceil(span.len().div_ceil(block_words).max(1)).max(1);
        for first in span.clone().step_by(even_words) {
            let words = even_words.min(span.end - first);
            if summed_rows + words * 64 > SEGMENT_ROWS {
                drain(simd, &mut sums, jobs);
                summed_rows = 0;
            }
            summed_rows += words * 64;
            let skipped = first % LINE_WORDS;
            let mask = &mut mask[..(skipped + words).div_ceil(LINE_WORDS)];
            let block = &rows.words()[first * 64 * row_words..];
            for ((set, _), sums) in jobs.iter().zip(sums.chunks_exact_mut(vectors)) {
                cover_lines(simd, &weighted.columns, set.literals(), first / LINE_WORDS, mask);
                let mask = &mut mask.as_flattened_mut()[skipped..][..words];
                mask[words - 1] &= weighted.present.words()[first + words - 1];
                let covered = list_ones(simd, mask, &mut listed);
                for batch in listed[..covered].chunks(BATCH) {
                    for (vector, sums) in sums.iter_mut().enumerate() {
                        let bytes = add_rows(simd, &block[vector * lanes..], row_words, batch);
                        add_weighted(simd, bytes, run.weight as i16, sums);
                    }
                }
            }
        }
    }
    drain(simd, &mut sums, jobs);
}

/// Sums one vector of each listed row of `block`, which ends in zeros.
/// Byte b of result i counts bit i of the rows' byte b.
#[inline(always)]
pub(crate) fn add_rows<S: Simd, Row: Copy + Into<u32>>(
    simd: S,
    block: &[u64],
    row_words: usize,
    batch: &[Row],
) -> [S::u64s; 8] {
    let zero = S::u64s::splat(simd, 0);
    let mut bytes = [zero; 8];
    for group in batch.chunks(GROUP) {
        let mut rows = [zero; GROUP];
        if let Ok(group) = <&[Row; GROUP]>::try_from(group) {
            for place in 0..GROUP {
                rows[place] =
                    load_bits(simd, &block[group[place].into() as usize * row_words..], 0);
            }
        } else {
            // Loading zeros is cheaper than branching on a length that no predictor can guess.
            let zeros = block.len() - S::u64s::LEN;
            for (place, row) in rows.iter_mut().enumerate() {
                let start = group[place.min(group.len() - 1)].into() as usize * row_words;
                *row = load_bits(
                    simd,
                    &block[select_unpredictable(place < group.len(), start, zeros)..],
                    0,
                );
            }
        }
        add_group::<S>(rows, &mut bytes);
    }
    bytes
}

#[inline(always)]
fn add_group<S: Simd>(rows: [S::u64s; GROUP], bytes: &mut [S::u64s; 8]) {
    let mut ones = rows[0];
    let mut carries = [ones; 7];
    for pair in 0..7 {
        (ones, carries[pair]) = full_add::<S>(ones, rows[2 * pair + 1], rows[2 * pair + 2]);
    }
    let mut twos = carries[0];
    for pair in 0..3 {
        (twos, carries[pair]) = full_add::<S>(twos, carries[2 * pair + 1], carries[2 * pair + 2]);
    }
    let (fours, eights) = full_add::<S>(carries[0], carries[1], carries[2]);
    // Interleave the four digits of each position into a nibble.
    let low = interleave::<S>(ones, twos, 1, 0x5555_5555_5555_5555);
    let high = interleave::<S>(fours, eights, 1, 0x5555_5555_5555_5555);
    for odd in 0..2 {
        let nibbles = interleave::<S>(low[odd], high[odd], 2, 0x3333_3333_3333_3333);
        for upper in 0..2 {
            bytes[odd + 2 * upper] += nibbles[upper] & 0x0f0f_0f0f_0f0f_0f0f;
            bytes[odd + 2 * upper + 4] += (nibbles[upper] >> 4) & 0x0f0f_0f0f_0f0f_0f0f;
        }
    }
}

/// The sum and the carry of three bits, at every position.
#[inline(always)]
fn full_add<S: Simd>(a: S::u64s, b: S::u64s, c: S::u64s) -> (S::u64s, S::u64s) {
    let sum = a ^ b ^ c;
    (sum, (a & b) | ((a | b) & !sum))
}

/// Puts each field of `high` above the same field of `low`: the even fields, then the odd ones.
#[inline(always)]
fn interleave<S: Simd>(low: S::u64s, high: S::u64s, width: u32, even: u64) -> [S::u64s; 2] {
    [(low & even) | ((high << width) & !even), ((low >> width) & even) | (high & !even)]
}

/// Afterwards lane l of `sums[i]` is for the variable at bit 32 l + i of the vector.
#[inline(always)]
pub(crate) fn add_weighted<S: Simd>(
    simd: S,
    bytes: [S::u64s; 8],
    weight: i16,
    sums: &mut [S::i32s; 32],
) {
    let on_low_half = S::u32s::splat(simd, weight.cast_unsigned().into());
    let weights = [on_low_half.bitcast::<S::i16s>(), (on_low_half << 16).bitcast::<S::i16s>()];
    for bit in 0..8 {
        let pairs = bytes[bit].bitcast::<S::u16s>();
        for (odd, counts) in [pairs & 0xff, pairs >> 8].into_iter().enumerate() {
            for half in 0..2 {
                let product = counts.bitcast::<S::i16s>().pairwise_dot_product(weights[half]);
                sums[16 * half + 8 * odd + bit] += product;
            }
        }
    }
}

/// Moves the 32-bit sums into the counts.
#[inline(always)]
fn drain<S: Simd>(simd: S, sums: &mut [[S::i32s; 32]], jobs: &mut [(&Cube, &mut [u64])]) {
    let vectors = sums.len() / jobs.len();
    for ((_, counts), sums) in jobs.iter_mut().zip(sums.chunks_exact_mut(vectors)) {
        for (counts, sums) in counts.chunks_mut(32 * S::i32s::LEN).zip(sums) {
            for (lane, counts) in counts.chunks_mut(32).enumerate() {
                for (count, sum) in counts.iter_mut().zip(&*sums) {
                    *count += u64::from(sum[lane] as u32);
                }
            }
            *sums = [S::i32s::splat(simd, 0); 32];
        }
    }
}
