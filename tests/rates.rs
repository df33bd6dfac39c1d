//! Rules with rates, thresholds that move, and the evidence in copies, through the fitter.

use mdnf::learn::Ending;
use mdnf::table::{Column, TableBuilder};
use mdnf::{Fitted, Fitter, Model, Table};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Columns `a`, `b`, … of uniform numbers, the first `flags` of them cut to 1 with a chance of a
/// fifth, and labels with the given chance.
fn table(
    columns: usize,
    flags: usize,
    rows: usize,
    seed: u64,
    chance: impl Fn(&[f64]) -> f64,
) -> TableBuilder {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut cell =
        |column| if column < flags { f64::from(rng.random_bool(0.2)) } else { rng.random() };
    let cells = Vec::from_iter((0..rows * columns).map(|index| cell(index % columns)));
    let labels = cells.chunks(columns).map(|row| rng.random_bool(chance(row))).collect();
    let builder = Table::builder(rows).target("y", Column::Bits(labels));
    (0..columns).fold(builder, |builder, column| {
        let name = char::from(b'a' + column as u8);
        builder
            .column(name, Column::Numbers(cells.chunks(columns).map(|row| row[column]).collect()))
    })
}

fn fit(table: TableBuilder) -> Fitted {
    Fitter::default().fit(&table.build().unwrap()).unwrap()
}

fn all_rules(model: &Model) -> Vec<String> {
    model
        .rules
        .iter()
        .chain(&model.other_rules)
        .map(|rule| model.describe(rule).join(" & "))
        .collect()
}

#[test]
fn a_flag_of_high_lift_is_kept_below_one_half() {
    let rows = table(3, 1, 5000, 1, |row| if row[0] == 1.0 { 0.35 } else { 0.01 });
    let Fitted { model, learned, .. } = fit(rows.clone());
    assert_eq!(
        (model.rules.len(), all_rules(&model), learned.ending),
        (0, vec!["a".into()], Ending::Noisy)
    );
    assert!(
        (model.other_rules[0].rate - 0.35).abs() < 0.05 && (model.baseline - 0.01).abs() < 0.005
    );
    let chances = model.probabilities(&rows.build().unwrap()).unwrap();
    assert!(chances.contains(&model.baseline) && chances.contains(&model.other_rules[0].rate));
}

#[test]
fn a_chance_is_above_one_half_just_where_the_label_is_positive() {
    let rows = table(4, 0, 4000, 2, |row| (row[0] + row[1] + row[2]) / 3.0).build().unwrap();
    let model = Fitter::default().fit(&rows).unwrap().model;
    assert!(!model.rules.is_empty() && !model.other_rules.is_empty());
    let likely =
        model.probabilities(&rows).unwrap().into_iter().map(|chance| chance > 0.5).collect();
    assert_eq!(model.predict(&rows).unwrap(), likely);
}

#[test]
fn boxes_gain_no_terms_as_rows_grow() {
    let inside = |row: &[f64]| {
        row[0] > 0.613 && row[1] < 0.377 || (0.21..0.52).contains(&row[2]) && row[3] > 0.7
    };
    for (rows, noise) in [(2000, 0.0), (100_000, 0.0), (100_000, 0.05)] {
        let model =
            fit(table(5, 0, rows, 3, |row| if inside(row) { 1.0 - noise } else { noise })).model;
        assert_eq!(
            (model.rules.len(), model.conditions(), model.other_rules.len()),
            (2, 4, 0),
            "{rows} rows"
        );
    }
}

#[test]
fn a_range_and_an_exclusion_are_one_term() {
    let (age, plan) = (|row: usize| 18 + row % 61, |row: usize| ["a", "b", "c"][row / 61 % 3]);
    let table = Table::builder(3000)
        .column("age", Column::Numbers((0..3000).map(|row| age(row) as f64).collect()))
        .column("plan", Column::Categories((0..3000).map(|row| Some(plan(row))).collect()))
        .target(
            "y",
            Column::Bits(
                (0..3000).map(|row| (30..50).contains(&age(row)) && plan(row) != "a").collect(),
            ),
        );
    assert_eq!(all_rules(&fit(table).model), ["30 <= age < 50 & plan != a"]);
}

#[test]
fn counts_whose_labels_differ_are_evidence() {
    let bits = |bits: [bool; 4]| Column::Bits(bits.into_iter().collect());
    let table = Table::builder(4)
        .column("abroad", bits([true, true, false, false]))
        .target("y", bits([true, false, true, false]));
    let model = fit(table.counts(vec![90, 160, 10, 9840])).model;
    assert_eq!(all_rules(&model), ["abroad"]);
    assert!((model.other_rules[0].rate - 0.36).abs() < 0.02);
}

