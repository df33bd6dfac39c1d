use crate::RandomDnf;

/// Why parameters describe no distribution.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A term cannot have more variables than the formula.
    #[error("terms of width {width} need more than the {vars} variables given")]
    WidthAboveVars {
        /// The width asked for (k).
        width: usize,
        /// The number of variables (n).
        vars: usize,
    },
    /// The formula would be larger than [`RandomDnf::LITERAL_LIMIT`].
    #[error(
        "{terms} terms of width {width} are more than the limit of {} literals",
        RandomDnf::LITERAL_LIMIT
    )]
    TooManyLiterals {
        /// The number of terms (t).
        terms: usize,
        /// Their width (k).
        width: usize,
    },
    /// A probability lies outside 0 to 1.
    #[error("{what} is {value}, expected a probability from 0 to 1")]
    NotAProbability {
        /// The parameter's name.
        what: &'static str,
        /// Its value.
        value: f64,
    },
    /// The formula itself is impossible.
    #[error(transparent)]
    Formula(#[from] mdnf_core::Error),
}
