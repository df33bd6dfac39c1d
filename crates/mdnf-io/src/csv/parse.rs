use fearless_simd::{Simd, dispatch};
use mdnf_core::Backend;
use mdnf_table::Spelling;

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
    pub(super) spellings: Spellings,
    /// The line after the last that was read.
    pub(super) next_line: u64,
}

impl Packed {
    /// Adds a part whose lines were counted from zero.
    pub(super) fn append(&mut self, part: &Self) {
        self.words.extend_from_slice(&part.words);
        self.counts.extend_from_slice(&part.counts);
        self.lines.append(&part.lines, self.rows, self.next_line);
        self.spellings.merge(&part.spellings);
        self.rows += part.rows;
        self.next_line += part.next_line;
    }
}

/// The first word for 0 and for 1 in each column that has words.
#[derive(Default)]
pub(super) struct Spellings(Vec<[Option<String>; 2]>);

impl Spellings {
    #[inline]
    fn note(&mut self, column: usize, value: bool, word: &[u8]) {
        if self.0.len() <= column {
            self.0.resize(column + 1, Default::default());
        }
        self.0[column][usize::from(value)].get_or_insert_with(|| excerpt(word));
    }

    fn merge(&mut self, later: &Self) {
        for (column, words) in later.0.iter().enumerate() {
            for (value, word) in [false, true].into_iter().zip(words) {
                word.iter().for_each(|word| self.note(column, value, word.as_bytes()));
            }
        }
    }

    /// How a column writes its values, unless in digits. A word not seen is the other's partner.
    pub(super) fn of(&self, column: usize) -> Option<Spelling> {
        let words = self.0.get(column)?;
        let is_answer = words.iter().flatten().next()?.len() <= "yes".len();
        let usual = if is_answer { ["no", "yes"] } else { ["false", "true"] };
        Some([0, 1].map(|value| words[value].clone().unwrap_or_else(|| usual[value].into())))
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
        let records = Records::new(block, self.layout.head.delimiter, line)
            .keeping_empty(self.layout.kept_width);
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
                count = self
                    .read_record(&record, row, &mut packed.spellings)
                    .map_err(|kind| kind.at(line))?;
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
    fn read_record(
        &self,
        record: &Record,
        row: &mut [u64],
        spellings: &mut Spellings,
    ) -> Result<u64, ErrorKind> {
        let Layout { head, roles, .. } = &self.layout;
        head.check_width(record)?;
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
                    if text[0].is_ascii_alphabetic() {
                        spellings.note(column, value, text);
                    }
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
