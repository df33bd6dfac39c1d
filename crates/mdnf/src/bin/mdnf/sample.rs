use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use indicatif::ProgressBar;
use mdnf::io::{CsvWriter, Stored, ending};
use mdnf::random::ExampleOracle;
use mdnf::{NamedTree, Oracle};

use crate::console::Console;
use crate::files::{self, Destination};
use crate::probabilities::{self, Probabilities};

/// The cells drawn at a time, at a bit each: all that is held of a sample of any length.
const BATCH_CELLS: usize = 1 << 27;

#[derive(Args)]
#[command(mut_arg("bias", |bias| bias.help("The chance that a variable is 1 [default: the model's own, else 0.5]")))]
pub struct Sample {
    /// What gives the labels: a formula, a fault tree, or a model.json over flags
    formula: PathBuf,
    /// Number of examples
    #[arg(long, value_name = "M")]
    rows: u64,
    #[command(flatten)]
    probabilities: Probabilities,
    /// The chance that a label is flipped
    #[arg(long, value_name = "E", default_value_t = 0.0, allow_negative_numbers = true)]
    noise: f64,
    /// Fixes the examples
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Where to write them, as CSV; gzipped if it ends in .gz [default: standard output]
    #[arg(long, short, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
}

impl Sample {
    pub fn run(self, console: Console) -> Result<()> {
        let inputs = Vec::from_iter(
            self.probabilities.probabilities.as_deref().into_iter().chain([self.formula.as_path()]),
        );
        let destination = Destination::open(&self.output, &inputs)?;
        if let Some(other) = ending(&self.output).filter(|&ending| ending != "csv") {
            bail!(
                "{}: examples cannot be saved as .{other}; end the name in .csv",
                self.output.display()
            );
        }
        let stored = files::read_stored(&self.formula)?;
        if matches!(&stored, Stored::Model(model) if !model.is_over_flags()) {
            bail!(
                "{}: examples are drawn only for models over flags",
                files::input_name(&self.formula)
            );
        }
        let mut named = stored.into_tree();
        self.probabilities.apply(&mut named, &self.formula, console)?;
        let (rated, unknown): (Vec<_>, Vec<_>) = named
            .unknown_events()
            .into_iter()
            .partition(|var| named.failure_rates.contains_key(var));
        probabilities::require(&named, &rated, &self.formula, "--mission-time")?;
        if let Some(&var) = unknown.first().filter(|_| !named.probabilities.is_empty()) {
            console.warn(format_args!(
                "events that have no probability, such as {:?}, get 0.5",
                named.name(var)
            ));
        }
        let NamedTree { tree, names, probabilities, .. } = named;
        let oracle = ExampleOracle::of_tree(tree, self.seed)
            .with_bias(self.probabilities.bias.unwrap_or(0.5))?;
        let mut oracle = oracle.with_probabilities(probabilities)?.with_noise(self.noise)?;
        // On standard output a bar would mix with the rows, or with the next command's own bar.
        let bar = if files::is_standard_stream(&self.output) {
            ProgressBar::hidden()
        } else {
            console.bar("Sampling", self.rows)
        };
        // A power of two, so that batches end where the oracle's blocks do.
        let batch = (BATCH_CELLS / (oracle.vars() + 1).next_power_of_two()).clamp(512, 1 << 20);
        destination.write(|out| {
            let mut writer = match &names {
                Some(names) => CsvWriter::with_names(out, names),
                None => CsvWriter::new(out, oracle.vars()),
            }?;
            while oracle.drawn() < self.rows {
                let rows = (self.rows - oracle.drawn()).min(batch as u64);
                writer.write(&oracle.draw(rows as usize))?;
                bar.inc(rows);
            }
            Ok(())
        })
    }
}
