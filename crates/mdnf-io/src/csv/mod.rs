//! Delimited tables.
//!
//! `head` works out how a file is written, `layout` what each column is for, `parse` packs a block
//! of rows (the clean ones through `clean_row`), and `reader` turns those into samples. At the
//! first cell that is not 0/1, `typed` takes over: it gathers `cells`, and `infer` gives them a type.

mod cell;
mod cells;
mod clean_row;
mod head;
mod header;
mod infer;
mod layout;
mod line_map;
mod number;
mod options;
mod parse;
mod reader;
mod schema;
mod typed;
mod writer;

pub(crate) use layout::{Layout, Role};
pub use line_map::LineMap;
pub use number::Decimal;
pub use options::{CsvOptions, Target, Variables};
pub use reader::{CsvReader, Dataset, read_csv};
pub use schema::{Note, Schema};
pub(crate) use typed::read_delimited;
pub use writer::CsvWriter;

/// The most columns in a table.
pub const COLUMN_LIMIT: usize = 1 << 22;
