//! The choice of learner in `mdnf learn`, and what each has to say about its result.

use std::io::BufReader;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use encoding_rs_io::DecodeReaderBytes;
use mdnf::io::open;
use mdnf::learn::paper::{
    self, Accuracy, Bias, Examples, Parameters, Shortfall, algorithm_a, find_bias, guess_parameters,
};
use mdnf::learn::{Calibrated, CalibratedRun, Sufficiency, Trust};
use mdnf::table::{Classes, Encoding, Note, Rule};
use mdnf::{
    CrossValidation, Dnf, Ending, Fit, Fitted, Fitter, Learned, Learner, Model, Progress, Sample,
    SignedDnf, Table, TermFit, named_model,
};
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
    /// The label that the formula describes [default: 1, true or yes, else the simpler class]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Forbid negations
    #[arg(long)]
    monotone: bool,
    /// For auto: the most terms in the formula
    #[arg(long, value_name = "T", value_parser = value_parser!(u32).range(1..))]
    max_terms: Option<u32>,
    /// For auto: the most conditions in a term
    #[arg(long, value_name = "K", value_parser = value_parser!(u32).range(1..))]
    max_width: Option<u32>,
    /// For auto: also report accuracy and size by K-fold cross-validation
    #[arg(long, value_name = "K", value_parser = value_parser!(u32).range(2..))]
    cv: Option<u32>,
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
    Auto { fitter: Fitter, time_limit: Option<Duration>, folds: Option<usize>, seed: u64 },
    Published { method: Method, positive: Option<String> },
}

/// The paper's learners, which never negate.
pub enum Method {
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
    pub model: Model,
    /// The model's rules over bit columns, which are the table's own if it is of zeros and ones.
    pub formula: SignedDnf,
    /// Whether neither the user nor the labels said which class is positive.
    pub chose_class: bool,
    pub column_notes: Vec<Note>,
    pub cross_validation: Option<CrossValidation>,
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
        let for_auto = [
            ("--effort", self.effort.is_some()),
            ("--time-limit", self.time_limit.is_some()),
            ("--max-terms", self.max_terms.is_some()),
            ("--max-width", self.max_width.is_some()),
            ("--cv", self.cv.is_some()),
        ];
        for (option, given) in for_auto {
            ensure!(!given || self.algorithm == Name::Auto, "{option} needs --algorithm auto");
        }
        let published = |method| Algorithm::Published { method, positive: self.positive.clone() };
        let degree = self.degree.map(usize::from);
        Ok(match self.algorithm {
            Name::Auto => {
                ensure!(degree.is_none(), "--degree needs --algorithm paper or calibrated");
                let mut learner =
                    Learner::default().seed(seed).effort(self.effort.unwrap_or(1.0))?;
                if let Some(most) = self.max_terms {
                    learner = learner.max_terms(most as usize);
                }
                if let Some(most) = self.max_width {
                    learner = learner.max_width(most as usize);
                }
                Algorithm::Auto {
                    fitter: Fitter {
                        learner,
                        positive: self.positive.clone(),
                        monotone: self.monotone,
                    },
                    time_limit: self.time_limit.map(duration).transpose()?,
                    folds: self.cv.map(|folds| folds as usize),
                    seed,
                }
            }
            Name::Calibrated => {
                published(Method::Calibrated { degree: degree.unwrap_or(CALIBRATED_DEGREE) })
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
                published(Method::Paper { parameters, degree, accuracy })
            }
        })
    }
}

impl Algorithm {
    pub fn learn(&self, table: &Table, console: Console) -> Result<Found> {
        let bar = console.bar("Learning", table.rows() as u64);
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
        let (method, positive) = match *self {
            Self::Published { ref method, ref positive } => (method, positive.as_deref()),
            Self::Auto { ref fitter, time_limit, folds, seed } => {
                folds.map(|folds| CrossValidation::check(folds, table)).transpose()?;
                let stop = Stop::after(time_limit)?;
                let watch = |now: &Progress| {
                    if stop.is_due() { ControlFlow::Break(()) } else { watch(now) }
                };
                let fitted = fitter.fit_watched(table, watch)?;
                let validate = |folds| fitter.cross_validate(table, folds, seed, watch);
                return Ok(auto(fitted, folds.map(validate).transpose()?));
            }
        };
        let mut choices = Classes::choices(table, positive)?;
        let chose_class = choices.len() > 1;
        let encoding = Encoding::new(table, choices.remove(0), true)?;
        let sample = encoding.sample();
        let found = match *method {
            Method::Calibrated { degree } => {
                calibrated(Calibrated::new(degree)?.learn(sample, watch)?, degree, &encoding)
            }
            Method::Paper { ref parameters, degree, accuracy } => {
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
                paper(run, parameters, guesses, accuracy, &encoding)
            }
        };
        Ok(Found { chose_class, ..found })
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
    pub fn doubts(&self, rule: &Rule) -> bool {
        let is_sure = self.trust.is_some_and(|trust| trust.rows == Sufficiency::Complete);
        let is_weak = rule.evidence.unique < TermFit::STRONG;
        self.trust.is_some() && !is_sure && is_weak && self.model.as_constant().is_none()
    }

    fn measured(formula: Dnf, encoding: &Encoding) -> Self {
        let fit = Fit::measure(&formula, encoding.sample());
        let ending = (fit.error() == 0.0).then(|| match formula.as_constant() {
            Some(_) => Ending::OneLabel,
            None => Ending::Fitted,
        });
        let formula = formula.into();
        Self {
            model: named_model(encoding, &formula, &fit),
            formula,
            chose_class: false,
            column_notes: encoding.notes().into(),
            cross_validation: None,
            fit,
            ending,
            trust: None,
            details: Value::Null,
            note: None,
            warnings: Vec::new(),
        }
    }
}

fn auto(fitted: Fitted, cross_validation: Option<CrossValidation>) -> Found {
    let Fitted { model, learned, chose_class, notes, .. } = fitted;
    let Learned { formula, fit, ending, trust, .. } = learned;
    let is_cut_short = cross_validation
        .iter()
        .flat_map(|run| &run.folds)
        .any(|fold| fold.ending == Ending::CutShort);
    let warning = "the cross-validation was cut short, so its accuracy may be too low";
    Found {
        model,
        formula,
        chose_class,
        column_notes: notes,
        cross_validation,
        fit,
        ending: Some(ending),
        trust: Some(trust),
        details: json!({"name": "auto"}),
        note: None,
        warnings: Vec::from_iter(is_cut_short.then(|| warning.into())),
    }
}

fn calibrated(run: CalibratedRun, degree: usize, encoding: &Encoding) -> Found {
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
    Found { details, note, warnings, ..Found::measured(run.formula, encoding) }
}

fn paper(
    run: paper::Run,
    parameters: Parameters,
    guesses: Option<usize>,
    accuracy: Accuracy,
    encoding: &Encoding,
) -> Found {
    let found = Found::measured(run.formula, encoding);
    let (epsilon, delta) = (accuracy.epsilon(), accuracy.delta());
    let mut warnings = Vec::new();
    if let Some(Shortfall { needed, available }) = run.shortfall {
        let available = counted(available, "example");
        warnings
            .push(format!("too short for the guarantee: it has {available} and needs {needed}"));
    }
    if let Some(Bias { set, share }) = find_bias(encoding.sample()) {
        let names = names_in(&set, &encoding.names());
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
