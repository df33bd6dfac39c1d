//! The public API, judged by sums over the rows.

mod accumulator;
mod coefficients;
mod statistics;

use mdnf_fourier::{Columns, Sample, Term, Var};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Variables that are 1 with chance `bias`, and a label that leans on the first three.
fn seeded_sample(vars: usize, rows: usize, bias: f64, seed: u64) -> Sample {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let inputs = Columns::from_fn(vars, rows, |_, _| rng.random_bool(bias));
    let term = |row| Var::all(vars.min(3)).all(|var| inputs.get(row, var));
    let labels = (0..rows).map(|row| term(row) ^ rng.random_bool(0.3)).collect();
    Sample::new(inputs, labels).unwrap()
}

/// Counts whose total is far past 2^32.
fn with_large_counts(sample: Sample) -> Sample {
    let counts = (0..sample.rows() as u64).map(|row| ((row % 3) << 32) + (row + 1) % 5).collect();
    sample.with_counts(counts).unwrap()
}

/// The coefficient by its definition. Without `biases` it is uniform.
fn naive(sample: &Sample, set: &Term, fixed: &[(Var, bool)], biases: Option<&[f64]>) -> f64 {
    if fixed.iter().any(|&(var, _)| set.contains(var)) {
        return 0.0;
    }
    let (mut sum, mut examples) = (0.0, 0.0);
    for row in 0..sample.rows() {
        if fixed.iter().all(|&(var, value)| sample.inputs().get(row, var) == value) {
            let factor = |&var: &Var| {
                let bias = biases.map_or(0.5, |biases| biases[var.index()]);
                let (x, variance) = (f64::from(sample.inputs().get(row, var)), bias * (1.0 - bias));
                if variance > 0.0 { (bias - x) / variance.sqrt() } else { 0.0 }
            };
            let (count, label) = (sample.count(row) as f64, f64::from(sample.labels().get(row)));
            sum += count * label * set.vars().iter().map(factor).product::<f64>();
            examples += count;
        }
    }
    sum / examples
}
