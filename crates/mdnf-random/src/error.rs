use crate::{Conditions, RandomDnf};

/// Why parameters describe no formula, distribution or check.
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
    /// A size of a [`RandomTree`](crate::RandomTree) is out of its range.
    #[error("the number of {what} is {value}, expected {least} to {most}")]
    TreeSize {
        /// What it counts.
        what: &'static str,
        /// The number that was given.
        value: usize,
        /// The least that it may be.
        least: usize,
        /// The most.
        most: usize,
    },
    /// A threshold function has too many terms to count.
    #[error(
        "{width} of {inputs} takes more than the limit of {} literals",
        RandomDnf::LITERAL_LIMIT
    )]
    ThresholdTooLarge {
        /// The variables that are counted.
        inputs: usize,
        /// How many of them must be 1.
        width: usize,
    },
    /// A family or a set needs more variables than the formula has.
    #[error("{needed} variables are needed, but the formula has {vars}")]
    TooFewVars {
        /// How many are needed.
        needed: usize,
        /// How many there are (n).
        vars: usize,
    },
    /// The terms of a read-k formula cannot be filled.
    #[error(
        "{vars} variables, each in at most {reads} of the terms, cannot fill {literals} places"
    )]
    TooFewReads {
        /// The number of terms times their width.
        literals: usize,
        /// The number of variables (n).
        vars: usize,
        /// The most terms that may hold one variable.
        reads: usize,
    },
    /// A set size is 0 or past [`Conditions::SET_SIZE_LIMIT`].
    #[error("the set size is {0}, expected 1 to {limit}", limit = Conditions::SET_SIZE_LIMIT)]
    SetSize(usize),
    /// The formula is past [`Conditions::SIZE_LIMIT`].
    #[error(
        "{terms} terms times {literals} literals are more than the limit of {} for a check",
        Conditions::SIZE_LIMIT
    )]
    TooLargeToCheck {
        /// The number of terms (t).
        terms: usize,
        /// The sum of their widths.
        literals: usize,
    },
    /// The sizes are not those of a [`Regime`](crate::Regime).
    #[error(
        "n = 2^{log_vars} and t = 2^{log_terms}, expected n >= 2 and n^1.5 <= t < n^{}",
        Conditions::SET_SIZE_LIMIT - 1
    )]
    OutsideRegime {
        /// log₂ n.
        log_vars: f64,
        /// log₂ t.
        log_terms: f64,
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
