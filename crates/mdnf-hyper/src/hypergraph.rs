use std::ops::RangeInclusive;
use std::slice::ChunksExact;

use rayon::slice::ParallelSliceMut;

use crate::{Cliques, Error, Var};

/// A set of edges, each a set of [`rank`](Self::rank) vertices. It takes `4 * rank` bytes an edge.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Hypergraph {
    vertices: usize,
    rank: usize,
    // The edges, end to end. Each increases and so does their list, so equal hypergraphs match.
    members: Vec<Var>,
}

impl Hypergraph {
    /// The most vertices in an edge. The search keeps the subsets of a clique up to this size.
    pub const RANK_LIMIT: usize = 16;

    /// The hypergraph with these edges, each of `rank` (s) vertices.
    ///
    /// Edges and their vertices may come in any order, and repeated edges collapse. Edges in
    /// lexicographic order take linear time.
    ///
    /// # Errors
    /// If a limit is passed, or an edge is not `rank` distinct vertices below `vertices`.
    pub fn new(
        vertices: usize,
        rank: usize,
        edges: impl IntoIterator<Item = impl AsRef<[Var]>>,
    ) -> Result<Self, Error> {
        if !(1..=Self::RANK_LIMIT).contains(&rank) {
            return Err(Error::Rank(rank));
        }
        if vertices > Var::LIMIT {
            return Err(Error::TooManyVertices(vertices));
        }
        let mut members = Vec::new();
        for edge in edges {
            let start = members.len();
            members.extend_from_slice(edge.as_ref());
            let edge = &mut members[start..];
            edge.sort_unstable();
            check_edge(edge, vertices, rank)?;
        }
        if !members.chunks_exact(rank).is_sorted_by(|first, second| first < second) {
            members = sorted_edges(members, rank);
        }
        Ok(Self { vertices, rank, members })
    }

    /// How many vertices there are, whether or not an edge uses them.
    pub fn vertices(&self) -> usize {
        self.vertices
    }

    /// How many vertices each edge has (s).
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// How many edges there are.
    pub fn edge_count(&self) -> usize {
        self.members.len() / self.rank
    }

    /// The edges in lexicographic order, each with its vertices increasing.
    pub fn edges(&self) -> ChunksExact<'_, Var> {
        self.members.chunks_exact(self.rank)
    }

    /// Whether these vertices, in any order, are an edge. A binary search.
    pub fn contains(&self, edge: &[Var]) -> bool {
        if edge.len() != self.rank {
            return false;
        }
        let sorted = &mut [Var::default(); Self::RANK_LIMIT][..self.rank];
        sorted.copy_from_slice(edge);
        sorted.sort_unstable();
        let (mut low, mut high) = (0, self.edge_count());
        while low < high {
            let middle = low.midpoint(high);
            match self.members[middle * self.rank..][..self.rank].cmp(sorted) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Equal => return true,
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        false
    }

    /// Whether `set`, in any order, is distinct vertices of which every `rank` form an edge.
    pub fn is_clique(&self, set: &[Var]) -> bool {
        let mut set = set.to_vec();
        set.sort_unstable();
        check_edge(&set, self.vertices, set.len()).is_ok()
            && self.has_every_edge(&mut Vec::with_capacity(self.rank), &set)
    }

    /// The cliques whose size is in `sizes`, to be listed or counted. The empty set is left out.
    ///
    /// This builds the search's index, in time and memory proportional to the edges.
    pub fn cliques(&self, sizes: RangeInclusive<usize>) -> Cliques {
        Cliques::new(self, sizes)
    }

    /// Whether every way to fill up `start` from `rest` gives an edge.
    fn has_every_edge(&self, start: &mut Vec<Var>, rest: &[Var]) -> bool {
        let missing = self.rank - start.len();
        if missing == 0 {
            return self.contains(start);
        }
        (0..rest.len().saturating_sub(missing - 1)).all(|next| {
            start.push(rest[next]);
            let found = self.has_every_edge(start, &rest[next + 1..]);
            start.pop();
            found
        })
    }
}

/// The distinct edges in order. Short ones sort faster as arrays, which need no pointers.
fn sorted_edges(members: Vec<Var>, rank: usize) -> Vec<Var> {
    fn distinct<E: Ord + Send>(edges: impl IntoIterator<Item = E>) -> Vec<E> {
        let mut edges = Vec::from_iter(edges);
        edges.par_sort_unstable();
        edges.dedup();
        edges
    }
    match rank {
        2 => distinct(members.as_chunks::<2>().0.to_vec()).into_flattened(),
        3 => distinct(members.as_chunks::<3>().0.to_vec()).into_flattened(),
        _ => distinct(members.chunks_exact(rank)).concat(),
    }
}

fn check_edge(sorted: &[Var], vertices: usize, rank: usize) -> Result<(), Error> {
    if sorted.len() != rank {
        return Err(Error::EdgeSize { found: sorted.len(), rank });
    }
    if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(Error::RepeatedVertex(pair[0]));
    }
    match sorted.last() {
        Some(&vertex) if vertex.index() >= vertices => {
            Err(Error::VertexOutOfRange { vertex, vertices })
        }
        _ => Ok(()),
    }
}
