//! What all text formats share: bytes become text, text becomes blocks of whole lines or records,
//! and records become cells. Nothing here knows what a cell means.

mod blocks;
mod input;
mod printable;
mod records;
pub(crate) mod signature;

pub use blocks::LINE_LIMIT;
pub(crate) use blocks::{Blocks, count_lines, lines};
pub use input::{UNZIPPED_LIMIT, UNZIPPED_RATIO_LIMIT, open};
pub use printable::{printable, printable_json};
pub(crate) use records::{Record, Records};

/// A probability, a factor or a count, to six significant digits. A whole number is exact up to 2^53.
pub fn figure(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    match value.abs() {
        size if size.is_nan() => "undefined".into(),
        f64::INFINITY => "infinite".into(),
        size if size.fract() == 0.0 && size < 9e15 => format!("{}", value + 0.0),
        1e-3..1e6 => rounded.to_string(),
        _ => format!("{rounded:e}"),
    }
}

/// All of a text, unzipped and decoded.
pub(crate) fn read_all(source: impl std::io::Read + Send) -> Result<Vec<u8>, crate::Error> {
    let (mut blocks, mut block, mut text) = (Blocks::new(source)?, Vec::new(), Vec::new());
    while blocks.read(&mut block)? {
        text.extend_from_slice(&block);
    }
    Ok(text)
}

/// A name as one trimmed line, with nothing in it that a terminal would act on.
pub(crate) fn clean_name(name: impl AsRef<[u8]>) -> String {
    let name = String::from_utf8_lossy(name.as_ref());
    let pieces = name.split(printable::is_command).filter(|piece| !piece.is_empty());
    itertools::join(pieces, " ").trim().into()
}

/// The runs of text between blanks.
pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// A line up to its first `#`.
pub(crate) fn before_comment(line: &[u8]) -> &[u8] {
    &line[..memchr::memchr(b'#', line).unwrap_or(line.len())]
}

/// The number that a word spells.
#[inline]
pub(crate) fn parsed<T: std::str::FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}
