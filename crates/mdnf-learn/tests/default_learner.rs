//! The default learner's contract, on inputs small enough to judge by brute force.

use std::ops::ControlFlow;

use mdnf_core::{Backend, BitColumn, Columns, Dnf, Oracle, Sample, SignedDnf, Term};
use mdnf_learn::paper::Accuracy;
use mdnf_learn::{Ending, Fit, Learner, Sufficiency};
use mdnf_random::{ExampleOracle, RandomDnf, with_random_signs};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn cube(vars: usize) -> Columns {
    Columns::from_fn(vars, 1 << vars, |row, var| row >> var.index() & 1 == 1)
}

fn planted(vars: usize, terms: usize, rows: usize, seed: u64) -> (Dnf, Sample) {
    let target = RandomDnf::new(vars, terms).unwrap().draw(seed).reduce();
    (target.clone(), ExampleOracle::new(target, seed).draw(rows))
}

#[test]
fn a_full_truth_table_gives_the_reduced_formula() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for case in 0..300 {
        let vars = case % 11;
        let terms = (0..case % 23).map(|_| Term::of((0..vars).filter(|_| rng.random_bool(0.5))));
        let target = Dnf::new(vars, terms.collect()).unwrap().reduce();
        let sample = Sample::new(cube(vars), target.evaluate_all(&cube(vars))).unwrap();
        assert_eq!(Learner::default().learn(&sample).formula, target);
    }
}

#[test]
fn a_full_truth_table_is_fitted_even_if_no_term_can_be_foreseen() {
    // Each of the majority's 3,432 terms has one row of its own.
    let majority = |row: usize| row.count_ones() >= 7;
    let sample = Sample::new(cube(14), (0..1 << 14).map(majority).collect()).unwrap();
    let learned = Learner::default().learn(&sample);
    assert_eq!((learned.ending, learned.trust.rows), (Ending::Fitted, Sufficiency::Complete));
    assert_eq!(learned.formula.terms().len(), 3432);
    assert_eq!(&learned.formula.evaluate_all(sample.inputs()), sample.labels());
}

#[test]
fn a_full_truth_table_of_random_labels_is_not_memorised() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let labels = (0..1 << 12).map(|_| rng.random_bool(0.5)).collect();
    let learned = Learner::default().learn(&Sample::new(cube(12), labels).unwrap());
    assert_ne!(learned.ending, Ending::Fitted);
    assert!(learned.trust.error_bound > 0.4);
}

#[test]
fn every_backend_gives_the_same_result() {
    // Too few rows for the truth, so that every random choice shows in the result.
    let (_, sample) = planted(130, 32, 700, 2);
    let expected = Learner::default().learn(&sample);
    for backend in Backend::available() {
        assert_eq!(Learner::default().backend(backend).learn(&sample), expected, "{backend:?}");
    }
}

#[test]
fn rows_outside_the_subsample_are_fitted_too() {
    let rows = 300_000;
    let rare = |row: usize| row == 123_456;
    let inputs = Columns::from_fn(3, rows, |row, var| match var.index() {
        2 => rare(row),
        bit => !rare(row) && row >> bit & 1 == 1,
    });
    let target = Dnf::new(3, vec![Term::of([2]), Term::of([0, 1])]).unwrap();
    let sample = Sample::new(inputs.clone(), target.evaluate_all(&inputs)).unwrap();
    assert_eq!(Learner::default().learn(&sample).formula, target);
}

#[test]
fn a_row_of_count_zero_is_no_example() {
    let labels = BitColumn::from_iter([false, true, false, false]);
    let sample = Sample::new(cube(2), labels).unwrap().with_counts(vec![5, 7, 1, 0]).unwrap();
    let learned = Learner::default().learn(&sample);
    assert_eq!((learned.formula.terms(), learned.ending), (&[Term::of([0])][..], Ending::Fitted));
    assert_eq!((learned.fit.examples, learned.fit.terms[0].support), (13, 7));
}

