//! The search for gates, on planted trees.

use std::ops::ControlFlow;

use mdnf_core::{Backend, Columns, Literal, Oracle, Sample, SignedDnf, Var};
use mdnf_learn::{Ending, Learner, Sufficiency};
use mdnf_random::{ExampleOracle, RandomDnf, RandomTree};
use mdnf_tree::{Builder, Tree};

fn examples(tree: &Tree, rows: usize, noise: f64) -> Sample {
    ExampleOracle::of_tree(tree.clone(), 5).with_noise(noise).unwrap().draw(rows)
}

fn random_labels(rows: usize) -> Sample {
    examples(&Tree::constant(20, false), rows, 0.5)
}

#[test]
fn planted_trees_come_back_with_and_without_noise_and_signs() {
    for (seed, noise, signed) in
        [(1, 0.0, false), (2, 0.05, false), (3, 0.0, true), (4, 0.02, true)]
    {
        let truth = RandomTree { signed, ..RandomTree::new(24) }.draw(seed).unwrap();
        let learned = Learner::default().learn_tree(&examples(&truth, 30_000, noise));
        assert_eq!(learned.formula.is_equivalent(&truth), Ok(true), "seed {seed}");
        assert!(learned.formula.inputs().count() <= truth.inputs().count());
        assert_eq!(learned.ending, if noise == 0.0 { Ending::Fitted } else { Ending::Noisy });
        assert!((noise..noise + 0.03).contains(&learned.trust.error_bound));
    }
}

#[test]
fn cut_sets_that_no_row_shows_are_found() {
    let mut builder = Builder::new(32);
    let trains = Vec::from_iter(
        (0..4).map(|train| builder.or((0..8).map(|at| Var::new(8 * train + at).into()))),
    );
    let top = builder.and(trains);
    let truth = builder.finish(top).unwrap();
    let sample = ExampleOracle::of_tree(truth.clone(), 1).with_bias(0.15).unwrap().draw(3000);
    let learned = Learner::default().learn_tree(&sample);
    assert_eq!(learned.formula.is_equivalent(&truth), Ok(true));
    assert_eq!(learned.formula.cut_sets().unwrap().count(), 4096.0);
    assert_eq!(learned.trust.rows, Sufficiency::Enough);
}

#[test]
fn the_terms_of_a_tree_suggest_one_and_those_of_a_random_formula_do_not() {
    let suggests = |tree: Tree, rows| {
        Learner::default().learn_signed(&examples(&tree, rows, 0.0)).suggests_tree()
    };
    assert!(
        (1..5).filter(|&seed| suggests(RandomTree::new(24).draw(seed).unwrap(), 2000)).count() >= 2
    );
    assert!(!suggests(Tree::from(&SignedDnf::from(RandomDnf::new(32, 32).unwrap().draw(1))), 600));
}

#[test]
fn random_labels_give_no_structure_unless_they_are_said_to_be_right() {
    for rows in [100, 1000, 10_000] {
        let learned = Learner::default().learn_tree(&random_labels(rows));
        assert_eq!((learned.ending, learned.formula.inputs().count()), (Ending::NoStructure, 0));
    }
    let sample = random_labels(200);
    let learned = Learner::default().exact(true).effort(0.1).unwrap().learn_tree(&sample);
    assert_eq!(&learned.formula.evaluate_all(sample.inputs()), sample.labels());
}

#[test]
fn neither_threads_nor_the_instruction_set_change_the_tree() {
    let sample = examples(&RandomTree::new(60).draw(1).unwrap(), 5000, 0.05);
    let learn = |threads, backend| {
        let (pool, learner) = (
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(),
            Learner::default(),
        );
        pool.install(|| learner.backend(backend).effort(0.05).unwrap().learn_tree(&sample))
    };
    let expected = learn(1, Backend::best());
    assert!(expected.formula.inputs().count() > 10);
    Backend::available()
        .into_iter()
        .for_each(|backend| assert_eq!(learn(3, backend), expected, "{backend:?}"));
}

