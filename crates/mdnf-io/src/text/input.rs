use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Take};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use sirocco::Format::Gzip;
use sirocco::inflate::Reader;

use crate::{Error, ErrorKind};

/// The bytes of text that any gzipped input may hold.
pub const UNZIPPED_LIMIT: u64 = 256 << 20;

/// Past [`UNZIPPED_LIMIT`], the most bytes of text for each gzipped byte.
///
/// Gzip can reach 1,032, but gets this far only on text that is nearly all repeats.
pub const UNZIPPED_RATIO_LIMIT: u64 = 500;

/// Opens `path` for one of the readers. `-` is standard input.
///
/// # Errors
/// If the file cannot be opened.
pub fn open(path: impl AsRef<Path>) -> Result<Box<dyn Read + Send>, Error> {
    let path = path.as_ref();
    Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
}

/// The text of a byte stream, unzipped and decoded.
pub(super) struct Input<'a> {
    text: Box<dyn Read + Send + 'a>,
    gzip: bool,
    // Only for gzip, to say where it is cut off: the line feeds and carriage returns so far.
    breaks: [usize; 2],
}

impl<'a> Input<'a> {
    pub(super) fn new(mut source: impl Read + Send + 'a) -> Result<Self, Error> {
        let mut magic = Vec::new();
        source.by_ref().take(2).read_to_end(&mut magic)?;
        let gzip = magic == [0x1f, 0x8b];
        let source = Cursor::new(magic).chain(source);
        let bytes: Box<dyn Read + Send> =
            if gzip { Box::new(Unzipped::new(source)) } else { Box::new(source) };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Self { text: Box::new(text), gzip, breaks: [0; 2] })
    }

    /// Fills `buffer` unless the text ends first, and says how much was read.
    pub(super) fn fill(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.text.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(read) => {
                    if self.gzip {
                        self.count_breaks(&buffer[filled..][..read]);
                    }
                    filled += read;
                }
                Err(error) => match error.kind() {
                    io::ErrorKind::Interrupted => {}
                    io::ErrorKind::UnexpectedEof if self.gzip => {
                        let [feeds, returns] = self.breaks;
                        return Err(ErrorKind::CutOffGzip { lines: feeds.max(returns) });
                    }
                    io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData if self.gzip => {
                        return Err(ErrorKind::DamagedGzip(error));
                    }
                    io::ErrorKind::FileTooLarge if self.gzip => return Err(ErrorKind::GzipBomb),
                    _ => return Err(error.into()),
                },
            }
        }
        Ok(filled)
    }

    fn count_breaks(&mut self, text: &[u8]) {
        for (seen, byte) in self.breaks.iter_mut().zip(*b"\n\r") {
            *seen += memchr::memchr_iter(byte, text).count();
        }
    }
}

/// A gzip decoder that stops at the limits.
struct Unzipped<R> {
    // `Take` only counts: its limit falls by each byte that is read.
    decoder: Option<Reader<BufReader<Take<R>>>>,
    given: u64,
}

impl<R: Read> Unzipped<R> {
    fn new(source: R) -> Self {
        let source = BufReader::with_capacity(1 << 15, source.take(u64::MAX));
        Self { decoder: Some(Reader::new(Gzip, source)), given: 0 }
    }
}

impl<R: Read> Read for Unzipped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (read, taken) = loop {
            let Some(decoder) = &mut self.decoder else { return Ok(0) };
            match decoder.read(buffer)? {
                0 if !buffer.is_empty() => {}
                read => break (read, u64::MAX - decoder.get_ref().get_ref().limit()),
            }
            // Another member may follow, or the zeros with which tapes and archives fill a block.
            let rest = decoder.get_mut();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            let has_more = !rest.buffer().is_empty();
            self.decoder = self
                .decoder
                .take()
                .filter(|_| has_more)
                .map(|last| Reader::new(Gzip, last.into_inner()));
        };
        self.given += read as u64;
        if self.given > UNZIPPED_LIMIT.max(taken.saturating_mul(UNZIPPED_RATIO_LIMIT)) {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(read)
    }
}
