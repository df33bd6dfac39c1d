//! The conditions that a column offers to the learner.

use std::cmp::Reverse;
use std::fmt;

use itertools::Itertools;
use mdnf_core::BitColumn;

use crate::table::Place;
use crate::thresholds::Tally;
use crate::{Categories, Column, Condition, Table, Test, Value, flag};

/// A column of at most this many whole numbers may hold codes, so it also offers `a = 2`.
const MOST_CODES: usize = 8;
/// In a column of more categories than this, one that is in a single row offers nothing.
const FEW_CATEGORIES: usize = 32;
/// The most categories of one column that offer a condition.
const MOST_CATEGORIES: usize = 1000;
/// Categories that offer nothing go unmentioned if they hold at most one example in this many.
const UNNOTED_SHARE: u64 = 20;

/// A condition, and how to say that it fails.
#[derive(Clone, Debug)]
pub(crate) struct Offer {
    pub holds: Condition,
    pub fails: Condition,
}

/// Something about a column that its owner may not expect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Note {
    RowNames { column: String },
    RareCategories { column: String, left_out: usize },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RowNames { column } => {
                write!(f, "column {column:?} names the rows, so it is not learned from")
            }
            Self::RareCategories { column, left_out } => {
                write!(
                    f,
                    "column {column:?} has many values; the rarest {left_out} get no condition"
                )
            }
        }
    }
}

pub(crate) struct Proposer<'a> {
    pub table: &'a Table,
    pub labels: &'a BitColumn,
    /// Whether the learner will not negate.
    pub monotone: bool,
    /// How many evenly spread thresholds a column of numbers gets.
    pub quantiles: usize,
}

impl Proposer<'_> {
    pub fn offers(&self, column: usize) -> (Vec<Offer>, Option<Note>) {
        let name = &self.table.names()[column];
        let (mut note, may_be_flag) = (None, self.table.not_flags.binary_search(&column).is_err());
        let (mut tests, has_missing) = match &self.table.places[column] {
            Place::Packed(_) => (vec![flag_tests(true)], false),
            Place::Apart(_) if self.table.row_names.contains(&column) => {
                return (Vec::new(), Some(Note::RowNames { column: name.clone() }));
            }
            Place::Apart(cells) => match &**cells {
                Column::Categories(words) => self.of_words(words, name, may_be_flag, &mut note),
                numbers => self.of_numbers(numbers, may_be_flag),
            },
        };
        if has_missing && !self.monotone && tests == [flag_tests(true)] {
            tests.push(flag_tests(false));
        }
        let offer = |(holds, fails)| Offer {
            holds: Condition::new(column, holds),
            fails: Condition { column, test: fails, or_missing: has_missing },
        };
        let missing = has_missing.then(|| Offer {
            holds: Condition::new(column, Test::Missing),
            fails: Condition::new(column, Test::Present),
        });
        (tests.into_iter().map(offer).chain(missing).collect(), note)
    }

    /// The values of a column of numbers, and whether an example among them has none.
    fn tally(&self, numbers: &Column) -> (Tally, bool) {
        let sample = &self.table.packed;
        let cell = |(row, number): (usize, f64)| {
            let count = sample.count(row);
            (number, if self.labels.get(row) { [0, count] } else { [count, 0] })
        };
        let cells = match numbers {
            Column::Numbers(numbers) => numbers.iter().copied().enumerate().map(cell).collect_vec(),
            Column::Sparse(cells) => {
                let mut zeros = !&BitColumn::zeros(sample.rows());
                cells.iter().for_each(|&(row, _)| zeros.set(row, false));
                let positives = sample.total_in(&(&zeros & self.labels));
                let zeros = (0.0, [sample.total_in(&zeros) - positives, positives]);
                cells.iter().copied().map(cell).chain([zeros]).collect()
            }
            Column::Bits(_) | Column::Categories(_) => Vec::new(),
        };
        let has_missing = cells.iter().any(|(number, counts)| number.is_nan() && *counts != [0, 0]);
        (Tally::new(cells.into_iter().filter(|cell| !cell.0.is_nan())), has_missing)
    }

    fn of_numbers(&self, numbers: &Column, may_be_flag: bool) -> (Vec<(Test, Test)>, bool) {
        let (tally, has_missing) = self.tally(numbers);
        let values = &tally.values;
        if may_be_flag && *values == [0.0, 1.0] {
            return (vec![flag_tests(true)], has_missing);
        }
        let cuts = tally.thresholds(self.quantiles).into_iter();
        let mut tests = cuts.map(|cut| (Test::AtLeast(cut), Test::Below(cut))).collect_vec();
        if (3..=MOST_CODES).contains(&values.len()) && values.iter().all(|v| v.fract() == 0.0) {
            // The thresholds already single out the two ends.
            let inner = &values[1..values.len() - 1];
            tests.extend(inner.iter().map(|&code| equality_tests(Value::Number(code))));
        }
        (tests, has_missing)
    }

    fn of_words(
        &self,
        words: &Categories,
        name: &str,
        may_be_flag: bool,
        note: &mut Option<Note>,
    ) -> (Vec<(Test, Test)>, bool) {
        let (mut examples, mut has_missing) = (vec![0; words.values().len()], false);
        for (row, &code) in words.codes().iter().enumerate() {
            let count = self.table.packed.count(row);
            match examples.get_mut(code as usize) {
                Some(examples) => *examples += count,
                None => has_missing |= count > 0,
            }
        }
        let mut seen = words.values().zip(examples).filter(|&(_, count)| count > 0).collect_vec();
        if may_be_flag && !seen.is_empty() && seen.iter().all(|(word, _)| flag(word).is_some()) {
            return (vec![flag_tests(true)], has_missing);
        }
        let total = |seen: &[(&str, u64)]| seen.iter().map(|value| value.1).sum::<u64>();
        let (values, examples) = (seen.len(), total(&seen));
        if values > FEW_CATEGORIES {
            seen.sort_unstable_by_key(|&(word, count)| (Reverse(count), word));
            seen.truncate(seen.partition_point(|&(_, count)| count > 1).min(MOST_CATEGORIES));
        }
        if examples - total(&seen) > examples / UNNOTED_SHARE {
            *note =
                Some(Note::RareCategories { column: name.into(), left_out: values - seen.len() });
        }
        // By name, so that the order of the rows does not decide the order of the conditions.
        seen.sort_unstable();
        let is = |word: &str| Test::Is(Value::Word(word.into()));
        let tests = match seen[..] {
            [_] if values == 1 && !has_missing => Vec::new(),
            [(first, _), (second, _)] if values == 2 && !has_missing && !self.monotone => {
                vec![(is(second), is(first))]
            }
            _ => seen.iter().map(|&(word, _)| equality_tests(Value::Word(word.into()))).collect(),
        };
        (tests, has_missing)
    }
}

fn flag_tests(value: bool) -> (Test, Test) {
    (Test::Flag(value), Test::Flag(!value))
}

fn equality_tests(value: Value) -> (Test, Test) {
    (Test::Is(value.clone()), Test::IsNot(value))
}
