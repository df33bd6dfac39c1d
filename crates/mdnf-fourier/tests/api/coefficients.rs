use itertools::Itertools;
use mdnf_fourier::*;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{naive, seeded_sample, with_large_counts};

/// Compares every way to the coefficients of one degree with `truth`.
fn check(fourier: &Fourier, degree: usize, truth: &[(Term, f64)]) {
    let tolerance = if fourier.biases().is_some() { 1e-10 } else { 0.0 };
    let level = fourier.all(degree).unwrap();
    assert_eq!(level.values().len(), truth.len());
    for (set, value) in truth {
        assert!((level.get(set).unwrap() - value).abs() <= tolerance, "{set}");
    }
    let some = || truth.iter().step_by(1 + truth.len() / 40);
    let listed = fourier.coefficients(&some().map(|(set, _)| set.clone()).collect_vec()).unwrap();
    for (found, (set, value)) in listed.iter().zip_eq(some()) {
        assert!((found - value).abs() <= tolerance, "{set}");
    }
    assert!(level.iter().all(|found| level.get(&found.set) == Some(found.value)));
    let sorted =
        level.iter().sorted_by(|a, b| b.value.abs().total_cmp(&a.value.abs())).collect_vec();
    for k in [0, 7, usize::MAX] {
        assert_eq!(fourier.top(degree, k).unwrap(), sorted[..k.min(sorted.len())]);
    }
    let threshold = sorted[sorted.len() / 3].value.abs();
    let above = sorted.partition_point(|found| found.value.abs() >= threshold);
    assert_eq!(fourier.above(degree, threshold).unwrap(), sorted[..above]);
}

#[test]
fn every_path_equals_the_naive_sum_on_every_backend() {
    let restriction = [(Var::new(3), true), (Var::new(1), false)];
    let shapes =
        [(0, 0, 5), (1, 1, 1), (70, 1, 513), (67, 2, 511), (20, 3, 1100), (9, 4, 65), (7, 7, 64)];
    for ((vars, degree, rows), counted) in shapes.into_iter().cartesian_product([false, true]) {
        let sample = seeded_sample(vars, rows, 0.4, 1);
        // 3^7 times these counts would be past the range of exact sums.
        let sample = if counted && degree < 7 { with_large_counts(sample) } else { sample };
        for (fixed, biased) in [&[][..], &restriction].into_iter().cartesian_product([false, true])
        {
            if vars < 4 && !fixed.is_empty() || vars > 20 && degree > 1 && !fixed.is_empty() {
                continue;
            }
            let mut counts = Accumulator::with_input_degree(vars, degree + fixed.len(), 3).unwrap();
            counts.add(&sample).unwrap();
            let views = [Fourier::new(&sample), counts.fourier()].map(|view| {
                let view = view.given(fixed).unwrap();
                if biased { view.biased().unwrap() } else { view }
            });
            assert_eq!(views[0].biases(), views[1].biases());
            let sets = Var::all(vars).combinations(degree).map(Term::from_iter);
            let value = |set: &Term| naive(&sample, set, fixed, views[0].biases());
            let truth = sets.map(|set| (set.clone(), value(&set))).collect_vec();
            for (view, backend) in views.iter().cartesian_product(Backend::available()) {
                check(&view.clone().on(backend), degree, &truth);
            }
        }
    }
}

#[test]
fn long_runs_and_shared_jobs_equal_the_naive_sum() {
    let sample = seeded_sample(1100, 20, 0.5, 2);
    let sets = Var::all(1100).combinations(2).map(Term::from_iter);
    let truth = sets.map(|set| (set.clone(), naive(&sample, &set, &[], None))).collect_vec();
    let mut counts = Accumulator::new(1100, 2).unwrap();
    counts.add(&sample).unwrap();
    check(&counts.fourier(), 2, &truth);
    assert_eq!(Fourier::new(&sample).top(2, 5000), counts.fourier().top(2, 5000));
}

#[test]
fn a_single_set_may_be_of_any_size() {
    let (sample, set) = (with_large_counts(seeded_sample(90, 20_000, 0.5, 3)), Term::of(5..90));
    assert_eq!(Fourier::new(&sample).coefficient(&set), Ok(naive(&sample, &set, &[], None)));
}

#[test]
fn parseval_holds_in_both_bases_and_exact_values_agree() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(4);
    for vars in (1..=8).cycle().take(40) {
        let term = |_| Term::of((0..3).map(|_| rng.random_range(0..vars)));
        let formula = Dnf::new(vars, (0..4).map(term).collect()).unwrap();
        let cube = Columns::from_fn(vars, 1 << vars, |row, var| row >> var.index() & 1 == 1);
        let uniform = Sample::new(cube.clone(), formula.evaluate_all(&cube)).unwrap();
        // These counts make each variable 1 with chance 3/4, independently.
        let counts = (0..1_u32 << vars).map(|row| 3_u64.pow(row.count_ones())).collect();
        let skewed = uniform.clone().with_counts(counts).unwrap();
        for view in [Fourier::new(&uniform), Fourier::new(&skewed).biased().unwrap()] {
            let values = (0..=vars).flat_map(|degree| view.all(degree).unwrap().into_values());
            let weight: f64 = values.map(|value| value * value).sum();
            assert!((weight - view.coefficient(&Term::default()).unwrap()).abs() < 1e-12);
        }
        let spectrum = Spectrum::new(uniform.labels()).unwrap();
        for set in Var::all(vars).powerset().map(Term::from_iter) {
            let expected = Ok(naive(&uniform, &set, &[], None));
            assert_eq!(spectrum.coefficient(&set), expected);
            assert_eq!(exact_coefficient(&formula, &set), expected);
        }
    }
}

#[test]
fn impossible_requests_are_refused_with_their_cause() {
    let sample = seeded_sample(5000, 3, 0.5, 5);
    let (view, var) = (Fourier::new(&sample), Var::new(0));
    let refusals = [
        (view.all(3).err(), "2.08e10 sets"),
        (view.top(5, 1).err(), "2.60e16 sets of 5"),
        (view.top(2, usize::MAX).err(), "ask for fewer"),
        (view.above(2, 0.0).err(), "ask for fewer"),
        (view.above(2, f64::NAN).err(), "threshold is NaN"),
        (view.all(5001).err(), "only 5000 variables"),
        (view.coefficients(&[Term::of([5000])]).err(), "index 5000"),
        (view.log_score(&Term::of(0..40)).err(), "1.10e12 sets"),
        (view.radius(&Term::of([0]), 1.0).err(), "delta is 1"),
        (view.clone().given(&[(var, true), (var, false)]).err(), "both 0 and 1"),
        (view.clone().with_biases(vec![1.5; 5000]).err(), "bias is 1.5"),
        (Fourier::new(&sample.slice(0..0)).top(1, 1).err(), "no examples"),
        (
            Accumulator::new(9, 2).unwrap().fourier().log_score(&Term::of([0, 1])).err(),
            "input degree 2",
        ),
        (examples_needed(9, 2, 0.0, 0.05).err(), "accuracy is 0"),
    ];
    for (error, cause) in refusals {
        let message = error.expect(cause).to_string();
        assert!(message.contains(cause), "{message}");
    }
}
