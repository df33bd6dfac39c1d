use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mdnf::BitColumn;
use mdnf::io::Target;

use crate::console::{self, Console};
use crate::table::Table;

#[derive(Args)]
#[command(mut_arg("target", |target| target.help("A column of labels, to leave out")))]
pub struct Predict {
    /// The formula, in DIMACS-DNF
    model: PathBuf,
    #[command(flatten)]
    table: Table,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Predict {
    pub fn run(self, console: Console) -> Result<()> {
        // Held back, at a bit a row, so that a bad row leaves no partial output.
        let mut batches = Vec::new();
        self.table.predict(&self.model, Target::None, console, |_, predicted| {
            batches.push(predicted);
            Ok(())
        })?;
        let mut digits = batches.iter().flat_map(BitColumn::iter).map(|one| b'0' + u8::from(one));
        console::print(|out| {
            if !self.json {
                return digits.try_for_each(|digit| out.write_all(&[digit, b'\n']));
            }
            // Written as it goes: a JSON tree would take hundreds of times the memory.
            let rows: usize = batches.iter().map(BitColumn::rows).sum();
            write!(out, r#"{{"rows":{rows},"labels":["#)?;
            out.write_all(digits.next().as_slice())?;
            digits.try_for_each(|digit| out.write_all(&[b',', digit]))?;
            writeln!(out, "]}}")
        })
    }
}
