//! Moves the thresholds of a circuit to the best gaps between rows.

use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{BitColumn, Columns, Cut, Literal, Var};
use mdnf_tree::{Input, Tree};

use super::Circuit;
use super::chain::{Solution, Task};
use super::network::Network;
use super::values::{BLOCK_ROWS, Values};
use crate::search::{Language, TERMS_CONFIG};

/// The circuit with each threshold where it would be best alone, if that moves any. It keeps the cuts in use.
pub(super) fn moved(
    task: Task,
    best: &Solution,
    cuts: &[Cut],
    language: &Language,
) -> Option<Circuit> {
    let (pool, known) = (task.pool, language.vars());
    language.attributes.iter().find_map(|attribute| attribute.numbers)?;
    let mut network = Network::new(&best.tree, task.prices);
    let mut values = Values::new(task.blocks, pool.backend);
    values.reset(&network, &pool.columns);
    let ((tree, wires), slopes) = (network.to_wired_tree(), task.objective.slopes(&best.confusion));
    let (mut gates, mut all_cuts) = (tree.gates().to_vec(), cuts.to_vec());
    for (input, wire) in zip(gates.iter_mut().flat_map(|gate| &mut gate.inputs), wires) {
        let Input::Literal(literal) = input else { continue };
        let like = literal.var.index().checked_sub(known).map_or(literal.var, |cut| cuts[cut].like);
        let Some(attribute) = language.attribute(like) else { continue };
        if like.index() - attribute.vars.start >= attribute.thresholds.len() {
            continue;
        }
        let [low, high] = values.cofactors(&mut network, &pool.columns, wire);
        let care = &low ^ &high;
        let rows = pool.by_number(language, like).iter().copied();
        let rows = rows.filter(|&(_, row)| {
            (row as usize) < task.blocks * BLOCK_ROWS && care.get(row as usize)
        });
        // What it saves to put each row below the threshold, and the sums of that up to each gap.
        let (mut saved, mut now, mut last, mut top) = (0.0, 0.0, f64::NAN, (f64::MIN, 0.0, 0.0));
        for (number, row) in rows {
            if number > last && saved > top.0 {
                top = (saved, last, number);
            }
            let (row, label) = (row as usize, pool.labels.get(row as usize));
            let worth = slopes[usize::from(label)] * f64::from(pool.weights[row]);
            (saved, last) = (saved + if label == literal.negated { worth } else { -worth }, number);
            if !pool.columns.get(row, literal.var) {
                now = saved;
            }
        }
        if top.0 > now + if literal.var == like { TERMS_CONFIG.moved_price } else { 1e-6 } {
            literal.var = Var::new(known + all_cuts.len());
            all_cuts.push(Cut {
                like: Var::new(attribute.vars.start),
                threshold: attribute.scale.between(top.1, top.2),
            });
        }
    }
    let tree = Tree::new(known + all_cuts.len(), gates).expect("each new variable has a cut");
    let moved = Circuit { tree, cuts: all_cuts };
    let before = Circuit { tree: best.tree.clone(), cuts: cuts.into() };
    let used = [&before, &moved].into_iter().flat_map(|circuit| circuit.used_cuts(known));
    let used = used.unique_by(|cut| (cut.like, cut.threshold.to_bits())).collect();
    (moved.cuts.len() > cuts.len()).then(|| moved.with_cuts(used, known))
}

impl Circuit {
    /// The cuts that gates read. The sample has `known` variables.
    pub(crate) fn used_cuts(&self, known: usize) -> Vec<Cut> {
        let places =
            self.tree.events().into_iter().filter_map(|var| var.index().checked_sub(known));
        places.map(|place| self.cuts[place]).collect()
    }

    /// The same circuit over other `cuts`, among which are those that it reads.
    pub(crate) fn with_cuts(&self, cuts: Vec<Cut>, known: usize) -> Self {
        let rename = |literal: Literal| {
            let Some(place) = literal.var.index().checked_sub(known) else { return literal };
            let place = cuts.iter().position(|cut| *cut == self.cuts[place]).expect("it is kept");
            Literal { var: Var::new(known + place), ..literal }
        };
        Self {
            tree: self.tree.renamed(known + cuts.len(), rename).expect("each variable has a cut"),
            cuts,
        }
    }

    /// The value at each row of the sample's `inputs`.
    pub(crate) fn evaluate(&self, inputs: &Columns, language: &Language) -> BitColumn {
        let (events, tree) = self.tree.over_own_events();
        let mut columns = Columns::zeros(events.len(), inputs.rows());
        for (&var, place) in zip(&events, Var::all(events.len())) {
            columns.edit(place, |words| {
                match var.index().checked_sub(language.vars()).map(|cut| self.cuts[cut]) {
                    None => words.copy_from_slice(inputs.column(var)),
                    Some(Cut { like, threshold }) => {
                        let numbers = language.numbers(like).expect("a cut is of numbers");
                        words.copy_from_slice(numbers.at_least(threshold, inputs.rows()).words());
                    }
                }
            });
        }
        tree.evaluate_all(&columns)
    }
}
