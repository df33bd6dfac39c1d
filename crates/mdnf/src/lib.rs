#![doc = include_str!("../README.md")]

mod comparison;
mod cross_validation;
mod event_log;
mod fitter;
mod search;
mod side_by_side;

pub use comparison::{ModelComparison, Weighted, leading_cut_sets, probability_of};
pub use cross_validation::{CrossValidation, Fold};
pub use event_log::{Dependence, EventLog};
pub use fitter::{Fitted, Fitter};
pub use mdnf_core::{
    Backend, BitColumn, Columns, Comparison, Cube, Dnf, Error, Literal, Oracle, Point,
    Probabilities, Replay, Rows, Sample, SignedDnf, Term, Var,
};
pub use mdnf_fourier as fourier;
pub use mdnf_hyper as hyper;
pub use mdnf_io as io;
pub use mdnf_learn::{self as learn, Ending, Fit, Learned, Learner, Progress, TermFit};
pub use mdnf_random as random;
pub use mdnf_table::{self as table, Model, NamedTree, Table};
pub use mdnf_tree::{self as tree, Tree};
pub use search::named_model;

/// What Algorithm A is told about a checked formula: the end of each interval for which Theorem 5
/// holds. It is here because the learners and the checker know nothing of each other.
///
/// γ is not raised to the 2 of (C4): Claim 6 holds without that, and A″ then needs half the examples.
///
/// ```
/// use mdnf::learn::paper::{Accuracy, Examples, algorithm_a};
/// use mdnf::random::{Conditions, ExampleOracle, family};
///
/// let target = family::tribes(8, 2, 3)?;
/// let parameters = mdnf::theorem_parameters(&Conditions::check(&target, 1, 0)?);
///
/// let mut oracle = ExampleOracle::new(target.clone(), 1);
/// let run = algorithm_a(&mut Examples::stream(&mut oracle), &parameters, Accuracy::default())?;
/// assert_eq!(run.formula, target);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn theorem_parameters(found: &random::Conditions) -> learn::paper::Parameters {
    learn::paper::Parameters {
        set_size: found.set_size,
        alpha: found.alpha.low,
        upsilon: found.upsilon.high,
        gamma: found.gamma.high,
        max_width: found.kappa.high,
    }
}
