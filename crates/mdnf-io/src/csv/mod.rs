//! Tables of zeros and ones.
//!
//! `head` works out how a file is written, `layout` what each column is for, `parse` packs a block
//! of rows (the clean ones through `clean_row`), and `reader` turns those into samples.

mod cell;
mod clean_row;
mod head;
mod layout;
mod line_map;
mod options;
mod parse;
mod reader;
mod writer;

pub use layout::{Note, Schema};
pub use line_map::LineMap;
pub use options::{CsvOptions, Target, Variables};
pub use reader::{CsvReader, Dataset, read_csv};
pub use writer::CsvWriter;

/// The most columns in a table.
pub const COLUMN_LIMIT: usize = 1 << 22;
