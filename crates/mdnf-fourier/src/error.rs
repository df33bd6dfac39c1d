use mdnf_core::Var;

use crate::{Accumulator, Fourier, SetCounts, Spectrum};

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
    /// The request would take hours.
    #[error(
        "{vars} variables have {sets:.2e} sets of {degree}, which take {work:.1e} steps; the limit is {:.0e}",
        Fourier::WORK_LIMIT
    )]
    TooMuchWork {
        /// The number of variables.
        vars: usize,
        /// The size of the sets.
        degree: usize,
        /// How many sets that makes.
        sets: f64,
        /// The work, in the unit of [`Fourier::WORK_LIMIT`].
        work: f64,
    },
    /// The list would be longer than [`Fourier::LIST_LIMIT`].
    #[error(
        "more than {} of the {sets:.2e} sets would be listed; ask for fewer",
        Fourier::LIST_LIMIT
    )]
    ListTooLong {
        /// How many sets the degree has.
        sets: f64,
    },
    /// There are no sets of that size.
    #[error("the degree is {degree}, but there are only {vars} variables")]
    DegreeTooHigh {
        /// The size of the sets.
        degree: usize,
        /// The number of variables.
        vars: usize,
    },
    /// A set or a restriction has a variable that the data lacks.
    #[error("there is no variable of index {} among {vars} variables", var.index())]
    UnknownVar {
        /// The variable at fault.
        var: Var,
        /// The number of variables.
        vars: usize,
    },
    /// A restriction gives a variable both values.
    #[error("the variable of index {} is fixed to both 0 and 1", .0.index())]
    FixedTwice(Var),
    /// There is no example, or none that agrees with the restriction.
    #[error("there are no examples to average over")]
    NoExamples,
    /// A number is outside its range.
    #[error("{name} is {found}, but must be {range}")]
    OutOfRange {
        /// What it stands for.
        name: &'static str,
        /// Its value.
        found: f64,
        /// What would do.
        range: &'static str,
    },
    /// A batch, an accumulator or a list of biases is for another number of variables.
    #[error("expected {expected} variables, found {found}")]
    OtherVars {
        /// How many it has.
        found: usize,
        /// How many it should have.
        expected: usize,
    },
    /// Two accumulators count different sets.
    #[error(
        "cannot merge an accumulator of degree and input degree {found:?} into one of {expected:?}"
    )]
    OtherDegrees {
        /// The degree and input degree of the other.
        found: (usize, usize),
        /// Those of the one merged into.
        expected: (usize, usize),
    },
    /// An accumulator has not counted sets that large.
    #[error("this needs an accumulator of {which} {needed}, but its {which} is {held}")]
    NotCounted {
        /// `"degree"` or `"input degree"`.
        which: &'static str,
        /// What the request needs.
        needed: usize,
        /// What the accumulator has.
        held: usize,
    },
    /// The bytes do not start as a saved accumulator does.
    #[error("these bytes are not a saved accumulator")]
    NotAnAccumulator,
    /// The accumulator was saved in this newer version of the format.
    #[error("the accumulator has format version {0}, newer than the {known} that this build reads", known = Accumulator::FORMAT_VERSION)]
    NewerFormat(u64),
    /// The saved accumulator was cut or changed.
    #[error("the saved accumulator is damaged: {0}")]
    Damaged(&'static str),
    /// A truth table has the wrong length.
    #[error(
        "a truth table has 2^n rows for an n up to {}, but this has {rows}",
        Spectrum::VAR_LIMIT
    )]
    NotATruthTable {
        /// Its length.
        rows: usize,
    },
    /// An exact coefficient would take too long.
    #[error(
        "an exact coefficient of degree {degree} takes over 2^24 steps on these {terms} terms; estimate it from a sample"
    )]
    TooHard {
        /// The formula's number of terms.
        terms: usize,
        /// The size of the sets.
        degree: usize,
    },
    /// The data makes no sample.
    #[error(transparent)]
    Data(#[from] mdnf_core::Error),
}

impl Error {
    /// `set` must be increasing.
    pub(crate) fn check_vars(set: &[Var], vars: usize) -> Result<(), Self> {
        match set.last() {
            Some(&var) if var.index() >= vars => Err(Self::UnknownVar { var, vars }),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_degree(degree: usize, vars: usize) -> Result<(), Self> {
        if degree > vars { Err(Self::DegreeTooHigh { degree, vars }) } else { Ok(()) }
    }
}
