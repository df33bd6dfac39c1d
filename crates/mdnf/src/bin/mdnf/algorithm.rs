//! The choice of learner in `mdnf learn`, and what each has to say about its result.

use std::io::BufReader;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use encoding_rs_io::DecodeReaderBytes;
use mdnf::io::{Dataset, open};
use mdnf::learn::paper::{
    self, Accuracy, Bias, Examples, Parameters, Shortfall, algorithm_a, find_bias, guess_parameters,
};
use mdnf::learn::{Calibrated, CalibratedRun, Sufficiency, Trust};
use mdnf::{Dnf, Ending, Fit, Learned, Learner, Progress, Sample, TermFit};
use serde_json::{Value, json};

use crate::console::Console;
use crate::files::{self, blame, input_name};
use crate::stop::Stop;
use crate::text::{counted, names_in, percent};

const CALIBRATED_DEGREE: usize = 3;

#[derive(Args)]
pub struct Choice {
    /// The learner
    #[arg(long, value_enum, default_value_t = Name::Auto)]
    algorithm: Name,
    /// For auto: scales how long the search goes on without finding anything [default: 1]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    effort: Option<f64>,
    /// For auto: stop the search after this long, as Ctrl-C does, and keep the best formula so far
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    time_limit: Option<f64>,
    /// The size of the sets that are scored [default: guessed for paper, 3 for calibrated]
    #[arg(long, value_name = "S", value_parser = value_parser!(u8).range(1..=16))]
    degree: Option<u8>,
    /// For paper: the error to stay within [default: 0.01]
    #[arg(long, value_name = "E")]
    epsilon: Option<f64>,
    /// For paper: the chance of missing that aim [default: 0.05]
    #[arg(long, value_name = "D")]
    delta: Option<f64>,
    /// For paper: the output of `mdnf check --json` [default: guess the parameters]
    #[arg(long, value_name = "FILE")]
    pub parameters: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Name {
    Auto,
    Paper,
    Calibrated,
}

/// A learner whose options have been checked.
pub enum Algorithm {
    Auto { learner: Learner, time_limit: Option<Duration> },
    Paper { parameters: Option<Checked>, degree: Option<usize>, accuracy: Accuracy },
    Calibrated { degree: usize },
}

/// The output of `mdnf check`.
pub struct Checked {
    file: String,
    /// The variables of the formula that was checked. A file written by hand need not say.
    vars: Option<usize>,
    parameters: Parameters,
}

/// What any learner found.
pub struct Found {
    pub formula: Dnf,
    pub fit: Fit,
    /// `None` if the formula errs and the learner does not know why.
    pub ending: Option<Ending>,
    /// Only the default learner holds examples out.
    pub trust: Option<Trust>,
    /// The learner's name and its own figures, for `--json`.
    pub details: Value,
    pub note: Option<String>,
    pub warnings: Vec<String>,
}

impl Choice {
    /// Checks the options, before the table in `data` is read.
    pub fn resolve(&self, data: &Path, seed: u64) -> Result<Algorithm> {
        let for_paper = [
            ("--epsilon", self.epsilon.is_some()),
            ("--delta", self.delta.is_some()),
            ("--parameters", self.parameters.is_some()),
        ];
        for (option, given) in for_paper {
            ensure!(!given || self.algorithm == Name::Paper, "{option} needs --algorithm paper");
        }
        for (option, value) in [("--effort", self.effort), ("--time-limit", self.time_limit)] {
            ensure!(
                value.is_none() || self.algorithm == Name::Auto,
                "{option} needs --algorithm auto"
            );
        }
        let degree = self.degree.map(usize::from);
        Ok(match self.algorithm {
            Name::Auto => {
                ensure!(degree.is_none(), "--degree needs --algorithm paper or calibrated");
                let learner = Learner::default().seed(seed).effort(self.effort.unwrap_or(1.0))?;
                Algorithm::Auto { learner, time_limit: self.time_limit.map(duration).transpose()? }
            }
            Name::Calibrated => {
                Algorithm::Calibrated { degree: degree.unwrap_or(CALIBRATED_DEGREE) }
            }
            Name::Paper => {
                let usual = Accuracy::default();
                let accuracy = Accuracy::new(
                    self.epsilon.unwrap_or(usual.epsilon()),
                    self.delta.unwrap_or(usual.delta()),
                )?;
                let read = |path| {
                    files::share_no_stdin(path, data)?;
                    read_parameters(path, degree)
                };
                let parameters = self.parameters.as_deref().map(read).transpose()?;
                Algorithm::Paper { parameters, degree, accuracy }
            }
        })
    }
}

impl Algorithm {
    pub fn learn(&self, data: &Dataset, console: Console) -> Result<Found> {
        let sample = &data.sample;
        let bar = console.bar("Learning", sample.labels().count_ones() as u64);
        let show = |done: u64, total: u64, message: &dyn Fn() -> String| {
            if !bar.is_hidden() {
                bar.set_length(total);
                bar.set_position(done);
                bar.set_message(message());
            }
            ControlFlow::Continue(())
        };
        let watch = |&Progress { terms, explained, positives, .. }: &Progress| {
            show(explained as u64, positives as u64, &|| counted(terms, "term"))
        };
        match *self {
            Self::Auto { ref learner, time_limit } => {
                let stop = Stop::after(time_limit)?;
                let watch = |now: &Progress| {
                    if stop.is_due() { ControlFlow::Break(()) } else { watch(now) }
                };
                let Learned { formula, fit, ending, trust, .. } =
                    learner.learn_watched(sample, watch);
                let (ending, trust, details) = (Some(ending), Some(trust), json!({"name": "auto"}));
                Ok(Found { formula, fit, ending, trust, details, note: None, warnings: Vec::new() })
            }
            Self::Calibrated { degree } => {
                Ok(calibrated(Calibrated::new(degree)?.learn(sample, watch)?, degree, sample))
            }
            Self::Paper { ref parameters, degree, accuracy } => {
                let parameters =
                    parameters.as_ref().map(|file| file.for_table(sample)).transpose()?;
                let mut examples = Examples::stored(sample)
                    .watched(|now| show(now.read, now.total, &|| now.step.to_string()));
                let (run, parameters, guesses) = match parameters {
                    Some(given) => (algorithm_a(&mut examples, &given, accuracy)?, given, None),
                    None => {
                        let passed = guess_parameters(&mut examples, degree, accuracy)?;
                        (passed.run, passed.parameters, Some(passed.guesses))
                    }
                };
                Ok(paper(run, parameters, guesses, accuracy, data))
            }
        }
    }
}

impl Checked {
    fn for_table(&self, sample: &Sample) -> Result<Parameters> {
        let (file, vars) = (&self.file, self.vars.unwrap_or(sample.vars()));
        let found = counted(sample.vars(), "variable");
        ensure!(vars == sample.vars(), "it has {found}, but {file} was made for {vars}");
        Ok(self.parameters)
    }
}

impl Found {
    /// Whether to cast doubt on a term. If the table lists every input, there is none.
    pub fn doubts(&self, term: &TermFit) -> bool {
        let is_sure = self.trust.is_some_and(|trust| trust.rows == Sufficiency::Complete);
        self.trust.is_some() && !is_sure && term.is_weak() && self.formula.as_constant().is_none()
    }

