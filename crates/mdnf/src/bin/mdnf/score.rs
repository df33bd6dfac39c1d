use std::collections::BTreeMap;
use std::io::{self, Write};
use std::iter::zip;
use std::ops::Add;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use mdnf::io::Target;
use mdnf::table::{Classes, Column, Error};
use mdnf::{BitColumn, Model};
use serde_json::{Value, json};

use crate::console::{self, Console};
use crate::files::input_name;
use crate::table::Table;
use crate::text::{counted, percent, printable};

#[derive(Args)]
#[command(mut_arg("target", |target| {
    target.help("The column of labels, by name or position from 1 [default: the model's, else the last]")
}))]
pub struct Score {
    /// A model.json, a formula or a fault tree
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
        let (mut by_label, mut rows, mut unit) =
            (BTreeMap::<String, [Amount; 2]>::new(), 0, None::<f64>);
        let mut target = String::new();
        self.table.for_each_batch(&model, Target::Last, console, |data| {
            target = data.table.target().unwrap_or_default().into();
            let (table, place) = (&data.table, |error: Error| self.table.place(error.into(), data));
            if model.knows_labels() {
                model.classes.positives(table).map_err(place)?;
            }
            let predicted = model.predict(table).map_err(place)?;
            for (label, counts) in table.tally_labels(&predicted).map_err(place)? {
                let own = by_label.entry(label.into()).or_default();
                *own =
                    [0, 1].map(|side| own[side] + Amount::new(counts[side], table.weight_unit()));
            }
            (rows, unit) = (rows + table.rows(), table.weight_unit().or(unit));
            Ok(())
        })?;
        let all = by_label.values().flatten().fold(Amount::default(), |sum, &more| sum + more);
        self.table.require_examples(all.value().ceil() as u64)?;
        let positives = self
            .positives(&mut model, target, &by_label)
            .with_context(|| input_name(&self.table.data))?;
        let mut cells = [[Amount::default(); 2]; 2];
        for (is_positive, amounts) in zip(positives.iter(), by_label.into_values()) {
            let own = &mut cells[usize::from(is_positive)];
            *own = [own[0] + amounts[0], own[1] + amounts[1]];
        }
        let tally = Tally { cells, all, rows, unit };
        if !self.json {
            return console::print(|out| tally.report(out, &model.classes));
        }
        console::print_json(&json!({
            "rows": rows,
            "examples": tally.shown(all),
            "accuracy": tally.correct().value() / all.value(),
            "positive": model.classes.positive,
            "true_positives": tally.shown(cells[1][1]),
            "false_positives": tally.shown(cells[0][1]),
            "false_negatives": tally.shown(cells[1][0]),
            "true_negatives": tally.shown(cells[0][0]),
        }))
    }

    /// Which of the labels are positive. A formula gets its classes here, once all are known.
    fn positives(
        &self,
        model: &mut Model,
        target: String,
        by_label: &BTreeMap<String, [Amount; 2]>,
    ) -> Result<BitColumn> {
        let labels = by_label.keys().map(|label| Some(label.as_str())).collect();
        let counts =
            by_label.values().map(|own| u64::from((own[0] + own[1]).value() > 0.0)).collect();
        let table = mdnf::Table::builder(by_label.len())
            .target(target, Column::Categories(labels))
            .counts(counts)
            .build()?;
        if !model.knows_labels() {
            let choices = Classes::choices(&table, self.positive.as_deref())?;
            [model.classes] = choices.try_into().map_err(|choices: Vec<Classes>| {
                let (first, second) = (&choices[0].positive, &choices[1].positive);
                anyhow!("say with --positive whether the formula describes {first:?} or {second:?}")
            })?;
        }
        Ok(model.classes.positives(&table)?)
    }
}

/// Whole examples, which stay exact, and fractional weight.
#[derive(Clone, Copy, Default)]
struct Amount {
    examples: u64,
    weight: f64,
}

impl Amount {
    /// A batch holds fractional weights as counts of its own `unit`.
    fn new(count: u64, unit: Option<f64>) -> Self {
        unit.map_or(Self { examples: count, weight: 0.0 }, |unit| Self {
            examples: 0,
            weight: count as f64 * unit,
        })
    }

    fn value(self) -> f64 {
        self.examples as f64 + self.weight
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match self.examples.checked_add(other.examples) {
            Some(examples) => Self { examples, weight: self.weight + other.weight },
            None => Self { examples: 0, weight: self.value() + other.value() },
        }
    }
}

struct Tally {
    /// By label, and then by prediction.
    cells: [[Amount; 2]; 2],
    all: Amount,
    rows: usize,
    /// The step of fractional weights.
    unit: Option<f64>,
}

impl Tally {
    fn correct(&self) -> Amount {
        self.cells[0][0] + self.cells[1][1]
    }

    /// A count, or a weight to three digits of a step.
    fn shown(&self, amount: Amount) -> Value {
        let steps = 10_f64.powf((2.0 - self.unit.unwrap_or(1.0).log10()).floor().max(0.0));
        match self.unit.is_none() && amount.weight == 0.0 {
            true => json!(amount.examples),
            false => json!((amount.value() * steps).round() / steps),
        }
    }

    fn report(&self, out: &mut dyn Write, classes: &Classes) -> io::Result<()> {
        let (accuracy, shown) = (percent(self.correct().value() / self.all.value()), |amount| {
            self.shown(amount).to_string()
        });
        let examples = match self.unit {
            Some(_) => format!("a weight of {}, in {}", shown(self.all), counted(self.rows, "row")),
            None => counted(self.all.examples, "example"),
        };
        writeln!(out, "Accuracy: {accuracy} ({} of {examples})\n", shown(self.correct()))?;
        let [no, yes] = [&classes.negative(), &classes.positive].map(|label| printable(label));
        let label = no.chars().count().max(yes.chars().count());
        let width = shown(self.all).len().max("predicted ".len() + label);
        let [left, right] = [&no, &yes].map(|label| format!("predicted {label}"));
        writeln!(out, "         {:label$}  {left:>width$}  {right:>width$}", "")?;
        for (name, [left, right]) in zip([no, yes], self.cells.map(|cells| cells.map(shown))) {
            writeln!(out, "labelled {name:label$}  {left:>width$}  {right:>width$}")?;
        }
        Ok(())
    }
}
