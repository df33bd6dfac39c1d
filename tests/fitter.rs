//! The fitter on typed tables, across the table, learner and facade crates.

use std::ops::ControlFlow;

use mdnf::learn::Ending;
use mdnf::table::Column;
use mdnf::{Fitter, Table};

const ROWS: usize = 3000;

fn words(word: impl Fn(usize) -> &'static str) -> Column {
    Column::Categories((0..ROWS).map(|row| Some(word(row))).collect())
}

fn numbers(number: impl Fn(usize) -> usize) -> Column {
    Column::Numbers((0..ROWS).map(|row| number(row) as f64).collect())
}

/// Its labels name no positive class, and one in 13 is wrong.
fn noisy_table() -> Table {
    let is_cat = |row: usize| (row % 61 > 40 && row % 7 < 3) != row.is_multiple_of(13);
    let columns = Table::builder(ROWS)
        .column("a", numbers(|row| row % 61))
        .column("b", numbers(|row| row % 7));
    columns.target("pet", words(|row| if is_cat(row) { "cat" } else { "dog" })).build().unwrap()
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn the_choice_of_class_ignores_the_number_of_threads() {
    let [alone, shared] = [1, 3]
        .map(|threads| on_threads(threads, || Fitter::default().fit(&noisy_table()).unwrap()));
    assert!(alone.chose_class);
    assert_eq!(alone.model.describe(&alone.model.rules[0]), ["a >= 41", "b < 3"]);
    assert_eq!(alone, shared);
}

#[test]
fn a_stop_ends_the_search_for_both_classes() {
    for threads in [1, 3] {
        let fit = || Fitter::default().fit_watched(&noisy_table(), |_| ControlFlow::Break(()));
        assert_eq!(on_threads(threads, fit).unwrap().learned.ending, Ending::CutShort);
    }
}

#[test]
fn a_fold_may_hold_the_only_value_that_is_neither_yes_nor_no() {
    let table = Table::builder(ROWS)
        .column("children", numbers(|row| if row == 7 { 2 } else { row % 2 }))
        .column(
            "smoker",
            words(|row| {
                if row == 91 {
                    "ex"
                } else if row % 3 == 0 {
                    "yes"
                } else {
                    "no"
                }
            }),
        )
        .target("y", Column::Bits((0..ROWS).map(|row| row % 6 == 3).collect()))
        .build()
        .unwrap();
    let tested = Fitter::default().cross_validate(&table, 5, 0, |_| ControlFlow::Continue(()));
    let right: u64 = tested.unwrap().folds.iter().map(|fold| fold.confusion.correct()).sum();
    assert!(right >= ROWS as u64 - 1);
}

#[test]
fn a_threshold_moves_to_its_place_under_noise() {
    // Alone, neither column says anything of the label, so no first threshold is placed by it.
    let (rows, a, b) = (40_000, |row: usize| row % 997, |row: usize| row / 997 % 2);
    let label = |row: usize| ((a(row) >= 600) == (b(row) == 1)) != row.is_multiple_of(13);
    let table = Table::builder(rows)
        .column("a", Column::Numbers((0..rows).map(|row| a(row) as f64).collect()))
        .column("b", Column::Bits((0..rows).map(|row| b(row) == 1).collect()))
        .target("y", Column::Bits((0..rows).map(label).collect()))
        .build()
        .unwrap();
    let model = Fitter::default().fit(&table).unwrap().model;
    let rules = Vec::from_iter(model.rules.iter().map(|rule| model.describe(rule).join(" & ")));
    assert_eq!(rules, ["a < 600 & not b", "a >= 600 & b"]);
}

#[test]
fn a_rule_on_a_code_refuses_words() {
    let table = |codes| {
        let labels = Column::Bits((0..ROWS).map(|row| row % 5 == 3).collect());
        Table::builder(ROWS).column("k", codes).target("y", labels).build().unwrap()
    };
    let model = Fitter::default().fit(&table(numbers(|row| row % 5))).unwrap().model;
    assert_eq!(model.describe(&model.rules[0]), ["k = 3"]);
    let error = model.predict(&table(words(|row| ["two", "three"][row % 2]))).unwrap_err();
    assert!(error.to_string().contains("expected a number"), "{error}");
}
