//! The rows in play, split by label.

use mdnf_core::{Backend, BitColumn, Rows, Sample, Term};
use mdnf_fourier::{WeightedRows, row_sums};

pub(super) struct Pool {
    pub(super) positives: Class,
    pub(super) negatives: Class,
    pub(super) backend: Backend,
}

/// The rows of one label.
pub(super) struct Class {
    pub(super) unit: WeightedRows,
    /// Each row's number of ones.
    pub(super) ones: Vec<u32>,
    /// Where the rows stand in the sample.
    origin: BitColumn,
}

impl Pool {
    pub(super) fn new(sample: &Sample, taken: &BitColumn, backend: Backend) -> Self {
        let class = |origin: BitColumn| {
            let rows = Rows::from_marked(sample.inputs(), &origin, backend);
            let ones = row_sums(&rows, &vec![1; sample.vars()], backend);
            Class { unit: WeightedRows::unit(rows, backend), ones, origin }
        };
        let (positives, negatives) =
            rayon::join(|| class(taken & sample.labels()), || class(taken & &!sample.labels()));
        Self { positives, negatives, backend }
    }

    pub(super) fn vars(&self) -> usize {
        self.positives.rows().vars()
    }

    /// Whether `term` covers no negative row.
    pub(super) fn admits(&self, term: &Term) -> bool {
        self.negatives.unit.count_near_misses(term, &mut Vec::new()) == 0
    }

    /// Drops the variables that keep no negative row out, first those that keep most positives out.
    ///
    /// Gives the term back as an error if it covers a negative row.
    pub(super) fn shrink(&self, mut term: Term) -> Result<Term, Term> {
        let (mut guarded, mut gained) = (Vec::new(), Vec::new());
        while self.negatives.unit.count_near_misses(&term, &mut guarded) == 0 {
            let mut idle = (0..term.width()).filter(|&place| guarded[place] == 0);
            let Some(mut dropped) = idle.next() else { return Ok(term) };
            if idle.clone().next().is_some() {
                self.positives.unit.count_near_misses(&term, &mut gained);
                dropped =
                    idle.fold(
                        dropped,
                        |best, place| if gained[place] > gained[best] { place } else { best },
                    );
            }
            term = term.without(term.vars()[dropped]);
        }
        Err(term)
    }
}

impl Class {
    pub(super) fn rows(&self) -> &Rows {
        self.unit.rows()
    }

    pub(super) fn len(&self) -> usize {
        self.ones.len()
    }

    /// The rows that `term` covers.
    pub(super) fn cover(&self, term: &Term) -> BitColumn {
        term.cover(self.unit.columns())
    }

    /// The place of one of these rows in the sample.
    pub(super) fn origin(&self, row: usize) -> usize {
        self.origin.ones().nth(row).expect("each row has an origin")
    }
}
