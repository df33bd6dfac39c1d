use std::collections::VecDeque;
use std::io::Read;

use mdnf_core::{BitColumn, Columns, LINE_BITS, Rows, Sample, Var};
use mdnf_table::Table;
use rayon::prelude::*;

use super::head::Head;
use super::layout::{Layout, Role};
use super::parse::{Packed, Parser, Spellings};
use super::{CsvOptions, LineMap, Schema};
use crate::table::check_rows;
use crate::text::Blocks;
use crate::{Error, ErrorKind};

/// About how many words of packed rows make a batch.
const BATCH_WORDS: usize = 1 << 17;

/// A whole table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dataset {
    /// The rows, in the file's order.
    pub sample: Sample,
    /// What the columns were taken to be.
    pub schema: Schema,
    /// Where each row is in the file.
    pub lines: LineMap,
}

/// Reads a whole 0/1 table, in about twice the memory of the packed sample.
///
/// # Errors
/// If the text is not such a table, has no rows, or lacks a column that `options` asks for.
pub fn read_csv(source: impl Read + Send, options: &CsvOptions) -> Result<Dataset, Error> {
    let mut reader = CsvReader::new(source, options)?;
    let (mut batches, mut lines) = (Vec::new(), LineMap::default());
    reader.gather(&mut batches, &mut lines)?;
    let sample = Sample::concat(reader.schema.names.len(), &batches)?;
    Ok(Dataset { sample, schema: reader.schema, lines })
}

/// Reads a 0/1 table as an iterator of batches, in memory that does not grow with its length.
///
/// A batch is a sample and the lines of its rows. Batch sizes depend only on the table's width.
/// An error is the last item. Parsing runs on rayon's threads while the next text is read.
pub struct CsvReader<'a> {
    blocks: Blocks<'a>,
    schema: Schema,
    batcher: Batcher,
    // Text that is read but not parsed, and the buffers to read the next text into.
    unparsed: Vec<Vec<u8>>,
    spare: Vec<Vec<u8>>,
    ended: bool,
    // A failure to read that a failure to parse came before.
    later_fault: Option<ErrorKind>,
}

/// Where a reader stopped.
pub(super) struct Remainder<'a> {
    /// The text that is not parsed, which starts on `line`.
    pub(super) blocks: Blocks<'a>,
    pub(super) line: u64,
    pub(super) layout: Layout,
    pub(super) schema: Schema,
    pub(super) spellings: Spellings,
}

impl<'a> CsvReader<'a> {
    /// Reads the header, and settles what each column is for.
    ///
    /// # Errors
    /// If the file is empty, is not text, or lacks a column that `options` asks for.
    pub fn new(source: impl Read + Send + 'a, options: &CsvOptions) -> Result<Self, Error> {
        Self::from_blocks(Blocks::new(source)?, options)
    }

    pub(crate) fn from_blocks(mut blocks: Blocks<'a>, options: &CsvOptions) -> Result<Self, Error> {
        let (layout, schema) = Layout::new(Head::read(&mut blocks, options)?, options)?;
        let batcher = Batcher {
            pending: Packed { next_line: layout.head.body_line, ..Packed::default() },
            parser: Parser::new(layout, options.backend),
            ready: VecDeque::new(),
            any_rows: false,
        };
        Ok(Self {
            blocks,
            schema,
            batcher,
            unparsed: Vec::new(),
            spare: Vec::new(),
            ended: false,
            later_fault: None,
        })
    }

    /// Adds every batch up to the end or an error.
    pub(super) fn gather(
        &mut self,
        batches: &mut Vec<Sample>,
        lines: &mut LineMap,
    ) -> Result<(), Error> {
        let mut rows = batches.iter().map(Sample::rows).sum();
        for batch in self {
            let (sample, batch_lines) = batch?;
            lines.append(&batch_lines, rows, 0);
            rows += sample.rows();
            check_rows(rows)?;
            batches.push(sample);
        }
        Ok(())
    }

