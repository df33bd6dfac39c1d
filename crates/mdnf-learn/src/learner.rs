use std::ops::ControlFlow;

use mdnf_core::{Backend, Dnf, Sample};

use crate::paper::Error;
use crate::trust::HeldOut;
use crate::{Fit, Trust, search};

/// The default learner. It is told neither the number of terms nor their widths.
///
/// The same sample and seed give the same formula on every instruction set and thread count.
#[derive(Clone, Debug)]
pub struct Learner {
    pub(crate) seed: u64,
    pub(crate) effort: f64,
    pub(crate) backend: Backend,
}

/// What a [`Learner`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Learned {
    /// The formula, reduced.
    pub formula: Dnf,
    /// How it fits the whole sample.
    pub fit: Fit,
    /// Why the search ended.
    pub ending: Ending,
    /// How far the formula can be trusted on new examples.
    pub trust: Trust,
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The formula fits every example.
    Fitted,
    /// All examples have the same label, or there are none, so the formula is constant.
    OneLabel,
    /// No monotone DNF fits. The formula covers no negative example, and misses the positive ones
    /// that a negative one contradicts. One such pair of rows is given, counted from zero.
    Contradiction {
        /// A row labelled 1.
        positive_row: usize,
        /// A row labelled 0, although it has every 1 of `positive_row`.
        negative_row: usize,
    },
    /// The terms found explain some of the positive examples. The rest could only be memorised.
    Partial,
    /// Nothing was found that is shorter than the labels themselves. The formula is the constant
    /// that is right more often.
    NoStructure,
    /// The caller stopped the search. The formula holds the terms found until then.
    CutShort,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Terms found so far.
    pub terms: usize,
    /// Positive rows that they cover.
    pub explained: usize,
    /// Positive rows in play. It grows when the search takes in more of the sample.
    pub positives: usize,
}

impl Default for Learner {
    fn default() -> Self {
        Self { seed: 0, effort: 1.0, backend: Backend::best() }
    }
}

impl Learner {
    /// Scales how long the search goes on without finding anything. The default is 1.
    ///
    /// # Errors
    /// If `effort` is not a positive number.
    pub fn effort(self, effort: f64) -> Result<Self, Error> {
        if effort > 0.0 && effort.is_finite() {
            Ok(Self { effort, ..self })
        } else {
            Err(Error::OutOfRange {
                name: "the effort",
                value: effort,
                expected: "a positive number",
            })
        }
    }

    /// Sets the seed of the search's random choices. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the instruction set. The default is the machine's fastest.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Finds a short monotone DNF that fits `sample`.
    pub fn learn(&self, sample: &Sample) -> Learned {
        self.learn_watched(sample, |_| ControlFlow::Continue(()))
    }

    /// As [`learn`](Self::learn), calling `watch` often. When it breaks, the search stops.
    pub fn learn_watched(
        &self,
        sample: &Sample,
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Learned {
        let positives = sample.total_in(sample.labels());
        if positives == 0 || positives == sample.total() {
            let formula = Dnf::constant(sample.vars(), positives > 0);
            let (fit, ending) = (Fit::measure(&formula, sample), Ending::OneLabel);
            let trust = Trust::new(sample, &fit, HeldOut::of_constant(&fit), ending, self.backend);
            return Learned { formula, fit, ending, trust };
        }
        search::learn(self, sample, &mut watch)
    }
}
