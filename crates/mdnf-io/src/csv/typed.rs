//! Delimited text as a typed table: packed while the cells are 0/1, and by column from then on.

use std::collections::HashMap;

use itertools::Itertools;
use mdnf_core::{Sample, Var};
use mdnf_table::cell::{Expected, Fault, Raw, Reading, Text, Typed};
use mdnf_table::{Column, Kind, Order};
use rayon::prelude::*;

use super::cells::{Cells, Piece};
use super::layout::{Layout, Role};
use super::notes::{ends_in_total, lookalikes};
use super::parse::Spellings;
use super::reader::Remainder;
use super::{CsvOptions, CsvReader, Decimal, LineMap, Note, cell};
use crate::error::excerpt;
use crate::table::{Counts, Portion, Source, TableFile, assemble, check_rows};
use crate::text::{Blocks, Records};
use crate::{Error, ErrorKind};

/// Text is parsed in stretches of at least this many bytes a column, so that pieces are not tiny.
const STRETCH_BYTES_PER_COLUMN: usize = 256;

/// A reader of delimited text.
pub(crate) struct Delimited<'a> {
    /// Until a cell is met that is not 0/1.
    bits: Option<CsvReader<'a>>,
    /// From then on.
    texts: Option<Remainder<'a>>,
    any_rows: bool,
    /// The decimal mark that earlier batches showed.
    shown: Option<Decimal>,
    /// The order of day and month that they showed, by column.
    orders: HashMap<usize, Order>,
    /// The mark that they were taken to have, and the error if that was wrong.
    assumed: Option<(Decimal, Error)>,
}

impl<'a> Delimited<'a> {
    pub(crate) fn new(blocks: Blocks<'a>, options: &CsvOptions) -> Result<Self, Error> {
        let bits = Some(CsvReader::from_blocks(blocks, options)?);
        Ok(Self {
            bits,
            texts: None,
            any_rows: false,
            shown: None,
            orders: HashMap::new(),
            assumed: None,
        })
    }
}

impl Source for Delimited<'_> {
    fn read(&mut self, options: &CsvOptions, portion: Portion) -> Result<Option<TableFile>, Error> {
        let (mut batches, mut lines) = (Vec::new(), LineMap::default());
        let mut expected = options.expected.iter().flat_map(|expected| expected.columns.values());
        let takes_bits = options.types.is_empty()
            && options.missing.is_empty()
            && expected.all(Expected::takes_bits);
        if let Some(reader) = self.bits.as_mut().filter(|_| takes_bits) {
            let gathered = match portion {
                Portion::Whole => reader.gather(&mut batches, &mut lines),
                Portion::Batch => reader.next().transpose().map(|batch| {
                    let (sample, own): (Option<_>, Option<_>) = batch.unzip();
                    (batches, lines) = (Vec::from_iter(sample), own.unwrap_or_default());
                }),
            };
            match gathered {
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::NotABit { .. } | ErrorKind::BadCount { .. }
                    ) => {}
                Err(error) => return Err(error),
                Ok(()) if batches.is_empty() => return Ok(None),
                Ok(()) => {
                    let table =
                        reader.table(Sample::concat(reader.schema().names.len(), &batches)?)?;
                    return Ok(Some(TableFile {
                        table,
                        notes: reader.schema().notes.clone(),
                        lines,
                    }));
                }
            }
        }
        if let Some(reader) = self.bits.take() {
            self.texts = Some(reader.into_remainder(&mut batches, &mut lines)?);
        }
        let Some(rest) = &mut self.texts else { return Ok(None) };
        let (columns, rows) = gather(rest, batches, &mut lines, portion)?;
        let any_rows = std::mem::replace(&mut self.any_rows, true);
        match rows {
            0 if any_rows => Ok(None),
            0 => Err(ErrorKind::NoRows.into()),
            _ => self.settle(columns, rows, lines, options).map(Some),
        }
    }
}

