//! The search for gates. docs/trees.md explains it.

mod chain;
mod complete;
mod config;
mod doubt;
mod fill;
mod hoist;
mod hole;
mod moves;
mod network;
mod objective;
mod pool;
mod prices;
mod rewrite;
mod rounds;
mod signal;
mod subsample;
#[cfg(test)]
mod tests;
mod thresholds;
mod values;

use mdnf_core::Cut;
use mdnf_tree::Tree;

use self::objective::Code;
use self::pool::Pool;
use self::rounds::Rounds;
use crate::part::Part;
use crate::search::{Context, Problem};

/// A tree whose variables are the sample's, and then one for each cut.
#[derive(Clone)]
pub(crate) struct Circuit {
    pub(crate) tree: Tree,
    pub(crate) cuts: Vec<Cut>,
}

/// The cheapest circuit that was found.
pub(crate) struct Found {
    pub(crate) circuit: Circuit,
    /// The label of every row, if the circuit only changes its chance.
    pub(crate) one_label: Option<bool>,
    /// The code length of the circuit and of the labels that it was fitted to.
    pub(crate) cost: f64,
    /// For each input of a gate, the different rows that would be wrong without it.
    pub(crate) support: Vec<u64>,
    /// Whether each input may be wrong.
    pub(crate) weak: Vec<bool>,
    /// The nats that a further gate of two inputs would have to save.
    pub(crate) gate_price: f64,
}

/// Searches the rows of `part`, from nothing or from an earlier circuit on.
pub(crate) fn search(
    problem: &Problem,
    part: &Part,
    start: Option<Circuit>,
    context: &mut Context,
) -> Found {
    let pool = Pool::new(part, problem.language, &mut context.rng, problem.backend);
    let mut rounds =
        Rounds::new(problem, if problem.exact { Code::Exact } else { Code::Errors }, pool, start);
    rounds.run(context);
    // A cause that leads to the top event under half of the time saves no error, and shows only in the rates.
    let confusion = &rounds.best.confusion;
    if !problem.exact
        && confusion.errors() > config::CONFIG.many_errors * confusion.of_constant().errors()
    {
        rounds.try_rates(context);
    }
    if problem.exact && !context.stopped {
        let completed =
            complete::complete(&rounds.circuit(), &rounds.pool, problem.language, context);
        rounds.adopt(completed);
    }
    rounds.best = rounds.task().solution(&hoist::hoist(rounds.task(), &rounds.best.tree));
    let (circuit, task) = (rounds.circuit(), rounds.task());
    let (tree, doubts) = doubt::assess(task, &rounds.best);
    let (support, weak) = doubts.into_iter().unzip();
    let gate_price = 2.0 * task.prices.input() + config::CONFIG.gate_price;
    let confusion = &rounds.best.confusion;
    let saves_errors = problem.exact || confusion.errors() < confusion.of_constant().errors();
    let one_label = (!saves_errors && tree.as_constant().is_none()).then(|| confusion.majority());
    Found {
        one_label,
        circuit: Circuit { tree, ..circuit },
        cost: rounds.best.cost,
        support,
        weak,
        gate_price,
    }
}
