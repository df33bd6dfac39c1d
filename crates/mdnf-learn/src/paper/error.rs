/// Why one of the paper's algorithms did not run, or did not finish.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is outside its range.
    #[error("{name} is {value}, expected {expected}")]
    OutOfRange {
        /// The parameter.
        name: &'static str,
        /// What it was.
        value: f64,
        /// What it may be.
        expected: &'static str,
    },
    /// The set size exceeds the number of variables.
    #[error("the degree is {set_size}, but there are only {vars} variables")]
    TooFewVars {
        /// The set size (s).
        set_size: usize,
        /// The number of variables (n).
        vars: usize,
    },
    /// Δ is not positive, so Theorem 5 says nothing.
    #[error(
        "Theorem 5 does not apply: the gap Δ is {gap:.3e} at degree {set_size}, and must be \
         positive; try a lower degree, or the calibrated algorithm"
    )]
    NoGap {
        /// Δ.
        gap: f64,
        /// The set size (s).
        set_size: usize,
    },
    /// A step is too large to start.
    #[error(
        "Algorithm A would need {needed:.1e} {what}, past the limit of {limit:.0e}; \
         use the calibrated algorithm or the default one"
    )]
    TooLarge {
        /// What there is too much of.
        what: &'static str,
        /// How much would be needed.
        needed: f64,
        /// The most that is allowed.
        limit: f64,
    },
    /// Every affordable guess of the parameters failed its test.
    #[error(
        "none of {guesses} affordable guesses of Algorithm A's parameters reached an error of \
         {epsilon}: the best was {best_error:.4}; use the calibrated algorithm or the default one"
    )]
    NoGuessPassed {
        /// How many were tried.
        guesses: usize,
        /// The error asked for (ε).
        epsilon: f64,
        /// The least error that a test measured.
        best_error: f64,
    },
    /// The table of counts would not fit in memory.
    #[error("{0}; use the calibrated algorithm or the default one")]
    Counting(#[from] mdnf_fourier::Error),
    /// The good sets are too large to be hyperedges.
    #[error(transparent)]
    Hypergraph(#[from] mdnf_hyper::Error),
    /// The caller's watch function stopped the run.
    #[error("the run was stopped")]
    Stopped,
}

/// Refuses a step that needs more than `limit` of `what`.
pub(super) fn within(limit: f64, needed: f64, what: &'static str) -> Result<(), Error> {
    if needed <= limit { Ok(()) } else { Err(Error::TooLarge { what, needed, limit }) }
}
