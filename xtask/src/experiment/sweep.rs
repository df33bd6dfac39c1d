//! A grid of cells, from flags or a TOML file.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use itertools::Itertools;
use mdnf::io::printable;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::cell::{Algorithm, Cell, Family, Job, Widths};

const TRIAL_LIMIT: usize = 1_000_000;
const USUAL_SIZE: usize = 64;
const USUAL_ROWS: usize = 16_000;
const USUAL_SEEDS: u64 = 10;

/// Serde's words, and those of someone who edits TOML.
const WORDING: [(&str, &str); 10] = [
    ("unknown field", "unknown key"),
    ("unknown variant", "unknown value"),
    ("invalid type:", "found"),
    ("invalid value:", "found"),
    ("found floating point", "found"),
    ("found integer", "found"),
    ("expected usize", "expected a whole number from 0"),
    ("expected u64", "expected a whole number from 0"),
    ("expected f64", "expected a number"),
    ("found map, expected a sequence", "a sweep starts with double brackets, as in [[sweep]]"),
];

/// A file of sweeps that are plotted together.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    pub title: Option<String>,
    sweep: Vec<Sweep>,
    /// What `--full` runs instead.
    full: Vec<Sweep>,
}

impl Plan {
    pub fn of(sweep: &Sweep) -> Self {
        Self { sweep: vec![sweep.clone()], ..Self::default() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let read = || Self::parse(&std::fs::read_to_string(path)?);
        read().with_context(|| path.display().to_string())
    }

    pub fn parse(text: &str) -> Result<Self> {
        let plan: Self = toml::from_str(text).map_err(|error| {
            let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
            let line = before.iter().filter(|&&byte| byte == b'\n').count();
            let found = text.lines().nth(line).unwrap_or_default().trim();
            let reword =
                |cause: String, &(serde, plain): &(&str, &str)| cause.replace(serde, plain);
            let cause = WORDING.iter().fold(printable(error.message().trim()), reword);
            anyhow!("line {}, {found:?}: {cause}", line + 1)
        })?;
        ensure!(!plan.sweep.is_empty(), "there is no [[sweep]] table");
        let has_control = plan.title.as_ref().is_some_and(|title| printable(title) != *title);
        ensure!(!has_control, "the title holds a control character, expected one line of text");
        Ok(plan)
    }

    pub fn jobs(&self, is_full: bool) -> Result<Vec<Job>> {
        let sweeps = if is_full { &self.full } else { &self.sweep };
        ensure!(!sweeps.is_empty(), "--full needs a [[full]] table in the file");
        let jobs: Vec<_> = sweeps.iter().map(Sweep::jobs).flatten_ok().try_collect()?;
        Ok(jobs.into_iter().unique_by(Job::key).collect())
    }

    pub fn against(&self) -> Option<Against> {
        self.sweep.iter().chain(&self.full).find_map(|sweep| sweep.against)
    }
}

#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sweep {
    /// Numbers of variables (n) [default: 64]
    #[arg(long, value_name = "N", value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    vars: Vec<usize>,
    /// Numbers of terms (t) [default: 64]
    #[arg(long, value_name = "T", value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    terms: Vec<usize>,
    /// Variables in each term (k); 4+6+8 shares the terms among three [default: floor(log2 T)]
    #[arg(long, value_name = "K", value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    width: Vec<Widths>,
    /// Kinds of target [default: random]
    #[arg(long, value_enum, value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    family: Vec<Family>,
    /// Draw read-k targets, with no variable in more terms than this
    #[arg(long, value_name = "R", value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    reads: Vec<usize>,
    /// Examples that the learner gets (m) [default: 16000; for calibrated, a stream of at most
    /// 10^9; for paper, as many as it asks for]
    #[arg(long, value_name = "M", value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    rows: Vec<usize>,
    /// Chances that a label is flipped [default: 0]
    #[arg(long, value_name = "E", value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    noise: Vec<f64>,
    /// Chances that a variable is 1, also where the error is measured [default: 0.5]
    #[arg(long, value_name = "P", value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    bias: Vec<f64>,
    /// Negate each literal of the target with probability 1/2
    #[arg(long)]
    signed: bool,
    /// Learners [default: auto]
    #[arg(long, value_enum, value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    algorithm: Vec<Algorithm>,
    /// Sizes of the sets that are scored (s) [default: 3 for calibrated; for paper, guessed, or
    /// with --parameters the paper's choice for N and T]
    #[arg(long, value_name = "S", value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    degree: Vec<usize>,
    /// Errors to stay within. With this or --delta, auto draws the examples that it needs
    /// [default: 0.01]
    #[arg(long, value_name = "E", value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    epsilon: Vec<f64>,
    /// Chances of missing that aim [default: 0.05]
    #[arg(long, value_name = "D", value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    delta: Vec<f64>,
    /// For paper: check each target and tell Algorithm A its parameters, instead of guessing them
    #[arg(long)]
    parameters: bool,
    /// For auto: scales how long it goes on without finding anything [default: 1]
    #[arg(long, value_name = "X", value_delimiter = ',')]
    #[serde(deserialize_with = "list")]
    effort: Vec<f64>,
    /// Stop a trial after this long, and record it as out of budget
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<f64>,
    /// The number of targets in each cell, or a list of two or more seeds [default: 10]
    #[arg(long, value_name = "COUNT", value_delimiter = ',')]
    #[serde(deserialize_with = "count_or_list")]
    seeds: Vec<u64>,
    /// Where a count of seeds starts [default: 1]
    #[arg(long, value_name = "S")]
    first_seed: Option<u64>,
    /// The horizontal axis [default: the first of these that varies]
    #[arg(long, value_enum)]
    against: Option<Against>,
}

