//! A model as a condition in SQL. `column` writes the tests of one column, in a `dialect`.

mod column;
mod dialect;

use std::io::{self, Write};

use itertools::Itertools;
use mdnf_table::{Condition, Gates, Model, Rule};
use mdnf_tree::Input;

use self::column::Column;
pub use self::dialect::Dialect;

/// The most operands in a row. SQLite nests each one deeper than the last, and allows a depth of 1,000.
const LONGEST_CHAIN: usize = 50;

/// The most bytes of SQL for a tree, whose shared gates are written out at each use.
const TREE_BYTES: usize = 16 << 20;

/// As [`write_sql_for`], in standard SQL.
///
/// # Errors
/// If `out` does.
pub fn write_sql(out: impl Write, model: &Model) -> io::Result<()> {
    write_sql_for(out, model, Dialect::Standard)
}

/// Writes a condition that is true just where `model` predicts the positive class.
///
/// NULL is a missing cell. The condition itself is never NULL, so `NOT` gives the other rows.
///
/// # Errors
/// If `out` does, or a tree takes more than 16 MiB.
pub fn write_sql_for(mut out: impl Write, model: &Model, dialect: Dialect) -> io::Result<()> {
    if let Some(always) = model.as_constant() {
        return writeln!(out, "1 = {}", u8::from(always));
    }
    let sql = |condition: &Condition| {
        Column::new(&model.columns[condition.column], dialect).predicate(condition)
    };
    let conjunction =
        |rule: &Rule| format!("({})", chain(rule.conditions.iter().map(sql).collect(), " AND "));
    let rules = match &model.gates {
        Some(gates) => of_gates(gates, gates.conditions.iter().map(sql).collect())?,
        None => chain(model.rules.iter().map(conjunction).collect(), "\n  OR "),
    };
    match dialect {
        // To SQLite, TRUE is a column if one has that name.
        Dialect::Sqlite => writeln!(out, "COALESCE(\n     {rules},\n0)"),
        _ => writeln!(out, "(\n     {rules}\n) IS TRUE"),
    }
}

fn of_gates(gates: &Gates, conditions: Vec<String>) -> io::Result<String> {
    let (mut written, mut bytes) = (Vec::<String>::new(), 0);
    for gate in gates.tree.gates() {
        let inputs = gate.inputs.iter().map(|&input| match input {
            Input::Literal(literal) => &conditions[literal.var.index()],
            Input::Gate(other) => &written[other],
        });
        let length: usize = inputs.clone().map(String::len).sum();
        bytes += length;
        if length > TREE_BYTES || bytes > 16 * TREE_BYTES {
            let limit = TREE_BYTES >> 20;
            return Err(io::Error::other(format!(
                "SQL cannot share gates, and this tree takes more than {limit} MiB without; save it as .json"
            )));
        }
        written.push(match gate.as_constant() {
            Some(value) => format!("1 = {}", u8::from(value)),
            None if gate.is_or() => format!("({})", chain(inputs.cloned().collect(), " OR ")),
            None if gate.is_and() => format!("({})", chain(inputs.cloned().collect(), " AND ")),
            None => {
                let votes = inputs.map(|input| format!("CASE WHEN {input} THEN 1 ELSE 0 END"));
                format!("({} >= {})", chain(votes.collect(), " + "), gate.threshold)
            }
        });
    }
    Ok(written.swap_remove(gates.tree.top()))
}

fn chain(operands: Vec<String>, operator: &str) -> String {
    if operands.len() <= LONGEST_CHAIN {
        return operands.join(operator);
    }
    let group = |operands: &[String]| format!("({})", operands.iter().format(operator));
    chain(operands.chunks(LONGEST_CHAIN).map(group).collect(), operator)
}
