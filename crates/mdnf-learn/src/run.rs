//! What a run of either search does: search the training examples, and test on the others.

use mdnf_core::{BitColumn, Sample};

use crate::contradiction::{find_conflict, find_contradiction};
use crate::part::Part;
use crate::search::{Context, Language, Problem};
use crate::trust::Outcome;
use crate::truth_table::TruthTable;
use crate::{Ending, Fit, Holdout, Learner, Sufficiency, Trust};

/// A table of every input is fitted exactly, at any length, up to so many variables.
const EXHAUSTIVE_VARS: usize = 16;

pub(crate) struct Run<'a> {
    pub(crate) learner: &'a Learner,
    pub(crate) sample: &'a Sample,
    pub(crate) language: &'a Language<'a>,
    holdout: &'a Holdout,
    /// If the sample lists every input, each with one label.
    pub(crate) table: Option<TruthTable>,
}

/// What is asked of a search.
pub(crate) struct Plan<'a> {
    pub(crate) problem: Problem<'a>,
    /// Whether every row should be fitted, even if two rows forbid that.
    wants_exact: bool,
    conflict: Option<Ending>,
}

/// How the result of a search does on the whole sample.
pub(crate) struct Tested<'a> {
    pub(crate) fit: &'a Fit,
    pub(crate) predicted: &'a BitColumn,
    /// The rows of the held-out examples that the search has seen.
    pub(crate) taken_in: &'a BitColumn,
    pub(crate) is_limited: bool,
    /// Whether nothing paid for itself.
    pub(crate) is_empty: bool,
    /// The nats that one more term would have to save.
    pub(crate) term_price: f64,
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        learner: &'a Learner,
        sample: &'a Sample,
        language: &'a Language,
        holdout: &'a Holdout,
    ) -> Self {
        let has_numbers = language.attributes.iter().any(|attribute| attribute.numbers.is_some());
        let table = TruthTable::of(sample, learner.backend)
            .filter(|table| table.is_consistent() && !has_numbers);
        Self { learner, sample, language, holdout, table }
    }

    /// Why no other rows matter, if none do.
    fn certainty(&self) -> Option<Sufficiency> {
        match &self.table {
            Some(_) => Some(Sufficiency::Complete),
            None => self.holdout.is_specification.then_some(Sufficiency::Specified),
        }
    }

    /// Labels that `are_right` are fitted exactly, as if the user had said so.
    pub(crate) fn plan(&self, has_limits: bool, are_right: bool) -> Plan<'a> {
        let Self { learner, sample, language, holdout, .. } = *self;
        let is_small_table =
            self.table.is_some() && language.signed && sample.vars() <= EXHAUSTIVE_VARS;
        let exact = learner.exact
            || are_right
            || (is_small_table || holdout.is_specification) && !has_limits;
        let conflict =
            exact.then(|| find_conflict(sample, language.attributes, learner.backend)).flatten();
        let problem = Problem {
            language,
            is_specified: exact && self.certainty().is_some(),
            is_clean: false,
            are_independent: !holdout.are_copies && !sample.counts_are_weights(),
            max_terms: learner.max_terms,
            exact: exact && conflict.is_none(),
            backend: learner.backend,
        };
        Plan { problem, wants_exact: exact, conflict }
    }

    /// Searches the training examples. Where the labels are right, a held-out example that is misfit
    /// shows something to mend, so it is taken in and the search goes on. Also gives the rows of those.
    pub(crate) fn take_in<Found>(
        &self,
        plan: &Plan,
        context: &mut Context,
        predicted: impl Fn(&Found) -> &BitColumn,
        mut search: impl FnMut(&Part, Option<Found>, &mut Context) -> Found,
    ) -> (Found, BitColumn) {
        let Self { sample, holdout, .. } = *self;
        let mut training =
            if plan.problem.is_specified { Part::whole(sample) } else { holdout.training(sample) };
        let (mut found, mut taken_in) =
            (search(&training, None, context), BitColumn::zeros(sample.rows()));
        while !context.stopped && training.total_in(&(predicted(&found) ^ sample.labels())) == 0 {
            let misfit = &(predicted(&found) ^ sample.labels()) & &!&training.rows;
            let wrong = Vec::from_iter(holdout.held.iter().copied().filter(|&row| misfit.get(row)));
            if wrong.is_empty() {
                break;
            }
            for row in wrong {
                training.set(row, sample.count(row));
                taken_in.set(row, true);
            }
            found = search(&training, Some(found), context);
        }
        (found, taken_in)
    }

    /// Clears `weak` if the rows leave nothing to guess.
    pub(crate) fn judge(
        &self,
        plan: &Plan,
        tested: &Tested,
        weak: &mut [bool],
        stopped: bool,
    ) -> (Ending, Trust) {
        let Tested { fit, predicted, taken_in, term_price, .. } = *tested;
        let ending = match stopped {
            true => Ending::CutShort,
            false => plan.conflict.unwrap_or_else(|| self.ending(tested, plan.wants_exact)),
        };
        let certainty = self.certainty();
        if let Some(rows) =
            certainty.filter(|_| fit.error() == 0.0 || self.holdout.is_specification)
        {
            weak.fill(false);
            let missed_bound = fit.missed as f64 / fit.positives.max(1) as f64;
            return (
                ending,
                Trust { error_bound: fit.error(), missed_bound, ..Trust::certain(rows) },
            );
        }
        let (examples, weak_terms) =
            (&Part::examples(self.sample), weak.iter().filter(|&&is_weak| is_weak).count());
        let outcome = Outcome { examples, fit, predicted, ending, weak_terms, term_price };
        let trust = Trust::new(&outcome, self.holdout, taken_in, self.learner.backend);
        (ending, Trust { rows: certainty.filter(|_| !stopped).unwrap_or(trust.rows), ..trust })
    }

    fn ending(
        &self,
        Tested { fit, predicted, is_limited, is_empty, .. }: &Tested,
        exact: bool,
    ) -> Ending {
        let (sample, Language { attributes, signed, .. }) = (self.sample, self.language);
        if fit.error() == 0.0 {
            if (1..fit.examples).contains(&fit.positives) {
                Ending::Fitted
            } else {
                Ending::OneLabel
            }
        } else if *is_limited {
            Ending::Limited
        } else if let Some(ending) = (!signed)
            .then(|| find_contradiction(sample, attributes, &(*predicted ^ sample.labels()), exact))
            .flatten()
        {
            ending
        } else if *is_empty {
            Ending::NoStructure
        } else {
            Ending::Noisy
        }
    }

    /// If the counts are weights, the share of the weight that is not `predicted`.
    pub(crate) fn weighted_error(&self, predicted: &BitColumn) -> Option<f64> {
        let sample = self.sample;
        let share = || {
            sample.total_in(&(predicted ^ sample.labels())) as f64 / sample.total().max(1) as f64
        };
        sample.counts_are_weights().then(share)
    }
}
