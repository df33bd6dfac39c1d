//! Weighs every way of dropping one variable from a set, in one pass over its columns.

use fearless_simd::prelude::*;
use mdnf_core::{Cube, LINE_WORDS, Literal};

use super::by_column::{BLOCK_LINES, load_bits, load_weights, weigh};
use super::{LANE_ROWS, WeightedRows};

/// Words in a block: short, so that the second look at each column finds it in the first cache.
const BLOCK_WORDS: usize = BLOCK_LINES / 2 * LINE_WORDS;
/// Words of each column that all sets visit before any goes further: a page.
const STRETCH_WORDS: usize = 2 * BLOCK_WORDS;
/// Vectors whose masks are built in registers together.
const STRIP: usize = 8;

#[repr(align(64))]
struct Mask([u64; BLOCK_WORDS]);

/// Adds, for each set, the weight of the rows that lack each variable alone, and then that of the
/// rows that lack at most one.
#[inline(always)]
pub(super) fn count<S: Simd>(simd: S, weighted: &WeightedRows, jobs: &mut [(&Cube, &mut [u64])]) {
    let mut near = Mask([0; BLOCK_WORDS]);
    let words = weighted.present.words().len();
    for stretch in (0..words).step_by(STRETCH_WORDS) {
        for (set, weights) in &mut *jobs {
            for first in (stretch..words.min(stretch + STRETCH_WORDS)).step_by(BLOCK_WORDS) {
                count_block(simd, weighted, set.literals(), first, &mut near, weights);
            }
        }
    }
}

#[inline(always)]
fn count_block<S: Simd>(
    simd: S,
    weighted: &WeightedRows,
    literals: &[Literal],
    first: usize,
    near: &mut Mask,
    lacking: &mut [u64],
) {
    let (lanes, words) = (S::u64s::LEN, BLOCK_WORDS.min(weighted.present.words().len() - first));
    let near = &mut near.0[..words];
    let whole = words - words % (STRIP * lanes);
    for start in (0..whole).step_by(STRIP * lanes) {
        mark_near::<S, STRIP>(simd, weighted, literals, first + start, &mut near[start..]);
    }
    for start in (whole..words).step_by(lanes) {
        mark_near::<S, 1>(simd, weighted, literals, first + start, &mut near[start..]);
    }
    let weights = &weighted.lane_weights[first * 64 / LANE_ROWS..][..words * 64 / LANE_ROWS];
    let mut sum = S::i32s::splat(simd, 0);
    for step in 0..words / lanes {
        sum += weigh::<S>(load_bits(simd, near, step), load_weights(simd, weights, step));
    }
    lacking[literals.len()] += sum.reduce_sum() as u64;
    for (literal, lacking) in literals.iter().zip(&mut *lacking) {
        let column = &weighted.columns.column(literal.var)[first..][..words];
        let mut sum = S::i32s::splat(simd, 0);
        for step in 0..words / lanes {
            let bits =
                load_bits(simd, near, step) & (load_bits(simd, column, step) ^ !literal.flip());
            sum += weigh::<S>(bits, load_weights(simd, weights, step));
        }
        *lacking += sum.reduce_sum() as u64;
    }
}

/// Marks the rows that lack at most one of `literals`.
#[inline(always)]
fn mark_near<S: Simd, const VECTORS: usize>(
    simd: S,
    weighted: &WeightedRows,
    literals: &[Literal],
    first: usize,
    marks: &mut [u64],
) {
    let lanes = S::u64s::LEN;
    let span = first..first + VECTORS * lanes;
    let mut all = [S::u64s::splat(simd, 0); VECTORS];
    for (step, all) in all.iter_mut().enumerate() {
        *all = load_bits(simd, &weighted.present.words()[span.clone()], step);
    }
    let mut near = all;
    for literal in literals {
        let column = &weighted.columns.column(literal.var)[span.clone()];
        for step in 0..VECTORS {
            let bits = load_bits(simd, column, step) ^ literal.flip();
            near[step] = all[step] | near[step] & bits;
            all[step] &= bits;
        }
    }
    for (near, marks) in near.iter().zip(marks.chunks_exact_mut(lanes)) {
        near.store_slice(marks);
    }
}
