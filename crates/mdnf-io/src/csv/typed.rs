//! Delimited text as a typed table: packed while the cells are 0/1, and by column from then on.

use std::collections::HashSet;

use itertools::Itertools;
use mdnf_core::{Sample, Var};
use mdnf_table::{Column, Table};
use rayon::prelude::*;

use super::cells::{Cells, Piece};
use super::infer::{Fault, Reading, lookalikes};
use super::layout::{Layout, Role};
use super::parse::Spellings;
use super::reader::Remainder;
use super::{CsvOptions, CsvReader, Decimal, LineMap, Note, Schema, Variables, cell};
use crate::error::excerpt;
use crate::table::{Counts, TableFile, assemble, check_rows};
use crate::text::{Blocks, Records};
use crate::{Error, ErrorKind};

/// Text is parsed in stretches of at least this many bytes a column, so that pieces are not tiny.
const STRETCH_BYTES_PER_COLUMN: usize = 256;

pub(crate) fn read_delimited(blocks: Blocks, options: &CsvOptions) -> Result<TableFile, Error> {
    let mut reader = CsvReader::from_blocks(blocks, options)?;
    let (mut batches, mut lines) = (Vec::new(), LineMap::default());
    match reader.gather(&mut batches, &mut lines) {
        Err(error)
            if matches!(error.kind(), ErrorKind::NotABit { .. } | ErrorKind::BadCount { .. }) =>
        {
            let rest = reader.into_remainder(&mut batches, &mut lines)?;
            return read_remainder(rest, batches, lines, options);
        }
        other => other?,
    }
    let Remainder { layout, schema, spellings, .. } =
        reader.into_remainder(&mut batches, &mut lines)?;
    let sample = Sample::concat(schema.names.len(), &batches)?;
    let mut table = Table::from_sample(sample, schema.names, schema.target)?
        .named(schema.has_header)
        .with_target_position(layout.target_position());
    for (position, &column) in layout.variables.iter().enumerate() {
        spellings.of(column).into_iter().for_each(|words| table.spell_column(position, words));
    }
    if let Some(words) = layout.column_of(Role::Target).and_then(|column| spellings.of(column)) {
        table.spell_labels(words);
    }
    Ok(TableFile { table, notes: schema.notes, lines })
}

fn read_remainder(
    rest: Remainder,
    batches: Vec<Sample>,
    mut lines: LineMap,
    options: &CsvOptions,
) -> Result<TableFile, Error> {
    let Remainder { mut blocks, layout, mut schema, spellings, mut line } = rest;
    let mut rows = batches.iter().map(Sample::rows).sum();
    let mut columns = unpack(batches, &layout, &spellings);
    loop {
        let (texts, fault) = read_stretches(&mut blocks, layout.head.columns);
        let parts: Vec<_> = texts.par_iter().map(|text| Stretch::parse(text, &layout, 0)).collect();
        for (part, text) in parts.into_iter().zip(&texts) {
            // Only now is the first line known, so parse again to place the error.
            let part = part.or_else(|_| Stretch::parse(text, &layout, line))?;
            lines.append(&part.lines, rows, line);
            (rows, line) = (rows + part.rows, line + part.next_line);
            check_rows(rows)?;
            columns.iter_mut().zip(part.pieces).for_each(|(cells, piece)| cells.push(piece));
        }
        match fault {
            Some(kind) => return Err(kind.before(line)),
            None if texts.is_empty() => break,
            None => {}
        }
    }
    let is_total = |cell: &[u8]| cell::spells(cell, &["total", "totals", "grand total", "sum"]);
    if columns[0].last().is_some_and(is_total)
        && columns[0].iter().filter(|c| is_total(c)).count() == 1
    {
        schema.notes.push(Note::TotalRow { line: lines.line(rows - 1) });
    }
    let typer = Typer { layout: &layout, lines: &lines, options };
    let (mut typed, counts) = typer.settle(&columns, &mut schema)?;
    drop(columns);
    let take = |column: usize| typed[column].take().expect("each column has one role");
    assemble(&layout, schema, rows, lines, counts, take)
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
            counts.iter().for_each(|count| piece.push(count.to_string().as_bytes()));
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
    fn parse(text: &[u8], layout: &Layout, line: u64) -> Result<Self, Error> {
        let mut pieces = Vec::from_iter(layout.roles.iter().map(|_| Piece::default()));
        let mut records = Records::new(text, layout.head.delimiter, line);
        let (mut rows, mut lines) = (0, LineMap::default());
        while let Some(record) = records.next()? {
            layout.head.check_width(&record).map_err(|kind| kind.at(record.line))?;
            for ((cell, piece), &role) in record.cells().zip(&mut pieces).zip(&layout.roles) {
                if role != Role::Ignored {
                    piece.push(cell);
                }
            }
            lines.push(rows, record.line);
            rows += 1;
        }
        Ok(Self { pieces, rows, lines, next_line: records.line() })
    }
}

