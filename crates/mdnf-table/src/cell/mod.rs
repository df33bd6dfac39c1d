//! What a cell means. Every source, be it a file or a data frame, hands its columns to a [`Reading`].
//!
//! `ordered` reads numbers, dates and times, and `unordered` reads flags and words.

mod date;
mod expected;
mod number;
mod ordered;
mod unordered;
mod word;

pub use self::date::moment;
use self::date::{Dates, time_of_day};
pub use self::expected::{Expectations, Expected};
use self::number::holds;
pub use self::number::{Decimal, EXACT_LIMIT};
pub use self::word::{flag, is_missing, is_numeral, spelled_flag};
use crate::column::{look_up, spell};
use crate::{Categories, Column, Error, Form, Kind, Note, Order, Spelling};

/// A column as a source that has types of its own holds it.
#[derive(Clone, Debug, PartialEq)]
pub enum Raw {
    /// Numbers, or words that are declared to be categories.
    Plain(Column),
    /// False and true, as 0 and 1.
    Booleans(Column),
    /// Text, which may spell dates, or numbers with units or stray words.
    Strings(Categories),
    /// Seconds since 1970 in UTC, and whether the source has a time zone.
    Dates(Vec<f64>, bool),
    /// Seconds since midnight.
    Times(Vec<f64>),
}

/// A cell of a file that has no types.
#[derive(Clone, Copy, Debug)]
pub struct Text<'a> {
    /// With its padding, but without quotes.
    pub bytes: &'a [u8],
    /// Whether it had quotes.
    pub is_quoted: bool,
}

/// A cell, and the number of rows that hold it.
type Counted<'a> = (Text<'a>, usize);

/// A column whose type is settled.
#[derive(Clone, Debug)]
pub struct Typed {
    /// The cells. Flags, dates and times are numbers.
    pub column: Column,
    /// The decimal mark, if some cell shows it.
    pub decimal: Option<Decimal>,
    pub(crate) spelling: Option<Spelling>,
    /// `None` for plain numbers.
    pub(crate) form: Option<Box<Form>>,
    pub(crate) notes: Vec<Note>,
    /// Whether the type was given, so that the column is not taken for the rows' names.
    pub(crate) is_declared: bool,
}

impl Typed {
    /// The order of day and month, if it holds dates that have one.
    pub fn order(&self) -> Option<Order> {
        if let Kind::Date(order) = self.form.as_ref()?.kind { order } else { None }
    }
}

impl From<Column> for Typed {
    fn from(column: Column) -> Self {
        Self {
            column,
            decimal: None,
            spelling: None,
            form: None,
            notes: Vec::new(),
            is_declared: false,
        }
    }
}

/// Why a column cannot be read. Rows count from zero.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Fault {
    Wrong { row: usize, found: String, expected: &'static str },
    AmbiguousNumber { row: usize, found: String },
    NotUtf8 { row: usize },
    TooManyWords,
}

impl Fault {
    /// The error for a column of this `name`.
    pub fn in_column(self, name: &str) -> Error {
        let (row, found, expected) = match self {
            Self::Wrong { row, found, expected } => (row, found, expected),
            Self::AmbiguousNumber { row, found } => {
                (row, found, "a number that shows its decimal mark")
            }
            Self::NotUtf8 { row } => (row, char::REPLACEMENT_CHARACTER.into(), "text in UTF-8"),
            Self::TooManyWords => return Error::TooManyWords(name.into()),
        };
        Error::WrongCell { row, name: name.into(), found, expected }
    }

    /// This fault of a value, at the first row that has its code.
    fn among(mut self, mut codes: impl Iterator<Item = usize>) -> Self {
        if let Self::Wrong { row, .. } | Self::AmbiguousNumber { row, .. } = &mut self {
            *row = codes.position(|code| code == *row).unwrap_or(0);
        }
        self
    }
}

/// Where text comes from, which says how far it is to be taken at its word.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    File,
    Strings,
    Categories,
    Numbers,
}

