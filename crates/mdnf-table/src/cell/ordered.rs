//! Text as numbers, dates or times.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use mdnf_core::with_room;

use super::date::{Dates, time_of_day};
use super::number::{is_code, short_decimal};
use super::{Counted, Decimal, Fault, Origin, Reading, Typed, word};
use crate::note::SHOWN_WORDS;
use crate::{Column, Form, Kind, Note, Order};

/// Words are strays if they are of at most so many kinds, and in at most one cell in ten,
const MOST_STRAYS: usize = 32;
const STRAY_SHARE: usize = 10;
/// and the other cells have more values than this. So few lose little as words.
const FEW_VALUES: usize = 8;

/// A column whose cells all have a value, or else are missing.
#[derive(Default)]
struct Scan<'t> {
    values: Vec<f64>,
    missing: IndexSet<&'t str>,
    /// The words that are missing only for lack of a value, with their rows.
    strays: IndexMap<&'t str, usize>,
    stray_rows: usize,
    /// Whether a missing cell was spaces.
    is_padded: bool,
}

impl Reading<'_> {
    /// The column, with a number for each of `cells`, unless it holds flags or words.
    pub(super) fn ordered<'t>(
        &self,
        cells: impl Iterator<Item = Counted<'t>> + Clone,
        rows: usize,
        origin: Origin,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Typed>, Fault> {
        let is_rich = !self.is_label && self.expected.is_none();
        match self.wanted() {
            Some(Kind::Flag | Kind::Word) => Ok(None),
            Some(Kind::Number) => self.numbers(cells, rows, origin, notes),
            Some(Kind::Date(_)) => self.dates(cells, rows, notes),
            Some(Kind::Time) => self.times(cells, rows, notes),
            None if origin == Origin::Categories || origin != Origin::File && !is_rich => Ok(None),
            None => match self.numbers(cells.clone(), rows, origin, notes)? {
                None if is_rich => match self.dates(cells.clone(), rows, notes)? {
                    None => self.times(cells, rows, notes),
                    dates => Ok(dates),
                },
                numbers => Ok(numbers),
            },
        }
    }

    fn numbers<'t>(
        &self,
        cells: impl Iterator<Item = Counted<'t>> + Clone,
        rows: usize,
        origin: Origin,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Typed>, Fault> {
        let has_mark = |cell: &Counted| cell.0.bytes.iter().any(|byte| matches!(byte, b'.' | b','));
        let marked = cells.clone().enumerate().filter(|(_, cell)| has_mark(cell));
        let marked = marked.clone().next().map(|_| marked).into_iter().flatten();
        let shown = Decimal::shown(marked.clone().map(|(_, cell)| cell.0.bytes));
        let given = shown.or(self.decimal);
        let either = |(row, (cell, _)): (usize, Counted<'t>)| {
            let text = str::from_utf8(cell.bytes).ok()?;
            let [point, comma] = Decimal::both(text);
            (point? != comma?).then_some((row, text))
        };
        let ambiguous = marked.take_while(|_| given.is_none()).find_map(either);
        let mark = given.or_else(|| ambiguous.and_then(|(_, text)| self.likely_mark(text, origin)));
        let (decimal, sentinels) = (mark.unwrap_or(Decimal::Point), self.sentinels());
        let (mut form, mut has_code, mut dates) = (Form::of(Kind::Number), false, Dates::default());
        let parse = |text: &str| {
            let value = decimal.parse_plain(text).or_else(|| {
                let value = decimal.parse_formatted(text)?;
                let is_mark =
                    |&c: &char| !c.is_ascii_digit() && !"+-eE".contains(c) && c != decimal.mark();
                for mark in text.chars().filter(is_mark) {
                    form.marks.extend(Some(mark).filter(|&mark| !form.marks.contains(mark)));
                }
                form.has_decimal_comma |= decimal == Decimal::Comma;
                Some(value)
            });
            let value = value.or_else(|| match self.expected? {
                expected if expected.takes_states => word::state(text).map(f64::from),
                expected if expected.kind.is_none() => None,
                expected => word::flag(text).map(f64::from).or_else(|| {
                    let seconds = dates.parse(text).filter(|_| expected.takes_dates);
                    seconds.filter(|_| dates.ambiguous.is_none())
                }),
            })?;
            has_code |= is_code(text, value);
            Some(if sentinels.contains(&value) { f64::NAN } else { value })
        };
        let is_plain = decimal == Decimal::Point && sentinels.is_empty();
        let quick = |cell: &[u8]| short_decimal(cell).filter(|_| is_plain);
        let Some(scan) = self.scan(cells, rows, "a number", quick, parse)? else { return Ok(None) };
        let is_guess = self.wanted().is_none();
        let are_codes =
            has_code && scan.values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
        // Whoever holds plain numbers as strings means them as words.
        let are_words = origin == Origin::Strings
            && (scan.missing.len(), scan.stray_rows) == (0, 0)
            && form == Form::of(Kind::Number);
        if is_guess && (are_codes || are_words) {
            let is_noted = are_codes && !self.is_label && origin == Origin::File;
            notes.extend(is_noted.then(|| Note::Codes { column: self.name.into() }));
            return Ok(None);
        }
        match ambiguous.filter(|_| mark.is_none()) {
            None => Ok(Some(Typed { decimal: shown, ..self.settle(scan, form, notes) })),
            Some(_) if is_guess && origin != Origin::File => Ok(None),
            Some((row, text)) => Err(Fault::AmbiguousNumber { row, found: text.trim().into() }),
        }
    }

    /// The mark of a cell such as `1,234`, where no other cell of the column shows it.
    fn likely_mark(&self, cell: &str, origin: Origin) -> Option<Decimal> {
        let [own, other] = match cell.contains(',') {
            true => [Decimal::Comma, Decimal::Point],
            false => [Decimal::Point, Decimal::Comma],
        };
        match self.expected.map(|expected| &expected.form) {
            Some(form) if form.marks.contains(own.mark()) => Some(other),
            Some(form) if form.has_decimal_comma && own == Decimal::Comma => Some(own),
            _ => Some(own).filter(|&own| own == Decimal::Point && origin != Origin::File),
        }
    }

    fn dates<'t>(
        &self,
        cells: impl Iterator<Item = Counted<'t>> + Clone,
        rows: usize,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Typed>, Fault> {
        let order_of = |kind| if let Some(Kind::Date(order)) = kind { order } else { None };
        let known = order_of(self.expected.and_then(|expected| expected.kind));
        let mut dates =
            Dates::new(order_of(self.kind).or(self.order).or(known), self.wanted().is_some());
        let expected = match dates.order {
            None => "a date",
            Some(Order::DayFirst) => "a date with the day before the month",
            Some(Order::MonthFirst) => "a date with the month before the day",
        };
        let Some(scan) =
            self.scan(cells.clone(), rows, expected, |_| None, |text| dates.parse(text))?
        else {
            return Ok(None);
        };
        if dates.shown != [false; 2] {
            let order = Some(if dates.shown[0] { Order::DayFirst } else { Order::MonthFirst });
            return Self { order, ..*self }.dates(cells, rows, notes);
        }
        match dates.ambiguous {
            None => {
                let form = Form { is_zoned: dates.is_zoned, ..Form::of(Kind::Date(dates.order)) };
                Ok(Some(self.settle(scan, form, notes)))
            }
            Some(cell) if self.wanted().is_none() => {
                notes.push(Note::AmbiguousDates { column: self.name.into(), cell });
                Ok(None)
            }
            Some(found) => {
                let mut texts = cells.map(|cell| cell.0.bytes.trim_ascii());
                let row = texts.position(|text| text.starts_with(found.as_bytes())).unwrap_or(0);
                let expected =
                    "a date whose day and month can be told apart, or the type dmy or mdy";
                Err(Fault::Wrong { row, found, expected })
            }
        }
    }

    fn times<'t>(
        &self,
        cells: impl Iterator<Item = Counted<'t>>,
        rows: usize,
        notes: &mut Vec<Note>,
    ) -> Result<Option<Typed>, Fault> {
        let scan = self.scan(cells, rows, "a time of day", |_| None, time_of_day)?;
        Ok(scan.map(|scan| self.settle(scan, Form::of(Kind::Time), notes)))
    }

    /// The value of each cell. `None` if the type is only a guess, and the cells refute it.
    /// `quick` reads the cells that it can as `parse` would.
    #[inline]
    fn scan<'t>(
        &self,
        cells: impl Iterator<Item = Counted<'t>>,
        rows: usize,
        expected: &'static str,
        quick: impl Fn(&[u8]) -> Option<f64>,
        mut parse: impl FnMut(&str) -> Option<f64>,
    ) -> Result<Option<Scan<'t>>, Fault> {
        let is_guess = self.wanted().is_none();
        let most_strays = match self.expected {
            Some(expected) => {
                if expected.form.is_open {
                    usize::MAX
                } else {
                    0
                }
            }
            None if self.kind == Some(Kind::Number) && !self.is_label => usize::MAX,
            None => {
                if self.is_label {
                    0
                } else {
                    rows.div_ceil(STRAY_SHARE)
                }
            }
        };
        let (mut scan, mut filled, mut was_stray) =
            (Scan { values: with_room(rows), ..Scan::default() }, 0, false);
        let listed = Vec::from_iter(self.listed());
        for (row, (cell, rows)) in cells.enumerate() {
            if let Some(value) = quick(cell.bytes).filter(|_| rows > 0) {
                scan.values.push(value);
                filled += rows;
                continue;
            }
            let Ok(text) = str::from_utf8(cell.bytes.trim_ascii()) else {
                return Err(Fault::NotUtf8 { row });
            };
            // In a column of words, each would fail to parse again and again.
            let is_known = was_stray && scan.strays.contains_key(text);
            let is_blank = rows == 0 || text.is_empty() || is_known || listed.contains(&text);
            let value = if is_blank { None } else { parse(text) };
            scan.values.push(value.unwrap_or(f64::NAN));
            was_stray = false;
            if value.is_some() || rows == 0 {
                filled += rows;
            } else if !is_known
                && (word::is_missing(text.as_bytes())
                    || word::is_gap(text.as_bytes())
                    || listed.contains(&text))
            {
                scan.missing.insert(text);
                scan.is_padded |= text.is_empty() && !cell.bytes.is_empty();
            } else {
                (scan.stray_rows, was_stray) = (scan.stray_rows + rows, true);
                if scan.strays.len() <= MOST_STRAYS {
                    *scan.strays.entry(text).or_default() += rows;
                }
                if is_guess && (scan.stray_rows > most_strays || scan.strays.len() > MOST_STRAYS) {
                    return Ok(None);
                } else if scan.stray_rows > most_strays {
                    return Err(Fault::Wrong { row, found: text.into(), expected });
                }
            }
        }
        let distinct = scan
            .values
            .iter()
            .filter(|value| !value.is_nan())
            .map(|value| value.to_bits())
            .unique();
        let holds = match scan.stray_rows {
            0 => filled > 0 || scan.missing.iter().all(|text| text.is_empty()),
            strays => {
                strays <= (filled + strays).div_ceil(STRAY_SHARE)
                    && distinct.take(FEW_VALUES + 1).count() > FEW_VALUES
            }
        };
        Ok((holds || !is_guess).then_some(scan))
    }

    fn settle(
        &self,
        Scan { values, missing, strays, stray_rows: cells, is_padded }: Scan,
        form: Form,
        notes: &mut Vec<Note>,
    ) -> Typed {
        if cells > 0 {
            let words = strays.keys().take(SHOWN_WORDS).map(|&word| word.into()).collect();
            let column = self.name.into();
            notes.push(match self.expected {
                Some(_) => Note::Unseen { column, cells, words },
                None => Note::Strays { column, cells, words },
            });
        }
        let missing = missing.into_iter().chain(strays.into_keys()).sorted().map_into().collect();
        let form = Form { missing, is_open: cells > 0, is_padded, ..form };
        Typed { form: Some(form.into()), ..Column::Numbers(values).into() }
    }
}
