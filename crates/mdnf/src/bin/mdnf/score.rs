use std::io::{self, Write};
use std::iter::zip;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use mdnf::io::Target;
use mdnf::{BitColumn, Error, Sample};
use serde_json::{Value, json};

use crate::console::{self, Console};
use crate::files::input_name;
use crate::table::Table;
use crate::text::{counted, percent};

#[derive(Args)]
pub struct Score {
    /// The formula, in DIMACS-DNF
    model: PathBuf,
    #[command(flatten)]
    table: Table,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Score {
    pub fn run(self, console: Console) -> Result<()> {
        let mut tally = Confusion::default();
        self.table.predict(&self.model, Target::Last, console, |sample, predicted| {
            tally.add(sample, predicted).with_context(|| input_name(&self.table.data))
        })?;
        self.table.require_examples(tally.examples())?;
        if self.json {
            console::print_json(&tally.to_json())
        } else {
            console::print(|out| tally.report(out))
        }
    }
}

#[derive(Default)]
struct Confusion {
    rows: usize,
    true_positives: u64,
    false_positives: u64,
    false_negatives: u64,
    true_negatives: u64,
}

impl Confusion {
    fn add(&mut self, sample: &Sample, mut predicted: BitColumn) -> Result<(), Error> {
        if self.examples() + sample.total() > Sample::TOTAL_LIMIT {
            return Err(Error::CountOverflow);
        }
        let (alarms, positives) = (sample.total_in(&predicted), sample.total_in(sample.labels()));
        predicted.edit(|words| zip(words, sample.labels().words()).for_each(|(p, l)| *p &= l));
        let hits = sample.total_in(&predicted);
        self.rows += sample.rows();
        self.true_positives += hits;
        self.false_positives += alarms - hits;
        self.false_negatives += positives - hits;
        self.true_negatives += sample.total() - positives - (alarms - hits);
        Ok(())
    }

    fn correct(&self) -> u64 {
        self.true_positives + self.true_negatives
    }

    fn examples(&self) -> u64 {
        self.correct() + self.false_positives + self.false_negatives
    }

    fn accuracy(&self) -> f64 {
        self.correct() as f64 / self.examples() as f64
    }

    fn report(&self, out: &mut dyn Write) -> io::Result<()> {
        let (accuracy, examples) = (percent(self.accuracy()), counted(self.examples(), "example"));
        writeln!(out, "Accuracy: {accuracy} ({} of {examples})\n", self.correct())?;
        let width = self.examples().to_string().len().max("predicted 0".len());
        writeln!(out, "{:10}  {:>width$}  {:>width$}", "", "predicted 0", "predicted 1")?;
        let (zero, one) = (self.true_negatives, self.false_positives);
        writeln!(out, "labelled 0  {zero:>width$}  {one:>width$}")?;
        let (zero, one) = (self.false_negatives, self.true_positives);
        writeln!(out, "labelled 1  {zero:>width$}  {one:>width$}")
    }

    fn to_json(&self) -> Value {
        json!({
            "rows": self.rows,
            "examples": self.examples(),
            "accuracy": self.accuracy(),
            "true_positives": self.true_positives,
            "false_positives": self.false_positives,
            "false_negatives": self.false_negatives,
            "true_negatives": self.true_negatives,
        })
    }
}
