//! Paths as users give them, and errors that name them.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use mdnf::io::{Format, NamedDnf, Output, Stored, open, read_dnf};
use same_file::Handle;

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call an input.
pub fn input_name(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".into() } else { path.display().to_string() }
}

/// Puts the file's name on a reader's error.
pub fn blame(path: &Path) -> impl Fn(mdnf::io::Error) -> anyhow::Error {
    move |error| anyhow!(error.in_file(input_name(path)))
}

pub fn read_formula(path: &Path) -> Result<NamedDnf> {
    open(path).and_then(read_dnf).map_err(blame(path))
}

pub fn read_stored(path: &Path) -> Result<Stored> {
    open(path).and_then(mdnf::io::read_stored).map_err(blame(path))
}

/// The format that the name of an output asks for.
pub fn format_of(path: &Path) -> Result<Format> {
    Format::named(path).with_context(|| path.display().to_string())
}

pub fn share_no_stdin(first: &Path, second: &Path) -> Result<()> {
    let both = is_standard_stream(first) && is_standard_stream(second);
    ensure!(!both, "only one of the two files can be - (standard input)");
    Ok(())
}

/// An output that is opened before the work, so that a bad path costs no time.
pub struct Destination {
    path: PathBuf,
    output: Output,
}

impl Destination {
    pub fn open(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let clobbers = inputs.iter().any(|input| is_same_file(path, input));
        ensure!(!clobbers, "{}: this is also the input; give -o another name", path.display());
        let output = Output::create(path).with_context(|| cannot_write(path))?;
        Ok(Self { path: path.into(), output })
    }

    /// The file appears only if all of `write` succeeds.
    pub fn write(self, write: impl FnOnce(&mut Output) -> io::Result<()>) -> Result<()> {
        let Self { path, mut output } = self;
        write(&mut output).and_then(|()| output.finish()).with_context(|| cannot_write(&path))
    }
}

fn cannot_write(path: &Path) -> String {
    if is_standard_stream(path) {
        "cannot write to standard output".into()
    } else {
        format!("{}: cannot write", path.display())
    }
}

fn is_same_file(output: &Path, input: &Path) -> bool {
    // Only plain files are opened: opening a named pipe would disturb its other end.
    let plain = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let input = if is_standard_stream(input) { Handle::stdin().ok() } else { plain(input) };
    !is_standard_stream(output) && input.is_some() && input == plain(output)
}
