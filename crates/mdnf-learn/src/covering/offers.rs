//! Decides which terms pay for themselves.

use std::sync::atomic::{AtomicU64, Ordering};

use itertools::Itertools;
use mdnf_core::Term;
use rayon::prelude::*;

use super::{Cover, Prices, Strata};

/// A term with one wrong variable has about half the rows of the true one. So it seldom gains this
/// share of its price, unless the true one is too plain to miss.
const MARGINAL: f32 = 0.7;

/// Weighs the surprise of the rows that a term newly covers against the length of the term.
pub(crate) struct Offers<'a> {
    strata: &'a Strata,
    surprises: Vec<f32>,
    prices: Prices,
    /// A formula's terms have no order, so one more costs the logarithm of their number less.
    terms: f32,
    /// If lenient, the open rows: the terms still to be found then count towards that number.
    open_rows: f32,
    /// The nats that a term must save.
    margin: f32,
    rows_weighed: AtomicU64,
}

/// A term that would pay for itself if no other were added.
pub(crate) struct Offer {
    pub(crate) term: Term,
    /// Whether it pays so little that one of its variables may be wrong.
    pub(crate) is_marginal: bool,
    /// How often it was offered.
    pub(crate) repeats: usize,
    rows: Vec<u32>,
    gain: f32,
}

impl<'a> Offers<'a> {
    pub(crate) fn new(cover: &Cover, strata: &'a Strata, lenient: bool, margin: f32) -> Self {
        Self {
            margin,
            rows_weighed: AtomicU64::new(0),
            strata,
            surprises: strata.chances().into_iter().map(|chance| -chance.ln()).collect(),
            prices: cover.prices(),
            terms: (cover.terms().len() + 1) as f32,
            open_rows: if lenient { cover.open().count_ones() as f32 } else { 0.0 },
        }
    }

    pub(crate) fn is_worthwhile(&self, cover: &Cover, term: &Term) -> bool {
        self.gain(term, &cover.newly_covered(term)).lenient > 0.0
    }

    /// The worthwhile ones of `terms`, which the pool admits.
    pub(crate) fn appraise(&self, cover: &Cover, mut terms: Vec<Term>) -> Vec<Offer> {
        terms.sort_unstable();
        let distinct = Vec::from_iter(terms.into_iter().dedup_with_count());
        (distinct.into_par_iter())
            .filter_map(|(repeats, term)| {
                let rows = cover.newly_covered(&term);
                let gain = self.gain(&term, &rows).lenient;
                let is_marginal = gain < MARGINAL * self.prices.of(term.width());
                (gain > 0.0).then_some(Offer { term, is_marginal, repeats, rows, gain })
            })
            .collect()
    }

    /// Adds the offers, best first, that still pay once the better ones have taken their rows.
    ///
    /// Returns those that pay only if there are more like them to come.
    pub(crate) fn accept(&self, cover: &mut Cover, mut offers: Vec<Offer>) -> Vec<Term> {
        offers.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let mut on_credit = Vec::new();
        for Offer { term, mut rows, .. } in offers {
            rows.retain(|&row| cover.open().get(row as usize));
            let gain = self.gain(&term, &rows);
            if gain.lenient > 0.0 {
                on_credit.extend((gain.strict <= 0.0).then(|| term.clone()));
                cover.add(term, &rows);
            }
        }
        on_credit
    }

    /// Roughly the cycles spent on listing and weighing rows, which short terms cover by the thousand.
    pub(crate) fn work(&self) -> u64 {
        10 * self.rows_weighed.load(Ordering::Relaxed)
    }

    fn gain(&self, term: &Term, rows: &[u32]) -> Gain {
        self.rows_weighed.fetch_add(rows.len() as u64, Ordering::Relaxed);
        if rows.is_empty() {
            return Gain { strict: 0.0, lenient: 0.0 };
        }
        let surprise: f32 =
            rows.iter().map(|&row| self.surprises[self.strata.of_positive(row)]).sum();
        let among = |terms: f32| surprise - self.prices.of(term.width()) + terms.ln() - self.margin;
        Gain {
            strict: among(self.terms),
            lenient: among(self.terms.max(self.open_rows / rows.len() as f32)),
        }
    }
}

/// The nats that a term saves.
struct Gain {
    strict: f32,
    lenient: f32,
}
