//! A model means on raw rows what its formula means on the bit columns.

use mdnf_core::{Dnf, Literal, SignedDnf, Term, Var};
use mdnf_table::{Classes, Column, Encoding, Error, Evidence, Model, Table};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn words(cells: &str) -> Column {
    Column::Categories(cells.split(' ').map(|cell| (cell != "?").then_some(cell)).collect())
}

fn encode(table: &Table) -> Encoding<'_> {
    Encoding::new(table, Classes::bits("y"), false).unwrap()
}

fn model_of(encoding: &Encoding, formula: &SignedDnf) -> Model {
    encoding.model(formula, &vec![Evidence::default(); formula.terms().len()], Evidence::default())
}

/// The model of one term, given as the names of its variables. `!` negates one.
fn rule(table: &Table, literals: &[&str]) -> Model {
    let encoding = encode(table);
    let names = encoding.names();
    let code = |text: &&str| {
        let var = names.iter().position(|name| name == text.trim_start_matches('!'));
        Literal { var: Var::new(var.expect(text)), negated: text.starts_with('!') }.code()
    };
    model_of(
        &encoding,
        &SignedDnf::new(names.len(), vec![literals.iter().map(code).collect()]).unwrap(),
    )
}

fn mixed(rows: usize, rng: &mut Xoshiro256PlusPlus) -> Table {
    let mut numbers =
        |values: &[f64]| (0..rows).map(|_| *values.choose(rng).unwrap()).collect::<Vec<_>>();
    let sparse = numbers(&[0.0, 0.0, -2.5, 7.0, f64::NAN])
        .into_iter()
        .enumerate()
        .filter(|cell| cell.1 != 0.0);
    let builder = Table::builder(rows)
        .column("code", Column::Numbers(numbers(&[1.0, 2.0, 3.0, 4.0, f64::NAN])))
        .column("far", Column::Numbers(numbers(&[f64::NEG_INFINITY, -0.0, 1e-300, f64::INFINITY])))
        .column("bit", Column::Numbers(numbers(&[0.0, 1.0])))
        .column("flag", Column::Numbers(numbers(&[0.0, 1.0, f64::NAN])))
        .column("sparse", Column::Sparse(sparse.collect()))
        .target("y", Column::Numbers(numbers(&[0.0, 1.0])));
    let mut pick = |cells: &[&str]| {
        words(&(0..rows).map(|_| *cells.choose(rng).unwrap()).collect::<Vec<_>>().join(" "))
    };
    let builder = builder
        .column("colour", pick(&["red", "blue", "grey", "?"]))
        .column("sex", pick(&["f", "m"]));
    builder.column("said", pick(&["Yes", "no", "NO"])).build().unwrap()
}

#[test]
fn merged_and_negated_conditions_keep_their_meaning() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for rows in [1, 63, 64, 65, 513] {
        let table = mixed(rows, &mut rng);
        let encoding = encode(&table);
        let vars = encoding.sample().vars();
        for _ in 0..400 {
            // Neighbouring codes are of one column, so they merge.
            let start = rng.random_range(0..2 * vars);
            let term = Term::of((0..3).map(|_| (start + rng.random_range(0..10)) % (2 * vars)));
            let formula = SignedDnf::new(vars, vec![term]).unwrap();
            let model = model_of(&encoding, &formula);
            let expected = formula.evaluate_all(encoding.sample().inputs());
            assert_eq!(model.predict(&table).unwrap(), expected, "{:?}", model.rules);
            let fired = model.fired(&table).unwrap();
            assert!(fired.iter().map(Option::is_some).eq(expected.iter()));
            assert!(
                model.probabilities(&table).unwrap().iter().map(|&p| p > 0.5).eq(expected.iter())
            );
        }
    }
}

#[test]
fn predictions_on_some_rows_are_those_on_all() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let table = mixed(200, &mut rng);
    let keep = (0..200).map(|_| rng.random::<bool>()).collect();
    let (encoding, part) = (encode(&table), table.select(&keep));
    let vars = encoding.sample().vars();
    for var in 0..vars {
        let model = model_of(&encoding, &Dnf::new(vars, vec![Term::of([var])]).unwrap().into());
        let all = model.predict(&table).unwrap();
        assert!(model.predict(&part).unwrap().iter().eq(keep.ones().map(|row| all.get(row))));
    }
}

