//! Text as flags or words.

use std::iter::zip;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::number::holds;
use super::{Counted, Fault, Origin, Reading, Typed, word};
use crate::column::{look_up, pack};
use crate::condition::Cell;
use crate::note::SHOWN_WORDS;
use crate::{Categories, Column, Form, Kind, Note, Spelling};

impl Reading<'_> {
    /// The column whose cells are `values[code]`.
    pub(super) fn unordered(
        &self,
        values: &[Counted],
        codes: &[u32],
        origin: Origin,
        notes: &mut Vec<Note>,
    ) -> Result<Typed, Fault> {
        let has_bare = values.iter().any(|&(text, rows)| rows > 0 && !text.is_quoted);
        let mut form = Form::of(Kind::Word);
        // Each word under its key, with its rows.
        let mut words = IndexMap::<_, (&str, usize), FxBuildHasher>::default();
        let mut places = Vec::with_capacity(values.len());
        for &(text, rows) in values {
            let cell = str::from_utf8(text.bytes).expect("the values are strings");
            let (plain, trimmed) = (word::plain(cell), cell.trim_ascii());
            let is_literal = text.is_quoted
                && (origin != Origin::File || has_bare || self.quotes_tell && !plain.is_empty());
            if rows == 0 || self.is_missing_word(cell, text.is_quoted, is_literal, origin) {
                form.missing.extend((rows > 0).then(|| trimmed.into()));
                places.push(Categories::MISSING);
                continue;
            }
            form.is_padded |= trimmed.len() < cell.len();
            let known = self.expected.and_then(|expected| {
                // A source of numbers has lost any leading zeros.
                let number = Cell::Word(plain).number().filter(|_| origin == Origin::Numbers);
                let is_like = |own: &str| {
                    number.zip(Cell::Word(own).number()).is_some_and(|(cell, own)| holds(cell, own))
                };
                expected.word(cell).or_else(|| number.and_then(|_| expected.word_like(is_like)))
            });
            let entry = words.entry(known.map_or_else(|| word::key(plain), Into::into));
            places.push(entry.index() as u32);
            entry.or_insert((known.unwrap_or(plain), 0)).1 += rows;
        }
        form.missing = form.missing.into_iter().sorted().dedup().collect();
        let words = Vec::from_iter(words.into_values());
        let names = words.iter().map(|word| word.0);
        let guess =
            || word::spelling(names.clone()).filter(|_| !self.is_label && self.expected.is_none());
        let spelling = match self.wanted() {
            Some(Kind::Flag) => Some(self.spelling_of(&words)),
            None => guess().map(Some),
            _ => None,
        };
        let Some(spelling) = spelling else {
            self.note_unseen(words.iter().filter(|word| self.is_unseen(word.0)), notes);
            let mut column = Categories::with_room(codes.len());
            let own = Vec::from_iter(names.map(|name| column.code_of(name)));
            places
                .iter_mut()
                .for_each(|place| *place = own.get(*place as usize).copied().unwrap_or(*place));
            let place =
                |&code: &u32| places.get(code as usize).copied().unwrap_or(Categories::MISSING);
            column.extend_codes(codes.iter().map(place));
            return Ok(Typed { form: Some(form.into()), ..Column::Categories(column).into() });
        };

        let bits = Vec::from_iter(names.map(|name| word::spelled_flag(name, spelling.as_ref())));
        let others = zip(&words, &bits).filter(|(_, bit)| bit.is_none()).map(|(word, _)| word);
        if self.expected.is_some_and(|expected| expected.form.is_open) {
            self.note_unseen(others, notes);
        } else if let Some(wrong) = bits.iter().position(Option::is_none) {
            let expected = if self.expected.is_some() { "0 or 1" } else { "one of two values" };
            let fault = Fault::Wrong { row: wrong, found: words[wrong].0.into(), expected };
            let place =
                |&code: &u32| places.get(code as usize).map_or(usize::MAX, |&place| place as usize);
            return Err(fault.among(codes.iter().map(place)));
        }
        let bit_at = |&place: &u32| bits.get(place as usize).copied().flatten();
        let by_code = Vec::from_iter(places.iter().map(bit_at));
        let filled: usize =
            zip(&by_code, values).map(|(bit, value)| bit.map_or(0, |_| value.1)).sum();
        let column = match filled == codes.len() {
            true => Column::Bits(pack(codes, |code| by_code[code as usize] == Some(true))),
            false => {
                let numbers = by_code.iter().map(|bit| bit.map_or(f64::NAN, f64::from));
                Column::Numbers(look_up(&Vec::from_iter(numbers), codes))
            }
        };
        let form = Form { kind: Kind::Flag, is_open: true, is_padded: false, ..form };
        Ok(Typed { spelling, form: Some(form.into()), ..column.into() })
    }

    fn is_missing_word(
        &self,
        cell: &str,
        is_quoted: bool,
        is_literal: bool,
        origin: Origin,
    ) -> bool {
        let text = cell.trim_ascii();
        let is_usual = word::is_missing(text.as_bytes());
        if self.missing.iter().any(|own| word::plain(own) == word::plain(text)) {
            return true;
        }
        let Some(expected) = self.expected else {
            return !is_literal
                && if self.kind == Some(Kind::Word) { text.is_empty() } else { is_usual };
        };
        let is_listed =
            expected.form.missing.iter().any(|own| word::plain(own) == word::plain(text));
        if expected.word(cell).is_some() {
            !is_quoted && (is_listed || cell.is_empty())
        } else if expected.kind == Some(Kind::Flag) {
            is_listed || is_usual || word::is_gap(text.as_bytes())
        } else if text.is_empty() {
            origin == Origin::File || is_listed
        } else {
            is_listed
                || is_usual
                    && origin == Origin::File
                    && !(is_quoted && expected.form.words.is_some())
        }
    }

    /// The words for 0 and 1 in a column that is said to hold flags. Of two other words, the rarer is 1.
    fn spelling_of(&self, words: &[(&str, usize)]) -> Option<Spelling> {
        if let Some(expected) = self.expected {
            return expected.spelling.clone();
        }
        word::spelling(words.iter().map(|word| word.0)).or_else(|| {
            let mut common =
                words.iter().sorted_by_key(|&&(word, rows)| (std::cmp::Reverse(rows), word));
            let zero = common.next()?.0;
            Some([
                zero.into(),
                common.next().map_or_else(|| format!("not {zero}"), |one| one.0.into()),
            ])
        })
    }

    /// A model that has not kept its words can tell only a slip in the case of one that it tests.
    fn is_unseen(&self, word: &str) -> bool {
        self.expected
            .filter(|expected| !self.is_label && expected.word(word).is_none())
            .is_some_and(|expected| {
                expected.form.words.is_some()
                    || expected.word_like(|own| own.eq_ignore_ascii_case(word)).is_some()
            })
    }

    fn note_unseen<'w>(
        &self,
        unseen: impl Iterator<Item = &'w (&'w str, usize)> + Clone,
        notes: &mut Vec<Note>,
    ) {
        let cells = unseen.clone().map(|word| word.1).sum();
        let words = unseen.take(SHOWN_WORDS).map(|word| word.0.into()).collect();
        notes.extend((cells > 0).then(|| Note::Unseen { column: self.name.into(), cells, words }));
    }
}
