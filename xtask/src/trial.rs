//! One target, learned and judged against the truth. Every study is made of these.

use std::cell::Cell;
use std::fmt;
use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::Result;
use mdnf::learn::Calibrated;
use mdnf::learn::paper::{Accuracy, Examples, algorithm_a, guess_parameters};
use mdnf::random::{Conditions, Disagreement, ExampleOracle, with_random_signs};
use mdnf::{Comparison, Dnf, Learner, Oracle, SignedDnf, theorem_parameters};

/// The most cells of one sample, which is held in memory at a bit each.
pub const CELL_LIMIT: usize = 1 << 35;
pub const OUT_OF_TIME: &str = "the time limit passed";
const CALIBRATED_STREAM: u64 = 1_000_000_000;
/// The fresh rows on which the error under biased inputs is measured.
const BIASED_TEST_ROWS: usize = 1 << 22;

/// A learner with its options. The accuracy of `Auto` counts only on an oracle.
pub enum Method {
    Auto {
        learner: Learner,
        accuracy: Accuracy,
    },
    Calibrated {
        degree: usize,
    },
    /// With `is_told` and a degree, Algorithm A gets its parameters from a check of the target.
    Paper {
        degree: Option<usize>,
        is_told: bool,
        accuracy: Accuracy,
    },
}

impl Method {
    pub fn auto(learner: Learner) -> Self {
        Self::Auto { learner, accuracy: Accuracy::default() }
    }
}

/// How the examples depart from the paper's setting.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Departure {
    pub signed: bool,
    pub bias: Option<f64>,
    pub noise: Option<f64>,
}

/// What came of one target.
pub struct Trial {
    target: SignedDnf,
    found: SignedDnf,
    bias: Option<f64>,
    seed: u64,
    pub error_bound: Option<f64>,
    /// What the learner ran out of.
    pub warning: Option<String>,
    pub examples: u64,
    pub seconds: f64,
}

impl Trial {
    /// Without `rows`, the learner draws from the oracle, and the time includes the drawing.
    pub fn run(target: &Dnf, rows: Option<usize>, method: &Method, seed: u64) -> Result<Self> {
        Self::run_with(target, rows, method, Departure::default(), None, seed)
    }

    /// Under any departure, the default learner is free to negate, as it is in `mdnf learn`.
    pub fn run_with(
        plain: &Dnf,
        rows: Option<usize>,
        method: &Method,
        departure: Departure,
        time_limit: Option<f64>,
        seed: u64,
    ) -> Result<Self> {
        let Departure { signed, bias, noise } = departure;
        let target = if signed { with_random_signs(plain, seed) } else { plain.clone().into() };
        let target = target.reduce();
        let oracle = ExampleOracle::new(target.clone(), seed).with_bias(bias.unwrap_or(0.5))?;
        let mut oracle = oracle.with_noise(noise.unwrap_or(0.0))?;
        let sample = rows.map(|rows| oracle.draw(rows));
        let parameters = match *method {
            Method::Paper { degree: Some(degree), is_told: true, .. } => {
                Some(theorem_parameters(&Conditions::check(&plain.reduce(), degree, seed)?))
            }
            _ => None,
        };
        let (mut error_bound, mut warning) = (None, None);
        let (start, is_late) = (Instant::now(), Cell::new(false));
        let watch = |_: &_| {
            is_late.set(time_limit.is_some_and(|limit| start.elapsed().as_secs_f64() > limit));
            if is_late.get() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let found = match *method {
            Method::Auto { ref learner, .. }
                if sample.is_some() && departure != Departure::default() =>
            {
                let learned =
                    learner.learn_signed_watched(sample.as_ref().expect("the guard saw it"), watch);
                error_bound = Some(learned.trust.error_bound);
                learned.formula
            }
            Method::Auto { ref learner, accuracy } => {
                let learned = match &sample {
                    Some(sample) => learner.learn_watched(sample, watch),
                    None => {
                        let most = CELL_LIMIT / (target.vars() + 1);
                        let run = learner.learn_from(&mut oracle, accuracy, most, watch);
                        warning = (!run.accurate).then(|| "the examples ran out".into());
                        run.learned
                    }
                };
                error_bound = Some(learned.trust.error_bound);
                learned.formula.into()
            }
            Method::Calibrated { degree } => {
                let learner = Calibrated::new(degree)?;
                let run = match &sample {
                    Some(sample) => learner.learn(sample, watch),
                    None => learner.learn_from(&mut oracle, CALIBRATED_STREAM, watch),
                };
                run?.formula.into()
            }
            Method::Paper { degree, accuracy, .. } => {
                let mut examples = match &sample {
                    Some(sample) => Examples::stored(sample),
                    None => Examples::stream(&mut oracle),
                };
                let run = match parameters {
                    Some(parameters) => algorithm_a(&mut examples, &parameters, accuracy)?,
                    None => guess_parameters(&mut examples, degree, accuracy)?.run,
                };
                warning =
                    run.shortfall.map(|short| format!("the guarantee needs {} rows", short.needed));
                run.formula.into()
            }
        };
        let seconds = start.elapsed().as_secs_f64();
        let warning = is_late.get().then(|| OUT_OF_TIME.into()).or(warning);
        Ok(Self {
            target,
            found,
            bias,
            seed,
            error_bound,
            warning,
            examples: oracle.drawn(),
            seconds,
        })
    }

    pub fn terms(&self) -> Comparison {
        self.target.compare(&self.found)
    }

    /// The true error: exact, or measured on millions of fresh rows.
    pub fn error(&self) -> f64 {
        let Some(bias) = self.bias.filter(|_| !self.terms().is_exact()) else {
            return Disagreement::between_signed(&self.target, &self.found, !self.seed).rate();
        };
        let oracle = ExampleOracle::new(self.target.clone(), !self.seed).with_bias(bias);
        let mut oracle = oracle.expect("the trial ran with this bias");
        let batches = 64;
        let wrong = (0..batches).map(|_| {
            let fresh = oracle.draw(BIASED_TEST_ROWS / batches);
            (&self.found.evaluate_all(fresh.inputs()) ^ fresh.labels()).count_ones()
        });
        wrong.sum::<usize>() as f64 / BIASED_TEST_ROWS as f64
    }
}

/// The median and the greatest of some figures.
pub struct Spread {
    pub median: f64,
    pub worst: f64,
}

impl Spread {
    /// There must be at least one figure.
    pub fn of(figures: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted = Vec::from_iter(figures);
        sorted.sort_by(f64::total_cmp);
        let last = sorted.len() - 1;
        Self { median: sorted[last / 2].midpoint(sorted[last.div_ceil(2)]), worst: sorted[last] }
    }
}

/// Two columns of a table.
impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:>10.4}{:>10.4}", self.median, self.worst)
    }
}
