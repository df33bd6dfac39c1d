//! Everything is checked against truth tables.

use itertools::Itertools;
use mdnf_core::{Backend, BitColumn, Columns, Point, SignedDnf, Term};
use mdnf_tree::{Builder, Error, Gate, Input, Literal, Tree, Var};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Any gates at all: constant, unused, and with repeated inputs.
fn random_tree(seed: u64, vars: usize, widest: usize) -> Tree {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let gate = |place| {
        let inputs = Vec::from_iter((0..rng.random_range(0..=widest)).map(|_| {
            match usize::checked_sub(rng.random_range(0..vars + 2 * place), vars) {
                Some(gate) => Input::Gate(gate / 2),
                None => Input::Literal(Literal {
                    var: Var::new(rng.random_range(0..vars)),
                    negated: seed % 2 == 1 && rng.random(),
                }),
            }
        }));
        let spare = usize::from(inputs.is_empty() || rng.random_ratio(1, 10));
        Gate { threshold: rng.random_range(1 - spare..=inputs.len() + spare), inputs }
    };
    Tree::new(vars, (0..1 + seed as usize % 9).map(gate).collect()).unwrap()
}

fn holds(tree: &Tree, input: Input, literal_holds: &dyn Fn(Literal) -> bool) -> bool {
    match input {
        Input::Literal(literal) => literal_holds(literal),
        Input::Gate(gate) => {
            let Gate { threshold, inputs } = &tree.gates()[gate];
            inputs.iter().filter(|&&input| holds(tree, input, literal_holds)).count() >= *threshold
        }
    }
}

fn table(tree: &Tree) -> BitColumn {
    let value = |row: usize| {
        holds(tree, Input::Gate(tree.top()), &|at| (row >> at.var.index() & 1 == 1) != at.negated)
    };
    (0..1 << tree.vars()).map(value).collect()
}

fn cube(vars: usize) -> Columns {
    Columns::from_fn(vars, 1 << vars, |row, var| row >> var.index() & 1 == 1)
}

#[test]
fn evaluation_agrees_on_every_backend() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for rows in [0, 1, 63, 64, 65, 511, 512, 513, 4096, 4700] {
        let columns = Columns::from_fn(30, rows, |_, _| rng.random());
        let points = Vec::from_iter((0..rows).map(|row| columns.point(row)));
        for seed in 0..24 {
            let tree = random_tree(rng.random::<u64>() / 9 * 9 + seed % 4, 30, 2 + seed as usize);
            let value = |point: &Point| {
                holds(&tree, Input::Gate(tree.top()), &|at| point.get(at.var) != at.negated)
            };
            let expected: BitColumn = points.iter().map(value).collect();
            assert_eq!(BitColumn::from_iter(points.iter().map(|at| tree.evaluate(at))), expected);
            for backend in Backend::available() {
                assert_eq!(tree.evaluate_with(&columns, backend), expected, "{backend:?} {tree:?}");
            }
        }
    }
}

#[test]
fn cut_sets_are_the_minimal_sets_of_literals() {
    for seed in 0..600 {
        let tree = random_tree(seed, 6, 5);
        let is_cut = |term: &Term| {
            holds(&tree, Input::Gate(tree.top()), &|literal| term.contains(literal.code()))
        };
        let terms = (0..6).map(|var| [None, Some(2 * var), Some(2 * var + 1)]);
        let terms =
            terms.multi_cartesian_product().map(|codes| Term::of(codes.into_iter().flatten()));
        let is_minimal = |term: &Term| term.vars().iter().all(|&code| !is_cut(&term.without(code)));
        let expected = terms.filter(is_cut).filter(is_minimal).sorted().collect_vec();

        let found = tree.cut_sets().unwrap();
        let formula = found.to_formula().unwrap();
        assert_eq!(formula.terms(), expected, "{tree:?}");
        assert_eq!(formula.evaluate_all(&cube(6)), table(&tree));
        assert_eq!(found.count(), expected.len() as f64);
        let sizes = 0..expected.last().map_or(0, |term| term.width() + 1);
        let of_size = |size| expected.iter().filter(|term| term.width() == size).count() as f64;
        assert_eq!(found.count_by_size(), Vec::from_iter(sizes.map(of_size)));
    }
}

#[test]
fn trees_are_equivalent_just_if_their_tables_are_equal() {
    let trees = Vec::from_iter((0..90).map(|seed| random_tree(seed, 3, 4)));
    for [left, right] in trees.iter().array_combinations() {
        assert_eq!(left.is_equivalent(right), Ok(table(left) == table(right)));
    }
    for tree in (0..200).map(|seed| random_tree(seed, 8, 5)) {
        let formula: SignedDnf = tree.cut_sets().unwrap().to_formula().unwrap();
        assert_eq!(Tree::from(&formula).is_equivalent(&tree), Ok(true));
    }
}

#[test]
fn the_builder_keeps_the_function_and_leaves_nothing_idle() {
    for tree in (0..600).map(|seed| random_tree(seed, 6, 5)) {
        let mut builder = Builder::new(6);
        let top = builder.include(&tree);
        let simple = builder.finish(top).unwrap();
        assert_eq!(table(&simple), table(&tree));
        for gate in 0..simple.top() {
            assert!(simple.gates()[gate].inputs.len() > 1);
            assert!(simple.inputs().contains(&Input::Gate(gate)));
        }
    }
}

