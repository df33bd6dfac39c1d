//! The forms in which a formula is saved.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use mdnf::Table;
use mdnf::io::{Dialect, write_dnf, write_model, write_pla, write_sql_for};

use crate::algorithm::Found;
use crate::files::is_standard_stream;

#[derive(Clone, Copy)]
pub enum Format {
    Model,
    Sql,
    Dimacs,
    Pla,
}

/// Endings that name a format. No other is refused.
const ENDINGS: &str = "7z aag aig arff arrow avro blif bz2 cnf csv db dft doc docx dot feather gif h5 htm html ipynb \
    jpeg jpg joblib json jsonl libsvm mat md ndjson npy npz ods onnx orc parquet pdf pickle pkl pla pmml png pq py rds \
    rules dnf sql sqlite svg svm tar tex toml tsv xls xlsb xlsx xml xz yaml yml zip zst";

/// The ending of `path`, less any `.gz`, if it names a format.
pub fn ending(path: &Path) -> Option<&'static str> {
    let name = path.to_string_lossy().to_lowercase();
    let (_, ending) = name.trim_end_matches(".gz").rsplit_once('.')?;
    ENDINGS.split_whitespace().find(|known| *known == ending)
}

impl Format {
    /// The format that the name asks for.
    pub fn named(path: &Path) -> Result<Self> {
        Ok(match ending(path) {
            Some("json") => Self::Model,
            Some("sql") => Self::Sql,
            Some("pla") => Self::Pla,
            Some("dnf") | None => Self::Dimacs,
            Some(other) => bail!(
                "{}: a result cannot be saved as .{other}; end the name in .json, .sql, .dnf or .pla",
                path.display()
            ),
        })
    }

    /// The format that the name asks for, if it can hold a result for `table`.
    pub fn of(path: &Path, table: &Table) -> Result<Self> {
        let needs_model = is_standard_stream(path) && !table.is_binary();
        let format = if needs_model { Self::Model } else { Self::named(path)? };
        ensure!(
            table.is_binary() || matches!(format, Self::Model | Self::Sql),
            "{}: DIMACS-DNF and PLA are for flags only; end the name in .json or .sql, or give columns of two values --type COL=flag",
            path.display()
        );
        Ok(format)
    }

    pub fn write(self, out: impl Write, found: &Found, dialect: Dialect) -> io::Result<()> {
        let Found { model, formula, .. } = found;
        let names = Vec::from_iter(model.columns.iter().map(|column| column.name.clone()));
        let names = model.is_named.then_some(&names[..]);
        match self {
            Self::Model => write_model(out, model),
            Self::Sql => write_sql_for(out, model, dialect),
            Self::Dimacs => write_dnf(out, formula, names),
            Self::Pla => {
                write_pla(out, formula, names, model.is_named.then_some(&model.classes.target))
            }
        }
    }
}