/// How to read one column. By default its cells decide.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading<'a> {
    /// Its name, for notes.
    pub name: &'a str,
    /// The type that the user gave.
    pub kind: Option<Kind>,
    /// What a model knows of it.
    pub expected: Option<&'a Expected>,
    /// Further texts or numbers that stand for a missing cell.
    pub missing: &'a [String],
    /// The decimal mark, for numbers that do not show it.
    pub decimal: Option<Decimal>,
    /// The order of day and month, if the source declares it.
    pub order: Option<Order>,
    /// Whether the file leaves some cells bare, so that quotes mark a word.
    pub quotes_tell: bool,
    /// Whether it holds labels or counts, which are numbers or words and nothing else.
    pub is_label: bool,
}

impl Reading<'_> {
    /// Reads the `rows` cells of a file that has no types.
    ///
    /// # Errors
    /// If a cell is not of the type that is given or expected, or could be either of two numbers.
    pub fn texts<'t>(
        &self,
        cells: impl Iterator<Item = Text<'t>> + Clone,
        rows: usize,
    ) -> Result<Typed, Fault> {
        let mut notes = Vec::new();
        let counted = cells.clone().map(|cell| (cell, 1));
        if let Some(typed) = self.ordered(counted, rows, Origin::File, &mut notes)? {
            return Ok(self.finish(typed, notes));
        }
        let (mut words, mut quoted) = (Categories::with_room(rows), Vec::with_capacity(rows));
        words.extend(
            cells.inspect(|cell| quoted.push(cell.is_quoted)).map(|cell| Some(cell.bytes)),
        )?;
        let both = words.values().flat_map(|word| {
            [false, true].map(|is_quoted| Text { bytes: word.as_bytes(), is_quoted })
        });
        let codes = words
            .codes()
            .iter()
            .zip(quoted)
            .map(|(code, is_quoted)| 2 * code + u32::from(is_quoted));
        let codes = Vec::from_iter(codes);
        let typed = self.unordered(&count(both, &codes), &codes, Origin::File, &mut notes)?;
        Ok(self.finish(typed, notes))
    }

    /// Reads a column of `rows` rows from a source that has types.
    ///
    /// # Errors
    /// As [`texts`](Self::texts).
    pub fn column(&self, raw: Raw, rows: usize) -> Result<Typed, Fault> {
        let takes_dates = self.kind.is_some() || self.expected.is_some_and(|own| own.takes_dates);
        let takes_bits = self.expected.is_none_or(Expected::takes_bits);
        let with = |form, column: Column| Typed { form: Some(Box::new(form)), ..column.into() };
        let typed = match (raw, self.wanted()) {
            (Raw::Strings(words), _) => return self.coded(&words, Origin::Strings),
            (Raw::Plain(Column::Categories(words)), _) => {
                return self.coded(&words, Origin::Categories);
            }
            (Raw::Plain(numbers), None | Some(Kind::Number)) => {
                without(numbers, &self.sentinels(), rows).into()
            }
            (Raw::Plain(Column::Bits(bits)), Some(Kind::Flag)) if takes_bits => {
                Column::Bits(bits).into()
            }
            (Raw::Plain(Column::Sparse(cells)), Some(Kind::Flag))
                if takes_bits && cells.iter().all(|cell| cell.1 == 1.0) =>
            {
                Column::Sparse(cells).into()
            }
            (Raw::Booleans(bits), None | Some(Kind::Flag | Kind::Number)) => Typed {
                spelling: Some(["false", "true"].map(String::from)),
                ..with(Form { is_open: true, ..Form::of(Kind::Flag) }, bits)
            },
            (Raw::Dates(seconds, is_zoned), None | Some(Kind::Date(_))) if !self.is_label => {
                let sentinels = Vec::from_iter(
                    self.listed().filter_map(|text| Dates::new(None, false).parse(text)),
                );
                with(
                    Form { is_zoned, ..Form::of(Kind::Date(None)) },
                    without(Column::Numbers(seconds), &sentinels, rows),
                )
            }
            (Raw::Dates(seconds, _), Some(Kind::Number)) if takes_dates => {
                Column::Numbers(seconds).into()
            }
            (Raw::Times(seconds), None | Some(Kind::Time)) if !self.is_label => {
                let sentinels = Vec::from_iter(self.listed().filter_map(time_of_day));
                with(Form::of(Kind::Time), without(Column::Numbers(seconds), &sentinels, rows))
            }
            (other, _) => return self.coded(&other.into_words(rows), Origin::Numbers),
        };
        Ok(self.finish(typed, Vec::new()))
    }

    fn coded(&self, words: &Categories, origin: Origin) -> Result<Typed, Fault> {
        let (codes, mut notes) = (words.codes(), Vec::new());
        let values = count(
            words.values().map(|word| Text { bytes: word.as_bytes(), is_quoted: true }),
            codes,
        );
        let ordered = self.ordered(values.iter().copied(), codes.len(), origin, &mut notes);
        let typed =
            match ordered.map_err(|fault| fault.among(codes.iter().map(|&code| code as usize)))? {
                Some(typed) => {
                    let numbers = look_up(&typed.column.into_numbers(values.len()), codes);
                    Typed { column: Column::Numbers(numbers), ..typed }
                }
                None => self.unordered(&values, codes, origin, &mut notes)?,
            };
        Ok(self.finish(typed, notes))
    }

    fn finish(&self, mut typed: Typed, notes: Vec<Note>) -> Typed {
        // Later files may use a text for missing cells that this one did not need.
        for text in self.missing {
            let form = typed.form.get_or_insert_with(|| Form::of(Kind::Number).into());
            form.missing
                .extend(Some(text.trim().to_owned()).filter(|text| !form.missing.contains(text)));
        }
        Typed { notes, is_declared: self.kind.is_some() || self.expected.is_some(), ..typed }
    }

    fn wanted(&self) -> Option<Kind> {
        self.kind.or(self.expected.and_then(|expected| expected.kind))
    }

    /// The texts that the user or the model says are missing cells.
    fn listed(&self) -> impl Iterator<Item = &str> {
        let known = self.expected.iter().flat_map(|expected| &expected.form.missing);
        self.missing.iter().map(|text| text.trim()).chain(known.map(String::as_str))
    }

    /// Those of them that are numbers, such as -999.
    fn sentinels(&self) -> Vec<f64> {
        self.listed().filter_map(|text| Decimal::Point.parse_plain(text)).collect()
    }
}

