use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use mdnf::Model;
use mdnf::io::Target;
use mdnf::table::{Classes, Confusion};
use serde_json::{Value, json};

use crate::console::{self, Console};
use crate::table::Table;
use crate::text::{counted, percent, printable};

#[derive(Args)]
#[command(mut_arg("target", |target| {
    target.help("The column of labels, by name or position from 1 [default: the model's, else the last]")
}))]
pub struct Score {
    /// A model.json, or a formula in DIMACS-DNF
    model: PathBuf,
    #[command(flatten)]
    table: Table,
    /// The label that a formula in DIMACS-DNF describes [default: 1, true or yes]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    positive: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Score {
    pub fn run(self, console: Console) -> Result<()> {
        let mut model = self.table.read_model(&self.model)?;
        ensure!(
            self.positive.is_none() || !model.knows_labels(),
            "--positive is for formulas; this model describes {:?}",
            model.classes.positive
        );
        let data = self.table.read_for(&model, Target::Last, console)?;
        self.table.require_examples(data.table.total())?;
        let tally =
            self.tally(&mut model, &data.table).map_err(|error| self.table.place(error, &data))?;
        // Fractional weights are held in steps, and shown on the user's scale.
        let unit = data.table.weight_unit();
        if !self.json {
            return console::print(|out| {
                report(out, &tally, &model.classes, unit, data.table.rows())
            });
        }
        console::print_json(&json!({
            "rows": data.table.rows(),
            "examples": scaled(tally.examples(), unit),
            "accuracy": tally.accuracy(),
            "positive": model.classes.positive,
            "true_positives": scaled(tally.true_positives, unit),
            "false_positives": scaled(tally.false_positives, unit),
            "false_negatives": scaled(tally.false_negatives, unit),
            "true_negatives": scaled(tally.true_negatives, unit),
        }))
    }

    fn tally(&self, model: &mut Model, table: &mdnf::Table) -> Result<Confusion> {
        if !model.knows_labels() {
            let choices = Classes::choices(table, self.positive.as_deref())?;
            [model.classes] = choices.try_into().map_err(|choices: Vec<Classes>| {
                let (first, second) = (&choices[0].positive, &choices[1].positive);
                anyhow!("say with --positive whether the formula describes {first:?} or {second:?}")
            })?;
        }
        Ok(model.score(table)?)
    }
}

/// A count, or the weight that it stands for, to three digits of a step.
fn scaled(count: u64, unit: Option<f64>) -> Value {
    let weight = |unit: f64| {
        let steps = 10_f64.powf((2.0 - unit.log10()).floor().max(0.0));
        json!((count as f64 * unit * steps).round() / steps)
    };
    unit.map_or(json!(count), weight)
}

fn report(
    out: &mut dyn Write,
    tally: &Confusion,
    classes: &Classes,
    unit: Option<f64>,
    rows: usize,
) -> io::Result<()> {
    let (accuracy, shown) = (percent(tally.accuracy()), |count| scaled(count, unit).to_string());
    let examples = match unit {
        Some(_) => format!("a weight of {}, in {}", shown(tally.examples()), counted(rows, "row")),
        None => counted(tally.examples(), "example"),
    };
    writeln!(out, "Accuracy: {accuracy} ({} of {examples})\n", shown(tally.correct()))?;
    let [no, yes] = [&classes.negative(), &classes.positive].map(|label| printable(label));
    let label = no.chars().count().max(yes.chars().count());
    let width = shown(tally.examples()).len().max("predicted ".len() + label);
    let [left, right] = [&no, &yes].map(|label| format!("predicted {label}"));
    writeln!(out, "         {:label$}  {left:>width$}  {right:>width$}", "")?;
    let (left, right) = (shown(tally.true_negatives), shown(tally.false_positives));
    writeln!(out, "labelled {no:label$}  {left:>width$}  {right:>width$}")?;
    let (left, right) = (shown(tally.false_negatives), shown(tally.true_positives));
    writeln!(out, "labelled {yes:label$}  {left:>width$}  {right:>width$}")
}