    fn measured(formula: Dnf, sample: &Sample) -> Self {
        let fit = Fit::measure(&formula, sample);
        let ending = (fit.error() == 0.0).then(|| match formula.as_constant() {
            Some(_) => Ending::OneLabel,
            None => Ending::Fitted,
        });
        Self {
            formula,
            fit,
            ending,
            trust: None,
            details: Value::Null,
            note: None,
            warnings: Vec::new(),
        }
    }
}

fn calibrated(run: CalibratedRun, degree: usize, sample: &Sample) -> Found {
    let details = json!({
        "name": "calibrated",
        "guaranteed": false,
        "degree": degree,
        "rounds": run.rounds,
        "hyperedges": run.hyperedges,
        "candidates": run.candidates,
    });
    let note = Some("the calibrated algorithm carries no guarantee".into());
    let misfit =
        "the formula does not fit every example; try another --degree, or --algorithm auto";
    let warnings = Vec::from_iter((!run.fits).then(|| misfit.into()));
    Found { details, note, warnings, ..Found::measured(run.formula, sample) }
}

fn paper(
    run: paper::Run,
    parameters: Parameters,
    guesses: Option<usize>,
    accuracy: Accuracy,
    data: &Dataset,
) -> Found {
    let found = Found::measured(run.formula, &data.sample);
    let (epsilon, delta) = (accuracy.epsilon(), accuracy.delta());
    let mut warnings = Vec::new();
    if let Some(Shortfall { needed, available }) = run.shortfall {
        let available = counted(available, "example");
        warnings
            .push(format!("too short for the guarantee: it has {available} and needs {needed}"));
    }
    if let Some(Bias { set, share }) = find_bias(&data.sample) {
        let names = names_in(&set, &data.schema.names);
        let event = match &names[..] {
            [first, second] => format!("{first:?} and {second:?} differ"),
            _ => format!("{:?} is 1", names[0]),
        };
        let share = percent(share);
        warnings.push(format!(
            "the guarantee needs uniform inputs, but {event} in {share} of the examples"
        ));
    }
    if found.fit.error() > epsilon {
        warnings.push(format!(
            "the error on this table is above epsilon = {epsilon}: the parameters may not hold \
             for its formula; try --algorithm auto"
        ));
    }
    let premise = match guesses {
        Some(_) => "the rows are independent and uniform",
        None => "the rows are independent and uniform, and the parameters hold",
    };
    let note = warnings.is_empty().then(|| {
        format!("if {premise}, the error is at most {epsilon} but for a chance of {delta}")
    });
    let details = json!({
        "name": "paper",
        "guaranteed": warnings.is_empty(),
        "degree": parameters.set_size,
        "alpha": parameters.alpha,
        "upsilon": parameters.upsilon,
        "gamma": parameters.gamma,
        "kappa": parameters.max_width,
        "guesses": guesses,
        "hyperedges": run.hypergraph.edge_count(),
        "candidates": run.candidates,
        "examples_needed": run.shortfall.map(|shortfall| shortfall.needed),
    });
    Found { details, note, warnings, ..found }
}

fn duration(seconds: f64) -> Result<Duration> {
    ensure!(seconds >= 0.0, "the time limit is {seconds}, expected 0 or more seconds");
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn read_parameters(path: &Path, degree: Option<usize>) -> Result<Checked> {
    const EXPECTED: &str = "expected the output of `mdnf check --json`";
    let file = input_name(path);
    let text = DecodeReaderBytes::new(open(path).map_err(blame(path))?);
    let object: Value = serde_json::from_reader(BufReader::new(text))
        .with_context(|| format!("{file}: {EXPECTED}"))?;
    let lacks = |key: &str, kind: &str| format!("{file}: {key:?} is not {kind}; {EXPECTED}");
    let number = |key| object[key].as_f64().with_context(|| lacks(key, "a number"));
    let count = |key| {
        let count = object[key].as_u64().and_then(|count| usize::try_from(count).ok());
        count.with_context(|| lacks(key, "a whole number"))
    };
    let set_size = count("degree")?;
    let degree = degree.unwrap_or(set_size);
    ensure!(degree == set_size, "{file}: its degree is {set_size}, but --degree is {degree}");
    let (alpha, upsilon) = (number("alpha")?, number("upsilon")?);
    let parameters =
        Parameters { set_size, alpha, upsilon, gamma: count("gamma")?, max_width: count("kappa")? };
    parameters.validate().with_context(|| file.clone())?;
    let vars = object.get("vars").map(|_| count("vars")).transpose()?;
    Ok(Checked { file, vars, parameters })
}
