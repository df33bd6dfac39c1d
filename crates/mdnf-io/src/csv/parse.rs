use fearless_simd::{Simd, dispatch};
use mdnf_core::Backend;

use super::clean_row::CleanRow;
use super::layout::{Layout, Role};
use super::{LineMap, cell};
use crate::error::excerpt;
use crate::text::{Record, Records};
use crate::{Error, ErrorKind};

/// Rows with their 0/1 cells packed in the file's order, each into whole words.
#[derive(Default)]
pub(super) struct Packed {
    pub(super) rows: usize,
    pub(super) words: Vec<u64>,
    /// Empty without a count column.
    pub(super) counts: Vec<u64>,
    pub(super) lines: LineMap,
    /// The line after the last that was read.
    pub(super) next_line: u64,
}

impl Packed {
    /// Adds a part whose lines were counted from zero.
    pub(super) fn append(&mut self, part: &Self) {
        self.words.extend_from_slice(&part.words);
        self.counts.extend_from_slice(&part.counts);
        self.lines.append(&part.lines, self.rows, self.next_line);
        self.rows += part.rows;
        self.next_line += part.next_line;
    }
}

/// Packs blocks of text.
pub(super) struct Parser {
    pub(super) layout: Layout,
    pub(super) backend: Backend,
    clean: Option<CleanRow>,
}

impl Parser {
    pub(super) fn new(layout: Layout, backend: Backend) -> Self {
        Self { clean: CleanRow::new(&layout), layout, backend }
    }

    /// The rows of a block that starts on `line`.
    pub(super) fn parse(&self, block: &[u8], line: u64) -> Result<Packed, Error> {
        let records = Records::new(block, self.layout.head.delimiter, line);
        dispatch!(self.backend.level(), simd => self.parse_with(simd, records))
    }

    #[inline(always)]
    fn parse_with<S: Simd>(&self, simd: S, mut records: Records) -> Result<Packed, Error> {
        let width = self.layout.row_words();
        // A cell takes two bytes or more, and a last, short row may be tried as well.
        let most_rows = records.rest().len() / (2 * self.layout.bits).max(1) + 1;
        let mut packed = Packed { words: vec![0; most_rows * width], ..Packed::default() };
        loop {
            let row = &mut packed.words[packed.rows * width..][..width];
            let (line, count);
            if let Some(clean) = &self.clean
                && let Some(found) = clean.read(simd, records.rest(), row)
            {
                (line, count) = (records.line(), found.1);
                records.skip_line(found.0);
            } else if let Some(record) = records.next()? {
                line = record.line;
                count = self.read_record(&record, row).map_err(|kind| kind.at(line))?;
            } else {
                break;
            }
            if self.layout.has_counts {
                packed.counts.push(count);
            }
            packed.lines.push(packed.rows, line);
            packed.rows += 1;
        }
        packed.words.truncate(packed.rows * width);
        packed.next_line = records.line();
        Ok(packed)
    }

    /// Overwrites `row` with any record, and returns its count.
    fn read_record(&self, record: &Record, row: &mut [u64]) -> Result<u64, ErrorKind> {
        let Layout { head, roles, .. } = &self.layout;
        let (found, expected) = (record.cells().len(), head.columns);
        if found < expected
            || found > expected && record.cells().skip(expected).any(|cell| !cell.is_empty())
        {
            return Err(ErrorKind::RaggedRow { found, expected, model_line: head.top_line });
        }
        row.fill(0);
        let (mut bit, mut count) = (0, 1);
        for (column, (text, role)) in record.cells().zip(roles).enumerate() {
            let position = column + 1;
            match role {
                Role::Variable | Role::Target => {
                    let value = cell::bit(text).ok_or_else(|| ErrorKind::NotABit {
                        position,
                        name: head.name(column),
                        found: excerpt(text),
                    })?;
                    row[bit / 64] |= u64::from(value) << (bit % 64);
                    bit += 1;
                }
                Role::Count => {
                    count = cell::count(text).ok_or_else(|| ErrorKind::BadCount {
                        position,
                        name: head.name(column),
                        found: excerpt(text),
                    })?;
                }
                Role::Ignored => {}
            }
        }
        Ok(count)
    }
}
