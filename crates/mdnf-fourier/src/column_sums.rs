use std::iter::zip;

use fearless_simd::{dispatch, prelude::*};
use mdnf_core::{Backend, Rows};

use crate::weighted::by_row::{BATCH, add_rows, add_weighted};

/// Rows whose weights can be summed in 31 bits.
const SEGMENT_ROWS: usize = 1 << 16;

/// Adds to each variable's sum the weight of the listed rows where it is 1.
///
/// The rows come in groups of one weight. This serves a local search, whose weights change at every step.
///
/// # Panics
/// If a row is unknown, or there is not one sum for each variable.
pub fn column_sums(rows: &Rows, groups: &[(&[u32], i16)], sums: &mut [i64], backend: Backend) {
    assert_eq!(sums.len(), rows.vars(), "each variable needs a sum");
    dispatch!(backend.level(), simd => add_groups(simd, rows, groups, sums));
}

#[inline(always)]
fn add_groups<S: Simd>(simd: S, rows: &Rows, groups: &[(&[u32], i16)], sums: &mut [i64]) {
    let lanes = S::u64s::LEN;
    let mut partial = vec![[S::i32s::splat(simd, 0); 32]; rows.row_words().div_ceil(lanes)];
    let mut summed = 0;
    for &(group, weight) in groups {
        for batch in group.chunks(BATCH) {
            if summed + batch.len() > SEGMENT_ROWS {
                drain(simd, &mut partial, sums);
                summed = 0;
            }
            summed += batch.len();
            for (vector, partial) in partial.iter_mut().enumerate() {
                let bytes =
                    add_rows(simd, &rows.words()[vector * lanes..], rows.row_words(), batch);
                add_weighted(simd, bytes, weight, partial);
            }
        }
    }
    drain(simd, &mut partial, sums);
}

#[inline(always)]
fn drain<S: Simd>(simd: S, partial: &mut [[S::i32s; 32]], sums: &mut [i64]) {
    for (sums, partial) in zip(sums.chunks_mut(32 * S::i32s::LEN), partial) {
        for (lane, sums) in sums.chunks_mut(32).enumerate() {
            zip(sums, &*partial).for_each(|(sum, part)| *sum += i64::from(part[lane]));
        }
        *partial = [S::i32s::splat(simd, 0); 32];
    }
}

#[cfg(test)]
mod tests {
    use mdnf_core::{Columns, Var};
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn every_backend_matches_the_plain_sum() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for (vars, rows) in [(0, 3), (9, 1), (3, 200_000), (65, 70), (256, 513), (700, 33)] {
            let columns = Columns::from_fn(vars, rows, |_, _| rng.random_bool(0.9));
            let listed = Vec::from_iter((0..rows as u32).rev());
            let (first, second) = listed.split_at(rows / 2);
            let groups = [(first, i16::MAX), (&[][..], 5), (second, -i16::MAX), (first, -3)];
            let plain = |var| {
                let ones = |rows: &[u32]| {
                    rows.iter().filter(|&&row| columns.get(row as usize, var)).count() as i64
                };
                7 + groups.iter().map(|&(rows, weight)| ones(rows) * i64::from(weight)).sum::<i64>()
            };
            for backend in Backend::available() {
                let mut sums = vec![7; vars];
                column_sums(
                    &Rows::from_columns(&columns, 0..rows, backend),
                    &groups,
                    &mut sums,
                    backend,
                );
                assert_eq!(sums, Vec::from_iter(Var::all(vars).map(plain)), "{backend:?}");
            }
        }
    }
}
