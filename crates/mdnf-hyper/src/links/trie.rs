//! The index for sparse hypergraphs: a trie of the edges, whose memory follows their number.

use std::iter::zip;
use std::ops::Range;

use super::{Face, Links, VertexSet, take_lowest, word_of};
use crate::zoom::Zoom;
use crate::{Hypergraph, Var};

/// The node of a face that starts no edge.
const ABSENT: Face = usize::MAX;

/// Merging two lists beats binary search until one is about this many times as long.
const MERGE_RATIO: usize = 8;

/// A face is a node's number among those of its size.
pub(crate) struct Trie {
    // `layers[k]` holds a node for each set of k vertices that starts an edge.
    layers: Vec<Layer>,
}

#[derive(Clone, Default)]
struct Layer {
    // The vertices that follow node i are `blocks[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    blocks: Vec<Block>,
    // For each block, the node in the next layer that its first vertex leads to.
    first_children: Vec<Face>,
}

/// A word of a bit set. Those that are zero are left out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Block {
    index: usize,
    bits: u64,
}

impl Trie {
    pub(super) fn new(graph: &Hypergraph) -> Self {
        let mut layers = vec![Layer::default(); graph.rank()];
        layers[0].starts.push(0);
        let mut previous: &[Var] = &[];
        for edge in graph.edges() {
            let shared = zip(edge, previous).take_while(|(ours, theirs)| ours == theirs).count();
            for size in shared..edge.len() {
                let child = layers.get(size + 1).map(|next| next.starts.len());
                let layer = &mut layers[size];
                if size > shared {
                    layer.starts.push(layer.blocks.len());
                }
                layer.append(edge[size].index(), child);
            }
            previous = edge;
        }
        for layer in &mut layers {
            layer.starts.push(layer.blocks.len());
        }
        Self { layers }
    }

    /// The later vertices that complete `face` and `vertex` to an edge.
    #[inline(always)]
    fn row(&self, face: Face, vertex: usize) -> &[Block] {
        let size = self.layers.len() - 1;
        self.layers[size].blocks_of(self.extend(face, size - 1, vertex))
    }

    /// Touches the neighbours of up to 64 vertices of a graph, so that the cache misses overlap.
    #[inline(always)]
    pub(crate) fn prefetch(&self, vertices: &[Var]) {
        let mut nodes = [ABSENT; 64];
        for (node, vertex) in zip(&mut nodes, vertices) {
            *node = self.extend(Self::EMPTY_FACE, 0, vertex.index());
        }
        for &node in nodes.iter().take(vertices.len()) {
            let blocks = self.layers[1].blocks_of(node);
            let touch = |at: usize| blocks.get(at).map_or(0, |block| block.bits);
            std::hint::black_box(
                touch(0) ^ touch(blocks.len() / 2) ^ touch(blocks.len().wrapping_sub(1)),
            );
        }
    }
}

impl Layer {
    /// Adds a successor to the last node.
    fn append(&mut self, vertex: usize, child: Option<Face>) {
        let (index, bits) = (vertex / 64, 1 << (vertex % 64));
        match self.blocks[self.starts[self.starts.len() - 1]..].last_mut() {
            Some(block) if block.index == index => block.bits |= bits,
            _ => {
                self.blocks.push(Block { index, bits });
                self.first_children.extend(child);
            }
        }
    }

    #[inline(always)]
    fn blocks_of(&self, face: Face) -> &[Block] {
        if face == ABSENT { &[] } else { &self.blocks[self.starts[face]..self.starts[face + 1]] }
    }
}

impl Links for Trie {
    type Set = Vec<Block>;
    type Shortcut = Zoom;

    const EMPTY_FACE: Face = 0;

