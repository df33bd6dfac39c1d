//! Popcount kernels over bit columns.
//!
//! The counts inside a subcube are the low-degree Fourier coefficients of a restriction, so every
//! learner of `mdnf` counts through this crate. Each kernel is written once and runs on AVX-512,
//! AVX2, NEON or the baseline, chosen at run time. Counts are integers: no result depends on the
//! instruction set or the number of threads.
//!
//! ```
//! use mdnf_core::{Backend, Columns, Rows, Term};
//! use mdnf_fourier::WeightedRows;
//!
//! // Row r spells r in binary.
//! let cube = Columns::from_fn(3, 8, |row, var| row >> var.index() & 1 == 1);
//! let rows = Rows::from_columns(&cube, 0..8, Backend::best());
//! let weighted = WeightedRows::gather(&rows, [(&[1, 3][..], 1), (&[7][..], 10)], Backend::best());
//!
//! let mut counts = Vec::new();
//! weighted.count_extensions(&[Term::of([0])], &mut counts);
//! assert_eq!(counts, [12, 11, 10]);
//! ```
//!
//! This crate knows nothing of files, seeds or learners.

mod coverage;
mod error;
mod log_score;
mod row_sums;
mod set_counts;
mod threads;
mod weighted;

pub use coverage::Coverage;
pub use error::Error;
pub use log_score::log_score;
pub use mdnf_core::Backend;
pub use row_sums::row_sums;
pub use set_counts::{MarkedRows, Run, SetCounts};
pub use weighted::WeightedRows;
