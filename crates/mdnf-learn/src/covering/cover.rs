//! The terms found so far, and the positive rows that they leave open.

use mdnf_core::{BitColumn, Dnf, Term};
use mdnf_fourier::Coverage;
use rayon::prelude::*;

use super::pool::Pool;
use super::price::Prices;
use crate::Progress;

/// No term covers a negative row of the pool.
#[derive(Clone)]
pub(crate) struct Cover<'a> {
    pub(crate) pool: &'a Pool,
    terms: Vec<Term>,
    open: BitColumn,
}

impl<'a> Cover<'a> {
    /// Starts from those of `terms` that the pool admits.
    pub(crate) fn new(pool: &'a Pool, terms: Vec<Term>) -> Self {
        Self::of(pool, terms.into_par_iter().filter(|term| pool.admits(term)).collect())
    }

    /// Starts from terms that the pool is known to admit.
    pub(crate) fn of(pool: &'a Pool, terms: Vec<Term>) -> Self {
        let mut cover = Self { pool, terms, open: BitColumn::default() };
        cover.open = !&cover.coverage().once;
        cover
    }

    pub(crate) fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub(crate) fn into_formula(self) -> Dnf {
        Dnf::new(self.pool.vars(), self.terms).expect("terms use the pool's variables").reduce()
    }

    /// The positive rows that no term covers.
    pub(crate) fn open(&self) -> &BitColumn {
        &self.open
    }

    pub(crate) fn prices(&self) -> Prices {
        Prices::new(self.pool.vars(), &self.terms)
    }

    pub(crate) fn progress(&self) -> Progress {
        let positives = self.open.rows();
        Progress {
            terms: self.terms.len(),
            explained: positives - self.open.count_ones(),
            positives,
        }
    }

    /// The open rows that `term` covers.
    pub(crate) fn newly_covered(&self, term: &Term) -> Vec<u32> {
        let mut rows = self.pool.positives.cover(term);
        rows &= &self.open;
        let mut listed = Vec::new();
        rows.ones().for_each(|row| listed.push(row as u32));
        listed
    }

    /// Adds a term that the pool admits. `rows` holds at least the open rows that it covers.
    pub(crate) fn add(&mut self, term: Term, rows: &[u32]) {
        rows.iter().for_each(|&row| self.open.set(row as usize, false));
        self.terms.push(term);
    }

    pub(crate) fn coverage(&self) -> Coverage {
        let columns = self.pool.positives.unit.columns();
        Coverage::new(
            &self.terms,
            columns,
            &!&BitColumn::zeros(columns.rows()),
            None,
            self.pool.backend,
        )
    }

    /// Drops, least support first, each term whose rows other terms cover too.
    pub(crate) fn drop_redundant(&mut self) {
        let totals = self.coverage().terms;
        let (mut spare, mut needed) = (Vec::new(), Vec::new());
        for (term, [support, unique]) in self.terms.drain(..).zip(totals) {
            if unique == 0 { spare.push((support, term)) } else { needed.push(term) }
        }
        self.terms = needed;
        if spare.is_empty() {
            return;
        }
        spare.sort_unstable();
        let open = std::mem::take(&mut self.open);
        self.open = !&self.coverage().once;
        let rows: Vec<_> = spare.par_iter().map(|(_, term)| self.newly_covered(term)).collect();
        let mut depth = vec![0u32; open.rows()];
        rows.iter().flatten().for_each(|&row| depth[row as usize] += 1);
        for ((_, term), rows) in spare.into_iter().zip(rows) {
            if rows.iter().all(|&row| depth[row as usize] > 1) {
                rows.iter().for_each(|&row| depth[row as usize] -= 1);
            } else {
                self.terms.push(term);
            }
        }
        self.open = open;
    }
}
