//! What each input of a circuit rests on.

use mdnf_tree::Tree;

use super::chain::{Solution, Task};
use super::config::CONFIG;
use super::network::Network;
use super::values::Values;

/// The tree, and for each of its inputs the rows that would be wrong without it, and whether it is weak.
pub(super) fn assess(task: Task, solution: &Solution) -> (Tree, Vec<(u64, bool)>) {
    let (pool, slopes) = (task.pool, task.objective.slopes(&solution.confusion));
    let mut network = Network::new(&solution.tree, task.prices);
    let mut values = Values::new(task.blocks, pool.backend);
    values.reset(&network, &pool.columns);
    let ((tree, wires), output) = (network.to_wired_tree(), values.output_column());
    let assess = |wire| {
        let outputs = values.cofactors(&mut network, &pool.columns, wire);
        let (gate, surcharge) =
            (network.gate(wire.gate), task.prices.surcharges(network.tally())(wire.input));
        // An input leaves an OR as 0, an AND as 1, and a vote either way.
        let leaving = [false, true]
            .into_iter()
            .filter(|&value| gate.needs(value) > 1 || gate.inputs.len() == 1);
        let losses = leaving.map(|value| {
            let (mut rows, mut weight, mut saving) = (0, 0.0, 0.0);
            for row in (&outputs[usize::from(value)] ^ &output)
                .ones()
                .filter(|&row| pool.weights[row] > 0.0)
            {
                let (label, own) = (pool.labels.get(row), f64::from(pool.weights[row]));
                let own = if label == output.get(row) { own } else { -own };
                (rows, weight, saving) = (
                    rows + u64::from(own > 0.0),
                    weight + own.max(0.0),
                    saving + slopes[usize::from(label)] * own,
                );
            }
            (
                rows,
                weight < CONFIG.few_rows
                    || saving < task.prices.input() + surcharge + CONFIG.doubt_margin,
            )
        });
        losses.reduce(|a, b| (a.0.min(b.0), a.1 || b.1)).expect("an input can leave")
    };
    (tree, wires.into_iter().map(assess).collect())
}
