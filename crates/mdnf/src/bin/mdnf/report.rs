//! What `learn` says of its result.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use itertools::Itertools;
use mdnf::Ending;
use mdnf::io::TableFile;
use mdnf::learn::NearFit;
use mdnf::table::{Evidence, Rule};
use mdnf::tree::CutSets;
use serde_json::{Value, json};

use crate::algorithm::Found;
use crate::console::Console;
use crate::text::{counted, percent, printable};
use crate::tree_report::{count_to_json, cut_set_sizes, gates_to_json, list_gates};
use crate::verdict::{self, Remark, Verdict};

/// The report of a long formula that was saved lists this many terms from each end.
const TERMS_AT_EACH_END: usize = 10;

/// A finished run, in each form that the user can ask for.
pub struct Outcome {
    pub data: TableFile,
    pub learned: Found,
    /// For a tree.
    pub cut_sets: Option<Result<CutSets, mdnf::tree::Error>>,
    pub verdict: Verdict,
    /// The lines of the misfit rows, if they were asked for.
    pub suspects: Option<Vec<Value>>,
    pub reading: Duration,
    pub learning: Duration,
}

impl Outcome {
    pub fn report(&self, out: &mut dyn Write, is_saved: bool) -> io::Result<()> {
        let (model, classes) = (&self.learned.model, &self.learned.model.classes);
        let [target, positive] = [&classes.target, &classes.positive].map(|text| printable(text));
        if let Some(value) = model.as_constant() {
            let label = if value { positive } else { printable(&classes.negative()) };
            writeln!(out, "{target} = {label} always")?;
            if let Some(gates) =
                model.gates.as_ref().filter(|gates| gates.tree.as_constant().is_none())
            {
                let [from, to] = [model.baseline, gates.rate].map(percent);
                let positive = printable(&classes.positive);
                writeln!(
                    out,
                    "\nThe first of these gates only raises the chance that {target} = {positive}, from {from} to {to}:\n"
                )?;
                list_gates(out, model, is_saved)?;
            }
        } else if model.gates.is_some() {
            writeln!(out, "{target} = {positive} when the first of these gates holds:\n")?;
            list_gates(out, model, is_saved)?;
        } else {
            writeln!(out, "{target} = {positive} when any of these holds:\n")?;
            self.list_terms(out, is_saved)?;
        }
        self.list_other_rules(out, is_saved)?;
        writeln!(out)?;
        if let Some(headline) = &self.verdict.headline {
            writeln!(out, "{headline}")?;
        }
        self.report_fit(out)?;
        if let Some(cut_sets) = self.cut_sets.as_ref().filter(|_| model.parts() > 0) {
            let advice = if cut_sets.is_err() && model.to_tree().tree.is_coherent() {
                " `mdnf quantify` has a higher one."
            } else {
                ""
            };
            writeln!(out, "{}{advice}", cut_set_sizes(cut_sets))?;
            model
                .to_tree()
                .caveat()
                .iter()
                .try_for_each(|caveat| writeln!(out, "{}", printable(caveat)))?;
        }
        self.report_trust(out)?;
        self.report_cross_validation(out)?;
        match self.suspects.as_deref() {
            None | Some([]) => Ok(()),
            Some(lines) => {
                let kind = if lines[0].is_string() { "Inputs" } else { "Lines" };
                let plain = |key: &Value| key.as_str().map_or_else(|| key.to_string(), Into::into);
                writeln!(
                    out,
                    "{kind} that the formula gets wrong: {}",
                    lines.iter().map(plain).format(", ")
                )
            }
        }
    }

    /// Terms are left out only if a file has them.
    fn list_terms(&self, out: &mut dyn Write, is_saved: bool) -> io::Result<()> {
        let Found { model, fit, .. } = &self.learned;
        let is_abridged = is_saved && fit.terms.len() > 3 * TERMS_AT_EACH_END;
        let left_out =
            if is_abridged { TERMS_AT_EACH_END..fit.terms.len() - TERMS_AT_EACH_END } else { 0..0 };
        let width = fit.examples.to_string().len().max("support".len());
        let has_wrong = fit.false_alarms > 0;
        let figures = |support: &dyn Display, unique: &dyn Display, wrong: &dyn Display| {
            let wrong = if has_wrong { format!("  {wrong:>width$}") } else { String::new() };
            format!("{support:>width$}  {unique:>width$}{wrong}")
        };
        writeln!(out, "  {}  term", figures(&"support", &"unique", &"wrong"))?;
        for (place, rule) in model.rules.iter().enumerate() {
            if !left_out.contains(&place) {
                let mark = if rule.is_weak { '?' } else { ' ' };
                let Evidence { positives, unique, negatives } = &rule.evidence;
                let term = printable(&model.describe(rule).join(" & "));
                writeln!(out, "{mark} {}  {term}", figures(positives, unique, negatives))?;
            } else if place == left_out.start {
                let (dots, count) = (figures(&"...", &"...", &"..."), left_out.len());
                writeln!(out, "  {dots}  {count} more in the saved file")?;
            }
        }
        Ok(())
    }

