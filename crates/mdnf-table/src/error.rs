use crate::{CATEGORY_LIMIT, CELL_LIMIT};

/// Why a table cannot be built, learned from or predicted on. It displays as one line.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error(transparent)]
    Invalid(#[from] mdnf_core::Error),
    #[error("column {name:?} does not have one cell for each of the {rows} rows, in order")]
    ColumnLength { name: String, rows: usize },
    #[error("{names} names came with {columns} columns")]
    NameCount { names: usize, columns: usize },
    #[error("two columns are named {0:?}; rename one")]
    DuplicateName(String),
    #[error("the weight is {weight}, expected a finite number, 0 or more")]
    BadWeight { row: usize, weight: f64 },
    #[error("the table has no column of labels")]
    NoTarget,
    #[error("the label in column {target:?} is missing")]
    MissingLabel { row: usize, target: String },
    #[error("the target {target:?} has {} values ({}), so the positive one must be named", labels.len(), listed(labels))]
    ManyClasses { target: String, labels: Vec<String> },
    #[error("the target {target:?} has no value {wanted:?}; it has {}", listed(labels))]
    NoSuchClass { target: String, wanted: String, labels: Vec<String> },
    #[error("the label {} is not one that the model knows ({})", excerpt(found), listed(labels))]
    UnknownLabel { row: usize, found: String, labels: Vec<String> },
    #[error("the model uses a column {0:?}, which the table does not have")]
    MissingColumn(String),
    #[error("columns are matched by position, and the model has {expected} but the table {found}")]
    ColumnCount { expected: usize, found: usize },
    #[error("column {name:?} holds {}, expected {expected}", excerpt(found))]
    WrongCell { row: usize, name: String, found: String, expected: &'static str },
    #[error("column {0:?} has more distinct words than the limit of {CATEGORY_LIMIT}")]
    TooManyWords(String),
    #[error("the sparse columns would pack into more cells than the limit of {CELL_LIMIT}")]
    TooManyCells,
    #[error("no {}formula fits both row {positive_row} and row {negative_row}, counted from zero", if *is_same { "" } else { "monotone " })]
    Contradiction { positive_row: usize, negative_row: usize, is_same: bool },
    #[error("cannot make {folds} folds of {rows} rows; give from 2 to as many as there are rows")]
    Folds { folds: usize, rows: usize },
}

impl Error {
    /// The row at fault, counted from zero. The message leaves it to the caller, who may know its
    /// line in a file.
    pub fn row(&self) -> Option<usize> {
        match self {
            Self::BadWeight { row, .. }
            | Self::MissingLabel { row, .. }
            | Self::UnknownLabel { row, .. }
            | Self::WrongCell { row, .. } => Some(*row),
            _ => None,
        }
    }
}

pub(crate) fn excerpt(text: &str) -> String {
    const SHOWN: usize = 60;
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

fn listed(labels: &[String]) -> String {
    const SHOWN: usize = 20;
    let shown = labels.iter().take(SHOWN).map(|label| excerpt(label));
    itertools::join(shown.chain((labels.len() > SHOWN).then(|| "...".into())), ", ")
}
