//! Fault trees in Open-PSA and Galileo form. Both readers fill `definitions`, which become a tree.

mod definitions;
mod escape;
mod galileo;
mod open_psa;
mod write;

pub(crate) use galileo::{is_galileo, read_galileo};
pub(crate) use open_psa::read_open_psa;
pub use write::{write_galileo, write_open_psa};
