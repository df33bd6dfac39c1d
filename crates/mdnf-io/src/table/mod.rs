//! One entry for every format that holds examples.

mod arff;
mod arff_tokens;
#[cfg(feature = "arrow")]
pub(crate) mod arrow;
#[cfg(feature = "excel")]
mod excel;
mod libsvm;
#[cfg(feature = "parquet")]
mod parquet;
mod sparse;

use std::io::{Cursor, Read};
use std::path::Path;

use mdnf_table::cell::Typed;
pub use mdnf_table::{CATEGORY_LIMIT, CELL_LIMIT};
use mdnf_table::{Column, Table};

use crate::csv::{Delimited, Layout, Role};
use crate::dimacs::is_dnf;
use crate::pla::{is_pla, read_examples};
use crate::text::signature::{self, markup_format};
use crate::text::{Blocks, lines, words};
use crate::{COLUMN_LIMIT, CsvOptions, CsvReader, Error, ErrorKind, LineMap, Note, Schema, open};

/// The most rows in a table that is held whole. Learners number them in 32 bits.
pub const ROW_LIMIT: usize = u32::MAX as usize;

/// So many lines show whether a file is LIBSVM.
const TELLING_LINES: usize = 100;

/// The blocks of lines in a batch of ARFF or LIBSVM.
const BATCH_BLOCKS: usize = 8;

/// A table as a file holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct TableFile {
    /// The rows, in the file's order.
    pub table: Table,
    /// What was left out or assumed without being asked. The table has [notes](Table::notes) too.
    pub notes: Vec<Note>,
    /// Where each row is in the file. A row of a PLA's truth table is on no line, and gets 0. Parquet
    /// has no lines, so its rows are numbered from 1.
    pub lines: LineMap,
}

/// Reads delimited text, ARFF, LIBSVM or Espresso PLA, whichever the first bytes show it to be, and
/// Parquet or Excel with the features of those names.
///
/// The source is read once. Delimited zeros and ones cost what they do in [`read_csv`](crate::read_csv).
///
/// # Errors
/// If the file is malformed or ambiguous, has no rows, is past a limit, or lacks a column that
/// `options` asks for.
pub fn read_table(source: impl Read + Send, options: &CsvOptions) -> Result<TableFile, Error> {
    Opened::new(source, None, options)?.source(options)?.whole(options)
}

/// As [`read_table`] on what [`open`] gives, but a Parquet file is not copied into memory first.
///
/// # Errors
/// As those two.
pub fn read_table_at(path: impl AsRef<Path>, options: &CsvOptions) -> Result<TableFile, Error> {
    Opened::at(path.as_ref(), options)?.source(options)?.whole(options)
}

/// Reads the table at `path` a batch of rows at a time, in memory that does not grow with its length.
/// Only a PLA or a workbook is held whole. An error is the last item.
///
/// Give options [for a model](CsvOptions::for_model). Otherwise each batch is typed by its own cells.
///
/// # Errors
/// As [`read_table_at`].
pub fn read_batches(
    path: impl AsRef<Path>,
    options: &CsvOptions,
) -> Result<impl Iterator<Item = Result<TableFile, Error>>, Error> {
    let mut source = Some(Opened::at(path.as_ref(), options)?.source(options)?);
    Ok(std::iter::from_fn(move || {
        let batch = source.as_mut()?.read(options, Portion::Batch).transpose();
        source.take_if(|_| !matches!(batch, Some(Ok(_))));
        batch
    }))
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
    Ok(match Opened::new(source, None, options)? {
        Opened::Text(Format::Delimited, blocks) => {
            Streamed::Batches(CsvReader::from_blocks(blocks, options)?.into())
        }
        other => Streamed::Whole(other.source(options)?.whole(options)?.into()),
    })
}

/// How much of a table is wanted at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Portion {
    Whole,
    Batch,
}

/// The reader of one format.
pub(crate) trait Source {
    /// The next rows, or `None` at the end. A file with no rows is an error.
    fn read(&mut self, options: &CsvOptions, portion: Portion) -> Result<Option<TableFile>, Error>;

    fn whole(&mut self, options: &CsvOptions) -> Result<TableFile, Error> {
        let file = self.read(options, Portion::Whole)?.ok_or(ErrorKind::NoRows)?;
        if file.table.rows() == 0 { Err(ErrorKind::NoLabels.into()) } else { Ok(file) }
    }
}

impl Source for Option<TableFile> {
    fn read(&mut self, _: &CsvOptions, _: Portion) -> Result<Option<TableFile>, Error> {
        Ok(self.take())
    }
}

/// A file whose format is known.
enum Opened<'a> {
    Text(Format, Blocks<'a>),
    #[cfg(any(feature = "excel", feature = "parquet"))]
    Binary(Box<dyn Source>),
}