/// The parameters that can be a horizontal axis.
#[derive(Clone, Copy, PartialEq, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Against {
    Rows,
    Noise,
    Bias,
    Reads,
    Terms,
    Vars,
    Width,
    Epsilon,
    Delta,
    Degree,
    Effort,
}

impl Sweep {
    fn jobs(&self) -> Result<Vec<Job>> {
        let (cells, seeds) = (self.cells()?, self.seeds()?);
        check_size(cells.len().saturating_mul(seeds.len()))?;
        for cell in &cells {
            cell.check().with_context(|| format!("the cell {cell} is impossible"))?;
        }
        Ok(cells.iter().flat_map(|cell| cell.jobs(seeds.iter().copied())).collect())
    }

    fn seeds(&self) -> Result<Vec<u64>> {
        if self.seeds.len() > 1 {
            ensure!(self.first_seed.is_none(), "first_seed needs a count of seeds, not a list");
            return Ok(self.seeds.clone());
        }
        let count = self.seeds.first().copied().unwrap_or(USUAL_SEEDS);
        ensure!(count > 0, "seeds is 0, expected a count of at least 1");
        check_size(count as usize)?;
        Ok((0..count).map(|step| self.first_seed.unwrap_or(1).wrapping_add(step)).collect())
    }

    fn cells(&self) -> Result<Vec<Cell>> {
        let mut grid = Grid(vec![Cell {
            vars: USUAL_SIZE,
            terms: USUAL_SIZE,
            algorithm: Some(Algorithm::Auto),
            signed: self.signed,
            time_limit: self.time_limit,
            ..Cell::default()
        }]);
        grid.vary(&self.family, |cell, family| cell.family = family)?;
        grid.vary(&self.vars, |cell, vars| cell.vars = vars)?;
        grid.vary(&self.terms, |cell, terms| cell.terms = terms)?;
        grid.0.iter_mut().for_each(|cell| cell.width = Widths::balanced(cell.terms));
        grid.vary(&self.width, |cell, width| cell.width = width)?;
        grid.vary(&self.reads, |cell, reads| cell.reads = Some(reads))?;
        grid.vary(&self.algorithm, |cell, algorithm| cell.algorithm = Some(algorithm))?;
        grid.vary(&self.noise, |cell, noise| cell.noise = Some(noise))?;
        grid.vary(&self.bias, |cell, bias| cell.bias = Some(bias))?;
        grid.vary(&self.rows, |cell, rows| cell.rows = Some(rows))?;

        // An option goes to the algorithms that take it, and is refused if none does.
        let but = |other| move |cell: &Cell| cell.algorithm != Some(other);
        let only = |one| move |cell: &Cell| cell.algorithm == Some(one);
        let aims = |cell: &Cell| {
            only(Algorithm::Paper)(cell) || (only(Algorithm::Auto)(cell) && cell.rows.is_none())
        };
        let told = &[true][..usize::from(self.parameters)];
        grid.vary_some(&self.degree, but(Algorithm::Auto), |cell, s| cell.degree = Some(s))
            .context("degree needs algorithm paper or calibrated")?;
        grid.vary_some(&self.effort, only(Algorithm::Auto), |cell, x| cell.effort = Some(x))
            .context("effort needs algorithm auto")?;
        grid.vary_some(told, only(Algorithm::Paper), |cell, told| cell.parameters = told)
            .context("parameters needs algorithm paper")?;
        grid.vary_some(&self.epsilon, aims, |cell, epsilon| cell.epsilon = Some(epsilon))
            .context("epsilon needs algorithm paper, or auto without rows")?;
        grid.vary_some(&self.delta, aims, |cell, delta| cell.delta = Some(delta))
            .context("delta needs algorithm paper, or auto without rows")?;
        for cell in &mut grid.0 {
            if only(Algorithm::Auto)(cell) && cell.epsilon.or(cell.delta).is_none() {
                cell.rows.get_or_insert(USUAL_ROWS);
            }
        }
        Ok(grid.0)
    }
}

