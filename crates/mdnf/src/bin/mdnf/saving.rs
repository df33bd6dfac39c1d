//! The forms in which a formula is saved.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Result, ensure};
use mdnf::Table;
use mdnf::io::{write_dnf, write_model, write_pla, write_sql};

use crate::algorithm::Found;
use crate::files::is_standard_stream;

#[derive(Clone, Copy)]
pub enum Format {
    Model,
    Sql,
    Dimacs,
    Pla,
}

impl Format {
    /// The format that the name asks for.
    pub fn named(path: &Path) -> Self {
        let name = path.to_string_lossy().to_lowercase();
        match name.trim_end_matches(".gz").rsplit_once('.').map(|parts| parts.1) {
            Some("json") => Self::Model,
            Some("sql") => Self::Sql,
            Some("pla") => Self::Pla,
            _ => Self::Dimacs,
        }
    }

    /// The format that the name asks for, if it can hold a result for `table`.
    pub fn of(path: &Path, table: &Table) -> Result<Self> {
        let needs_model = is_standard_stream(path) && !table.is_binary();
        let format = if needs_model { Self::Model } else { Self::named(path) };
        ensure!(
            table.is_binary() || matches!(format, Self::Model | Self::Sql),
            "{}: DIMACS-DNF and PLA are for columns of 0 and 1 only; end the name in .json or .sql",
            path.display()
        );
        Ok(format)
    }

    pub fn write(self, out: impl Write, found: &Found) -> io::Result<()> {
        let Found { model, formula, .. } = found;
        let names = Vec::from_iter(model.columns.iter().map(|column| column.name.clone()));
        let names = model.is_named.then_some(&names[..]);
        match self {
            Self::Model => write_model(out, model),
            Self::Sql => write_sql(out, model),
            Self::Dimacs => write_dnf(out, formula, names),
            Self::Pla => {
                write_pla(out, formula, names, model.is_named.then_some(&model.classes.target))
            }
        }
    }
}
