//! What differs between the search for terms and the search for gates, as a fitter sees them.

use std::iter::zip;

use mdnf_core::{Literal, SignedDnf, Var};
use mdnf_learn::{Fit, Holdout, Learned, Learner, TermFit};
use mdnf_table::{Encoding, Evidence, Model, Rule, Support};
use mdnf_tree::Tree;

use crate::side_by_side::Watch;

/// What a search finds.
pub(crate) trait Search: Sized + Send {
    /// Whether, with negations, the other class has a description of the same length.
    const IS_SELF_DUAL: bool;

    fn learn(
        learner: &Learner,
        encoding: &Encoding,
        signed: bool,
        holdout: &Holdout,
        watch: &mut Watch,
    ) -> Learned<Self>;

    fn model(encoding: &Encoding, learned: &Learned<Self>) -> Model;

    /// Puts the result over `vars` other variables.
    fn rename(learned: &mut Learned<Self>, vars: usize, rename: impl Fn(Var) -> Var);
}

impl Search for SignedDnf {
    const IS_SELF_DUAL: bool = false;

    fn learn(
        learner: &Learner,
        encoding: &Encoding,
        signed: bool,
        holdout: &Holdout,
        watch: &mut Watch,
    ) -> Learned<Self> {
        learner.learn_typed(encoding.sample(), &encoding.attributes(), signed, holdout, watch)
    }

    fn model(encoding: &Encoding, learned: &Learned<Self>) -> Model {
        let Learned { formula, fit, rates, cuts, .. } = learned;
        let rules = formula.terms().iter().enumerate().map(|(place, term)| Rule {
            conditions: encoding.conditions(Literal::of_term(term), cuts),
            evidence: evidence(&fit.terms[place]),
            rate: rates.terms[place],
            is_weak: learned.weak[place],
        });
        let other_rules = rates.others.iter().map(|other| Rule {
            conditions: encoding.conditions(other.term.literals().iter().copied(), cuts),
            evidence: evidence(&other.fit),
            rate: other.rate,
            is_weak: false,
        });
        let model = encoding.model_of_rules(
            rules.collect(),
            uncovered(fit, fit.positives - fit.missed, fit.false_alarms),
        );
        Model { other_rules: other_rules.collect(), baseline: rates.baseline, ..model }.trimmed()
    }

    fn rename(learned: &mut Learned<Self>, vars: usize, rename: impl Fn(Var) -> Var) {
        let moved = |literal: Literal| Literal { var: rename(literal.var), ..literal };
        let terms = learned
            .formula
            .terms()
            .iter()
            .map(|term| Literal::of_term(term).map(|at| moved(at).code()).collect());
        learned.formula = Self::new(vars, terms.collect()).expect("the variables are columns");
        for other in &mut learned.rates.others {
            other.term = other.term.literals().iter().copied().map(moved).collect();
        }
    }
}

impl Search for Tree {
    const IS_SELF_DUAL: bool = true;

    fn learn(
        learner: &Learner,
        encoding: &Encoding,
        signed: bool,
        holdout: &Holdout,
        watch: &mut Watch,
    ) -> Learned<Self> {
        learner.learn_typed_tree(encoding.sample(), &encoding.attributes(), signed, holdout, watch)
    }

    fn model(
        encoding: &Encoding,
        Learned { formula, fit, cuts, support, weak, rates, .. }: &Learned<Self>,
    ) -> Model {
        let support =
            zip(support, weak).map(|(&rows, &is_weak)| Support { rows, is_weak }).collect();
        let top = evidence(&fit.terms[0]);
        let otherwise = uncovered(fit, top.positives, top.negatives);
        let mut model = encoding.model_of_tree(formula, cuts, support, top, otherwise);
        model.gates.iter_mut().for_each(|gates| gates.rate = rates.terms[0]);
        Model { baseline: rates.baseline, ..model }
    }

    fn rename(learned: &mut Learned<Self>, vars: usize, rename: impl Fn(Var) -> Var) {
        let moved = learned
            .formula
            .renamed(vars, |literal| Literal { var: rename(literal.var), ..literal });
        learned.formula = moved.expect("the variables are columns");
    }
}

/// The model of a `formula` that any learner found in the sample of `encoding`, with its `fit` there.
///
/// # Panics
/// If the formula or the fit is of another sample.
pub fn named_model(encoding: &Encoding, formula: &SignedDnf, fit: &Fit) -> Model {
    encoding.model(
        formula,
        &Vec::from_iter(fit.terms.iter().map(evidence)),
        uncovered(fit, fit.positives - fit.missed, fit.false_alarms),
    )
}

fn evidence(term: &TermFit) -> Evidence {
    Evidence { positives: term.support, unique: term.unique, negatives: term.false_alarms }
}

/// The examples beside so many positive and negative ones.
fn uncovered(fit: &Fit, positives: u64, negatives: u64) -> Evidence {
    let (positives, negatives) =
        (fit.positives - positives, fit.examples - fit.positives - negatives);
    Evidence { positives, unique: positives, negatives }
}
