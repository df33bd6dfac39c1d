//! The depth-first search, for every rank and every index.
//!
//! Beside the current clique it keeps the *candidates*: the later vertices that extend it. Adding v
//! to a clique keeps the candidates that, for each of its faces F of `rank - 2` vertices, complete
//! F and v to an edge.

use crate::links::{Face, Links, Members, VertexSet};
use crate::tasks::Task;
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
pub(crate) struct Walk<'a, L: Links> {
    links: &'a L,
    shape: Shape,
    clique: Vec<Var>,
    // `levels[k]` holds the candidates of `clique[..k]`.
    levels: Vec<Level<L::Set>>,
    // `faces[k]` holds every subset of k vertices of the clique being extended, up to `rank - 2`.
    faces: Vec<Vec<Face>>,
}

#[derive(Default)]
struct Level<S: VertexSet> {
    candidates: S,
    cursor: S::Cursor,
    // Candidates from here on lead to no clique that is large enough.
    end: usize,
}

impl<'a, L: Links> Walk<'a, L> {
    pub(crate) fn new(links: &'a L, shape: Shape) -> Self {
        let faces = vec![Vec::new(); shape.rank - 1];
        let levels = vec![Level::default(), Level::default()];
        Self { links, shape, clique: vec![Var::default(); 2], levels, faces }
    }

    #[inline(always)]
    pub(crate) fn run(&mut self, task: &Task, visitor: &mut impl Visitor) -> Flow {
        let Shape { min_size, max_size, .. } = self.shape;
        self.begin(task);
        let mut depth = 0;
        let (mut cursor, mut end) = (self.levels[0].cursor, task.roots.end);
        loop {
            let next = self.levels[depth].candidates.next(&mut cursor);
            let Some(vertex) = next.filter(|&vertex| vertex < end) else {
                if depth == 0 {
                    return Flow::Continue;
                }
                depth -= 1;
                self.pop_faces();
                Level { cursor, end, .. } = self.levels[depth];
                continue;
            };
            let size = depth + 1;
            self.clique[depth] = Var::new(vertex);
            let (flow, next_end) = if size < min_size {
                self.find_candidates(depth, vertex);
                let Some(next_end) = self.promising_end(size) else { continue };
                (visitor.enter(&self.clique[..size]), next_end)
            } else {
                let flow = visitor.visit(&self.clique[..size]);
                if flow == Flow::Continue {
                    if size == max_size {
                        continue;
                    }
                    self.find_candidates(depth, vertex);
                }
                (flow, usize::MAX)
            };
            match flow {
                Flow::Continue => {}
                Flow::Prune => continue,
                Flow::Stop => return Flow::Stop,
            }
            let candidates = &self.levels[size].candidates;
            if size + 1 == max_size {
                let lasts = Members::of(candidates);
                if visitor.visit_siblings(&mut self.clique[..max_size], lasts) == Flow::Stop {
                    return Flow::Stop;
                }
            } else if !candidates.is_empty() {
                if task.is_abandoned() {
                    return Flow::Stop;
                }
                let first = candidates.cursor();
                (self.levels[depth].cursor, self.levels[depth].end) = (cursor, end);
                (cursor, end, depth) = (first, next_end, size);
                self.push_faces(vertex);
                if self.levels.len() == depth + 1 {
                    self.levels.push(Level::default());
                    self.clique.push(Var::default());
                }
            }
        }
    }

    #[inline(always)]
    fn begin(&mut self, task: &Task) {
        self.faces.iter_mut().for_each(Vec::clear);
        if let Some(empty) = self.faces.first_mut() {
            empty.push(L::EMPTY_FACE);
        }
        let Level { candidates, cursor, .. } = &mut self.levels[0];
        if self.shape.rank == 1 {
            self.links.successors(L::EMPTY_FACE, 0, task.roots.start, candidates);
        } else {
            candidates.set_to(task.roots.clone());
        }
        *cursor = candidates.cursor();
    }

    /// Fills `levels[depth + 1]` for `clique[..=depth]`, which ends in `vertex`.
    #[inline(always)]
    fn find_candidates(&mut self, depth: usize, vertex: usize) {
        let Shape { vertices, rank, min_size, .. } = self.shape;
        let [Level { candidates: old, .. }, Level { candidates: new, .. }, ..] =
            &mut self.levels[depth..]
        else {
            unreachable!("there is always a level to spare")
        };
        let size = depth + 1;
        if size >= rank {
            self.links.narrow(old, self.faces.last().map_or(&[], Vec::as_slice), vertex, new);
        } else if size + 1 < rank && min_size < rank {
            // Sets smaller than an edge are wanted, and they are cliques whatever the edges are.
            new.set_to(vertex + 1..vertices);
        } else {
            let face = self.links.extend(self.faces[depth][0], depth, vertex);
            self.links.successors(face, size, vertex + 1, new);
        }
    }

    /// Which candidates of `clique[..size]` may lead to `min_size`: those below the result.
    #[inline(always)]
    fn promising_end(&self, size: usize) -> Option<usize> {
        let candidates = &self.levels[size].candidates;
        // Before that point the candidates are for the next vertex alone, and bound nothing.
        let needed = if size + 1 >= self.shape.rank { self.shape.min_size - size } else { 1 };
        (candidates.len() >= needed).then(|| self.links.promising_end(candidates, needed))?
    }

    #[inline(always)]
    fn push_faces(&mut self, vertex: usize) {
        for size in (1..self.faces.len()).rev() {
            if let [smaller, larger] = &mut self.faces[size - 1..=size] {
                for &face in &*smaller {
                    larger.push(self.links.extend(face, size - 1, vertex));
                }
            }
        }
    }

    #[inline(always)]
    fn pop_faces(&mut self) {
        for size in 1..self.faces.len() {
            let kept = self.faces[size].len() - self.faces[size - 1].len();
            self.faces[size].truncate(kept);
        }
    }
}
