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
    #[error("row {} has the weight {weight}, expected a finite number, 0 or more", row + 1)]
    BadWeight { row: usize, weight: f64 },
}