#[test]
fn counts_show_the_tree_behind_noisy_copies_of_few_inputs() {
    let truth = RandomTree::new(6).draw(3).unwrap();
    let inputs = Columns::from_fn(6, 128, |row, var| row >> var.index() & 1 == 1);
    let (values, labels) = (truth.evaluate_all(&inputs), (0..128).map(|row| row >= 64).collect());
    let counts = (0..128).map(|row| {
        if values.get(row) == (row >= 64) { 90 + row as u64 % 23 } else { 3 + row as u64 % 5 }
    });
    let sample = Sample::new(inputs, labels).unwrap().with_counts(counts.collect()).unwrap();
    assert_eq!(Learner::default().learn_tree(&sample).formula.is_equivalent(&truth), Ok(true));
}

#[test]
fn an_input_that_rests_on_two_rows_is_weak() {
    let random = random_labels(2000);
    let cell = |row, var: Var| {
        if var.index() == 2 {
            row == 700 || row == 900
        } else {
            random.inputs().get(row, var) && (var.index() > 2 || row % 100 != 0)
        }
    };
    let inputs = Columns::from_fn(20, 2000, cell);
    let labels = (0..2000)
        .map(|row| cell(row, Var::new(0)) && cell(row, Var::new(1)) || cell(row, Var::new(2)))
        .collect();
    let learned = Learner::default().learn_tree(&Sample::new(inputs, labels).unwrap());
    let weak = learned
        .formula
        .inputs()
        .zip(learned.support.iter().zip(&learned.weak))
        .filter(|input| *input.1.1);
    assert_eq!(
        Vec::from_iter(weak.map(|(input, (&rows, _))| (input, rows))),
        [(Var::new(2).into(), 2)]
    );
}

#[test]
fn a_stopped_search_says_so_and_keeps_what_it_has() {
    let sample = examples(&RandomTree::new(24).draw(1).unwrap(), 3000, 0.0);
    let (learner, mut calls) = (Learner::default(), 0);
    let watch = |_: &_| {
        calls += 1;
        if calls > 1 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let learned =
        learner.learn_typed_tree(&sample, &[], false, &learner.hold_out(&(&sample).into()), watch);
    assert_eq!((learned.ending, calls), (Ending::CutShort, 2));
    assert!(learned.fit.error() < 0.2);
}

#[test]
fn without_negations_none_is_used() {
    let truth = RandomTree::new(12).draw(1).unwrap();
    let truth = truth.renamed(12, |at| Literal { negated: at.var.index() < 3, ..at }).unwrap();
    let (sample, learner) = (examples(&truth, 1000, 0.0), Learner::default());
    let holdout = learner.hold_out(&(&sample).into());
    let learned =
        learner.learn_typed_tree(&sample, &[], false, &holdout, |_| ControlFlow::Continue(()));
    assert!(learned.formula.is_coherent() && learned.formula.as_constant().is_none());
}

#[test]
fn a_cause_that_acts_a_third_of_the_time_raises_the_chance_and_changes_no_label() {
    for seed in 1..4 {
        let truth = RandomTree::new(8).draw(seed).unwrap();
        let sample = examples(&truth.renamed(20, |literal| literal).unwrap(), 20_000, 0.0);
        let acts = examples(&Tree::constant(20, false), 20_000, 0.33);
        let sample = Sample::new(sample.inputs().clone(), sample.labels() & acts.labels()).unwrap();
        let learned = Learner::default().effort(0.3).unwrap().learn_tree(&sample);
        assert_eq!(learned.formula.is_equivalent(&truth), Ok(true), "seed {seed}");
        assert!((learned.rates.terms[0] - 0.33).abs() < 0.03 && learned.rates.baseline < 0.001);
        assert_eq!((learned.ending, learned.fit.missed), (Ending::Noisy, learned.fit.positives));
    }
}
