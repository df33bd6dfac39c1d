use itertools::Itertools;

use crate::{Condition, Test};

/// The same AND of conditions, by column, with thresholds merged and nothing said twice.
pub(crate) fn merge(mut conditions: Vec<Condition>) -> Vec<Condition> {
    conditions.sort_by_key(|condition| condition.column);
    conditions.chunk_by(|a, b| a.column == b.column).flat_map(merge_column).collect()
}

fn merge_column(conditions: &[Condition]) -> Vec<Condition> {
    let (column, tests) =
        (conditions[0].column, conditions.iter().map(|condition| &condition.test));
    let or_missing = conditions.iter().all(Condition::holds_if_missing);
    if tests.clone().contains(&Test::Missing) {
        return if or_missing {
            vec![Condition::new(column, Test::Missing)]
        } else {
            conditions.into()
        };
    }
    let implies_the_rest = |test: &&Test| matches!(test, Test::Is(value) if tests.clone().all(|test| test.passes(value.as_cell()) == Ok(true)));
    let merged = match tests.clone().find(implies_the_rest) {
        Some(test) => vec![test.clone()],
        None => tighten(tests),
    };
    merged.into_iter().map(|test| Condition { column, test, or_missing }).collect()
}

fn tighten<'a>(tests: impl Iterator<Item = &'a Test>) -> Vec<Test> {
    let (mut low, mut high, mut rest) = (None::<f64>, None::<f64>, Vec::new());
    for test in tests {
        match *test {
            Test::AtLeast(bound) => low = Some(low.map_or(bound, |low| low.max(bound))),
            Test::Below(bound) => high = Some(high.map_or(bound, |high| high.min(bound))),
            Test::Present => {}
            _ if rest.contains(test) => {}
            _ => rest.push(test.clone()),
        }
    }
    let range = match (low, high) {
        (Some(low), Some(high)) => Some(Test::Between(low, high)),
        (Some(low), None) => Some(Test::AtLeast(low)),
        (None, Some(high)) => Some(Test::Below(high)),
        (None, None) => rest.is_empty().then_some(Test::Present),
    };
    range.into_iter().chain(rest).collect()
}
