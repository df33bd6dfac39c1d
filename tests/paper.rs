//! The paper's algorithms against the truth, and the inputs on which the printed text fails.

use std::ops::ControlFlow;

use itertools::Itertools;
use mdnf::hyper::Hypergraph;
use mdnf::learn::paper::{
    Accuracy, Coefficients, Elimination, Error, Examples, Neighbourhoods, Parameters, Run,
    algorithm_a, algorithm_a_prime, eliminate, find_bias, guess_parameters, learn_read_k,
    neighbourhoods_of, set_size_for,
};
use mdnf::random::{Conditions, Disagreement, ExampleOracle, RandomDnf, family};
use mdnf::{Columns, Dnf, Oracle, Replay, Sample, Term, Var, theorem_parameters};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// `12` is x1 x2.
fn term(digits: &str) -> Term {
    Term::of(digits.bytes().map(|digit| usize::from(digit - b'1')))
}

/// `12+34` is x1 x2 ∨ x3 x4.
fn dnf(vars: usize, text: &str) -> Dnf {
    Dnf::new(vars, text.split('+').map(term).collect()).unwrap()
}

/// Every point once, so that each estimate is exact.
fn truth_table(target: &Dnf) -> Sample {
    let vars = target.vars();
    let cube = Columns::from_fn(vars, 1 << vars, |row, var| row >> var.index() & 1 == 1);
    let labels = target.evaluate_all(&cube);
    Sample::new(cube, labels).unwrap()
}

fn checked(target: &Dnf, set_size: usize) -> Parameters {
    theorem_parameters(&Conditions::check(target, set_size, 0).unwrap())
}

fn run_on(sample: &Sample, parameters: &Parameters) -> Run {
    algorithm_a(&mut Examples::stored(sample), parameters, Accuracy::default()).unwrap()
}

fn true_hypergraph(target: &Dnf, set_size: usize) -> Hypergraph {
    let sets = neighbourhoods_of(target, set_size);
    Hypergraph::new(target.vars(), set_size, sets.keys().map(Term::vars)).unwrap()
}

fn assert_true_structure(run: &Run, target: &Dnf, set_size: usize) {
    assert_eq!(run.hypergraph, true_hypergraph(target, set_size), "{target}");
    assert_eq!(run.neighbourhoods, neighbourhoods_of(target, set_size), "{target}");
}

fn random_reduced(rng: &mut Xoshiro256PlusPlus, vars: usize) -> Dnf {
    let terms = (0..rng.random_range(1..=5))
        .map(|_| Term::of((0..rng.random_range(1..=4)).map(|_| rng.random_range(0..vars))));
    Dnf::new(vars, terms.collect()).unwrap().reduce()
}

fn small_families() -> [Dnf; 3] {
    [family::tribes(18, 5, 3), family::grid(12, 3), family::threshold(8, 4, 2)].map(Result::unwrap)
}

#[test]
fn a_finds_the_true_structure_from_sampled_coefficients() {
    for (target, seed) in small_families().iter().cartesian_product(0..5) {
        let parameters = checked(target, 1);
        let mut oracle = ExampleOracle::new(target.clone(), seed);
        let run = algorithm_a(&mut Examples::stream(&mut oracle), &parameters, Accuracy::default());
        let run = run.unwrap();
        assert_true_structure(&run, target, 1);
        assert!(Disagreement::between(target, &run.formula, 0).rate() <= 0.01);
        assert_eq!((run.examples, run.shortfall), (oracle.drawn(), None));
        let bound = parameters.examples_needed(target.vars(), 0.01, 0.05).unwrap();
        assert!((0.5 * bound..=bound).contains(&(run.examples as f64)));
    }
}

#[test]
fn a_finds_the_true_structure_at_degree_two_from_exact_coefficients() {
    let target = family::tribes(14, 2, 6).unwrap();
    let run = run_on(&truth_table(&target), &checked(&target, 2));
    assert_true_structure(&run, &target, 2);
    assert_eq!(run.formula, target);
}

#[test]
fn a_is_exact_on_the_truth_table_of_any_reduced_formula_at_degree_one() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..200 {
        let target = random_reduced(&mut rng, 7);
        let run = run_on(&truth_table(&target), &checked(&target, 1));
        assert_true_structure(&run, &target, 1);
        assert_eq!(run.formula, target);
    }
}

