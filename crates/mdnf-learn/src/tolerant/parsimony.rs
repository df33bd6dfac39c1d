//! Finds out, on rows that are kept back, how dear literals should be.

use std::iter::zip;

use mdnf_core::{BitColumn, Term};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::climb::{Climber, Stop};
use super::problem::{Both, Costs, Problem};
use super::rules::Rules;

/// Parsimony starts at 1, and goes each way for as long as the test rows do not object.
const CHEAPER: [f64; 4] = [0.5, 0.25, 0.12, 0.03];
const DEARER: [f64; 2] = [2.0, 4.0];
/// The rows are cut into so many parts, of which enough are tested on to make up this many rows.
const PARTS: usize = 4;
const TEST_ROWS: usize = 4000;

/// Errors are multiplied by the size to this power: a formula twice as long must make 3% fewer.
const SIZE_POWER: f64 = 0.045;

/// The parsimony that does best on the test rows, and the formulas that were found at it.
pub(super) fn choose(
    problem: &Problem,
    rng: &mut Xoshiro256PlusPlus,
    stop: &mut Stop,
) -> (f64, Vec<Vec<Term>>) {
    // The copies of a row cannot be parted. They, or very many rows, are evidence enough for the plain price.
    if problem.has_counts || problem.has_many_rows() {
        return (1.0, vec![Vec::new()]);
    }
    let tests = test_rows(problem, rng);
    let start = |test: &Both<BitColumn>| {
        Climber::new(Rules::new(problem, test.each_ref().map(|test| !test), &[]), rng.random())
    };
    let mut first = Vec::from_iter(tests.iter().map(start));
    let mut best = Trial::run(&mut first, &tests, 1.0, stop);
    // Where the plain price finds nothing, a lower one finds only luck.
    let paths =
        if best.is_exact || best.size == 0 { [&[][..]; 2] } else { [&CHEAPER[..], &DEARER[..]] };
    for path in paths {
        let mut climbers = first.clone();
        for &parsimony in path {
            let trial = Trial::run(&mut climbers, &tests, parsimony, stop);
            let is_bloated = trial.score() > best.score() && 2 * trial.size > 3 * best.size;
            let is_worse = trial.errors > best.errors + best.errors.sqrt() / 2.0;
            let is_last = trial.is_exact || is_bloated || is_worse;
            if trial.score() < best.score() {
                best = trial;
            }
            if is_last {
                break;
            }
        }
    }
    (best.parsimony, best.formulas)
}

/// Disjoint parts of the rows, each with its share of both labels.
fn test_rows(problem: &Problem, rng: &mut Xoshiro256PlusPlus) -> Vec<Both<BitColumn>> {
    let shuffled = problem.rows.each_ref().map(|rows| {
        let mut listed = Vec::from_iter(0..rows.columns().rows());
        listed.shuffle(rng);
        listed
    });
    let wanted = (PARTS * TEST_ROWS).div_ceil((shuffled[0].len() + shuffled[1].len()).max(1));
    let part = |part| {
        shuffled.each_ref().map(|rows| {
            let mut test = BitColumn::zeros(rows.len());
            rows.iter().skip(part).step_by(PARTS).for_each(|&row| test.set(row, true));
            test
        })
    };
    (0..wanted.min(PARTS)).map(part).collect()
}

struct Trial {
    parsimony: f64,
    /// On the test rows.
    errors: f64,
    /// In literals.
    size: usize,
    /// Whether there are no errors on the other rows.
    is_exact: bool,
    formulas: Vec<Vec<Term>>,
}

impl Trial {
    fn run(
        climbers: &mut [Climber],
        tests: &[Both<BitColumn>],
        parsimony: f64,
        stop: &mut Stop,
    ) -> Self {
        let mut trial =
            Self { parsimony, errors: 0.0, size: 0, is_exact: true, formulas: Vec::new() };
        for (climber, test) in zip(climbers, tests) {
            let problem = climber.rules.problem;
            climber.climb(Costs::new(problem.vars(), parsimony), stop);
            let terms = climber.rules.terms();
            trial.errors += Rules::new(problem, test.clone(), terms).errors();
            trial.size += terms.iter().map(Term::width).sum::<usize>();
            trial.is_exact &= climber.rules.errors() == 0.0;
            trial.formulas.push(terms.to_vec());
        }
        trial
    }

    fn score(&self) -> f64 {
        (self.errors + 1.0) * (self.size as f64 + 1.0).powf(SIZE_POWER)
    }
}
