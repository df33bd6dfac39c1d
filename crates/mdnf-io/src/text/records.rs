use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use mdnf_table::cell::Text;
use memchr::{memchr, memchr2};

use super::{count_lines, lines};
use crate::{COLUMN_LIMIT, Error, ErrorKind};

/// A cursor over the delimited records of a block, which keeps count of lines.
pub(crate) struct Records<'a> {
    text: &'a [u8],
    line: u64,
    delimiter: u8,
    /// A record of so many cells is a row even if all are empty.
    kept_width: usize,
    // Built on first use: its tables cost as much as reading a block of clean rows.
    parser: Option<Reader>,
    unescaped: Vec<u8>,
    spans: Vec<Span>,
}

/// Where a cell is among the bytes of its record.
#[derive(Clone, Copy)]
struct Span {
    start: usize,
    end: usize,
    is_quoted: bool,
}

/// One row of cells.
pub(crate) struct Record<'a> {
    /// The line that it starts on.
    pub(crate) line: u64,
    bytes: &'a [u8],
    spans: &'a [Span],
}

impl<'a> Records<'a> {
    /// `text` starts on line `line`, and ends in a line break.
    pub(crate) fn new(text: &'a [u8], delimiter: u8, line: u64) -> Self {
        let (unescaped, spans) = (vec![0; 256], Vec::new());
        Self { text, line, delimiter, kept_width: usize::MAX, parser: None, unescaped, spans }
    }

    /// Keeps the records of `width` empty cells, which for a width of 1 are the blank lines.
    pub(crate) fn keeping_empty(self, width: Option<usize>) -> Self {
        Self { kept_width: width.unwrap_or(usize::MAX), ..self }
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
            let own = self.advance().map_err(|kind| kind.at(line))?;
            let bytes = own.unwrap_or(&self.unescaped);
            let is_filled = |span: &Span| !bytes[span.start..span.end].trim_ascii().is_empty();
            if self.spans.len() >= self.kept_width || self.spans.iter().any(is_filled) {
                return Ok(Some(Record {
                    line,
                    bytes: own.unwrap_or(&self.unescaped),
                    spans: &self.spans,
                }));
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

    /// Reads one record or run of empty lines. Gives the bytes of its cells, unless they are `unescaped`.
    fn advance(&mut self) -> Result<Option<&'a [u8]>, ErrorKind> {
        let text = self.text;
        self.spans.clear();
        let breaks = text
            .iter()
            .take_while(|byte| self.kept_width > 1 && matches!(byte, b'\n' | b'\r'))
            .count();
        if breaks > 0 {
            self.line += count_lines(&text[..breaks]);
            self.text = &text[breaks..];
            return Ok(None);
        }
        let in_line = memchr2(b'\n', b'\r', text).filter(|&end| self.split(&text[..end]).is_some());
        let mut read = match in_line {
            Some(end) => end + 1,
            None => self.unescape()?,
        };
        if self.delimiter == b' ' {
            // A run of spaces is one gap, as in aligned columns.
            self.spans.retain(|span| span.is_quoted || span.end > span.start);
        }
        read += usize::from(text[read - 1..].starts_with(b"\r\n"));
        self.line += in_line.map_or_else(|| lines(&text[..read]).count() as u64, |_| 1);
        self.text = &text[read..];
        Ok(in_line.map(|_| text))
    }

    /// Finds the cells of a line in place, unless a quote is escaped or left open.
    #[inline]
    fn split(&mut self, line: &[u8]) -> Option<()> {
        let mut start = 0;
        while self.spans.len() < COLUMN_LIMIT {
            let rest = &line[start..];
            let is_quoted = rest.first() == Some(&b'"');
            let length = match is_quoted {
                true => memchr(b'"', &rest[1..])? + 2,
                false => rest.iter().position(|&byte| byte == self.delimiter).unwrap_or(rest.len()),
            };
            let quote = usize::from(is_quoted);
            self.spans.push(Span { start: start + quote, end: start + length - quote, is_quoted });
            match rest.get(length) {
                None => return Some(()),
                Some(&next) if next == self.delimiter => start += length + 1,
                Some(_) => break,
            }
        }
        None
    }

    /// Copies the cells of any record, and says how many bytes it has.
    fn unescape(&mut self) -> Result<usize, ErrorKind> {
        self.spans.clear();
        let build = || ReaderBuilder::new().delimiter(self.delimiter).build();
        let parser = self.parser.get_or_insert_with(build);
        let (mut read, mut written, mut first, mut start) = (0, 0, 0, 0);
        loop {
            let (result, taken, bytes) =
                parser.read_field(&self.text[read..], &mut self.unescaped[written..]);
            (read, written) = (read + taken, written + bytes);
            match result {
                _ if self.spans.len() == COLUMN_LIMIT => return Err(ErrorKind::TooManyColumns),
                ReadFieldResult::Field { record_end } => {
                    let cell = self.text[first..read - 1].trim_ascii_end();
                    let is_quoted = cell.starts_with(b"\"");
                    if is_quoted && !cell.ends_with(b"\"") && memchr2(b'\n', b'\r', cell).is_some()
                    {
                        return Err(ErrorKind::StrayQuote);
                    }
                    self.spans.push(Span { start, end: written, is_quoted });
                    (first, start) = (read, written);
                    if record_end {
                        return Ok(read);
                    }
                }
                _ if read == self.text.len() => return Err(ErrorKind::UnclosedQuote),
                _ => self.unescaped.resize(2 * self.unescaped.len(), 0),
            }
        }
    }
}

impl Record<'_> {
    /// The cells, unquoted but with their padding.
    #[inline]
    pub(crate) fn texts(&self) -> impl ExactSizeIterator<Item = Text<'_>> {
        self.spans.iter().map(|&Span { start, end, is_quoted }| {
            let bytes = &self.bytes[start..end];
            match bytes.trim_ascii() {
                // A quote that follows a space is ordinary text to the parser.
                [b'"', bytes @ .., b'"'] if !is_quoted => Text { bytes, is_quoted: true },
                _ => Text { bytes, is_quoted },
            }
        })
    }

    /// The cells, unquoted and trimmed.
    #[inline]
    pub(crate) fn cells(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.texts().map(|text| text.bytes.trim_ascii())
    }
}
