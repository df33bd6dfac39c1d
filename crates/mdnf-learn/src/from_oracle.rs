use std::ops::ControlFlow;

use mdnf_core::{Oracle, Sample};

use crate::bound::upper_bound;
use crate::paper::Accuracy;
use crate::{Ending, Fit, Learned, Learner, Progress, Sufficiency};

/// Examples in the first sample.
const FIRST_ROWS: usize = 128;
/// Each stage has this many times the examples of the last. Smaller steps waste fewer of them.
const GROWTH: f64 = 1.3;
/// Examples that are tested at a time, so that a bad formula is rejected after a few.
const TEST_BATCH: usize = 256;

/// What [`Learner::learn_from`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OracleRun {
    /// The last formula, and how it fits the examples that it was learned from. If its search was
    /// stopped before it caught up with the formula of the stage before, it is that one.
    pub learned: Learned,
    /// All examples drawn, those of the tests included.
    pub examples: u64,
    /// Whether the formula passed its test. With probability at least 1 − δ, a formula that passes
    /// has error at most ε. It is false if the examples ran out first, or the search was stopped.
    pub accurate: bool,
}

impl Learner {
    /// Learns to accuracy ε with confidence 1 − δ, drawing only as many examples as that takes.
    ///
    /// It learns from the examples so far and tests on fresh ones, which then join the sample.
    /// The sample is held in memory, and never has more than `max_examples` rows. The guarantee
    /// holds for any distribution of independent examples.
    pub fn learn_from(
        &self,
        oracle: &mut impl Oracle,
        accuracy: Accuracy,
        max_examples: usize,
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> OracleRun {
        let vars = oracle.vars();
        let mut sample = oracle.draw(FIRST_ROWS.min(max_examples));
        let mut risk = accuracy.delta();
        let mut earlier = None;
        for stage in 1_u32.. {
            let learned = self.learn_watched(&sample, &mut watch);
            let rows = sample.rows();
            if learned.ending == Ending::CutShort {
                let learned = best_so_far(learned, earlier, &sample);
                return OracleRun { learned, examples: rows as u64, accurate: false };
            }
            let mut parts = vec![sample];
            let mut drawn = rows;
            // The risks δ/(i(i+1)) add up to δ. A test may have a few errors, or luck would fail it.
            risk *= if stage == 1 { 0.5 } else { f64::from(stage - 1) / f64::from(stage + 1) };
            let test_rows = (-2.0 * risk.ln() / accuracy.epsilon()).ceil() as usize;
            let mut errors = 0;
            let may_pass =
                |errors| upper_bound(errors, test_rows as u64, risk.ln()) <= accuracy.epsilon();
            while may_pass(errors) && drawn - rows < test_rows {
                let wanted = TEST_BATCH.max((drawn - rows) / 4).min(test_rows - (drawn - rows));
                let batch = oracle.draw(wanted.min(max_examples - drawn));
                if batch.rows() == 0 {
                    break;
                }
                errors += (&learned.formula.evaluate_all(batch.inputs()) ^ batch.labels())
                    .count_ones() as u64;
                drawn += batch.rows();
                parts.push(batch);
            }
            let accurate = drawn - rows == test_rows && may_pass(errors);
            if accurate || drawn == rows {
                return OracleRun { learned, examples: drawn as u64, accurate };
            }
            parts.push(
                oracle.draw(
                    ((GROWTH * rows as f64) as usize).min(max_examples).saturating_sub(drawn),
                ),
            );
            earlier = Some(learned);
            sample = Sample::concat(vars, &parts).expect("drawn examples have no counts");
        }
        unreachable!("the sample cannot grow for ever")
    }
}

/// Each stage starts afresh, so one that was `stopped` may fit `sample` worse than the `earlier` one.
fn best_so_far(stopped: Learned, earlier: Option<Learned>, sample: &Sample) -> Learned {
    match earlier {
        Some(mut earlier)
            if Fit::measure(&earlier.formula, sample).error() < stopped.fit.error() =>
        {
            (earlier.ending, earlier.trust.rows) = (Ending::CutShort, Sufficiency::Unknown);
            earlier
        }
        _ => stopped,
    }
}