#[test]
fn a_weight_of_four_gives_the_rules_that_a_little_more_does() {
    let rows = table(24, 24, 1500, 4, |row| if row[0] * row[1] + row[2] > 0.0 { 0.9 } else { 0.1 });
    for every in [1, 3] {
        let weights = |weight| {
            Vec::from_iter((0..1500).map(|row| if row % every == 0 { weight } else { 1.0 }))
        };
        for weight in [4.0, 4.01] {
            assert_eq!(
                all_rules(&fit(rows.clone().weights(&weights(weight))).model),
                ["c", "a & b"],
                "{weight}"
            );
        }
    }
}

#[test]
fn weights_that_balance_the_labels_only_move_the_cut_off() {
    let rows = table(3, 1, 1000, 5, |row| if row[0] == 1.0 { 0.3 } else { 0.02 });
    let plain = rows.clone().build().unwrap();
    let labels = mdnf::table::Classes::bits("y").positives(&plain).unwrap();
    let model =
        fit(rows
            .weights(&Vec::from_iter(labels.iter().map(|label| if label { 6.6 } else { 0.54 }))))
        .model;
    assert_eq!((model.rules.len(), all_rules(&model)), (1, vec!["a".into()]));
}

#[test]
fn copies_of_random_labels_have_no_structure() {
    let rows = table(4, 0, 300, 6, |_| 0.4);
    for weights in [[10.0; 300].to_vec(), (0..300).map(|row| f64::from(1 + row % 7)).collect()] {
        assert_eq!(fit(rows.clone().weights(&weights)).learned.ending, Ending::NoStructure);
    }
}

#[test]
fn the_order_of_the_columns_does_not_matter() {
    let rules = [[0, 1, 2, 3], [5, 2, 4, 0]].map(|at| {
        let chance = |row: &[f64]| {
            if row[at[0]] > 0.5 && row[at[1]] < 0.4 || row[at[2]] > 0.6 && row[at[3]] > 0.7 {
                0.9
            } else {
                0.1
            }
        };
        let model = fit(table(6, 0, 5000, 7, chance)).model;
        (model.rules.len(), model.conditions())
    });
    assert_eq!(rules, [(2, 4); 2]);
}

#[test]
fn light_rows_count_for_less() {
    // The labels are random, and only the weights say which are right.
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(8);
    let rows = Vec::from_iter((0..1500).map(|_| (rng.random::<f64>(), rng.random::<bool>())));
    let table = Table::builder(1500)
        .column("a", Column::Numbers(rows.iter().map(|row| row.0).collect()))
        .target("y", Column::Bits(rows.iter().map(|row| row.1).collect()))
        .weights(&Vec::from_iter(
            rows.iter().map(|&(a, y)| if (a > 0.5) == y { 10.5 } else { 0.5 }),
        ));
    let Fitted { model, learned, .. } = fit(table);
    assert!(model.conditions() == 1 && learned.weighted_error < Some(0.06));
}

#[test]
fn exact_tells_apart_rows_that_no_offered_threshold_does() {
    let rows = table(2, 0, 600, 9, |row| if row[0] > 0.5 { 0.9 } else { 0.1 }).build().unwrap();
    let fitter = Fitter { learner: mdnf::Learner::default().exact(true), ..Fitter::default() };
    assert_eq!(fitter.fit(&rows).unwrap().model.score(&rows).unwrap().accuracy(), 1.0);
}

#[test]
fn held_out_labels_do_not_shape_a_noisy_model() {
    let rows = |flip: &dyn Fn(usize) -> bool| {
        let word = |row: usize| ["a", "b", "c", "d", "e"][row % 5];
        let label = |row: usize| {
            (row % 5 == 1 || row * 37 % 1000 > 640) ^ row.is_multiple_of(11) ^ flip(row)
        };
        Table::builder(1000)
            .column(
                "x",
                Column::Numbers((0..1000).map(|row| (row * 37 % 1000) as f64 / 8.0).collect()),
            )
            .column("w", Column::Categories((0..1000).map(|row| Some(word(row))).collect()))
            .target("y", Column::Bits((0..1000).map(label).collect()))
    };
    let holdout = mdnf::Learner::default().hold_out(&rows(&|_| false).build().unwrap().repeats());
    let [plain, flipped] =
        [fit(rows(&|_| false)), fit(rows(&|row| holdout.training_count(row) == 0))];
    assert_eq!(
        (&plain.learned.formula, &plain.learned.cuts),
        (&flipped.learned.formula, &flipped.learned.cuts)
    );
    assert!(plain.learned.trust.error_bound < 0.3 && flipped.learned.trust.error_bound > 0.7);
}
