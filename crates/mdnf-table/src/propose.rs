//! The conditions that a column offers to the learner.

use std::cmp::Reverse;
use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{BitColumn, Scale};

use crate::table::Place;
use crate::thresholds::Tally;
use crate::{Categories, Column, Condition, Note, Table, Test, Value, flag};

/// A column of at most this many whole numbers may hold codes, so it also offers `a = 2`.
const MOST_CODES: usize = 8;
/// In a column of more categories than this, one that is in a single row offers nothing.
const FEW_CATEGORIES: usize = 32;
/// The most categories of one column that offer a condition.
pub(crate) const MOST_CATEGORIES: usize = 1000;
/// Categories that offer nothing go unmentioned if they hold at most one example in this many.
const UNNOTED_SHARE: u64 = 20;

/// A condition, and how to say that it fails.
#[derive(Clone, Debug)]
pub(crate) struct Offer {
    pub holds: Condition,
    pub fails: Condition,
}

/// Which conditions a learner needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Offering {
    /// Whether it will not negate them.
    pub monotone: bool,
    /// Whether it must tell all rows apart, so that rare words need a condition too.
    pub every_word: bool,
    /// Whether sparse columns that are not worth packing may be left out.
    pub screens: bool,
}

pub(crate) struct Proposer<'a> {
    pub table: &'a Table,
    pub labels: &'a BitColumn,
    pub offering: Offering,
    /// Each row's count among the examples that may choose conditions.
    pub count: &'a (dyn Fn(usize) -> u64 + Sync),
    /// The negative and the positive examples under those counts.
    pub totals: [u64; 2],
    /// How many evenly spread thresholds a column of numbers gets.
    pub quantiles: usize,
}

