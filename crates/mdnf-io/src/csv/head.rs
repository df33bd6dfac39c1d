use itertools::Itertools;

use super::{CsvOptions, cell};
use crate::text::{Blocks, Records, clean_name, lines};
use crate::{Error, ErrorKind};

/// How many rows are looked at to tell how a file is written.
const HEAD_ROWS: usize = 24;
/// Fewer rows do once they have this many cells, so that a wide file opens quickly.
const HEAD_CELLS: usize = 1 << 16;
/// Of delimiters that fit equally well, the last wins.
const DELIMITERS: [u8; 5] = *b" |\t;,";

/// How a table is written, as its first rows show.
pub(super) struct Head {
    pub(super) delimiter: u8,
    pub(super) columns: usize,
    pub(super) names: Option<Vec<String>>,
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
        let text = first_lines(blocks)?;
        let delimiter = DELIMITERS.into_iter().max_by_key(|&delimiter| fit(&text, delimiter));
        let delimiter = delimiter.expect("there are delimiters");
        let rows = first_rows(&text, delimiter)?;
        let usual_width = usual_width(&rows);
        let titles =
            rows.iter().tuple_windows().take_while(|(row, next)| row.is_title(next, usual_width));
        let titles = titles.count();
        let (top, below) = rows[titles..].split_first().ok_or(ErrorKind::Empty)?;

        let is_header = top.is_header(options);
        let top = if is_header { &top.aligned_with(below) } else { top };

        // A delimiter at the end of every line makes no column.
        let filled = below.iter().map(Row::extent).fold(top.extent(), usize::max);
        let columns = filled.min(top.cells.len());
        let names =
            is_header.then(|| top.cells[..columns].iter().map(clean_name).collect::<Vec<_>>());
        let (start, body_line) = if names.is_some() { top.end } else { top.start };
        blocks.resume_as_records(&text[start..], delimiter);
        Ok(Self { delimiter, columns, names, titles, top_line: top.line, body_line })
    }
}

/// A block, or as many as it takes to hold a header and some rows.
fn first_lines(blocks: &mut Blocks) -> Result<Vec<u8>, Error> {
    let (mut text, mut block, mut line, mut filled) = (Vec::new(), Vec::new(), 1, 0);
    while filled < 3 && blocks.read(&mut block).map_err(|kind| kind.before(line))? {
        line += lines(&block).count() as u64;
        filled += lines(&block).filter(|line| !line.trim_ascii().is_empty()).take(3).count();
        text.extend_from_slice(&block);
    }
    Ok(text)
}

/// How well a delimiter suits the text: the 0/1 cells that it yields, then how often it occurs.
fn fit(text: &[u8], delimiter: u8) -> (usize, usize) {
    let (mut records, mut bits, mut gaps) = (Records::new(text, delimiter, 1), 0, 0);
    for _ in 0..HEAD_ROWS {
        match records.next() {
            Ok(Some(record)) => {
                bits += record.cells().filter_map(cell::bit).count();
                gaps += record.cells().len() - 1;
            }
            // Only the true delimiter finds that many.
            Err(error) if matches!(error.kind(), ErrorKind::TooManyColumns) => bits = usize::MAX,
            _ => break,
        }
        if bits > HEAD_CELLS {
            break;
        }
    }
    // Names and titles have spaces in them, which proves nothing.
    (bits, if delimiter == b' ' { 0 } else { gaps })
}

fn first_rows(text: &[u8], delimiter: u8) -> Result<Vec<Row>, Error> {
    let (mut records, mut rows, mut seen) = (Records::new(text, delimiter, 1), Vec::new(), 0);
    let place = |records: &Records| (text.len() - records.rest().len(), records.line());
    while rows.len() < HEAD_ROWS && (seen < HEAD_CELLS || rows.len() < 3) {
        let start = place(&records);
        let (line, cells): (_, Vec<_>) = match records.next() {
            Ok(Some(record)) => (record.line, record.cells().map(Vec::from).collect()),
            Err(error) if rows.is_empty() => return Err(error),
            // A later fault is met again, and reported, when the rows are read.
            _ => break,
        };
        seen += cells.len();
        rows.push(Row { cells, line, start, end: place(&records) });
    }
    Ok(rows)
}

/// The most common number of cells among the rows that have a 0/1 cell.
fn usual_width(rows: &[Row]) -> usize {
    let widths = rows.iter().filter(|row| row.bits() > 0).map(|row| row.cells.len()).counts();
    widths.into_iter().max_by_key(|&(width, rows)| (rows, width)).map_or(0, |(width, _)| width)
}

#[derive(Clone)]
struct Row {
    cells: Vec<Vec<u8>>,
    line: u64,
    // The offset and line number before the row, and after it.
    start: (usize, u64),
    end: (usize, u64),
}

impl Row {
    fn bits(&self) -> usize {
        self.cells.iter().filter_map(|text| cell::bit(text)).count()
    }

    /// The number of cells, less the empty ones at the end.
    fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether this is text above the table: a lone cell, or a short row with more text below it.
    fn is_title(&self, next: &Self, usual_width: usize) -> bool {
        let lone = self.extent() == 1 && usual_width > 1;
        let short = self.extent() < usual_width && self.extent() != next.extent();
        self.bits() == 0 && (lone || short && next.bits() == 0)
    }

    /// This header with a cell for each column, where NumPy writes one more and R one fewer.
    fn aligned_with(&self, below: &[Self]) -> Self {
        let mut header = self.clone();
        let all_have = |width| below.iter().all(|row| row.extent() == width);
        let row_names = || below.iter().map(|row| &row.cells[0]);
        if self.cells[0] == b"#" && self.extent() > 1 && all_have(self.extent() - 1) {
            header.cells.remove(0);
        } else if all_have(self.cells.len() + 1)
            && row_names().all_unique()
            && row_names().any(|name| cell::bit(name).is_none())
        {
            header.cells.insert(0, Vec::new());
        }
        header
    }

    /// Whether the cells are names. A first row with a stray value in it must not pass for them.
    fn is_header(&self, options: &CsvOptions) -> bool {
        let free_form: Vec<usize> = (options.ignore.iter().chain(&options.count))
            .filter_map(|column| column.parse().ok())
            .collect();
        let cells: Vec<&[u8]> = (self.cells.iter().zip(1..))
            .filter(|(cell, position)| !cell.is_empty() && !free_form.contains(position))
            .map(|(cell, _)| cell.as_slice())
            .collect();
        let bits = cells.iter().filter_map(|text| cell::bit(text)).count();
        let numbered = matches!(cells[..], [b"0", b"1", b"2", ..] | [b"1", b"2", b"3", ..]);
        2 * bits < cells.len() || numbered && bits <= 2
    }
}
