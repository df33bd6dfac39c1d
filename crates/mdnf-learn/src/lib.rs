//! Learners that recover a monotone DNF from labelled examples.
//!
//! ```
//! use mdnf_core::Oracle;
//! use mdnf_learn::Learner;
//! use mdnf_random::{ExampleOracle, RandomDnf};
//!
//! let target = RandomDnf::new(32, 32)?.draw(1);
//! let sample = ExampleOracle::new(target.clone(), 1).draw(8000);
//!
//! let learned = Learner::default().learn(&sample);
//! assert_eq!(learned.formula, target.reduce());
//! # Ok::<(), mdnf_random::Error>(())
//! ```
//!
//! The learners know only monotone DNF over bit columns. They open no files and print nothing,
//! and they run on the current rayon pool.

mod calibrated;
mod choose;
mod covering;
mod fit;
mod from_oracle;
mod lean;
mod learner;
pub mod paper;
mod search;
mod strays;
mod tolerant;
mod trust;
mod truth_table;
mod weighted;

pub use calibrated::{Calibrated, CalibratedError, CalibratedRun};
pub use fit::{Fit, TermFit};
pub use from_oracle::OracleRun;
pub use learner::{Ending, Learned, Learner, Progress};
pub use trust::{Sufficiency, Trust};
