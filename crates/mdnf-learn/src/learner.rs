use std::ops::ControlFlow;

use mdnf_core::{Attribute, Backend, Cut, Dnf, Repeats, Sample, SignedDnf};
use mdnf_tree::Tree;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::paper::Error;
use crate::run::Run;
use crate::search::{Context, Language};
use crate::{Fit, Holdout, Rates, Trust};

/// The default learner. It is told neither the number of terms nor their widths.
///
/// The same sample and seed give the same formula on every instruction set and thread count.
#[derive(Clone, Debug)]
pub struct Learner {
    pub(crate) seed: u64,
    pub(crate) effort: f64,
    pub(crate) max_terms: usize,
    pub(crate) max_width: usize,
    pub(crate) exact: bool,
    pub(crate) backend: Backend,
    screened_out: usize,
}

/// What a [`Learner`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Learned<Formula = Dnf> {
    /// The formula, reduced.
    pub formula: Formula,
    /// How it fits the whole sample.
    pub fit: Fit,
    /// Why the search ended.
    pub ending: Ending,
    /// How far the formula can be trusted on new examples.
    pub trust: Trust,
    /// The chance of a positive label under each term, and the terms that only change chances.
    pub rates: Rates,
    /// Whether each term is weak: luck among the terms that could have been tried may have given it,
    /// or a term that differs in one literal fits nearly as well. For a tree, whether each of its
    /// [inputs](Tree::inputs) rests on few rows.
    pub weak: Vec<bool>,
    /// For each input of a tree, the different training rows that would be wrong without it.
    pub support: Vec<u64>,
    /// About the share of the terms that come in families, which differ in one literal.
    pub(crate) sibling_share: f64,
    /// The thresholds that the search moved. Their variables come after those of the sample.
    pub cuts: Vec<Cut>,
    /// The nats that it takes to write down all the terms, and the training labels given those.
    pub code_length: f64,
    /// If the formula fits a table of every input, a far shorter one that nearly does.
    pub near_fit: Option<NearFit>,
    /// If the counts are weights, the share of the weight that the formula gets wrong.
    pub weighted_error: Option<f64>,
}

/// The size of a formula that nearly fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NearFit {
    /// Its terms.
    pub terms: usize,
    /// Its literals.
    pub literals: usize,
    /// The examples that it gets wrong.
    pub errors: u64,
}

impl Learned {
    /// The same result, with the formula as a signed one.
    pub fn into_signed(self) -> Learned<SignedDnf> {
        self.map(SignedDnf::from)
    }
}

impl<Formula> Learned<Formula> {
    /// Whether the terms plainly come in families and many are weak, so that a
    /// [tree](Learner::learn_tree) is likely to do better.
    pub fn suggests_tree(&self) -> bool {
        const FEWEST_WEAK: usize = 5;
        let weak = self.weak.iter().filter(|&&is_weak| is_weak).count();
        self.sibling_share > 0.2 && weak >= FEWEST_WEAK.max(self.weak.len() / 10)
    }

    pub(crate) fn map<Other>(self, convert: impl FnOnce(Formula) -> Other) -> Learned<Other> {
        let Self {
            formula,
            fit,
            ending,
            trust,
            rates,
            weak,
            support,
            sibling_share,
            cuts,
            code_length,
            near_fit,
            weighted_error,
        } = self;
        Learned {
            formula: convert(formula),
            fit,
            ending,
            trust,
            rates,
            weak,
            support,
            sibling_share,
            cuts,
            code_length,
            near_fit,
            weighted_error,
        }
    }
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The formula fits every example.
    Fitted,
    /// All examples have the same label, or there are none, so the formula is constant.
    OneLabel,
    /// Negations were not allowed, and no monotone DNF fits. The formula is the best that was found.
    /// One pair of rows that shows it is given, counted from zero.
    Contradiction {
        /// A row labelled 1.
        positive_row: usize,
        /// A row labelled 0, although it has every 1 of `positive_row`.
        negative_row: usize,
    },
    /// The labels were said to be right, but one input has both. The formula is what the search finds
    /// without that claim. The rows are counted from zero.
    Conflict {
        /// A row labelled 1.
        positive_row: usize,
        /// A row labelled 0, with the same input.
        negative_row: usize,
    },
    /// The labels look noisy, or follow no short formula, so the formula misfits some examples on
    /// purpose. [`Fit::error`] estimates the rate of noise.
    Noisy,
    /// The formula misfits some examples, and has reached the limit on terms or on width.
    Limited,
    /// No rule, of any rate, pays for itself. The formula is the constant that is right more often.
    NoStructure,
    /// The caller stopped the search. The formula is the best so far, and no worse than a constant.
    CutShort,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Terms or gates found so far.
    pub terms: usize,
    /// Positive rows that they cover.
    pub explained: usize,
    /// Positive rows in play. It grows when the search takes in more of the sample.
    pub positives: usize,
}

