//! All the coefficients of one degree, or the largest of them.

use std::borrow::Cow;
use std::iter::{once, zip};

use fearless_simd::dispatch;
use mdnf_core::{Term, Var};

use crate::finish::{Finisher, Scratch};
use crate::largest::Largest;
use crate::set_counts::set_count;
use crate::source::{Among, weighed};
use crate::{Error, Fourier, MarkedRows, ranks, threads};

/// A set and its coefficient.
#[derive(Clone, Debug, PartialEq)]
pub struct Coefficient {
    /// The set (S).
    pub set: Term,
    /// Its coefficient.
    pub value: f64,
}

/// The coefficients of all the sets of one size.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    vars: usize,
    degree: usize,
    values: Vec<f64>,
}

impl Level {
    /// The values in colexicographic order: {0, 1}, {0, 2}, {1, 2}, {0, 3} and so on.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The same, without a copy.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }

    /// The coefficient of `set`, unless it is of another size or has an unknown variable.
    pub fn get(&self, set: &Term) -> Option<f64> {
        let is_here =
            set.width() == self.degree && Error::check_vars(set.vars(), self.vars).is_ok();
        is_here.then(|| self.values[ranks::rank(set.vars().iter().copied())])
    }

    /// Every set with its value, in the order of [`values`](Self::values).
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Coefficient> {
        let mut next = ranks::set_at(0, self.degree, self.vars);
        self.values.iter().map(move |&value| {
            let set = next.iter().copied().collect();
            ranks::advance(&mut next);
            Coefficient { set, value }
        })
    }
}

