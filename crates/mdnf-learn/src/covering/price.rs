//! What a term costs to write down, in nats.

use mdnf_core::{SignedDnf, Term};

/// How many terms a width counts for before any term has it.
const NOVELTY: f32 = 0.1;

/// The nats that it takes to say which items are of which of two kinds, given their numbers.
pub(crate) fn entropy(counts: [f64; 2]) -> f64 {
    let kinds = counts.iter().filter(|&&count| count > 0.0);
    kinds.map(|count| count * ((counts[0] + counts[1]) / count).ln()).sum()
}

/// A code that names a term's width and then its variables. Widths in use get short names.
pub(crate) struct Prices {
    vars: usize,
    terms_by_width: Vec<usize>,
    terms: usize,
}

impl Prices {
    pub(crate) fn new(vars: usize, terms: &[Term]) -> Self {
        let mut prices = Self { vars, terms_by_width: Vec::new(), terms: 0 };
        terms.iter().for_each(|term| prices.note(term));
        prices
    }

    /// The price of a whole formula, whose terms have no order.
    pub(crate) fn total(vars: usize, terms: &[Term]) -> f64 {
        let mut prices = Self::new(vars, &[]);
        let each = terms.iter().map(|term| {
            let price = prices.of(term.width());
            prices.note(term);
            f64::from(price) - (prices.terms as f64).ln()
        });
        each.sum()
    }

    /// As [`total`](Self::total). A formula without negations has half as many literals to choose from.
    pub(crate) fn of_signed(formula: &SignedDnf) -> f64 {
        Self::total(
            formula.vars() * if formula.to_monotone().is_some() { 1 } else { 2 },
            formula.terms(),
        )
    }

    /// The price of one more term of this width.
    pub(crate) fn of(&self, width: usize) -> f32 {
        let alike = self.terms_by_width.get(width).copied().unwrap_or(0);
        // Past half the variables the count of sets falls again, but such terms are no simpler.
        let naming: f32 = (0..width.min(self.vars / 2))
            .map(|taken| ((self.vars - taken) as f32 / (taken + 1) as f32).ln())
            .sum();
        naming - ((alike as f32 + NOVELTY) / (self.terms as f32 + 1.0)).ln()
    }

    /// The widest term so far.
    pub(crate) fn widest(&self) -> usize {
        self.terms_by_width.len().saturating_sub(1)
    }

    /// The narrowest of the cheapest widths from `least` to `most`. It is `least` unless a wider
    /// one is so much more common as to make up for its extra variables.
    pub(crate) fn cheapest_width(&self, least: usize, most: usize) -> usize {
        let widths = least..=most.min(self.widest()).max(least);
        widths.min_by(|&a, &b| self.of(a).total_cmp(&self.of(b))).unwrap_or(least)
    }

    fn note(&mut self, term: &Term) {
        self.terms_by_width.resize(self.terms_by_width.len().max(term.width() + 1), 0);
        self.terms_by_width[term.width()] += 1;
        self.terms += 1;
    }
}
