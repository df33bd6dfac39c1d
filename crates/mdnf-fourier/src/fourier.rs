use std::iter::zip;

use mdnf_core::{Backend, Sample, Term, Var};

use crate::basis::Basis;
use crate::set_counts::set_count;
use crate::source::{Among, Source};
use crate::{Error, log_score, radius, threads};

/// The chance that uniform inputs are called skewed.
const FALSE_ALARM: f64 = 1e-6;

/// The empirical Fourier coefficients of a [`Sample`] or an [`Accumulator`](crate::Accumulator).
///
/// This is a view: making one counts nothing and copies nothing. A row of count c weighs as c rows.
#[derive(Clone, Debug)]
pub struct Fourier<'a> {
    pub(crate) source: Source<'a>,
    pub(crate) basis: Basis,
    pub(crate) backend: Backend,
}

impl<'a> Fourier<'a> {
    /// The coefficients of `sample` in the uniform basis.
    pub fn new(sample: &'a Sample) -> Self {
        Self::of(Source::rows(sample))
    }

    /// The coefficients of a restriction: only the examples that agree with `fixed` count.
    ///
    /// Variables keep their numbers. A set that holds a fixed one has the coefficient 0.
    ///
    /// # Errors
    /// If a variable is unknown or is given both values, or an accumulator's input degree is below
    /// the number of fixed variables.
    pub fn given(mut self, fixed: &[(Var, bool)]) -> Result<Self, Error> {
        self.source.fix(fixed)?;
        Ok(self)
    }

    /// Switches to the p-biased basis, with the [`means`](Self::means) as the biases.
    ///
    /// # Errors
    /// As for [`means`](Self::means).
    pub fn biased(self) -> Result<Self, Error> {
        let means = self.means()?;
        self.with_biases(means)
    }

    /// Switches to the p-biased basis only if a variable's mean is further from ½ than chance
    /// explains. Uniform inputs set that off less than once in a million.
    ///
    /// # Errors
    /// As for [`means`](Self::means).
    pub fn biased_if_skewed(self) -> Result<Self, Error> {
        let means = self.means()?;
        let margin = radius::radius(self.examples(), self.vars().max(1) as f64, FALSE_ALARM)?;
        let is_skewed = zip(Var::all(self.vars()), &means)
            .any(|(var, mean)| (2.0 * mean - 1.0).abs() > margin && !self.source.is_fixed(var));
        if is_skewed { self.with_biases(means) } else { Ok(self) }
    }

    /// Switches to the p-biased basis in which variable i is 1 with probability `biases[i]`.
    ///
    /// A set that holds a variable of bias 0 or 1 has the coefficient 0.
    ///
    /// # Errors
    /// If there is not one bias from 0 to 1 for each variable.
    pub fn with_biases(self, biases: Vec<f64>) -> Result<Self, Error> {
        Ok(Self { basis: Basis::biased(biases, self.vars())?, ..self })
    }

    /// Runs on this instruction set and not the best one. No result depends on it.
    #[must_use]
    pub fn on(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// The number of variables.
    pub fn vars(&self) -> usize {
        self.source.vars()
    }

    /// The number of examples that count (m).
    pub fn examples(&self) -> u64 {
        self.source.examples()
    }

    /// The biases, or `None` in the uniform basis.
    pub fn biases(&self) -> Option<&[f64]> {
        self.basis.biases()
    }

    /// How often each variable is 1.
    ///
    /// # Errors
    /// If there are no examples, or an accumulator's input degree is not above the number of fixed
    /// variables.
    pub fn means(&self) -> Result<Vec<f64>, Error> {
        let examples = self.divisor()?;
        let counts = self.source.counts(Among::All, 1, self.backend)?;
        Ok(Var::all(self.vars()).map(|var| counts.ones(&[var]) as f64 / examples).collect())
    }

    /// The coefficient of one set. On a sample in the uniform basis it may be of any size.
    ///
    /// # Errors
    /// If there are no examples, a variable is unknown, or the set is too large to count.
    pub fn coefficient(&self, set: &Term) -> Result<f64, Error> {
        Error::check_vars(set.vars(), self.vars())?;
        let (set, examples) = (set.vars(), self.divisor()?);
        if set.iter().any(|&var| self.source.is_fixed(var)) {
            return Ok(0.0);
        }
        let sum = match self.biases() {
            None => self.source.parity_sum(set, self.backend)? as f64,
            Some(_) => {
                self.basis.sum(set, &self.source.cells(Among::Positives, set, self.backend)?)
            }
        };
        Ok(sum / examples)
    }

    /// The coefficient of each of `sets`.
    ///
    /// # Errors
    /// As for [`coefficient`](Self::coefficient).
    pub fn coefficients(&self, sets: &[Term]) -> Result<Vec<f64>, Error> {
        const JOB_SETS: usize = 16;
        let mut values = vec![0.0; sets.len()];
        let mut outcomes = vec![Ok(()); sets.len().div_ceil(JOB_SETS)];
        let jobs = zip(sets.chunks(JOB_SETS), values.chunks_mut(JOB_SETS)).zip(&mut outcomes);
        let threads = threads::threads_for(sets.len() as u64 * (100 + self.source.lines() as u64));
        threads::for_each(threads, jobs, |((sets, values), outcome)| {
            *outcome = zip(sets, values)
                .try_for_each(|(set, value)| self.coefficient(set).map(|found| *value = found));
        });
        outcomes.into_iter().collect::<Result<(), _>>().map(|()| values)
    }

    /// The [`log_score`] of `set`, which is NaN if some setting of it has no example.
    ///
    /// # Errors
    /// If a variable is unknown, or the set is too large to count. An accumulator needs an input
    /// degree that covers the set.
    pub fn log_score(&self, set: &Term) -> Result<f64, Error> {
        Error::check_vars(set.vars(), self.vars())?;
        let cells = |among| self.source.cells(among, set.vars(), self.backend);
        let cells = zip(cells(Among::All)?, cells(Among::Positives)?);
        Ok(log_score(
            cells.map(|(all, positives)| all.saturating_sub(positives) as f64 / all as f64),
        ))
    }

    /// How far the coefficient of `set` may be from its expectation.
    ///
    /// But for a chance of `delta`, the radii of all the sets of its size hold at once, so they
    /// hold for sets that were picked by their values. Examples must be independent draws. The
    /// biased basis also assumes independent variables that have those biases.
    ///
    /// # Errors
    /// If there are no examples, a variable is unknown, or `delta` is not between 0 and 1.
    pub fn radius(&self, set: &Term, delta: f64) -> Result<f64, Error> {
        Error::check_vars(set.vars(), self.vars())?;
        let sets = set_count(self.vars(), set.width());
        let uniform = radius::radius(self.examples(), sets, delta)?;
        Ok(match self.biases() {
            None => uniform,
            Some(_) => radius::widen(uniform, self.basis.peak(set.vars())),
        })
    }

    pub(crate) fn of(source: Source<'a>) -> Self {
        Self { source, basis: Basis::Uniform, backend: Backend::best() }
    }

    pub(crate) fn divisor(&self) -> Result<f64, Error> {
        match self.examples() {
            0 => Err(Error::NoExamples),
            examples => Ok(examples as f64),
        }
    }
}