struct Grid(Vec<Cell>);

impl Grid {
    /// Replaces each cell with one for each of `values`, if there are any.
    fn vary<T: Clone>(&mut self, values: &[T], set: impl Fn(&mut Cell, T)) -> Result<()> {
        check_size(self.0.len().saturating_mul(values.len()))?;
        if !values.is_empty() {
            let with = |(cell, value): (&Cell, &T)| {
                let mut cell = cell.clone();
                set(&mut cell, value.clone());
                cell
            };
            self.0 = self.0.iter().cartesian_product(values).map(with).collect();
        }
        Ok(())
    }

    fn vary_some<T: Clone>(
        &mut self,
        values: &[T],
        takes: impl Fn(&Cell) -> bool,
        set: impl Fn(&mut Cell, T),
    ) -> Result<()> {
        if !values.is_empty() {
            let mut taking = Self(self.0.extract_if(.., |cell| takes(cell)).collect());
            ensure!(!taking.0.is_empty(), "no cell has that");
            taking.vary(values, set)?;
            self.0.append(&mut taking.0);
        }
        Ok(())
    }
}

fn check_size(trials: usize) -> Result<()> {
    ensure!(trials <= TRIAL_LIMIT, "the sweep has more than the limit of {TRIAL_LIMIT} trials");
    Ok(())
}

/// Reads a list, or one value as a list of one.
fn list<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<Vec<T>, D::Error> {
    let values = match Value::deserialize(input)? {
        Value::Array(values) if values.is_empty() => {
            return Err(Error::custom("the list is empty"));
        }
        Value::Array(values) => values,
        value => vec![value],
    };
    values.into_iter().map(|value| T::deserialize(value).map_err(Error::custom)).collect()
}

/// A list of one seed would pass for a count.
fn count_or_list<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<u64>, D::Error> {
    let value = Value::deserialize(input)?;
    if let Some([seed]) = value.as_array().map(Vec::as_slice) {
        return Err(Error::custom(format!(
            "for one seed, write seeds = 1 and first_seed = {seed}"
        )));
    }
    list(value).map_err(Error::custom)
}
