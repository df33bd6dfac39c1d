use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use rayon::prelude::*;
use sirocco::Format::Gzip;
use sirocco::deflate::{Level, Writer};

/// The text in each gzip member. Members are independent, so threads compress them side by side.
const MEMBER_BYTES: usize = 1 << 20;

/// A buffered destination. A file appears whole on [`finish`](Self::finish), or not at all.
pub struct Output {
    sink: BufWriter<Sink>,
    // For gzip: the text that is yet to be compressed.
    uncompressed: Option<Vec<u8>>,
}

enum Sink {
    Replacement(AtomicWriteFile),
    Stream(Box<dyn Write + Send>),
}

impl Output {
    /// Prepares to write `path`, gzipped if it ends in `.gz`. `-` is standard output.
    ///
    /// Devices and pipes are written in place, and a symbolic link is written through.
    ///
    /// # Errors
    /// If the path cannot be written.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let gzip = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz"));
        Ok(Self { sink: BufWriter::new(Sink::open(path)?), uncompressed: gzip.then(Vec::new) })
    }

    /// Writes what is left, and puts the file in place.
    ///
    /// # Errors
    /// If writing fails. An earlier file of that name is then untouched.
    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        match self.sink.into_inner()? {
            Sink::Replacement(file) => file.commit(),
            Sink::Stream(_) => Ok(()),
        }
    }

    fn compress(&mut self) -> io::Result<()> {
        let Some(text) = &mut self.uncompressed else { return Ok(()) };
        let mut members: Vec<_> = text.par_chunks(MEMBER_BYTES).map(gzip).collect();
        if members.is_empty() {
            // A file of no members is not gzip.
            members.push(gzip(b""));
        }
        text.clear();
        members.into_iter().try_for_each(|member| self.sink.write_all(&member?))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let full = MEMBER_BYTES * 16;
        if self.uncompressed.as_ref().is_some_and(|text| text.len() == full) {
            self.compress()?;
        }
        match &mut self.uncompressed {
            Some(text) => text.write(&bytes[..bytes.len().min(full - text.len())]),
            None => self.sink.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.compress()?;
        self.sink.flush()
    }
}

fn gzip(text: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = Writer::new(Gzip, Level::new(2), Vec::new());
    encoder.write_all(text)?;
    encoder.finish()
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        if path == Path::new("-") || path == Path::new("/dev/stdout") {
            return Ok(Self::Stream(Box::new(io::stdout())));
        }
        let Ok(existing) = fs::metadata(path) else {
            // Otherwise `results/` would become a file named `results`.
            if path.to_string_lossy().ends_with(std::path::is_separator) {
                return Err(io::Error::new(io::ErrorKind::IsADirectory, "this names a folder"));
            }
            return AtomicWriteFile::open(path).map(Self::Replacement);
        };
        // Opening changes nothing, and refuses a folder or a file that the user may not write.
        let file = File::options().append(true).open(path)?;
        // These lead to a plain file when the shell has redirected them to one.
        let descriptor = ["/dev/stderr", "/dev/fd", "/proc"].iter().any(|at| path.starts_with(at));
        if descriptor || !existing.is_file() {
            return Ok(Self::Stream(Box::new(file)));
        }
        AtomicWriteFile::open(path.canonicalize()?).map(Self::Replacement)
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Replacement(file) => file,
            Self::Stream(stream) => stream,
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
