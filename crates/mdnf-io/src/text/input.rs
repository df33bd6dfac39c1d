use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::{Error, ErrorKind};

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
            if gzip { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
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
