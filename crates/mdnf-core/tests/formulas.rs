//! Terms and formulas, judged by full truth tables.

use mdnf_core::{Columns, Dnf, Error, Literal, Point, SignedDnf, Term, Var};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const VARS: usize = 7;

fn cube() -> Columns {
    Columns::from_fn(VARS, 1 << VARS, |row, var| row >> var.index() & 1 == 1)
}

fn seeded_formulas() -> impl Iterator<Item = Dnf> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(7);
    (0..300).map(move |index| {
        let terms = (0..index % 13).map(|_| Term::of((0..VARS).filter(|_| rng.random_bool(0.45))));
        Dnf::new(VARS, terms.collect()).unwrap()
    })
}

#[test]
fn one_point_and_all_points_agree() {
    let cube = cube();
    for formula in seeded_formulas() {
        let one_by_one = (0..cube.rows()).map(|row| formula.evaluate(&cube.point(row))).collect();
        assert_eq!(formula.evaluate_all(&cube), one_by_one, "{formula}");
    }
}

#[test]
fn reducing_leaves_exactly_the_minimal_true_points() {
    for formula in seeded_formulas() {
        let table = formula.evaluate_all(&cube());
        let bits = |row: usize| (0..VARS).filter(move |bit| row >> bit & 1 == 1);
        let minimal = table.ones().filter(|&row| bits(row).all(|bit| !table.get(row ^ 1 << bit)));
        let mut expected: Vec<_> = minimal.map(|row| Term::of(bits(row))).collect();
        expected.sort();
        assert_eq!(formula.reduce().terms(), expected, "{formula}");
    }
}

#[test]
fn restricting_equals_overwriting_the_point() {
    let fixed = [(Var::new(1), true), (Var::new(4), false), (Var::new(6), true)];
    let cube = cube();
    for formula in seeded_formulas() {
        let restricted = formula.restrict(&fixed);
        for point in (0..cube.rows()).map(|row| cube.point(row)) {
            let mut overwritten = point.clone();
            fixed.iter().for_each(|&(var, value)| overwritten.set(var, value));
            assert_eq!(restricted.evaluate(&point), formula.evaluate(&overwritten));
        }
    }
}

#[test]
fn subsets_match_their_definition() {
    let term = |bits: usize| Term::of((0..5).filter(|bit| bits >> bit & 1 == 1));
    for (a, b) in (0..32).flat_map(|a| (0..32).map(move |b| (a, b))) {
        assert_eq!(term(a).is_subset(&term(b)), a & b == a);
    }
}

#[test]
fn comparison_ignores_order_and_absorbed_terms() {
    let reference = Dnf::new(4, vec![Term::of([2, 3]), Term::of([0]), Term::of([0, 1])]).unwrap();
    let other = Dnf::new(4, vec![Term::of([1, 3]), Term::of([0, 0])]).unwrap();
    let comparison = reference.compare(&other);
    assert_eq!(comparison.shared, [Term::of([0])]);
    assert_eq!(comparison.missing, [Term::of([2, 3])]);
    assert_eq!(comparison.extra, [Term::of([1, 3])]);
    assert!(!comparison.is_exact() && reference.compare(&reference.reduce()).is_exact());
}

#[test]
fn zero_variables_leave_the_constants() {
    for value in [false, true] {
        let formula = Dnf::constant(0, value);
        assert_eq!(formula.evaluate(&Point::zeros(0)), value);
        assert_eq!(formula.as_constant(), Some(value));
        assert_eq!(
            formula.evaluate_all(&Columns::zeros(0, 70)).count_ones(),
            70 * usize::from(value)
        );
    }
}

#[test]
fn a_hundred_thousand_variables_work() {
    let formula = Dnf::new(100_000, vec![Term::of([64, 99_999])]).unwrap();
    let columns = Columns::from_fn(100_000, 3, |row, var| row == 1 || var.index() == 64);
    assert!(formula.evaluate_all(&columns).ones().eq([1]));
    assert!(formula.evaluate(&columns.point(1)));
}

#[test]
fn a_variable_out_of_range_is_refused() {
    let refused = Dnf::new(3, vec![Term::of([0, 3])]);
    assert_eq!(refused, Err(Error::VarOutOfRange { var: Var::new(3), vars: 3 }));
}

#[test]
fn signed_formulas_evaluate_and_reduce_as_their_literals_say() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(8);
    let cube = cube();
    for case in 0..200 {
        let terms = (0..case % 9).map(|_| Term::of((0..2 * VARS).filter(|_| rng.random_bool(0.2))));
        let formula = SignedDnf::new(VARS, terms.collect()).unwrap();
        let holds =
            |row: usize, literal: Literal| (row >> literal.var.index() & 1 == 0) == literal.negated;
        let value = |row| {
            formula
                .terms()
                .iter()
                .any(|term| Literal::of_term(term).all(|literal| holds(row, literal)))
        };
        let table = (0..cube.rows()).map(value).collect();
        assert_eq!(formula.evaluate_all(&cube), table);
        assert_eq!(formula.reduce().evaluate_all(&cube), table);
        assert_eq!(formula.evaluate(&cube.point(case % 128)), value(case % 128));
    }
    for monotone in seeded_formulas() {
        assert_eq!(SignedDnf::from(monotone.clone()).to_monotone(), Some(monotone));
    }
    assert!(SignedDnf::new(2, vec![Term::of([4])]).is_err());
}
