//! Delimited tables.
//!
//! `head` works out how a file is written, `layout` what each column is for, `parse` packs a block
//! of rows (the clean ones through `clean_row`), and `reader` turns those into samples. At the
//! first cell that is not 0/1, `typed` takes over: it gathers `cells`, which `mdnf-table` gives a type.

mod cell;
mod cells;
mod chooser;
mod clean_row;
mod head;
mod header;
mod layout;
mod line_map;
mod notes;
mod options;
mod parse;
mod reader;
mod schema;
mod typed;
mod writer;

pub(crate) use layout::{Layout, Role};
pub use line_map::LineMap;
pub use mdnf_table::cell::Decimal;
pub use options::{CsvOptions, Target, Variables};
pub use reader::{CsvReader, Dataset, read_csv};
pub use schema::{Note, Schema};
pub(crate) use typed::Delimited;
pub use writer::CsvWriter;

/// The most columns in a table.
pub const COLUMN_LIMIT: usize = 1 << 22;
