//! One entry for every format that holds examples.

use std::io::Read;

use mdnf_table::{Column, Table};

use crate::csv::{Layout, Role, read_delimited};
use crate::text::Blocks;
use crate::{CsvOptions, Error, LineMap, Note, Schema};

/// The most distinct words in a column.
pub const CATEGORY_LIMIT: usize = 1 << 24;

/// A table as a file holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct TableFile {
    /// The rows, in the file's order.
    pub table: Table,
    /// What was left out or assumed without being asked.
    pub notes: Vec<Note>,
    /// Where each row is in the file.
    pub lines: LineMap,
}

/// Reads delimited text, ARFF, LIBSVM or Espresso PLA, whichever the first lines show it to be.
///
/// The source is read once. Delimited zeros and ones cost what they do in [`read_csv`](crate::read_csv).
///
/// # Errors
/// If the text is malformed or ambiguous, has no rows, is past a limit, or lacks a column that
/// `options` asks for.
pub fn read_table(source: impl Read + Send, options: &CsvOptions) -> Result<TableFile, Error> {
    read_delimited(Blocks::new(source)?, options)
}

/// How many examples each row stands for.
pub(crate) enum Counts {
    None,
    Whole(Vec<u64>),
    Weights(Vec<f64>),
}

/// The table of the columns that `layout` chose. `take` is asked for each at most once.
pub(crate) fn assemble(
    layout: &Layout,
    schema: Schema,
    rows: usize,
    lines: LineMap,
    counts: Counts,
    mut take: impl FnMut(usize) -> Column,
) -> Result<TableFile, Error> {
    let mut builder = match counts {
        Counts::None => Table::builder(rows),
        Counts::Whole(counts) => Table::builder(rows).counts(counts),
        Counts::Weights(weights) => Table::builder(rows).weights(&weights),
    };
    for (name, &column) in schema.names.into_iter().zip(&layout.variables) {
        builder = builder.column(name, take(column));
    }
    if let Some((name, column)) = schema.target.zip(layout.column_of(Role::Target)) {
        builder = builder.target(name, take(column));
    }
    Ok(TableFile { table: builder.build()?.named(schema.has_header), notes: schema.notes, lines })
}
