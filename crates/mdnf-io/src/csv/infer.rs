//! The type of a column, from all of its cells.

use mdnf_table::{Categories, Column, flag};

use rustc_hash::FxHashMap;

use super::cells::Cells;
use super::{Decimal, cell};
use crate::CATEGORY_LIMIT;

/// What the cells of a column can be read as.
pub(super) enum Reading {
    /// One thing, which may show the file's decimal mark.
    Certain(Column, Option<Decimal>),
    /// Numbers that depend on the mark, such as `1,234`, first in this row.
    Either { point: Vec<f64>, comma: Vec<f64>, row: usize },
    /// Words. If nearly all are numbers, `stray` is the first row that is not.
    Words { words: Categories, stray: Option<usize> },
}

/// Why a column cannot be read.
pub(super) enum Fault {
    NotUtf8 { row: usize },
    TooManyCategories,
}

impl Reading {
    pub(super) fn of(cells: &Cells, keep_words: bool) -> Result<Self, Fault> {
        if keep_words {
            return Ok(Self::Words { words: words(cells)?, stray: None });
        }
        if let Some(bits) = cells.digits() {
            return Ok(Self::Certain(Column::Bits(bits), None));
        }
        let certain = |numbers, mark| Self::Certain(Column::Numbers(numbers), mark);
        let has_marks = cells.iter().flatten().any(|byte| b".,".contains(byte));
        let comma = has_marks.then(|| numbers(cells, Decimal::Comma)).flatten();
        Ok(match (numbers(cells, Decimal::Point), comma) {
            (Some(point), Some(comma)) => {
                match point.iter().zip(&comma).position(|(a, b)| a.total_cmp(b).is_ne()) {
                    Some(row) => Self::Either { point, comma, row },
                    None => certain(point, None),
                }
            }
            (Some(point), None) => certain(point, has_marks.then_some(Decimal::Point)),
            (None, Some(comma)) => certain(comma, Some(Decimal::Comma)),
            (None, None) => {
                let words = words(cells)?;
                Self::Words { stray: stray_word(&words), words }
            }
        })
    }
}

fn numbers(cells: &Cells, mark: Decimal) -> Option<Vec<f64>> {
    let (mut numbers, mut has_gap_word) = (Vec::new(), false);
    for text in cells.iter() {
        numbers.push(match mark.parse(text) {
            Some(number) => number,
            None if cell::is_missing(text) => f64::NAN,
            None if cell::is_missing_number(text) => {
                has_gap_word = true;
                f64::NAN
            }
            None => return None,
        });
    }
    (!has_gap_word || numbers.iter().any(|number| !number.is_nan())).then_some(numbers)
}

fn words(cells: &Cells) -> Result<Categories, Fault> {
    let (mut known, mut values, mut codes) = (FxHashMap::default(), Vec::new(), Vec::new());
    let mut flags: Vec<&str> = Vec::new();
    for (row, text) in cells.iter().enumerate() {
        let code = match known.get(text) {
            Some(&code) => code,
            None if cell::is_missing(text) => *known.entry(text).or_insert(Categories::MISSING),
            None if values.len() == CATEGORY_LIMIT => return Err(Fault::TooManyCategories),
            None => {
                let mut value = str::from_utf8(text).map_err(|_| Fault::NotUtf8 { row })?.trim();
                // "Yes" and "YES" are one value, also beside "maybe".
                if flag(value).is_some() {
                    flags.push(value);
                    value = flags
                        .iter()
                        .find(|seen| seen.eq_ignore_ascii_case(value))
                        .unwrap_or(&value);
                }
                values.push(value);
                *known.entry(text).or_insert(values.len() as u32 - 1)
            }
        };
        codes.push(code);
    }
    Ok(Categories::from_codes(values, &codes))
}

/// The first word among numbers, if it is the only one or at most one cell in ten is a word.
fn stray_word(words: &Categories) -> Option<usize> {
    let is_word = Vec::from_iter(words.values().map(|text| cell::value(text.as_bytes()).is_none()));
    let holds_word = |&code: &u32| is_word.get(code as usize) == Some(&true);
    let strays = words.codes().iter().filter(|code| holds_word(code)).count();
    let filled = words.codes().iter().filter(|&&code| code != Categories::MISSING).count();
    let has_digits = |text: &str| text.bytes().any(|byte| byte.is_ascii_digit());
    let has_numbers =
        words.values().zip(&is_word).any(|(text, is_word)| !is_word && has_digits(text));
    words
        .codes()
        .iter()
        .position(holds_word)
        .filter(|_| has_numbers && strays <= filled.div_ceil(10))
}

/// The first rows of two values that differ only in case or in a final full stop.
pub(super) fn lookalikes(words: &Categories) -> Option<[usize; 2]> {
    let mut seen = FxHashMap::default();
    // In codes of one letter, case is likely to mean something.
    let mut values = words.values().zip(0..).filter(|(text, _)| text.len() > 1);
    let codes = values.find_map(|(text, code)| {
        Some([seen.insert(text.trim_end_matches('.').to_lowercase(), code)?, code])
    })?;
    let [first, second] = codes.map(|code| words.codes().iter().position(|&other| other == code));
    Some([first?, second?])
}
