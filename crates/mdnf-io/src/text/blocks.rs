use std::collections::VecDeque;
use std::io::Read;

use memchr::{memchr, memchr_iter, memchr2, memrchr, memrchr2};

use super::Records;
use super::input::Input;
use super::signature::binary_format;
use crate::{Error, ErrorKind};

/// The most bytes in a line, or in a row whose quoted cells span lines.
pub const LINE_LIMIT: usize = 64 << 20;

/// Small enough to be parsed while it is still in the cache.
const BLOCK_BYTES: usize = 1 << 19;

/// Cuts text into blocks of whole lines or records, which can be parsed independently.
pub(crate) struct Blocks<'a> {
    input: Input<'a>,
    // Blocks, and perhaps an error, to be given again before anything new.
    returned: VecDeque<Result<Vec<u8>, ErrorKind>>,
    unread: Vec<u8>,
    started: bool,
    ended: bool,
    // If set, a line break inside a quoted cell does not end a block.
    delimiter: Option<u8>,
}

impl<'a> Blocks<'a> {
    pub(crate) fn new(source: impl Read + Send + 'a) -> Result<Self, Error> {
        let input = Input::new(source)?;
        Ok(Self {
            input,
            returned: VecDeque::new(),
            unread: Vec::new(),
            started: false,
            ended: false,
            delimiter: None,
        })
    }

    /// What `look` makes of the first block, which stays unread.
    pub(crate) fn peek<T>(&mut self, look: impl FnOnce(&[u8]) -> T) -> Result<T, Error> {
        let mut block = Vec::new();
        if !self.read(&mut block).map_err(|kind| kind.before(1))? {
            return Err(ErrorKind::Empty.into());
        }
        let seen = look(&block);
        self.put_back(vec![block], None);
        Ok(seen)
    }

    /// Gives `visit` each line and its number, and places its errors. Blank lines may be left out.
    pub(crate) fn for_each_line(
        &mut self,
        mut visit: impl FnMut(&[u8], u64) -> Result<(), ErrorKind>,
    ) -> Result<(), Error> {
        let (mut block, mut line) = (Vec::new(), 1);
        while self.next_lines(&mut block, &mut line, &mut visit)? {}
        Ok(())
    }

    /// As [`for_each_line`](Self::for_each_line) for one `block`, which starts on `line`. False at the end.
    pub(crate) fn next_lines(
        &mut self,
        block: &mut Vec<u8>,
        line: &mut u64,
        mut visit: impl FnMut(&[u8], u64) -> Result<(), ErrorKind>,
    ) -> Result<bool, Error> {
        if !self.read(block).map_err(|kind| kind.before(*line))? {
            return Ok(false);
        }
        if block.trim_ascii_start().is_empty() {
            *line += count_lines(block);
            return Ok(true);
        }
        for text in lines(block) {
            visit(text, *line).map_err(|kind| kind.at(*line))?;
            *line += 1;
        }
        Ok(true)
    }

    /// Takes back the last blocks that were read, and the error that followed them.
    pub(crate) fn put_back(&mut self, blocks: Vec<Vec<u8>>, fault: Option<ErrorKind>) {
        let again = blocks.into_iter().map(Ok).chain(fault.map(Err));
        self.returned = again.chain(self.returned.drain(..)).collect();
    }

    /// Takes `text` back, to be read again, and from now on cuts only between records.
    pub(crate) fn resume_as_records(&mut self, text: &[u8], delimiter: u8) {
        self.unread = [text, &self.unread].concat();
        self.delimiter = Some(delimiter);
    }

    /// Overwrites `block` with the next block, which ends in a line break. False at the end.
    ///
    /// An error is about the first line that no block has held; only the caller knows its number.
    pub(crate) fn read(&mut self, block: &mut Vec<u8>) -> Result<bool, ErrorKind> {
        if let Some(returned) = self.returned.pop_front() {
            *block = returned?;
            return Ok(true);
        }
        let mut filled = self.unread.len();
        block.resize(filled + BLOCK_BYTES, 0);
        block[..filled].copy_from_slice(&self.unread);
        self.unread.clear();
        loop {
            if !self.ended {
                filled += self.input.fill(&mut block[filled..])?;
                self.ended = filled < block.len();
            }
            block.truncate(filled);
            if !std::mem::replace(&mut self.started, true) {
                match binary_format(block) {
                    Some(format) => return Err(ErrorKind::OtherFormat(format)),
                    None if memchr(0, block).is_some() => return Err(ErrorKind::NotText),
                    None => {}
                }
            }
            if self.ended {
                if block.last().is_some_and(|&last| last != b'\n') {
                    block.push(b'\n');
                }
                return Ok(filled > 0);
            }
            match self.last_cut(block) {
                0 if filled > LINE_LIMIT && memchr2(b'\n', b'\r', block).is_some() => {
                    return Err(ErrorKind::UnclosedQuote);
                }
                0 if filled > LINE_LIMIT => return Err(ErrorKind::LineTooLong),
                0 => block.resize((2 * filled).min(LINE_LIMIT + 2), 0),
                cut => {
                    self.unread.extend_from_slice(&block[cut..]);
                    block.truncate(cut);
                    return Ok(true);
                }
            }
        }
    }

    fn last_cut(&self, text: &[u8]) -> usize {
        // A final CR may be the first half of a CRLF.
        let text = text.strip_suffix(b"\r").unwrap_or(text);
        let lines = &text[..memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1)];
        match self.delimiter {
            Some(delimiter) if memrchr(b'"', lines).is_some() => {
                Records::new(lines, delimiter, 1).whole_bytes()
            }
            _ => lines.len(),
        }
    }
}

/// The lines of a block, without their LF, CRLF or CR. Text after the last break is no line.
pub(crate) fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(memchr2(b'\n', b'\r', text)?);
        text = rest.strip_prefix(b"\r\n").unwrap_or(&rest[1..]);
        Some(line)
    })
}

/// How many [`lines`] there are, in a time that does not depend on how short they are.
pub(crate) fn count_lines(text: &[u8]) -> u64 {
    let [feeds, returns] = b"\n\r".map(|byte| memchr_iter(byte, text).count());
    let pairs =
        if returns == 0 { 0 } else { text.windows(2).filter(|&two| two == b"\r\n").count() };
    (feeds + returns - pairs) as u64
}
