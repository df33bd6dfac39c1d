//! Empirical Fourier coefficients of f and of its restrictions f_{N←0}.

use itertools::Itertools;
use mdnf_core::{BitColumn, Sample, Var};
use mdnf_fourier::SetCounts;

use super::Error;
use super::examples::count_bits;

/// Running estimates of the coefficients of degree s, with up to γ other variables fixed to 0.
///
/// It holds a count for each set of up to s + γ variables, and no examples.
#[derive(Clone, Debug)]
pub struct Coefficients {
    positives: Counter,
    all: Counter,
}

impl Coefficients {
    /// Estimates from no examples, for sets of `set_size` variables and at most `zeros` fixed ones.
    ///
    /// # Errors
    /// If the counts would not fit in memory.
    pub fn new(vars: usize, set_size: usize, zeros: usize) -> Result<Self, Error> {
        let positives = Counter::new(vars, set_size.saturating_add(zeros))?;
        Ok(Self { positives, all: Counter::new(vars, zeros)? })
    }

    /// Takes in a batch, honouring its row counts.
    ///
    /// # Panics
    /// If the batch has other variables.
    pub fn observe(&mut self, batch: &Sample) {
        self.positives.add(batch, batch.labels());
        self.all.add(batch, &!&BitColumn::zeros(batch.rows()));
    }

    /// The mean of χ_S(x) f(x) over the examples in which all of `zeros` are 0; 0 if there are none.
    ///
    /// # Panics
    /// If a set is larger than [`new`](Self::new) was told. Both must be sorted and disjoint.
    pub fn estimate(&self, set: &[Var], zeros: &[Var]) -> f64 {
        let both = Vec::from_iter(set.iter().merge(zeros).copied());
        let fixed = both.iter().rfold(0, |bits, var| bits << 1 | usize::from(zeros.contains(var)));
        let mut cells = Vec::new();
        self.positives.counts.cells(&both, &mut cells);
        let sign = |ones: usize| if ones.count_ones().is_multiple_of(2) { 1 } else { -1 };
        let passing = cells.iter().enumerate().filter(|(ones, _)| ones & fixed == 0);
        let sum: i64 = passing.map(|(ones, &examples)| sign(ones) * examples as i64).sum();
        sum as f64 / self.all.counts.cell(&[], zeros).max(1) as f64
    }

    /// The work of `estimates` calls of [`estimate`](Self::estimate) on `size` variables in all.
    pub(super) fn work(estimates: f64, size: usize) -> f64 {
        const WORK_PER_CELL: f64 = 64.0;
        estimates * WORK_PER_CELL * (size as f64).exp2()
    }
}

/// Set counts in which a row of count c stands for c examples.
#[derive(Clone, Debug)]
pub(super) struct Counter {
    pub(super) counts: SetCounts,
    degree: usize,
}

impl Counter {
    pub(super) fn new(vars: usize, degree: usize) -> Result<Self, Error> {
        Ok(Self { counts: SetCounts::new(vars, degree)?, degree })
    }

    pub(super) fn add(&mut self, batch: &Sample, marked: &BitColumn) {
        let Some(row_counts) = batch.counts() else {
            return self.counts.add(batch.inputs(), marked);
        };
        // Horner's rule over the binary digits of the row counts.
        let mut sum = SetCounts::new(batch.vars(), self.degree).expect("one this large exists");
        for bit in (0..count_bits(batch)).rev() {
            sum.merge(&sum.clone());
            let digits: BitColumn = row_counts.iter().map(|count| count >> bit & 1 == 1).collect();
            sum.add(batch.inputs(), &(marked & &digits));
        }
        self.counts.merge(&sum);
    }
}
