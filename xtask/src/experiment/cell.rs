//! The parameters of one trial.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use itertools::Itertools;
use mdnf::learn::Calibrated;
use mdnf::learn::paper::{Accuracy, set_size_for};
use mdnf::random::{ExampleOracle, MixedDnf, RandomDnf, RandomTree, family};
use mdnf::{Dnf, Learner};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::trial::{CELL_LIMIT, Departure, Method};

const CALIBRATED_DEGREE: usize = 3;

/// One trial.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    #[serde(flatten)]
    pub cell: Cell,
    pub seed: u64,
}

impl Job {
    /// Equal only for trials that must have the same outcome.
    pub fn key(&self) -> String {
        serde_json::to_string(self).expect("the fields are plain")
    }
}

/// All of a trial's parameters but its seed. [`Sweep`](super::Sweep) describes them.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub probe: Probe,
    pub family: Family,
    pub vars: usize,
    pub terms: usize,
    pub width: Widths,
    pub reads: Option<usize>,
    pub algorithm: Option<Algorithm>,
    pub rows: Option<usize>,
    pub noise: Option<f64>,
    pub bias: Option<f64>,
    pub signed: bool,
    pub degree: Option<usize>,
    pub epsilon: Option<f64>,
    pub delta: Option<f64>,
    pub parameters: bool,
    pub effort: Option<f64>,
    pub time_limit: Option<f64>,
}

/// What a trial measures.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Probe {
    #[default]
    Learn,
    Floor,
    RowsNeeded,
    Scores,
    Conditions,
    Balance,
    /// The search for gates on a random tree.
    TreeByGates,
    /// The search for terms on the same.
    TreeByTerms,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    #[default]
    Random,
    Tribes,
    Grid,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    Auto,
    Paper,
    Calibrated,
}

impl Cell {
    /// Random formulas at the paper's width.
    pub fn random(probe: Probe, vars: usize, terms: usize) -> Self {
        Self { probe, vars, terms, width: Widths::balanced(terms), ..Self::default() }
    }

    /// Another measurement of the same targets.
    pub fn probing(&self, probe: Probe) -> Self {
        let Self { family, vars, terms, reads, .. } = *self;
        Self { probe, family, vars, terms, reads, width: self.width.clone(), ..Self::default() }
    }

    pub fn jobs(&self, seeds: impl IntoIterator<Item = u64>) -> Vec<Job> {
        seeds.into_iter().map(|seed| Job { cell: self.clone(), seed }).collect()
    }

    /// Fails if no seed could run.
    pub fn check(&self) -> Result<()> {
        if matches!(self.probe, Probe::TreeByGates | Probe::TreeByTerms) {
            return Ok(RandomTree::new(self.vars).draw(0).map(drop)?);
        }
        let (vars, rows) = (self.vars, self.rows.unwrap_or(1));
        let least = self.width.0.iter().fold(self.terms.min(rows), |least, &k| least.min(k));
        ensure!(least > 0, "terms, width and rows must be at least 1");
        self.target(0)?;
        ensure!(
            rows.saturating_mul(vars + 1) <= CELL_LIMIT,
            "{rows} rows of {vars} variables are more than the limit of {CELL_LIMIT} cells"
        );
        let oracle = ExampleOracle::new(Dnf::constant(1, true), 0);
        oracle.with_bias(self.bias.unwrap_or(0.5))?.with_noise(self.noise.unwrap_or(0.0))?;
        ensure!(
            self.time_limit.is_none_or(|s| s.is_normal() && s > 0.0),
            "time_limit must be a positive number"
        );
        ensure!(
            self.time_limit.is_none() || self.algorithm != Some(Algorithm::Paper),
            "algorithm paper takes no time_limit; rows limits it"
        );
        ensure!(
            !self.signed || (self.algorithm == Some(Algorithm::Auto) && self.rows.is_some()),
            "signed needs algorithm auto, without epsilon or delta"
        );
        if let Method::Calibrated { degree } | Method::Paper { degree: Some(degree), .. } =
            self.method()?
        {
            Calibrated::new(degree)?;
            ensure!(degree <= vars, "the degree is {degree}, but there are only {vars} variables");
        }
        Ok(())
    }

