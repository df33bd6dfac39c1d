//! The options that choose a learner and tune it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use mdnf::learn::paper::Accuracy;
use mdnf::{Fitter, Learner};

use super::parameter_file::ParameterFile;
use super::{Algorithm, Method};
use crate::files;

/// The default `--degree` of `calibrated`: the one at which docs/calibrated.md measures it.
const CALIBRATED_DEGREE: usize = 3;

#[derive(Args)]
pub struct Choice {
    /// The learner
    #[arg(long, value_enum, default_value_t = Name::Auto)]
    algorithm: Name,
    /// The label that the formula describes [default: 1, true or yes, else the simpler class]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    positive: Option<String>,
    /// For auto: find a tree of AND, OR and k-of-n gates, and with it the cut sets that no row shows alone
    #[arg(long, conflicts_with_all = ["max_terms", "max_width"])]
    tree: bool,
    /// Forbid negations
    #[arg(long)]
    monotone: bool,
    /// For auto: the labels are right, so fit every row
    #[arg(long, conflicts_with_all = ["max_terms", "max_width"])]
    exact: bool,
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
            ("--tree", self.tree),
            ("--exact", self.exact),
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
                let mut learner = Learner::default()
                    .seed(seed)
                    .exact(self.exact)
                    .effort(self.effort.unwrap_or(1.0))?;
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
                    tree: self.tree,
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
                    ParameterFile::read(path, degree)
                };
                let parameters = self.parameters.as_deref().map(read).transpose()?;
                published(Method::Paper { parameters, degree, accuracy })
            }
        })
    }
}

fn duration(seconds: f64) -> Result<Duration> {
    ensure!(seconds >= 0.0, "the time limit is {seconds}, expected 0 or more seconds");
    Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}
