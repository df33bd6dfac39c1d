//! Conditions on a table, as bit columns.

use std::borrow::Cow;
use std::iter::zip;

use mdnf_core::{BitColumn, Columns, Var};
use rayon::prelude::*;

use crate::cell::{Raw, Reading};
use crate::column::pack;
use crate::condition::Cell;
use crate::table::Place;
use crate::{Column, Condition, Error, Kind, Table, Test, Value};

/// How many bit columns are held twice at once.
const BATCH: usize = 256;

impl Table {
    /// One bit column for each of `conditions`.
    pub(crate) fn covers(&self, conditions: &[Condition]) -> Result<Columns, Error> {
        let mut columns = Columns::zeros(conditions.len(), self.rows());
        for (index, batch) in conditions.chunks(BATCH).enumerate() {
            let covers: Vec<_> = batch.par_iter().map(|condition| self.cover(condition)).collect();
            for (place, cover) in zip(index * BATCH.., covers) {
                let cover = cover?;
                columns.edit(Var::new(place), |words| words.copy_from_slice(cover.words()));
            }
        }
        Ok(columns)
    }

    /// A model may know as words what this table, read without it, holds as flags or dates.
    fn in_own_terms<'c>(&self, condition: &'c Condition) -> Cow<'c, Condition> {
        let (word, test): (_, fn(Value) -> Test) = match &condition.test {
            Test::Is(Value::Word(word)) => (word, Test::Is),
            Test::IsNot(Value::Word(word)) => (word, Test::IsNot),
            _ => return Cow::Borrowed(condition),
        };
        let number = match self.forms.get(&condition.column).map(|form| form.kind) {
            Some(Kind::Flag) => self.spellings.get(&condition.column).and_then(|spelling| {
                spelling.iter().position(|own| own.eq_ignore_ascii_case(word)).map(|bit| bit as f64)
            }),
            kind @ Some(Kind::Date(_) | Kind::Time) => {
                let cell = Raw::Strings([Some(word.as_str())].into_iter().collect());
                let read = Reading { kind, ..Reading::default() }.column(cell, 1);
                read.ok().map(|typed| typed.column.into_numbers(1)[0])
            }
            _ => None,
        };
        number.map_or(Cow::Borrowed(condition), |number| {
            Cow::Owned(Condition { test: test(Value::Number(number)), ..*condition })
        })
    }

    pub(crate) fn cover(&self, condition: &Condition) -> Result<BitColumn, Error> {
        let condition = &*self.in_own_terms(condition);
        let (rows, if_missing) = (self.rows(), condition.holds_if_missing());
        let on_number = |number: f64| {
            if number.is_nan() {
                Ok(if_missing)
            } else {
                condition.test.passes(Cell::Number(number))
            }
        };
        let on_bits = |words| {
            let [if_zero, if_one] = [0.0, 1.0].map(|bit| spread(on_number(bit) == Ok(true)));
            let mut cover = BitColumn::from_words(words, rows);
            cover.edit(|words| words.iter_mut().for_each(|w| *w = *w & if_one | !*w & if_zero));
            Ok(cover)
        };
        let column = match &self.places[condition.column] {
            Place::Packed(var) => return on_bits(self.packed.inputs().column(*var)),
            Place::Apart(column) => &**column,
        };
        match column {
            Column::Bits(bits) => on_bits(bits.words()),
            // Thresholds are most of the conditions, and these loops compile to vector code.
            Column::Numbers(numbers) => match condition.test {
                Test::AtLeast(low) => Ok(pack(numbers, |x| (x >= low) | (if_missing & x.is_nan()))),
                Test::Below(high) => Ok(pack(numbers, |x| (x < high) | (if_missing & x.is_nan()))),
                Test::Is(Value::Number(code)) => {
                    Ok(pack(numbers, |x| (x == code) | (if_missing & x.is_nan())))
                }
                _ => Ok(pack(numbers, |number| on_number(number) == Ok(true))),
            },
            Column::Sparse(cells) => {
                let mut cover = BitColumn::zeros(rows);
                cover.edit(|words| words.fill(spread(on_number(0.0) == Ok(true))));
                for &(row, number) in cells {
                    cover.set(row, on_number(number) == Ok(true));
                }
                Ok(cover)
            }
            Column::Categories(words) => {
                let verdicts: Vec<_> = words
                    .values()
                    .map(|word| (word, condition.test.passes(Cell::Word(word))))
                    .collect();
                if verdicts.iter().any(|(_, verdict)| verdict.is_err()) {
                    for (row, &code) in words.codes().iter().enumerate() {
                        if let Some(&(word, Err(expected))) = verdicts.get(code as usize) {
                            let name = self.names()[condition.column].clone();
                            return Err(Error::WrongCell {
                                row,
                                name,
                                found: word.into(),
                                expected,
                            });
                        }
                    }
                }
                let holds = verdicts.iter().map(|(_, verdict)| *verdict == Ok(true));
                let holds = Vec::from_iter(holds.chain([if_missing]));
                Ok(pack(words.codes(), |code| holds[(code as usize).min(holds.len() - 1)]))
            }
        }
    }
}

fn spread(bit: bool) -> u64 {
    u64::from(bit).wrapping_neg()
}
