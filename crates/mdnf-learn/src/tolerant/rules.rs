//! A formula under construction, and how many of its terms cover each row.

use std::iter::zip;

use mdnf_core::{BitColumn, SignedDnf, Term};

use super::problem::{Both, Costs, Problem};
use crate::Progress;

#[derive(Clone)]
pub(super) struct Rules<'a> {
    pub(super) problem: &'a Problem,
    terms: Vec<Term>,
    /// The rows that are fitted.
    rows: Both<BitColumn>,
    /// The number of covering terms, one column for each binary digit.
    depth: Both<Vec<BitColumn>>,
}

impl<'a> Rules<'a> {
    pub(super) fn new(problem: &'a Problem, rows: Both<BitColumn>, terms: &[Term]) -> Self {
        let mut rules = Self { problem, terms: Vec::new(), rows, depth: Both::default() };
        terms.iter().for_each(|term| rules.add(term.clone()));
        rules
    }

    pub(super) fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub(super) fn formula(&self) -> SignedDnf {
        SignedDnf::new(self.problem.vars(), self.terms.clone())
            .expect("terms use the problem's literals")
            .reduce()
    }

    pub(super) fn add(&mut self, term: Term) {
        self.count_cover(&term, 0);
        self.terms.push(term);
    }

    /// Takes out a term, and puts the last in its place.
    pub(super) fn remove(&mut self, index: usize) -> Term {
        let term = self.terms.swap_remove(index);
        self.count_cover(&term, u64::MAX);
        term
    }

    /// The fitted rows that no term covers.
    pub(super) fn free(&self) -> Both<BitColumn> {
        [0, 1].map(|side| {
            let mut free = self.rows[side].clone();
            free.edit(|free| {
                for digit in &self.depth[side] {
                    zip(&mut *free, digit.words()).for_each(|(free, digit)| *free &= !digit);
                }
            });
            free
        })
    }

    pub(super) fn progress(&self) -> Progress {
        let positives = self.rows[0].count_ones();
        Progress {
            terms: self.terms.len(),
            explained: positives - self.free()[0].count_ones(),
            positives,
        }
    }

    /// The fitted examples that the formula gets wrong.
    pub(super) fn errors(&self) -> f64 {
        let [missed, kept_out] = self.problem.totals(&self.free());
        missed + self.problem.rows[1].total(&self.rows[1]) as f64 - kept_out
    }

    /// What the search minimises: the errors, and the formula's length counted in errors.
    pub(super) fn cost(&self, costs: Costs) -> f64 {
        self.errors() + self.terms.iter().map(|term| costs.of(term)).sum::<f64>()
    }

    /// Adds 1 to the depth of the term's rows, or subtracts it if `subtract` is all ones.
    fn count_cover(&mut self, term: &Term, subtract: u64) {
        for (mut carry, depth) in zip(self.problem.cover(term, &self.rows), &mut self.depth) {
            for digit in 0.. {
                if carry.words().iter().all(|&word| word == 0) {
                    break;
                }
                if digit == depth.len() {
                    depth.push(BitColumn::zeros(carry.rows()));
                }
                depth[digit] ^= &carry;
                carry.edit(|carry| {
                    zip(carry, depth[digit].words())
                        .for_each(|(carry, sum)| *carry &= !sum ^ subtract)
                });
            }
        }
    }
}
