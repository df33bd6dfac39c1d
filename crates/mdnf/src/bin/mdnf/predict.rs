use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mdnf::io::{Target, printable_json};
use mdnf::{BitColumn, Model};
use serde_json::{Number, Value};

use crate::console::{self, Console};
use crate::table::Table;
use crate::text::printable;

#[derive(Args)]
#[command(mut_arg("target", |target| target.help("A column of labels, to leave out")))]
pub struct Predict {
    /// A model.json, a formula or a fault tree
    model: PathBuf,
    #[command(flatten)]
    table: Table,
    /// Also give the first term that holds for each row, or a minimal cut set of a tree
    #[arg(long)]
    explain: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Predict {
    pub fn run(self, console: Console) -> Result<()> {
        let model = self.table.read_model(&self.model)?;
        let labels = [model.classes.negative(), model.classes.positive.clone()];
        let (lines, mut explanations) =
            (labels.clone().map(|label| cell(&label) + "\n"), Explanations::new(&model));
        // JSON gives the number of rows first, so it keeps a bit for each, and a term with --explain.
        let (mut classes, mut terms, mut text) = (Vec::new(), Vec::new(), Vec::new());
        self.table.for_each_batch(&model, Target::None, console, |data| {
            let place = |error: mdnf::table::Error| self.table.place(error.into(), data);
            let predicted = model.predict(&data.table).map_err(place)?;
            let numbers = self
                .explain
                .then(|| explanations.numbers(&data.table))
                .transpose()
                .map_err(place)?;
            let numbers = numbers.into_iter().flatten();
            text.clear();
            if self.json {
                terms.extend(numbers);
                classes.push(predicted);
            } else if self.explain {
                numbers.for_each(|number| {
                    text.extend_from_slice(explanations.lines[number as usize].as_bytes())
                });
            } else {
                predicted
                    .iter()
                    .for_each(|bit| text.extend_from_slice(lines[usize::from(bit)].as_bytes()));
            }
            console::print(|out| out.write_all(&text))
        })?;
        match self.json {
            true => console::print(|out| {
                write_json(out, &labels, &classes, self.explain.then_some(&terms), &explanations)
            }),
            false => Ok(()),
        }
    }
}

/// A space keeps a spreadsheet from running text as a formula. Labels such as `-1` and `+ve` can
/// call nothing, and are left as they are.
fn cell(text: &str) -> String {
    let can_call = text.starts_with(['+', '-']) && text.contains(['(', '|', '!']);
    let guard = if text.starts_with(['=', '@']) || can_call { " " } else { "" };
    format!("{guard}{}", printable(text))
}

/// The terms of a model, or the cut sets of a tree as rows first show them, numbered from 1.
struct Explanations<'a> {
    model: &'a Model,
    /// For no term and then for each: the label, the term's number and the term, with tabs between them.
    lines: Vec<String>,
    cut_sets: Vec<Vec<String>>,
    known: HashMap<Vec<usize>, u32>,
}

impl<'a> Explanations<'a> {
    fn new(model: &'a Model) -> Self {
        let lines = vec![format!("{}\t\t\n", cell(&model.classes.negative()))];
        let mut explanations = Self { model, lines, cut_sets: Vec::new(), known: HashMap::new() };
        model.rules.iter().for_each(|rule| _ = explanations.add(&model.describe(rule)));
        explanations
    }

    fn add(&mut self, conditions: &[String]) -> u32 {
        let number = self.lines.len();
        self.lines.push(format!(
            "{}\t{number}\t{}\n",
            cell(&self.model.classes.positive),
            cell(&conditions.join(" & "))
        ));
        number as u32
    }

    /// For each row, the number of what holds there, or 0.
    fn numbers(&mut self, table: &mdnf::Table) -> Result<Vec<u32>, mdnf::table::Error> {
        if let Some(label) = self.model.as_constant().filter(|_| self.model.gates.is_some()) {
            let number = if label && self.lines.len() == 1 { self.add(&[]) } else { label.into() };
            return Ok(vec![number; table.rows()]);
        }
        let Some(gates) = &self.model.gates else {
            return Ok(self
                .model
                .fired(table)?
                .into_iter()
                .map(|rule| rule.map_or(0, |rule| rule as u32 + 1))
                .collect());
        };
        let sets = self.model.cut_sets_met(gates, table)?;
        let mut number = |set: Vec<usize>| {
            self.known.get(&set).copied().unwrap_or_else(|| {
                let names = Vec::from_iter(
                    set.iter().map(|&at| self.model.describe_condition(&gates.conditions[at])),
                );
                let number = self.add(&names);
                self.cut_sets.push(names);
                self.known.insert(set, number);
                number
            })
        };
        Ok(sets.into_iter().map(|set| set.map_or(0, &mut number)).collect())
    }
}

/// Written as it goes: a JSON tree would take hundreds of times the memory.
fn write_json(
    out: &mut dyn Write,
    labels: &[String; 2],
    classes: &[BitColumn],
    terms: Option<&[u32]>,
    explanations: &Explanations,
) -> io::Result<()> {
    let are_numbers = labels.iter().all(|label| label.parse::<Number>().is_ok());
    let labels = labels.clone().map(|label| {
        if are_numbers {
            label
        } else {
            printable_json(&Value::from(label).to_string()).to_string()
        }
    });
    write!(out, r#"{{"rows":{},"labels":"#, classes.iter().map(BitColumn::rows).sum::<usize>())?;
    write_list(out, classes.iter().flat_map(BitColumn::iter).map(|bit| &labels[usize::from(bit)]))?;
    if let Some(terms) = terms {
        write!(out, r#","terms":"#)?;
        write_list(
            out,
            terms.iter().map(|&term| Value::from(Some(term).filter(|_| term > 0)).to_string()),
        )?;
        if explanations.model.gates.is_some() {
            write!(
                out,
                r#","cut_sets":{}"#,
                printable_json(&Value::from(explanations.cut_sets.clone()).to_string())
            )?;
        }
    }
    writeln!(out, "}}")
}

fn write_list(out: &mut dyn Write, items: impl Iterator<Item: AsRef<[u8]>>) -> io::Result<()> {
    out.write_all(b"[")?;
    for (place, item) in items.enumerate() {
        if place > 0 {
            out.write_all(b",")?;
        }
        out.write_all(item.as_ref())?;
    }
    out.write_all(b"]")
}
