use crate::Var;

/// What the search does after showing a clique to a [`Visitor`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Go on, to the cliques that extend this one by later vertices.
    Continue,
    /// Skip the cliques that extend this one by later vertices.
    Prune,
    /// Skip every clique that comes after this one.
    Stop,
}

/// Receives the cliques of a search. Each thread has its own.
///
/// The search is cut into tasks by first vertex, the same way on any number of threads. A task
/// shows its cliques in lexicographic order, each with its vertices increasing. So when a clique of
/// size k is shown, the last one of size k - 1 shown was that clique without its last vertex, and
/// a visitor can keep a stack indexed by size.
///
/// Mark `visit` and `enter` `#[inline(always)]` to have them compiled for the search's
/// instruction set.
pub trait Visitor {
    /// What a task yields.
    type Output: Send;

    /// Called before a task's first clique. Tasks count from zero and start in order.
    fn start(&mut self, _task: usize) {}

    /// Called on a clique below the range of sizes, on the way to its extensions.
    ///
    /// It is not called on those that the search can tell will never grow large enough.
    #[inline(always)]
    fn enter(&mut self, _clique: &[Var]) -> Flow {
        Flow::Continue
    }

    /// Called on each clique in the range of sizes.
    fn visit(&mut self, clique: &[Var]) -> Flow;

    /// Called on cliques of the largest size that differ only in their last vertex.
    ///
    /// They are `clique` with its last slot, which alone may be written, set to each of `lasts`.
    /// By default each goes to [`visit`](Self::visit); override this to take them in bulk.
    #[inline(always)]
    fn visit_siblings(&mut self, clique: &mut [Var], lasts: impl Iterator<Item = Var>) -> Flow {
        for last in lasts {
            clique[clique.len() - 1] = last;
            if self.visit(clique) == Flow::Stop {
                return Flow::Stop;
            }
        }
        Flow::Continue
    }

    /// Called at the end of each task that was started, even one cut short.
    fn finish(&mut self) -> Self::Output;
}
