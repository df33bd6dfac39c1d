use mdnf_core::{Backend, BitColumn, Sample, Var};

use crate::set_counts::set_count;
use crate::source::{Among, Source, weighed};
use crate::{Error, Fourier, SetCounts};

/// Counts batches of examples and keeps none of them, for data that is streamed or spread out.
///
/// Any split of the rows, merged in any order, gives an equal accumulator.
///
/// ```
/// use mdnf_fourier::{Accumulator, BitColumn, Columns, Sample, Term};
///
/// let batch = Sample::new(Columns::from_byte_rows(&[1, 1, 0, 1], 2, 2)?, BitColumn::from_bytes(&[1, 0])?)?;
/// let (mut here, mut there) = (Accumulator::new(2, 2)?, Accumulator::new(2, 2)?);
/// here.add(&batch)?;
/// there.add(&batch)?;
/// here.merge(&Accumulator::from_bytes(&there.to_bytes())?)?;
/// assert_eq!(here.examples(), 4);
/// assert_eq!(here.fourier().coefficient(&Term::of([0, 1]))?, 0.5);
/// # Ok::<(), mdnf_fourier::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Accumulator {
    pub(crate) positives: SetCounts,
    pub(crate) all: SetCounts,
}

impl Accumulator {
    /// An empty one, for the coefficients of up to `degree` variables in any basis.
    ///
    /// # Errors
    /// If there are more sets than [`SetCounts::SET_LIMIT`].
    pub fn new(vars: usize, degree: usize) -> Result<Self, Error> {
        Self::with_input_degree(vars, degree, 1)
    }

    /// An empty one that also counts sets of up to `input_degree` variables whatever the label.
    ///
    /// Fixing r variables uses up r of both degrees. Means need an input degree of 1, and the log
    /// score of s variables one of s. A degree above `vars` is taken as `vars`.
    ///
    /// # Errors
    /// If there are more sets than [`SetCounts::SET_LIMIT`].
    pub fn with_input_degree(
        vars: usize,
        degree: usize,
        input_degree: usize,
    ) -> Result<Self, Error> {
        if vars > Var::LIMIT {
            return Err(mdnf_core::Error::TooManyVars(vars).into());
        }
        Ok(Self {
            positives: SetCounts::new(vars, degree)?,
            all: SetCounts::new(vars, input_degree)?,
        })
    }

    /// About the memory that [`new`](Self::new) would take, or `None` if it would refuse.
    pub fn bytes_for(vars: usize, degree: usize) -> Option<usize> {
        let mut sizes = 0..=degree.min(vars);
        let sets = sizes.try_fold(0.0, |sets, size| {
            Some(sets + set_count(vars, size)).filter(|&sets| sets <= SetCounts::SET_LIMIT as f64)
        })?;
        Some((sets as usize + vars) * size_of::<u64>())
    }

    /// Counts `batch`, honouring its row counts.
    ///
    /// # Errors
    /// If it has other variables, or the examples would pass [`Sample::TOTAL_LIMIT`]. Nothing is
    /// counted then.
    pub fn add(&mut self, batch: &Sample) -> Result<(), Error> {
        self.check_room(batch.vars(), batch.total())?;
        let (inputs, every_row) = (batch.inputs(), !&BitColumn::zeros(batch.rows()));
        self.positives.add_rows(&weighed(batch, inputs, batch.labels(), Backend::best()));
        self.all.add_rows(&weighed(batch, inputs, &every_row, Backend::best()));
        Ok(())
    }

    /// Adds what `other` has counted.
    ///
    /// # Errors
    /// As for [`add`](Self::add), or if `other` has other degrees.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.check_room(other.vars(), other.examples())?;
        let degrees = |of: &Self| (of.degree(), of.input_degree());
        if degrees(self) != degrees(other) {
            return Err(Error::OtherDegrees { found: degrees(other), expected: degrees(self) });
        }
        self.positives.merge(&other.positives);
        self.all.merge(&other.all);
        Ok(())
    }

    /// The coefficients of the examples so far, in the uniform basis.
    pub fn fourier(&self) -> Fourier<'_> {
        Fourier::of(Source::tables(self))
    }

    /// The number of variables.
    pub fn vars(&self) -> usize {
        self.all.vars()
    }

    /// The largest size of set that is counted over the positive examples.
    pub fn degree(&self) -> usize {
        self.positives.degree()
    }

    /// The largest size of set that is counted over all examples.
    pub fn input_degree(&self) -> usize {
        self.all.degree()
    }

    /// The number of examples so far.
    pub fn examples(&self) -> u64 {
        self.all.rows()
    }

    /// The integers behind the coefficients: the set counts of the positive examples.
    pub fn positives(&self) -> &SetCounts {
        &self.positives
    }

    pub(crate) fn counts(&self, among: Among, needed: usize) -> Result<&SetCounts, Error> {
        let (counts, which, held) = match among {
            Among::All => (&self.all, "input degree", self.input_degree()),
            Among::Positives => (&self.positives, "degree", self.degree()),
        };
        let needed = needed.min(self.vars());
        if needed <= held { Ok(counts) } else { Err(Error::NotCounted { which, needed, held }) }
    }

    fn check_room(&self, vars: usize, examples: u64) -> Result<(), Error> {
        if vars != self.vars() {
            Err(Error::OtherVars { found: vars, expected: self.vars() })
        } else if examples > Sample::TOTAL_LIMIT - self.examples() {
            Err(mdnf_core::Error::CountOverflow.into())
        } else {
            Ok(())
        }
    }
}