#[test]
fn a_contradiction_names_two_rows_that_show_it() {
    let parity = (0..16_u32).map(|row| row.count_ones() % 2 == 1).collect();
    let sample = Sample::new(cube(4), parity).unwrap();
    let Ending::Contradiction { positive_row, negative_row } =
        Learner::default().learn(&sample).ending
    else {
        panic!("parity is not monotone");
    };
    assert!(sample.labels().get(positive_row) && !sample.labels().get(negative_row));
    assert_eq!(positive_row & negative_row, positive_row);
}

#[test]
fn a_stopped_search_keeps_its_terms_and_says_so() {
    let (target, sample) = planted(64, 64, 8000, 3);
    let stop = |terms| if terms >= 5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let learned = Learner::default().learn_watched(&sample, |progress| stop(progress.terms));
    assert_eq!((learned.ending, learned.trust.rows), (Ending::CutShort, Sufficiency::Unknown));
    let rules = learned.formula.terms().len() + learned.rates.others.len();
    assert!((5..target.terms().len()).contains(&rules));
    let Fit { missed, false_alarms, positives, examples, .. } = learned.fit;
    // The constant is chosen on the training rows, so the others can differ from it by chance.
    let chance = 2 * learned.trust.held_out.isqrt();
    assert!(missed + false_alarms <= positives.min(examples - positives) + chance);
}