    pub fn target(&self, seed: u64) -> Result<Dnf> {
        let Self { vars, terms, .. } = *self;
        Ok(match (self.family, self.reads, &self.width.0[..]) {
            (Family::Random, None, widths) => MixedDnf::new(vars, terms, widths)?.draw(seed),
            (Family::Random, Some(reads), &[width]) => {
                family::read_k(vars, terms, width, reads, seed)?
            }
            (Family::Tribes, None, &[width]) => family::tribes(vars, terms, width)?,
            (Family::Grid, None, &[side]) => {
                ensure!(
                    terms == side.saturating_mul(2),
                    "a grid has twice as many terms as its width"
                );
                family::grid(vars, side)?
            }
            (_, _, [_]) => anyhow::bail!("reads needs family random"),
            _ => anyhow::bail!("mixed widths need family random, without reads"),
        })
    }

    pub fn accuracy(&self) -> Result<Accuracy> {
        let usual = Accuracy::default();
        let epsilon = self.epsilon.unwrap_or(usual.epsilon());
        Ok(Accuracy::new(epsilon, self.delta.unwrap_or(usual.delta()))?)
    }

    pub fn method(&self) -> Result<Method> {
        let (accuracy, is_told) = (self.accuracy()?, self.parameters);
        Ok(match self.algorithm.unwrap_or(Algorithm::Auto) {
            Algorithm::Auto => {
                let learner = Learner::default().effort(self.effort.unwrap_or(1.0))?;
                Method::Auto { learner, accuracy }
            }
            Algorithm::Calibrated => {
                Method::Calibrated { degree: self.degree.unwrap_or(CALIBRATED_DEGREE) }
            }
            Algorithm::Paper => {
                let degree = self.degree.or(is_told.then(|| set_size_for(self.vars, self.terms)));
                Method::Paper { degree, is_told, accuracy }
            }
        })
    }

    pub fn departure(&self) -> Departure {
        Departure { signed: self.signed, bias: self.bias, noise: self.noise }
    }

    /// Each parameter's name and text, which is empty if it is not set.
    pub fn fields(&self) -> Vec<(String, String)> {
        let Ok(Value::Object(fields)) = serde_json::to_value(self) else {
            unreachable!("a struct is an object")
        };
        let text = |value| match value {
            Value::Null => String::new(),
            Value::String(text) => text,
            other => other.to_string(),
        };
        fields.into_iter().map(|(name, value)| (name, text(value))).collect()
    }

    /// The parameters that are set and `is_wanted`, as in `vars=32 rows=1000`.
    pub fn label(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        let fields = self.fields().into_iter();
        let set =
            fields.filter(|(name, text)| is_wanted(name) && !["", "false"].contains(&&**text));
        set.map(|(name, text)| format!("{name}={text}")).join(" ")
    }

    /// The targets, as in `n = 32, t = 32, k = 5`.
    pub fn shape(&self) -> String {
        format!("n = {}, t = {}, k = {}", self.vars, self.terms, self.width)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_plain = |name: &str| match name {
            "probe" => self.probe == Probe::Learn,
            "family" => self.family == Family::Random,
            _ => false,
        };
        f.pad(&self.label(|name| !is_plain(name)))
    }
}

/// One width, or several that share the terms evenly, written `4+6+8`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "String")]
pub struct Widths(Vec<usize>);

impl Widths {
    pub fn balanced(terms: usize) -> Self {
        Self(vec![RandomDnf::balanced_width(terms)])
    }
}

impl FromStr for Widths {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let widths = text.split('+').map(|width| width.trim().parse()).try_collect();
        widths.map(Self).map_err(|_| format!("the width is {text:?}, expected one like 6 or 4+6+8"))
    }
}

impl TryFrom<Value> for Widths {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        value.as_str().map_or_else(|| value.to_string().parse(), str::parse)
    }
}

impl From<Widths> for String {
    fn from(widths: Widths) -> Self {
        widths.to_string()
    }
}

impl fmt::Display for Widths {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().join("+"))
    }
}
