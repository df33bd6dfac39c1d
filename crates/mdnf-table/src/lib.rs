#![doc = include_str!("../README.md")]

mod builder;
mod categories;
pub mod cell;
mod classes;
mod column;
mod condition;
mod confusion;
mod cover;
mod encoding;
mod error;
mod form;
mod merge;
mod model;
mod note;
mod propose;
mod row_names;
mod screen;
mod select;
mod table;
mod thresholds;
mod weights;

pub use builder::TableBuilder;
pub use categories::{CATEGORY_LIMIT, Categories};
pub use cell::flag;
pub use classes::Classes;
pub use column::Column;
pub use condition::{Condition, Test, Value};
pub use confusion::Confusion;
pub use encoding::Encoding;
pub use error::Error;
pub use form::{Form, Heading, Kind, Order, Spelling};
pub use model::{Evidence, Model, Rule};
pub use note::Note;
pub use propose::Offering;
pub use screen::CELL_LIMIT;
pub use table::Table;
