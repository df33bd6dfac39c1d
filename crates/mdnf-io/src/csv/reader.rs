use std::collections::VecDeque;
use std::io::Read;

use mdnf_core::{BitColumn, Columns, LINE_BITS, Rows, Sample, Var};
use rayon::prelude::*;

use super::head::Head;
use super::layout::Layout;
use super::parse::{Packed, Parser};
use super::{CsvOptions, LineMap, Schema};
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
    let (mut batches, mut lines, mut rows) = (Vec::new(), LineMap::default(), 0);
    for batch in &mut reader {
        let (sample, batch_lines) = batch?;
        lines.append(&batch_lines, rows, 0);
        rows += sample.rows();
        batches.push(sample);
    }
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
}

impl<'a> CsvReader<'a> {
    /// Reads the header, and settles what each column is for.
    ///
    /// # Errors
    /// If the file is empty, is not text, or lacks a column that `options` asks for.
    pub fn new(source: impl Read + Send + 'a, options: &CsvOptions) -> Result<Self, Error> {
        let mut blocks = Blocks::new(source)?;
        let (layout, schema) = Layout::new(Head::read(&mut blocks, options)?, options)?;
        let batcher = Batcher {
            pending: Packed { next_line: layout.head.body_line, ..Packed::default() },
            parser: Parser::new(layout, options.backend),
            ready: VecDeque::new(),
            any_rows: false,
        };
        Ok(Self { blocks, schema, batcher, unparsed: Vec::new(), spare: Vec::new(), ended: false })
    }

    /// What the columns were taken to be.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Parses one round of blocks while reading the next.
    fn advance(&mut self) -> Result<(), Error> {
        let (read, parsed) = rayon::join(
            || read_round(&mut self.blocks, &mut self.spare),
            || self.batcher.add(&self.unparsed),
        );
        parsed?;
        std::mem::swap(&mut self.unparsed, &mut self.spare);
        if let Err(kind) = read {
            // A damaged stream may have given wrong text, so only a long line waits its turn.
            if matches!(kind, ErrorKind::LineTooLong | ErrorKind::UnclosedQuote) {
                self.batcher.add(&self.unparsed)?;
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
    fn add(&mut self, blocks: &[Vec<u8>]) -> Result<(), Error> {
        // An odd number of whole lines is what columns hold with no padding.
        let lines = BATCH_WORDS / LINE_BITS / self.parser.layout.row_words().max(1);
        let batch_rows = (lines | 1) * LINE_BITS;
        let parts: Vec<_> = blocks.par_iter().map(|block| self.parser.parse(block, 0)).collect();
        for (part, block) in parts.into_iter().zip(blocks) {
            // Only now is the block's first line known, so parse again to place the error.
            let part = part.or_else(|_| self.parser.parse(block, self.pending.next_line))?;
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
