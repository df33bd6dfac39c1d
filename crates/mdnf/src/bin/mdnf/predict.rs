use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mdnf::Model;
use mdnf::io::{Target, printable_json};
use serde_json::{Number, Value};

use crate::console::{self, Console};
use crate::table::Table;
use crate::text::printable;

#[derive(Args)]
#[command(mut_arg("target", |target| target.help("A column of labels, to leave out")))]
pub struct Predict {
    /// A model.json, or a formula in DIMACS-DNF
    model: PathBuf,
    #[command(flatten)]
    table: Table,
    /// Also give the first term that holds for each row
    #[arg(long)]
    explain: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Predict {
    pub fn run(self, console: Console) -> Result<()> {
        let model = self.table.read_model(&self.model)?;
        let data = self.table.read_for(&model, Target::None, console)?;
        let place = |error: mdnf::table::Error| self.table.place(error.into(), &data);
        let predicted = model.predict(&data.table).map_err(place)?;
        let fired = self.explain.then(|| model.fired(&data.table)).transpose().map_err(place)?;
        let labels = [model.classes.negative(), model.classes.positive.clone()];
        let classes = predicted.iter().map(usize::from);
        console::print(|out| {
            if self.json {
                return write_json(out, &labels, classes, fired.as_deref());
            }
            let lines = labels.map(|label| cell(&label) + "\n");
            match fired {
                None => {
                    classes.into_iter().try_for_each(|class| out.write_all(lines[class].as_bytes()))
                }
                Some(fired) => explain(out, &model, &fired),
            }
        })
    }
}

/// A space keeps a spreadsheet from running text as a formula. Labels such as `-1` and `+ve` can
/// call nothing, and are left as they are.
fn cell(text: &str) -> String {
    let can_call = text.starts_with(['+', '-']) && text.contains(['(', '|', '!']);
    let guard = if text.starts_with(['=', '@']) || can_call { " " } else { "" };
    format!("{guard}{}", printable(text))
}

/// The label, the term's number and the term, with tabs between them.
fn explain(out: &mut dyn Write, model: &Model, fired: &[Option<usize>]) -> io::Result<()> {
    let (positive, negative) = (cell(&model.classes.positive), cell(&model.classes.negative()));
    let line = |(rule, number)| {
        format!("{positive}\t{number}\t{}\n", cell(&model.describe(rule).join(" & ")))
    };
    let lines: Vec<String> = model.rules.iter().zip(1..).map(line).collect();
    let otherwise = format!("{negative}\t\t\n");
    fired
        .iter()
        .try_for_each(|rule| out.write_all(rule.map_or(&otherwise, |rule| &lines[rule]).as_bytes()))
}

/// Written as it goes: a JSON tree would take hundreds of times the memory.
fn write_json(
    out: &mut dyn Write,
    labels: &[String; 2],
    classes: impl ExactSizeIterator<Item = usize>,
    fired: Option<&[Option<usize>]>,
) -> io::Result<()> {
    let are_numbers = labels.iter().all(|label| label.parse::<Number>().is_ok());
    let labels = labels.clone().map(|label| {
        if are_numbers {
            label
        } else {
            printable_json(&Value::from(label).to_string()).to_string()
        }
    });
    write!(out, r#"{{"rows":{},"labels":"#, classes.len())?;
    write_list(out, classes.map(|class| &labels[class]))?;
    if let Some(fired) = fired {
        write!(out, r#","terms":"#)?;
        write_list(
            out,
            fired.iter().map(|rule| Value::from(rule.map(|rule| rule + 1)).to_string()),
        )?;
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
