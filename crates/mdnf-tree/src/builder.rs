use itertools::Itertools;

use crate::{Error, Gate, Input, Tree};

/// Builds a [`Tree`] from the bottom up, and leaves out constants, gates of one input and unused gates.
///
/// Its methods panic on a gate of another builder.
#[derive(Clone, Debug)]
pub struct Builder {
    vars: usize,
    gates: Vec<Gate>,
}

impl Builder {
    /// For a tree over `vars` variables.
    pub fn new(vars: usize) -> Self {
        Self { vars, gates: Vec::new() }
    }

    /// What is always `value`.
    pub fn constant(&mut self, value: bool) -> Input {
        self.push(Gate::constant(value))
    }

    /// What holds if any of `inputs` does.
    pub fn or(&mut self, inputs: impl IntoIterator<Item = Input>) -> Input {
        self.at_least(1, inputs)
    }

    /// What holds if all of `inputs` do.
    pub fn and(&mut self, inputs: impl IntoIterator<Item = Input>) -> Input {
        let inputs = Vec::from_iter(inputs);
        self.at_least(inputs.len(), inputs)
    }

    /// What holds if at least `threshold` of `inputs` do.
    pub fn at_least(
        &mut self,
        mut threshold: usize,
        inputs: impl IntoIterator<Item = Input>,
    ) -> Input {
        let mut inputs = Vec::from_iter(inputs);
        inputs.retain(|&input| {
            let Input::Gate(gate) = input else { return true };
            let value = self.gates[gate].as_constant();
            threshold = threshold.saturating_sub(usize::from(value == Some(true)));
            value.is_none()
        });
        if !(1..=inputs.len()).contains(&threshold) {
            return self.constant(threshold == 0);
        }
        if threshold == 1 || threshold == inputs.len() {
            inputs = inputs.into_iter().unique().collect();
            threshold = threshold.min(inputs.len());
        }
        match inputs[..] {
            [only] => only,
            _ => self.push(Gate { threshold, inputs }),
        }
    }

    /// What holds if the top event of `tree` does.
    pub fn include(&mut self, tree: &Tree) -> Input {
        self.include_gates(tree)[tree.top()]
    }

    /// For each gate of `tree`, what holds if it does.
    pub fn include_gates(&mut self, tree: &Tree) -> Vec<Input> {
        let mut built = Vec::new();
        for gate in tree.gates() {
            let input = |&input| if let Input::Gate(other) = input { built[other] } else { input };
            built.push(self.at_least(gate.threshold, gate.inputs.iter().map(input)));
        }
        built
    }

    fn push(&mut self, gate: Gate) -> Input {
        self.gates.push(gate);
        Input::Gate(self.gates.len() - 1)
    }

    /// The tree whose top event is `top`.
    ///
    /// # Errors
    /// If it reads a variable past the number that was given.
    pub fn finish(self, top: Input) -> Result<Tree, Error> {
        Ok(self.finish_with_origins(top)?.0)
    }

    /// As [`finish`](Self::finish), with the input that the builder gave for each gate of the tree.
    ///
    /// # Errors
    /// As [`finish`](Self::finish).
    pub fn finish_with_origins(mut self, top: Input) -> Result<(Tree, Vec<Input>), Error> {
        let Input::Gate(top) = top else {
            let gate = Gate { threshold: 1, inputs: vec![top] };
            return Ok((Tree::new(self.vars, vec![gate])?, vec![top]));
        };
        self.gates.truncate(top + 1);
        let whole = Tree::new(self.vars, self.gates)?;
        let mut used = whole.depth_first();
        used.retain(|input| input.as_literal().is_none());
        used.sort_unstable();
        let moved = |&input: &Input| used.binary_search(&input).map_or(input, Input::Gate);
        let gates = whole.gates().iter().enumerate();
        let gates = gates
            .filter(|&(place, _)| used.binary_search(&Input::Gate(place)).is_ok())
            .map(|(_, gate)| Gate { inputs: gate.inputs.iter().map(moved).collect(), ..*gate });
        Ok((Tree::new(self.vars, gates.collect())?, used))
    }
}