/// The cells of each column, and the number of rows: those of `batches`, and then the next ones.
fn gather(
    Remainder { blocks, layout, spellings, line, .. }: &mut Remainder,
    batches: Vec<Sample>,
    lines: &mut LineMap,
    portion: Portion,
) -> Result<(Vec<Cells>, usize), Error> {
    let mut rows = batches.iter().map(Sample::rows).sum();
    let mut columns = unpack(batches, layout, spellings);
    let is_read = Vec::from_iter((0..columns.len()).map(|column| layout.is_read(column)));
    loop {
        let (texts, fault) = read_stretches(blocks, layout.head.columns);
        let parts: Vec<_> =
            texts.par_iter().map(|text| Stretch::parse(text, layout, &is_read, 0)).collect();
        for (part, text) in parts.into_iter().zip(&texts) {
            // Only now is the first line known, so parse again to place the error.
            let part = part.or_else(|_| Stretch::parse(text, layout, &is_read, *line))?;
            lines.append(&part.lines, rows, *line);
            (rows, *line) = (rows + part.rows, *line + part.next_line);
            check_rows(rows)?;
            columns.iter_mut().zip(part.pieces).for_each(|(cells, piece)| cells.push(piece));
        }
        match fault {
            Some(kind) => return Err(kind.before(*line)),
            None if texts.is_empty() || portion == Portion::Batch && rows > 0 => {
                return Ok((columns, rows));
            }
            None => {}
        }
    }
}

/// The rows that were read as 0/1, as the first cells of each column.
fn unpack(batches: Vec<Sample>, layout: &Layout, spellings: &Spellings) -> Vec<Cells> {
    let mut columns = Vec::from_iter(layout.roles.iter().map(|_| Cells::default()));
    let (target, count) = (layout.column_of(Role::Target), layout.column_of(Role::Count));
    for batch in batches {
        let inputs = Var::all(batch.vars()).map(|var| batch.inputs().column(var));
        let labels = target.map(|column| (column, batch.labels().words()));
        for (column, words) in layout.variables.iter().copied().zip(inputs).chain(labels) {
            columns[column].push(Piece::packed(words, batch.rows(), spellings.of(column)));
        }
        if let Some((column, counts)) = count.zip(batch.counts()) {
            let mut piece = Piece::default();
            counts.iter().for_each(|count| {
                piece.push(Text { bytes: count.to_string().as_bytes(), is_quoted: false })
            });
            columns[column].push(piece);
        }
    }
    columns
}

/// Enough text for every thread, and what stopped the reading, if not the end.
fn read_stretches(blocks: &mut Blocks, columns: usize) -> (Vec<Vec<u8>>, Option<ErrorKind>) {
    let (mut texts, mut block) = (Vec::<Vec<u8>>::new(), Vec::new());
    while texts.len() <= 2 * rayon::current_num_threads() {
        match (blocks.read(&mut block), texts.last_mut()) {
            (Ok(true), Some(last)) if last.len() < STRETCH_BYTES_PER_COLUMN * columns => {
                last.extend_from_slice(&block);
            }
            (Ok(true), _) => texts.push(std::mem::take(&mut block)),
            (ended, _) => return (texts, ended.err()),
        }
    }
    (texts, None)
}

/// Some rows, split into columns.
struct Stretch {
    pieces: Vec<Piece>,
    rows: usize,
    lines: LineMap,
    next_line: u64,
}

impl Stretch {
    fn parse(text: &[u8], layout: &Layout, is_read: &[bool], line: u64) -> Result<Self, Error> {
        let mut pieces = Vec::from_iter(layout.roles.iter().map(|_| Piece::default()));
        let mut records =
            Records::new(text, layout.head.delimiter, line).keeping_empty(layout.kept_width);
        let (mut rows, mut lines) = (0, LineMap::default());
        while let Some(record) = records.next()? {
            layout.head.check_width(&record).map_err(|kind| kind.at(record.line))?;
            for ((cell, piece), &is_read) in record.texts().zip(&mut pieces).zip(is_read) {
                if is_read {
                    piece.push(cell);
                }
            }
            lines.push(rows, record.line);
            rows += 1;
        }
        Ok(Self { pieces, rows, lines, next_line: records.line() })
    }
}

