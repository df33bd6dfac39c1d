use std::collections::HashMap;

use itertools::Itertools;
use mdnf_core::{BitColumn, Cells, Columns, Numbers, Repeats, Sample, Var};

use crate::row_names::names_the_rows;
use crate::{Categories, Column, Error, Heading, Spelling, flag, weights};

/// Named columns of any type, with labels and row counts if there are any.
///
/// Columns of zeros and ones are held packed, side by side, so a table that has no others is
/// learned from without a copy.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub(crate) names: Vec<String>,
    pub(crate) places: Vec<Place>,
    /// The 0/1 columns, the counts, and the labels if those are 0/1.
    pub(crate) packed: Sample,
    pub(crate) target: Option<Target>,
    pub(crate) spellings: HashMap<usize, Spelling>,
    /// The columns that only tell the rows apart. A part of the table could not find them.
    pub(crate) row_names: Vec<usize>,
    /// In a part of a table, the columns that hold more than yes and no in the whole.
    pub(crate) not_flags: Vec<usize>,
    pub(crate) is_named: bool,
    pub(crate) is_specification: bool,
    pub(crate) target_position: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    Packed(Var),
    Apart(Box<Column>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Target {
    pub name: String,
    /// The labels, unless they are packed.
    pub apart: Option<Categories>,
    pub spelling: Option<Spelling>,
}

impl Table {
    /// Starts a table of `rows` rows.
    pub fn builder(rows: usize) -> TableBuilder {
        TableBuilder {
            rows,
            columns: Vec::new(),
            target: None,
            counts: Ok(None),
            weight_unit: None,
        }
    }

    /// Wraps 0/1 data without a copy. With no name for the `target`, the labels are not used.
    ///
    /// # Errors
    /// If there is not one name for each variable, or two are the same.
    pub fn from_sample(
        sample: Sample,
        names: Vec<String>,
        target: Option<String>,
    ) -> Result<Self, Error> {
        let places = Var::all(sample.vars()).map(Place::Packed).collect();
        let target = target.map(|name| Target { name, apart: None, spelling: None });
        Self::new(names, places, sample, target)
    }

    fn new(
        names: Vec<String>,
        places: Vec<Place>,
        packed: Sample,
        target: Option<Target>,
    ) -> Result<Self, Error> {
        if names.len() != places.len() {
            return Err(Error::NameCount { names: names.len(), columns: places.len() });
        }
        if let Some(name) = names.iter().duplicates().next() {
            return Err(Error::DuplicateName(name.clone()));
        }
        let is_name = |&at: &usize| matches!(&places[at], Place::Apart(column) if names_the_rows(&names[at], column));
        // A lone column is all there is to learn from.
        let row_names = (0..names.len()).filter(|_| names.len() > 1).filter(is_name).collect();
        Ok(Self {
            names,
            places,
            packed,
            target,
            spellings: HashMap::new(),
            row_names,
            not_flags: Vec::new(),
            is_named: true,
            is_specification: false,
            target_position: None,
        })
    }

    /// Says whether the names are the user's own, as by default, or made up for lack of a header.
    /// A model finds its columns by position if it or the table has made-up names.
    #[must_use]
    pub fn named(self, is_named: bool) -> Self {
        Self { is_named, ..self }
    }

    /// Says whether the rows specify a function, as a PLA's cubes do, and are no sample of one. They
    /// are then fitted exactly, and nothing is claimed of other inputs.
    #[must_use]
    pub fn specifying(self, is_specification: bool) -> Self {
        Self { is_specification, ..self }
    }

    /// Whether the rows [specify a function](Self::specifying).
    pub fn is_specification(&self) -> bool {
        self.is_specification
    }

    /// The weight that a count of 1 stands for, if the rows have fractional weights.
    pub fn weight_unit(&self) -> Option<f64> {
        self.packed.weight_unit()
    }

    /// The rows' inputs, to tell which are the same. Columns that name the rows are left out.
    pub fn repeats(&self) -> Repeats<'_> {
        let number =
            |numbers| Box::new(move |row| (Numbers::get(numbers, row) + 0.0).to_bits()) as Cells;
        let columns = self.places.iter().enumerate().filter(|(at, _)| !self.row_names.contains(at));
        let others = columns.filter_map(|(_, place)| match place {
            Place::Packed(_) => None,
            Place::Apart(column) => Some(match &**column {
                Column::Bits(bits) => Box::new(|row| bits.get(row).into()) as Cells,
                Column::Numbers(cells) => number(Numbers::Dense(cells)),
                Column::Sparse(cells) => number(Numbers::Sparse(cells)),
                Column::Categories(words) => Box::new(|row: usize| words.codes()[row].into()),
            }),
        });
        Repeats { sample: &self.packed, others: others.collect() }
    }

    /// Records how many of the columns came before the labels in a file, unless all of them did.
    #[must_use]
    pub fn with_target_position(self, target_position: Option<usize>) -> Self {
        Self { target_position, ..self }
    }

    /// Records how the 0/1 column at `position` was written, for SQL.
    pub fn spell_column(&mut self, position: usize, spelling: Spelling) {
        self.spellings.insert(position, spelling);
    }

    /// Records how the 0/1 labels were written, so that a model answers in the same words.
    pub fn spell_labels(&mut self, spelling: Spelling) {
        if let Some(target) = &mut self.target {
            target.spelling = Some(spelling);
        }
    }

    /// The names of the columns, without the target.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the names are the user's own.
    pub fn is_named(&self) -> bool {
        self.is_named
    }

    /// The name of the column of labels.
    pub fn target(&self) -> Option<&str> {
        self.target.as_ref().map(|target| target.name.as_str())
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.packed.rows()
    }

    /// The number of examples: rows, each taken as often as its count says.
    pub fn total(&self) -> u64 {
        self.packed.total()
    }

    /// The table as it stands, if every column and the labels, if any, are zeros and ones.
    pub fn as_sample(&self) -> Option<&Sample> {
        let labels_are_packed = self.target.iter().all(|target| target.apart.is_none());
        (labels_are_packed && self.is_binary()).then_some(&self.packed)
    }

    /// Whether every column, the labels aside, holds only zeros and ones.
    pub fn is_binary(&self) -> bool {
        self.packed.vars() == self.names.len()
    }

    pub(crate) fn headings(&self) -> Vec<Heading> {
        let spelled = |at: usize| {
            let Place::Apart(column) = &self.places[at] else { return None };
            let Column::Categories(words) = &**column else { return None };
            let word_for = |bit| words.values().find(|word| flag(word) == Some(bit));
            Some([word_for(false).unwrap_or("0").into(), word_for(true).unwrap_or("1").into()])
        };
        let heading = |(at, name): (usize, &String)| {
            let spelling = self.spellings.get(&at).cloned().or_else(|| spelled(at));
            Heading { name: name.clone(), spelling: spelling.filter(|words| *words != ["0", "1"]) }
        };
        self.names.iter().enumerate().map(heading).collect()
    }

    /// These rows' counts, on other columns.
    pub(crate) fn sample_with(&self, inputs: Columns, labels: BitColumn) -> Result<Sample, Error> {
        let sample = Sample::new(inputs, labels)?;
        match self.packed.counts() {
            Some(counts) => {
                Ok(sample.with_counts(counts.into())?.with_weight_unit(self.packed.weight_unit()))
            }
            None => Ok(sample),
        }
    }
}

