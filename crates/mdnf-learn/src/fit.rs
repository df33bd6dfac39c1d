use std::iter::zip;

use mdnf_core::{Backend, BitColumn, Columns, Dnf, Sample, SignedDnf, Term};
use mdnf_fourier::Coverage;

use crate::part::Part;

/// How a formula fits a sample. Every number counts examples, so it honours row counts.
/// If the counts are weights, it counts rows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fit {
    /// All examples.
    pub examples: u64,
    /// Examples labelled 1.
    pub positives: u64,
    /// Positive examples that no term covers.
    pub missed: u64,
    /// Negative examples that some term covers.
    pub false_alarms: u64,
    /// One entry for each term of the formula, in its order. A tree is one term.
    pub terms: Vec<TermFit>,
}

/// The evidence for one term.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TermFit {
    /// Positive examples that the term covers.
    pub support: u64,
    /// Those of them that no other term covers.
    pub unique: u64,
    /// Negative examples that the term covers.
    pub false_alarms: u64,
}

impl Fit {
    /// Measures `formula` on `sample`.
    ///
    /// # Panics
    /// If the sample lacks a variable that a term uses.
    pub fn measure(formula: &Dnf, sample: &Sample) -> Self {
        Self::on_columns(formula.terms(), sample.inputs(), sample, Backend::best()).0
    }

    /// As [`measure`](Self::measure), for a formula with negations.
    ///
    /// # Panics
    /// If the sample lacks a variable that a term uses.
    pub fn measure_signed(formula: &SignedDnf, sample: &Sample) -> Self {
        match formula.to_monotone() {
            Some(monotone) => Self::measure(&monotone, sample),
            None => {
                let (monotone, literals) = formula.over_own_literals(sample.inputs());
                Self::on_columns(monotone.terms(), &literals, sample, Backend::best()).0
            }
        }
    }

    /// The fit of the OR of `terms` over `columns`, which have the rows of `sample`, and the rows that it covers.
    pub(crate) fn on_columns(
        terms: &[Term],
        columns: &Columns,
        sample: &Sample,
        backend: Backend,
    ) -> (Self, BitColumn) {
        let examples = Part::examples(sample);
        let (labels, negatives) =
            (&(sample.labels() & &examples.rows), &!sample.labels() & &examples.rows);
        let coverage =
            |rows| Coverage::new(terms, columns, rows, examples.counts.as_deref(), backend);
        let Coverage { once, terms, .. } = coverage(labels);
        let mut fit = Self {
            examples: examples.total(),
            positives: examples.total_in(labels),
            missed: examples.total_in(&(labels & &!&once)),
            false_alarms: examples.total_in(&(&negatives & &once)),
            terms: terms
                .into_iter()
                .map(|[support, unique]| TermFit { support, unique, false_alarms: 0 })
                .collect(),
        };
        if fit.false_alarms > 0 {
            zip(&mut fit.terms, coverage(&negatives).terms)
                .for_each(|(term, [covered, _])| term.false_alarms = covered);
        }
        (fit, once)
    }

    /// The fit of a formula that has the `predicted` values, taken as one term.
    pub(crate) fn of_predictions(predicted: &BitColumn, sample: &Sample) -> Self {
        let (examples, labels) = (Part::examples(sample), sample.labels());
        let [positives, support, covered] =
            [labels, &(labels & predicted), predicted].map(|rows| examples.total_in(rows));
        let false_alarms = covered - support;
        let terms = vec![TermFit { support, unique: support, false_alarms }];
        Self {
            examples: examples.total(),
            positives,
            missed: positives - support,
            false_alarms,
            terms,
        }
    }

    /// The share of the examples that the formula gets wrong; 0 if there are none.
    pub fn error(&self) -> f64 {
        (self.missed + self.false_alarms) as f64 / self.examples.max(1) as f64
    }
}
