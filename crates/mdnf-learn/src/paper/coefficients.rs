//! Empirical Fourier coefficients of f and of its restrictions f_{N←0}.

use mdnf_core::{Sample, Var};
use mdnf_fourier::Accumulator;

use super::Error;

/// Running estimates of the coefficients of degree s, with up to γ other variables fixed to 0.
///
/// It holds a count for each set of up to s + γ variables, and no examples.
#[derive(Clone, Debug)]
pub struct Coefficients(Accumulator);

impl Coefficients {
    /// Estimates from no examples, for sets of `set_size` variables and at most `zeros` fixed ones.
    ///
    /// # Errors
    /// If the counts would not fit in memory.
    pub fn new(vars: usize, set_size: usize, zeros: usize) -> Result<Self, Error> {
        Ok(Self(Accumulator::with_input_degree(vars, set_size.saturating_add(zeros), zeros)?))
    }

    /// Takes in a batch, honouring its row counts.
    ///
    /// # Panics
    /// If the batch has other variables, or the examples pass 2^63.
    pub fn observe(&mut self, batch: &Sample) {
        self.0.add(batch).expect("the batch fits");
    }

    /// The mean of χ_S(x) f(x) over the examples in which all of `zeros` are 0; 0 if there are none.
    ///
    /// # Panics
    /// If a set is larger than [`new`](Self::new) was told.
    pub fn estimate(&self, set: &[Var], zeros: &[Var]) -> f64 {
        let fixed = Vec::from_iter(zeros.iter().map(|&var| (var, false)));
        let restricted = self.0.fourier().given(&fixed);
        match restricted.and_then(|f| f.coefficient(&set.iter().copied().collect())) {
            Err(mdnf_fourier::Error::NoExamples) => 0.0,
            estimate => estimate.expect("sets this large were counted"),
        }
    }

    /// The work of `estimates` calls of [`estimate`](Self::estimate) on `size` variables in all.
    pub(super) fn work(estimates: f64, size: usize) -> f64 {
        const WORK_PER_CELL: f64 = 64.0;
        estimates * WORK_PER_CELL * (size as f64).exp2()
    }
}
