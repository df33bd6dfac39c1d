//! A model as a condition in SQL. `column` writes the tests of one column, in a `dialect`.

mod column;
mod dialect;

use std::io::{self, Write};

use itertools::Itertools;
use mdnf_table::{Condition, Model, Rule};

use self::column::Column;
pub use self::dialect::Dialect;

/// The most operands in a row. SQLite nests each one deeper than the last, and allows a depth of 1,000.
const LONGEST_CHAIN: usize = 50;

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
/// If `out` does.
pub fn write_sql_for(mut out: impl Write, model: &Model, dialect: Dialect) -> io::Result<()> {
    if let Some(always) = model.as_constant() {
        return writeln!(out, "1 = {}", u8::from(always));
    }
    let conjunction = |rule: &Rule| {
        let sql = |condition: &Condition| {
            Column::new(&model.columns[condition.column], dialect).predicate(condition)
        };
        format!("({})", chain(rule.conditions.iter().map(sql).collect(), " AND "))
    };
    let rules = chain(model.rules.iter().map(conjunction).collect(), "\n  OR ");
    match dialect {
        // To SQLite, TRUE is a column if one has that name.
        Dialect::Sqlite => writeln!(out, "COALESCE(\n     {rules},\n0)"),
        _ => writeln!(out, "(\n     {rules}\n) IS TRUE"),
    }
}

fn chain(operands: Vec<String>, operator: &str) -> String {
    if operands.len() <= LONGEST_CHAIN {
        return operands.join(operator);
    }
    let group = |operands: &[String]| format!("({})", operands.iter().format(operator));
    chain(operands.chunks(LONGEST_CHAIN).map(group).collect(), operator)
}
