//! The index for dense hypergraphs: a row of bits for every set of `rank - 1` vertices.

use std::ops::Range;

use super::{Face, Links, VertexSet, take_lowest, word_of};
use crate::{Hypergraph, Var};

/// A table may take this much for each edge, on top of `FREE_BYTES`.
const BYTES_AN_EDGE: usize = 128;
const FREE_BYTES: usize = 1 << 18;

/// Rows of `WORDS` words. A face is a row number, summed one vertex at a time.
#[derive(Default)]
pub(crate) struct Table<const WORDS: usize> {
    vertices: usize,
    // What a vertex adds to the row number, for each place in a face: the combinatorial number
    // system, counted from the last vertex so that faces with a common start lie together.
    offsets: Vec<Vec<usize>>,
    // The later vertices that complete each face.
    rows: Vec<Bits<WORDS>>,
    // For a graph, each vertex's earlier non-neighbours. Empty at other ranks.
    strangers: Vec<Bits<WORDS>>,
}

impl<const WORDS: usize> Table<WORDS> {
    /// `None` if the table would be out of proportion to the edges.
    pub(super) fn new(graph: &Hypergraph) -> Option<Self> {
        let (vertices, places) = (graph.vertices(), graph.rank() - 1);
        let rows = choose(vertices, places);
        let allowed = (FREE_BYTES + BYTES_AN_EDGE * graph.edge_count()) / size_of::<Bits<WORDS>>();
        if places == 0 || places > vertices / 2 || rows > allowed {
            return None;
        }
        if graph.rank() == 2 {
            let mut table = Self::default();
            table.reset_graph(vertices);
            graph.edges().for_each(|edge| table.join(edge[0].index(), edge[1].index()));
            return Some(table);
        }
        let offset = |place, vertex| choose(vertices - 1 - vertex, places - place);
        let offsets = (0..places).map(|place| (0..vertices).map(|v| offset(place, v)).collect());
        let (offsets, rows) = (offsets.collect(), vec![Bits::default(); rows]);
        let mut table = Self { vertices, offsets, rows, strangers: Vec::new() };
        for edge in graph.edges() {
            let row = table.row_number(&edge[..places]);
            table.rows[row].flip(edge[places].index());
        }
        Some(table)
    }

    /// Makes this a graph with no edges.
    #[inline(always)]
    pub(crate) fn reset_graph(&mut self, vertices: usize) {
        self.vertices = vertices;
        self.offsets.resize(1, Vec::new());
        self.offsets[0].clear();
        self.offsets[0].extend((0..vertices).rev());
        self.rows.clear();
        self.rows.resize(vertices, Bits::default());
        self.strangers.resize(64 * WORDS, Bits::default());
        for vertex in 0..vertices {
            self.strangers[vertex] = Bits::of(0..vertex);
        }
    }

    /// Adds a new edge to a graph.
    #[inline(always)]
    pub(crate) fn join(&mut self, earlier: usize, later: usize) {
        self.rows[self.vertices - 1 - earlier].flip(later);
        self.strangers[later].flip(earlier);
    }

    fn row_number(&self, face: &[Var]) -> usize {
        face.iter().zip(&self.offsets).map(|(vertex, offsets)| offsets[vertex.index()]).sum()
    }
}

impl<const WORDS: usize> Links for Table<WORDS> {
    type Set = Bits<WORDS>;
    type Shortcut = ();

    const EMPTY_FACE: Face = 0;

    #[inline(always)]
    fn extend(&self, face: Face, size: usize, vertex: usize) -> Face {
        face + self.offsets[size][vertex]
    }

    #[inline(always)]
    fn successors(&self, face: Face, size: usize, first: usize, found: &mut Self::Set) {
        let is_row = size == self.offsets.len();
        *found = if is_row { self.rows[face] } else { Bits::of(first..self.vertices) };
    }

    #[inline(always)]
    fn narrow(&self, candidates: &Self::Set, faces: &[Face], vertex: usize, kept: &mut Self::Set) {
        let rows = &self.rows[self.vertices - 1 - vertex..];
        let mut common = *candidates;
        for &face in faces {
            common.keep(&rows[face]);
        }
        *kept = common;
    }

    /// Colours a graph's candidates greedily from the last, with one colour too few for the
    /// clique, which must then start at or before the last vertex left over.
    #[inline(always)]
    fn promising_end(&self, candidates: &Self::Set, needed: usize) -> Option<usize> {
        if candidates.len() < needed {
            return None;
        }
        if self.strangers.is_empty() || needed < 3 {
            return Some(usize::MAX);
        }
        let strangers = self.strangers.as_chunks::<64>().0;
        let mut uncoloured = candidates.0;
        for _ in 1..needed {
            let mut free = uncoloured;
            for index in (0..WORDS).rev() {
                // Only this word is on the critical path, so it is kept in a register.
                let mut word = free[index];
                while let Some(bit) = word.checked_ilog2() {
                    let Bits(row) = &strangers[index][bit as usize];
                    uncoloured[index] ^= 1 << bit;
                    word &= row[index];
                    (0..index).for_each(|earlier| free[earlier] &= row[earlier]);
                }
            }
        }
        let index = uncoloured.iter().rposition(|&word| word != 0)?;
        Some(64 * index + uncoloured[index].ilog2() as usize + 1)
    }
}

/// The binomial coefficient, or `usize::MAX` if that is smaller.
fn choose(from: usize, taken: usize) -> usize {
    let step = |ways: usize, i| Some(ways.checked_mul(from.saturating_sub(i))? / (i + 1));
    (0..taken).try_fold(1, step).unwrap_or(usize::MAX)
}

/// A set of the first `64 * WORDS` vertices.
#[derive(Clone, Copy)]
pub(crate) struct Bits<const WORDS: usize>([u64; WORDS]);

#[derive(Clone, Copy, Default)]
pub(crate) struct Cursor {
    word: u64,
    first_vertex: usize,
    words_left: u64,
}

impl<const WORDS: usize> Bits<WORDS> {
    #[inline(always)]
    fn of(vertices: Range<usize>) -> Self {
        Self(std::array::from_fn(|index| word_of(&vertices, index)))
    }

    #[inline(always)]
    fn flip(&mut self, vertex: usize) {
        self.0[vertex / 64] ^= 1 << (vertex % 64);
    }

    #[inline(always)]
    fn keep(&mut self, other: &Self) {
        for index in 0..WORDS {
            self.0[index] &= other.0[index];
        }
    }

    /// A bit for each word that is not zero.
    #[inline(always)]
    fn occupied(&self) -> u64 {
        (0..WORDS).fold(0, |mask, index| mask | u64::from(self.0[index] != 0) << index)
    }
}

impl<const WORDS: usize> Default for Bits<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

impl<const WORDS: usize> VertexSet for Bits<WORDS> {
    type Cursor = Cursor;

    #[inline(always)]
    fn set_to(&mut self, vertices: Range<usize>) {
        *self = Self::of(vertices);
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    fn cursor(&self) -> Cursor {
        match WORDS {
            1 => Cursor { word: self.0[0], ..Cursor::default() },
            _ => Cursor { words_left: self.occupied(), ..Cursor::default() },
        }
    }

    #[inline(always)]
    fn next(&self, cursor: &mut Cursor) -> Option<usize> {
        if cursor.word == 0 {
            if WORDS == 1 || cursor.words_left == 0 {
                return None;
            }
            let index = take_lowest(&mut cursor.words_left) % WORDS;
            (cursor.word, cursor.first_vertex) = (self.0[index], 64 * index);
        }
        Some(cursor.first_vertex + take_lowest(&mut cursor.word))
    }
}
