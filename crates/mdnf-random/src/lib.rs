#![doc = include_str!("../README.md")]

mod coin;
mod conditions;
mod disagreement;
mod error;
pub mod family;
mod floor;
mod mixed;
mod model;
mod oracle;
mod regime;
mod relevant;
mod signs;
mod stream;
mod tree;

pub use conditions::{Basis, Conditions, Figure, Obstacle, SetProfile};
pub use disagreement::{Disagreement, wilson_interval};
pub use error::Error;
pub use floor::Floor;
pub use mixed::MixedDnf;
pub use model::RandomDnf;
pub use oracle::ExampleOracle;
pub use regime::Regime;
pub use signs::with_random_signs;
pub use tree::RandomTree;
