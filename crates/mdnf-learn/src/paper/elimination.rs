//! The elimination algorithm for disjunctions (Algorithm A, step 5).

use std::iter::zip;
use std::ops::Range;

use fearless_simd::dispatch;
use mdnf_core::{Backend, BitColumn, Columns, Dnf, Line, Sample, Term, covers_any};
use rayon::prelude::*;

use crate::part::example_rows;

/// Lines that all candidates see before any goes further, so that the columns stay in cache.
const BLOCK: usize = 64;
/// Candidates that a thread takes at once.
const GROUP: usize = 256;

/// The OR of the `candidates` that no negative example satisfies, reduced.
///
/// The result is that of [`Elimination`] on one batch, but a candidate that contains a survivor is
/// absorbed without being tested on the whole sample.
///
/// # Panics
/// If a candidate has a variable that the sample lacks.
pub fn eliminate(mut candidates: Vec<Term>, sample: &Sample) -> Dnf {
    let (inputs, negatives) = (sample.inputs(), negatives(sample));
    let head = inputs.lines().min(BLOCK);
    drop_refuted(&mut candidates, inputs, &negatives, 0..head);
    candidates.par_sort_unstable();
    let mut kept = Vec::new();
    for same_width in candidates.chunk_by(|a, b| a.width() == b.width()) {
        let both = reduced(sample.vars(), [&kept, same_width].concat());
        let mut unabsorbed = both.terms()[kept.len()..].to_vec();
        drop_refuted(&mut unabsorbed, inputs, &negatives, head..inputs.lines());
        kept.append(&mut unabsorbed);
    }
    Dnf::new(sample.vars(), kept).expect("the candidates use the sample's variables")
}

/// Elimination over a stream: it keeps the candidates, and none of the examples.
#[derive(Clone, Debug)]
pub struct Elimination {
    vars: usize,
    survivors: Vec<Term>,
}

impl Elimination {
    /// Starts from the OR of all `candidates`, which are terms over `vars` variables.
    pub fn new(vars: usize, candidates: Vec<Term>) -> Self {
        Self { vars, survivors: candidates }
    }

    /// Drops each candidate that a negative example of `batch` satisfies.
    ///
    /// # Panics
    /// If a candidate has a variable that the batch lacks.
    pub fn observe(&mut self, batch: &Sample) {
        let inputs = batch.inputs();
        drop_refuted(&mut self.survivors, inputs, &negatives(batch), 0..inputs.lines());
    }

    /// The candidates still standing, in their first order. One may contain another.
    pub fn survivors(&self) -> &[Term] {
        &self.survivors
    }

    /// The OR of the survivors. Unlike the paper's, it is reduced.
    ///
    /// # Panics
    /// If a survivor has a variable past `vars`.
    pub fn finish(self) -> Dnf {
        reduced(self.vars, self.survivors)
    }
}

fn reduced(vars: usize, terms: Vec<Term>) -> Dnf {
    Dnf::new(vars, terms).expect("the candidates use the sample's variables").reduce()
}

/// The rows labelled 0, less those of count 0, which are no examples.
fn negatives(sample: &Sample) -> BitColumn {
    &!sample.labels() & &example_rows(sample)
}

fn drop_refuted(
    terms: &mut Vec<Term>,
    inputs: &Columns,
    negatives: &BitColumn,
    lines: Range<usize>,
) {
    let negatives: &[Line] = negatives.words().as_chunks().0;
    let level = Backend::best().level();
    let mut standing = vec![true; terms.len()];
    terms.par_chunks(GROUP).zip(standing.par_chunks_mut(GROUP)).for_each(|(terms, standing)| {
        dispatch!(level, simd => {
            for start in lines.clone().step_by(BLOCK) {
                let block = &negatives[start..lines.end.min(start + BLOCK)];
                for (term, stands) in zip(terms, &mut *standing).filter(|(_, stands)| **stands) {
                    *stands = !covers_any(simd, inputs, term.vars(), start, block);
                }
            }
        });
    });
    let mut standing = standing.into_iter();
    terms.retain(|_| standing.next() == Some(true));
}
