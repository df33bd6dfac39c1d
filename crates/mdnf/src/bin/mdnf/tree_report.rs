//! What commands say of a tree.

use std::io::{self, Write};
use std::iter::zip;

use itertools::Itertools;
use mdnf::Model;
use mdnf::io::figure;
use mdnf::table::Gates;
use mdnf::tree::{CutSets, Error, Input};
use serde_json::{Value, json};

use crate::text::printable;

/// The report of a large tree that was saved lists this many gates.
const LISTED_GATES: usize = 40;

/// Gates are left out only if a file has them.
pub fn list_gates(out: &mut dyn Write, model: &Model, is_saved: bool) -> io::Result<()> {
    let lines = model.describe_gates();
    let shown =
        if is_saved && 2 * lines.len() > 3 * LISTED_GATES { LISTED_GATES } else { lines.len() };
    lines[..shown].iter().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
    match lines.len() - shown {
        0 => Ok(()),
        more => writeln!(out, "  ... {more} more gates in the saved file"),
    }
}

pub fn cut_set_sizes(cut_sets: &Result<CutSets, Error>) -> String {
    let sizes = match cut_sets {
        Ok(cut_sets) => cut_sets.count_by_size(),
        Err(error) => return format!("The minimal cut sets are not counted: {error}."),
    };
    let all: f64 = sizes.iter().sum();
    let sizes = zip(sizes, 0..)
        .filter(|size| size.0 > 0.0)
        .map(|(count, size)| format!("{} of size {size}", figure(count)));
    match all {
        0.0 => "No minimal cut sets.".into(),
        1.0 => format!("1 minimal cut set: {}.", sizes.format(", ")),
        _ => format!("{} minimal cut sets: {}.", figure(all), sizes.format(", ")),
    }
}

/// A whole number, as far as it is exact.
pub fn count_to_json(count: f64) -> Value {
    if count < 9e15 { json!(count as u64) } else { json!(count) }
}

/// The gates, from the top down.
pub fn gates_to_json(model: &Model, gates: &Gates) -> Value {
    let support = gates.support_by_gate();
    let gate = |place: usize| {
        let gate = &gates.tree.gates()[place];
        let input = |(&input, support): (&Input, &mdnf::table::Support)| {
            let name = input.as_gate().map_or_else(
                || model.describe_input(gates, input),
                |gate| gates.names[gate].clone(),
            );
            json!({"name": name, "gate": input.as_gate().is_some(), "rows": support.rows, "weak": support.is_weak})
        };
        json!({"name": gates.names[place], "at_least": gate.threshold, "inputs": Value::from_iter(zip(&gate.inputs, support[place]).map(input))})
    };
    gates.top_down().map(gate).collect()
}
