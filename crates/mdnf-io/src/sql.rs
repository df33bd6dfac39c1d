use std::io::{self, Write};

use itertools::Itertools;
use mdnf_table::{Condition, Heading, Model, Rule, Test, Value};

/// Writes a condition in standard SQL that is true just where `model` predicts the positive class.
///
/// NULL is a missing cell. The condition itself is never NULL, so `NOT` gives the other rows.
///
/// # Errors
/// If `out` does.
pub fn write_sql(mut out: impl Write, model: &Model) -> io::Result<()> {
    if let Some(always) = model.as_constant() {
        return writeln!(out, "1 = {}", u8::from(always));
    }
    let conjunction = |rule: &Rule| {
        let sql = |condition: &Condition| predicate(condition, &model.columns[condition.column]);
        format!("({})", rule.conditions.iter().map(sql).format(" AND "))
    };
    writeln!(out, "(\n     {}\n) IS TRUE", model.rules.iter().map(conjunction).format("\n  OR "))
}

fn predicate(condition: &Condition, column: &Heading) -> String {
    let name = quoted(&column.name, "\"");
    let number = |number: &f64| Value::Number(*number);
    let literal = |value: &Value| match value {
        Value::Word(word) => quoted(word, "'"),
        Value::Number(_) => value.to_string(),
    };
    let test = match &condition.test {
        &Test::Flag(bit) => match &column.spelling {
            Some(words) => format!("{name} = {}", quoted(&words[usize::from(bit)], "'")),
            None => format!("{name} = {}", u8::from(bit)),
        },
        Test::Is(value) => format!("{name} = {}", literal(value)),
        Test::IsNot(value) => format!("{name} <> {}", literal(value)),
        Test::AtLeast(low) => format!("{name} >= {}", number(low)),
        Test::Below(high) => format!("{name} < {}", number(high)),
        Test::Between(low, high) => {
            format!("{name} >= {} AND {name} < {}", number(low), number(high))
        }
        Test::Missing => format!("{name} IS NULL"),
        Test::Present => format!("{name} IS NOT NULL"),
    };
    if condition.or_missing { format!("({test} OR {name} IS NULL)") } else { test }
}

fn quoted(text: &str, mark: &str) -> String {
    format!("{mark}{}{mark}", text.replace(mark, &mark.repeat(2)))
}
