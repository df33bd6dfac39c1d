use std::ops::RangeInclusive;

use mdnf_core::Backend;

use crate::links::{Index, Links};
use crate::walk::{Shape, Walk};
use crate::{Flow, Hypergraph, Var, Visitor, tasks};

/// The cliques of a hypergraph in a range of sizes. Made by [`Hypergraph::cliques`].
pub struct Cliques {
    index: Index,
    shape: Shape,
    backend: Backend,
}

/// The result of [`Cliques::search`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Searched<T> {
    /// What each task yielded, in the order of the cliques.
    pub outputs: Vec<T>,
    /// Whether a visitor said [`Flow::Stop`]. The last output is then that task's.
    pub stopped: bool,
}

impl Cliques {
    pub(crate) fn new(graph: &Hypergraph, sizes: RangeInclusive<usize>) -> Self {
        let shape = Shape {
            vertices: graph.vertices(),
            rank: graph.rank(),
            min_size: *sizes.start().max(&1),
            max_size: *sizes.end().min(&graph.vertices()),
        };
        Self { index: Index::new(graph), shape, backend: Backend::best() }
    }

    /// Searches with this instruction set in place of the fastest.
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Shows every clique to a visitor, of which `new_visitor` makes one for each thread.
    ///
    /// The result is what one thread would give: after a [`Flow::Stop`], earlier tasks run to their
    /// end and later ones are abandoned. To end all at once, let the visitors share a flag.
    /// Memory does not grow with the number of cliques.
    pub fn search<V: Visitor>(&self, new_visitor: impl Fn() -> V + Sync) -> Searched<V::Output> {
        match &self.index {
            Index::Table64(links) => self.search_in(links, &new_visitor),
            Index::Table128(links) => self.search_in(links, &new_visitor),
            Index::Table256(links) => self.search_in(links, &new_visitor),
            Index::Table512(links) => self.search_in(links, &new_visitor),
            Index::Table1024(links) => self.search_in(links, &new_visitor),
            Index::Trie(links) => self.search_in(links, &new_visitor),
        }
    }

    /// Every clique, in lexicographic order.
    pub fn to_vec(&self) -> Vec<Vec<Var>> {
        self.search(|| Collect(Vec::new())).outputs.into_iter().flatten().collect()
    }

    fn search_in<V: Visitor>(
        &self,
        links: &impl Links,
        new_visitor: &(impl Fn() -> V + Sync),
    ) -> Searched<V::Output> {
        let Shape { vertices, min_size, max_size, .. } = self.shape;
        let roots = if min_size <= max_size { vertices } else { 0 };
        tasks::run(roots, || {
            let (mut walk, mut visitor) = (Walk::default(), new_visitor());
            move |task: &tasks::Task| {
                visitor.start(task.number);
                let flow = fearless_simd::dispatch!(self.backend.level(), _simd => {
                    walk.run(links, self.shape, task, &mut visitor)
                });
                (visitor.finish(), flow)
            }
        })
    }
}

struct Collect(Vec<Vec<Var>>);

impl Visitor for Collect {
    type Output = Vec<Vec<Var>>;

    fn visit(&mut self, clique: &[Var]) -> Flow {
        self.0.push(clique.to_vec());
        Flow::Continue
    }

    fn finish(&mut self) -> Self::Output {
        std::mem::take(&mut self.0)
    }
}
