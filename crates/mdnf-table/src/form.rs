//! What a model remembers of a column, so that a cell means later what it meant in learning.

use std::str::FromStr;

use itertools::Itertools;
use mdnf_core::Scale;

/// The type of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One of two states.
    Flag,
    /// A number.
    Number,
    /// A category.
    Word,
    /// A date, perhaps with a time, held as seconds since 1970 in UTC.
    Date(Option<Order>),
    /// A time of day, held as seconds since midnight.
    Time,
}

/// How to read a date such as `05/01/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// As the fifth of January.
    DayFirst,
    /// As the first of May.
    MonthFirst,
}

const NAMES: [(&str, Kind); 7] = [
    ("flag", Kind::Flag),
    ("number", Kind::Number),
    ("word", Kind::Word),
    ("date", Kind::Date(None)),
    ("dmy", Kind::Date(Some(Order::DayFirst))),
    ("mdy", Kind::Date(Some(Order::MonthFirst))),
    ("time", Kind::Time),
];

impl Kind {
    /// The name that [`from_str`](Self::from_str) reads.
    pub fn name(self) -> &'static str {
        NAMES.iter().find(|named| named.1 == self).map_or("", |named| named.0)
    }

    pub(crate) fn scale(self) -> Scale {
        if matches!(self, Self::Date(_) | Self::Time) { Scale::Clock } else { Scale::Decimal }
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = NAMES.iter().find(|named| named.0.eq_ignore_ascii_case(name));
        let names = || NAMES.iter().map(|named| named.0).join(", ");
        found
            .map(|named| named.1)
            .ok_or_else(|| format!("the type is {name:?}, expected one of {}", names()))
    }
}

/// The type of a column, and how its source wrote the cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Form {
    /// The type.
    pub kind: Kind,
    /// The texts that stood for a missing cell.
    pub missing: Vec<String>,
    /// Whether any other word that is not of the type is a missing cell too, and no error.
    pub is_open: bool,
    /// Every word of a column of words, unless there were too many to keep.
    pub words: Option<Vec<String>>,
    /// The characters round and among the digits of numbers, such as `$` and `,`.
    pub marks: String,
    /// Whether numbers had a decimal comma.
    pub has_decimal_comma: bool,
    /// Whether dates had an offset from UTC.
    pub is_zoned: bool,
    /// Whether words had spaces round them.
    pub is_padded: bool,
    /// The column's name with its padding, if it had any.
    pub source_name: Option<String>,
}

impl Form {
    /// Cells of this `kind`, written plainly.
    pub fn of(kind: Kind) -> Self {
        Self {
            kind,
            missing: Vec::new(),
            is_open: false,
            words: None,
            marks: String::new(),
            has_decimal_comma: false,
            is_zoned: false,
            is_padded: false,
            source_name: None,
        }
    }
}

/// How a column of flags writes 0 and 1, such as `["no", "yes"]`.
pub type Spelling = [String; 2];

/// A column of a [`Model`](crate::Model).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Heading {
    /// Its name.
    pub name: String,
    /// How it was written, if it holds flags in words.
    pub spelling: Option<Spelling>,
    /// Its type. Without one, the conditions on it say how it is read.
    pub form: Option<Box<Form>>,
}

impl Heading {
    /// The type, if it is known.
    pub fn kind(&self) -> Option<Kind> {
        self.form.as_ref().map(|form| form.kind)
    }
}
