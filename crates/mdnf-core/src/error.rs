use crate::{Sample, Var};

/// Why the parts given do not make a formula or a sample.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A term uses a variable that the formula does not have.
    #[error("a term uses {var}, but the formula has {vars} variables")]
    VarOutOfRange {
        /// The variable at fault.
        var: Var,
        /// How many variables the formula has.
        vars: usize,
    },
    /// More variables than [`Var::LIMIT`].
    #[error("{0} variables are more than the limit of {limit}", limit = Var::LIMIT)]
    TooManyVars(usize),
    /// The labels or the counts are not one to a row.
    #[error("{rows} rows came with {found} {what}")]
    LengthMismatch {
        /// `"labels"` or `"counts"`.
        what: &'static str,
        /// How many there were.
        found: usize,
        /// How many rows the inputs have.
        rows: usize,
    },
    /// A buffer is not of the size that its matrix needs.
    #[error("{found} {unit} do not make {rows} rows of {vars} variables in this layout")]
    WrongShape {
        /// `"bytes"` or `"words"`.
        unit: &'static str,
        /// How many there were.
        found: usize,
        /// The number of variables that was given.
        vars: usize,
        /// The number of rows that was given.
        rows: usize,
    },
    /// A byte that stands for a cell is neither 0 nor 1.
    #[error("the byte at index {position} is {found}, expected 0 or 1")]
    NotABit {
        /// Its index in the buffer.
        position: usize,
        /// Its value.
        found: u8,
    },
    /// The row counts add up to more than [`Sample::TOTAL_LIMIT`].
    #[error("the row counts add up to more than the limit of {}", Sample::TOTAL_LIMIT)]
    CountOverflow,
}
