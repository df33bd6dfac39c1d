//! The files of `mdnf`: labelled examples as 0/1 CSV, formulas as DIMACS-DNF, and graphs.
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
//! Every reader takes its bytes plain or gzipped, in UTF-8 or in UTF-16 with a byte-order mark.
//! [`open`] and [`Output`] turn paths into streams.
//!
//! This crate knows nothing of learners, and prints nothing.

mod csv;
mod dimacs;
mod error;
mod graph;
mod output;
mod text;

pub use csv::{
    COLUMN_LIMIT, CsvOptions, CsvReader, CsvWriter, Dataset, LineMap, Note, Schema, Target,
    Variables, read_csv,
};
pub use dimacs::{NamedDnf, read_dnf, write_dnf};
pub use error::{Error, ErrorKind};
pub use graph::{NumberedGraph, read_graph};
pub use output::Output;
pub use text::{LINE_LIMIT, open};