/// Gives each column its type.
struct Typer<'a> {
    layout: &'a Layout,
    lines: &'a LineMap,
    options: &'a CsvOptions,
}

impl Typer<'_> {
    fn settle(
        &self,
        columns: &[Cells],
        schema: &mut Schema,
    ) -> Result<(Vec<Option<Column>>, Counts), Error> {
        let as_words = self.word_columns(schema);
        let read = |(column, cells)| Reading::of(cells, as_words.contains(&column));
        let readings: Vec<_> = columns.par_iter().enumerate().map(read).collect();
        let shown = readings.iter().filter_map(|reading| match reading {
            Ok(Reading::Certain(_, mark)) => *mark,
            _ => None,
        });
        let mark = self.options.decimal.or(shown.dedup().exactly_one().ok());
        let mut typed = Vec::with_capacity(columns.len());
        for (column, (reading, cells)) in readings.into_iter().zip(columns).enumerate() {
            let (position, name) = (column + 1, self.layout.head.name(column));
            typed.push(Some(match reading {
                Ok(Reading::Certain(typed, _)) => typed,
                Ok(Reading::Either { point, comma, row }) => {
                    let found = cells.iter().nth(row).map(excerpt).unwrap_or_default();
                    match mark.or(self.usual_mark(column, &found)) {
                        Some(Decimal::Point) => Column::Numbers(point),
                        Some(Decimal::Comma) => Column::Numbers(comma),
                        None => {
                            let kind = ErrorKind::AmbiguousNumber { position, name, found };
                            return Err(kind.at(self.lines.line(row)));
                        }
                    }
                }
                Ok(Reading::Words { words, stray }) => {
                    let note =
                        |row| Note::WordAmongNumbers { position, line: self.lines.line(row) };
                    schema.notes.extend(stray.map(note));
                    let lines = lookalikes(&words).map(|rows| rows.map(|row| self.lines.line(row)));
                    schema.notes.extend(lines.map(|lines| Note::Lookalikes { position, lines }));
                    Column::Categories(words)
                }
                Err(Fault::NotUtf8 { row }) => {
                    return Err(ErrorKind::NotUtf8.at(self.lines.line(row)));
                }
                Err(Fault::TooManyCategories) => {
                    return Err(ErrorKind::TooManyCategories { position, name }.into());
                }
            }));
        }
        let counts = match self.layout.column_of(Role::Count) {
            Some(column) => self.counts(column, &columns[column], typed[column].take())?,
            None => Counts::None,
        };
        Ok((typed, counts))
    }

    /// The columns that a model knows to hold words.
    fn word_columns(&self, schema: &Schema) -> HashSet<usize> {
        let names = match &self.options.variables {
            Variables::Named(names) if !schema.has_header => names,
            _ => &schema.names,
        };
        let wanted: HashSet<_> = self.options.words.iter().collect();
        let columns = names.iter().zip(&self.layout.variables);
        columns.filter(|(name, _)| wanted.contains(name)).map(|(_, &column)| column).collect()
    }

    /// The mark in a cell such as `1.234`, where nothing else in the file shows it.
    fn usual_mark(&self, column: usize, cell: &str) -> Option<Decimal> {
        match (self.layout.roles[column], self.layout.head.delimiter, cell.contains(',')) {
            (Role::Count, ..) | (_, b';', false) => None,
            (_, b';', true) => Some(Decimal::Comma),
            (_, _, false) => Some(Decimal::Point),
            (_, _, true) => None,
        }
    }

    fn counts(&self, column: usize, cells: &Cells, typed: Option<Column>) -> Result<Counts, Error> {
        if let Some(counts) = cells.iter().map(cell::count).collect() {
            return Ok(Counts::Whole(counts));
        }
        let is_weight = |number: &f64| (0.0..i64::MAX as f64).contains(number);
        let row = match typed {
            Some(Column::Numbers(weights)) => match weights.iter().position(|w| !is_weight(w)) {
                None => return Ok(Counts::Weights(weights)),
                row => row,
            },
            _ => cells.iter().position(|text| Decimal::Point.parse(text).is_none()),
        };
        let row = row.unwrap_or(0);
        let found = cells.iter().nth(row).map(excerpt).unwrap_or_default();
        let (position, name) = (column + 1, self.layout.head.name(column));
        Err(ErrorKind::BadCount { position, name, found }.at(self.lines.line(row)))
    }
}
