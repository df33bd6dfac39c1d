use crate::SetCounts;

/// Why a request cannot be counted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The table of counts would not fit in memory.
    #[error(
        "{vars} variables have {sets:.2e} sets of up to {degree}, more than the {} that can be held",
        SetCounts::SET_LIMIT
    )]
    TooManySets {
        /// The number of variables.
        vars: usize,
        /// The largest size of set.
        degree: usize,
        /// How many sets that makes.
        sets: f64,
    },
}
