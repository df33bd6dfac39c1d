//! The model and the oracle.

use mdnf_core::{Dnf, Oracle, Sample, Var, ones};
use mdnf_random::{Error, ExampleOracle, RandomDnf};

/// Hoeffding's radius for a mean of `trials` bits, missed with probability 10^-6.
fn radius(trials: usize) -> f64 {
    (2e6_f64.ln() / (2 * trials) as f64).sqrt()
}

fn target() -> Dnf {
    RandomDnf::new(12, 8).unwrap().draw(1)
}

#[test]
fn seeds_are_pinned() {
    assert_eq!(
        RandomDnf::new(12, 4).unwrap().draw(1).to_string(),
        "x3 x12 ∨ x7 x10 ∨ x6 x11 ∨ x1 x3"
    );
    let sample = ExampleOracle::new(target(), 1).draw(64);
    assert_eq!(
        (sample.inputs().column(Var::new(0))[0], sample.labels().words()[0]),
        (4768342884129243497, 6790343086117332766)
    );
}

#[test]
fn terms_have_the_papers_width_and_use_variables_evenly() {
    let formula = RandomDnf::new(30, 50_000).unwrap().draw(2);
    assert!(formula.terms().iter().all(|term| term.width() == 15));
    for var in Var::all(30) {
        let share = formula.terms().iter().filter(|term| term.contains(var)).count() as f64 / 5e4;
        assert!((share - 0.5).abs() < radius(50_000));
    }
}

#[test]
fn examples_ignore_batch_sizes_and_threads() {
    let oracle = ExampleOracle::new(target(), 3).with_bias(0.3).unwrap().with_noise(0.1).unwrap();
    let whole = oracle.clone().draw(60_000);
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut oracle = oracle.clone();
        let parts = pool.install(|| [1, 0, 16_383, 20_001, 23_615].map(|rows| oracle.draw(rows)));
        assert_eq!(Sample::concat(12, &parts).unwrap(), whole);
    }
}

#[test]
fn bias_and_noise_have_their_rates() {
    let rows = 200_000;
    for rate in [0.0, 0.02, 0.3, 0.5, 1.0] {
        let oracle = ExampleOracle::new(target(), 4).with_bias(rate).unwrap();
        let sample = oracle.with_noise(rate).unwrap().draw(rows);
        let flipped = (&target().evaluate_all(sample.inputs()) ^ sample.labels()).count_ones();
        for count in [flipped, ones(sample.inputs().column(Var::new(5))).count()] {
            assert!((count as f64 / rows as f64 - rate).abs() < radius(rows), "{rate}");
        }
    }
}

#[test]
fn impossible_parameters_are_refused() {
    assert_eq!(RandomDnf::with_width(3, 2, 4), Err(Error::WidthAboveVars { width: 4, vars: 3 }));
    assert!(matches!(RandomDnf::new(100, usize::MAX), Err(Error::TooManyLiterals { .. })));
    for bias in [-0.1, 1.1, f64::NAN] {
        assert!(ExampleOracle::new(target(), 0).with_bias(bias).is_err());
    }
}