impl Proposer<'_> {
    pub fn offers(&self, column: usize) -> (Vec<Offer>, Option<Note>) {
        let name = &self.table.names()[column];
        let (mut note, may_be_flag) = (None, self.table.not_flags.binary_search(&column).is_err());
        let (mut tests, has_missing) = match &self.table.places[column] {
            Place::Packed(_) => (vec![flag_tests(true)], false),
            place if may_be_flag && place.is_binary() => (vec![flag_tests(true)], false),
            Place::Apart(_) if self.table.row_names.contains(&column) => {
                return (Vec::new(), Some(Note::RowNames { column: name.clone() }));
            }
            Place::Apart(cells) => match &**cells {
                Column::Categories(words) => self.of_words(words, name, may_be_flag, &mut note),
                numbers => self.of_numbers(numbers, may_be_flag, self.table.scale(column)),
            },
        };
        if has_missing && !self.offering.monotone && tests == [flag_tests(true)] {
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

    /// The numbers of a column, each with the negative and the positive examples that `count` gives it.
    /// `totals` are those of all rows.
    fn cells(
        &self,
        numbers: &Column,
        count: impl Fn(usize) -> u64,
        totals: [u64; 2],
    ) -> Vec<(f64, [u64; 2])> {
        let cell = |(row, number): (usize, f64)| {
            (number, if self.labels.get(row) { [0, count(row)] } else { [count(row), 0] })
        };
        match numbers {
            Column::Numbers(numbers) => numbers.iter().copied().enumerate().map(cell).collect(),
            Column::Sparse(cells) => {
                let mut cells = cells.iter().copied().map(cell).collect_vec();
                let zeros = cells
                    .iter()
                    .fold(totals, |left, (_, more)| [left[0] - more[0], left[1] - more[1]]);
                cells.push((0.0, zeros));
                cells
            }
            Column::Bits(_) | Column::Categories(_) => Vec::new(),
        }
    }

    fn of_numbers(
        &self,
        numbers: &Column,
        may_be_flag: bool,
        scale: Scale,
    ) -> (Vec<(Test, Test)>, bool) {
        let present: Box<dyn Iterator<Item = f64>> = match numbers {
            Column::Numbers(numbers) => Box::new(
                zip(0.., numbers)
                    .filter(|&(row, _)| self.table.packed.count(row) > 0)
                    .map(|cell| *cell.1),
            ),
            Column::Sparse(cells) => Box::new(
                cells.iter().filter(|cell| self.table.packed.count(cell.0) > 0).map(|cell| cell.1),
            ),
            Column::Bits(_) | Column::Categories(_) => Box::new(std::iter::empty()),
        };
        let (has_missing, is_flag) =
            present.fold((false, may_be_flag), |(has_missing, is_flag), number| {
                (
                    has_missing || number.is_nan(),
                    is_flag && (number.is_nan() || number == 0.0 || number == 1.0),
                )
            });
        let tally =
            |cells: Vec<(f64, _)>| Tally::new(cells.into_iter().filter(|cell| !cell.0.is_nan()));
        let mut counted = tally(self.cells(numbers, self.count, self.totals));
        if counted.values.len() < 2 && self.offering.every_word {
            // One threshold is enough, since the learner moves it. No label places it.
            counted = tally(
                self.cells(numbers, |row| self.table.packed.count(row), [self.table.total(); 2])
                    .into_iter()
                    .map(|(number, counts)| (number, [counts[0] + counts[1], 0]))
                    .collect(),
            );
        }
        let (values, tally) = (&counted.values, &counted);
        if is_flag && values.len() == 2 && scale == Scale::Decimal {
            return (vec![flag_tests(true)], has_missing);
        }
        let mut cuts = tally.thresholds(self.quantiles, scale);
        let are_whole = scale == Scale::Decimal && values.iter().all(|value| value.fract() == 0.0);
        let codes = match values.len() {
            _ if !are_whole => Vec::new(),
            ..3 => Vec::new(),
            // The thresholds already single out the two ends.
            count @ ..=MOST_CODES => values[1..count - 1].to_vec(),
            _ => self.codes(numbers, tally, &mut cuts),
        };
        let cuts = cuts.into_iter().map(|cut| (Test::AtLeast(cut), Test::Below(cut)));
        let codes = codes.into_iter().map(|code| equality_tests(Value::Number(code)));
        (cuts.chain(codes).collect(), has_missing)
    }

    /// Those of many whole numbers that act as codes. If their order says nothing, all do, as words
    /// would, and the `cuts` go.
    fn codes(&self, numbers: &Column, tally: &Tally, cuts: &mut Vec<f64>) -> Vec<f64> {
        // A weight is no evidence.
        let by_rows = self.table.weight_unit().map(|_| {
            let cells = self.cells(numbers, |row| (self.count)(row).min(1), self.totals);
            Tally::new(cells.into_iter().filter(|cell| !cell.0.is_nan()))
        });
        let tally = by_rows.as_ref().unwrap_or(tally);
        let mut spikes = tally.spikes();
        if spikes.len() < 2 || tally.has_trend() {
            spikes.truncate(MOST_CATEGORIES);
            return spikes;
        }
        // Only a threshold can tell apart the values that get no condition.
        cuts.retain(|_| self.offering.every_word);
        let is_offered = |&at: &usize| tally.examples(at) > 1;
        let common = (0..tally.values.len())
            .filter(is_offered)
            .sorted_by_key(|&at| Reverse(tally.examples(at)));
        common.take(MOST_CATEGORIES).sorted_unstable().map(|at| tally.values[at]).collect()
    }

    fn of_words(
        &self,
        words: &Categories,
        name: &str,
        may_be_flag: bool,
        note: &mut Option<Note>,
    ) -> (Vec<(Test, Test)>, bool) {
        let (mut examples, mut has_missing) = (vec![None; words.values().len()], false);
        for (row, &code) in words.codes().iter().enumerate() {
            match examples.get_mut(code as usize) {
                _ if self.table.packed.count(row) == 0 => {}
                Some(examples) => *examples.get_or_insert(0) += (self.count)(row),
                None => has_missing = true,
            }
        }
        let mut seen = words
            .values()
            .zip(examples)
            .filter_map(|(word, count)| Some((word, count?)))
            .collect_vec();
        if may_be_flag && !seen.is_empty() && seen.iter().all(|(word, _)| flag(word).is_some()) {
            return (vec![flag_tests(true)], has_missing);
        }
        let total = |seen: &[(&str, u64)]| seen.iter().map(|value| value.1).sum::<u64>();
        let (values, examples) = (seen.len(), total(&seen));
        seen.retain(|&(_, count)| count > 0 || self.offering.every_word);
        if seen.len() > FEW_CATEGORIES && !self.offering.every_word {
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
            [(first, _), (second, _)] if values == 2 && !has_missing && !self.offering.monotone => {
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
