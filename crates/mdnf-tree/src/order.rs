//! Orders of the events for a decision diagram, whose size can differ a thousandfold between them.

use itertools::Itertools;
use mdnf_core::Var;

use crate::{Input, Tree};

/// Depth-first orders, which keep the events of one branch together. Neither is good for every tree.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    /// The inputs of a gate that more gates read come first.
    SharedFirst,
    /// Those with fewer events under them come first.
    LightFirst,
}

impl Order {
    pub(crate) fn of(self, trees: &[&Tree]) -> Vec<Var> {
        // A list of terms says less of what belongs together than gates do.
        let trees = trees.iter().sorted_by_cached_key(|tree| tree.as_formula().is_some());
        let literals = trees.flat_map(|tree| self.walk(tree)).filter_map(Input::as_literal);
        literals.map(|literal| literal.var).unique().collect()
    }

    fn walk(self, tree: &Tree) -> Vec<Input> {
        let (readers, mut gates, mut weights) =
            (tree.inputs().counts(), tree.gates().to_vec(), Vec::new());
        for gate in &mut gates {
            let weight = |input: &Input| input.as_gate().map_or(1, |other| weights[other]);
            match self {
                Self::SharedFirst => {
                    gate.inputs.sort_by_cached_key(|input| std::cmp::Reverse(readers[input]))
                }
                Self::LightFirst => gate.inputs.sort_by_key(weight),
            }
            weights.push(gate.inputs.iter().map(weight).fold(0, u64::saturating_add));
        }
        Tree::new(tree.vars(), gates).expect("the inputs are the same").depth_first()
    }
}
