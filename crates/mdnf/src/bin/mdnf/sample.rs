use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use indicatif::ProgressBar;
use mdnf::Oracle;
use mdnf::io::{CsvWriter, NamedDnf};
use mdnf::random::ExampleOracle;

use crate::console::Console;
use crate::files::{self, Destination};
use crate::saving::ending;

/// The cells drawn at a time, at a bit each: all that is held of a sample of any length.
const BATCH_CELLS: usize = 1 << 27;

#[derive(Args)]
pub struct Sample {
    /// The formula that gives the labels, in DIMACS-DNF or PLA
    formula: PathBuf,
    /// Number of examples
    #[arg(long, value_name = "M")]
    rows: u64,
    /// The chance that a variable is 1
    #[arg(long, value_name = "P", default_value_t = 0.5, allow_negative_numbers = true)]
    bias: f64,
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
        let destination = Destination::open(&self.output, &[&self.formula])?;
        if let Some(other) = ending(&self.output).filter(|&ending| ending != "csv") {
            bail!(
                "{}: examples cannot be saved as .{other}; end the name in .csv",
                self.output.display()
            );
        }
        let NamedDnf { formula, names } = files::read_formula(&self.formula)?;
        let mut oracle =
            ExampleOracle::new(formula, self.seed).with_bias(self.bias)?.with_noise(self.noise)?;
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
