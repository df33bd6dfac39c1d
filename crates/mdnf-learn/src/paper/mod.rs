//! The algorithms of "Learning random monotone DNF" (Jackson, Lee, Servedio and Wan).

mod elimination;
mod error;
mod parameters;

pub use elimination::{Elimination, eliminate};
pub use error::Error;
pub use parameters::{Accuracy, Parameters, set_size_for};
