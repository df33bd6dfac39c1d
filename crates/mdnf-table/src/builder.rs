use std::collections::HashMap;

use mdnf_core::{BitColumn, Columns, Sample, Scale, Var};

use crate::cell::Typed;
use crate::column::spell;
use crate::row_names::names_the_rows;
use crate::screen::{CELL_BITS, packing_budget};
use crate::table::{Place, Target};
use crate::{Column, Error, Form, Kind, Table, weights};

/// Gathers the columns of a [`Table`]. Faults are reported by [`build`](Self::build).
#[derive(Clone, Debug)]
#[must_use]
pub struct TableBuilder {
    rows: usize,
    columns: Vec<(String, Typed)>,
    target: Option<(String, Typed)>,
    counts: Result<Option<Vec<u64>>, Error>,
    weight_unit: Option<f64>,
}

impl TableBuilder {
    pub(crate) fn new(rows: usize) -> Self {
        Self { rows, columns: Vec::new(), target: None, counts: Ok(None), weight_unit: None }
    }

    /// Adds a column to learn from. Numbers that are all 0 or 1 are packed, unless they are among so
    /// many sparse columns that those would take far more room.
    pub fn column(mut self, name: impl Into<String>, column: impl Into<Typed>) -> Self {
        self.columns.push((name.into(), column.into()));
        self
    }

    /// Sets the labels.
    pub fn target(self, name: impl Into<String>, labels: impl Into<Typed>) -> Self {
        Self { target: Some((name.into(), labels.into())), ..self }
    }

    /// Says how many examples each row stands for.
    pub fn counts(self, counts: Vec<u64>) -> Self {
        Self { counts: Ok(Some(counts)), ..self }
    }

    /// Weighs the rows. Whole weights are counts. If any is fractional, all are rounded to a
    /// multiple of 1/64 of their mean (only 0 to 0), and divided by their greatest common divisor.
    pub fn weights(self, weights: &[f64]) -> Self {
        let rounded = weights::to_counts(weights);
        let weight_unit = rounded.as_ref().ok().and_then(|rounded| rounded.1);
        Self { counts: rounded.map(|rounded| Some(rounded.0)), weight_unit, ..self }
    }

    /// The table.
    ///
    /// # Errors
    /// If a column has another length, two have one name, or a weight is negative or not finite.
    pub fn build(self) -> Result<Table, Error> {
        let rows = self.rows;
        let mut all = self.columns.iter().chain(&self.target);
        if let Some((name, _)) = all.find(|(_, typed)| !typed.column.has_rows(rows)) {
            return Err(Error::ColumnLength { name: name.clone(), rows });
        }
        let stored = |column: &Column| {
            if let Column::Sparse(cells) = column { Some(cells.len()) } else { None }
        };
        let sparse = self.columns.iter().filter_map(|(_, typed)| stored(&typed.column));
        let all_fit = sparse.clone().count() <= packing_budget(sparse.sum(), rows);
        // A lone column is all there is to learn from.
        let may_name_rows = self.columns.len() > 1;
        let (mut bits, mut names, mut places) = (Vec::new(), Vec::new(), Vec::new());
        let (mut spellings, mut forms, mut notes, mut row_names) =
            (HashMap::new(), HashMap::new(), Vec::new(), Vec::new());
        for (at, (name, typed)) in self.columns.into_iter().enumerate() {
            let Typed { column, spelling, form, is_declared, .. } = typed;
            let is_decimal = form.as_ref().is_none_or(|form| form.kind.scale() == Scale::Decimal);
            if may_name_rows && is_decimal && !is_declared && names_the_rows(&name, &column) {
                row_names.push(at);
            } else {
                notes.extend(typed.notes);
            }
            let is_worth_it =
                all_fit || stored(&column).is_none_or(|cells| CELL_BITS * cells >= rows);
            let packed =
                if is_worth_it && is_decimal { column.into_bits(rows) } else { Err(column) };
            places.push(match packed {
                Ok(column) => {
                    bits.push(column);
                    Place::Packed(Var::new(bits.len() - 1))
                }
                Err(column) => Place::Apart(Box::new(column)),
            });
            spellings.extend(spelling.map(|spelling| (at, spelling)));
            forms.extend(
                form.filter(|form| **form != Form::of(Kind::Number)).map(|form| (at, form)),
            );
            names.push(name);
        }
        let mut inputs = Columns::zeros(bits.len(), rows);
        for (var, column) in Var::all(bits.len()).zip(bits) {
            inputs.edit(var, |words| words.copy_from_slice(column.words()));
        }

        let mut labels = BitColumn::zeros(rows);
        let target = self.target.map(|(name, Typed { column, spelling, .. })| {
            let apart = column.into_bits(rows).map(|bits| labels = bits).err();
            let apart = apart.map(|column| match &spelling {
                Some(words) => {
                    spell(column.into_numbers(rows), |bit| words[usize::from(bit == 1.0)].clone())
                }
                None => column.into_words(rows),
            });
            Target { name, apart, spelling }
        });
        let mut packed = Sample::new(inputs, labels)?;
        if let Some(counts) = self.counts? {
            packed = packed.with_counts(counts)?.with_weight_unit(self.weight_unit);
        }
        Ok(Table {
            spellings,
            forms,
            notes,
            row_names,
            ..Table::new(names, places, packed, target)?
        })
    }
}
