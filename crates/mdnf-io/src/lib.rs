//! The files of `mdnf`: tables of examples, formulas and graphs.
//!
//! ```
//! use mdnf_io::{CsvOptions, read_csv, read_dnf};
//!
//! let data = read_csv("pump,valve,failed\n1,1,1\n1,0,0\n".as_bytes(), &CsvOptions::default())?;
//! assert_eq!(data.schema.names, ["pump", "valve"]);
//!
//! let formula = read_dnf("p dnf 2 1\n1 2 0\n".as_bytes())?.formula;
//! assert_eq!(&formula.evaluate_all(data.sample.inputs()), data.sample.labels());
//! # Ok::<(), mdnf_io::Error>(())
//! ```
//!
//! [`read_table`] reads typed columns in any format; [`CsvReader`] streams zeros and ones.
//! Every reader takes its bytes plain or gzipped, in UTF-8 or in UTF-16 with a byte-order mark.
//! [`open`] and [`Output`] turn paths into streams.
//!
//! This crate knows nothing of learners, and prints nothing.

mod csv;
mod dimacs;
mod error;
mod graph;
mod model;
mod output;
mod pla;
mod sql;
mod table;
mod text;

pub use csv::{
    COLUMN_LIMIT, CsvOptions, CsvReader, CsvWriter, Dataset, Decimal, LineMap, Note, Schema,
    Target, Variables, read_csv,
};
pub use dimacs::{NamedDnf, read_dnf, write_dnf};
pub use error::{Error, ErrorKind};
pub use graph::{NumberedGraph, read_graph};
pub use model::{MODEL_VERSION, read_model, write_model};
pub use output::Output;
pub use pla::{EXPANSION_LIMIT, write_pla};
pub use sql::write_sql;
pub use table::{CATEGORY_LIMIT, CELL_LIMIT, Streamed, TableFile, read_table, stream_table};
pub use text::{LINE_LIMIT, open};