/// The union of Claim 6. Co-occurrence is read from the restriction's minimal true points.
fn union_of_claim_6(target: &Dnf, set: &Term, gamma: usize) -> Term {
    let table = truth_table(target);
    let mask = |vars: &[Var]| vars.iter().map(|var| 1 << var.index()).sum::<usize>();
    let is_true = |point: usize| table.labels().get(point);
    let is_minimal = |&point: &usize| {
        let lowered = (0..target.vars()).map(|bit| point & !(1 << bit));
        is_true(point) && !lowered.filter(|&lower| lower != point).any(is_true)
    };
    let minimal = Vec::from_iter((0..table.rows()).filter(is_minimal));
    let ones = mask(set.vars());
    let co_occurs = |zeros| minimal.iter().any(|point| point & ones == ones && point & zeros == 0);
    let others = Var::all(target.vars()).filter(|&var| !set.contains(var));
    (others.powerset().filter(|zeros| zeros.len() <= gamma))
        .filter(|zeros| !co_occurs(mask(zeros)))
        .filter(|zeros| zeros.iter().all(|&var| co_occurs(mask(zeros) ^ mask(&[var]))))
        .flatten()
        .collect()
}

#[test]
fn claim_6_holds_for_reduced_formulas() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for set_size in [1, 2, 3].repeat(60) {
        let target = random_reduced(&mut rng, 7);
        for (set, neighbours) in neighbourhoods_of(&target, set_size) {
            let gamma = target.terms().iter().filter(|term| set.is_subset(term)).count();
            assert_eq!(union_of_claim_6(&target, &set, gamma), neighbours, "{set} in {target}");
        }
    }
}

#[test]
fn claim_6_and_the_theorem_need_a_reduced_formula() {
    let target = dnf(3, "12+123");
    assert_eq!(neighbourhoods_of(&target, 1)[&term("1")], term("23"));
    assert_eq!(union_of_claim_6(&target, &term("1"), 2), term("2"));
    for target in [target, dnf(3, "12+12")] {
        let refusal = checked(&target, 1).examples_needed(3, 0.01, 0.05);
        assert!(matches!(refusal, Err(Error::NoGap { .. })));
    }
}

#[test]
fn a_double_prime_needs_its_test_inverted_and_its_sets_minimal() {
    let (target, set) = (dnf(5, "123"), term("12"));
    let (table, parameters) =
        (truth_table(&target), Parameters { gamma: 2, ..checked(&target, 2) });
    let mut coefficients = Coefficients::new(5, 2, 2).unwrap();
    coefficients.observe(&table);
    let union = |set: &Term, marks: &dyn Fn(f64) -> bool| -> Term {
        let others = Var::all(5).filter(|&var| !set.contains(var));
        let sets = others.powerset().filter(|zeros| zeros.len() <= 2);
        sets.filter(|zeros| marks(coefficients.estimate(set.vars(), zeros))).flatten().collect()
    };
    let printed = |estimate: f64| estimate >= parameters.threshold();
    assert_eq!(union(&set, &printed), term("45"));
    assert_eq!(union(&term("1"), &printed), term(""));
    assert_eq!(union(&set, &|estimate| !printed(estimate)), term("345"));

    let run = run_on(&table, &parameters);
    assert_eq!(run.neighbourhoods[&set], term("3"));
    assert_eq!(run.formula, target);
}

#[test]
fn read_k_needs_gamma_of_k() {
    let target = dnf(4, "12+13+14+23+24+34");
    let (table, parameters) = (truth_table(&target), Parameters::read_k(3, 2, 5.0 / 16.0));
    let printed = run_on(&table, &Parameters { gamma: 2, ..parameters }).formula;
    assert_eq!(printed.as_constant(), Some(false));
    assert_eq!(Disagreement::between(&target, &printed, 0).rate(), 11.0 / 16.0);
    assert_eq!(run_on(&table, &parameters).formula, target);
}

#[test]
fn random_read_k_formulas_are_learned() {
    for reads in 1..=3 {
        let target = family::read_k(12, 4, 3, reads, 1).unwrap();
        let mut oracle = ExampleOracle::new(target.clone(), 1);
        let found = learn_read_k(&mut Examples::stream(&mut oracle), reads, Accuracy::default());
        assert!(Disagreement::between(&target, &found.unwrap().run.formula, 0).rate() <= 0.01);
    }
}