impl Default for Learner {
    fn default() -> Self {
        Self {
            seed: 0,
            effort: 1.0,
            max_terms: usize::MAX,
            max_width: usize::MAX,
            exact: false,
            screened_out: 0,
            backend: Backend::best(),
        }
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

    /// Allows at most so many terms.
    #[must_use]
    pub fn max_terms(self, max_terms: usize) -> Self {
        Self { max_terms, ..self }
    }

    /// Allows at most so many literals in a term.
    #[must_use]
    pub fn max_width(self, max_width: usize) -> Self {
        Self { max_width, ..self }
    }

    /// Says that the labels are right, so that every row is fitted, however long that makes the formula.
    #[must_use]
    pub fn exact(self, exact: bool) -> Self {
        Self { exact, ..self }
    }

    /// Whether the labels are [said to be right](Self::exact).
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// Splits off the examples that are kept back to test the formula.
    pub fn hold_out(&self, inputs: &Repeats) -> Holdout {
        Holdout::draw(inputs, self.seed)
    }

    /// Sets the instruction set. The default is the machine's fastest.
    #[must_use]
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Finds a short monotone DNF that fits `sample`, or most of it if the labels are noisy.
    pub fn learn(&self, sample: &Sample) -> Learned {
        self.learn_watched(sample, |_| ControlFlow::Continue(()))
    }

    /// As [`learn`](Self::learn), calling `watch` often. When it breaks, the search stops.
    pub fn learn_watched(
        &self,
        sample: &Sample,
        watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Learned {
        let learned = self.learn_typed(sample, &[], false, &self.hold_out(&sample.into()), watch);
        learned.map(|formula| formula.to_monotone().expect("negations were not allowed"))
    }

    /// Finds a short DNF that fits `sample`, negating variables only where that pays.
    pub fn learn_signed(&self, sample: &Sample) -> Learned<SignedDnf> {
        self.learn_signed_watched(sample, |_| ControlFlow::Continue(()))
    }

    /// As [`learn_signed`](Self::learn_signed), calling `watch` often. When it breaks, the search stops.
    pub fn learn_signed_watched(
        &self,
        sample: &Sample,
        watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Learned<SignedDnf> {
        self.learn_typed(sample, &[], true, &self.hold_out(&sample.into()), watch)
    }

    /// Says that the sample's variables were picked by their labels, and how many `columns` lost.
    /// A term must then beat the luck of those too.
    #[must_use]
    pub fn screened_out(self, columns: usize) -> Self {
        Self { screened_out: columns, ..self }
    }

    /// Learns from a sample whose variables test the columns of a table, as `attributes` say. It may
    /// move thresholds. `signed` allows negations. The bounds hold if the variables were chosen without the
    /// examples that `holdout` keeps back.
    ///
    /// # Panics
    /// If the attributes or the split are of another sample.
    pub fn learn_typed(
        &self,
        sample: &Sample,
        attributes: &[Attribute],
        signed: bool,
        holdout: &Holdout,
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Learned<SignedDnf> {
        let language = &self.language(sample, attributes, signed);
        Run::new(self, sample, language, holdout).learn_terms(&mut self.context(&mut watch))
    }

    /// Finds a small tree of AND, OR and k-of-n gates that fits `sample`, negating variables only where
    /// that pays. The limits on terms and on width do not apply.
    pub fn learn_tree(&self, sample: &Sample) -> Learned<Tree> {
        self.learn_typed_tree(sample, &[], true, &self.hold_out(&sample.into()), |_| {
            ControlFlow::Continue(())
        })
    }

    /// As [`learn_typed`](Self::learn_typed), for a [tree](Self::learn_tree).
    ///
    /// # Panics
    /// If the attributes or the split are of another sample.
    pub fn learn_typed_tree(
        &self,
        sample: &Sample,
        attributes: &[Attribute],
        signed: bool,
        holdout: &Holdout,
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Learned<Tree> {
        let language = &self.language(sample, attributes, signed);
        Run::new(self, sample, language, holdout).learn_gates(&mut self.context(&mut watch))
    }

    fn language<'a>(
        &self,
        sample: &Sample,
        attributes: &'a [Attribute],
        signed: bool,
    ) -> Language<'a> {
        let mut language = Language::new(sample.vars(), attributes, signed, self.max_width);
        language.screened_out = self.screened_out;
        language
    }

    fn context<'w>(&self, watch: &'w mut dyn FnMut(&Progress) -> ControlFlow<()>) -> Context<'w> {
        Context::new(Xoshiro256PlusPlus::seed_from_u64(self.seed), self.effort, watch)
    }
}
