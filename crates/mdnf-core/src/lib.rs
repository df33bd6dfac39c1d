//! The vocabulary that the `mdnf` crates share: variables, points of the Boolean cube, terms,
//! monotone DNFs, bit columns, labelled samples and the example oracle.
//!
//! ```
//! use mdnf_core::{Columns, Dnf, Point, Term};
//!
//! // x0 x1 ∨ x2
//! let formula = Dnf::new(3, vec![Term::of([0, 1]), Term::of([2])])?;
//! assert!(formula.evaluate(&Point::from_iter([true, true, false])));
//!
//! // Row r of these columns spells r in binary.
//! let cube = Columns::from_fn(3, 8, |row, var| row >> var.index() & 1 == 1);
//! assert_eq!(formula.evaluate_all(&cube).count_ones(), 5);
//! # Ok::<(), mdnf_core::Error>(())
//! ```
//!
//! # Bit order
//!
//! Item `i` of any packed sequence is bit `i % 64` of word `i / 64`, counting from the least
//! significant bit. Bits past the last item are zero.
//!
//! This crate knows nothing of files, random generators, threads or learners.

mod absorb;
mod aligned;
mod backend;
mod bit_column;
mod columns;
mod dnf;
mod error;
mod evaluate;
mod oracle;
mod packing;
mod pages;
mod point;
mod probability;
mod rows;
mod sample;
mod signed;
mod term;
mod transpose;
mod var;

pub use aligned::{AlignedWords, LINE_BITS, LINE_WORDS, Line};
pub use backend::Backend;
pub use bit_column::{BitColumn, ones};
pub use columns::Columns;
pub use dnf::{Comparison, Dnf};
pub use error::Error;
pub use evaluate::{cover_lines, covers_any};
pub use oracle::{Oracle, Replay};
pub use pages::zeroed_words;
pub use point::Point;
pub use probability::Probabilities;
pub use rows::Rows;
pub use sample::Sample;
pub use signed::{Literal, SignedDnf};
pub use term::Term;
pub use var::Var;
