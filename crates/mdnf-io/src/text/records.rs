use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::{count_lines, lines};
use crate::{COLUMN_LIMIT, Error, ErrorKind};

/// A cursor over the delimited records of a block, which keeps count of lines.
pub(crate) struct Records<'a> {
    text: &'a [u8],
    line: u64,
    delimiter: u8,
    // Built on first use: its tables cost as much as reading a block of clean rows.
    parser: Option<Reader>,
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

/// One row of cells.
pub(crate) struct Record<'a> {
    /// The line that it starts on.
    pub(crate) line: u64,
    bytes: &'a [u8],
    ends: &'a [usize],
}

impl<'a> Records<'a> {
    /// `text` starts on line `line`, and ends in a line break.
    pub(crate) fn new(text: &'a [u8], delimiter: u8, line: u64) -> Self {
        Self { text, line, delimiter, parser: None, bytes: vec![0; 256], ends: vec![0; 64] }
    }

    /// The text that is yet to be read.
    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.text
    }

    /// The line that [`rest`](Self::rest) starts on.
    #[inline]
    pub(crate) fn line(&self) -> u64 {
        self.line
    }

    /// Steps over a line of `length` bytes, break included, that the caller has read itself.
    #[inline]
    pub(crate) fn skip_line(&mut self, length: usize) {
        self.text = &self.text[length..];
        self.line += 1;
    }

    /// The next record that is not blank.
    pub(crate) fn next(&mut self) -> Result<Option<Record<'_>>, Error> {
        while !self.text.is_empty() {
            let line = self.line;
            let cells = self.advance().map_err(|kind| kind.at(line))?;
            let used = self.ends[..cells].last().map_or(0, |&end| end);
            if !self.bytes[..used].trim_ascii().is_empty() {
                return Ok(Some(Record { line, bytes: &self.bytes, ends: &self.ends[..cells] }));
            }
        }
        Ok(None)
    }

    /// How much of the text comes before a record that is cut off inside quotes.
    pub(super) fn whole_bytes(mut self) -> usize {
        let all = self.text.len();
        while !self.text.is_empty() {
            match self.advance() {
                Ok(_) => {}
                Err(ErrorKind::UnclosedQuote) => return all - self.text.len(),
                // Whoever parses the block meets the same fault, and knows its line.
                Err(_) => break,
            }
        }
        all
    }

    /// Reads one record or run of empty lines, and counts its cells.
    fn advance(&mut self) -> Result<usize, ErrorKind> {
        let breaks = self.text.iter().take_while(|byte| matches!(byte, b'\n' | b'\r')).count();
        if breaks > 0 {
            // The parser would skip them, but would not say so.
            self.line += count_lines(&self.text[..breaks]);
            self.text = &self.text[breaks..];
            return Ok(0);
        }
        let (mut read, mut written, mut cells) = (0, 0, 0);
        let build = || ReaderBuilder::new().delimiter(self.delimiter).build();
        let parser = self.parser.get_or_insert_with(build);
        loop {
            let (result, taken, bytes, ends) = parser.read_record(
                &self.text[read..],
                &mut self.bytes[written..],
                &mut self.ends[cells..],
            );
            (read, written, cells) = (read + taken, written + bytes, cells + ends);
            match result {
                _ if cells > COLUMN_LIMIT => return Err(ErrorKind::TooManyColumns),
                ReadRecordResult::Record => break,
                _ if read == self.text.len() => return Err(ErrorKind::UnclosedQuote),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                _ => self.bytes.resize(2 * self.bytes.len(), 0),
            }
        }
        if self.delimiter == b' ' {
            cells = drop_empty_cells(&mut self.ends[..cells]);
        }
        read += usize::from(self.text[read - 1..].starts_with(b"\r\n"));
        let (record, rest) = self.text.split_at(read);
        self.line += lines(record).count() as u64;
        self.text = rest;
        Ok(cells)
    }
}

/// Makes a run of spaces one gap, as in aligned columns, and counts the cells that are left.
fn drop_empty_cells(ends: &mut [usize]) -> usize {
    let (mut kept, mut start) = (0, 0);
    for cell in 0..ends.len() {
        if ends[cell] > start {
            start = ends[cell];
            ends[kept] = start;
            kept += 1;
        }
    }
    kept
}

impl Record<'_> {
    /// The cells, unquoted and trimmed.
    pub(crate) fn cells(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        let mut start = 0;
        self.ends.iter().map(move |&end| {
            match self.bytes[std::mem::replace(&mut start, end)..end].trim_ascii() {
                // The parser takes a quote that follows a space for ordinary text.
                [b'"', quoted @ .., b'"'] => quoted.trim_ascii(),
                cell => cell,
            }
        })
    }
}