    fn list_other_rules(&self, out: &mut dyn Write, is_saved: bool) -> io::Result<()> {
        let Found { model, fit, .. } = &self.learned;
        if model.other_rules.is_empty() {
            return Ok(());
        }
        let [target, positive] =
            [&model.classes.target, &model.classes.positive].map(|text| printable(text));
        let otherwise = model.rules.iter().find(|rule| rule.conditions.is_empty());
        let otherwise = percent(otherwise.map_or(model.baseline, |rule| rule.rate));
        writeln!(
            out,
            "\nThese only raise the chance that {target} = {positive}, from {otherwise} where no rule holds:\n"
        )?;
        let width = fit.examples.to_string().len().max("support".len());
        writeln!(out, "  {:>width$}  {:>width$}  {:>7}  term", "support", "wrong", "chance")?;
        let is_abridged = is_saved && model.other_rules.len() > 3 * TERMS_AT_EACH_END;
        let shown = if is_abridged { 2 * TERMS_AT_EACH_END } else { model.other_rules.len() };
        for rule in &model.other_rules[..shown] {
            let Evidence { positives, negatives, .. } = rule.evidence;
            let term = printable(&model.describe(rule).join(" & "));
            writeln!(
                out,
                "  {positives:>width$}  {negatives:>width$}  {:>7}  {term}",
                percent(rule.rate)
            )?;
        }
        if is_abridged {
            writeln!(out, "  {} more in a saved model", model.other_rules.len() - shown)?;
        }
        Ok(())
    }

    fn report_fit(&self, out: &mut dyn Write) -> io::Result<()> {
        let Found { model, fit, .. } = &self.learned;
        let [term, literal] = self.learned.nouns();
        let (terms, literals) =
            (counted(model.parts(), term), counted(model.conditions(), literal));
        let examples = counted(
            fit.examples,
            if self.data.table.weight_unit().is_some() {
                "weighted row"
            } else if self.data.table.is_specification() {
                "specified input"
            } else {
                "example"
            },
        );
        write!(out, "{terms}, {literals}. {examples}, {} positive. ", fit.positives)?;
        if fit.missed + fit.false_alarms == 0 {
            return writeln!(out, "No errors.");
        }
        let (error, false_alarms) =
            (percent(fit.error()), counted(fit.false_alarms, "false alarm"));
        let by_weight = self
            .learned
            .weighted_error
            .map(|share| format!(" That is {} of the weight.", percent(share)));
        writeln!(
            out,
            "Wrong on {error}: {} missed, {false_alarms}.{}",
            fit.missed,
            by_weight.unwrap_or_default()
        )
    }

    fn report_trust(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(trust) = self.learned.trust else { return Ok(()) };
        if trust.weak_terms > 0 && self.cut_sets.is_some() {
            writeln!(
                out,
                "{} (?) may be wrong, for resting on few rows.",
                counted(trust.weak_terms, "weak input")
            )?;
        } else if trust.weak_terms > 0 {
            let weak = counted(trust.weak_terms, "weak term");
            writeln!(
                out,
                "{weak} (?) may be wrong: luck, or a slightly different term, fits about as well."
            )?;
        }
        if let Some(NearFit { terms, literals, errors, .. }) = self.learned.near_fit {
            let (size, errors) = (counted(terms, "term"), counted(errors, "example"));
            writeln!(
                out,
                "A formula of {size} and {} fits all but {errors}; try --max-terms {terms}.",
                counted(literals, "literal")
            )?;
        }
        let unseen = if trust.are_copies {
            "unseen rows, each distinct one counted once"
        } else {
            "unseen rows"
        };
        if trust.error_bound == 1.0 {
            writeln!(out, "The error on unseen rows cannot be bounded.")?;
        } else if trust.held_out > 0 {
            writeln!(
                out,
                "Error on {unseen}: at most {}, with 95% confidence.",
                percent(trust.error_bound)
            )?;
            if trust.missed_bound < 1.0 {
                writeln!(
                    out,
                    "Unseen positives missed: at most {}, with 95% confidence.",
                    percent(trust.missed_bound)
                )?;
            }
        }
        verdict::on_rows(&self.learned).map_or(Ok(()), |(_, words)| writeln!(out, "{words}"))
    }

