#![doc = include_str!("../README.md")]

mod bound;
mod calibrated;
mod constants;
mod contradiction;
mod fit;
mod from_oracle;
mod gates;
mod gates_run;
mod holdout;
mod learner;
pub mod paper;
mod part;
mod rates;
mod run;
mod search;
mod terms_run;
mod trust;
mod truth_table;

pub use calibrated::{Calibrated, CalibratedError, CalibratedRun};
pub use fit::{Fit, TermFit};
pub use from_oracle::OracleRun;
pub use holdout::Holdout;
pub use learner::{Ending, Learned, Learner, NearFit, Progress};
pub use rates::{RatedTerm, Rates};
pub use trust::{Sufficiency, Trust};