#[test]
fn a_search_stopped_at_its_last_step_says_so_too() {
    let (_, sample) = planted(16, 8, 2000, 3);
    let stopped_at = |last: usize| {
        let mut calls = 0;
        let learned = Learner::default().learn_watched(&sample, |_| {
            calls += 1;
            if calls == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        (learned.ending, calls)
    };
    let (ending, calls) = stopped_at(usize::MAX);
    assert_eq!(ending, Ending::Fitted);
    for last in 1..=calls {
        assert_eq!(stopped_at(last), (Ending::CutShort, last));
    }
}

#[test]
fn both_labels_without_variables_are_a_contradiction() {
    let sample = Sample::new(Columns::zeros(0, 2), BitColumn::from_iter([true, false])).unwrap();
    let ending = Learner::default().learn(&sample).ending;
    assert_eq!(ending, Ending::Contradiction { positive_row: 0, negative_row: 1 });
}

#[test]
fn wide_terms_on_dense_inputs_are_found() {
    let target = RandomDnf::with_width(200, 5, 20).unwrap().draw(1).reduce();
    let sample = ExampleOracle::new(target.clone(), 1).with_bias(0.9).unwrap().draw(50_000);
    assert_eq!(Learner::default().learn(&sample).formula, target);
}

#[test]
fn scarce_rows_are_enough() {
    // Plain greedy covering needs about three times as many.
    for (vars, terms, rows) in [(64, 64, 3000), (64, 512, 40_000)] {
        let (target, sample) = planted(vars, terms, rows, 4);
        assert_eq!(Learner::default().learn(&sample).formula, target);
    }
}

#[test]
fn random_labels_are_not_memorised() {
    for (vars, rows) in [(32, 400), (64, 3000), (20, 30_000)] {
        let coin = ExampleOracle::new(Dnf::constant(vars, false), 5).with_noise(0.5);
        let learned = Learner::default().learn(&coin.unwrap().draw(rows));
        assert_eq!(learned.ending, Ending::NoStructure);
        assert!(matches!(learned.trust.rows, Sufficiency::TooFew | Sufficiency::Unknown));
        assert!(learned.formula.as_constant().is_some() && learned.trust.error_bound > 0.45);
    }
}

#[test]
fn a_real_term_is_kept_beside_random_labels() {
    let target = Dnf::new(40, vec![Term::of([3, 7])]).unwrap();
    let sample = ExampleOracle::new(target.clone(), 6).draw(10_000);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(6);
    let labels = sample.labels().iter().map(|label| label || rng.random_bool(0.3)).collect();
    let learned = Learner::default().learn(&Sample::new(sample.inputs().clone(), labels).unwrap());
    assert_eq!((learned.formula, learned.ending), (target, Ending::Noisy));
}

#[test]
fn the_error_bound_holds_with_too_few_rows_and_is_tight_with_enough() {
    let mut misses = 0;
    for seed in 0..40 {
        let (target, sample) = planted(24, 16, 400, seed);
        let learned = Learner::default().learn(&sample);
        let fresh = ExampleOracle::new(target, 1000 + seed).draw(50_000);
        misses +=
            usize::from(Fit::measure(&learned.formula, &fresh).error() > learned.trust.error_bound);
    }
    // More than 8 misses of 40, at 5% each, has a chance of 10^-4.
    assert!(misses <= 8, "{misses}");
    let trust = Learner::default().learn(&planted(32, 32, 6000, 7).1).trust;
    assert!(trust.error_bound < 0.011 && trust.rows == Sufficiency::Enough, "{trust:?}");
}

#[test]
fn an_oracle_gives_only_as_many_examples_as_the_target_needs() {
    let accuracy = Accuracy::new(0.01, 0.05).unwrap();
    let go_on = |_: &_| ControlFlow::Continue(());
    let [easy, hard] = [4, 128].map(|terms| {
        let (target, fresh) = planted(48, terms, 100_000, 8);
        let mut oracle = ExampleOracle::new(target, 9);
        let run = Learner::default().learn_from(&mut oracle, accuracy, 1 << 20, go_on);
        assert!(run.accurate && Fit::measure(&run.learned.formula, &fresh).error() <= 0.01);
        assert_eq!(run.examples, oracle.drawn());
        run.examples
    });
    assert!(easy < 3000 && (2 * easy..20_000).contains(&hard), "{easy} and {hard}");
    let (target, _) = planted(48, 128, 0, 8);
    let starved =
        Learner::default().learn_from(&mut ExampleOracle::new(target, 9), accuracy, 300, go_on);
    assert_eq!((starved.accurate, starved.examples), (false, 300));
}

#[test]
fn a_stop_at_the_start_of_a_stage_keeps_the_formula_of_the_last() {
    let (target, fresh) = planted(24, 16, 10_000, 8);
    let mut oracle = ExampleOracle::new(target, 9);
    let run = Learner::default().learn_from(
        &mut oracle,
        Accuracy::new(0.001, 0.05).unwrap(),
        1 << 20,
        |now| if now.positives > 200 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) },
    );
    assert_eq!((run.learned.ending, run.accurate), (Ending::CutShort, false));
    assert_eq!(run.examples, oracle.drawn());
    let error = |formula: &Dnf| Fit::measure(formula, &fresh).error();
    assert!(error(&run.learned.formula) < error(&Dnf::constant(24, false)));
}

#[test]
fn noisy_labels_give_the_formula_and_the_rate() {
    let (target, _) = planted(32, 32, 0, 10);
    let sample = ExampleOracle::new(target.clone(), 10).with_noise(0.05).unwrap().draw(12_000);
    let learned = Learner::default().learn_signed(&sample);
    assert_eq!((learned.formula, learned.ending), (target.into(), Ending::Noisy));
    assert!((learned.fit.error() - 0.05).abs() < 0.01 && learned.trust.error_bound > 0.05);
}

#[test]
fn one_wrong_label_changes_nothing() {
    let (target, sample) = planted(64, 32, 20_000, 11);
    let all_ones = Sample::new(Columns::from_fn(64, 1, |_, _| true), BitColumn::zeros(1)).unwrap();
    let mut labels = sample.labels().clone();
    labels.set(sample.labels().ones().next().unwrap(), false);
    let flipped = Sample::new(sample.inputs().clone(), labels).unwrap();
    for spoiled in [Sample::concat(64, &[sample, all_ones]).unwrap(), flipped] {
        let learned = Learner::default().learn(&spoiled);
        assert_eq!((target.compare(&learned.formula).extra, learned.fit.false_alarms), (vec![], 1));
        assert_eq!(learned.fit.missed, 0);
    }
}

