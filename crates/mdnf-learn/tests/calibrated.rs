//! The calibrated variant of Algorithm A.

use std::ops::ControlFlow;

use mdnf_core::{Dnf, Oracle, Replay, Term};
use mdnf_learn::{Calibrated, CalibratedError, Progress};
use mdnf_random::{ExampleOracle, RandomDnf};

fn go_on(_: &Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

#[test]
fn a_random_formula_is_recovered_from_few_of_its_sets() {
    let target = RandomDnf::new(64, 64).unwrap().draw(1).reduce();
    let sample = ExampleOracle::new(target.clone(), 1).draw(1_000_000);
    let run = Calibrated::new(3).unwrap().learn(&sample, go_on).unwrap();
    assert_eq!((run.formula, run.fits), (target, true));
    // The scores must do the work: of 41,664 triples, about 1,260 lie in a term.
    assert!(run.hyperedges < 5000 && run.candidates < 20_000);
}

#[test]
fn terms_shorter_than_the_degree_are_kept() {
    let terms =
        vec![Term::of([0]), Term::of([1, 2]), Term::of([2, 3, 4]), Term::of([4, 5, 6, 7, 8])];
    let target = Dnf::new(12, terms).unwrap();
    for degree in 1..=4 {
        let mut oracle = ExampleOracle::new(target.clone(), 2);
        let run = Calibrated::new(degree).unwrap().learn_from(&mut oracle, 1 << 20, go_on).unwrap();
        assert_eq!((&run.formula, run.examples), (&target, oracle.drawn()), "degree {degree}");
    }
}

#[test]
fn constants_and_tiny_cubes_work() {
    for target in [
        Dnf::constant(0, true),
        Dnf::constant(2, false),
        Dnf::new(2, vec![Term::of([0, 1])]).unwrap(),
    ] {
        let sample = ExampleOracle::new(target.clone(), 3).draw(100);
        assert_eq!(Calibrated::new(3).unwrap().learn(&sample, go_on).unwrap().formula, target);
    }
}

#[test]
fn a_stream_that_runs_dry_ends_the_run() {
    let target = RandomDnf::new(10, 8).unwrap().draw(4).reduce();
    let sample = ExampleOracle::new(target.clone(), 4).draw(20_000);
    let run =
        Calibrated::new(2).unwrap().learn_from(&mut Replay::new(&sample), u64::MAX, go_on).unwrap();
    assert_eq!((run.formula, run.examples), (target, 20_000));
}

#[test]
fn impossible_degrees_are_refused() {
    assert_eq!(Calibrated::new(0), Err(CalibratedError::Degree(0)));
    let sample = ExampleOracle::new(Dnf::constant(5000, true), 5).draw(1);
    let refused = Calibrated::new(4).unwrap().learn(&sample, go_on);
    assert!(matches!(refused, Err(CalibratedError::TooManySets(_))));
}
