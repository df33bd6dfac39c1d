use std::iter::zip;

use itertools::Itertools;

use super::header::is_header;
use super::{CsvOptions, Target, Variables, cell};
use crate::text::{Blocks, Record, Records, clean_name, count_lines, lines};
use crate::{Error, ErrorKind};

/// How many rows are looked at to tell how a file is written.
const HEAD_ROWS: usize = 100;
/// Fewer rows do once they have this many cells, so that a wide file opens quickly.
const HEAD_CELLS: usize = 1 << 16;
/// Of delimiters that fit equally well, the last wins.
const DELIMITERS: [u8; 5] = *b" ,|;\t";
/// ASCII's unit separator, which is in no text.
const NO_DELIMITER: u8 = 0x1f;

/// How a table is written, as its first rows show.
pub(super) struct Head {
    pub(super) delimiter: u8,
    pub(super) columns: usize,
    pub(super) names: Option<Vec<String>>,
    /// The columns whose names have padding or line breaks, with those names.
    pub(super) source_names: Vec<(usize, String)>,
    /// The rows above the table.
    pub(super) titles: usize,
    /// The line of the header or, without one, of the first row.
    pub(super) top_line: u64,
    /// The line at which the blocks resume.
    pub(super) body_line: u64,
}

impl Head {
    /// Reads up to the first row of data, and leaves `blocks` there.
    pub(super) fn read(blocks: &mut Blocks, options: &CsvOptions) -> Result<Self, Error> {
        let (text, line) = first_lines(blocks)?;
        let fits = DELIMITERS.map(|delimiter| (fit(&text, delimiter), delimiter));
        let best = fits.into_iter().filter(|(fit, _)| fit.0 > 0).max_by_key(|&(fit, _)| fit);
        let delimiter = options.delimiter.unwrap_or(best.map_or(b',', |(_, delimiter)| delimiter));
        let is_one_column = names_the_only_column(&text, options);
        let delimiter = if is_one_column { NO_DELIMITER } else { delimiter };
        let rows = first_rows(&text, delimiter, line)?;
        let usual_width = commonest(rows.iter().map(|row| row.cells.len())).0;
        let is_title = |&place: &usize| rows[place].is_title(&rows[place + 1..], usual_width);
        let titles = (0..rows.len()).take_while(is_title).count();
        let (top, below) = rows[titles..].split_first().ok_or(ErrorKind::Empty)?;

        let aligned = top.aligned_with(below);
        let is_header = options
            .header
            .or(is_one_column.then_some(true))
            .or_else(|| is_header(&aligned, below, options));
        let is_header = is_header.ok_or_else(|| ErrorKind::AmbiguousHeader.at(top.line))?;
        let top = if is_header { &aligned } else { top };

        // A delimiter at the end of every line makes no column.
        let filled = below.iter().map(Row::extent).fold(top.extent(), usize::max);
        let columns = filled.min(top.cells.len());
        let names =
            is_header.then(|| top.cells[..columns].iter().map(clean_name).collect::<Vec<_>>());
        let mut source_names = Vec::new();
        for (column, (name, raw)) in zip(names.iter().flatten(), &top.padded).enumerate() {
            let raw = str::from_utf8(raw).map_err(|_| ErrorKind::NotUtf8.at(top.line))?;
            source_names.extend((raw != name).then(|| (column, raw.into())));
        }
        let (start, body_line) = if names.is_some() { top.end } else { top.start };
        blocks.resume_as_records(&text[start..], delimiter);
        Ok(Self { delimiter, columns, names, source_names, titles, top_line: top.line, body_line })
    }

    /// Refuses a row with too few cells, or with more that are not empty.
    #[inline]
    pub(super) fn check_width(&self, record: &Record) -> Result<(), ErrorKind> {
        let (found, expected) = (record.cells().len(), self.columns);
        if found < expected
            || found > expected && record.cells().skip(expected).any(|cell| !cell.is_empty())
        {
            return Err(ErrorKind::RaggedRow { found, expected, model_line: self.top_line });
        }
        Ok(())
    }
}

/// Whether the first line is the name of the one column that a model needs, so that spaces or commas
/// below it divide nothing.
fn names_the_only_column(text: &[u8], options: &CsvOptions) -> bool {
    let Variables::Named(names) = &options.variables else { return false };
    let needed = names.iter().filter(|&name| !options.optional.contains(name)).exactly_one().ok();
    let first = lines(text.trim_ascii_start()).next().map(clean_name);
    options.target == Target::None
        && needed.zip(first).is_some_and(|(name, first)| name == first.trim_matches('"'))
}