#[test]
fn negations_are_used_where_they_pay_and_only_there() {
    let (monotone, sample) = planted(48, 32, 8000, 12);
    assert_eq!(Learner::default().learn_signed(&sample).formula, monotone.clone().into());
    let signed = with_random_signs(&monotone, 12).reduce();
    let sample = ExampleOracle::new(signed.clone(), 12).draw(8000);
    assert_eq!(Learner::default().learn_signed(&sample).formula, signed);
    // No variable leans either way in a parity.
    let parity = SignedDnf::new(30, vec![Term::of([0, 3]), Term::of([1, 2])]).unwrap();
    let sample = ExampleOracle::new(parity.clone(), 12).draw(2000);
    assert_eq!(Learner::default().learn_signed(&sample).formula, parity);
}

#[test]
fn limits_on_terms_and_width_are_kept() {
    let (_, sample) = planted(24, 16, 4000, 13);
    for (terms, width) in [(0, 9), (1, 9), (5, 9), (99, 0), (99, 3), (2, 2)] {
        let learned = Learner::default().max_terms(terms).max_width(width).learn(&sample);
        let found = learned.formula.terms();
        assert!(found.len() <= terms && found.iter().all(|term| term.width() <= width));
        assert_eq!(learned.ending, Ending::Limited, "{terms} terms of {width}");
    }
}

#[test]
fn counts_outvote_each_other() {
    let inputs = Columns::concat(2, [cube(2), cube(2)].iter());
    let labels = (0..8).map(|row| row < 4).collect();
    let counts = vec![3, 90, 5, 70, 97, 10, 95, 30];
    let learned = Learner::default()
        .learn_signed(&Sample::new(inputs, labels).unwrap().with_counts(counts).unwrap());
    assert_eq!(learned.formula.to_monotone().unwrap().terms(), [Term::of([0])]);
    assert_eq!((learned.fit.missed, learned.fit.terms[0].false_alarms), (8, 40));
}

#[test]
fn a_table_of_every_input_is_covered_exactly_with_negations() {
    for (vars, ones) in [(5, &[1, 3, 5][..]), (9, &[3, 4, 5, 6])] {
        let labels = (0..1_u32 << vars).map(|row| ones.contains(&row.count_ones())).collect();
        let learned = Learner::default().learn_signed(&Sample::new(cube(vars), labels).unwrap());
        assert_eq!((learned.fit.error(), learned.trust.rows), (0.0, Sufficiency::Complete));
    }
}

#[test]
fn weights_are_no_evidence() {
    let (target, _) = planted(20, 4, 0, 14);
    let sample = ExampleOracle::new(target.clone(), 14).with_noise(0.1).unwrap().draw(2000);
    let weights = (0..2000).map(|row| 60 + row % 9).collect();
    let weighted = sample.with_counts(weights).unwrap().counting_as_weights(true);
    let learned = Learner::default().learn(&weighted);
    assert_eq!(learned.formula, target);
    assert!(learned.trust.error_bound > 0.1 && learned.fit.examples == 2000);
}

#[test]
fn siblings_pick_the_true_terms_of_rare_rows() {
    // One variable of each of four groups must be 1: 1,296 cut sets, most of them rare.
    let cut_sets = itertools::iproduct!(0..6, 6..12, 12..18, 18..24);
    let target =
        Dnf::new(40, cut_sets.map(|(a, b, c, d)| Term::of([a, b, c, d])).collect()).unwrap();
    let sample = ExampleOracle::new(target.clone(), 1).with_bias(0.08).unwrap().draw(100_000);
    let learned = Learner::default().learn(&sample);
    let found = target.compare(&learned.formula);
    assert_eq!(learned.ending, Ending::Fitted);
    assert!(found.shared.len() > 600 && 30 * found.extra.len() < found.shared.len());
}
