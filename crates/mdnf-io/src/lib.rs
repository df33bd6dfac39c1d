#![doc = include_str!("../README.md")]

mod csv;
mod dimacs;
mod drawing;
mod error;
mod fault_tree;
mod formats;
mod graph;
mod model;
mod output;
mod pla;
mod probabilities;
mod saving;
mod sql;
mod table;
mod text;

pub use csv::{
    COLUMN_LIMIT, CsvOptions, CsvReader, CsvWriter, Dataset, Decimal, LineMap, Note, Schema,
    Target, Variables, read_csv,
};
pub use dimacs::{NamedDnf, read_dnf, write_dnf};
pub use drawing::{write_html, write_svg};
pub use error::{Error, ErrorKind};
pub use fault_tree::{write_galileo, write_open_psa};
pub use formats::{Stored, read_model, read_stored};
pub use graph::{NumberedGraph, read_graph};
pub use model::{MODEL_VERSION, write_model};
pub use output::Output;
pub use pla::{EXPANSION_LIMIT, write_pla};
pub use probabilities::read_probabilities;
pub use saving::{Format, UnknownFormat, ending};
pub use sql::{Dialect, write_sql, write_sql_for};
#[cfg(feature = "arrow")]
pub use table::arrow::ArrowColumn;
pub use table::{
    CATEGORY_LIMIT, CELL_LIMIT, ROW_LIMIT, Streamed, TableFile, read_batches, read_table,
    read_table_at, stream_table,
};
pub use text::{
    LINE_LIMIT, UNZIPPED_LIMIT, UNZIPPED_RATIO_LIMIT, figure, open, printable, printable_json,
};
