use std::ops::Range;

use crate::{BitColumn, Columns, Error, Var};

/// Labelled examples, stored by column. A row may carry a count: count c means c copies of it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    inputs: Columns,
    labels: BitColumn,
    counts: Option<Vec<u64>>,
    /// If the counts are weights, the bits of the weight that a count of 1 stands for.
    weight_unit: Option<u64>,
}

impl Sample {
    /// The most examples that row counts may add up to.
    pub const TOTAL_LIMIT: u64 = i64::MAX as u64;

    /// One example for each row.
    ///
    /// # Errors
    /// If there is not one label for each row, or there are more than [`Var::LIMIT`] variables.
    pub fn new(inputs: Columns, labels: BitColumn) -> Result<Self, Error> {
        if inputs.vars() > Var::LIMIT {
            return Err(Error::TooManyVars(inputs.vars()));
        }
        one_for_each_row("labels", labels.rows(), inputs.rows())?;
        Ok(Self { inputs, labels, counts: None, weight_unit: None })
    }

    /// Gives each row a count. A row of count 0 is no example at all.
    ///
    /// # Errors
    /// If there is not one count for each row, or they add up past [`Self::TOTAL_LIMIT`].
    pub fn with_counts(self, counts: Vec<u64>) -> Result<Self, Error> {
        one_for_each_row("counts", counts.len(), self.rows())?;
        if counts.iter().map(|&count| u128::from(count)).sum::<u128>() > Self::TOTAL_LIMIT.into() {
            return Err(Error::CountOverflow);
        }
        Ok(Self { counts: Some(counts), ..self })
    }

    /// Says whether the counts only tell how much each row matters. Learners then take a row as one
    /// example's worth of evidence, whatever its count.
    #[must_use]
    pub fn counting_as_weights(self, counts_are_weights: bool) -> Self {
        let heaviest = self.counts.iter().flatten().max().map_or(1.0, |&count| count.max(1) as f64);
        self.with_weight_unit(counts_are_weights.then_some(heaviest.recip()))
    }

    /// Says that the counts are weights, in steps of `unit`. A row is then as many copies as the
    /// whole number nearest its weight, and at least one.
    #[must_use]
    pub fn with_weight_unit(self, unit: Option<f64>) -> Self {
        Self { weight_unit: unit.map(f64::to_bits), ..self }
    }

    /// The weight that a count of 1 stands for, if the counts are weights.
    pub fn weight_unit(&self) -> Option<f64> {
        self.weight_unit.map(f64::from_bits)
    }

    /// Whether the counts are [weights](Self::counting_as_weights) rather than copies.
    pub fn counts_are_weights(&self) -> bool {
        self.weight_unit.is_some()
    }

    /// The rows of `parts`, one part after another.
    ///
    /// # Errors
    /// If the counts add up past [`Self::TOTAL_LIMIT`].
    ///
    /// # Panics
    /// If a part does not have `vars` variables.
    pub fn concat(vars: usize, parts: &[Self]) -> Result<Self, Error> {
        let inputs = Columns::concat(vars, parts.iter().map(Self::inputs));
        let mut labels = BitColumn::zeros(inputs.rows());
        let mut start = 0;
        for part in parts {
            labels.paste(start, &part.labels);
            start += part.rows();
        }
        let whole = Self::new(inputs, labels)?;
        if parts.iter().all(|part| part.counts.is_none()) {
            return Ok(whole);
        }
        let counts = parts.iter().flat_map(|part| (0..part.rows()).map(|row| part.count(row)));
        whole.with_counts(counts.collect())
    }

    /// A copy of a range of rows.
    ///
    /// # Panics
    /// If the range runs past the last row.
    #[must_use]
    pub fn slice(&self, rows: Range<usize>) -> Self {
        let (inputs, labels) = (self.inputs.slice(rows.clone()), self.labels.slice(rows.clone()));
        Self {
            inputs,
            labels,
            counts: self.counts.as_ref().map(|counts| counts[rows].to_vec()),
            ..*self
        }
    }

    /// The examples' variables.
    pub fn inputs(&self) -> &Columns {
        &self.inputs
    }

    /// The examples' labels.
    pub fn labels(&self) -> &BitColumn {
        &self.labels
    }

    /// The row counts, if there are any.
    pub fn counts(&self) -> Option<&[u64]> {
        self.counts.as_deref()
    }

    /// How many examples `row` stands for.
    #[inline]
    pub fn count(&self, row: usize) -> u64 {
        self.counts.as_ref().map_or(1, |counts| counts[row])
    }

    /// As [`count`](Self::count), except that a weight above 0 is one example.
    #[inline]
    pub fn examples(&self, row: usize) -> u64 {
        if self.counts_are_weights() { self.count(row).min(1) } else { self.count(row) }
    }

    /// The row of the [example](Self::examples) at each of `places`, in the order of the rows.
    ///
    /// # Panics
    /// If the sample has counts, and too few examples.
    pub fn rows_at(&self, mut places: Vec<u64>) -> Vec<usize> {
        places.sort_unstable();
        let (mut row, mut before) = (0, 0);
        let row_of = |place: u64| {
            while self.counts.is_some() && before + self.examples(row) <= place {
                (row, before) = (row + 1, before + self.examples(row));
            }
            if self.counts.is_some() { row } else { place as usize }
        };
        places.into_iter().map(row_of).collect()
    }

    /// The number of variables.
    pub fn vars(&self) -> usize {
        self.inputs.vars()
    }

    /// The number of rows, whatever their counts.
    pub fn rows(&self) -> usize {
        self.inputs.rows()
    }

    /// The number of examples: rows, each taken as often as its count says.
    pub fn total(&self) -> u64 {
        self.counts.as_ref().map_or(self.rows() as u64, |counts| counts.iter().sum())
    }

    /// The number of examples in the rows where `rows` is 1.
    ///
    /// # Panics
    /// If `rows` is of another length than the sample.
    pub fn total_in(&self, rows: &BitColumn) -> u64 {
        assert_eq!(rows.rows(), self.rows(), "the column is not of this sample");
        match &self.counts {
            Some(counts) => rows.ones().map(|row| counts[row]).sum(),
            None => rows.count_ones() as u64,
        }
    }
}

fn one_for_each_row(what: &'static str, found: usize, rows: usize) -> Result<(), Error> {
    if found == rows { Ok(()) } else { Err(Error::LengthMismatch { what, found, rows }) }
}
