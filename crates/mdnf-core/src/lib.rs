#![doc = include_str!("../README.md")]

mod absorb;
mod aligned;
mod attribute;
mod backend;
mod bit_column;
mod columns;
mod cube;
mod diagram;
mod dnf;
mod error;
mod evaluate;
mod oracle;
mod packing;
mod pages;
mod point;
mod probability;
mod repeats;
mod rows;
mod sample;
mod signed;
mod term;
mod transpose;
mod var;

pub use aligned::{AlignedWords, LINE_BITS, LINE_WORDS, Line};
pub use attribute::{Attribute, Cut, Numbers, Scale};
pub use backend::Backend;
pub use bit_column::{BitColumn, ones};
pub use columns::Columns;
pub use cube::Cube;
#[doc(hidden)]
pub use diagram::{Diagram, Node};
pub use dnf::{Comparison, Dnf};
pub use error::Error;
pub use evaluate::{cover_lines, covers_any};
pub use oracle::{Oracle, Replay};
pub use pages::{with_room, zeroed_words};
pub use point::Point;
pub use probability::Probabilities;
pub use repeats::{Cells, Repeats, greatest_common_divisor, mix};
pub use rows::Rows;
pub use sample::Sample;
pub use signed::{Literal, SignedDnf};
pub use term::Term;
pub use var::Var;
