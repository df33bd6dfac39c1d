//! The default learner's search. docs/learner.md explains it.

mod contrast;
mod field;
mod finish;
mod greedy;
mod guard;
mod holdout;
mod kin;
mod noise;
mod pace;
mod patience;
mod polish;
mod rounds;
mod subsample;
mod swaps;
mod visited;
mod walk;

use std::cell::LazyCell;
use std::ops::ControlFlow;

use mdnf_core::{Backend, Dnf, Sample, Term};
use mdnf_fourier::Coverage;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use self::guard::Guard;
pub(crate) use self::holdout::Holdout;
use self::rounds::Outcome;
use self::subsample::Subsample;
use crate::covering::{Cover, Pool, example_rows};
use crate::trust::{HeldOut, Trust};

use crate::{Ending, Fit, Learned, Learner, Progress, tolerant};

/// How far the search goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Depth {
    Full,
    /// For a table of every input, which leaves nothing to guess: covers every row, however long
    /// that makes the formula.
    Exhaustive,
    /// Takes the terms that come easily, and leaves the rest to the tolerant search.
    Glance,
    /// A shorter glance, for inputs that depend on each other, where walks lose their way.
    Peek,
}

impl Depth {
    fn is_brief(self) -> bool {
        matches!(self, Self::Glance | Self::Peek)
    }
}

/// A glance gets its full effort from this many rows on, where the tolerant search is slow too, and
/// in proportion below that.
const GLANCE_ROWS: f64 = (1 << 18) as f64;

/// What every step of a search shares.
struct Context<'a> {
    rng: Xoshiro256PlusPlus,
    effort: f64,
    depth: Depth,
    watch: &'a mut dyn FnMut(&Progress) -> ControlFlow<()>,
    /// Whether the search has failed once, and goes on with a few rows more.
    is_retry: bool,
    stopped: bool,
    /// Estimated cycles of counting so far: a measure of work that every machine agrees on.
    work: u64,
}

impl Context<'_> {
    /// Reports progress, and says whether the caller wants the search to end.
    fn should_stop(&mut self, cover: &Cover) -> bool {
        self.stopped = self.stopped || (self.watch)(&cover.progress()).is_break();
        self.stopped
    }
}

/// A formula for the rows that the search may see, and how it covers all rows.
struct Draft {
    formula: Dnf,
    coverage: Coverage,
    ending: Ending,
}

struct Search<'a> {
    sample: &'a Sample,
    backend: Backend,
    subsample: Subsample,
    guard: Guard<'a>,
    /// Whether the labels are plainly noisy, so that more of this search is in vain.
    is_noisy: bool,
    /// The nats of a quick formula that calls many labels wrong, or infinity.
    sketch: LazyCell<f64, Box<dyn FnOnce() -> f64 + 'a>>,
}

