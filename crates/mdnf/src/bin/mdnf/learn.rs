use std::cmp::Reverse;
use std::io::{self, Write};
use std::iter::zip;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use itertools::Itertools;
use mdnf::io::{Dataset, write_dnf};
use mdnf::{Ending, TermFit};
use serde_json::{Value, json};

use crate::algorithm::{Choice, Found};
use crate::console::{self, Console};
use crate::files::{self, Destination};
use crate::table::Table;
use crate::text::{conjunction, counted, names_in, percent, printable};

#[derive(Args)]
pub struct Learn {
    #[command(flatten)]
    table: Table,
    #[command(flatten)]
    choice: Choice,
    /// Fixes the learner's random choices
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Save the formula, in DIMACS-DNF
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Learn {
    pub fn run(self, console: Console) -> Result<()> {
        let (input, output) = (self.table.data.as_path(), self.output.as_deref());
        let formula_to_stdout = output.is_some_and(files::is_standard_stream);
        ensure!(!(formula_to_stdout && self.json), "--json and -o - both need standard output");
        let algorithm = self.choice.resolve(input, self.seed)?;
        let inputs = Vec::from_iter(self.choice.parameters.as_deref().into_iter().chain([input]));
        let destination = output.map(|path| Destination::open(path, &inputs)).transpose()?;

        let start = Instant::now();
        let data = self.table.read(console)?;
        let reading = start.elapsed();
        let learned = algorithm.learn(&data, console).with_context(|| files::input_name(input))?;
        let outcome = Outcome { learning: start.elapsed() - reading, reading, data, learned };

        // Saved first, so that a reader who leaves the report early does not lose the file.
        let saved = destination.map_or(Ok(()), |file| file.write(|out| outcome.save(out)));
        let printed = match (self.json, formula_to_stdout) {
            (true, _) => console::print_json(&outcome.to_json()),
            (false, false) => console::print(|out| outcome.report(out)),
            (false, true) => Ok(()),
        };
        outcome.explain(input, console);
        saved.and(printed)
    }
}

/// A finished run, in each form that the user can ask for.
struct Outcome {
    data: Dataset,
    learned: Found,
    reading: Duration,
    learning: Duration,
}

impl Outcome {
    fn save(&self, out: impl Write) -> io::Result<()> {
        let schema = &self.data.schema;
        write_dnf(out, &self.learned.formula, schema.has_header.then_some(&schema.names))
    }

    fn report(&self, out: &mut dyn Write) -> io::Result<()> {
        let Found { formula, fit, .. } = &self.learned;
        let target = printable(self.target());
        if let Some(value) = formula.as_constant() {
            writeln!(out, "{target} = {} always", u8::from(value))?;
        } else {
            writeln!(out, "{target} = 1 when any of these holds:\n")?;
            let width = fit.examples.to_string().len().max("support".len());
            writeln!(out, "  {:>width$}  {:>width$}  term", "support", "unique")?;
            for (names, TermFit { support, unique, .. }) in self.terms() {
                writeln!(out, "  {support:>width$}  {unique:>width$}  {}", conjunction(&names))?;
            }
        }
        let terms = counted(formula.terms().len(), "term");
        let literals = counted(formula.literals(), "literal");
        let examples = counted(fit.examples, "example");
        write!(out, "\n{terms}, {literals}. {examples}, {} positive. ", fit.positives)?;
        if fit.missed + fit.false_alarms == 0 {
            return writeln!(out, "No errors.");
        }
        let (error, false_alarms) =
            (percent(fit.error()), counted(fit.false_alarms, "false alarm"));
        writeln!(out, "Wrong on {error}: {} missed, {false_alarms}.", fit.missed)
    }

    /// Says why the result is constant or does not fit, and what is guaranteed of it.
    fn explain(&self, input: &Path, console: Console) {
        let (file, target) = (files::input_name(input), self.target());
        if let Some((positive, negative)) = self.contradiction() {
            console.warn(format_args!(
                "{file}:{negative}: no monotone DNF fits: this row is labelled 0, \
                 yet it has every 1 of line {positive}, which is labelled 1"
            ));
        } else if let (Some(Ending::OneLabel), Some(value)) =
            (&self.learned.ending, self.learned.formula.as_constant())
        {
            let label = u8::from(value);
            console.note(format_args!(
                "{file}: the formula is constant because {target:?} is {label} in every example"
            ));
        }
        for warning in &self.learned.warnings {
            console.warn(format_args!("{file}: {warning}"));
        }
        self.learned.note.iter().for_each(|note| console.note(note));
    }

    fn to_json(&self) -> Value {
        let Found { formula, fit, ending, .. } = &self.learned;
        let terms = self.terms().map(
            |(names, fit)| json!({"names": names, "support": fit.support, "unique": fit.unique}),
        );
        json!({
                   "terms": formula.terms().len(),
                   "literals": formula.literals(),
                   "rows": self.data.sample.rows(),
                   "vars": formula.vars(),
                   "examples": fit.examples,
                   "positives": fit.positives,
                   "missed": fit.missed,
                   "false_alarms": fit.false_alarms,
                   "train_error": fit.error(),
                   "ending": match ending {
                       Some(Ending::Fitted) => "fitted",
                       Some(Ending::OneLabel) => "one_label",
                       Some(Ending::Contradiction { .. }) => "contradiction",
                       Some(_) => "cut_short",
        None => "approximate",
                   },
                   "contradiction": self.contradiction().map(|(positive, negative)| {
                       json!({"positive_line": positive, "negative_line": negative})
                   }),
                   "algorithm": self.learned.details,
                   "seconds": {"read": self.reading.as_secs_f64(), "learn": self.learning.as_secs_f64()},
                   "formula": Value::from_iter(terms),
               })
    }

    fn target(&self) -> &str {
        self.data.schema.target.as_deref().expect("the table was read with a target")
    }

    /// Each term's column names and evidence, most supported first.
    fn terms(&self) -> impl Iterator<Item = (Vec<String>, &TermFit)> {
        zip(self.learned.formula.terms(), &self.learned.fit.terms)
            .sorted_by_key(|(_, fit)| Reverse(fit.support))
            .map(|(term, fit)| (names_in(term, &self.data.schema.names), fit))
    }

    /// The lines of a positive row, and of a negative row that has all its ones.
    fn contradiction(&self) -> Option<(u64, u64)> {
        let Some(Ending::Contradiction { positive_row, negative_row }) = self.learned.ending else {
            return None;
        };
        Some((self.data.lines.line(positive_row), self.data.lines.line(negative_row)))
    }
}
