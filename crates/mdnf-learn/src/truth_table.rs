//! Samples that list every input. They leave nothing to guess, so no formula is too long for them.

use mdnf_core::{Backend, BitColumn, Dnf, Rows, Sample, Term, ones};

use crate::part::example_rows;

/// The most terms times rows. Measuring such a formula's fit takes seconds, and cannot be stopped.
const MOST_PAIRS: usize = 1 << 38;

/// The inputs that have each label. Bit i of an input's number is variable i.
pub(crate) struct TruthTable {
    vars: usize,
    positive: BitColumn,
    negative: BitColumn,
    sample_rows: usize,
}

impl TruthTable {
    /// `None` unless every input is an example.
    pub(crate) fn of(sample: &Sample, backend: Backend) -> Option<Self> {
        let (vars, sample_rows) = (sample.vars(), sample.rows());
        let points = 1_usize.checked_shl(vars as u32).filter(|&points| points <= sample_rows)?;
        let [positive, negative] = [sample.labels(), &!sample.labels()].map(|labelled| {
            let marked = &example_rows(sample) & labelled;
            let rows = Rows::from_marked(sample.inputs(), &marked, backend);
            let mut seen = BitColumn::zeros(points);
            for row in 0..rows.rows() {
                seen.set(rows.row(row).first().map_or(0, |&point| point as usize), true);
            }
            seen
        });
        let is_complete = (&positive | &negative).count_ones() == points;
        is_complete.then_some(Self { vars, positive, negative, sample_rows })
    }

    /// Whether no input has both labels.
    pub(crate) fn is_consistent(&self) -> bool {
        (&self.positive & &self.negative).count_ones() == 0
    }

    /// Whether setting a bit never turns a label off.
    pub(crate) fn is_monotone(&self) -> bool {
        !self
            .negative
            .ones()
            .any(|point| self.positive.get(point) || self.is_above_a_positive(point))
    }

    fn is_above_a_positive(&self, point: usize) -> bool {
        ones(&[point as u64]).any(|var| self.positive.get(point ^ (1 << var)))
    }

    /// The one reduced formula that fits: a term for each minimal positive input.
    ///
    /// `None` if the table is not monotone, or if the formula is past [`MOST_PAIRS`].
    pub(crate) fn formula(&self) -> Option<Dnf> {
        if !self.is_monotone() {
            return None;
        }
        let minimal =
            Vec::from_iter(self.positive.ones().filter(|&p| !self.is_above_a_positive(p)));
        (minimal.len() <= MOST_PAIRS / self.sample_rows).then(|| {
            let terms = minimal.iter().map(|&point| Term::of(ones(&[point as u64]))).collect();
            Dnf::new(self.vars, terms).expect("inputs use the table's variables").reduce()
        })
    }
}
