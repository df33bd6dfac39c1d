use mdnf_fourier::*;

use crate::seeded_sample;

#[test]
fn radii_hold_for_all_sets_at_once() {
    for (bias, seed) in [0.5, 0.1].into_iter().cycle().zip(0..20) {
        let sample = seeded_sample(30, 4000, bias, seed);
        let view = Fourier::new(&sample);
        let view = if bias == 0.5 { view } else { view.with_biases(vec![bias; 30]).unwrap() };
        // The label's mean is 0.3 + 0.4 x0 x1 x2.
        let of_term = 0.4 * bias * bias * (1.0 - bias);
        for Coefficient { set, value } in view.all(2).unwrap().iter() {
            let truth = if set.is_subset(&Term::of(0..3)) { of_term } else { 0.0 };
            assert!((value - truth).abs() < view.radius(&set, 0.001).unwrap(), "{set}");
        }
    }
}

#[test]
fn the_examples_needed_are_the_fewest_that_reach_the_accuracy() {
    let needed = examples_needed(10, 2, 0.01, 0.05).unwrap();
    let [fewer, enough] = [needed - 1, needed].map(|count| {
        let sample = seeded_sample(10, 1, 0.5, 1).with_counts(vec![count]).unwrap();
        Fourier::new(&sample).radius(&Term::of([0, 1]), 0.05).unwrap()
    });
    assert!(enough <= 0.01 && 0.01 < fewer);
}

#[test]
fn skewed_features_do_not_pass_for_interactions() {
    let uniform = seeded_sample(20, 50_000, 0.5, 1);
    let restricted = Fourier::new(&uniform).given(&[(Var::new(9), true)]).unwrap();
    assert_eq!(restricted.biased_if_skewed().unwrap().biases(), None);

    let skewed = seeded_sample(20, 50_000, 0.8, 1);
    let significant = |view: Fourier| {
        let radius = view.radius(&Term::of([0, 1]), 0.05).unwrap();
        view.above(2, radius).unwrap().len()
    };
    assert_eq!(significant(Fourier::new(&skewed)), 190);
    assert_eq!(significant(Fourier::new(&skewed).biased_if_skewed().unwrap()), 3);
}

#[test]
fn the_log_score_sees_only_the_term_that_holds_the_set() {
    let formula = Dnf::new(6, vec![Term::of([0, 1, 2]), Term::of([3, 4, 5])]).unwrap();
    let cube = Columns::from_fn(6, 64, |row, var| row >> var.index() & 1 == 1);
    let sample = Sample::new(cube.clone(), formula.evaluate_all(&cube)).unwrap();
    let mut counts = Accumulator::with_input_degree(6, 3, 3).unwrap();
    counts.add(&sample).unwrap();
    for view in [Fourier::new(&sample), counts.fourier()] {
        assert!((view.log_score(&Term::of([0, 1])).unwrap() - 2_f64.ln()).abs() < 1e-12);
        assert!(view.log_score(&Term::of([0, 3])).unwrap().abs() < 1e-12);
        let inside = view.given(&[(Var::new(2), true)]).unwrap();
        assert_eq!(inside.log_score(&Term::of([0, 1])), Ok(f64::INFINITY));
        assert!(inside.log_score(&Term::of([0, 2])).unwrap().is_nan());
    }
}