impl Fourier<'_> {
    /// The longest list that [`top`](Self::top) and [`above`](Self::above) return.
    pub const LIST_LIMIT: usize = 1 << 22;
    /// The most work in one request, in tests of one set on 512 rows: about an hour of a core.
    pub const WORK_LIMIT: f64 = 1e13;

    /// Says, without any data, whether the sets of one degree can be counted on this many rows.
    ///
    /// # Errors
    /// If `degree` is above `vars`, or the work is past [`Self::WORK_LIMIT`].
    pub fn check_size(vars: usize, degree: usize, rows: usize) -> Result<(), Error> {
        Error::check_degree(degree, vars)?;
        let sets = set_count(vars, degree);
        // Finishing a coefficient reads the counts of all its subsets.
        let work = sets * (rows as f64 / 512.0 + (degree as f64).exp2());
        if work > Self::WORK_LIMIT {
            Err(Error::TooMuchWork { vars, degree, sets, work })
        } else {
            Ok(())
        }
    }

    /// The coefficients of all the sets of `degree` variables, in 8 bytes each.
    ///
    /// # Errors
    /// If there are no examples, or the sets are too many to count or to hold.
    pub fn all(&self, degree: usize) -> Result<Level, Error> {
        self.check(degree)?;
        let vars = self.vars();
        if degree == 0 {
            return Ok(Level { vars, degree, values: vec![self.coefficient(&Term::default())?] });
        }
        let mut counts = self.source.counts(Among::Positives, degree, self.backend)?;
        // Each value takes the place of its count: fresh pages would cost more than the arithmetic.
        let mut table = match &mut counts {
            Cow::Owned(counts) => counts.pop_table(),
            Cow::Borrowed(counts) => counts.table(degree).to_vec(),
        };
        let finisher = Finisher::new(self, &counts)?;
        let (threads, job) = share_out(table.len());
        threads::for_each(threads, table.chunks_mut(job).enumerate(), |(index, part)| {
            finisher.finish(index * job, degree, part, &mut Scratch::default());
        });
        Ok(Level { vars, degree, values: table.into_iter().map(f64::from_bits).collect() })
    }

    /// The `k` coefficients of `degree` that are largest in magnitude, largest first. Among equals,
    /// the first in the order of [`Level::values`] wins.
    ///
    /// It holds `k` sets for each thread and the counts of lower degrees. Those of `degree` are
    /// held only if they fit 8 MB.
    ///
    /// # Errors
    /// If there are no examples, the sets are too many to count, or the list would be longer than
    /// [`Self::LIST_LIMIT`].
    pub fn top(&self, degree: usize, k: usize) -> Result<Vec<Coefficient>, Error> {
        self.check(degree)?;
        if k > Self::LIST_LIMIT && set_count(self.vars(), degree) > Self::LIST_LIMIT as f64 {
            return Err(Error::ListTooLong { sets: set_count(self.vars(), degree) });
        }
        self.largest(degree, &Largest::new(k.min(Self::LIST_LIMIT), 0.0))
    }

    /// The coefficients of `degree` whose magnitude is at least `threshold`, ordered and held as
    /// by [`top`](Self::top).
    ///
    /// # Errors
    /// As for [`top`](Self::top), or if `threshold` is negative or NaN.
    pub fn above(&self, degree: usize, threshold: f64) -> Result<Vec<Coefficient>, Error> {
        self.check(degree)?;
        if threshold.is_nan() || threshold < 0.0 {
            let (name, range) = ("the threshold", "at least 0");
            return Err(Error::OutOfRange { name, found: threshold, range });
        }
        match self.largest(degree, &Largest::new(Self::LIST_LIMIT + 1, threshold))? {
            found if found.len() <= Self::LIST_LIMIT => Ok(found),
            _ => Err(Error::ListTooLong { sets: set_count(self.vars(), degree) }),
        }
    }

    fn check(&self, degree: usize) -> Result<(), Error> {
        Self::check_size(self.vars(), degree, self.source.lines() * mdnf_core::LINE_BITS)?;
        self.divisor().map(drop)
    }

    fn largest(&self, degree: usize, empty: &Largest) -> Result<Vec<Coefficient>, Error> {
        let parts = match self.source.positive_rows() {
            _ if degree == 0 => {
                let mut part = empty.clone();
                part.offer(0, &[self.coefficient(&Term::default())?.to_bits()], self.backend);
                vec![part]
            }
            Some((sample, positives)) if set_count(self.vars(), degree) > SMALL_TABLE => {
                let rows = weighed(sample, sample.inputs(), positives, self.backend);
                self.sift_rows(&rows, degree, empty)?
            }
            _ => self.sift_table(degree, empty)?,
        };
        let name = |(rank, value)| Coefficient {
            set: ranks::set_at(rank, degree, self.vars()).into_iter().collect(),
            value,
        };
        Ok(empty.clone().merge(parts).map(name).collect())
    }

    fn sift_rows(
        &self,
        rows: &MarkedRows,
        degree: usize,
        empty: &Largest,
    ) -> Result<Vec<Largest>, Error> {
        let lower = self.source.counts(Among::Positives, degree - 1, self.backend)?;
        let finisher = Finisher::new(self, &lower)?;
        let start = || (empty.clone(), Vec::new(), Scratch::default());
        let states = rows.visit(degree, start, |(part, values, scratch), run| {
            run.counts.clone_into(values);
            dispatch!(self.backend.level(), _ => finisher.finish_run(run.tail, run.first, values, scratch));
            let first = once(Var::new(run.first)).chain(run.tail.iter().copied());
            part.offer(ranks::rank(first), values, self.backend);
        });
        Ok(states.into_iter().map(|(part, ..)| part).collect())
    }

    fn sift_table(&self, degree: usize, empty: &Largest) -> Result<Vec<Largest>, Error> {
        let counts = self.source.counts(Among::Positives, degree, self.backend)?;
        let (finisher, table) = (Finisher::new(self, &counts)?, counts.table(degree));
        let threads = share_out(table.len()).0;
        let (mut parts, share) = (vec![empty.clone(); threads], table.len().div_ceil(threads));
        let jobs = zip(&mut parts, table.chunks(share)).enumerate();
        threads::for_each(threads, jobs, |(index, (part, counts))| {
            let (mut values, mut scratch) = (Vec::new(), Scratch::default());
            for (rank, counts) in zip((index * share..).step_by(JOB), counts.chunks(JOB)) {
                counts.clone_into(&mut values);
                finisher.finish(rank, degree, &mut values, &mut scratch);
                part.offer(rank, &values, self.backend);
            }
        });
        Ok(parts)
    }
}

/// Up to this many sets, holding their counts is cheaper than reading the rows twice.
const SMALL_TABLE: f64 = 1e6;
/// Coefficients that are finished in one go.
const JOB: usize = 1 << 14;

/// The threads that should finish this many coefficients, and the size of each job.
fn share_out(sets: usize) -> (usize, usize) {
    match threads::threads_for(2 * sets as u64) {
        1 => (1, sets),
        threads => (threads, JOB),
    }
}
