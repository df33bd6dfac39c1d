//! The algorithms of "Learning random monotone DNF" (Jackson, Lee, Servedio and Wan), step by step.
//!
//! ```
//! use mdnf_core::{Dnf, Term};
//! use mdnf_learn::paper::{Accuracy, Examples, Parameters, algorithm_a};
//! use mdnf_random::ExampleOracle;
//!
//! let target = Dnf::new(8, vec![Term::of([0, 1]), Term::of([2, 3])])?;
//! let parameters =
//!     Parameters { set_size: 1, alpha: 3.0 / 16.0, upsilon: 0.0, gamma: 2, max_width: 2 };
//!
//! let mut oracle = ExampleOracle::new(target.clone(), 1);
//! let run = algorithm_a(&mut Examples::stream(&mut oracle), &parameters, Accuracy::default())?;
//! assert_eq!(run.formula, target);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | In the paper | Here |
//! |---|---|
//! | Algorithm A | [`algorithm_a`]; steps 2 and 3 are [`good_sets`] |
//! | Algorithm A′ | [`algorithm_a_prime`] |
//! | Algorithm A″ | [`algorithm_a_double_prime`] |
//! | Elimination | [`Elimination`], or [`eliminate`] for one batch |
//! | A, given only ε and δ | [`guess_parameters`] |
//! | Read-k DNF | [`learn_read_k`], [`Parameters::read_k`] |
//!
//! Where the printed text gives wrong answers, the item that departs from it says so.

mod algorithm_a;
mod coefficients;
mod elimination;
mod error;
mod examples;
mod guessing;
mod hypercliques;
mod neighbourhoods;
mod parameters;
mod uniformity;

pub use algorithm_a::{Run, algorithm_a, good_sets};
pub use coefficients::Coefficients;
pub use elimination::{Elimination, eliminate};
pub use error::Error;
pub use examples::{Examples, Progress, Shortfall, Step};
pub use guessing::{Guessed, guess_parameters, learn_read_k};
pub use hypercliques::algorithm_a_prime;
pub use neighbourhoods::{Neighbourhoods, algorithm_a_double_prime, neighbourhoods_of};
pub use parameters::{Accuracy, Parameters, set_size_for};
pub use uniformity::{Bias, find_bias};
