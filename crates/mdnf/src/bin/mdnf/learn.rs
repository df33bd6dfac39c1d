use std::iter::zip;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use itertools::Itertools;
use mdnf::Model;
use mdnf::io::{Dialect, Format, TableFile};
use serde_json::Value;

use crate::algorithm::Choice;
use crate::console::{self, Console};
use crate::files::{self, Destination};
use crate::report::Outcome;
use crate::rows::row_key;
use crate::table::Table;
use crate::verdict::Verdict;

/// The report counts cut sets only if that is quick. `quantify` goes on to the full limit.
const REPORT_NODES: usize = 1 << 16;

#[derive(Args)]
pub struct Learn {
    #[command(flatten)]
    table: Table,
    #[command(flatten)]
    choice: Choice,
    /// Fixes the learner's random choices
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Save the result: a model (.json), SQL (.sql), a fault tree (.xml, .dft), pictures (.svg, .html) or, for flags, .dnf or .pla; may be repeated
    #[arg(long, short, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// The database that SQL is for: standard, sqlite, postgres, mysql or duckdb
    #[arg(long, value_name = "NAME", default_value = "standard")]
    dialect: Dialect,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// List the lines of the rows that the formula gets wrong
    #[arg(long)]
    suspects: bool,
    /// Print each step of the search to standard error
    #[arg(long)]
    trace: bool,
}

impl Learn {
    pub fn run(self, console: Console) -> Result<()> {
        let (input, outputs) =
            (self.table.data.as_path(), || self.output.iter().map(PathBuf::as_path));
        let formula_to_stdout = outputs().any(files::is_standard_stream);
        ensure!(!(formula_to_stdout && self.json), "--json and -o - both need standard output");
        let algorithm = self.choice.resolve(input, self.seed)?;
        let inputs = Vec::from_iter(self.choice.parameters.as_deref().into_iter().chain([input]));
        let destinations: Vec<_> =
            outputs().map(|path| Destination::open(path, &inputs)).try_collect()?;
        outputs().try_for_each(|path| files::format_of(path).map(drop))?;

        if self.trace {
            console::trace();
        }

        let start = Instant::now();
        let data = self.table.read(console)?;
        let reading = start.elapsed();
        let file = files::input_name(input);
        let formats: Vec<_> = outputs().map(|path| format_for(path, &data.table)).try_collect()?;
        let learned = algorithm
            .learn(&data.table, console)
            .map_err(|error| self.table.place(error, &data))?;
        let (learning, verdict) = (start.elapsed() - reading, Verdict::on(&learned, &data, &file));
        let suspects = self.suspects.then(|| misfit_lines(&learned.model, &data)).transpose()?;
        let cut_sets = learned
            .model
            .gates
            .as_ref()
            .map(|_| learned.model.to_tree().tree.cut_sets_within(REPORT_NODES));
        let outcome = Outcome { data, learned, cut_sets, verdict, suspects, reading, learning };

        // Saved first, so that a reader who leaves the report early does not lose the file.
        let save = |(file, format): (Destination, Format)| {
            file.write(|out| format.write(out, &outcome.learned.model, self.dialect))
        };
        let saved = zip(destinations, formats).map(save).fold(Ok(()), Result::and);
        let printed = match (self.json, formula_to_stdout) {
            (true, _) => console::print_json(&outcome.to_json()),
            (false, false) => {
                console::print(|out| outcome.report(out, !self.output.is_empty() && saved.is_ok()))
            }
            (false, true) => Ok(()),
        };
        outcome.explain(&file, console);
        saved.and(printed)
    }
}

/// The format that the name asks for, if it can hold a result for `table`.
fn format_for(path: &Path, table: &mdnf::Table) -> Result<Format> {
    let needs_model = files::is_standard_stream(path) && !table.is_binary();
    let format = if needs_model { Format::Model } else { files::format_of(path)? };
    ensure!(
        table.is_binary() || !format.needs_flags(),
        "{}: DIMACS-DNF and PLA are for flags only; end the name in .json or .sql, or give columns of two values --type COL=flag",
        path.display()
    );
    Ok(format)
}

/// The lines of the examples that `model` gets wrong.
fn misfit_lines(model: &Model, data: &TableFile) -> Result<Vec<Value>> {
    let table = &data.table;
    let (misfit, counts) =
        (&model.predict(table)? ^ &model.classes.positives(table)?, table.repeats().sample);
    Ok(misfit.ones().filter(|&row| counts.count(row) > 0).map(|row| row_key(data, row)).collect())
}
