//! The edges, indexed for the search's one question: which later vertices complete this face?

mod table;
mod trie;

use std::ops::Range;

use crate::zoom::Shortcut;
use crate::{Hypergraph, Var};
pub(crate) use table::Table;
pub(crate) use trie::Trie;

/// An index's handle on a set of fewer than `rank` vertices.
pub(crate) type Face = usize;

/// A table where it is small beside the edges, and otherwise a trie.
pub(crate) enum Index {
    Table64(Table<1>),
    Table128(Table<2>),
    Table256(Table<4>),
    Table512(Table<8>),
    Table1024(Table<16>),
    Trie(Trie),
}

impl Index {
    pub(crate) fn new(graph: &Hypergraph) -> Self {
        let table = match graph.vertices() {
            ..=64 => Table::new(graph).map(Self::Table64),
            65..=128 => Table::new(graph).map(Self::Table128),
            129..=256 => Table::new(graph).map(Self::Table256),
            257..=512 => Table::new(graph).map(Self::Table512),
            513..=1024 => Table::new(graph).map(Self::Table1024),
            _ => None,
        };
        table.unwrap_or_else(|| Self::Trie(Trie::new(graph)))
    }
}

pub(crate) trait Links: Sized + Sync {
    type Set: VertexSet;
    type Shortcut: Shortcut<Self>;

    const EMPTY_FACE: Face;

    /// `face`, which has `size` vertices, with a later `vertex` added.
    fn extend(&self, face: Face, size: usize, vertex: usize) -> Face;

    /// Finds the vertices that follow `face` in an edge that starts with it, from `first` on.
    ///
    /// If `size` is below `rank - 1`, other vertices from `first` on may be included.
    fn successors(&self, face: Face, size: usize, first: usize, found: &mut Self::Set);

    /// Keeps the candidates after `vertex` that form an edge with it and each one of `faces`.
    fn narrow(&self, candidates: &Self::Set, faces: &[Face], vertex: usize, kept: &mut Self::Set);

    /// A bound that the first vertex of any clique of `needed` candidates lies below, or `None`
    /// if there can be no such clique.
    #[inline(always)]
    fn promising_end(&self, candidates: &Self::Set, needed: usize) -> Option<usize> {
        (candidates.len() >= needed).then_some(usize::MAX)
    }
}

pub(crate) trait VertexSet: Default {
    /// A place in the set. It is kept apart so that reading never writes to the set.
    type Cursor: Copy + Default;

    fn set_to(&mut self, vertices: Range<usize>);
    fn len(&self) -> usize;
    fn is_empty(&self) -> bool;
    fn cursor(&self) -> Self::Cursor;
    fn next(&self, cursor: &mut Self::Cursor) -> Option<usize>;
}

/// The vertices of a set, in increasing order.
pub(crate) struct Members<'a, S: VertexSet> {
    set: &'a S,
    cursor: S::Cursor,
    taken: usize,
}

impl<'a, S: VertexSet> Members<'a, S> {
    #[inline(always)]
    pub(crate) fn of(set: &'a S) -> Self {
        Self { set, cursor: set.cursor(), taken: 0 }
    }
}

impl<S: VertexSet> Iterator for Members<'_, S> {
    type Item = Var;

    #[inline(always)]
    fn next(&mut self) -> Option<Var> {
        let vertex = self.set.next(&mut self.cursor)?;
        self.taken += 1;
        Some(Var::new(vertex))
    }

    #[inline(always)]
    fn count(self) -> usize {
        self.set.len() - self.taken
    }
}

/// The bits of word `index` that stand for `vertices`.
#[inline(always)]
fn word_of(vertices: &Range<usize>, index: usize) -> u64 {
    let from = |vertex: usize| u64::MAX.unbounded_shl(vertex.saturating_sub(64 * index) as u32);
    from(vertices.start) & !from(vertices.end)
}

/// Clears the lowest set bit, and gives its position.
#[inline(always)]
fn take_lowest(bits: &mut u64) -> usize {
    let position = bits.trailing_zeros() as usize;
    *bits &= bits.wrapping_sub(1);
    position
}