    fn report_cross_validation(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(run) = &self.learned.cross_validation else { return Ok(()) };
        let [term, literal] = self.learned.nouns();
        writeln!(
            out,
            "{}-fold cross-validation: accuracy {}, with {:.1} {term}s and {:.1} {literal}s on average.",
            run.folds.len(),
            percent(run.confusion().accuracy()),
            run.mean_rules(),
            run.mean_conditions(),
        )
    }

    /// Says why the result is constant or does not fit, and what is guaranteed of it.
    pub fn explain(&self, file: &str, console: Console) {
        for note in &self.learned.column_notes {
            console.note(format_args!("{file}: {note}"));
        }
        if self.learned.chose_class {
            let classes = &self.learned.model.classes;
            let (chosen, other) = (&classes.positive, classes.negative());
            console.note(format_args!(
                "{file}: chose to describe {chosen:?}; --positive can ask for {other:?}"
            ));
        }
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

    pub fn to_json(&self) -> Value {
        let Found { model, fit, trust, .. } = &self.learned;
        let entry = |rule: &Rule| {
            json!({
                "names": model.describe(rule),
                "support": rule.evidence.positives,
                "unique": rule.evidence.unique,
                "false_alarms": rule.evidence.negatives,
                "weak": trust.map(|_| rule.is_weak),
                "rate": rule.rate,
            })
        };
        let cross_validation = self.learned.cross_validation.as_ref().map(|run| {
            json!({
                "folds": run.folds.len(),
                "accuracy": run.confusion().accuracy(),
                "terms": run.mean_rules(),
                "literals": run.mean_conditions(),
            })
        });
        let mut object = json!({
            "terms": model.rules.len(),
            "literals": model.conditions(),
            "rows": self.data.table.rows(),
            "vars": model.columns.len(),
            "target": model.classes.target,
            "positive": model.classes.positive,
            "examples": fit.examples,
            "positives": fit.positives,
            "missed": fit.missed,
            "false_alarms": fit.false_alarms,
            "train_error": fit.error(),
            "noise_rate": (self.learned.ending == Some(Ending::Noisy)).then(|| fit.error()),
            "cv": cross_validation,
            "error_bound": trust.map(|trust| trust.error_bound),
            "missed_bound": trust.map(|trust| trust.missed_bound),
            "weighted_error": self.learned.weighted_error,
            "near_fit": self.learned.near_fit.map(|near| json!({"terms": near.terms, "literals": near.literals, "errors": near.errors})),
            "suspects": self.suspects,
            "trust": trust.map(|trust| json!({
                "rows": verdict::on_rows(&self.learned).map(|(key, _)| key),
                "weak_terms": trust.weak_terms,
                "rarest_seen": trust.rarest_seen,
                "unexplained": trust.unexplained,
                "copies": trust.are_copies,
                "held_out": trust.held_out,
                "held_out_errors": trust.held_out_errors,
            })),
            "ending": self.verdict.key,
            "contradiction": self.verdict.contradiction.map(|(positive, negative)| {
                json!({"positive_line": positive, "negative_line": negative})
            }),
            "algorithm": self.learned.details,
            "seconds": {"read": self.reading.as_secs_f64(), "learn": self.learning.as_secs_f64()},
            "formula": Value::from_iter(model.rules.iter().map(entry)),
            "other_rules": Value::from_iter(model.other_rules.iter().map(entry)),
            "baseline": model.baseline,
        });
        if let Some(gates) = &model.gates {
            let cut_sets = self.cut_sets.as_ref().and_then(|sets| sets.as_ref().ok());
            object["gates"] = model.parts().into();
            object["gate_inputs"] = model.conditions().into();
            object["events"] = model.to_tree().tree.events().len().into();
            object["cut_sets"] = cut_sets.map(|sets| count_to_json(sets.count())).into();
            object["cut_sets_by_size"] = cut_sets
                .map(|sets| Value::from_iter(sets.count_by_size().into_iter().map(count_to_json)))
                .into();
            object["rate"] = gates.rate.into();
            object["tree"] = gates_to_json(model, gates);
        }
        object
    }
}
