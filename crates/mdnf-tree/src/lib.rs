#![doc = include_str!("../README.md")]

mod builder;
mod cut_sets;
mod diagram;
mod error;
mod evaluate;
mod family;
mod order;
mod probability;
mod tree;

pub use builder::Builder;
pub use cut_sets::{CutSetComparison, CutSets, LISTING_LIMIT};
pub use diagram::{EVENT_LIMIT, NODE_LIMIT};
pub use error::Error;
#[doc(hidden)]
pub use evaluate::evaluate_gate;
pub use mdnf_core::{Literal, Var};
pub use probability::{Importance, Quantification};
pub use tree::{Gate, Input, Tree};
