//! Deep in a sparse graph the candidates are few, so they are renumbered to fit in one word and
//! searched there. That is several times as fast as staying in the trie.

use crate::links::{Links, Members, Table, Trie, VertexSet};
use crate::tasks::Task;
use crate::walk::{Shape, Walk};
use crate::{Flow, Var, Visitor};

/// With fewer candidates, there is too little below them to repay renumbering.
const FEWEST_CANDIDATES: usize = 4;

/// A faster way to search everything that extends a clique.
pub(crate) trait Shortcut<L: Links>: Default {
    /// `None` if it does not apply.
    #[inline(always)]
    fn search(&mut self, _: Subtree<L>, _: &Task, _: &mut impl Visitor) -> Option<Flow> {
        None
    }
}

impl<L: Links> Shortcut<L> for () {}

/// The cliques that extend `clique` by `candidates`.
pub(crate) struct Subtree<'a, L: Links> {
    pub(crate) links: &'a L,
    pub(crate) shape: Shape,
    pub(crate) clique: &'a [Var],
    pub(crate) candidates: &'a L::Set,
}

/// The scratch space for searching a renumbered graph.
#[derive(Default)]
pub(crate) struct Zoom {
    table: Table<1>,
    walk: Walk<Table<1>>,
    labels: Vec<Var>,
    clique: Vec<Var>,
    neighbours: <Trie as Links>::Set,
}

impl Shortcut<Trie> for Zoom {
    #[inline(always)]
    fn search(&mut self, at: Subtree<Trie>, task: &Task, to: &mut impl Visitor) -> Option<Flow> {
        let Subtree { links, shape, clique, candidates } = at;
        let (shared, vertices) = (clique.len(), VertexSet::len(candidates));
        if shape.rank != 2 || !(FEWEST_CANDIDATES..=64).contains(&vertices) {
            return None;
        }
        self.labels.clear();
        self.labels.extend(Members::of(candidates));
        links.prefetch(&self.labels);
        self.table.reset_graph(vertices);
        for (first, label) in self.labels.iter().enumerate() {
            links.narrow(candidates, &[Trie::EMPTY_FACE], label.index(), &mut self.neighbours);
            for neighbour in Members::of(&self.neighbours) {
                self.table.join(first, self.labels.partition_point(|&label| label < neighbour));
            }
        }
        self.clique.clear();
        self.clique.extend_from_slice(clique);
        self.clique.resize(shared + vertices + 1, Var::default());
        let min_size = shape.min_size.saturating_sub(shared).max(1);
        let shape = Shape { vertices, min_size, max_size: shape.max_size - shared, ..shape };
        let mut visitor = Relabel { to, labels: &self.labels, clique: &mut self.clique, shared };
        Some(self.walk.run(&self.table, shape, &task.with_roots(0..vertices), &mut visitor))
    }
}

/// Passes cliques on in the graph's own numbers, after the `shared` vertices that they extend.
struct Relabel<'a, V> {
    to: &'a mut V,
    labels: &'a [Var],
    clique: &'a mut [Var],
    shared: usize,
}

impl<V> Relabel<'_, V> {
    /// Writes the last vertex, as the others are in place, and gives the whole clique's size.
    #[inline(always)]
    fn place(&mut self, local: &[Var]) -> usize {
        let size = self.shared + local.len();
        self.clique[size - 1] = self.labels[local[local.len() - 1].index()];
        size
    }
}

impl<V: Visitor> Visitor for Relabel<'_, V> {
    type Output = ();

    #[inline(always)]
    fn enter(&mut self, local: &[Var]) -> Flow {
        let size = self.place(local);
        self.to.enter(&self.clique[..size])
    }

    #[inline(always)]
    fn visit(&mut self, local: &[Var]) -> Flow {
        let size = self.place(local);
        self.to.visit(&self.clique[..size])
    }

    #[inline(always)]
    fn visit_siblings(&mut self, local: &mut [Var], lasts: impl Iterator<Item = Var>) -> Flow {
        let lasts = lasts.map(|last| self.labels[last.index()]);
        self.to.visit_siblings(&mut self.clique[..self.shared + local.len()], lasts)
    }

    fn finish(&mut self) {}
}
