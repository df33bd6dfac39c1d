#![doc = include_str!("../README.md")]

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
pub use table::{
    CATEGORY_LIMIT, CELL_LIMIT, ROW_LIMIT, Streamed, TableFile, read_table, stream_table,
};
pub use text::{LINE_LIMIT, UNZIPPED_LIMIT, UNZIPPED_RATIO_LIMIT, open, printable, printable_json};
