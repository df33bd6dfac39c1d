#![doc = include_str!("../README.md")]

mod classes;
mod column;
mod condition;
mod confusion;
mod cover;
mod encoding;
mod error;
mod merge;
mod model;
mod propose;
mod row_names;
mod select;
mod table;
mod thresholds;
mod weights;

pub use classes::Classes;
pub use column::{Categories, Column, Spelling, flag};
pub use condition::{Condition, Test, Value};
pub use confusion::Confusion;
pub use encoding::Encoding;
pub use error::Error;
pub use model::{Evidence, Heading, Model, Rule};
pub use propose::{Note, Offering};
pub use table::{Table, TableBuilder};