impl Delimited<'_> {
    /// Gives each column its type.
    fn settle(
        &mut self,
        columns: Vec<Cells>,
        rows: usize,
        lines: LineMap,
        options: &CsvOptions,
    ) -> Result<TableFile, Error> {
        let Remainder { layout, schema, .. } = self.texts.as_ref().expect("the cells are text");
        let mut schema = schema.clone();
        let quotes_tell = columns.iter().any(|cells| cells.iter().any(|text| !text.is_quoted));
        let read = |column: usize, decimal: Option<Decimal>| {
            let (cells, reading) = (&columns[column], layout.reading(column, options));
            let (name, decimal) = (layout.name(column, &schema), reading.decimal.or(decimal));
            let reading = Reading {
                name,
                decimal,
                quotes_tell,
                order: self.orders.get(&column).copied(),
                ..reading
            };
            match cells.digits() {
                Some(bits)
                    if matches!(reading.kind, None | Some(Kind::Flag | Kind::Number))
                        && reading.expected.is_none_or(Expected::takes_bits) =>
                {
                    reading.column(Raw::Plain(Column::Bits(bits)), rows)
                }
                _ => reading.texts(cells.iter(), rows),
            }
        };
        let first =
            (0..columns.len()).into_par_iter().map(|at| layout.is_read(at).then(|| read(at, None)));
        let first: Vec<_> = first.collect();
        let shown = first.iter().flatten().flatten().filter_map(|typed| typed.decimal);
        self.shown = shown.chain(self.shown).dedup().exactly_one().ok();
        if let Some((_, error)) =
            self.assumed.take_if(|assumed| self.shown.is_some_and(|shown| shown != assumed.0))
        {
            return Err(error);
        }
        let second = first.into_par_iter().enumerate().map(|(column, first)| match first {
            Some(Err(fault @ Fault::AmbiguousNumber { .. })) => {
                let mark = self.shown.or_else(|| usual_mark(layout, column, &fault));
                (Some(read(column, mark)), mark.zip(Some(fault)).filter(|_| self.shown.is_none()))
            }
            settled => (settled, None),
        });
        let mut typed = Vec::with_capacity(columns.len());
        for (column, (own, assumed)) in second.collect::<Vec<_>>().into_iter().enumerate() {
            let own = own.transpose().map_err(|fault| layout.blame(fault, column, &lines))?;
            if let Some((mark, fault)) = assumed {
                self.assumed = Some((mark, layout.blame(fault, column, &lines)));
            }
            if let (Some(Column::Categories(words)), None) =
                (own.as_ref().map(|own| &own.column), &options.expected)
            {
                let lines = lookalikes(words).map(|rows| rows.map(|row| lines.line(row)));
                schema
                    .notes
                    .extend(lines.map(|lines| Note::Lookalikes { position: column + 1, lines }));
            }
            self.orders.extend(own.as_ref().and_then(Typed::order).map(|order| (column, order)));
            typed.push(own);
        }
        if options.expected.is_none() && ends_in_total(&columns[0]) {
            schema.notes.insert(0, Note::TotalRow { line: lines.line(rows - 1) });
        }
        let counts = match layout.column_of(Role::Count) {
            Some(column) => counts(layout, column, &columns[column], typed[column].take(), &lines)?,
            None => Counts::None,
        };
        drop(columns);
        let take = |column: usize, _: &LineMap| {
            Ok(typed[column].take().expect("each column has one role"))
        };
        assemble(layout, schema, rows, lines, counts, take)
    }
}

/// The mark in a cell such as `1.234`, where nothing else in the file shows it.
fn usual_mark(layout: &Layout, column: usize, fault: &Fault) -> Option<Decimal> {
    let has_comma = matches!(fault, Fault::AmbiguousNumber { found, .. } if found.contains(','));
    match (layout.roles[column], layout.head.delimiter, has_comma) {
        (Role::Count, ..) | (_, b';', false) => None,
        (_, b';', true) => Some(Decimal::Comma),
        (_, _, false) => Some(Decimal::Point),
        (_, _, true) => None,
    }
}

fn counts(
    layout: &Layout,
    column: usize,
    cells: &Cells,
    typed: Option<Typed>,
    lines: &LineMap,
) -> Result<Counts, Error> {
    let texts = || cells.iter().map(|text| text.bytes.trim_ascii());
    if let Some(counts) = texts().map(cell::count).collect() {
        return Ok(Counts::Whole(counts));
    }
    let is_weight = |number: &f64| (0.0..i64::MAX as f64).contains(number);
    let row = match typed.map(|typed| typed.column) {
        Some(Column::Numbers(weights)) => match weights.iter().position(|w| !is_weight(w)) {
            None => return Ok(Counts::Weights(weights)),
            row => row,
        },
        _ => texts().position(|text| {
            cell::count(text).is_none()
                && str::from_utf8(text).ok().and_then(|text| Decimal::Point.parse(text)).is_none()
        }),
    };
    let row = row.unwrap_or(0);
    let found = texts().nth(row).map(excerpt).unwrap_or_default();
    let (position, name) = (column + 1, layout.head.name(column));
    Err(ErrorKind::BadCount { position, name, found }.at(lines.line(row)))
}
