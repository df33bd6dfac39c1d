//! What can be said of a formula once the search is over: the bounds and the verdict.

use mdnf_core::{Backend, BitColumn, Rows};
use mdnf_fourier::row_sums;

use crate::bound::Test;
use crate::holdout::Holdout;
use crate::part::Part;
use crate::{Ending, Fit};

/// Above this gap between the bound and the error seen, more rows are needed whatever the terms look like.
const LOOSE_BOUND: f64 = 0.1;
/// Rows are enough if the terms that may be missing hold under this share of the positives.
const NEGLIGIBLE: f64 = 0.02;

/// How far a learned formula can be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trust {
    /// A 95% upper bound on how often the formula disagrees with the label of a new row, if rows are
    /// independent draws from one distribution. docs/learner.md gives the proof.
    pub error_bound: f64,
    /// The same for the share of new positive rows that it misses.
    pub missed_bound: f64,
    /// The examples that were held out.
    pub held_out: u64,
    /// Those of them that the formula gets wrong, or got wrong before the search took them in.
    pub held_out_errors: u64,
    /// Whether rows repeat far more often than chance allows. The bounds then count each input once.
    pub are_copies: bool,
    /// How many terms are [weak](crate::Learned::weak).
    pub weak_terms: usize,
    /// A term that alone explains under this share of the positives could have gone unseen.
    pub rarest_seen: f64,
    /// About how many of the missed positives are more than wrong labels account for, or 0 if chance could.
    pub unexplained: u64,
    /// Whether more rows are needed.
    pub rows: Sufficiency,
}

/// Whether a sample had enough rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sufficiency {
    /// The rows list every possible input, so there is nothing more to see.
    Complete,
    /// The rows are a specification, and other inputs do not matter.
    Specified,
    /// No term is weak, and the terms that may be missing hold under 2% of the positives.
    Enough,
    /// Some terms are weak, or one that holds over 2% of the positives could have gone unseen.
    MoreWouldHelp,
    /// The formula does not hold up on unseen rows, or there are too few to tell.
    TooFew,
    /// There is no telling: the search was cut short, or more positives are missed than wrong labels
    /// account for.
    Unknown,
}

/// A formula's record on a sample.
pub(crate) struct Outcome<'a> {
    /// One example for each row, if the counts are weights.
    pub(crate) examples: &'a Part<'a>,
    pub(crate) fit: &'a Fit,
    pub(crate) predicted: &'a BitColumn,
    pub(crate) ending: Ending,
    pub(crate) weak_terms: usize,
    /// The nats that one more term would have to save.
    pub(crate) term_price: f64,
}

impl Trust {
    /// For a formula that fits rows which leave nothing to guess.
    pub(crate) fn certain(rows: Sufficiency) -> Self {
        Self {
            error_bound: 0.0,
            missed_bound: 0.0,
            held_out: 0,
            held_out_errors: 0,
            are_copies: false,
            weak_terms: 0,
            rarest_seen: 0.0,
            unexplained: 0,
            rows,
        }
    }

