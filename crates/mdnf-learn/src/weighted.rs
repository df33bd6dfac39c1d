//! Samples whose counts are weights: they say how much a row matters, not how often it was seen.

use mdnf_core::{Sample, SignedDnf};

use crate::tolerant::{self, Form};
use crate::{Ending, Fit, Learned, Learner};

/// Lets `learn` weigh the evidence with each row taken once, and then fits its formula to the weights.
///
/// The trust is that of the unweighted rows, with the rows that the second step breaks added.
pub(crate) fn learn(
    learner: &Learner,
    sample: &Sample,
    form: Form,
    learn: impl FnOnce(&Sample) -> Learned<SignedDnf>,
) -> Learned<SignedDnf> {
    let mut rows = Sample::new(sample.inputs().clone(), sample.labels().clone())
        .expect("the rows are the sample's");
    if let Some(weights) = sample.counts().filter(|weights| weights.contains(&0)) {
        rows = rows
            .with_counts(weights.iter().map(|&weight| weight.min(1)).collect())
            .expect("there is one for each row");
    }
    let mut learned = learn(&rows);
    if !matches!(learned.ending, Ending::Fitted | Ending::OneLabel | Ending::CutShort) {
        let mean_weight = sample.total() as f64 / rows.total() as f64;
        let formula =
            tolerant::reweigh(learner, sample, form, learned.formula.terms(), mean_weight);
        let [before, after] =
            [&learned.formula, &formula].map(|formula| formula.evaluate_all(sample.inputs()));
        let broken = rows.total_in(&(&(&before ^ &after) & &(&after ^ sample.labels())));
        learned.trust.error_bound =
            (learned.trust.error_bound + broken as f64 / rows.total() as f64).min(1.0);
        learned.trust.weak_terms =
            Fit::measure_signed(&formula, &rows).terms.iter().filter(|term| term.is_weak()).count();
        if learned.ending == Ending::NoStructure && formula.literals() > 0 {
            learned.ending = Ending::Noisy;
        }
        learned.formula = formula;
    }
    Learned { fit: Fit::measure_signed(&learned.formula, sample), ..learned }
}
