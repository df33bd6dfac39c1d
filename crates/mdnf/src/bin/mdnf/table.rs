//! The options that every command with a table shares.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum};
use mdnf::io::{
    CsvOptions, Decimal, Note, Streamed, TableFile, Target, open, read_model, read_table,
    stream_table,
};
use mdnf::table::Error;
use mdnf::{Model, Var};
use serde_json::Value;

use crate::console::Console;
use crate::files::{self, blame, input_name};

#[derive(Args)]
pub struct Table {
    /// A table: CSV or other delimited text, ARFF, LIBSVM or PLA, plain or gzipped
    pub data: PathBuf,
    /// The column of labels, by name or position from 1 [default: the last]
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// A column that says how many examples each row stands for
    #[arg(long, value_name = "COL")]
    count: Option<String>,
    /// A column to skip; may be repeated
    #[arg(long, value_name = "COL")]
    ignore: Vec<String>,
    /// The first row holds names [default: its cells decide]
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row holds data
    #[arg(long)]
    no_header: bool,
    /// The decimal mark, where numbers such as 1,234 do not show it
    #[arg(long, value_enum, value_name = "MARK")]
    decimal: Option<Mark>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

impl Table {
    /// The table, to learn from.
    pub fn read(&self, console: Console) -> Result<TableFile> {
        let data = self.read_with(&self.options(Target::Last), console)?;
        self.require_examples(data.table.total())?;
        Ok(data)
    }

    /// The table, a batch of rows at a time if its format allows.
    pub fn stream(&self, console: Console) -> Result<Streamed<'static>> {
        let streamed = open(&self.data)
            .and_then(|source| stream_table(source, &self.options(Target::Last)))
            .map_err(blame(&self.data))?;
        let notes = match &streamed {
            Streamed::Batches(reader) => &reader.schema().notes,
            Streamed::Whole(data) => &data.notes,
        };
        self.pass_on(notes, console);
        Ok(streamed)
    }

    /// The model to apply to this table.
    pub fn read_model(&self, path: &Path) -> Result<Model> {
        files::share_no_stdin(path, &self.data)?;
        open(path).and_then(read_model).map_err(blame(path))
    }

    /// The columns of `model`. `default_target` applies when the user names no target.
    pub fn read_for(
        &self,
        model: &Model,
        default_target: Target,
        console: Console,
    ) -> Result<TableFile> {
        self.read_with(&self.options(default_target).for_model(model), console)
    }

    pub fn require_examples(&self, examples: u64) -> Result<()> {
        ensure!(examples > 0, "{}: no row has a count above 0", input_name(&self.data));
        Ok(())
    }

    /// Puts the file's name on an error, and the line and the option that it concerns.
    pub fn place(&self, error: anyhow::Error, data: &TableFile) -> anyhow::Error {
        let (file, cause) = (input_name(&self.data), error.downcast_ref::<Error>());
        if let Some(Error::ManyClasses { labels, .. }) = cause {
            let may_count =
                self.count.is_none() && labels.iter().all(|label| label.parse::<u64>().is_ok());
            let hint =
                if may_count { "; if the column counts rows, give it to --count" } else { "" };
            return anyhow!("{file}: {error} with --positive, or another --target chosen{hint}");
        }
        if let Some(&Error::Contradiction { positive_row, negative_row, is_same }) = cause {
            let clash = match is_same {
                true => "has the input of",
                false => has_all_of(data),
            };
            let ([here, row], formula) = (
                row_at(&file, data, negative_row),
                if is_same { "formula" } else { "monotone formula" },
            );
            let other = row_name(data, positive_row);
            return anyhow!(
                "{here}: {row} {clash} {other} and the other label, so no {formula} fits both exactly"
            );
        }
        match cause.and_then(Error::row) {
            Some(row) => error.context(format!("{file}:{}", data.lines.line(row))),
            None => error.context(file),
        }
    }

    fn read_with(&self, options: &CsvOptions, console: Console) -> Result<TableFile> {
        let spinner = console.spinner("Reading");
        let data = open(&self.data)
            .and_then(|source| read_table(source, options))
            .map_err(blame(&self.data))?;
        drop(spinner);
        self.pass_on(&data.notes, console);
        Ok(data)
    }

    fn pass_on(&self, notes: &[Note], console: Console) {
        for note in notes {
            console.note(format_args!("{}: {note}", input_name(&self.data)));
        }
    }

    fn options(&self, default_target: Target) -> CsvOptions {
        CsvOptions {
            target: self.target.clone().map_or(default_target, Target::Column),
            count: self.count.clone(),
            ignore: self.ignore.clone(),
            header: (self.header || self.no_header).then_some(self.header),
            decimal: self.decimal.map(|mark| match mark {
                Mark::Point => Decimal::Point,
                Mark::Comma => Decimal::Comma,
            }),
            ..CsvOptions::default()
        }
    }
}

/// A row's line or, in the truth table of a PLA, where it has none, its input.
pub fn row_key(data: &TableFile, row: usize) -> Value {
    let bits = data.table.repeats().sample.inputs();
    match data.lines.line(row) {
        0 => String::from_iter(
            Var::all(bits.vars()).map(|var| ["0", "1"][usize::from(bits.get(row, var))]),
        )
        .into(),
        line => line.into(),
    }
}

pub fn row_name(data: &TableFile, row: usize) -> String {
    match row_key(data, row) {
        Value::String(bits) => format!("the input {bits}"),
        line => format!("line {line}"),
    }
}

/// Where a message about a row points, and what it calls the row.
pub fn row_at(file: &str, data: &TableFile, row: usize) -> [String; 2] {
    match data.lines.line(row) {
        0 => [file.into(), row_name(data, row)],
        line => [format!("{file}:{line}"), "this row".into()],
    }
}

pub fn has_all_of(data: &TableFile) -> &'static str {
    if data.table.is_binary() { "has every 1 of" } else { "meets every condition of" }
}