/// `column` with a missing cell for each of the `sentinels`.
fn without(column: Column, sentinels: &[f64], rows: usize) -> Column {
    let clean = |number: f64| {
        if sentinels.iter().any(|&own| holds(number, own)) { f64::NAN } else { number }
    };
    match column {
        column if sentinels.is_empty() => column,
        Column::Sparse(cells) if !sentinels.contains(&0.0) => {
            Column::Sparse(cells.into_iter().map(|(row, number)| (row, clean(number))).collect())
        }
        column => Column::Numbers(column.into_numbers(rows).into_iter().map(clean).collect()),
    }
}

impl Raw {
    /// The `rows` cells as a file would spell them.
    pub fn into_words(self, rows: usize) -> Categories {
        let as_moments =
            |seconds, kind| spell(seconds, |at| moment(at, kind).unwrap_or_else(|| at.to_string()));
        match self {
            Self::Plain(column) => column.into_words(rows),
            Self::Booleans(bits) => spell(bits.into_numbers(rows), |bit| (bit == 1.0).to_string()),
            Self::Strings(words) => words,
            Self::Dates(seconds, _) => as_moments(seconds, Kind::Date(None)),
            Self::Times(seconds) => as_moments(seconds, Kind::Time),
        }
    }
}

/// Each of `values` with the number of `codes` that stand for it.
fn count<'t>(values: impl Iterator<Item = Text<'t>>, codes: &[u32]) -> Vec<Counted<'t>> {
    let values = Vec::from_iter(values);
    // Four tallies, so that a run of one code does not wait on one counter.
    let mut rows = vec![[0; 4]; values.len() + 1];
    for (place, &code) in codes.iter().enumerate() {
        rows[(code as usize).min(values.len())][place % 4] += 1;
    }
    values.into_iter().zip(rows).map(|(value, rows)| (value, rows.iter().sum())).collect()
}
