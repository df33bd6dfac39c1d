//! Algorithm A given only ε and δ (end of Section 4), and its use on read-k DNF (Section 7).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use itertools::iproduct;
use mdnf_core::Dnf;

use super::algorithm_a::Structure;
use super::examples::{OPERATIONS, reading_work};
use super::parameters::choose_up_to;
use super::{Accuracy, Error, Examples, Parameters, Run, Step};

/// The work of all guesses together, in the units of [`Examples::WORK_LIMIT`].
const TOTAL_WORK: f64 = 3e10;
/// A guess's steps may each cost this many times its rank, before it has to wait its turn again.
const PATIENCE: f64 = 4.0;
/// A hypothesis passes if its measured error is at most this share of ε.
const PASS_MARK: f64 = 0.75;
/// Δ is guessed as 2^−j. A smaller gap needs more than [`Examples::LIMIT`] examples.
const GAP_EXPONENTS: RangeInclusive<i32> = 1..=16;
/// Υ is guessed as one of these multiples of Δ.
const UPSILON_STEPS: RangeInclusive<u32> = 0..=15;
/// The guesses of s.
const SET_SIZES: RangeInclusive<usize> = 1..=5;
/// The guesses of γ.
const GAMMAS: RangeInclusive<usize> = 1..=12;

/// A hypothesis that passed its test.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Guessed {
    /// The run that found it. `examples` covers all guesses; `shortfall` is that of the test,
    /// on which alone the guarantee rests.
    pub run: Run,
    /// The guess. It need not hold for the target: a wrong guess may give a good hypothesis.
    pub parameters: Parameters,
    /// How many guesses were tried.
    pub guesses: usize,
    /// The share of the test's examples that the hypothesis got wrong.
    pub test_error: f64,
}

/// Runs Algorithm A on guesses of its parameters, cheapest first, until a hypothesis passes a test.
/// `set_size` fixes s; otherwise that is guessed too.
///
/// Whatever the target, the chance of returning a hypothesis that misses ε is at most δ, unless
/// there is a [`shortfall`](Run::shortfall). The paper does not bound the cost of a wrong guess;
/// here one that grows dear goes back in the queue, and all share a fixed amount of work.
///
/// # Errors
/// If no affordable guess passes, `set_size` is unusable, or the watch function stops the run.
pub fn guess_parameters(
    examples: &mut Examples,
    set_size: Option<usize>,
    accuracy: Accuracy,
) -> Result<Guessed, Error> {
    search(examples, set_size.map_or(SET_SIZES, |size| size..=size), GAMMAS, accuracy)
}

/// Learns a DNF in which no variable is in more than `reads` terms (Section 7): s = 1, Υ = 0 and
/// γ = max(2, k), where the paper has 2. α and κ are guessed, as their worst case is astronomical.
///
/// # Errors
/// As [`guess_parameters`].
pub fn learn_read_k(
    examples: &mut Examples,
    reads: usize,
    accuracy: Accuracy,
) -> Result<Guessed, Error> {
    search(examples, 1..=1, reads.max(2)..=reads.max(2), accuracy)
}

fn search(
    examples: &mut Examples,
    set_sizes: RangeInclusive<usize>,
    gammas: RangeInclusive<usize>,
    accuracy: Accuracy,
) -> Result<Guessed, Error> {
    let outcome = Search { examples, accuracy, tests: 0, best_error: 1.0 }.run(set_sizes, gammas);
    examples.allow(Examples::WORK_LIMIT);
    outcome
}

struct Search<'a, 'b> {
    examples: &'a mut Examples<'b>,
    accuracy: Accuracy,
    tests: u32,
    best_error: f64,
}

