//! Each stage from a formula to examples and back, on a small and a large input.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use mdnf::io::{CsvOptions, CsvWriter, read_csv};
use mdnf::random::{ExampleOracle, RandomDnf};
use mdnf::{Learner, Oracle};

/// Variables, terms and rows.
const CASES: [(usize, usize, usize); 3] = [(32, 32, 8000), (256, 256, 200_000), (64, 512, 200_000)];

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (vars, terms, rows) in CASES {
        let target = RandomDnf::new(vars, terms).unwrap().draw(1);
        let mut oracle = ExampleOracle::new(target.clone(), 1);
        let sample = oracle.draw(rows);
        let mut text = Vec::new();
        CsvWriter::new(&mut text, vars).unwrap().write(&sample).unwrap();

        let mut group = criterion.benchmark_group(format!("n={vars},t={terms},m={rows}"));
        group.throughput(Throughput::Elements(rows as u64));
        group.bench_function("evaluate", |b| {
            b.iter(|| target.evaluate_all(black_box(sample.inputs())));
        });
        group.bench_function("oracle", |b| b.iter(|| oracle.draw(rows)));
        group.bench_function("learn", |b| b.iter(|| Learner::default().learn(black_box(&sample))));
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function("read_csv", |b| {
            b.iter(|| read_csv(black_box(&text[..]), &CsvOptions::default()).unwrap());
        });
        group.finish();
    }
    criterion.final_summary();
}
