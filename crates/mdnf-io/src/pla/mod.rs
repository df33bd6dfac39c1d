//! Espresso PLA, as examples and as a formula.

mod examples;
mod parse;
mod write;

pub use examples::EXPANSION_LIMIT;
pub(crate) use examples::read_examples;
pub(crate) use parse::{Pla, is_pla};
pub use write::write_pla;
