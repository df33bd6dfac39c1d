//! Where a run's examples come from, and the account of what it has drawn and spent.

use std::fmt;
use std::ops::ControlFlow;

use mdnf_core::{LINE_BITS, Oracle, Sample};

use super::Error;
use super::error::within;

/// Cells in one batch of a stream: 2 MB.
const BATCH_CELLS: usize = 1 << 24;
/// What [`Examples::spend`] counts: one set tested on one line of rows, or the like.
pub(super) const OPERATIONS: &str = "operations on subsets";

type Watch<'a> = Box<dyn FnMut(&Progress) -> ControlFlow<()> + 'a>;

/// The examples of one run: the paper's EX(f, U_n), or a sample that stands in for it.
pub struct Examples<'a> {
    source: Source<'a>,
    watch: Watch<'a>,
    drawn: u64,
    shortfall: Option<Shortfall>,
    spent: f64,
    allowance: f64,
}

enum Source<'a> {
    Stream(&'a mut dyn Oracle),
    Stored(&'a Sample),
}

/// A step got fewer examples than its bound asks for, so the result carries no guarantee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shortfall {
    /// What the most demanding such step asked for.
    pub needed: u64,
    /// What it got.
    pub available: u64,
}

/// A step that reads examples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// Step 2 of Algorithm A.
    Coefficients,
    /// Algorithm A″.
    Restrictions,
    /// Step 5 of Algorithm A.
    Elimination,
    /// The test of a guess.
    Test,
}

/// How far the current step has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The step.
    pub step: Step,
    /// Examples that it has read.
    pub read: u64,
    /// Examples that it will read in all.
    pub total: u64,
}

impl<'a> Examples<'a> {
    /// The most examples that a step may ask for.
    pub const LIMIT: f64 = 1e11;
    /// The most work that a step may do, in tests of one set on 512 rows: about an hour of a core.
    pub const WORK_LIMIT: f64 = 5e12;

    /// Each step draws fresh examples, a batch at a time, and keeps none.
    pub fn stream(oracle: &'a mut dyn Oracle) -> Self {
        Self::new(Source::Stream(oracle))
    }

    /// Each step reads the whole sample and honours its counts, so the rows' order is immaterial.
    ///
    /// The guarantee survives the reuse: when every estimate is accurate, the candidates depend on
    /// the target alone. So the sample need only be as large as the most demanding step.
    pub fn stored(sample: &'a Sample) -> Self {
        Self::new(Source::Stored(sample))
    }

    /// Calls `watch` before each batch. When it breaks, the run ends with [`Error::Stopped`].
    #[must_use]
    pub fn watched(self, watch: impl FnMut(&Progress) -> ControlFlow<()> + 'a) -> Self {
        Self { watch: Box::new(watch), ..self }
    }

    /// The number of variables.
    pub fn vars(&self) -> usize {
        match &self.source {
            Source::Stream(oracle) => oracle.vars(),
            Source::Stored(sample) => sample.vars(),
        }
    }

    /// The examples used so far. Those of a stored sample count once.
    pub fn drawn(&self) -> u64 {
        self.drawn
    }

    /// Whether a step went short of examples.
    pub fn shortfall(&self) -> Option<Shortfall> {
        self.shortfall
    }

    fn new(source: Source<'a>) -> Self {
        let watch = Box::new(|_: &Progress| ControlFlow::Continue(()));
        Self { source, watch, drawn: 0, shortfall: None, spent: 0.0, allowance: Self::WORK_LIMIT }
    }

    pub(super) fn are_fresh(&self) -> bool {
        matches!(self.source, Source::Stream(_))
    }

    /// Makes one step the sole judge of whether there were enough examples.
    pub(super) fn set_shortfall(&mut self, needed: u64, available: u64) {
        self.shortfall = (available < needed).then_some(Shortfall { needed, available });
    }

    /// Sets the most work that one step may do from now on.
    pub(super) fn allow(&mut self, work: f64) {
        self.allowance = work;
    }

    pub(super) fn spent(&self) -> f64 {
        self.spent
    }

    /// Books work that is about to be done, or refuses it.
    pub(super) fn spend(&mut self, work: f64) -> Result<(), Error> {
        within(self.allowance, work, OPERATIONS)?;
        self.spent += work;
        Ok(())
    }

    /// The work of testing `sets` sets on `wanted` examples, unless that is too much.
    pub(super) fn quote(&self, wanted: f64, sets: f64) -> Result<f64, Error> {
        within(Self::LIMIT, wanted, "examples")?;
        let rows = match self.source {
            Source::Stream(_) => wanted,
            Source::Stored(sample) => (sample.rows() * count_bits(sample)) as f64,
        };
        let work = reading_work(self.vars(), rows, sets);
        within(self.allowance, work, OPERATIONS)?;
        Ok(work)
    }

    /// Hands `visit` the examples for a step that wants `wanted` and tests `sets` sets on each.
    pub(super) fn read(
        &mut self,
        step: Step,
        wanted: f64,
        sets: f64,
        mut visit: impl FnMut(&Sample),
    ) -> Result<(), Error> {
        self.spent += self.quote(wanted, sets)?;
        let needed = wanted as u64;
        let batch_rows = (BATCH_CELLS / self.vars().max(1)).max(1 << 14).next_power_of_two();
        let mut report = |read, total| match (self.watch)(&Progress { step, read, total }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Stopped),
        };
        let mut available = 0;
        match &mut self.source {
            Source::Stream(oracle) => {
                while available < needed {
                    report(available, needed)?;
                    let rows = (needed - available).min(batch_rows as u64) as usize;
                    let batch = oracle.draw(rows);
                    visit(&batch);
                    available += batch.total();
                    self.drawn += batch.total();
                    if batch.rows() < rows {
                        break;
                    }
                }
            }
            Source::Stored(sample) => {
                self.drawn = sample.total();
                for start in (0..sample.rows()).step_by(batch_rows) {
                    report(available, self.drawn)?;
                    let batch = sample.slice(start..sample.rows().min(start + batch_rows));
                    visit(&batch);
                    available += batch.total();
                }
            }
        }
        if available < needed && self.shortfall.is_none_or(|worst| worst.needed < needed) {
            self.shortfall = Some(Shortfall { needed, available });
        }
        Ok(())
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Coefficients => "estimating coefficients",
            Self::Restrictions => "estimating restricted coefficients",
            Self::Elimination => "eliminating",
            Self::Test => "testing a guess",
        })
    }
}

/// The work of drawing `rows` examples, turning them for counting, and testing `sets` sets on each.
pub(super) fn reading_work(vars: usize, rows: f64, sets: f64) -> f64 {
    const WORK_PER_COLUMN: usize = 64;
    (rows / LINE_BITS as f64).ceil() * (sets + (WORK_PER_COLUMN * vars) as f64)
}

/// The number of binary digits of the largest row count.
fn count_bits(sample: &Sample) -> usize {
    let largest = sample.counts().map_or(1, |counts| counts.iter().copied().max().unwrap_or(0));
    (u64::BITS - largest.leading_zeros()) as usize
}
