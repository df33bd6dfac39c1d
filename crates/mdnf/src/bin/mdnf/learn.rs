use std::cmp::Reverse;
use std::io::{self, Write};
use std::iter::zip;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use itertools::Itertools;
use mdnf::TermFit;
use mdnf::io::{Dataset, write_dnf};
use serde_json::{Value, json};

use crate::algorithm::{Choice, Found};
use crate::console::{self, Console};
use crate::files::{self, Destination};
use crate::table::Table;
use crate::text::{conjunction, counted, names_in, percent, printable};
use crate::verdict::{self, Remark, Verdict};

/// The report of a long formula that was saved lists this many terms from each end.
const TERMS_AT_EACH_END: usize = 10;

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
        let file = files::input_name(input);
        let learned = algorithm.learn(&data, console).with_context(|| file.clone())?;
        let (learning, verdict) = (start.elapsed() - reading, Verdict::on(&learned, &data, &file));
        let outcome = Outcome { data, learned, verdict, reading, learning };

        // Saved first, so that a reader who leaves the report early does not lose the file.
        let saved = destination.map_or(Ok(()), |file| file.write(|out| outcome.save(out)));
        let printed = match (self.json, formula_to_stdout) {
            (true, _) => console::print_json(&outcome.to_json()),
            (false, false) => {
                console::print(|out| outcome.report(out, output.is_some() && saved.is_ok()))
            }
            (false, true) => Ok(()),
        };
        outcome.explain(&file, console);
        saved.and(printed)
    }
}

/// A finished run, in each form that the user can ask for.
struct Outcome {
    data: Dataset,
    learned: Found,
    verdict: Verdict,
    reading: Duration,
    learning: Duration,
}

impl Outcome {
    fn save(&self, out: impl Write) -> io::Result<()> {
        let schema = &self.data.schema;
        write_dnf(
            out,
            &self.learned.formula.clone().into(),
            schema.has_header.then_some(&schema.names),
        )
    }

    fn report(&self, out: &mut dyn Write, is_saved: bool) -> io::Result<()> {
        let target = printable(self.target());
        if let Some(value) = self.learned.formula.as_constant() {
            writeln!(out, "{target} = {} always", u8::from(value))?;
        } else {
            writeln!(out, "{target} = 1 when any of these holds:\n")?;
            self.list_terms(out, is_saved)?;
        }
        writeln!(out)?;
        if let Some(headline) = self.verdict.headline {
            writeln!(out, "{headline}")?;
        }
        self.report_fit(out)?;
        self.report_trust(out)
    }

    /// Terms are left out only if a file has them.
    fn list_terms(&self, out: &mut dyn Write, is_saved: bool) -> io::Result<()> {
        let fit = &self.learned.fit;
        let is_abridged = is_saved && fit.terms.len() > 3 * TERMS_AT_EACH_END;
        let left_out =
            if is_abridged { TERMS_AT_EACH_END..fit.terms.len() - TERMS_AT_EACH_END } else { 0..0 };
        let width = fit.examples.to_string().len().max("support".len());
        writeln!(out, "  {:>width$}  {:>width$}  term", "support", "unique")?;
        for (place, (names, term @ TermFit { support, unique, .. })) in self.terms().enumerate() {
            if !left_out.contains(&place) {
                let mark = if self.learned.doubts(term) { '?' } else { ' ' };
                writeln!(
                    out,
                    "{mark} {support:>width$}  {unique:>width$}  {}",
                    conjunction(&names)
                )?;
            } else if place == left_out.start {
                let count = left_out.len();
                writeln!(out, "  {0:>width$}  {0:>width$}  {count} more in the saved file", "...")?;
            }
        }
        Ok(())
    }

    fn report_fit(&self, out: &mut dyn Write) -> io::Result<()> {
        let Found { formula, fit, .. } = &self.learned;
        let terms = counted(formula.terms().len(), "term");
        let literals = counted(formula.literals(), "literal");
        let examples = counted(fit.examples, "example");
        write!(out, "{terms}, {literals}. {examples}, {} positive. ", fit.positives)?;
        if fit.missed + fit.false_alarms == 0 {
            return writeln!(out, "No errors.");
        }
        let (error, false_alarms) =
            (percent(fit.error()), counted(fit.false_alarms, "false alarm"));
        writeln!(out, "Wrong on {error}: {} missed, {false_alarms}.", fit.missed)
    }

    fn report_trust(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(trust) = self.learned.trust else { return Ok(()) };
        if self.weak_terms() > 0 {
            let (weak, strong) = (counted(self.weak_terms(), "weak term"), TermFit::STRONG);
            writeln!(out, "{weak} (?), with fewer than {strong} unique examples, may be wrong.")?;
        }
        match trust.error_bound {
            0.0 => {}
            1.0 => writeln!(out, "The error on unseen rows cannot be bounded.")?,
            bound => writeln!(
                out,
                "Error on unseen rows: at most {}, with 95% confidence.",
                percent(bound)
            )?,
        }
        verdict::on_rows(&self.learned).map_or(Ok(()), |(_, words)| writeln!(out, "{words}"))
    }

    /// Says why the result is constant or does not fit, and what is guaranteed of it.
    fn explain(&self, file: &str, console: Console) {
        match &self.verdict.remark {
            Some(Remark::Note(note)) => console.note(note),
            Some(Remark::Warning(warning)) => console.warn(warning),
            None => {}
        }
        for warning in &self.learned.warnings {
            console.warn(format_args!("{file}: {warning}"));
        }
        self.learned.note.iter().for_each(|note| console.note(note));
    }

    fn to_json(&self) -> Value {
        let Found { formula, fit, trust, .. } = &self.learned;
        let terms = self.terms().map(|(names, fit)| {
            let weak = trust.map(|_| self.learned.doubts(fit));
            json!({"names": names, "support": fit.support, "unique": fit.unique, "weak": weak})
        });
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
            "error_bound": trust.map(|trust| trust.error_bound),
            "trust": trust.map(|trust| json!({
                "rows": verdict::on_rows(&self.learned).map(|(key, _)| key),
                "weak_terms": self.weak_terms(),
                "held_out": trust.held_out,
                "held_out_errors": trust.held_out_errors,
            })),
            "ending": self.verdict.key,
            "contradiction": self.verdict.contradiction.map(|(positive, negative)| {
                json!({"positive_line": positive, "negative_line": negative})
            }),
            "algorithm": self.learned.details,
            "seconds": {"read": self.reading.as_secs_f64(), "learn": self.learning.as_secs_f64()},
            "formula": Value::from_iter(terms),
        })
    }

    fn weak_terms(&self) -> usize {
        self.learned.fit.terms.iter().filter(|term| self.learned.doubts(term)).count()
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
}
