//! What messages call a row.

use mdnf::Var;
use mdnf::io::TableFile;
use serde_json::Value;

/// A row's line or, in the truth table of a PLA, where it has none, its input.
pub fn row_key(data: &TableFile, row: usize) -> Value {
    let bits = data.table.repeats().sample.inputs();
    match data.lines.line(row) {
        0 => String::from_iter(
            Var::all(bits.vars()).map(|var| ["0", "1"][usize::from(bits.get(row, var))]),
        )
        .into(),
        line => line.into(),
    }
}

pub fn row_name(data: &TableFile, row: usize) -> String {
    match row_key(data, row) {
        Value::String(bits) => format!("the input {bits}"),
        line => format!("line {line}"),
    }
}

/// Where a message about a row points, and what it calls the row.
pub fn row_at(file: &str, data: &TableFile, row: usize) -> [String; 2] {
    match data.lines.line(row) {
        0 => [file.into(), row_name(data, row)],
        line => [format!("{file}:{line}"), "this row".into()],
    }
}

pub fn has_all_of(data: &TableFile) -> &'static str {
    if data.table.is_binary() { "has every 1 of" } else { "meets every condition of" }
}
