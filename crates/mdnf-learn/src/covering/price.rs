//! What a term costs to write down, in nats.

use mdnf_core::Term;

/// How many terms a width counts for before any term has it.
const NOVELTY: f32 = 0.1;

/// A code that names a term's width and then its variables. Widths in use get short names.
pub(crate) struct Prices {
    vars: usize,
    terms_by_width: Vec<usize>,
    terms: usize,
}

impl Prices {
    pub(crate) fn new(vars: usize, terms: &[Term]) -> Self {
        let mut terms_by_width =
            vec![0; terms.iter().map(|term| term.width() + 1).max().unwrap_or(0)];
        terms.iter().for_each(|term| terms_by_width[term.width()] += 1);
        Self { vars, terms_by_width, terms: terms.len() }
    }

    /// The price of one more term of this width.
    pub(crate) fn of(&self, width: usize) -> f32 {
        let alike = self.terms_by_width.get(width).copied().unwrap_or(0);
        // Past half the variables the count of sets falls again, but such terms are no simpler.
        let naming: f32 = (0..width.min(self.vars / 2))
            .map(|i| ((self.vars - i) as f32 / (i + 1) as f32).ln())
            .sum();

        naming - ((alike as f32 + NOVELTY) / (self.terms as f32 + 1.0)).ln()
    }
}
