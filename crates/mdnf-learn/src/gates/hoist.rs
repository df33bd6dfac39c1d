//! Of circuits that cost the same and give the same labels, the flatter one reads as a designer would draw it.

use mdnf_tree::Tree;

use super::chain::Task;
use super::network::{Cone, Gate, Network, OUTPUT};
use super::signal::Signal;
use super::values::Values;

/// The gates above an input that it is tried in, from the top down.
const TRIED: usize = 3;

/// Moves each input of an AND or OR up to another of its kind, where that changes no label and costs nothing.
pub(super) fn hoist(task: Task, tree: &Tree) -> Tree {
    let (mut network, inputs) = (Network::new(tree, task.prices), &task.pool.columns);
    let mut values = Values::new(task.blocks, task.pool.backend);
    values.reset(&network, inputs);
    for wire in network.to_wired_tree().1 {
        // An earlier move may have changed the gate.
        let gate = network.gate(wire.gate);
        let Some(value) = gate.inputs.contains(&wire.input).then(|| gate.controlling()).flatten()
        else {
            continue;
        };
        let is_alike = |&above: &usize| {
            above != OUTPUT
                && above != wire.gate
                && network.gate(above).controlling() == Some(value)
        };
        let above = Vec::from_iter(Cone::new(&network, [wire.gate]).order().filter(is_alike));
        for place in above.into_iter().rev().take(TRIED) {
            let price = network.price();
            network.assign(
                place,
                Gate::any(value, network.gate(place).inputs.iter().copied().chain([wire.input])),
            );
            network.replace(wire.gate, wire.input, Signal::constant(!value));
            network.tidy();
            if network.price() < price + 1e-6 {
                values.follow(&network, inputs);
                if values.earlier_output().is_none() {
                    network.commit();
                    values.commit();
                    break;
                }
            }
            network.undo();
            values.undo();
        }
    }
    network.to_wired_tree().0
}
