//! Typed tables, the conditions that turn them into bit columns, and the named model that predicts
//! on raw rows.
//!
//! ```
//! use mdnf_core::{Dnf, Term};
//! use mdnf_table::{Classes, Column, Encoding, Evidence, Table};
//!
//! let table = Table::builder(3)
//!     .column("age", Column::Numbers(vec![25.0, f64::NAN, 61.0]))
//!     .target("bought", Column::Bits([false, false, true].into_iter().collect()))
//!     .build()?;
//! let encoding = Encoding::new(&table, Classes::bits("bought"), false)?;
//! assert_eq!(encoding.names(), ["age >= 40", "age is missing"]);
//!
//! // A learner would find this in `encoding.sample()`.
//! let formula = Dnf::new(2, vec![Term::of([0])])?.into();
//! let model = encoding.model(&formula, &[Evidence::default()], Evidence::default());
//! assert_eq!(model.score(&table)?.accuracy(), 1.0);
//! # Ok::<(), mdnf_table::Error>(())
//! ```
//!
//! This crate knows nothing of files or learners.

mod classes;
mod column;
mod condition;
mod confusion;
mod cover;
mod encoding;
mod error;
mod merge;
mod model;
mod propose;
mod row_names;
mod select;
mod table;
mod thresholds;
mod weights;

pub use classes::Classes;
pub use column::{Categories, Column, Spelling, flag};
pub use condition::{Condition, Test, Value};
pub use confusion::Confusion;
pub use encoding::Encoding;
pub use error::Error;
pub use model::{Evidence, Heading, Model, Rule};
pub use propose::Note;
pub use table::{Table, TableBuilder};