#[test]
fn rules_say_what_missing_and_unseen_cells_do() {
    let table = |ages: [f64; 4], colours| {
        let builder = Table::builder(4).column("age", Column::Numbers(ages.into()));
        builder.column("colour", words(colours)).target("y", words("0 1 0 1")).build().unwrap()
    };
    let train = table([36.5, 37.0, 60.0, f64::NAN], "red blue grey red");
    let test = table([f64::NAN, 20.0, 40.0, 70.0], "pink ? red blue");
    let cases: [(&[&str], _, _); 4] = [
        (&["!age >= 37"], "(age < 37 or missing)", [true, true, false, false]),
        (&["!age >= 37", "!age is missing"], "age < 37", [false, true, false, false]),
        (&["age >= 37", "!age >= 50"], "37 <= age < 50", [false, false, true, false]),
        (&["!colour = red"], "colour != red", [true, false, false, true]),
    ];
    for (literals, text, expected) in cases {
        let model = rule(&train, literals);
        assert_eq!(model.describe(&model.rules[0]), [text]);
        assert!(model.predict(&test).unwrap().iter().eq(expected), "{text}");
    }
}

#[test]
fn a_rare_extreme_gets_its_own_threshold() {
    let gains: Vec<f64> = (0..5000).map(|row| f64::from(row * 7 % 5000)).collect();
    let labels = gains.iter().map(|&gain| gain >= 4991.0).collect();
    let builder = Table::builder(5000).column("gain", Column::Numbers(gains));
    let table = builder.target("y", Column::Bits(labels)).build().unwrap();
    assert!(encode(&table).names().contains(&"gain >= 4991".into()));
}

#[test]
fn zeros_and_ones_are_not_copied() {
    let table = Table::builder(2).column("constant", Column::Numbers(vec![0.0, 0.0]));
    let table = table.target("y", Column::Sparse(vec![(1, 1.0)])).build().unwrap();
    assert!(std::ptr::eq(encode(&table).sample(), table.as_sample().unwrap()));
    assert_eq!(encode(&table).names(), ["constant"]);
}

#[test]
fn row_names_offer_nothing() {
    let table = Table::builder(5)
        .column("name", words("a b c d e"))
        .column("n", Column::Numbers(vec![1.0, 2.0, 3.0, 4.0, 5.0]))
        .column("case_id", Column::Numbers(vec![17.0, 3.0, 99.0, 4.0, 50.0]))
        .column("paid", words("no yes no no yes"))
        .target("y", words("0 1 0 1 1"));
    let table = table.build().unwrap();
    assert_eq!((encode(&table).names(), encode(&table).notes().len()), (vec!["paid".into()], 3));
}

#[test]
fn labels_settle_the_positive_class_where_they_can() {
    let choices = |labels: &str, positive| {
        let table = Table::builder(labels.split(' ').count()).target("y", words(labels)).build()?;
        let choices = Classes::choices(&table, positive)?;
        Ok(Vec::from_iter(choices.iter().map(|c| format!("{}/{}", c.positive, c.negative())))
            .join(" "))
    };
    assert_eq!(choices("-1 +1 +1", None), Ok("+1/-1".into()));
    assert_eq!(choices("No Yes Yes", None), Ok("Yes/No".into()));
    assert_eq!(choices("no no", None), Ok("yes/no".into()));
    assert_eq!(choices("e e p", None), Ok("p/e e/p".into()));
    assert_eq!(choices("0 1", Some("0")), Ok("0/1".into()));
    assert_eq!(choices("a b c", Some("B")), Ok("b/not b".into()));
    assert!(matches!(choices("a b c", None), Err(Error::ManyClasses { .. })));
    assert!(matches!(choices("a b", Some("c")), Err(Error::NoSuchClass { .. })));
    assert!(matches!(choices("a ? b", None), Err(Error::MissingLabel { row: 1, .. })));
}

#[test]
fn fractional_weights_become_counts() {
    let counts = |weights: &[f64]| {
        let table = Table::builder(weights.len()).weights(weights).build()?;
        Ok(table.as_sample().unwrap().counts().unwrap().to_vec())
    };
    assert_eq!(counts(&[2.0, 0.0, 4.0]), Ok(vec![2, 0, 4]));
    assert_eq!(counts(&[0.1, 0.1, 0.0]), Ok(vec![1, 1, 0]));
    assert_eq!(counts(&[0.25, 0.75]), Ok(vec![1, 3]));
    assert_eq!(counts(&[1e-9, 0.5]), Ok(vec![1, 128]));
    assert_eq!(counts(&[1.0, -1.0]), Err(Error::BadWeight { row: 1, weight: -1.0 }));
}
