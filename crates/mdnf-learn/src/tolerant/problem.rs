//! The rows that the tolerant search fits, and what it charges for a formula.

use mdnf_core::{Backend, BitColumn, Literal, Sample, Term};
use mdnf_fourier::MaskedRows;

use crate::covering::entropy;

/// Something for the positive rows, and the same for the negative ones.
pub(super) type Both<T> = [T; 2];

/// The nats that one misfit example is taken to cost: the log odds of a label at 10% noise.
const NATS_PER_ERROR: f64 = 2.2;
/// How much dearer a negated literal is, so that it is used only where it pays.
const NEGATION: f64 = 1.1;

/// The share of its price that a new term must explain of the labels.
const EVIDENCE: f64 = 0.5;

/// From so many rows on, luck plays little part in which terms pay.
const MANY_ROWS: usize = 1 << 16;

/// What a formula may look like.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Form {
    pub(crate) signed: bool,
    pub(crate) max_terms: usize,
    pub(crate) max_width: usize,
}

impl Form {
    pub(crate) fn allows(self, terms: &[Term]) -> bool {
        terms.len() <= self.max_terms && terms.iter().all(|term| term.width() <= self.max_width)
    }
}

pub(super) struct Problem {
    pub(super) rows: Both<MaskedRows<'static>>,
    pub(super) form: Form,
    pub(super) has_counts: bool,
}

impl Problem {
    /// Copies the `marked` rows of `sample`.
    pub(super) fn new(sample: &Sample, marked: &BitColumn, form: Form, backend: Backend) -> Self {
        let rows = [sample.labels(), &!sample.labels()].map(|labelled| {
            MaskedRows::new(sample.inputs(), &(marked & labelled), sample.counts(), backend)
        });
        let has_counts =
            sample.counts().is_some_and(|counts| counts.iter().any(|&count| count > 1));
        Self { rows, form, has_counts }
    }

    pub(super) fn vars(&self) -> usize {
        self.rows[0].columns().vars()
    }

    pub(super) fn has_many_rows(&self) -> bool {
        self.rows.iter().map(|rows| rows.columns().rows()).sum::<usize>() > MANY_ROWS
    }

    pub(super) fn all_rows(&self) -> Both<BitColumn> {
        self.rows.each_ref().map(|rows| !&BitColumn::zeros(rows.columns().rows()))
    }

    /// The rows of `within` that `term` covers.
    pub(super) fn cover(&self, term: &Term, within: &Both<BitColumn>) -> Both<BitColumn> {
        let mut cover = within.each_ref().map(|rows| BitColumn::zeros(rows.rows()));
        self.cover_into(Literal::of_term(term), within, &mut cover);
        cover
    }

    pub(super) fn cover_into(
        &self,
        literals: impl Iterator<Item = Literal> + Clone,
        within: &Both<BitColumn>,
        cover: &mut Both<BitColumn>,
    ) {
        for side in 0..2 {
            self.rows[side].cover(literals.clone(), &within[side], &mut cover[side]);
        }
    }

    pub(super) fn totals(&self, masks: &Both<BitColumn>) -> Both<f64> {
        [0, 1].map(|side| self.rows[side].total(&masks[side]) as f64)
    }
}

/// What things cost, in misfit examples.
#[derive(Clone, Copy, Debug)]
pub(super) struct Costs {
    /// A covered negative example. Above 1, only precise terms pay.
    pub(super) false_alarm: f64,
    /// A literal, and a term over and above its literals.
    literal: f64,
}

impl Costs {
    /// At `parsimony` 1, a literal costs what it takes to name it.
    pub(super) fn new(vars: usize, parsimony: f64) -> Self {
        Self {
            false_alarm: 1.0,
            literal: parsimony * (2.0 * vars.max(1) as f64).ln() / NATS_PER_ERROR,
        }
    }

    pub(super) fn with_false_alarm(self, false_alarm: f64) -> Self {
        Self { false_alarm, ..self }
    }

    /// The cost of a plain literal, and of a negated one.
    pub(super) fn literals(&self) -> [f64; 2] {
        [self.literal, NEGATION * self.literal]
    }

    pub(super) fn of(&self, term: &Term) -> f64 {
        self.literal
            + Literal::of_term(term)
                .map(|literal| self.literals()[usize::from(literal.negated)])
                .sum::<f64>()
    }

    /// What `term` saves if it alone covers so many positive and negative examples.
    pub(super) fn value(&self, term: &Term, [hits, misses]: Both<f64>) -> f64 {
        hits - self.false_alarm * misses - self.of(term)
    }

    /// Whether such a term leans further from the `free` rows than the best of all terms would by
    /// luck. On balanced noise, a wide enough search finds terms of any value.
    pub(super) fn is_evident(&self, term: &Term, covered: Both<f64>, free: Both<f64>) -> bool {
        let explained = entropy(free)
            - entropy(covered)
            - entropy([free[0] - covered[0], free[1] - covered[1]]);
        // The empty term singles nothing out, so it needs no evidence.
        term.width() == 0 || explained >= NATS_PER_ERROR * self.of(term) * EVIDENCE
    }
}
