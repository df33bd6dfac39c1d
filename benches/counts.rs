//! Times all coefficients of one degree, from packed columns and labels, for `versus_numkong.py`.
//!
//! With `BACKEND` alone it prints the roofline, in pairs of bits a second. With `BACKEND FILE VARS
//! ROWS DEGREE SECONDS` it prints its best times for all coefficients and for the top 100, and
//! the sum of the squared coefficients. The file holds the columns and then the labels, each padded
//! to whole little-endian words.

use std::hint::black_box;
use std::iter::zip;
use std::time::Instant;

use fearless_simd::{dispatch, prelude::*};
use mdnf::fourier::{Backend, BitColumn, Columns, Fourier, Sample, Var};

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
    let (sample, seconds) = (read(file, vars, rows), seconds.parse().expect("a number"));
    let fourier = || Fourier::new(black_box(&sample)).on(backend);
    let all = || fourier().all(degree).expect("the coefficients fit");
    let all_time = best_time(seconds, || drop(black_box(all())));
    let top_time = best_time(seconds, || drop(black_box(fourier().top(degree, 100))));
    let weight: f64 = all().values().iter().map(|value| value * value).sum();
    println!("{all_time:e} {top_time:e} {weight:e}");
}

fn read(file: &str, vars: usize, rows: usize) -> Sample {
    let bytes = std::fs::read(file).expect("the file can be read");
    let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)));
    let (mut inputs, len) = (Columns::zeros(vars, rows), rows.div_ceil(64));
    for (var, words) in zip(Var::all(vars), words.chunks(len)) {
        inputs.edit(var, |column| column[..len].copy_from_slice(words));
    }
    Sample::new(inputs, BitColumn::from_words(&words[vars * len..], rows)).expect("a label a row")
}

/// The shortest of at least three runs, and of all that start within `seconds`.
#[inline(always)]
fn best_time(seconds: f64, mut run: impl FnMut()) -> f64 {
    let (opened, mut best, mut runs) = (Instant::now(), f64::INFINITY, 0);
    while opened.elapsed().as_secs_f64() < seconds || runs < 3 {
        runs += 1;
        let started = Instant::now();
        run();
        best = best.min(started.elapsed().as_secs_f64());
    }
    best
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
