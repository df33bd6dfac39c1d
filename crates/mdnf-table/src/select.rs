//! Some rows of a table, for cross-validation.

use itertools::Itertools;
use mdnf_core::{BitColumn, Columns, Sample, Var};

use crate::table::{Place, Target};
use crate::{Categories, Column, Error, Table, flag};

impl Table {
    /// A copy in which each row has its number of `counts`, without those that have none.
    ///
    /// # Errors
    /// If the counts add up past the limit.
    ///
    /// # Panics
    /// If there is not one for each row.
    pub fn recounted(&self, counts: &[u64]) -> Result<Self, Error> {
        let part = self.select(&counts.iter().map(|&count| count > 0).collect());
        let counts = counts.iter().copied().filter(|&count| count > 0).collect();
        Ok(Self { packed: part.packed.with_counts(counts)?, ..part })
    }

    /// A copy of the rows where `keep` is 1. It knows all the labels that this table does.
    ///
    /// # Panics
    /// If `keep` is of another length than the table.
    #[must_use]
    pub fn select(&self, keep: &BitColumn) -> Self {
        assert_eq!(keep.rows(), self.rows(), "the column is not of this table");
        let rows = keep.ones().collect_vec();
        let mut inputs = Columns::zeros(self.packed.vars(), rows.len());
        for var in Var::all(inputs.vars()) {
            inputs.edit(var, |words| gather(self.packed.inputs().column(var), &rows, words));
        }
        let mut packed = Sample::new(inputs, bits_in(self.packed.labels(), &rows));
        if let Some(counts) = self.packed.counts() {
            let unit = self.packed.weight_unit();
            packed = packed.and_then(|sample| {
                Ok(sample.with_counts(cells_in(counts, &rows))?.with_weight_unit(unit))
            });
        }
        let place = |place: &Place| match place {
            Place::Packed(var) => Place::Packed(*var),
            Place::Apart(column) => Place::Apart(Box::new(column_in(column, &rows))),
        };
        let target = |target: &Target| Target {
            name: target.name.clone(),
            apart: target.apart.as_ref().map(|words| words_in(words, &rows)),
            spelling: target.spelling.clone(),
        };
        let is_no_flag = |column: &usize| {
            self.not_flags.binary_search(column).is_ok()
                || matches!(&self.places[*column], Place::Apart(cells) if !holds_flags(cells))
        };
        Self {
            names: self.names.clone(),
            places: self.places.iter().map(place).collect(),
            packed: packed.expect("part of a sample is a sample"),
            target: self.target.as_ref().map(target),
            spellings: self.spellings.clone(),
            forms: self.forms.clone(),
            notes: self.notes.clone(),
            row_names: self.row_names.clone(),
            not_flags: (0..self.places.len()).filter(is_no_flag).collect(),
            is_specification: false,
            is_named: self.is_named,
            target_position: self.target_position,
        }
    }
}

fn holds_flags(column: &Column) -> bool {
    let is_flag = |number: f64| number == 0.0 || number == 1.0 || number.is_nan();
    match column {
        Column::Bits(_) => true,
        Column::Numbers(numbers) => numbers.iter().all(|&number| is_flag(number)),
        Column::Sparse(cells) => cells.iter().all(|cell| is_flag(cell.1)),
        Column::Categories(words) => words.values().all(|word| flag(word).is_some()),
    }
}

fn column_in(column: &Column, rows: &[usize]) -> Column {
    match column {
        Column::Bits(bits) => Column::Bits(bits_in(bits, rows)),
        Column::Numbers(numbers) => Column::Numbers(cells_in(numbers, rows)),
        Column::Sparse(cells) => {
            let kept = |&(row, number)| Some((rows.binary_search(&row).ok()?, number));
            Column::Sparse(cells.iter().filter_map(kept).collect())
        }
        Column::Categories(words) => Column::Categories(words_in(words, rows)),
    }
}

fn words_in(words: &Categories, rows: &[usize]) -> Categories {
    Categories::from_codes(words.values(), &cells_in(words.codes(), rows))
}

fn cells_in<T: Copy>(cells: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| cells[row]).collect()
}

fn bits_in(bits: &BitColumn, rows: &[usize]) -> BitColumn {
    let mut kept = BitColumn::zeros(rows.len());
    kept.edit(|words| gather(bits.words(), rows, words));
    kept
}

fn gather(from: &[u64], rows: &[usize], to: &mut [u64]) {
    for (word, rows) in to.iter_mut().zip(rows.chunks(64)) {
        *word = rows.iter().rfold(0, |word, row| word << 1 | from[row / 64] >> (row % 64) & 1);
    }
}
