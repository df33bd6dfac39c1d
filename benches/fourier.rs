//! What a user of `mdnf-fourier` waits for: packing, counting, and the exact transform.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use mdnf::fourier::{Accumulator, BitColumn, Columns, Fourier, Sample, Spectrum, Term};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Variables, rows and degree.
const CASES: [(usize, usize, usize); 6] = [
    (20, 1000, 2),
    (1024, 1000, 2),
    (64, 200_000, 2),
    (1024, 262_144, 2),
    (256, 65_536, 3),
    (64, 65_536, 4),
];

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut words = |count: usize| Vec::from_iter((0..count).map(|_| rng.random::<u64>()));

    for (vars, rows) in [(20, 1000), (64, 200_000), (1000, 100_000)] {
        let bytes = Vec::from_iter(
            words(vars * rows / 8).iter().flat_map(|word| word.to_le_bytes().map(|byte| byte & 1)),
        );
        let (by_row, by_column) =
            (words(rows * vars.div_ceil(64)), words(vars * rows.div_ceil(64)));
        let mut group = criterion.benchmark_group(format!("pack/n={vars},m={rows}"));
        group.throughput(Throughput::Elements((vars * rows) as u64));
        group.bench_function("byte_rows", |b| {
            b.iter(|| Columns::from_byte_rows(&bytes, vars, rows).unwrap())
        });
        group.bench_function("byte_columns", |b| {
            b.iter(|| Columns::from_byte_columns(&bytes, vars, rows).unwrap())
        });
        group.bench_function("packed_rows", |b| {
            b.iter(|| Columns::from_packed_rows(&by_row, vars, rows).unwrap())
        });
        group.bench_function("packed_columns", |b| {
            b.iter(|| Columns::from_packed_columns(&by_column, vars, rows).unwrap())
        });
        group.finish();
    }

    for (vars, rows, degree) in CASES {
        let inputs =
            Columns::from_packed_rows(&words(rows * vars.div_ceil(64)), vars, rows).unwrap();
        let sample =
            Sample::new(inputs, BitColumn::from_words(&words(rows.div_ceil(64)), rows)).unwrap();
        let fourier = || Fourier::new(black_box(&sample));
        let mut counts = Accumulator::new(vars, degree).unwrap();
        counts.add(&sample).unwrap();
        let mut group = criterion.benchmark_group(format!("count/n={vars},m={rows},s={degree}"));
        group.bench_function("one", |b| {
            b.iter(|| fourier().coefficient(&Term::of(0..degree)).unwrap())
        });
        group.bench_function("all", |b| b.iter(|| fourier().all(degree).unwrap()));
        group.bench_function("top", |b| b.iter(|| fourier().top(degree, 20).unwrap()));
        group.bench_function("top_biased", |b| {
            b.iter(|| fourier().biased().unwrap().top(degree, 20).unwrap())
        });
        group.bench_function("from_counts", |b| b.iter(|| counts.fourier().all(degree).unwrap()));
        group.finish();
    }

    for vars in [10, 24] {
        let table = BitColumn::from_words(&words(1 << (vars - 6)), 1 << vars);
        criterion.bench_function(&format!("spectrum/n={vars}"), |b| {
            b.iter(|| Spectrum::new(&table).unwrap())
        });
    }
    criterion.final_summary();
}
