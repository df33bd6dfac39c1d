#![doc = include_str!("../README.md")]

mod accumulator;
mod basis;
mod column_sums;
mod coverage;
mod degree;
mod error;
mod exact;
mod finish;
mod fourier;
mod largest;
mod log_score;
mod parity;
mod radius;
mod ranks;
mod row_sums;
mod saved;
mod set_counts;
mod source;
mod spectrum;
mod threads;
mod weighted;

pub use accumulator::Accumulator;
pub use column_sums::column_sums;
pub use coverage::Coverage;
pub use degree::{Coefficient, Level};
pub use error::Error;
pub use exact::exact_coefficient;
pub use fourier::Fourier;
pub use log_score::log_score;
pub use mdnf_core::{Backend, BitColumn, Columns, Dnf, Error as DataError, Sample, Term, Var};
pub use radius::examples_needed;
pub use row_sums::row_sums;
pub use set_counts::{MarkedRows, Run, SetCounts};
pub use spectrum::Spectrum;
pub use weighted::{WeightedRows, listing::list_rows};