    /// `taken_in` marks the rows of the held-out examples that the search has seen.
    pub(crate) fn new(
        outcome: &Outcome,
        holdout: &Holdout,
        taken_in: &BitColumn,
        backend: Backend,
    ) -> Self {
        let Outcome { examples, fit, predicted, ending, weak_terms, .. } = *outcome;
        let labels = examples.sample.labels();
        let tested = || holdout.held.iter().copied().filter(|&row| !taken_in.get(row));
        let count = |wanted: &dyn Fn(bool, bool) -> bool| {
            tested().filter(|&row| wanted(labels.get(row), predicted.get(row))).count() as u64
        };
        let (held, trials, errors) = (
            holdout.held.len() as u64,
            count(&|_, _| true),
            count(&|label, predicted| label != predicted),
        );
        let test = Test { held, taken_in: held - trials };
        let error_bound = test.bound(errors, trials);
        let missed_bound =
            test.bound(count(&|label, predicted| label && !predicted), count(&|label, _| label));

        // Each input is held out once, however often it comes, so errors on common ones could hide.
        let seen = |errors, trials| match holdout.are_copies {
            true => Test { held, taken_in: 0 }.bound(errors, trials),
            false => 0.0,
        };
        let error_bound = error_bound.max(seen(fit.missed + fit.false_alarms, fit.examples));
        let missed_bound = missed_bound.max(seen(fit.missed, fit.positives));

        let (rarest_seen, unexplained) = (outcome.rarest_seen(), outcome.unexplained(backend));
        let rows = if ending == Ending::CutShort {
            Sufficiency::Unknown
        } else if error_bound - fit.error() > LOOSE_BOUND {
            Sufficiency::TooFew
        } else if ending == Ending::NoStructure
            || unexplained > 0.0
                && unexplained + (fit.missed as f64).sqrt() > NEGLIGIBLE * fit.positives as f64
            || outcome.is_mostly_unexplained()
        {
            Sufficiency::Unknown
        } else if weak_terms > 0 || rarest_seen > NEGLIGIBLE {
            Sufficiency::MoreWouldHelp
        } else {
            Sufficiency::Enough
        };
        Self {
            error_bound,
            missed_bound,
            held_out: held,
            held_out_errors: errors + test.taken_in,
            are_copies: holdout.are_copies,
            weak_terms,
            rarest_seen,
            unexplained: if unexplained.powi(2) > 4.0 * (fit.missed as f64 - unexplained) {
                unexplained.round() as u64
            } else {
                0
            },
            rows,
        }
    }
}

impl Outcome<'_> {
    fn covered(&self) -> f64 {
        (self.fit.positives - self.fit.missed + self.fit.false_alarms) as f64
    }

    fn uncovered(&self) -> f64 {
        self.fit.examples as f64 - self.covered()
    }

    fn is_mostly_unexplained(&self) -> bool {
        let Fit { examples, positives, missed, false_alarms, .. } = *self.fit;
        2 * (missed + false_alarms) > positives.min(examples - positives)
    }

    /// A term needs enough rows to pay its price among the missed positives, or one if there are none.
    /// This is the mean at which a Poisson count falls short of that one time in twenty.
    fn rarest_seen(&self) -> f64 {
        let Fit { positives, missed, .. } = *self.fit;
        let surprise = ((self.uncovered() + 1.0) / (missed as f64 + 0.5)).ln().max(f64::EPSILON);
        let spare = (self.term_price / surprise).floor().min(missed as f64);
        ((spare + 2.0 * spare.sqrt() + 3.0) / positives.max(1) as f64).min(1.0)
    }

    /// The missed positives beyond those that wrong labels account for.
    ///
    /// Wrong labels fall on all rows alike. So their rate is at most about that of the false alarms,
    /// and at most that of the misses in the rows with the fewest ones, where terms hold least often.
    fn unexplained(&self, backend: Backend) -> f64 {
        let (sample, missed, false_alarms) =
            (self.examples.sample, self.fit.missed as f64, self.fit.false_alarms as f64);
        if missed == 0.0 {
            return 0.0;
        }
        let uncovered = &self.examples.rows & &!self.predicted;
        let ones = row_sums(
            &Rows::from_marked(sample.inputs(), &uncovered, backend),
            &vec![1; sample.vars()],
            backend,
        );
        let mut by_ones = vec![[0.0; 2]; sample.vars() + 1];
        for (row, ones) in uncovered.ones().zip(ones) {
            by_ones[ones as usize][usize::from(sample.labels().get(row))] +=
                self.examples.count(row) as f64;
        }
        let [negatives, positives] = by_ones.into_iter().fold([0.0; 2], |sum, more| {
            match sum[0] + sum[1] < self.uncovered() / 2.0 {
                true => [sum[0] + more[0], sum[1] + more[1]],
                false => sum,
            }
        });
        let noise = (positives / (positives + negatives))
            .min((false_alarms + false_alarms.sqrt()) / self.covered().max(1.0));
        (missed - noise * self.uncovered()).max(0.0)
    }
}