impl<'a> Opened<'a> {
    fn at(path: &Path, options: &CsvOptions) -> Result<Self, Error> {
        Self::new(
            open(path)?,
            Some(path).filter(|path| path.is_file() && *path != Path::new("-")),
            options,
        )
    }

    /// `path` is the same as `source`, if that is a file that can be opened again.
    #[cfg_attr(not(feature = "parquet"), expect(unused_variables))]
    fn new(
        mut source: impl Read + Send + 'a,
        path: Option<&Path>,
        options: &CsvOptions,
    ) -> Result<Self, Error> {
        let mut start = Vec::new();
        source.by_ref().take(signature::PARQUET.len() as u64).read_to_end(&mut start)?;
        #[cfg(feature = "parquet")]
        if start == signature::PARQUET {
            let store = match path {
                Some(path) => parquet::Store::File(path.into()),
                None => {
                    source.read_to_end(&mut start).map(|_| parquet::Store::Memory(start.into()))?
                }
            };
            return Ok(Self::Binary(Box::new(parquet::Parquet::new(store, options)?)));
        }
        #[cfg(feature = "excel")]
        if signature::WORKBOOKS.iter().any(|signature| start.starts_with(signature)) {
            source.read_to_end(&mut start)?;
            return Ok(Self::Binary(Box::new(Some(excel::read(&start, options)?))));
        }
        let mut blocks = Blocks::new(Cursor::new(start).chain(source))?;
        Ok(Self::Text(blocks.peek(Format::of)?, blocks))
    }

    fn source(self, options: &CsvOptions) -> Result<Box<dyn Source + 'a>, Error> {
        Ok(match self {
            Self::Text(Format::Delimited, blocks) => Box::new(Delimited::new(blocks, options)?),
            Self::Text(Format::Arff, blocks) => Box::new(arff::Arff::new(blocks)),
            Self::Text(Format::Libsvm, blocks) => Box::new(libsvm::Libsvm::new(blocks, options)),
            Self::Text(Format::Pla, blocks) => Box::new(Some(read_examples(blocks, options)?)),
            Self::Text(Format::Dnf, _) => return Err(ErrorKind::FormulaAsTable.into()),
            Self::Text(Format::Other(format), _) => {
                return Err(ErrorKind::OtherFormat(format).into());
            }
            #[cfg(any(feature = "excel", feature = "parquet"))]
            Self::Binary(source) => source,
        })
    }
}

/// Runs another library's reader of `format`, which may panic on a damaged file.
#[cfg(any(feature = "excel", feature = "parquet"))]
fn guarded<T, E: ToString>(
    format: &'static str,
    read: impl FnOnce() -> Result<T, E>,
) -> Result<T, ErrorKind> {
    let cause = match std::panic::catch_unwind(std::panic::AssertUnwindSafe(read)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => crate::printable(&error.to_string()),
        Err(_) => "it is damaged".into(),
    };
    Err(ErrorKind::Unreadable { format, cause })
}

enum Format {
    Delimited,
    Arff,
    Libsvm,
    Pla,
    Dnf,
    Other(&'static str),
}

impl Format {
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
        } else if let Some(format) = markup_format(text) {
            Self::Other(format)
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

/// The table of the columns that `layout` chose, less the rows that have no label. `take` is asked for
/// each column that is read, at most once.
pub(crate) fn assemble(
    layout: &Layout,
    mut schema: Schema,
    rows: usize,
    lines: LineMap,
    counts: Counts,
    mut take: impl FnMut(usize, &LineMap) -> Result<Typed, Error>,
) -> Result<TableFile, Error> {
    let mut builder = match counts {
        Counts::None => Table::builder(rows),
        Counts::Whole(counts) => Table::builder(rows).counts(counts),
        Counts::Weights(weights) => Table::builder(rows).weights(&weights),
    };
    for (name, &column) in std::mem::take(&mut schema.names).into_iter().zip(&layout.variables) {
        if layout.is_read(column) {
            builder = builder.column(name, take(column, &lines)?);
        } else if !layout.is_by_name {
            builder = builder.column(name, Column::Sparse(Vec::new()));
        }
    }
    if let Some((name, column)) = schema.target.take().zip(layout.column_of(Role::Target)) {
        builder = builder.target(name, take(column, &lines)?);
    }
    let table = builder.build().map_err(|error| match error.row() {
        Some(row) => ErrorKind::from(error).at(lines.line(row)),
        None => error.into(),
    })?;
    let (table, mut notes) = (layout.describe(table, &schema), schema.notes);
    let Some(kept) = table.labelled_rows() else { return Ok(TableFile { table, notes, lines }) };
    notes.push(Note::Unlabelled { rows: rows - kept.count_ones() });
    Ok(TableFile { table: table.select(&kept), notes, lines: lines.select(kept.ones()) })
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
