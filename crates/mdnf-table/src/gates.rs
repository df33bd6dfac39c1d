//! The part of a model that is a tree of gates.

use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{BitColumn, Var, ones};
use mdnf_tree::{Input, Tree};

use crate::{Condition, Error, Evidence, Model, Table};

/// A tree over conditions. A row is positive if the top gate holds, unless its `rate` and the model's
/// baseline are on one side of one half.
#[derive(Clone, Debug, PartialEq)]
pub struct Gates {
    /// It negates nothing, and its variable i is `conditions[i]`.
    pub tree: Tree,
    /// What the gates read of a row.
    pub conditions: Vec<Condition>,
    /// One for each gate.
    pub names: Vec<String>,
    /// One for each of the tree's [inputs](Tree::inputs) if it was learned, and else none.
    pub support: Vec<Support>,
    /// The training examples for which the top gate holds.
    pub evidence: Evidence,
    /// The chance that a row is positive if the top gate holds.
    pub rate: f64,
}

/// What an input of a gate rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Support {
    /// The different training rows that would be wrong without it.
    pub rows: u64,
    /// Whether those leave it in doubt.
    pub is_weak: bool,
}

impl Gates {
    /// The positions of the gates, from the top down.
    pub fn top_down(&self) -> impl Iterator<Item = usize> + use<> {
        self.tree.depth_first().into_iter().filter_map(Input::as_gate)
    }

    /// For each gate, the support of its inputs.
    pub fn support_by_gate(&self) -> Vec<&[Support]> {
        let mut rest = &self.support[..];
        self.tree
            .gates()
            .iter()
            .map(|gate| rest.split_off(..gate.inputs.len()).unwrap_or_default())
            .collect()
    }
}

impl Model {
    /// An input of one of the model's `gates`, in words.
    pub fn describe_input(&self, gates: &Gates, input: Input) -> String {
        match input {
            Input::Gate(gate) => crate::condition::Quoted(&gates.names[gate]).to_string(),
            Input::Literal(literal) => {
                self.describe_condition(&gates.conditions[literal.var.index()])
            }
        }
    }

    /// A line for each gate, from the top down, such as `G1 = power | G2`. A weak input ends in `?`.
    pub fn describe_gates(&self) -> Vec<String> {
        let Some(gates) = &self.gates else { return Vec::new() };
        let support = gates.support_by_gate();
        let line = |place: usize| {
            let gate = &gates.tree.gates()[place];
            let mut inputs = gate.inputs.iter().enumerate().map(|(at, &input)| {
                let is_weak = support[place].get(at).is_some_and(|support| support.is_weak);
                self.describe_input(gates, input) + if is_weak { "?" } else { "" }
            });
            let formula = match gate.as_constant() {
                Some(value) => value.to_string(),
                None if gate.is_or() => inputs.join(" | "),
                None if gate.is_and() => inputs.join(" & "),
                None => format!("at least {} of ({})", gate.threshold, inputs.join(", ")),
            };
            format!("{} = {formula}", self.describe_input(gates, Input::Gate(place)))
        };
        gates.top_down().map(line).collect()
    }

    /// The rows of `table` where the top of the model's `gates` holds.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn top_event(&self, gates: &Gates, table: &Table) -> Result<BitColumn, Error> {
        Ok(gates.tree.evaluate_all(&self.covers(&gates.conditions, table)?))
    }

    /// For each row where the top of `gates` holds, a minimal cut set that holds there, as positions among
    /// their conditions.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn cut_sets_met(
        &self,
        gates: &Gates,
        table: &Table,
    ) -> Result<Vec<Option<Vec<usize>>>, Error> {
        let mut columns = self.covers(&gates.conditions, table)?;
        let holds = gates.tree.evaluate_all(&columns);
        let mut sets = Vec::from_iter(holds.iter().map(|holds| holds.then(Vec::new)));
        // Each condition is switched off, in all rows at once, and back on where it was needed.
        for var in Var::all(columns.vars()) {
            columns.edit(var, |words| words.fill(0));
            let needed: BitColumn = &holds & &!&gates.tree.evaluate_all(&columns);
            columns.edit(var, |words| {
                zip(words, needed.words()).for_each(|(word, bits)| *word = *bits)
            });
            ones(needed.words())
                .for_each(|row| sets[row].get_or_insert_default().push(var.index()));
        }
        Ok(sets)
    }
}
