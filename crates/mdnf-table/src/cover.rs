//! Conditions on a table, as bit columns.

use std::iter::zip;

use mdnf_core::{BitColumn, Columns, Var};
use rayon::prelude::*;

use crate::condition::Cell;
use crate::table::Place;
use crate::{Column, Condition, Error, Table, Test, Value};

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
            // Thresholds are most of the conditions, and these loops compile to vector code.
            Column::Numbers(numbers) => match condition.test {
                Test::AtLeast(low) => Ok(pack(numbers, |x| (x >= low) | (if_missing & x.is_nan()))),
                Test::Below(high) => Ok(pack(numbers, |x| (x < high) | (if_missing & x.is_nan()))),
                _ => {
                    zip(0.., numbers)
                        .try_for_each(|(row, &number)| on_row(row, number).map(drop))?;
                    Ok(pack(numbers, |number| on_number(number) == Ok(true)))
                }
            },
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
                if verdicts.iter().any(|(_, verdict)| verdict.is_err()) {
                    for (row, &code) in words.codes().iter().enumerate() {
                        if let Some(&(word, Err(expected))) = verdicts.get(code as usize) {
                            return Err(refuse(row, Value::Word(word.into()), expected));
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

#[inline]
fn pack<T: Copy>(cells: &[T], passes: impl Fn(T) -> bool) -> BitColumn {
    let bytes = Vec::from_iter(cells.iter().map(|&cell| u8::from(passes(cell))));
    BitColumn::from_bytes(&bytes).expect("each byte is 0 or 1")
}