/// Gathers the columns of a [`Table`]. Faults are reported by [`build`](Self::build).
#[derive(Clone, Debug)]
#[must_use]
pub struct TableBuilder {
    rows: usize,
    columns: Vec<(String, Column)>,
    target: Option<(String, Column)>,
    counts: Result<Option<Vec<u64>>, Error>,
    weight_unit: Option<f64>,
}

impl TableBuilder {
    /// Adds a column to learn from. Numbers that are all 0 or 1 are packed.
    pub fn column(mut self, name: impl Into<String>, column: Column) -> Self {
        self.columns.push((name.into(), column));
        self
    }

    /// Sets the labels.
    pub fn target(self, name: impl Into<String>, labels: Column) -> Self {
        Self { target: Some((name.into(), labels)), ..self }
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
        if let Some((name, _)) = all.find(|(_, column)| !column.has_rows(rows)) {
            return Err(Error::ColumnLength { name: name.clone(), rows });
        }
        let mut bits = Vec::new();
        let place = |(name, column): (String, Column)| match column.into_bits(rows) {
            Ok(column) => {
                bits.push(column);
                (name, Place::Packed(Var::new(bits.len() - 1)))
            }
            Err(column) => (name, Place::Apart(Box::new(column))),
        };
        let (names, places) = self.columns.into_iter().map(place).unzip();
        let mut inputs = Columns::zeros(bits.len(), rows);
        for (var, column) in Var::all(bits.len()).zip(bits) {
            inputs.edit(var, |words| words.copy_from_slice(column.words()));
        }

        let mut labels = BitColumn::zeros(rows);
        let target = self.target.map(|(name, column)| {
            let apart = column.into_bits(rows).map(|bits| labels = bits).err();
            let apart = apart.map(|column| column.into_words(rows));
            Target { name, apart, spelling: None }
        });
        let mut packed = Sample::new(inputs, labels)?;
        if let Some(counts) = self.counts? {
            packed = packed.with_counts(counts)?.with_weight_unit(self.weight_unit);
        }
        Table::new(names, places, packed, target)
    }
}
