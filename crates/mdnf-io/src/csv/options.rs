use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;
use mdnf_core::Backend;
use mdnf_table::cell::Expectations;
use mdnf_table::{Kind, Model};

use super::Decimal;
use crate::text::clean_name;

/// Which columns of a table to read, and as what.
///
/// A column is chosen by its name or, if no column has that name, by its position from one.
#[derive(Clone, Debug, Default)]
pub struct CsvOptions {
    /// The labels.
    pub target: Target,
    /// The column that says how many examples each row stands for.
    pub count: Option<String>,
    /// Columns to skip. They may hold anything.
    pub ignore: Vec<String>,
    /// The variables.
    pub variables: Variables,
    /// Those of [`Variables::Named`] that a file with a header may lack.
    pub optional: HashSet<String>,
    /// When variables are matched by position: how many of them come before the labels, if not all.
    pub label_position: Option<usize>,
    /// What a model calls its labels. It stands in for [`Target::Last`] where [`Variables::Named`]
    /// meets a header, and chooses among the outputs of a PLA.
    pub label_name: Option<String>,
    /// Whether the first row of delimited text holds names. By default its cells decide.
    pub header: Option<bool>,
    /// The decimal mark, for numbers such as `1,234` that do not show it.
    pub decimal: Option<Decimal>,
    /// The delimiter. By default it is the one that splits the most rows alike.
    pub delimiter: Option<u8>,
    /// Columns whose type is not left to their cells.
    pub types: Vec<(String, Kind)>,
    /// Further texts or numbers that stand for a missing cell.
    pub missing: Vec<String>,
    /// The index of the first column in LIBSVM, 0 or 1, for variables that are matched by position.
    pub first_index: Option<usize>,
    /// How a model reads the variables. Those that it does not read may be left out, or hold zeros.
    pub expected: Option<Arc<Expectations>>,
    /// The instruction set to parse with.
    pub backend: Backend,
}

impl CsvOptions {
    /// Asks for the columns that `model` reads, typed as it learned them.
    #[must_use]
    pub fn for_model(self, model: &Model) -> Self {
        let own = || model.columns.iter().map(|column| &column.name);
        let names = Vec::from_iter(own().map(clean_name));
        let names = if names.iter().all_unique() { names } else { own().cloned().collect() };
        let mut optional = HashSet::from_iter(names.clone());
        model.used_columns().into_iter().for_each(|column| _ = optional.remove(&names[column]));
        let variables = if model.is_named {
            Variables::Named(names)
        } else {
            Variables::Positional(names.len())
        };
        let label_name = model.knows_labels().then(|| clean_name(&model.classes.target));
        Self {
            variables,
            optional,
            expected: Some(model.expectations().into()),
            label_position: model.target_position,
            label_name,
            ..self
        }
    }

    /// The column of labels that a file with a header must have, unless it is just the last.
    pub(super) fn target_in_header(&self) -> Option<&String> {
        match (&self.target, &self.variables) {
            (Target::Column(wanted), _) => Some(wanted),
            (Target::Last, Variables::Named(_)) => self.label_name.as_ref(),
            _ => None,
        }
    }
}

/// Where the labels are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Target {
    /// In the last column that has no other use.
    #[default]
    Last,
    /// In this column.
    Column(String),
    /// Nowhere: every label is read as 0.
    None,
}

/// Which columns are the variables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Variables {
    /// All that have no other use, in the file's order.
    #[default]
    Rest,
    /// As `Rest`, and there must be this many. With [`Target::None`], one more column may follow
    /// them; it is taken for the labels, and skipped.
    Positional(usize),
    /// The columns of these names, in this order; others are skipped. A file with no header is
    /// read as by `Positional`.
    Named(Vec<String>),
}