#[test]
fn a_trillion_cut_sets_are_counted_and_not_listed() {
    let mut builder = Builder::new(120);
    let trains =
        (0..12).map(|train| builder.or((0..10).map(|at| Var::new(10 * train + at).into())));
    let trains = trains.collect_vec();
    let top = builder.and(trains);
    let cut_sets = builder.finish(top).unwrap().cut_sets().unwrap();
    assert_eq!(cut_sets.count_by_size()[12], 1e12);
    assert_eq!(cut_sets.to_formula(), Err(Error::TooManyCutSets(1e12)));
}

#[test]
fn a_diagram_past_the_limit_is_refused() {
    let rng = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    let terms = (0..300).map(|_| Term::of((0..4).map(|_| 2 * rng.random_range(0..150))));
    let tree = Tree::from(&SignedDnf::new(150, terms.collect()).unwrap());
    assert_eq!(tree.probability(|_| 0.5), Err(Error::TooManyNodes(mdnf_tree::NODE_LIMIT)));
    assert_eq!(tree.cut_sets_within(100).err(), Some(Error::TooManyNodes(100)));
    assert!(tree.cut_sets().unwrap().count() > 250.0);
}

#[test]
fn malformed_gates_are_refused() {
    let gate = |input| vec![Gate { threshold: 1, inputs: vec![input] }];
    assert_eq!(Tree::new(1, Vec::new()), Err(Error::NoGates));
    assert_eq!(Tree::new(1, gate(Input::Gate(0))), Err(Error::OutOfOrder(0)));
    let var = Var::new(1);
    assert_eq!(Tree::new(1, gate(var.into())), Err(Error::UnknownVar { var, vars: 1 }));
}

/// Unequal, and for some seeds certain or impossible.
fn chance(seed: u64, var: Var) -> f64 {
    [0.5, 0.01, 0.3, 1e-9, 0.9, 0.07, 0.0, 1.0][(var.index() + seed as usize % 3) % 8]
}

fn weight(rows: &BitColumn, probability: impl Fn(Var) -> f64) -> f64 {
    let factor = |row: usize, var: Var| {
        if row >> var.index() & 1 == 1 { probability(var) } else { 1.0 - probability(var) }
    };
    rows.ones().map(|row| Var::all(6).map(|var| factor(row, var)).product::<f64>()).sum()
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    let is_same = found == expected || found.is_nan() && expected.is_nan();
    assert!(
        is_same || (found - expected).abs() <= 1e-12 * expected.abs(),
        "{found} is not {expected}"
    );
}

#[test]
fn probabilities_and_importance_are_sums_over_the_table() {
    for seed in 0..600 {
        let (tree, chance) = (random_tree(seed, 6, 5), |var| chance(seed, var));
        let (found, rows) = (tree.quantify(chance).unwrap(), table(&tree));
        let whole = weight(&rows, chance);
        assert_close(found.probability, whole);
        assert_eq!(found.cut_sets.unwrap().to_formula(), tree.to_formula());
        for event in found.events {
            let [without, with] = [0.0, 1.0].map(|fixed| {
                weight(&rows, |var| if var == event.var { fixed } else { chance(var) })
            });
            assert!((event.birnbaum - (with - without)).abs() <= 1e-12 * with.max(without));
            assert_close(event.raw, with / whole);
            assert_close(event.rrw, whole / without);
            assert!(
                whole == 0.0
                    || (event.fussell_vesely - (whole - without) / whole).abs()
                        <= 1e-9 * (without / whole).max(1.0)
            );
        }
    }
}

#[test]
fn comparisons_and_rankings_agree_with_the_lists() {
    for seed in 0..400 {
        let ([left, right], chance) =
            ([seed, seed + 2].map(|seed| random_tree(seed, 6, 5)), |var| chance(seed, var));
        let [ours, theirs] = [&left, &right].map(|tree| tree.to_formula().unwrap());
        let expected = ours.compare(&theirs);
        for right in [&right, &Tree::from(&theirs)] {
            let found = left.compare(right).unwrap();
            let found = [found.shared, found.missing, found.extra]
                .map(|sets| sets.to_formula().unwrap().terms().to_vec());
            assert_eq!(found.each_ref(), [&expected.shared, &expected.missing, &expected.extra]);
        }
        let [only_ours, only_theirs] = left.disagreement(&right, chance).unwrap();
        assert_close(only_ours, weight(&(&table(&left) & &!&table(&right)), chance));
        assert_close(only_theirs, weight(&(&table(&right) & &!&table(&left)), chance));

        let of_term = |term: &Term| {
            Literal::of_term(term)
                .map(|at| if at.negated { 1.0 - chance(at.var) } else { chance(at.var) })
                .product::<f64>()
        };
        let (sets, chances) = (left.cut_sets().unwrap(), ours.terms().iter().map(of_term));
        assert_close(sets.total_probability(chance), chances.clone().sum());
        let ranked = sets.most_probable(usize::MAX, chance);
        assert_eq!(
            ranked.iter().map(|found| found.0.to_codes()).sorted().collect_vec(),
            ours.terms()
        );
        for ((set, found), expected) in ranked.iter().zip(chances.sorted_by(|a, b| b.total_cmp(a)))
        {
            assert_close(*found, expected);
            assert_close(*found, of_term(&set.to_codes()));
        }
    }
}
