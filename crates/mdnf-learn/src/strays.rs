//! A few wrong labels in a large sample that a formula fits all the same, or all but a few rows.
//!
//! A positive row that should be negative gets a wide term of its own. A negative row that should
//! be positive splits its term into several, each with one more literal.

use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{Sample, SignedDnf, Term};
use rustc_hash::FxBuildHasher;

use crate::covering::{Prices, entropy};
use crate::tolerant::{self, Form};
use crate::trust::HeldOut;
use crate::{Ending, Fit, Learned, Learner, TermFit, Trust};

/// Calling a few rows wrong must save this many times what it takes to name them. Calling many
/// wrong must save twice that: a long tail of rare terms compresses a little too.
const SAVING: f64 = 1.5;
const FEW: u64 = 32;
/// Terms that differ in one literal are a split term if there are so many of them,
const SIBLINGS: usize = 3;
/// and what they share is right on so many examples for each that it gets wrong.
const RIGHT_TO_WRONG: u64 = 50;

/// Reshapes the terms of `exact` if that saves a great deal. Its weak terms may be rare and right.
pub(crate) fn remove(
    learner: &Learner,
    sample: &Sample,
    form: Form,
    exact: Learned<SignedDnf>,
) -> Learned<SignedDnf> {
    let has_long_tail =
        exact.trust.weak_terms > (FEW as usize).max(exact.formula.terms().len() / 8);
    let wholes = split_terms(&exact.formula, sample);
    // A formula with negations comes from a glance, which leaves its weak terms unpolished.
    let is_suspect = !wholes.is_empty() || exact.formula.to_monotone().is_none();
    // Reshaping a long tail of rare terms breaks more rows than any split term makes up for.
    let formula = if has_dear_weak_terms(&exact) || is_suspect && !has_long_tail {
        tolerant::repair(learner, sample, form, exact.formula.terms())
    } else if !wholes.is_empty() {
        SignedDnf::new(sample.vars(), [exact.formula.terms(), &wholes].concat())
            .expect("these are its terms and parts of them")
            .reduce()
    } else {
        return exact;
    };
    let fit = Fit::measure_signed(&formula, sample);
    let [before, after] =
        [&exact.formula, &formula].map(|formula| formula.evaluate_all(sample.inputs()));
    let changed = sample.total_in(&(&(&before ^ &after) & &(&after ^ sample.labels())));
    let naming = fit.naming_errors() - exact.fit.naming_errors();
    let saved = Prices::of_signed(&exact.formula) - Prices::of_signed(&formula) - naming;
    if changed == 0 || saved <= SAVING * naming * if changed > FEW { 2.0 } else { 1.0 } {
        return exact;
    }
    let test = HeldOut {
        examples: exact.trust.held_out,
        errors: exact.trust.held_out_errors,
        changed,
        rivals: 1,
    };
    let trust = Trust::new(sample, &fit, test, Ending::Noisy, learner.backend);
    Learned { formula, fit, ending: Ending::Noisy, trust }
}

pub(crate) fn are_few(fit: &Fit) -> bool {
    fit.missed + fit.false_alarms <= FEW
}

/// The terms that a few wrong labels seem to have split.
pub(crate) fn split_terms(formula: &SignedDnf, sample: &Sample) -> Vec<Term> {
    let rests =
        formula.terms().iter().flat_map(|term| term.vars().iter().map(|&var| term.without(var)));
    let shared =
        rests.counts_with_hasher(FxBuildHasher).into_iter().filter(|&(_, terms)| terms >= SIBLINGS);
    let shared = SignedDnf::new(formula.vars(), shared.map(|(rest, _)| rest).collect())
        .expect("these are parts of its terms");
    let is_nearly_right =
        |term: &TermFit| term.support >= RIGHT_TO_WRONG * term.false_alarms.max(1);
    if shared.terms().is_empty() {
        return Vec::new();
    }
    let fits = zip(shared.terms(), Fit::measure_signed(&shared, sample).terms);
    fits.filter(|(_, fit)| is_nearly_right(fit)).map(|(term, _)| term.clone()).collect()
}

/// Whether the terms with one row of their own take far longer to write down than those rows.
fn has_dear_weak_terms(Learned { formula, fit, .. }: &Learned<SignedDnf>) -> bool {
    let others = zip(formula.terms(), &fit.terms)
        .filter(|(_, fit)| fit.unique > 1)
        .map(|(term, _)| term.clone());
    let others = SignedDnf::new(formula.vars(), others.collect()).expect("these are its terms");
    let rows = (formula.terms().len() - others.terms().len()) as f64;
    Prices::of_signed(formula) - Prices::of_signed(&others)
        > (1.0 + SAVING) * entropy([rows, fit.examples as f64 - rows])
}