/// A block, or as many as it takes to hold a header and some rows, and the line that it starts on.
fn first_lines(blocks: &mut Blocks) -> Result<(Vec<u8>, u64), Error> {
    let mut first_line = 1;
    let (mut text, mut block, mut line, mut filled) = (Vec::new(), Vec::new(), 1, 0);
    while filled < 3 && blocks.read(&mut block).map_err(|kind| kind.before(line))? {
        line += count_lines(&block);
        let content = lines(block.trim_ascii_start()).filter(|line| !line.trim_ascii().is_empty());
        filled += content.take(3).count();
        if filled == 0 {
            first_line = line;
        } else {
            text.extend_from_slice(&block);
        }
    }
    Ok((text, first_line))
}

/// How well a delimiter suits the text: the rows that it splits alike, then the numbers it yields.
fn fit(text: &[u8], delimiter: u8) -> (usize, usize) {
    let (mut records, mut widths, mut values) = (Records::new(text, delimiter, 1), Vec::new(), 0);
    // The spaces in "a, b" are padding.
    let is_padding = |cell: &[u8]| delimiter == b' ' && matches!(cell, [.., b',' | b';' | b'|']);
    for row in 0..HEAD_ROWS {
        match records.next() {
            Ok(Some(record)) if record.cells().len() == 1 || record.cells().any(is_padding) => {}
            Ok(Some(record)) => {
                values += record.cells().filter_map(cell::value).count();
                widths.push(record.cells().len());
            }
            // Only the true delimiter finds that many.
            Err(error) if matches!(error.kind(), ErrorKind::TooManyColumns) => {
                return (usize::MAX, 0);
            }
            _ => break,
        }
        if row >= 2 && text.len() - records.rest().len() > 2 * HEAD_CELLS {
            break;
        }
    }
    (commonest(widths.into_iter()).1, values)
}

fn first_rows(text: &[u8], delimiter: u8, line: u64) -> Result<Vec<Row>, Error> {
    let (mut records, mut rows, mut seen) = (Records::new(text, delimiter, line), Vec::new(), 0);
    let place = |records: &Records| (text.len() - records.rest().len(), records.line());
    while rows.len() < HEAD_ROWS && (seen < HEAD_CELLS || rows.len() < 3) {
        let start = place(&records);
        let (line, padded): (_, Vec<Vec<u8>>) = match records.next() {
            Ok(Some(record)) => {
                (record.line, record.texts().map(|text| text.bytes.into()).collect())
            }
            Err(error) if rows.is_empty() => return Err(error),
            // A later fault is met again, and reported, when the rows are read.
            _ => break,
        };
        seen += padded.len();
        let cells = padded.iter().map(|cell| cell.trim_ascii().into()).collect();
        rows.push(Row { cells, padded, line, start, end: place(&records) });
    }
    Ok(rows)
}

/// The most common width, and how many rows have it.
fn commonest(widths: impl Iterator<Item = usize>) -> (usize, usize) {
    // Lines of one cell may be a long preamble.
    let rank = |&(width, rows): &(usize, usize)| (width > 1, rows, width);
    widths.counts().into_iter().max_by_key(rank).unwrap_or_default()
}

#[derive(Clone)]
pub(super) struct Row {
    pub(super) cells: Vec<Vec<u8>>,
    padded: Vec<Vec<u8>>,
    line: u64,
    // The offset and line number before the row, and after it.
    start: (usize, u64),
    end: (usize, u64),
}

impl Row {
    /// The number of cells, less the empty ones at the end.
    fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether this is text above the table: a lone cell, or a short row with no data right below.
    fn is_title(&self, below: &[Self], usual_width: usize) -> bool {
        let Some((next, rest)) = below.split_first() else { return false };
        let is_text = |row: &Self| {
            row.cells.iter().any(|text| !text.is_empty() && cell::value(text).is_none())
        };
        let lone = self.extent() == 1 && usual_width > 1;
        let short = self.extent() < usual_width && self.extent() != next.extent();
        let next_is_no_data = || {
            next.cells.len() < usual_width && is_text(next)
                || is_header(next, rest, &CsvOptions::default()) == Some(true)
        };
        is_text(self) && (lone || short && next_is_no_data())
    }

    /// This header with a cell for each column, where NumPy writes one more and R one fewer.
    fn aligned_with(&self, below: &[Self]) -> Self {
        let mut header = self.clone();
        let all_have = |width| !below.is_empty() && below.iter().all(|row| row.extent() == width);
        let row_names = || below.iter().map(|row| &row.cells[0]);
        if self.cells[0] == b"#" && self.extent() > 1 && all_have(self.extent() - 1) {
            header.cells.remove(0);
            header.padded.remove(0);
        } else if all_have(self.cells.len() + 1)
            && row_names().all_unique()
            && row_names().any(|name| cell::bit(name).is_none())
        {
            header.cells.insert(0, Vec::new());
            header.padded.insert(0, Vec::new());
        }
        header
    }
}
