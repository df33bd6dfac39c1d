//! The options that every command with a table shares.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::{Args, ValueEnum, value_parser};
use mdnf::Model;
use mdnf::io::{
    CsvOptions, Decimal, Note, Streamed, TableFile, Target, open, read_batches, read_model,
    read_table_at, stream_table,
};
use mdnf::table::{Error, Kind};

use crate::console::Console;
use crate::files::{self, blame, input_name};
use crate::rows::{has_all_of, row_at, row_name};

#[derive(Args)]
pub struct Table {
    /// A table: Parquet, Excel, or else CSV, ARFF, LIBSVM or PLA, plain or gzipped
    pub data: PathBuf,
    /// The column of labels, by name or position from 1 [default: the last]
    #[arg(long, value_name = "COL")]
    pub target: Option<String>,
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
    /// A column's type: flag, number, word, date, dmy, mdy or time; may be repeated
    #[arg(long = "type", value_name = "COL=TYPE", value_parser = typed_column)]
    types: Vec<(String, Kind)>,
    /// A further text or number that stands for a missing cell; may be repeated
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The index of the first column in LIBSVM, where the file does not show it
    #[arg(long, value_name = "0|1", value_parser = value_parser!(u8).range(0..=1))]
    first_index: Option<u8>,
}

fn typed_column(text: &str) -> Result<(String, Kind), String> {
    let (column, kind) = text.rsplit_once('=').ok_or("expected COL=TYPE, such as zip=word")?;
    Ok((column.into(), kind.trim().parse()?))
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

impl Table {
    /// All but the file.
    pub const OPTIONS: [&str; 9] = [
        "target",
        "count",
        "ignore",
        "header",
        "no_header",
        "decimal",
        "types",
        "missing",
        "first_index",
    ];

    /// The table, to learn from.
    pub fn read(&self, console: Console) -> Result<TableFile> {
        let spinner = console.spinner("Reading");
        let data =
            read_table_at(&self.data, &self.options(Target::Last)).map_err(blame(&self.data))?;
        drop(spinner);
        self.pass_on(&data.notes, console);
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

    /// Gives `visit` the columns of `model`, a batch of rows at a time, and then passes on the notes.
    /// `default_target` applies when the user names no target.
    pub fn for_each_batch(
        &self,
        model: &Model,
        default_target: Target,
        console: Console,
        mut visit: impl FnMut(&TableFile) -> Result<()>,
    ) -> Result<()> {
        let options = self.options(default_target).for_model(model);
        let (mut notes, mut column_notes, mut unlabelled) = (Vec::new(), Vec::new(), 0);
        for batch in read_batches(&self.data, &options).map_err(blame(&self.data))? {
            let batch = batch.map_err(blame(&self.data))?;
            for &note in &batch.notes {
                match note {
                    Note::Unlabelled { rows } => unlabelled += rows,
                    _ if notes.contains(&note) => {}
                    _ => notes.push(note),
                }
            }
            batch.table.notes().iter().for_each(|note| note.add_to(&mut column_notes));
            visit(&batch)?;
        }
        notes.extend((unlabelled > 0).then_some(Note::Unlabelled { rows: unlabelled }));
        self.pass_on(&notes, console);
        self.pass_on(&column_notes, console);
        Ok(())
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

    fn pass_on(&self, notes: &[impl Display], console: Console) {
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
            types: self.types.clone(),
            missing: self.missing.clone(),
            first_index: self.first_index.map(usize::from),
            ..CsvOptions::default()
        }
    }
}