    /// After [`gather`](Self::gather), adds the rows before the block that failed, if one did.
    pub(super) fn into_remainder(
        mut self,
        batches: &mut Vec<Sample>,
        lines: &mut LineMap,
    ) -> Result<Remainder<'a>, Error> {
        if self.batcher.pending.rows > 0 {
            self.batcher.finish()?;
            self.gather(batches, lines)?;
        }
        self.blocks.put_back(self.unparsed, self.later_fault);
        let Batcher { parser, pending, .. } = self.batcher;
        let Packed { spellings, next_line: line, .. } = pending;
        Ok(Remainder {
            blocks: self.blocks,
            line,
            layout: parser.layout,
            schema: self.schema,
            spellings,
        })
    }

    /// Some of the rows that were read, as a table.
    pub(super) fn table(&self, sample: Sample) -> Result<Table, Error> {
        let (layout, spellings) = (&self.batcher.parser.layout, &self.batcher.pending.spellings);
        let Schema { names, target, .. } = &self.schema;
        let mut table = Table::from_sample(sample, names.clone(), target.clone())?;
        for (position, &column) in layout.variables.iter().enumerate() {
            spellings.of(column).into_iter().for_each(|words| table.spell_column(position, words));
        }
        if let Some(words) = layout.column_of(Role::Target).and_then(|column| spellings.of(column))
        {
            table.spell_labels(words);
        }
        Ok(layout.describe(table, &self.schema))
    }

    /// What the columns were taken to be.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Parses one round of blocks while reading the next.
    fn advance(&mut self) -> Result<(), Error> {
        let (read, parsed) = rayon::join(
            || read_round(&mut self.blocks, &mut self.spare),
            || self.batcher.add(&mut self.unparsed),
        );
        if parsed.is_err() {
            self.unparsed.append(&mut self.spare);
            self.later_fault = read.err();
            return parsed;
        }
        std::mem::swap(&mut self.unparsed, &mut self.spare);
        if let Err(kind) = read {
            // A damaged stream may have given wrong text, so only a long line waits its turn.
            if matches!(kind, ErrorKind::LineTooLong | ErrorKind::UnclosedQuote)
                && let Err(error) = self.batcher.add(&mut self.unparsed)
            {
                self.later_fault = Some(kind);
                return Err(error);
            }
            return Err(kind.before(self.batcher.pending.next_line));
        }
        self.ended = self.unparsed.is_empty();
        if self.ended { self.batcher.finish() } else { Ok(()) }
    }
}

impl Iterator for CsvReader<'_> {
    type Item = Result<(Sample, LineMap), Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.batcher.ready.is_empty() && !self.ended {
            if let Err(error) = self.advance() {
                self.ended = true;
                self.batcher.ready.push_back(Err(error));
            }
        }
        self.batcher.ready.pop_front()
    }
}

/// Leaves in `round` the blocks that were read: enough for every thread, or none at the end.
fn read_round(blocks: &mut Blocks, round: &mut Vec<Vec<u8>>) -> Result<(), ErrorKind> {
    round.resize_with(2 * rayon::current_num_threads(), Vec::new);
    for filled in 0..round.len() {
        let more = blocks.read(&mut round[filled]);
        if !matches!(more, Ok(true)) {
            round.truncate(filled);
            return more.map(drop);
        }
    }
    Ok(())
}

/// Gathers parsed rows into batches.
struct Batcher {
    parser: Parser,
    pending: Packed,
    ready: VecDeque<Result<(Sample, LineMap), Error>>,
    any_rows: bool,
}

impl Batcher {
    /// On an error, `blocks` keeps the block at fault and those after it.
    fn add(&mut self, blocks: &mut Vec<Vec<u8>>) -> Result<(), Error> {
        // An odd number of whole lines is what columns hold with no padding.
        let lines = BATCH_WORDS / LINE_BITS / self.parser.layout.row_words().max(1);
        let batch_rows = (lines | 1) * LINE_BITS;
        let parts: Vec<_> = blocks.par_iter().map(|block| self.parser.parse(block, 0)).collect();
        for (place, part) in parts.into_iter().enumerate() {
            // Only now is the block's first line known, so parse again to place the error.
            let part = part.or_else(|_| self.parser.parse(&blocks[place], self.pending.next_line));
            let part = part.inspect_err(|_| drop(blocks.drain(..place)))?;
            self.pending.append(&part);
            self.any_rows |= part.rows > 0;
            while self.pending.rows >= batch_rows {
                self.cut_batch(batch_rows)?;
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Error> {
        match self.pending.rows {
            0 if self.any_rows => Ok(()),
            0 => Err(ErrorKind::NoRows.into()),
            rows => self.cut_batch(rows),
        }
    }

    fn cut_batch(&mut self, rows: usize) -> Result<(), Error> {
        let (layout, pending) = (&self.parser.layout, &mut self.pending);
        let width = layout.row_words();
        let mut by_row = Rows::zeros(layout.bits, rows);
        for (row, words) in pending.words[..rows * width].chunks(width.max(1)).enumerate() {
            by_row.edit(row, |own| own.copy_from_slice(words));
        }
        pending.words.drain(..rows * width);
        pending.rows -= rows;

        let cells = by_row.to_columns(self.parser.backend);
        let mut inputs = Columns::zeros(layout.variable_bits.len(), rows);
        for (var, &bit) in Var::all(inputs.vars()).zip(&layout.variable_bits) {
            inputs.edit(var, |column| column.copy_from_slice(cells.column(bit)));
        }
        let labels = match layout.target_bit {
            Some(bit) => BitColumn::from_words(cells.column(bit), rows),
            None => BitColumn::zeros(rows),
        };
        let mut sample = Sample::new(inputs, labels)?;
        if layout.has_counts {
            sample = sample.with_counts(pending.counts.drain(..rows).collect())?;
        }
        self.ready.push_back(Ok((sample, pending.lines.take_first(rows))));
        Ok(())
    }
}
