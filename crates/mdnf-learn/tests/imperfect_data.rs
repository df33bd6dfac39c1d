//! The default learner on fault trees with wrong labels, and on columns that imply each other.

use itertools::iproduct;
use mdnf_core::{Columns, Dnf, Literal, Oracle, Sample, SignedDnf, Term, Var};
use mdnf_learn::{Ending, Learner};
use mdnf_random::{ExampleOracle, RandomDnf};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// One variable of each of four groups must be 1, or else both of a pair: most cut sets are rare.
fn fault_tree() -> Dnf {
    let rare = iproduct!(0..6, 6..12, 12..18, 18..24).map(|(a, b, c, d)| Term::of([a, b, c, d]));
    Dnf::new(80, rare.chain([Term::of([24, 25])]).collect()).unwrap()
}

fn failure_log(rows: usize) -> Sample {
    ExampleOracle::new(fault_tree(), 1).with_bias(0.08).unwrap().draw(rows)
}

fn flipped(sample: &Sample, rows: impl IntoIterator<Item = usize>) -> Sample {
    let mut labels = sample.labels().clone();
    rows.into_iter().for_each(|row| labels.set(row, !labels.get(row)));
    Sample::new(sample.inputs().clone(), labels).unwrap()
}

/// Fifteen one-hot codes of four columns, labelled by terms that take each literal from another code.
fn one_hot(rows: usize, seed: u64) -> (SignedDnf, Sample) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let codes = Vec::from_iter((0..15 * rows).map(|_| rng.random_range(0..4)));
    let inputs =
        Columns::from_fn(60, rows, |row, var| codes[15 * row + var.index() / 4] == var.index() % 4);
    let term = |_| {
        let codes = rand::seq::index::sample(&mut rng, 15, 5).into_iter().enumerate();
        Term::from_iter(codes.map(|(place, code)| {
            Literal { var: Var::new(4 * code + rng.random_range(0..4)), negated: place > 2 }.code()
        }))
    };
    let target = SignedDnf::new(60, (0..20).map(term).collect()).unwrap().reduce();
    let labels = target.evaluate_all(&inputs);
    (target, Sample::new(inputs, labels).unwrap())
}

#[test]
fn one_false_failure_does_not_cost_the_rare_cut_sets() {
    let clean = failure_log(100_000);
    // Other rows without a failure have all the 1s of this one.
    let ones = |&row: &usize| Var::all(80).filter(|&var| clean.inputs().get(row, var)).count();
    let quiet = (0..clean.rows()).find(|row| ones(row) == 1);
    let learned = Learner::default().learn_signed(&flipped(&clean, quiet));
    assert_eq!(
        (learned.ending, learned.fit.missed + learned.fit.false_alarms),
        (Ending::Noisy, 1 + learned.trust.held_out_errors)
    );
    assert!(learned.formula.to_monotone().is_some());
}

#[test]
fn a_split_cut_set_is_made_whole_among_many_rare_ones() {
    let (clean, pair) = (failure_log(100_000), Term::of([24, 25]));
    let sample = flipped(&clean, pair.cover(clean.inputs()).ones().take(1));
    let learned = Learner::default().learn(&sample);
    assert!(learned.formula.terms().contains(&pair));
    assert_eq!(learned.fit.missed + learned.fit.false_alarms, 1 + learned.trust.held_out_errors);
}

#[test]
fn noise_brings_no_negations_into_a_fault_tree() {
    let oracle = ExampleOracle::new(fault_tree(), 0).with_bias(0.12).unwrap();
    let sample = oracle.with_noise(0.01).unwrap().draw(60_000);
    let formula = Learner::default().learn_signed(&sample).formula;
    assert!(formula.literals() > 0 && formula.to_monotone().is_some());
}

#[test]
fn a_one_hot_value_is_not_spelled_as_none_of_the_others() {
    for seed in 0..4 {
        let (target, sample) = one_hot(4000, seed);
        assert_eq!(Learner::default().learn_signed(&sample).formula, target, "seed {seed}");
    }
}

#[test]
fn a_few_wrong_labels_split_no_term_in_a_large_signed_sample() {
    for seed in 0..12 {
        let (target, clean) = one_hot(60_000, seed);
        let learned = Learner::default().learn_signed(&flipped(&clean, 0..4));
        let found = learned.formula.terms();
        assert!(target.terms().iter().all(|term| found.contains(term)), "seed {seed}");
    }
}

#[test]
fn heavy_noise_is_seen_before_any_of_it_is_memorised() {
    let target = RandomDnf::with_width(40, 10, 4).unwrap().draw(3).reduce();
    let sample = ExampleOracle::new(target.clone(), 3).with_noise(0.1).unwrap().draw(40_000);
    let mut most_terms = 0;
    let learned = Learner::default().learn_watched(&sample, |progress| {
        most_terms = most_terms.max(progress.terms);
        std::ops::ControlFlow::Continue(())
    });
    assert_eq!((learned.formula, learned.ending), (target, Ending::Noisy));
    assert!(most_terms < 500, "the search held {most_terms} terms");
}