#[test]
fn terms_shorter_than_the_sets_are_kept() {
    let target = dnf(3, "1");
    let parameters = checked(&target, 2);
    assert_eq!(parameters.gap(), 1.0 / 8.0);
    let run = run_on(&truth_table(&target), &parameters);
    assert_eq!((run.hypergraph.edge_count(), run.formula), (0, target));
    let always = Dnf::constant(3, true);
    assert_eq!(run_on(&truth_table(&always), &parameters).formula, always);
}

fn cliques_at_degree_two(target: &Dnf) -> Vec<Term> {
    algorithm_a_prime(&true_hypergraph(target, 2), &neighbourhoods_of(target, 2), 4).unwrap()
}

#[test]
fn a_prime_finds_every_term_but_not_every_hyperclique() {
    let target = dnf(6, "124+235+136");
    let found = cliques_at_degree_two(&target);
    assert!(target.terms().iter().all(|term| found.contains(term)));
    assert!(true_hypergraph(&target, 2).is_clique(term("123").vars()));
    assert!(!found.contains(&term("123")));
}

#[test]
fn a_prime_lists_each_candidate_once_whatever_the_neighbourhoods() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    for size in [1, 2, 3].repeat(20) {
        let mut sets = Vec::from_iter(Var::all(7).combinations(size).map(Term::from_iter));
        sets.retain(|_| rng.random_bool(0.85));
        let good = Hypergraph::new(7, size, sets.iter().map(Term::vars)).unwrap();
        let with_neighbours = |set: Term| {
            let neighbours =
                Var::all(7).filter(|&var| !set.contains(var) && rng.random_bool(0.6)).collect();
            (set, neighbours)
        };
        let neighbourhoods: Neighbourhoods = sets.into_iter().map(with_neighbours).collect();
        let unions = neighbourhoods.iter().flat_map(|(set, neighbours)| {
            let parts = neighbours.vars().iter().powerset();
            parts.map(|part| part.into_iter().chain(set.vars()).copied().collect::<Term>())
        });
        let cliques = unions.filter(|union| union.width() <= 5 && good.is_clique(union.vars()));
        let expected = Vec::from_iter(cliques.sorted().dedup());
        assert_eq!(algorithm_a_prime(&good, &neighbourhoods, 5).unwrap(), expected);
    }
}

#[test]
fn terms_need_not_be_maximal_so_elimination_absorbs() {
    let target = dnf(6, "123+124+3456");
    let mut elimination = Elimination::new(6, cliques_at_degree_two(&target));
    elimination.observe(&truth_table(&target));
    assert!(elimination.survivors().contains(&term("1234")));
    assert_eq!(elimination.finish(), target);
}

#[test]
fn elimination_matches_a_row_by_row_check() {
    let candidates = Var::all(20).combinations(2).chain(Var::all(9).powerset());
    let candidates = Vec::from_iter(candidates.map(Term::from_iter));
    for rows in [0, 1, 63, 64, 65, 511, 512, 513, 2049, 40_000] {
        let target = RandomDnf::with_width(20, 150, 6).unwrap().draw(rows as u64);
        let sample = ExampleOracle::new(target, 1).draw(rows);
        // Only the first and last rows count, so the late blocks decide.
        let counts = (0..rows).map(|row| u64::from(row < 3 || row + 300 > rows)).collect();
        let sample = sample.with_counts(counts).unwrap();
        let negatives = (0..rows).filter(|&row| sample.count(row) > 0 && !sample.labels().get(row));
        let points = Vec::from_iter(negatives.map(|row| sample.inputs().point(row)));
        let mut expected = candidates.clone();
        expected.retain(|term| !points.iter().any(|point| term.evaluate(point)));

        let mut streamed = Elimination::new(20, candidates.clone());
        [0..rows / 3, rows / 3..rows]
            .into_iter()
            .for_each(|part| streamed.observe(&sample.slice(part)));
        assert_eq!(streamed.survivors(), expected, "{rows} rows");
        assert_eq!(
            eliminate(candidates.clone(), &sample),
            Dnf::new(20, expected).unwrap().reduce()
        );
    }
}

