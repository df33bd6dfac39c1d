//! The default learner's search. docs/learner.md explains it.

mod beam;
mod contrast;
mod field;
mod greedy;
mod rounds;
mod subsample;

use std::ops::ControlFlow;

use mdnf_core::Sample;
use mdnf_fourier::Coverage;
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use self::rounds::Outcome;
use self::subsample::Subsample;
use crate::covering::{Cover, Pool};

use crate::{Ending, Fit, Learned, Learner, Progress};

/// What every step of a search shares.
struct Context<'a> {
    rng: Xoshiro256PlusPlus,
    watch: &'a mut dyn FnMut(&Progress) -> ControlFlow<()>,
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

/// Learns from a subsample, checks on every row, and takes in more rows until nothing is misfit.
pub(crate) fn learn(
    learner: &Learner,
    sample: &Sample,
    watch: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
) -> Learned {
    let rng = Xoshiro256PlusPlus::seed_from_u64(learner.seed);
    let mut context = Context { rng, watch, stopped: false, work: 0 };
    let mut subsample = Subsample::new(sample, &mut context.rng);
    let mut terms = Vec::new();
    loop {
        let pool = Pool::new(sample, subsample.rows(), learner.backend);
        let mut cover = Cover::new(&pool, terms);
        let outcome = rounds::run(&mut cover, subsample.can_grow(), &mut context);
        if outcome == Outcome::WantsRows {
            terms = cover.terms().to_vec();
            subsample.grow();
            continue;
        }
        let contradiction = greedy::cover_rest(&mut cover, &mut context);
        cover.drop_redundant();
        let formula = cover.into_formula();
        let coverage = Coverage::new(
            formula.terms(),
            sample.inputs(),
            sample.labels(),
            sample.counts(),
            learner.backend,
        );
        if context.stopped || !subsample.take_in(&(&coverage.once ^ sample.labels())) {
            let fit = Fit::from_coverage(&coverage, sample);
            let ending = match contradiction {
                _ if fit.missed + fit.false_alarms == 0 => Ending::Fitted,
                Some(contradiction) if !context.stopped => contradiction,
                _ => Ending::CutShort,
            };
            return Learned { formula, fit, ending };
        }
        terms = formula.terms().to_vec();
    }
}
