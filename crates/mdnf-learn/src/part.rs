//! Some of the examples of a sample.

use mdnf_core::{BitColumn, Sample};

#[derive(Clone)]
pub(crate) struct Part<'a> {
    pub(crate) sample: &'a Sample,
    /// The rows that have an example in the part.
    pub(crate) rows: BitColumn,
    /// How many each has, if the sample has counts.
    pub(crate) counts: Option<Vec<u64>>,
}

impl<'a> Part<'a> {
    pub(crate) fn whole(sample: &'a Sample) -> Self {
        Self { sample, rows: example_rows(sample), counts: sample.counts().map(Vec::from) }
    }

    /// The whole sample, with one example for each row if the counts are weights.
    pub(crate) fn examples(sample: &'a Sample) -> Self {
        let counts = sample.counts().filter(|_| !sample.counts_are_weights());
        Self { sample, rows: example_rows(sample), counts: counts.map(Vec::from) }
    }

    pub(crate) fn total(&self) -> u64 {
        self.counts.as_ref().map_or(self.rows.count_ones() as u64, |counts| counts.iter().sum())
    }

    pub(crate) fn count(&self, row: usize) -> u64 {
        self.counts.as_ref().map_or(self.rows.get(row).into(), |counts| counts[row])
    }

    pub(crate) fn total_in(&self, rows: &BitColumn) -> u64 {
        match &self.counts {
            Some(counts) => rows.ones().map(|row| counts[row]).sum(),
            None => (rows & &self.rows).count_ones() as u64,
        }
    }

    /// Gives `row` so many examples.
    pub(crate) fn set(&mut self, row: usize, count: u64) {
        self.rows.set(row, count > 0);
        self.counts.iter_mut().for_each(|counts| counts[row] = count);
    }
}

/// The rows that are examples: those whose count is not 0.
pub(crate) fn example_rows(sample: &Sample) -> BitColumn {
    match sample.counts() {
        Some(counts) => counts.iter().map(|&count| count > 0).collect(),
        None => !&BitColumn::zeros(sample.rows()),
    }
}
