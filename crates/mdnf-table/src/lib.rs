//! Typed tables: flags, numbers and categories, with missing values.
//!
//! ```
//! use mdnf_table::{Column, Table};
//!
//! let table = Table::builder(3)
//!     .column("age", Column::Numbers(vec![25.0, f64::NAN, 61.0]))
//!     .column("colour", Column::Categories([Some("red"), None, Some("blue")].into_iter().collect()))
//!     .target("bought", Column::Bits([false, false, true].into_iter().collect()))
//!     .build()?;
//! assert_eq!(table.names(), ["age", "colour"]);
//! # Ok::<(), mdnf_table::Error>(())
//! ```
//!
//! This crate knows nothing of files or learners.

mod column;
mod error;
mod table;
mod weights;

pub use column::{Categories, Column, Spelling, flag};
pub use error::Error;
pub use table::{Table, TableBuilder};
