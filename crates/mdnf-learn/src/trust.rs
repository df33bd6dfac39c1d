use mdnf_core::{Backend, Sample};
use statrs::function::beta::inv_beta_reg;

use crate::truth_table::TruthTable;
use crate::{Ending, Fit, TermFit};

/// The chance that [`Trust::error_bound`] is too low.
const RISK: f64 = 0.05;
/// Above this bound, more rows are needed whatever the terms look like.
const LOOSE_BOUND: f64 = 0.1;

/// How far a learned formula can be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trust {
    /// A 95% upper bound on how often the formula disagrees with the label of a new example, if
    /// examples are independent draws from one distribution.
    ///
    /// It is the Clopper-Pearson bound of a first formula on held-out examples, plus the share of
    /// the sample on which the final formula differs from the first. docs/learner.md says which
    /// part of this is proved.
    pub error_bound: f64,
    /// The examples that were held out.
    pub held_out: u64,
    /// Those of them that the first formula got wrong.
    pub held_out_errors: u64,
    /// How many terms are [weak](TermFit::is_weak).
    pub weak_terms: usize,
    /// Whether more rows are needed.
    pub rows: Sufficiency,
}

/// Whether a sample had enough rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sufficiency {
    /// The rows list every possible input, so there is nothing more to see.
    Complete,
    /// Every term rests on several rows of its own, so a term that has not shown itself is unlikely.
    Enough,
    /// Some terms rest on few rows. They may be wrong, and others as rare may be missing.
    MoreWouldHelp,
    /// The formula does not hold up on unseen rows, or there are too few to tell.
    TooFew,
    /// There is no telling: the search was cut short, or so much is unexplained that it may be
    /// noise or a want of rows.
    Unknown,
}

/// The test of a first formula on examples that it had not seen.
#[derive(Clone, Copy)]
pub(crate) struct HeldOut {
    pub(crate) examples: u64,
    pub(crate) errors: u64,
    /// The examples of the whole sample on which the final formula differs from the first.
    pub(crate) changed: u64,
    /// How many formulas the tested one was picked from, by a look at these examples.
    pub(crate) rivals: u32,
}

impl HeldOut {
    /// For the better of the two constants, which every example tests.
    pub(crate) fn of_constant(fit: &Fit) -> Self {
        Self {
            examples: fit.examples,
            errors: fit.missed + fit.false_alarms,
            changed: 0,
            rivals: 2,
        }
    }
}

impl Trust {
    pub(crate) fn new(
        sample: &Sample,
        fit: &Fit,
        test: HeldOut,
        ending: Ending,
        backend: Backend,
    ) -> Self {
        let weak_terms = fit.terms.iter().copied().filter(TermFit::is_weak).count();
        let changed = test.changed as f64 / fit.examples.max(1) as f64;
        let mut error_bound =
            (upper_bound(test.errors, test.examples, RISK / f64::from(test.rivals)) + changed)
                .min(1.0);
        let fits = matches!(ending, Ending::Fitted | Ending::OneLabel);
        let rows = if fits && TruthTable::of(sample, backend).is_some() {
            error_bound = 0.0;
            Sufficiency::Complete
        } else if ending == Ending::CutShort {
            Sufficiency::Unknown
        } else if ending == Ending::NoStructure || error_bound - fit.error() > LOOSE_BOUND {
            Sufficiency::TooFew
        } else if 2 * (fit.missed + fit.false_alarms)
            > fit.positives.min(fit.examples - fit.positives)
        {
            // So much is unexplained that it may be noise, or terms that the rows are too few to show.
            Sufficiency::Unknown
        } else if weak_terms > 0 {
            Sufficiency::MoreWouldHelp
        } else {
            Sufficiency::Enough
        };
        Self {
            error_bound,
            held_out: test.examples,
            held_out_errors: test.errors,
            weak_terms,
            rows,
        }
    }

    /// For a formula that fits a sample that lists every input.
    pub(crate) fn complete(fit: &Fit) -> Self {
        let weak_terms = fit.terms.iter().copied().filter(TermFit::is_weak).count();
        Self {
            error_bound: 0.0,
            held_out: 0,
            held_out_errors: 0,
            weak_terms,
            rows: Sufficiency::Complete,
        }
    }
}

/// The Clopper-Pearson bound on a rate, which is too low with probability at most `risk`.
pub(crate) fn upper_bound(errors: u64, trials: u64, risk: f64) -> f64 {
    /// Past this the beta function loses accuracy, and Bernstein's bound is as good.
    const MOST_TRIALS: u64 = 1_000_000;
    let (errors_seen, trials_seen) = (errors as f64, trials as f64);
    if errors >= trials {
        1.0
    } else if errors == 0 {
        -(risk.ln() / trials_seen).exp_m1()
    } else if trials <= MOST_TRIALS {
        inv_beta_reg(errors_seen + 1.0, trials_seen - errors_seen, 1.0 - risk)
    } else {
        ((errors_seen + (-2.0 * errors_seen * risk.ln()).sqrt() - 2.0 * risk.ln()) / trials_seen)
            .min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_the_bound_so_few_errors_have_the_stated_chance() {
        for (errors, trials) in
            [(0, 300), (1, 300), (7, 20), (19, 20), (40, 100_000), (50, 2_000_000)]
        {
            let rate = upper_bound(errors, trials, RISK);
            let mut chance = (1.0 - rate).powf(trials as f64);
            let mut tail = chance;
            for seen in 0..errors {
                chance *= (trials - seen) as f64 / (seen + 1) as f64 * rate / (1.0 - rate);
                tail += chance;
            }
            let least = if trials > 1_000_000 { RISK / 100.0 } else { RISK - 1e-4 };
            assert!((least..RISK + 1e-4).contains(&tail), "{errors} of {trials}: {tail}");
        }
    }

    #[test]
    fn with_many_errors_the_bound_is_the_normal_one() {
        for trials in [30_000, 140_000, 1_000_000] {
            for rate in [0.05, 0.3, 0.5, 0.9] {
                let errors = (rate * trials as f64).round() as u64;
                let deviation = (rate * (1.0 - rate) / trials as f64).sqrt();
                let z = (upper_bound(errors, trials, RISK) - rate) / deviation;
                assert!((z - 1.645).abs() < 0.1, "{errors} of {trials}: {z}");
            }
        }
    }
}
