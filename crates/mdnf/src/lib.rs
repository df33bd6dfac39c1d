//! Finds the OR-of-ANDs formula behind labelled examples.
//!
//! ```
//! use mdnf::random::{ExampleOracle, RandomDnf};
//! use mdnf::{Learner, Oracle};
//!
//! let target = RandomDnf::new(20, 8)?.draw(1);
//! let sample = ExampleOracle::new(target.clone(), 1).draw(5000);
//!
//! let learned = Learner::default().learn(&sample);
//! assert_eq!(learned.formula, target.reduce());
//! # Ok::<(), mdnf::random::Error>(())
//! ```
//!
//! This crate gathers the `mdnf-*` crates under one name, and holds no algorithm of its own.
//! Turn off the default `cli` feature to leave out the binary and its dependencies.

pub use mdnf_core::*;
pub use mdnf_fourier as fourier;
pub use mdnf_hyper as hyper;
pub use mdnf_io as io;
pub use mdnf_learn::{self as learn, Ending, Fit, Learned, Learner, Progress, TermFit};
pub use mdnf_random as random;