impl Search<'_, '_> {
    fn run(
        &mut self,
        set_sizes: RangeInclusive<usize>,
        gammas: RangeInclusive<usize>,
    ) -> Result<Guessed, Error> {
        let (vars, epsilon) = (self.examples.vars(), self.accuracy.epsilon);
        let guesses = all_guesses(vars, set_sizes, gammas)?;
        let ranks = guesses.iter().map(|guess| Reverse(self.rank(guess) as u64));
        let mut queue = BinaryHeap::from_iter(ranks.zip((0..guesses.len()).map(Reverse)));
        let (end, mut tried) = (self.examples.spent() + TOTAL_WORK, 0);
        let mut refusal = None;
        while let Some((Reverse(rank), Reverse(index))) = queue.pop() {
            let left = end - self.examples.spent();
            if left <= 0.0 {
                break;
            }
            self.examples.allow(left.min(PATIENCE * rank as f64));
            let tests_before = self.tests;
            let outcome = self.attempt(guesses[index]);
            tried += usize::from(self.tests > tests_before);
            match outcome {
                Ok(Some(passed)) => return Ok(Guessed { guesses: tried, ..passed }),
                Ok(None) => {}
                Err(Error::TooLarge { what: OPERATIONS, needed, .. }) if needed < left => {
                    queue.push((Reverse(needed as u64), Reverse(index)));
                }
                Err(Error::TooLarge { what: OPERATIONS, needed, .. }) => {
                    let limit = TOTAL_WORK;
                    refusal.get_or_insert(Error::TooLarge { what: OPERATIONS, needed, limit });
                }
                // If the cheapest guess is past a limit, so are the rest.
                Err(error @ Error::TooLarge { .. }) if self.tests == 0 => return Err(error),
                Err(Error::TooLarge { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        let failed = Error::NoGuessPassed { guesses: tried, epsilon, best_error: self.best_error };
        Err(refusal.filter(|_| tried == 0).unwrap_or(failed))
    }

    /// What a guess's estimates cost on an oracle, raised for each guess of Υ that precedes it.
    fn rank(&self, guess: &Parameters) -> f64 {
        let vars = self.examples.vars();
        let rows = guess.examples_for_restrictions(vars, self.accuracy);
        let sets = choose_up_to(vars, guess.set_size + guess.restriction_size(vars));
        reading_work(vars, rows, sets) * (1.0 + guess.upsilon / guess.gap()).powi(2)
    }

    /// Tries one guess at every κ, since the estimates do not depend on κ.
    fn attempt(&mut self, guess: Parameters) -> Result<Option<Guessed>, Error> {
        // Aiming at ε/2 leaves the test room to tell success from failure.
        let aim = Accuracy { epsilon: self.accuracy.epsilon / 2.0, ..self.accuracy };
        let structure = Structure::estimate(self.examples, &guess, aim)?;
        let mut candidates = 0;
        for max_width in guess.set_size..=structure.widest() {
            let run = structure.run(self.examples, max_width, aim)?;
            if std::mem::replace(&mut candidates, run.candidates) == run.candidates {
                break;
            }
            let test_error = self.test(&run.formula)?;
            self.best_error = self.best_error.min(test_error);
            if test_error <= PASS_MARK * self.accuracy.epsilon {
                let (examples, shortfall) = (self.examples.drawn(), self.examples.shortfall());
                let run = Run { examples, shortfall, ..run };
                let parameters = Parameters { max_width, ..guess };
                return Ok(Some(Guessed { run, parameters, guesses: 0, test_error }));
            }
        }
        Ok(None)
    }

    /// The error on enough examples that no hypothesis with an error above ε passes, but for a
    /// chance of δ over all tests.
    fn test(&mut self, formula: &Dnf) -> Result<f64, Error> {
        let Accuracy { epsilon, delta } = self.accuracy;
        // δ is shared out among the tests or, if the examples are reused, among all formulas.
        let log_shares = if self.examples.are_fresh() {
            (f64::from(self.tests + 1) * f64::from(self.tests + 2)).ln()
        } else {
            let symbols = formula.literals() + formula.terms().len() + 1;
            symbols as f64 * ((formula.vars() + 2) as f64).ln()
        };
        // By Chernoff's bound, an error above ε measures e with probability exp(−m(ε − e)²/2ε).
        let enough_for = |error: f64| {
            (2.0 * epsilon * (log_shares - delta.ln()) / (epsilon - error).powi(2)).ceil()
        };
        let wanted = enough_for(PASS_MARK * epsilon);
        let (mut wrong, mut total) = (0, 0);
        self.examples.read(Step::Test, wanted, formula.literals() as f64, |batch| {
            wrong += batch.total_in(&(&formula.evaluate_all(batch.inputs()) ^ batch.labels()));
            total += batch.total();
        })?;
        self.tests += 1;
        // With no examples left, nothing may pass.
        let error = if total == 0 { 1.0 } else { wrong as f64 / total as f64 };
        self.examples.set_shortfall(enough_for(error.min(PASS_MARK * epsilon)) as u64, total);
        Ok(error)
    }
}

/// The grid of guesses. If the true values leave a gap of Δ above Υ, then so does, within it, the
/// guess with a power of two Δ′ ≤ Δ/2 and the next multiple of Δ′ above Υ. Its α is at most twice
/// the true one, which a term of s variables or more keeps to 2^−s.
fn all_guesses(
    vars: usize,
    set_sizes: RangeInclusive<usize>,
    gammas: RangeInclusive<usize>,
) -> Result<Vec<Parameters>, Error> {
    let (least_size, least_gamma) = (*set_sizes.start(), *gammas.start());
    Parameters { set_size: least_size, alpha: 1.0, upsilon: 0.0, gamma: least_gamma, max_width: 0 }
        .validate_for(vars)?;
    let grid = iproduct!(set_sizes, gammas, GAP_EXPONENTS, UPSILON_STEPS);
    let guesses = grid.map(|(set_size, gamma, exponent, steps)| {
        let gap = 0.5_f64.powi(exponent);
        let upsilon = f64::from(steps) * gap;
        let alpha = (gap + 3.0 * upsilon) * (set_size as f64).exp2();
        Parameters { set_size, alpha, upsilon, gamma, max_width: vars }
    });
    let possible = |guess: &Parameters| {
        guess.validate_for(vars).is_ok()
            && guess.alpha <= (1.0 - guess.set_size as f64).exp2()
            && (guess.set_size > 1 || guess.upsilon == 0.0)
            && (guess.gamma == least_gamma || guess.set_size + guess.gamma <= vars)
    };
    Ok(guesses.filter(possible).collect())
}

#[cfg(test)]
mod tests {
    use mdnf_random::{Conditions, family};

    use super::*;

    #[test]
    fn the_grid_holds_a_guess_that_separates_the_coefficients() {
        for (tribes, width, size) in [(1, 1, 1), (5, 3, 1), (1, 2, 2), (2, 6, 2), (2, 8, 3)] {
            let found = Conditions::check(&family::tribes(20, tribes, width).unwrap(), size, 0);
            let (noise, gap) = found.map(|found| (found.upsilon.high, found.delta().low)).unwrap();
            let separates = |guess: &Parameters| {
                guess.upsilon >= noise && guess.upsilon + guess.gap() <= noise + gap
            };
            let guesses = all_guesses(20, size..=size, GAMMAS).unwrap();
            assert!(guesses.iter().any(separates), "{tribes} tribes of width {width}");
        }
    }
}
