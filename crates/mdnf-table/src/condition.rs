use std::collections::HashMap;
use std::fmt;

use mdnf_core::Var;

use crate::cell::moment;
use crate::{Heading, flag};

/// A test of one column.
///
/// No test but [`Test::Missing`] holds for a missing cell, unless `or_missing` says so.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    /// The column's position, from zero.
    pub column: usize,
    /// What a cell that is present must pass.
    pub test: Test,
    /// Whether a missing cell passes too.
    pub or_missing: bool,
}

/// What a [`Condition`] asks of a cell.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// `x`, or `not x`. A count of 1 or more is a 1.
    Flag(bool),
    /// `colour = red`.
    Is(Value),
    /// `colour != red`. A category that was never seen passes.
    IsNot(Value),
    /// `age >= 37`.
    AtLeast(f64),
    /// `age < 52`.
    Below(f64),
    /// `37 <= age < 52`.
    Between(f64, f64),
    /// `age is missing`.
    Missing,
    /// `age is not missing`.
    Present,
}

/// What a cell is compared with.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A category.
    Word(String),
    /// A number.
    Number(f64),
}

/// A cell that is present.
#[derive(Clone, Copy)]
pub(crate) enum Cell<'a> {
    Word(&'a str),
    Number(f64),
}

impl Cell<'_> {
    /// A reader types each file anew, so one file's word can be another's number.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Word(word) => flag(word)
                .map(f64::from)
                .or_else(|| word.parse().ok().filter(|x: &f64| !x.is_nan())),
        }
    }

    fn is(self, value: &Value) -> bool {
        match (self, value.as_cell()) {
            // Each file spells "yes" as its first such cell does.
            (Self::Word(word), Cell::Word(other)) => {
                word == other || word.eq_ignore_ascii_case(other) && flag(word).is_some()
            }
            (_, other) => self.number() == other.number(),
        }
    }
}

impl Value {
    pub(crate) fn as_cell(&self) -> Cell<'_> {
        match self {
            Self::Word(word) => Cell::Word(word),
            Self::Number(number) => Cell::Number(*number),
        }
    }
}

impl Test {
    /// Whether `cell` passes, or else what kind of cell the test is for.
    #[inline]
    pub(crate) fn passes(&self, cell: Cell) -> Result<bool, &'static str> {
        let number = || cell.number().ok_or("a number");
        Ok(match self {
            Self::Flag(wanted) => (cell.number().ok_or("0 or 1")? >= 1.0) == *wanted,
            Self::Is(Value::Number(wanted)) => number()? == *wanted,
            Self::IsNot(Value::Number(wanted)) => number()? != *wanted,
            Self::Is(value) => cell.is(value),
            Self::IsNot(value) => !cell.is(value),
            Self::AtLeast(low) => number()? >= *low,
            Self::Below(high) => number()? < *high,
            Self::Between(low, high) => (*low..*high).contains(&number()?),
            Self::Missing => false,
            Self::Present => true,
        })
    }
}

impl Condition {
    /// A condition that a missing cell fails, unless the test is [`Test::Missing`].
    pub fn new(column: usize, test: Test) -> Self {
        Self { column, test, or_missing: false }
    }

    /// Whether a missing cell passes.
    pub(crate) fn holds_if_missing(&self) -> bool {
        self.or_missing || self.test == Test::Missing
    }

    /// The condition in words, for a column of plain cells that is called `name`.
    pub fn describe(&self, name: &str) -> String {
        self.describe_on(&Heading { name: name.into(), ..Heading::default() })
    }

    /// The condition in words, with dates as dates and states as the `column` spells them.
    pub fn describe_on(&self, column: &Heading) -> String {
        let name = Quoted(&column.name);
        let bound = |&number: &f64| {
            column
                .kind()
                .and_then(|kind| moment(number, kind))
                .unwrap_or_else(|| Value::Number(number).to_string())
        };
        let states = column.spelling.as_ref().filter(|words| flag(&words[1]) != Some(true));
        let test = match &self.test {
            &Test::Flag(bit) => match states {
                Some(words) => format!("{name} = {}", Quoted(&words[usize::from(bit)])),
                None if bit => format!("{name}"),
                None => format!("not {name}"),
            },
            Test::Is(value) => format!("{name} = {value}"),
            Test::IsNot(value) => format!("{name} != {value}"),
            Test::AtLeast(low) => format!("{name} >= {}", bound(low)),
            Test::Below(high) => format!("{name} < {}", bound(high)),
            Test::Between(low, high) => format!("{} <= {name} < {}", bound(low), bound(high)),
            Test::Missing => format!("{name} is missing"),
            Test::Present => format!("{name} is not missing"),
        };
        if self.or_missing { format!("({test} or missing)") } else { test }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => Quoted(word).fmt(f),
            Self::Number(number) if *number == 0.0 || (1e-6..1e16).contains(&number.abs()) => {
                write!(f, "{number}")
            }
            Self::Number(number) => write!(f, "{number:e}"),
        }
    }
}

/// Conditions, each listed once, as the variables of a formula.
#[derive(Default)]
pub(crate) struct Distinct {
    pub(crate) list: Vec<Condition>,
    by_column: HashMap<usize, Vec<Var>>,
}

impl Distinct {
    pub(crate) fn find(&self, condition: &Condition) -> Option<Var> {
        self.by_column
            .get(&condition.column)?
            .iter()
            .copied()
            .find(|var| self.list[var.index()] == *condition)
    }

    pub(crate) fn insert(&mut self, condition: &Condition) -> Var {
        self.find(condition).unwrap_or_else(|| {
            let var = Var::new(self.list.len());
            self.by_column.entry(condition.column).or_default().push(var);
            self.list.push(condition.clone());
            var
        })
    }
}

/// A name or a category, in quotes if it could be read as something else.
pub(crate) struct Quoted<'a>(pub(crate) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0;
        let is_ours =
            |word| matches!(word, "" | "not" | "missing" | "=" | "!=" | "<" | "<=" | ">=");
        let misleads = matches!(text, "true" | "false")
            || text.contains(|c: char| c.is_control() || matches!(c, '&' | '|' | '"'))
            || text.split(' ').any(is_ours);
        if misleads { write!(f, "{text:?}") } else { f.write_str(text) }
    }
}
