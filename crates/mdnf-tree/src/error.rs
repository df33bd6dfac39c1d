use mdnf_core::Var;

use crate::{EVENT_LIMIT, LISTING_LIMIT};

/// Why a tree could not be built or analysed. Gates count from one in messages.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("a tree needs a gate")]
    NoGates,
    #[error("gate {} reads a gate that does not come before it", .0 + 1)]
    OutOfOrder(usize),
    #[error("a gate reads {var}, but the tree has {vars} variables")]
    UnknownVar { var: Var, vars: usize },
    #[error("there are more variables than the limit of {}", Var::LIMIT)]
    TooManyVars,
    #[error("the probability of {var} is {value}, expected 0 to 1")]
    NotAProbability { var: Var, value: f64 },
    #[error("the tree has more events than the limit of {EVENT_LIMIT} for a decision diagram")]
    TooManyEvents,
    #[error("the decision diagram outgrows the limit of {0} nodes")]
    TooManyNodes(usize),
    #[error("there are {0} minimal cut sets, and at most {LISTING_LIMIT} are listed")]
    TooManyCutSets(f64),
}
