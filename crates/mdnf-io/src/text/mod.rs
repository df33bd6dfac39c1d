//! What all text formats share: bytes become text, text becomes blocks of whole lines or records,
//! and records become cells. Nothing here knows what a cell means.

mod blocks;
mod input;
mod records;

pub use blocks::LINE_LIMIT;
pub(crate) use blocks::{Blocks, lines};
pub use input::open;
pub(crate) use records::{Record, Records};

/// A name as one trimmed line, with nothing in it that a terminal would act on.
pub(crate) fn clean_name(name: impl AsRef<[u8]>) -> String {
    let name = String::from_utf8_lossy(name.as_ref());
    let pieces = name.split(char::is_control).filter(|piece| !piece.is_empty());
    itertools::join(pieces, " ").trim().into()
}