/// Learns without the held-out examples, tests on them, and then finishes with them.
pub(crate) fn learn(
    learner: &Learner,
    sample: &Sample,
    depth: Depth,
    watch: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
) -> Learned {
    let (backend, mut rng) = (learner.backend, Xoshiro256PlusPlus::seed_from_u64(learner.seed));
    let holdout = Holdout::draw(sample, &mut rng);
    let subsample = Subsample::new(holdout.visible.clone(), sample.vars(), &mut rng);
    let guard = Guard::new(|| holdout.unseen(sample, backend));
    let sketch = LazyCell::new(Box::new(|| tolerant::sketch(learner, sample)) as Box<_>);
    let mut search = Search { sample, backend, subsample, guard, is_noisy: false, sketch };
    let effort = match depth {
        Depth::Full | Depth::Exhaustive => learner.effort,
        Depth::Glance | Depth::Peek => {
            learner.effort * (sample.rows() as f64 / GLANCE_ROWS).min(1.0)
        }
    };
    let context =
        &mut Context { rng, effort, depth, watch, is_retry: false, stopped: false, work: 0 };

    let mut draft = search.fit(Vec::new(), context);
    let tested = draft.coverage.once.clone();
    let misfit = &tested ^ sample.labels();
    let errors = holdout.count_in(&misfit);
    search.subsample.reveal(example_rows(sample));
    search.guard.retire();
    match draft.ending {
        Ending::Fitted | Ending::Contradiction { .. } if errors > 0 => {
            search.subsample.take_in(&misfit);
            draft = search.fit(draft.formula.terms().to_vec(), context);
        }
        Ending::Noisy if errors > 0 && !search.is_noisy && !depth.is_brief() => {
            search.subsample.take_all();
            context.is_retry = true;
            draft = search.fit(draft.formula.terms().to_vec(), context);
        }
        _ => {}
    }
    match draft.ending {
        Ending::NoStructure => {
            let mostly_positive = 2 * sample.total_in(sample.labels()) > sample.total();
            draft = search.draft(Dnf::constant(sample.vars(), mostly_positive), draft.ending);
        }
        Ending::CutShort => {
            let holding = crate::paper::eliminate(draft.formula.terms().to_vec(), sample);
            draft = search.draft(holding, draft.ending);
        }
        _ => {}
    }

    let fit = Fit::from_coverage(&draft.coverage, sample);
    let changed = &tested ^ &draft.coverage.once;
    let held_out = match draft.ending {
        Ending::NoStructure => HeldOut::of_constant(&fit),
        _ => HeldOut {
            examples: holdout.len(),
            errors,
            changed: sample.total_in(&changed),
            rivals: 1,
        },
    };
    let trust = Trust::new(sample, &fit, held_out, draft.ending, backend);
    Learned { formula: draft.formula, fit, ending: draft.ending, trust }
}

impl Search<'_> {
    /// Searches the subsample, checks on every row, and takes in more until no eligible row is news.
    fn fit(&mut self, mut terms: Vec<Term>, context: &mut Context) -> Draft {
        loop {
            let pool = Pool::new(self.sample, self.subsample.rows(), self.backend);
            let mut cover = Cover::new(&pool, terms);
            let outcome =
                rounds::run(&mut cover, self.subsample.can_grow(), &mut self.guard, context);
            if outcome == Outcome::Noisy {
                self.is_noisy = true;
                return self.draft(cover.into_formula(), Ending::Noisy);
            }
            if let Outcome::WantsRows { factor } = outcome {
                self.subsample.grow(factor);
            }
            // Rows that no worthwhile term covers are guessed at only with all the evidence in.
            let is_hopeless = context.depth == Depth::Peek && finish::is_beyond_a_glance(&cover);
            let is_stuck = cover.open().count_ones() > 0 && !context.stopped && !is_hopeless;
            if outcome != Outcome::Done || is_stuck && self.subsample.take_all() {
                terms = cover.terms().to_vec();
                continue;
            }
            let copies = typical_count(self.sample);
            let ending = finish::run(&mut cover, copies, &mut self.guard, || *self.sketch, context);
            let draft = self.draft(cover.into_formula(), ending);
            if context.stopped
                || !self.subsample.take_in(&(&draft.coverage.once ^ self.sample.labels()))
            {
                return draft;
            }
            terms = draft.formula.terms().to_vec();
        }
    }

    fn draft(&self, formula: Dnf, ending: Ending) -> Draft {
        let sample = self.sample;
        let coverage = Coverage::new(
            formula.terms(),
            sample.inputs(),
            sample.labels(),
            sample.counts(),
            self.backend,
        );
        Draft { formula, coverage, ending }
    }
}

/// The geometric mean of the examples' row counts, which one huge count cannot carry away.
fn typical_count(sample: &Sample) -> f64 {
    let counts = || sample.counts().into_iter().flatten().filter(|&&count| count > 0);
    (counts().map(|&count| (count as f64).ln()).sum::<f64>() / counts().count().max(1) as f64).exp()
}
