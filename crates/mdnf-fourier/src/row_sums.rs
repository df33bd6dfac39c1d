use std::iter::zip;

use fearless_simd::dispatch;
use mdnf_core::{Backend, Rows};

use crate::threads;

/// Rows in one thread's job.
const JOB_ROWS: usize = 1 << 14;

/// For each row, the sum of `weights` over the variables that are 1.
///
/// With every weight 1 this is the Hamming weight. It costs one popcount pass for each binary
/// digit that the weights use.
///
/// # Panics
/// If there is not one weight for each variable.
pub fn row_sums(rows: &Rows, weights: &[u8], backend: Backend) -> Vec<u32> {
    assert_eq!(weights.len(), rows.vars(), "each variable needs a weight");
    let width = rows.row_words();
    let planes: Vec<(u32, Vec<u64>)> = (0..u8::BITS)
        .filter(|digit| weights.iter().any(|weight| weight >> digit & 1 == 1))
        .map(|digit| {
            let pack = |chunk: &[u8]| {
                chunk.iter().rfold(0, |word, w| word << 1 | u64::from(w >> digit & 1))
            };
            (digit, weights.chunks(64).map(pack).collect())
        })
        .collect();
    let mut sums = vec![0; rows.rows()];
    let threads = threads::threads_for((rows.rows() * width * planes.len() / 4) as u64);
    threads::for_each(threads, sums.chunks_mut(JOB_ROWS).enumerate(), |(job, sums)| {
        let words = &rows.words()[job * JOB_ROWS * width..][..sums.len() * width];
        dispatch!(backend.level(), _ => {
            for (digit, plane) in &planes {
                // A width known at compile time lets narrow rows vectorise across rows.
                match width {
                    1 => add_plane(words, &plane[..1], *digit, sums),
                    2 => add_plane(words, &plane[..2], *digit, sums),
                    4 => add_plane(words, &plane[..4], *digit, sums),
                    _ => add_plane(words, plane, *digit, sums),
                }
            }
        });
    });
    sums
}

#[inline(always)]
fn add_plane(words: &[u64], plane: &[u64], digit: u32, sums: &mut [u32]) {
    for (row, sum) in zip(words.chunks_exact(plane.len()), sums) {
        let mut shared = 0;
        for (word, mask) in zip(row, plane) {
            shared += u64::from((word & mask).count_ones());
        }
        *sum += (shared as u32) << digit;
    }
}

#[cfg(test)]
mod tests {
    use mdnf_core::Columns;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn every_backend_matches_the_plain_sum() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for (vars, rows) in [(0, 3), (9, 0), (64, 40_000), (65, 70), (256, 9), (700, 33)] {
            let columns = Columns::from_fn(vars, rows, |_, _| rng.random());
            let weights: Vec<u8> = (0..vars).map(|_| rng.random()).collect();
            let plain =
                |row| columns.point(row).ones().map(|var| u32::from(weights[var.index()])).sum();
            let expected: Vec<u32> = (0..rows).map(plain).collect();
            for backend in Backend::available() {
                let by_row = Rows::from_columns(&columns, 0..rows, backend);
                assert_eq!(row_sums(&by_row, &weights, backend), expected, "{backend:?}");
            }
        }
    }
}
