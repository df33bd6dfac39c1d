//! The options that every command with a table shares.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use mdnf::io::{CsvOptions, CsvReader, Dataset, Schema, Target, open, read_csv};
use mdnf::{BitColumn, Sample};

use crate::console::Console;
use crate::files::{self, blame, input_name};

#[derive(Args)]
pub struct Table {
    /// A CSV table of zeros and ones, plain or gzipped
    pub data: PathBuf,
    /// The column of labels, by name or position from 1 [default: the last]
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// A column that says how many examples each row stands for
    #[arg(long, value_name = "COL")]
    count: Option<String>,
    /// A column to skip; may be repeated
    #[arg(long, value_name = "COL")]
    ignore: Vec<String>,
}

impl Table {
    /// The whole table.
    pub fn read(&self, console: Console) -> Result<Dataset> {
        let spinner = console.spinner("Reading");
        let table = open(&self.data)
            .and_then(|source| read_csv(source, &self.options(Target::Last)))
            .map_err(blame(&self.data))?;
        drop(spinner);
        self.pass_on_notes(&table.schema, console);
        self.require_examples(table.sample.total())?;
        Ok(table)
    }

    /// The table, a batch of rows at a time.
    pub fn batches(&self, console: Console) -> Result<CsvReader<'static>> {
        self.reader(&self.options(Target::Last), console)
    }

    /// Gives `visit` each batch of rows, with the labels that the formula in `model` predicts.
    ///
    /// `default_target` applies when the user names no target.
    pub fn predict(
        &self,
        model: &Path,
        default_target: Target,
        console: Console,
        mut visit: impl FnMut(&Sample, BitColumn) -> Result<()>,
    ) -> Result<()> {
        files::share_no_stdin(model, &self.data)?;
        let model = files::read_formula(model)?;
        let options = CsvOptions { variables: model.variables(), ..self.options(default_target) };
        let reader = self.reader(&options, console)?;
        let _spinner = console.spinner("Reading");
        for batch in reader {
            let (sample, _) = batch.map_err(blame(&self.data))?;
            visit(&sample, model.formula.evaluate_all(sample.inputs()))?;
        }
        Ok(())
    }

    pub fn require_examples(&self, examples: u64) -> Result<()> {
        ensure!(examples > 0, "{}: no row has a count above 0", input_name(&self.data));
        Ok(())
    }

    fn reader(&self, options: &CsvOptions, console: Console) -> Result<CsvReader<'static>> {
        let reader = open(&self.data)
            .and_then(|source| CsvReader::new(source, options))
            .map_err(blame(&self.data))?;
        self.pass_on_notes(reader.schema(), console);
        Ok(reader)
    }

    fn options(&self, default_target: Target) -> CsvOptions {
        CsvOptions {
            target: self.target.clone().map_or(default_target, Target::Column),
            count: self.count.clone(),
            ignore: self.ignore.clone(),
            ..CsvOptions::default()
        }
    }

    fn pass_on_notes(&self, schema: &Schema, console: Console) {
        for note in &schema.notes {
            console.note(format_args!("{}: {note}", input_name(&self.data)));
        }
    }
}
