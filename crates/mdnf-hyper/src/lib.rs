//! Uniform hypergraphs, and a parallel search that lists or counts their cliques.
//!
//! Every edge of an s-uniform hypergraph has s vertices; s is its *rank*, and a graph has rank 2.
//! A *clique* is a set of vertices whose subsets of size s are all edges. It need not be maximal,
//! and every set of fewer than s vertices is one.
//!
//! ```
//! use mdnf_hyper::{Hypergraph, Var};
//!
//! let edges = [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3], [2, 3, 4]];
//! let graph = Hypergraph::new(5, 3, edges.map(|edge| edge.map(Var::new)))?;
//!
//! assert_eq!(graph.cliques(3..=5).count(), 6);
//! assert_eq!(graph.cliques(3..=5).count_up_to(5), None);
//! assert_eq!(graph.cliques(4..=4).to_vec(), [[0, 1, 2, 3].map(Var::new)]);
//! # Ok::<(), mdnf_hyper::Error>(())
//! ```
//!
//! [`Cliques::search`] streams the cliques to a [`Visitor`], on the current rayon pool.
//!
//! This crate knows nothing of files, Fourier coefficients or learners.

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
