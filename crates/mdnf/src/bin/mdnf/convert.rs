use std::iter::zip;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use itertools::Itertools;
use mdnf::io::{Dialect, Format, Stored};

use crate::console::Console;
use crate::files::{self, Destination};
use crate::probabilities::Probabilities;

#[derive(Args)]
pub struct Convert {
    /// A model.json, a formula in DIMACS-DNF or PLA, or a fault tree in Open-PSA or Galileo form
    model: PathBuf,
    /// Where to save it: .json, .sql, .dnf, .pla, .xml, .dft, .svg or .html; may be repeated
    #[arg(long, short, value_name = "FILE", required = true)]
    output: Vec<PathBuf>,
    #[command(flatten)]
    probabilities: Probabilities,
    /// The database that SQL is for: standard, sqlite, postgres, mysql or duckdb
    #[arg(long, value_name = "NAME", default_value = "standard")]
    dialect: Dialect,
}

impl Convert {
    pub fn run(self, console: Console) -> Result<()> {
        let inputs = Vec::from_iter(
            self.probabilities.probabilities.as_deref().into_iter().chain([self.model.as_path()]),
        );
        let destinations: Vec<_> =
            self.output.iter().map(|path| Destination::open(path, &inputs)).try_collect()?;
        let formats: Vec<_> =
            self.output.iter().map(|path| files::format_of(path)).try_collect()?;
        let mut stored = files::read_stored(&self.model)?;
        let mut named = stored.clone().into_tree();
        self.probabilities.apply(&mut named, &self.model, console)?;
        if let (Stored::Model(model), true) = (&mut stored, self.probabilities.are_given()) {
            model.set_event_probabilities(&named.probabilities);
        }
        let _spinner = console.spinner("Converting");
        let save = |(file, format): (Destination, Format)| {
            file.write(|out| match &stored {
                Stored::Model(model) => format.write(out, model, self.dialect),
                Stored::Tree(_) => format.write_tree(out, &named, self.dialect),
            })?;
            let unknown = named
                .unknown_events()
                .into_iter()
                .find(|var| !named.failure_rates.contains_key(var));
            if let Some(var) = unknown.filter(|_| format == Format::Galileo) {
                let name = named.name(var);
                console.warn(format_args!("Galileo needs a value for each event, so those that have none, such as {name:?}, got prob=0; give --probabilities"));
            }
            Ok(())
        };
        zip(destinations, formats).map(save).fold(Ok(()), Result::and)
    }
}
