//! Decides which terms pay for themselves.

use mdnf_core::Term;
use rayon::prelude::*;

use super::price::Prices;
use super::{Cover, Strata};

/// The share of its price that a term must explain. Below 1, since the baseline already counts
/// the term's own rows as likely.
const WORTH: f32 = 0.8;

/// Weighs the surprise of the rows that a term newly covers against the length of the term.
pub(crate) struct Offers<'a> {
    strata: &'a Strata,
    surprises: Vec<f32>,
    prices: Prices,
}

impl<'a> Offers<'a> {
    pub(crate) fn new(cover: &Cover, strata: &'a Strata) -> Self {
        let surprises = strata.chances().into_iter().map(|chance| -chance.ln()).collect();
        Self { strata, surprises, prices: cover.prices() }
    }

    pub(crate) fn is_worthwhile(&self, cover: &Cover, term: &Term) -> bool {
        self.worth(term, &cover.newly_covered(term)) >= WORTH
    }

    /// Adds the worthwhile ones of `terms`, which the pool admits, best first, and counts them.
    pub(crate) fn accept(&self, cover: &mut Cover, terms: Vec<Term>) -> usize {
        let mut offers: Vec<_> = (terms.into_par_iter())
            .map(|term| {
                let rows = cover.newly_covered(&term);
                (self.worth(&term, &rows), term, rows)
            })
            .filter(|offer| offer.0 >= WORTH)
            .collect();
        offers.sort_by(|a, b| b.0.total_cmp(&a.0));
        let before = cover.terms().len();
        for (_, term, mut rows) in offers {
            rows.retain(|&row| cover.open().get(row as usize));
            if self.worth(&term, &rows) >= WORTH {
                cover.add(term, &rows);
            }
        }
        cover.terms().len() - before
    }

    fn worth(&self, term: &Term, rows: &[u32]) -> f32 {
        let surprise: f32 =
            rows.iter().map(|&row| self.surprises[self.strata.of_positive(row)]).sum();
        surprise / self.prices.of(term.width())
    }
}
