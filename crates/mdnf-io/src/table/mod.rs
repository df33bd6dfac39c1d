//! One entry for every format that holds examples.

mod arff;
mod arff_tokens;
mod libsvm;
mod sparse;

use std::io::Read;

use mdnf_table::{Column, Table};

use crate::csv::{Layout, Role, read_delimited};
use crate::dimacs::is_dnf;
use crate::pla::{is_pla, read_examples};
use crate::text::{Blocks, lines, words};
use crate::{COLUMN_LIMIT, CsvOptions, CsvReader, Error, ErrorKind, LineMap, Note, Schema};

/// The most rows in a table that is held whole. Learners number them in 32 bits.
pub const ROW_LIMIT: usize = u32::MAX as usize;

/// The most distinct words in a column.
pub const CATEGORY_LIMIT: usize = 1 << 24;

/// The most cells that a sparse file or a PLA may stand for: 4 GiB at a bit each.
pub const CELL_LIMIT: usize = 1 << 35;

/// So many lines show whether a file is LIBSVM.
const TELLING_LINES: usize = 100;

/// A table as a file holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct TableFile {
    /// The rows, in the file's order.
    pub table: Table,
    /// What was left out or assumed without being asked.
    pub notes: Vec<Note>,
    /// Where each row is in the file. A row of a PLA's truth table is on no line, and gets 0.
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
    let mut blocks = Blocks::new(source)?;
    blocks.peek(Format::of)?.read(blocks, options)
}

/// A table that is read as late as its format allows.
pub enum Streamed<'a> {
    /// Delimited text, which must hold zeros and ones.
    Batches(Box<CsvReader<'a>>),
    /// Any other format.
    Whole(Box<TableFile>),
}

/// As [`read_table`], but leaves the rows of delimited text to be read a batch at a time.
///
/// # Errors
/// As [`read_table`], or [`CsvReader::new`] for delimited text.
pub fn stream_table<'a>(
    source: impl Read + Send + 'a,
    options: &CsvOptions,
) -> Result<Streamed<'a>, Error> {
    let mut blocks = Blocks::new(source)?;
    Ok(match blocks.peek(Format::of)? {
        Format::Delimited => Streamed::Batches(CsvReader::from_blocks(blocks, options)?.into()),
        format => Streamed::Whole(format.read(blocks, options)?.into()),
    })
}

enum Format {
    Delimited,
    Arff,
    Libsvm,
    Pla,
    Dnf,
}

impl Format {
    fn read(self, blocks: Blocks, options: &CsvOptions) -> Result<TableFile, Error> {
        match self {
            Self::Delimited => read_delimited(blocks, options),
            Self::Arff => arff::read(blocks, options),
            Self::Libsvm => libsvm::read(blocks, options),
            Self::Pla => read_examples(blocks, options),
            Self::Dnf => Err(ErrorKind::FormulaAsTable.into()),
        }
    }

    fn of(text: &[u8]) -> Self {
        let is_content = |line: &&[u8]| !matches!(line.trim_ascii(), [] | [b'%' | b'#', ..]);
        let content = || lines(text).filter(is_content).take(TELLING_LINES);
        let first_word = content().flat_map(words).next().unwrap_or_default();
        let has_features = || content().map_while(libsvm::has_features).any(|has| has);
        if [&b"@relation"[..], b"@attribute"]
            .iter()
            .any(|word| first_word.eq_ignore_ascii_case(word))
        {
            Self::Arff
        } else if is_pla(text) {
            Self::Pla
        } else if is_dnf(text) {
            Self::Dnf
        } else if has_features() {
            Self::Libsvm
        } else {
            Self::Delimited
        }
    }
}

/// Refuses a table that is too large, before it is built.
pub(crate) fn check_size(rows: usize, columns: usize) -> Result<(), ErrorKind> {
    if columns > COLUMN_LIMIT {
        Err(ErrorKind::TooManyColumns)
    } else if rows.saturating_mul(columns) > CELL_LIMIT {
        Err(ErrorKind::TooManyCells)
    } else {
        check_rows(rows)
    }
}

pub(crate) fn check_rows(rows: usize) -> Result<(), ErrorKind> {
    if rows > ROW_LIMIT { Err(ErrorKind::TooManyRows) } else { Ok(()) }
}

/// How many examples each row stands for.
pub(crate) enum Counts {
    None,
    Whole(Vec<u64>),
    Weights(Vec<f64>),
}

impl Counts {
    /// The `numbers` in the count column, if there is one.
    fn from_column(layout: &Layout, numbers: impl FnOnce(usize) -> Vec<f64>) -> Self {
        layout.column_of(Role::Count).map(numbers).map_or(Self::None, Self::Weights)
    }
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
    let table =
        builder.build()?.named(schema.has_header).with_target_position(layout.target_position());
    Ok(TableFile { table, notes: schema.notes, lines })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_past_the_limit_are_refused() {
        assert!(check_size(ROW_LIMIT, 1).is_ok());
        assert!(matches!(check_size(ROW_LIMIT + 1, 1), Err(ErrorKind::TooManyRows)));
    }
}
