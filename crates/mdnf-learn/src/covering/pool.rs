//! The rows in play, split by label.

use std::slice;

use mdnf_core::{Backend, BitColumn, Rows, Sample, Term};
use mdnf_fourier::{WeightedRows, row_sums};

pub(crate) struct Pool {
    pub(crate) positives: Class,
    pub(crate) negatives: Class,
    pub(crate) backend: Backend,
}

/// The rows of one label.
pub(crate) struct Class {
    pub(crate) unit: WeightedRows,
    /// Each row's number of ones.
    pub(crate) ones: Vec<u32>,
    /// Where the rows stand in the sample.
    origin: BitColumn,
}

/// The rows that are examples: those whose count is not 0.
pub(crate) fn example_rows(sample: &Sample) -> BitColumn {
    match sample.counts() {
        Some(counts) => counts.iter().map(|&count| count > 0).collect(),
        None => !&BitColumn::zeros(sample.rows()),
    }
}

impl Pool {
    pub(crate) fn new(sample: &Sample, taken: &BitColumn, backend: Backend) -> Self {
        let class = |origin: BitColumn| {
            let rows = Rows::from_marked(sample.inputs(), &origin, backend);
            let ones = row_sums(&rows, &vec![1; sample.vars()], backend);
            Class { unit: WeightedRows::unit(rows, backend), ones, origin }
        };
        let (positives, negatives) =
            rayon::join(|| class(taken & sample.labels()), || class(taken & &!sample.labels()));
        Self { positives, negatives, backend }
    }

    pub(crate) fn vars(&self) -> usize {
        self.positives.rows().vars()
    }

    /// Whether `term` covers no negative row.
    pub(crate) fn admits(&self, term: &Term) -> bool {
        !self.negatives.unit.any_covered(term)
    }

    /// Drops the variables that keep no negative row out, first those that keep most positives out.
    ///
    /// Gives the term back as an error if it covers a negative row.
    pub(crate) fn shrink(&self, mut term: Term) -> Result<Term, Term> {
        loop {
            let misses = self.negatives.unit.count_reductions(slice::from_ref(&term)).remove(0);
            if misses[term.width()] > 0 {
                return Err(term);
            }
            let dropped =
                match Vec::from_iter((0..term.width()).filter(|&place| misses[place] == 0))[..] {
                    [] => return Ok(term),
                    [only] => only,
                    ref idle => {
                        let hits =
                            self.positives.unit.count_reductions(slice::from_ref(&term)).remove(0);
                        idle.iter().fold(idle[0], |best, &place| {
                            if hits[place] > hits[best] { place } else { best }
                        })
                    }
                };
            term = term.without(term.vars()[dropped]);
        }
    }
}

impl Class {
    pub(crate) fn rows(&self) -> &Rows {
        self.unit.rows()
    }

    pub(crate) fn len(&self) -> usize {
        self.ones.len()
    }

    /// The rows that `term` covers.
    pub(crate) fn cover(&self, term: &Term) -> BitColumn {
        term.cover(self.unit.columns())
    }

    /// The place of one of these rows in the sample.
    pub(crate) fn origin(&self, row: usize) -> usize {
        self.origin.ones().nth(row).expect("each row has an origin")
    }
}
