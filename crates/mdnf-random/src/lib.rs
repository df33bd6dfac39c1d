//! Random DNFs, monotone or signed, seeded examples of any DNF, and the [`Conditions`] under which
//! "Learning random monotone DNF" (Jackson, Lee, Servedio and Wan) guarantees to learn it.
//!
//! ```
//! use mdnf_core::Oracle;
//! use mdnf_random::{ExampleOracle, RandomDnf};
//!
//! let target = RandomDnf::new(64, 32)?.draw(7);
//! assert_eq!(target.terms()[0].width(), 5);
//!
//! let sample = ExampleOracle::new(target.clone(), 7).draw(1000);
//! assert_eq!(&target.evaluate_all(sample.inputs()), sample.labels());
//! # Ok::<(), mdnf_random::Error>(())
//! ```
//!
//! What a seed gives is part of the interface: it is the same on every machine and thread count.
//! This crate knows nothing of files or learners.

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

pub use conditions::{Basis, Conditions, Figure, Obstacle, SetProfile};
pub use disagreement::{Disagreement, wilson_interval};
pub use error::Error;
pub use floor::Floor;
pub use mixed::MixedDnf;
pub use model::RandomDnf;
pub use oracle::ExampleOracle;
pub use regime::Regime;
pub use signs::with_random_signs;