#[test]
fn guessing_meets_epsilon() {
    for target in small_families() {
        let mut oracle = ExampleOracle::new(target.clone(), 1);
        let found = guess_parameters(&mut Examples::stream(&mut oracle), None, Accuracy::default());
        let run = found.unwrap().run;
        assert!(Disagreement::between(&target, &run.formula, 0).rate() <= 0.01);
        assert_eq!((run.examples, run.shortfall), (oracle.drawn(), None));
    }
}

#[test]
fn guessing_gives_up_on_labels_that_no_formula_fits() {
    let table = truth_table(&dnf(3, "12"));
    let negated = Sample::new(table.inputs().clone(), !table.labels()).unwrap();
    let found = guess_parameters(&mut Examples::stored(&negated), None, Accuracy::default());
    assert!(matches!(found, Err(Error::NoGuessPassed { best_error: 0.25.., .. })), "{found:?}");
}

#[test]
fn counted_rows_weigh_as_their_copies() {
    let counts = (0..32).map(|row| row * row % 11).collect();
    let counted = truth_table(&dnf(5, "12+345")).with_counts(counts).unwrap();
    let [from_counts, from_copies] = [&counted, &Replay::new(&counted).draw(1000)].map(|sample| {
        let mut coefficients = Coefficients::new(5, 2, 1).unwrap();
        coefficients.observe(sample);
        coefficients.estimate(term("13").vars(), term("2").vars())
    });
    assert_eq!(from_counts, from_copies);
    assert_ne!(from_counts, 0.0);
}

#[test]
fn too_few_examples_are_reported() {
    let target = dnf(5, "12+34");
    let (table, parameters) = (truth_table(&target), checked(&target, 1));
    let shortfall = run_on(&table, &parameters).shortfall.unwrap();
    assert_eq!(shortfall.available, 32);
    let enough = table.clone().with_counts(vec![shortfall.needed.div_ceil(32); 32]).unwrap();
    assert_eq!(run_on(&enough, &parameters).shortfall, None);

    let mut dry = Replay::new(&table);
    let run = algorithm_a(&mut Examples::stream(&mut dry), &parameters, Accuracy::default());
    assert!(run.unwrap().shortfall.is_some());
}

#[test]
fn absurd_runs_are_refused_before_any_example_is_drawn() {
    let modest = Parameters { set_size: 1, alpha: 0.1, upsilon: 0.0, gamma: 2, max_width: 3 };
    let mut oracle = ExampleOracle::new(dnf(64, "12"), 1);
    for absurd in [
        Parameters { alpha: 1e-6, ..modest },
        Parameters { gamma: 10, ..modest },
        Parameters { gamma: usize::MAX, max_width: usize::MAX, ..modest },
    ] {
        let run = algorithm_a(&mut Examples::stream(&mut oracle), &absurd, Accuracy::default());
        assert!(matches!(run, Err(Error::TooLarge { .. })), "{absurd:?}");
    }
    assert_eq!(oracle.drawn(), 0);
}

#[test]
fn the_watcher_can_stop_a_run() {
    let table = truth_table(&dnf(3, "12"));
    let mut examples = Examples::stored(&table).watched(|_| ControlFlow::Break(()));
    let found = guess_parameters(&mut examples, None, Accuracy::default());
    assert_eq!(found.unwrap_err(), Error::Stopped);
}

#[test]
fn biased_and_repeated_columns_are_noticed() {
    let oracle = ExampleOracle::new(dnf(6, "12"), 1);
    let uniform = oracle.clone().draw(5000);
    assert_eq!(find_bias(&uniform), None);
    let bias = find_bias(&oracle.with_bias(0.25).unwrap().draw(5000)).unwrap();
    assert!(bias.set.width() == 1 && (bias.share - 0.25).abs() < 0.05);
    let copied = |row, var: Var| uniform.inputs().get(row, Var::new(var.index() % 5));
    let repeated = Sample::new(Columns::from_fn(6, 5000, copied), uniform.labels().clone());
    assert_eq!(find_bias(&repeated.unwrap()).unwrap().set, term("16"));
}

#[test]
fn pairs_serve_up_to_n_to_the_one_and_a_half_terms() {
    let sizes = [1, 512, 513, 4095, 4096].map(|terms| set_size_for(64, terms));
    assert_eq!(sizes, [2, 2, 3, 3, 4]);
}
