//! What the default learner and the calibrated one share: the rows in play, the terms found so far,
//! and the test that a new term must pass.

mod cover;

mod offers;
mod pool;
mod price;
mod strata;

pub(crate) use cover::Cover;

pub(crate) use offers::Offers;
pub(crate) use pool::{Class, Pool, example_rows};
pub(crate) use price::{Prices, entropy};
pub(crate) use strata::Strata;
