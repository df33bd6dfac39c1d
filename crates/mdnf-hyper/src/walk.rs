//! The depth-first search, for every rank and every index.
//!
//! Beside the current clique it keeps the *candidates*: the later vertices that extend it. Adding v
//! to a clique keeps the candidates that, for each of its faces F of `rank - 2` vertices, complete
//! F and v to an edge.

use crate::faces::Faces;
use crate::links::{Links, Members, VertexSet};
use crate::tasks::Task;
use crate::zoom::{Shortcut, Subtree};
use crate::{Flow, Var, Visitor};

/// The hypergraph's dimensions and the sizes wanted.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) vertices: usize,
    pub(crate) rank: usize,
    pub(crate) min_size: usize,
    pub(crate) max_size: usize,
}

/// One thread's stacks. A loop stands in for recursion, so that all of it compiles for one
/// instruction set and no clique is too large for the call stack.
pub(crate) struct Walk<L: Links> {
    clique: Vec<Var>,
    // `levels[k]` holds the candidates of `clique[..k]`.
    levels: Vec<Level<L::Set>>,
    faces: Faces,
    shortcut: L::Shortcut,
}

#[derive(Default)]
struct Level<S: VertexSet> {
    candidates: S,
    cursor: S::Cursor,
    // Candidates from here on lead to no clique that is large enough.
    end: usize,
}

impl<L: Links> Default for Walk<L> {
    fn default() -> Self {
        Self {
            clique: vec![Var::default(); 3],
            levels: vec![Level::default(), Level::default(), Level::default()],
            faces: Faces::default(),
            shortcut: L::Shortcut::default(),
        }
    }
}

impl<L: Links> Walk<L> {
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        links: &L,
        shape: Shape,
        task: &Task,
        visitor: &mut impl Visitor,
    ) -> Flow {
        let Shape { rank, min_size, max_size, .. } = shape;
        let mut cursor = self.begin(links, rank, task);
        let (mut depth, mut end) = (0, task.roots.end);
        loop {
            let next = self.levels[depth].candidates.next(&mut cursor);
            let Some(vertex) = next.filter(|&vertex| vertex < end) else {
                if depth == 0 {
                    return Flow::Continue;
                }
                depth -= 1;
                self.faces.pop();
                Level { cursor, end, .. } = self.levels[depth];
                continue;
            };
            let size = depth + 1;
            self.clique[depth] = Var::new(vertex);
            let (flow, next_end) = if size < min_size {
                let candidates = self.find_candidates(links, shape, depth, vertex);
                // Short of a face, the candidates are for the next vertex alone.
                let needed = if size + 1 >= rank { min_size - size } else { 1 };
                let Some(next_end) = links.promising_end(candidates, needed) else { continue };
                (visitor.enter(&self.clique[..size]), next_end)
            } else {
                let flow = visitor.visit(&self.clique[..size]);
                let goes_on = flow == Flow::Continue;
                if goes_on
                    && (size == max_size
                        || self.find_candidates(links, shape, depth, vertex).is_empty())
                {
                    continue;
                }
                (flow, usize::MAX)
            };
            match flow {
                Flow::Continue if !task.is_abandoned() => {}
                Flow::Prune => continue,
                _ => return Flow::Stop,
            }
            match self.search_without_stack(links, shape, task, size, visitor) {
                Some(Flow::Stop) => return Flow::Stop,
                Some(_) => continue,
                None => {}
            }
            (self.levels[depth].cursor, self.levels[depth].end) = (cursor, end);
            (cursor, end, depth) = (self.levels[size].candidates.cursor(), next_end, size);
            self.faces.push(links, vertex);
            if self.levels.len() == depth + 2 {
                self.levels.push(Level::default());
                self.clique.push(Var::default());
            }
        }
    }

    #[inline(always)]
    fn begin(&mut self, links: &L, rank: usize, task: &Task) -> <L::Set as VertexSet>::Cursor {
        self.faces.reset(rank, L::EMPTY_FACE);
        let roots = &mut self.levels[0].candidates;
        if rank == 1 {
            links.successors(L::EMPTY_FACE, 0, task.roots.start, roots);
        } else {
            roots.set_to(task.roots.clone());
        }
        roots.cursor()
    }

    /// Fills `levels[depth + 1]` for `clique[..=depth]`, which ends in `vertex`.
    #[inline(always)]
    fn find_candidates(&mut self, links: &L, shape: Shape, depth: usize, vertex: usize) -> &L::Set {
        let (old, new) = adjacent(&mut self.levels, depth);
        let size = depth + 1;
        if size >= shape.rank {
            links.narrow(old, self.faces.largest(), vertex, new);
        } else if size + 1 < shape.rank && shape.min_size < shape.rank {
            // Sets smaller than an edge are wanted, and they are cliques whatever the edges are.
            new.set_to(vertex + 1..shape.vertices);
        } else {
            let face = links.extend(self.faces.whole(depth), depth, vertex);
            links.successors(face, size, vertex + 1, new);
        }
        new
    }

    /// Searches all that extends `clique[..size]`, if there is a quicker way than descending.
    #[inline(always)]
    fn search_without_stack(
        &mut self,
        links: &L,
        shape: Shape,
        task: &Task,
        size: usize,
        visitor: &mut impl Visitor,
    ) -> Option<Flow> {
        let (candidates, lasts) = adjacent(&mut self.levels, size);
        if size + 1 == shape.max_size {
            return Some(
                visitor.visit_siblings(&mut self.clique[..=size], Members::of(candidates)),
            );
        }
        let subtree = Subtree { links, shape, clique: &self.clique[..size], candidates };
        if let Some(flow) = self.shortcut.search(subtree, task, visitor) {
            return Some(flow);
        }
        if size + 2 != shape.max_size || shape.min_size < shape.max_size || size + 1 < shape.rank {
            return None;
        }
        // A search for one size spends most of its time on the last two vertices.
        let clique = &mut self.clique[..size + 2];
        self.faces.push(links, clique[size - 1].index());
        let faces = self.faces.largest();
        for vertex in Members::of(candidates) {
            links.narrow(candidates, faces, vertex.index(), lasts);
            if lasts.is_empty() {
                continue;
            }
            clique[size] = vertex;
            let flow = match visitor.enter(&clique[..=size]) {
                Flow::Continue => visitor.visit_siblings(clique, Members::of(lasts)),
                flow => flow,
            };
            if flow == Flow::Stop {
                return Some(flow);
            }
        }
        self.faces.pop();
        Some(Flow::Continue)
    }
}

/// The candidates of a level, and those of the next to be overwritten.
#[inline(always)]
fn adjacent<S: VertexSet>(levels: &mut [Level<S>], depth: usize) -> (&S, &mut S) {
    let [old, new] = levels[depth..].first_chunk_mut().expect("two levels are kept spare");
    (&old.candidates, &mut new.candidates)
}
