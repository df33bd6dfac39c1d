//! Tells the forms of a model apart by their text.

use std::io::Read;

use mdnf_table::{Model, NamedTree};
use mdnf_tree::Tree;

use crate::fault_tree::{is_galileo, read_galileo, read_open_psa};
use crate::model::read_json;
use crate::text::read_all;
use crate::{Error, read_dnf};

/// A model as its file holds it.
#[derive(Clone, Debug, PartialEq)]
pub enum Stored {
    /// From a `model.json`.
    Model(Box<Model>),
    /// From DIMACS-DNF, a PLA, Open-PSA or Galileo.
    Tree(NamedTree),
}

/// Reads a `model.json`, a formula in DIMACS-DNF or a PLA, or a fault tree in Open-PSA or Galileo form.
///
/// # Errors
/// If the file is damaged, is of another format or a newer version, or has a part that is not supported.
pub fn read_stored(source: impl Read + Send) -> Result<Stored, Error> {
    let text = read_all(source)?;
    Ok(match text.trim_ascii_start().first() {
        Some(b'{') => Stored::Model(read_json(text.trim_ascii_end())?.into()),
        Some(b'<') => Stored::Tree(read_open_psa(&String::from_utf8_lossy(&text))?),
        _ if is_galileo(&text) => Stored::Tree(read_galileo(&String::from_utf8_lossy(&text))?),
        _ => {
            let named = read_dnf(&text[..])?;
            Stored::Tree(NamedTree::new(Tree::from(&named.formula), named.names))
        }
    })
}

/// As [`read_stored`], as a model.
///
/// # Errors
/// As [`read_stored`].
pub fn read_model(source: impl Read + Send) -> Result<Model, Error> {
    read_stored(source).map(Stored::into_model)
}

impl Stored {
    /// What predicts on a table.
    pub fn into_model(self) -> Model {
        match self {
            Self::Model(model) => *model,
            Self::Tree(tree) => Model::from_tree(&tree),
        }
    }

    /// What is sampled, compared and quantified.
    pub fn into_tree(self) -> NamedTree {
        match self {
            Self::Model(model) => model.to_tree(),
            Self::Tree(tree) => tree,
        }
    }
}
