//! What one trial does.

use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::time::Instant;

use anyhow::Result;
use itertools::Itertools;
use mdnf::fourier::Fourier;
use mdnf::learn::CalibratedError;
use mdnf::learn::paper::{self, neighbourhoods_of};
use mdnf::random::{Conditions, Disagreement, ExampleOracle, Floor, RandomTree, Regime};
use mdnf::{Dnf, Learner, Oracle, Tree};
use serde::{Deserialize, Serialize};

use super::cell::{Cell, Job, Probe};
use crate::trial::{CELL_LIMIT, OUT_OF_TIME, Trial};

/// The floor is sought in at most so many rows.
const FLOOR_ROWS: usize = 1 << 24;
/// The search for the rows needed starts at these multiples of the floor, in turn.
const STARTS: [f64; 5] = [4.0, 8.0, 16.0, 32.0, 64.0];
/// It then comes down by this factor.
const STEP: f64 = 1.2;
/// Scores are counted above 2 to each of these powers.
pub const SCORE_POWERS: std::ops::RangeInclusive<i32> = -16..=-1;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// Why the trial is not done.
    pub note: String,
    pub values: BTreeMap<String, f64>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Done,
    OutOfBudget,
    Failed,
}

impl Outcome {
    /// Runs the trial. Whatever goes wrong is part of the outcome.
    pub fn of(job: &Job) -> Self {
        match catch_unwind(|| measure(&job.cell, job.seed)) {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(error)) => match (error.downcast_ref(), error.downcast_ref()) {
                (Some(CalibratedError::Stopped), _) => Self::out_of_budget(OUT_OF_TIME),
                (_, Some(paper::Error::TooLarge { .. })) => Self::out_of_budget(&error.to_string()),
                _ => Self::failed(&error.to_string()),
            },
            Err(_) => Self::failed("the trial panicked"),
        }
    }

    pub fn get(&self, name: &str) -> Option<f64> {
        self.values.get(name).copied()
    }

    /// A trial that is not done does not count as exact, whatever it had found.
    pub fn is_exact(&self) -> bool {
        self.status == Status::Done && self.get("exact") == Some(1.0)
    }

    /// JSON holds only finite numbers, so others are left out.
    fn done<Name: Into<String>>(values: impl IntoIterator<Item = (Name, f64)>) -> Self {
        let finite = values.into_iter().filter(|(_, value)| value.is_finite());
        Self {
            values: finite.map(|(name, value)| (name.into(), value)).collect(),
            ..Self::default()
        }
    }

    fn out_of_budget(note: &str) -> Self {
        Self { status: Status::OutOfBudget, note: note.into(), ..Self::default() }
    }

    fn failed(note: &str) -> Self {
        Self { status: Status::Failed, note: note.into(), ..Self::default() }
    }
}

fn measure(cell: &Cell, seed: u64) -> Result<Outcome> {
    let target = || cell.target(seed);
    match cell.probe {
        Probe::TreeByGates | Probe::TreeByTerms => learn_tree(cell, seed),
        Probe::Learn => learn(cell, &target()?, seed),
        Probe::Scores => scores(cell, &target()?, seed),
        Probe::Conditions => conditions(cell, &target()?.reduce(), seed),
        Probe::Balance => {
            let never = Dnf::constant(cell.vars, false);
            Ok(Outcome::done([(
                "positive",
                Disagreement::between(&target()?, &never, seed).rate(),
            )]))
        }
        Probe::Floor | Probe::RowsNeeded => {
            let target = target()?;
            let Some(Floor { bits, rows_to_show }) = Floor::of(&target, FLOOR_ROWS, seed) else {
                return Ok(Outcome::out_of_budget("some term is too rare to find the floor"));
            };
            if cell.probe == Probe::RowsNeeded {
                return rows_needed(cell, &target, bits.max(rows_to_show as f64), seed);
            }
            Ok(Outcome::done([("bits", bits), ("rows_to_show", rows_to_show as f64)]))
        }
    }
}

fn learn(cell: &Cell, target: &Dnf, seed: u64) -> Result<Outcome> {
    let method = cell.method()?;
    let trial =
        Trial::run_with(target, cell.rows, &method, cell.departure(), cell.time_limit, seed)?;
    let terms = trial.terms();
    let found = Outcome::done([
        ("exact", f64::from(terms.is_exact())),
        ("shared", terms.shared.len() as f64),
        ("missing", terms.missing.len() as f64),
        ("extra", terms.extra.len() as f64),
        ("error", trial.error()),
        ("examples", trial.examples as f64),
        ("seconds", trial.seconds),
    ]);
    Ok(match trial.warning {
        Some(warning) => Outcome { values: found.values, ..Outcome::out_of_budget(&warning) },
        None => found,
    })
}

