//! Times all coefficients of one degree, from packed columns and labels, for `versus_numkong.py`.
//!
//! With `BACKEND` alone it prints the roofline, in pairs of bits a second. With `BACKEND FILE VARS
//! ROWS DEGREE SECONDS` it prints its best time and the sum of the squared coefficients. The file
//! holds the columns and then the labels, each padded to whole little-endian words.

use std::hint::black_box;
use std::iter::zip;
use std::time::Instant;

use fearless_simd::{dispatch, prelude::*};
use mdnf_core::{Backend, BitColumn, Columns, Var};
use mdnf_fourier::{MarkedRows, Run, SetCounts};

fn main() {
    let args = Vec::from_iter(std::env::args().skip(1).filter(|arg| arg != "--bench"));
    let backend = args.first().map_or(Backend::best(), |name| {
        let found = Backend::available().into_iter().find(|backend| backend.name() == name);
        found.expect("this machine has the instruction set")
    });
    let [_, file, vars, rows, degree, seconds] = &args[..] else {
        return println!("{:e}", dispatch!(backend.level(), simd => roofline(simd)));
    };
    let [vars, rows, degree] = [vars, rows, degree].map(|arg| arg.parse().expect("a number"));
    let (inputs, labels) = read(file, vars, rows);
    let mut weight = 0.0;
    let best = best_time(seconds.parse().expect("a number"), || {
        let positives = MarkedRows::new(&inputs, &labels).with_backend(backend);
        weight = squared_coefficients(&positives, rows, degree, backend);
    });
    println!("{best:e} {weight:e}");
}

fn read(file: &str, vars: usize, rows: usize) -> (Columns, BitColumn) {
    let bytes = std::fs::read(file).expect("the file can be read");
    let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)));
    let (mut inputs, len) = (Columns::zeros(vars, rows), rows.div_ceil(64));
    for (var, words) in zip(Var::all(vars), words.chunks(len)) {
        inputs.edit(var, |column| column[..len].copy_from_slice(words));
    }
    (inputs, BitColumn::from_words(&words[vars * len..], rows))
}

/// The shortest of the runs that start within `seconds`.
#[inline(always)]
fn best_time(seconds: f64, mut run: impl FnMut()) -> f64 {
    let (opened, mut best) = (Instant::now(), f64::INFINITY);
    while opened.elapsed().as_secs_f64() < seconds {
        let started = Instant::now();
        run();
        best = best.min(started.elapsed().as_secs_f64());
    }
    best
}

/// Finds every coefficient of degree 2 or 3 by inclusion and exclusion.
fn squared_coefficients(
    positives: &MarkedRows,
    rows: usize,
    degree: usize,
    backend: Backend,
) -> f64 {
    let mut lower = SetCounts::new(positives.vars(), degree - 1).expect("the table fits");
    lower.add_rows(positives);
    let visit = |total: &mut f64, run: Run| {
        let ones = |set: &[Var]| lower.ones(set) as i64;
        let below = |tail: &[Var]| &lower.run(tail)[run.first..][..run.counts.len()];
        let (counts, singles, scale) = (run.counts, below(&[]), 1.0 / rows as f64);
        *total += dispatch!(backend.level(), _ => match *run.tail {
            [y] => {
                let shared = ones(&[]) - 2 * ones(&[y]);
                sum_squares(counts.len(), scale, |x| shared + 4 * counts[x] as i64 - 2 * singles[x] as i64)
            }
            [y, z] => {
                let shared = ones(&[]) - 2 * (ones(&[y]) + ones(&[z])) + 4 * ones(&[y, z]);
                let (with_y, with_z) = (below(&[y]), below(&[z]));
                sum_squares(counts.len(), scale, |x| {
                    shared + 4 * (with_y[x] + with_z[x]) as i64 - (2 * singles[x] + 8 * counts[x]) as i64
                })
            }
            _ => panic!("the degree must be 2 or 3"),
        });
    };
    positives.visit(degree, || 0.0, visit).into_iter().sum()
}

/// Squares are summed as integers, which the compiler may reorder and so vectorise.
#[inline(always)]
fn sum_squares(len: usize, scale: f64, parity_sum: impl Fn(usize) -> i64) -> f64 {
    (0..len).map(|x| parity_sum(x).pow(2)).sum::<i64>() as f64 * scale * scale
}

/// The rate of AND, popcount and add on operands from the first cache.
#[inline(always)]
fn roofline<S: Simd>(simd: S) -> f64 {
    const STEPS: usize = 32;
    const REPEATS: usize = 10_000;
    let operands = [[S::u64s::splat(simd, 0x5a5a); 8]; STEPS];
    let seconds = best_time(
        0.2,
        #[inline(always)]
        || {
            let mut sums = [[S::u64s::splat(simd, 0); 4]; 4];
            for _ in 0..REPEATS {
                for step in black_box(&operands) {
                    for left in 0..4 {
                        for right in 0..4 {
                            sums[left][right] += (step[left] & step[4 + right]).count_ones();
                        }
                    }
                }
            }
            black_box(sums);
        },
    );
    (REPEATS * STEPS * 16 * 64 * S::u64s::LEN) as f64 / seconds
}
