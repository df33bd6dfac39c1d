#![doc = include_str!("../README.md")]

mod cliques;
mod count;
mod error;
mod faces;
mod hypergraph;
mod links;
mod tasks;
mod visitor;
mod walk;
mod zoom;

pub use cliques::{Cliques, Searched};
pub use error::Error;
pub use hypergraph::Hypergraph;
pub use mdnf_core::Var;
pub use visitor::{Flow, Visitor};