fn learn_tree(cell: &Cell, seed: u64) -> Result<Outcome> {
    let target = RandomTree::new(cell.vars).draw(seed)?;
    let sample =
        ExampleOracle::of_tree(target.clone(), seed).draw(cell.rows.expect("the study sets it"));
    let (learner, start) = (Learner::default().seed(seed), Instant::now());
    let found = match cell.probe {
        Probe::TreeByGates => learner.learn_tree(&sample).formula,
        _ => Tree::from(&learner.learn_signed(&sample).formula),
    };
    let (seconds, cut_sets) = (start.elapsed().as_secs_f64(), target.compare(&found)?);
    let [shared, missing, extra] =
        [cut_sets.shared, cut_sets.missing, cut_sets.extra].map(|sets| sets.count());
    Ok(Outcome::done([
        ("exact", f64::from(missing + extra == 0.0)),
        ("found", shared / (shared + missing)),
        ("cut_sets", shared + missing),
        ("seconds", seconds),
    ]))
}

/// Comes down from rows that suffice to the first failure, since failing runs cost the most.
fn rows_needed(cell: &Cell, target: &Dnf, floor: f64, seed: u64) -> Result<Outcome> {
    let method = cell.method()?;
    let exact_at = |rows: f64| -> Result<Option<Trial>> {
        let trial = Trial::run(target, Some(rows as usize), &method, seed)?;
        Ok(trial.terms().is_exact().then_some(trial))
    };
    let most = (CELL_LIMIT / (cell.vars + 1)) as f64;
    for rows in STARTS.map(|start| start * floor).into_iter().filter(|&rows| rows <= most) {
        let Some(mut least) = exact_at(rows)? else { continue };
        while let Some(trial) = exact_at(least.examples as f64 / STEP)? {
            least = trial;
        }
        let examples = least.examples as f64;
        return Ok(Outcome::done([
            ("examples", examples),
            ("seconds", least.seconds),
            ("floor", floor),
        ]));
    }
    Ok(Outcome::out_of_budget("not exact from the most rows that are tried"))
}

/// The name of the share of one kind of set that has a score of 2^`power` or more.
pub fn tail_name(score: &str, co_occurs: bool, power: i32) -> String {
    format!("{score}_{}_from_2^{power}", if co_occurs { "co_occurring" } else { "other" })
}

fn scores(cell: &Cell, target: &Dnf, seed: u64) -> Result<Outcome> {
    let (rows, degree) = cell.rows.zip(cell.degree).expect("the study sets both");
    let sample = ExampleOracle::new(target.clone(), seed).draw(rows);
    let (fourier, truth) = (Fourier::new(&sample), neighbourhoods_of(target, degree));
    let sets = Vec::from_iter(fourier.all(degree)?.iter());
    let sizes = sets.iter().map(|found| found.value.abs()).collect();
    let logs: Vec<f64> = sets.iter().map(|found| fourier.log_score(&found.set)).try_collect()?;
    let share = |count: usize, all: usize| count as f64 / all as f64;
    let mut values = vec![("co_occurring".into(), share(truth.len(), sets.len()))];
    for (name, scores) in [("fourier", sizes), ("log", logs)] {
        let reaching = |scores: &[f64], least| scores.iter().filter(|&&s| s >= least).count();
        for co_occurs in [true, false] {
            let kind =
                sets.iter().zip(&scores).filter(|(s, _)| truth.contains_key(&s.set) == co_occurs);
            let kind = Vec::from_iter(kind.map(|(_, &score)| score));
            values.extend(SCORE_POWERS.map(|power| {
                let tail = share(reaching(&kind, 2f64.powi(power)), kind.len());
                (tail_name(name, co_occurs, power), tail)
            }));
            if co_occurs {
                let weakest = kind.into_iter().fold(f64::INFINITY, f64::min);
                let admitted = share(reaching(&scores, weakest), sets.len());
                values.push((format!("{name}_admitted"), admitted));
            }
        }
    }
    Ok(Outcome::done(values))
}

fn conditions(cell: &Cell, target: &Dnf, seed: u64) -> Result<Outcome> {
    let found = Conditions::check(target, Regime::new(cell.vars, cell.terms)?.set_size(), seed)?;
    let profile = found.profile(target, &found.upsilon.witness);
    let most_terms = |size: u32| {
        let counts = profile.term_counts.iter().enumerate();
        let of_size = counts.filter(|(subset, _)| subset.count_ones() == size);
        of_size.map(|(_, &count)| count).max().unwrap_or(0) as f64
    };
    Ok(Outcome::done([
        ("g_1", most_terms(1)),
        ("g_2", most_terms(2)),
        ("g_product", profile.greatest_pair_product() as f64),
        ("alpha", found.alpha.value),
        ("beta_2", found.beta[1].value),
        ("beta_3", found.beta[2].value),
        ("gamma", found.gamma.value as f64),
        ("upsilon", found.upsilon.value),
        ("gap", found.delta().value),
    ]))
}
