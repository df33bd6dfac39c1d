//! The forms in which a model is saved.

use std::io::{self, Write};
use std::path::Path;

use mdnf_table::{Model, NamedTree};

use crate::{
    Dialect, write_dnf, write_galileo, write_html, write_model, write_open_psa, write_pla,
    write_sql_for, write_svg,
};

/// A form of a model, which the ending of a file's name asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.json`: the whole model.
    Model,
    /// `.sql`: a condition.
    Sql,
    /// `.dnf`, or an ending that names no format: the terms, or a tree's minimal cut sets.
    Dimacs,
    /// `.pla`: the same.
    Pla,
    /// `.xml`: a fault tree.
    OpenPsa,
    /// `.dft`: a fault tree.
    Galileo,
    /// `.svg`: a drawing.
    Svg,
    /// `.html`: a report with the drawing.
    Html,
}

/// An ending that names a format which holds no model.
#[derive(Debug, thiserror::Error)]
#[error(
    "a result cannot be saved as .{0}; end the name in .json, .sql, .dnf, .pla, .xml, .dft, .svg or .html"
)]
pub struct UnknownFormat(&'static str);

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
    ///
    /// # Errors
    /// If it names another.
    pub fn named(path: &Path) -> Result<Self, UnknownFormat> {
        Ok(match ending(path) {
            Some("json") => Self::Model,
            Some("sql") => Self::Sql,
            Some("pla") => Self::Pla,
            Some("dnf") | None => Self::Dimacs,
            Some("xml") => Self::OpenPsa,
            Some("dft") => Self::Galileo,
            Some("svg") => Self::Svg,
            Some("html" | "htm") => Self::Html,
            Some(other) => return Err(UnknownFormat(other)),
        })
    }

    /// Whether it holds only models over flags.
    pub fn needs_flags(self) -> bool {
        matches!(self, Self::Dimacs | Self::Pla)
    }

    /// Writes `model`. Only SQL has a `dialect`.
    ///
    /// # Errors
    /// If `out` does, or the format cannot hold the model.
    pub fn write(self, out: impl Write, model: &Model, dialect: Dialect) -> io::Result<()> {
        let target =
            (model.is_named && model.knows_labels()).then_some(model.classes.target.as_str());
        match self {
            Self::Model => write_model(out, model),
            Self::Sql => write_sql_for(out, model, dialect),
            _ if self.needs_flags() && !model.is_over_flags() => Err(io::Error::other(
                "DIMACS-DNF and PLA are for flags only; end the name in .json, .sql or .xml",
            )),
            Self::Pla => {
                let named = model.to_tree();
                write_pla(
                    out,
                    &named.tree.to_formula().map_err(io::Error::other)?,
                    named.names.as_deref(),
                    target,
                )
            }
            _ => self.write_tree(out, &model.to_tree(), dialect),
        }
    }

    /// As [`write`](Self::write), for a tree.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    pub fn write_tree(
        self,
        out: impl Write,
        named: &NamedTree,
        dialect: Dialect,
    ) -> io::Result<()> {
        let (formula, names) =
            (|| named.tree.to_formula().map_err(io::Error::other), named.names.as_deref());
        match self {
            Self::Model if !named.failure_rates.is_empty() => Err(io::Error::other(
                "a model holds probabilities and not failure rates; give a mission time",
            )),
            Self::Model | Self::Sql => self.write(out, &Model::from_tree(named), dialect),
            Self::Dimacs => write_dnf(out, &formula()?, names),
            Self::Pla => write_pla(out, &formula()?, names, None),
            Self::OpenPsa => write_open_psa(out, named),
            Self::Galileo => write_galileo(out, named),
            Self::Svg => write_svg(out, named),
            Self::Html => write_html(out, named),
        }
    }
}
