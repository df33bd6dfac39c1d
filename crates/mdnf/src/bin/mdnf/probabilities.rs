//! The options that give events their probabilities.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;
use mdnf::io::{open, read_probabilities};
use mdnf::{NamedTree, Var};

use crate::console::Console;
use crate::files::{self, blame, input_name};
use crate::text::counted;

#[derive(Args)]
pub struct Probabilities {
    /// A table of event names and probabilities, which come before all others
    #[arg(long, value_name = "FILE")]
    pub probabilities: Option<PathBuf>,
    /// The probability of every event, in place of the model's own
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub bias: Option<f64>,
    /// Turns each failure rate in the model into the probability of a failure within this time
    #[arg(long, value_name = "T", allow_negative_numbers = true)]
    mission_time: Option<f64>,
}

impl Probabilities {
    pub fn are_given(&self) -> bool {
        self.probabilities.is_some() || self.bias.is_some() || self.mission_time.is_some()
    }

    /// `model` is the file that `named` came from.
    pub fn apply(&self, named: &mut NamedTree, model: &Path, console: Console) -> Result<()> {
        if let Some(time) = self.mission_time {
            ensure!(
                time >= 0.0 && time.is_finite(),
                "the mission time is {time}, expected 0 or more"
            );
            named.set_mission_time(time);
        }
        if let Some(bias) = self.bias {
            ensure!(
                (0.0..=1.0).contains(&bias),
                "bias is {bias}, expected a probability from 0 to 1"
            );
            let known = named.probabilities.keys().chain(named.failure_rates.keys()).copied();
            Vec::from_iter(known.chain(named.tree.events()))
                .into_iter()
                .for_each(|var| named.set_probability(var, bias));
        }
        let Some(path) = &self.probabilities else { return Ok(()) };
        files::share_no_stdin(path, model)?;
        let (listed, file) =
            (open(path).and_then(read_probabilities).map_err(blame(path))?, input_name(path));
        let (count, strangers) = (listed.len(), named.set_probabilities(listed));
        if let Some(first) = strangers.first() {
            ensure!(
                strangers.len() < count,
                "{file}: the model has none of these events, such as {first:?}"
            );
            console.warn(format_args!(
                "{file}: the model lacks {} listed here, such as {first:?}",
                counted(strangers.len(), "event")
            ));
        }
        Ok(())
    }
}

/// Fails if one of the `unknown` events is needed. `ways` says how to give it a probability.
pub fn require(named: &NamedTree, unknown: &[Var], model: &Path, ways: &str) -> Result<()> {
    let Some(&var) = unknown.first() else { return Ok(()) };
    let (file, name) = (input_name(model), named.name(var));
    if named.failure_rates.contains_key(&var) {
        bail!("{file}: the event {name:?} has a failure rate; give --mission-time");
    }
    match unknown.len() - 1 {
        0 => bail!("{file}: the event {name:?} has no probability; give {ways}"),
        others => bail!(
            "{file}: the event {name:?} and {} have no probability; give {ways}",
            counted(others, "other")
        ),
    }
}