    #[inline(always)]
    fn extend(&self, face: Face, size: usize, vertex: usize) -> Face {
        let layer = &self.layers[size];
        let (blocks, bit) = (layer.blocks_of(face), 1 << (vertex % 64));
        match position(blocks, vertex / 64) {
            Some(at) if blocks[at].bits & bit != 0 => {
                let before = (blocks[at].bits & (bit - 1)).count_ones() as usize;
                layer.first_children[layer.starts[face] + at] + before
            }
            _ => ABSENT,
        }
    }

    #[inline(always)]
    fn successors(&self, face: Face, size: usize, first: usize, found: &mut Self::Set) {
        copy_from(self.layers[size].blocks_of(face), first, found);
    }

    #[inline(always)]
    fn narrow(&self, candidates: &Self::Set, faces: &[Face], vertex: usize, kept: &mut Self::Set) {
        let Some((&face, others)) = faces.split_last() else {
            return copy_from(candidates, vertex + 1, kept);
        };
        // Looking the shorter list up in the longer keeps a hub from costing its degree each time.
        let (first, second) = (&candidates[..], self.row(face, vertex));
        let (short, long) =
            if first.len() < second.len() { (first, second) } else { (second, first) };
        kept.clear();
        kept.extend_from_slice(short);
        intersect(kept, long);
        for &face in others {
            if Vec::is_empty(kept) {
                break;
            }
            intersect(kept, self.row(face, vertex));
        }
    }
}

#[inline(always)]
fn position(blocks: &[Block], index: usize) -> Option<usize> {
    // Where no word before it is missing, there is nothing to search for.
    let guess = index.checked_sub(blocks.first()?.index)?;
    if blocks.get(guess).is_some_and(|block| block.index == index) {
        return Some(guess);
    }
    blocks.binary_search_by_key(&index, |block| block.index).ok()
}

#[inline(always)]
fn intersect(kept: &mut Vec<Block>, other: &[Block]) {
    let (mut len, mut ours, mut theirs) = (0, 0, 0);
    let merges = other.len() <= MERGE_RATIO * Vec::len(kept);
    while let (Some(&Block { index, bits }), Some(found)) = (kept.get(ours), other.get(theirs)) {
        if !merges && found.index < index {
            theirs += other[theirs..].partition_point(|block| block.index < index);
            continue;
        }
        if index == found.index && bits & found.bits != 0 {
            kept[len] = Block { index, bits: bits & found.bits };
            len += 1;
        }
        ours += usize::from(index <= found.index);
        theirs += usize::from(found.index <= index);
    }
    kept.truncate(len);
}

/// Copies the vertices from `first` on.
#[inline(always)]
fn copy_from(blocks: &[Block], first: usize, copy: &mut Vec<Block>) {
    let mut rest = &blocks[blocks.partition_point(|block| block.index < first / 64)..];
    copy.clear();
    if let Some(&Block { index, bits }) = rest.split_off_first() {
        let bits = bits & word_of(&(first..Var::LIMIT), index);
        copy.extend((bits != 0).then_some(Block { index, bits }));
    }
    copy.extend_from_slice(rest);
}

impl VertexSet for Vec<Block> {
    /// What is left of the current block, and the position of the next.
    type Cursor = (Block, usize);

    fn set_to(&mut self, vertices: Range<usize>) {
        let block = |index| Block { index, bits: word_of(&vertices, index) };
        let blocks = (vertices.start / 64..vertices.end.div_ceil(64)).map(block);
        self.clear();
        self.extend(blocks.filter(|block| block.bits != 0));
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.iter().map(|block| block.bits.count_ones() as usize).sum()
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        Vec::is_empty(self)
    }

    #[inline(always)]
    fn cursor(&self) -> Self::Cursor {
        Self::Cursor::default()
    }

    #[inline(always)]
    fn next(&self, (block, next): &mut Self::Cursor) -> Option<usize> {
        if block.bits == 0 {
            *block = *self.get(*next)?;
            *next += 1;
        }
        Some(64 * block.index + take_lowest(&mut block.bits))
    }
}
