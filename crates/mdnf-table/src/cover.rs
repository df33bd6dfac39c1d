//! Conditions on a table, as bit columns.

use std::iter::zip;

use mdnf_core::{BitColumn, Columns, Var};
use rayon::prelude::*;

use crate::condition::Cell;
use crate::table::Place;
use crate::{Column, Condition, Error, Table, Value};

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

    fn cover(&self, condition: &Condition) -> Result<BitColumn, Error> {
        let (rows, if_missing) = (self.rows(), condition.holds_if_missing());
        let on_number = |number: f64| {
            if number.is_nan() {
                Ok(if_missing)
            } else {
                condition.test.passes(Cell::Number(number))
            }
        };
        let refuse = |row, found: Value, expected| Error::WrongCell {
            row,
            name: self.names()[condition.column].clone(),
            found: match found {
                Value::Word(word) => word,
                number => number.to_string(),
            },
            expected,
        };
        let on_row = |row, number| {
            on_number(number).map_err(|expected| refuse(row, Value::Number(number), expected))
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
            Column::Numbers(numbers) => pack(numbers, on_row),
            Column::Sparse(cells) => {
                let mut cover = BitColumn::zeros(rows);
                cover.edit(|words| words.fill(spread(on_number(0.0) == Ok(true))));
                for &(row, number) in cells {
                    cover.set(row, on_row(row, number)?);
                }
                Ok(cover)
            }
            Column::Categories(words) => {
                let verdicts: Vec<_> = words
                    .values()
                    .map(|word| (word, condition.test.passes(Cell::Word(word))))
                    .collect();
                pack(words.codes(), |row, code| match verdicts.get(code as usize) {
                    Some(&(word, verdict)) => {
                        verdict.map_err(|expected| refuse(row, Value::Word(word.into()), expected))
                    }
                    None => Ok(if_missing),
                })
            }
        }
    }
}

fn spread(bit: bool) -> u64 {
    u64::from(bit).wrapping_neg()
}

#[inline]
fn pack<T: Copy>(
    cells: &[T],
    passes: impl Fn(usize, T) -> Result<bool, Error>,
) -> Result<BitColumn, Error> {
    let mut words = vec![0; cells.len().div_ceil(64)];
    for (index, (word, cells)) in zip(&mut words, cells.chunks(64)).enumerate() {
        for (bit, &cell) in cells.iter().enumerate() {
            *word |= u64::from(passes(64 * index + bit, cell)?) << bit;
        }
    }
    Ok(BitColumn::from_words(&words, cells.len()))
}
