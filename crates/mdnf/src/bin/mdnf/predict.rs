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
        let labels = [model.classes.negative(), model.classes.positive.clone()];
        let (lines, explained) =
            (labels.clone().map(|label| cell(&label) + "\n"), explanations(&model));
        // JSON gives the number of rows first, so it keeps a bit for each, and a term with --explain.
        let (mut classes, mut terms, mut text) = (Vec::new(), Vec::new(), Vec::new());
        self.table.for_each_batch(&model, Target::None, console, |data| {
            let place = |error: mdnf::table::Error| self.table.place(error.into(), data);
            let predicted = model.predict(&data.table).map_err(place)?;
            let fired =
                self.explain.then(|| model.fired(&data.table)).transpose().map_err(place)?;
            let numbers =
                fired.into_iter().flatten().map(|rule| rule.map_or(0, |rule| rule as u32 + 1));
            text.clear();
            if self.json {
                terms.extend(numbers);
                classes.push(predicted);
            } else if self.explain {
                numbers.for_each(|number| {
                    text.extend_from_slice(explained[number as usize].as_bytes())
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
                write_json(out, &labels, &classes, self.explain.then_some(&terms))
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

/// For no term and then for each: the label, the term's number and the term, with tabs between them.
fn explanations(model: &Model) -> Vec<String> {
    let (positive, negative) = (cell(&model.classes.positive), cell(&model.classes.negative()));
    let line = |(rule, number)| {
        format!("{positive}\t{number}\t{}\n", cell(&model.describe(rule).join(" & ")))
    };
    [format!("{negative}\t\t\n")].into_iter().chain(model.rules.iter().zip(1..).map(line)).collect()
}

/// Written as it goes: a JSON tree would take hundreds of times the memory.
fn write_json(
    out: &mut dyn Write,
    labels: &[String; 2],
    classes: &[BitColumn],
    terms: Option<&[u32]>,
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
