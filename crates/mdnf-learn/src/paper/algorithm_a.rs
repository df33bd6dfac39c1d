//! Algorithm A (Theorem 5).

use itertools::Itertools;
use mdnf_core::{Dnf, Term, Var};
use mdnf_fourier::SetCounts;
use mdnf_hyper::Hypergraph;

use super::error::within;
use super::hypercliques::{self, CANDIDATE_LIMIT};
use super::parameters::{choose, choose_up_to};
use super::{
    Accuracy, Coefficients, Elimination, Error, Examples, Neighbourhoods, Parameters, Shortfall,
    Step, algorithm_a_double_prime, algorithm_a_prime,
};

/// The hypothesis of Algorithm A, and what each step found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The hypothesis (h), reduced.
    pub formula: Dnf,
    /// The good sets (G_f).
    pub hypergraph: Hypergraph,
    /// N_S for each good set.
    pub neighbourhoods: Neighbourhoods,
    /// How many terms went into elimination.
    pub candidates: usize,
    /// How many examples were used.
    pub examples: u64,
    /// Set if there were too few examples for the guarantee.
    pub shortfall: Option<Shortfall>,
}

/// Algorithm A. If the examples are uniform, the target is a reduced monotone DNF that meets
/// `parameters`, and there is no [`shortfall`](Run::shortfall), the hypothesis meets `accuracy`.
///
/// Unlike the paper, it offers elimination every set of fewer than s variables as well, since no
/// good set leads to a term that short.
///
/// # Errors
/// If the parameters are unusable or Δ ≤ 0; if the run is too large, which for the two estimating
/// steps is known before any example is drawn; or if the watch function stops it.
pub fn algorithm_a(
    examples: &mut Examples,
    parameters: &Parameters,
    accuracy: Accuracy,
) -> Result<Run, Error> {
    Structure::estimate(examples, parameters, accuracy)?.run(
        examples,
        parameters.max_width,
        accuracy,
    )
}

/// Algorithm A, steps 2 and 3: the hypergraph of the sets of s variables whose estimated
/// coefficient is at least Υ + Δ/2 in magnitude.
///
/// # Errors
/// If the parameters are unusable, the step is too large, or the watch function stops it.
pub fn good_sets(
    examples: &mut Examples,
    parameters: &Parameters,
    accuracy: Accuracy,
) -> Result<Hypergraph, Error> {
    let (vars, size) = (examples.vars(), parameters.set_size);
    parameters.validate_for(vars)?;
    examples.spend(Coefficients::work(choose(vars, size), size))?;
    let mut coefficients = Coefficients::new(vars, size, 0)?;
    let (wanted, counted) =
        (parameters.examples_for_sets(vars, accuracy), choose_up_to(vars, size));
    examples.read(Step::Coefficients, wanted, counted, |batch| coefficients.observe(batch))?;
    let is_good = |set: &Vec<Var>| coefficients.estimate(set, &[]).abs() >= parameters.threshold();
    Ok(Hypergraph::new(vars, size, Var::all(vars).combinations(size).filter(is_good))?)
}

/// What Algorithm A learns before it needs κ.
pub(super) struct Structure {
    set_size: usize,
    hypergraph: Hypergraph,
    neighbourhoods: Neighbourhoods,
}

impl Structure {
    pub(super) fn estimate(
        examples: &mut Examples,
        parameters: &Parameters,
        accuracy: Accuracy,
    ) -> Result<Self, Error> {
        let (vars, set_size) = (examples.vars(), parameters.set_size);
        parameters.validate_for(vars)?;
        // A″ is the larger of the two estimating steps, so it is refused before the other starts.
        let counted = choose_up_to(vars, set_size + parameters.restriction_size(vars));
        examples.quote(parameters.examples_for_restrictions(vars, accuracy), counted)?;
        within(SetCounts::SET_LIMIT as f64, counted, "subsets counted at once")?;
        within(CANDIDATE_LIMIT, choose_up_to(vars, set_size - 1), "short candidate terms")?;
        examples.spend(counted)?;

        let hypergraph = good_sets(examples, parameters, accuracy)?;
        let neighbourhoods = algorithm_a_double_prime(examples, &hypergraph, parameters, accuracy)?;
        Ok(Self { set_size, hypergraph, neighbourhoods })
    }

    /// Steps 4 and 5.
    pub(super) fn run(
        &self,
        examples: &mut Examples,
        max_width: usize,
        accuracy: Accuracy,
    ) -> Result<Run, Error> {
        let vars = examples.vars();
        examples.spend(hypercliques::work(&self.neighbourhoods, max_width))?;
        let mut terms = algorithm_a_prime(&self.hypergraph, &self.neighbourhoods, max_width)?;
        let short = (0..self.set_size).flat_map(|width| Var::all(vars).combinations(width));
        terms.extend(short.map(Term::from_iter));

        let candidates = terms.len();
        let wanted = accuracy.examples_to_eliminate(candidates as f64);
        let mut elimination = Elimination::new(vars, terms);
        examples.read(Step::Elimination, wanted, candidates as f64, |batch| {
            elimination.observe(batch);
        })?;
        Ok(Run {
            formula: elimination.finish(),
            hypergraph: self.hypergraph.clone(),
            neighbourhoods: self.neighbourhoods.clone(),
            candidates,
            examples: examples.drawn(),
            shortfall: examples.shortfall(),
        })
    }

    /// The width past which a larger κ finds nothing new.
    pub(super) fn widest(&self) -> usize {
        self.set_size + self.neighbourhoods.values().map(Term::width).max().unwrap_or(0)
    }
}
