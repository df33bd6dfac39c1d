use crate::{Hypergraph, Var};

/// Why the parts given do not make a hypergraph. Messages count vertices from one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The rank is zero or above [`Hypergraph::RANK_LIMIT`].
    #[error("an edge must have from 1 to {limit} vertices, not {0}", limit = Hypergraph::RANK_LIMIT)]
    Rank(usize),
    /// More vertices than [`Var::LIMIT`].
    #[error("{0} vertices are more than the limit of {limit}", limit = Var::LIMIT)]
    TooManyVertices(usize),
    /// An edge's size is not the rank.
    #[error("an edge has size {found}, but all must have size {rank}")]
    EdgeSize {
        /// How many vertices the edge has.
        found: usize,
        /// How many it should have.
        rank: usize,
    },
    /// An edge uses a vertex that the hypergraph does not have.
    #[error("an edge uses vertex {}, but there are {vertices} vertices", vertex.index() + 1)]
    VertexOutOfRange {
        /// The vertex at fault.
        vertex: Var,
        /// How many vertices the hypergraph has.
        vertices: usize,
    },
    /// An edge lists a vertex twice.
    #[error("an edge lists vertex {} twice", .0.index() + 1)]
    RepeatedVertex(Var),
}
