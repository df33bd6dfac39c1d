#![doc = include_str!("../README.md")]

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
