//! Decides whether negations pay and whether the labels are noisy. docs/learner.md explains it.

use std::cmp::Reverse;
use std::iter::zip;
use std::ops::ControlFlow;

use mdnf_core::{Dnf, Literal, Sample, SignedDnf, Term, Var};

use crate::covering::Prices;
use crate::lean::{neighbours_are_dependent, some_variable_leans_negative};
use crate::search::Depth;
use crate::tolerant::{self, Form, SMALL_CELLS};
use crate::trust::HeldOut;
use crate::truth_table::TruthTable;
use crate::{
    Ending, Fit, Learned, Learner, Progress, Sufficiency, Trust, search, strays, weighted,
};

/// The nats by which a formula that misfits rows must be shorter than one that fits all it can.
const EXACTNESS: f64 = 10.0;
/// Two counts of held-out errors plainly differ if they are so many standard deviations apart.
const PLAIN_DEVIATIONS: f64 = 2.0;

/// A table of every input is covered exactly, at any length, up to so many variables.
const EXHAUSTIVE_VARS: usize = 16;

type Watch<'a> = dyn FnMut(&Progress) -> ControlFlow<()> + 'a;

pub(crate) fn learn(
    learner: &Learner,
    sample: &Sample,
    signed: bool,
    watch: &mut Watch,
) -> Learned<SignedDnf> {
    let form = Form { signed, max_terms: learner.max_terms, max_width: learner.max_width };
    if sample.counts_are_weights() {
        return weighted::learn(learner, sample, form, |rows| learn(learner, rows, signed, watch));
    }
    let mut learned = exact_or_tolerant(learner, sample, form, watch);
    // Where negations are allowed, rows that no monotone formula fits are only noise.
    if signed && matches!(learned.ending, Ending::Contradiction { .. }) {
        learned.ending = Ending::Noisy;
    }
    if learned.formula.to_monotone().is_none() && neighbours_are_dependent(sample) {
        let shorter = tolerant::condense(&learned.formula, sample, learner.backend);
        if shorter != learned.formula {
            learned.fit = Fit::measure_signed(&shorter, sample);
            learned.trust.weak_terms =
                learned.fit.terms.iter().filter(|term| term.is_weak()).count();
            learned.formula = shorter;
        }
    }
    learned
}

fn exact_or_tolerant(
    learner: &Learner,
    sample: &Sample,
    form: Form,
    watch: &mut Watch,
) -> Learned<SignedDnf> {
    let mut exact = exact(learner, sample, form.signed, watch);
    let has_form = form.allows(exact.formula.terms());
    if has_form && is_settled(&exact, sample) {
        return exact;
    }
    if has_form && sample.vars() * sample.rows() > SMALL_CELLS {
        match exact.ending {
            Ending::Fitted => return strays::remove(learner, sample, form, exact),
            ending @ Ending::Contradiction { .. } if strays::are_few(&exact.fit) => {
                exact = Learned { ending, ..strays::remove(learner, sample, form, exact) };
            }
            _ => {}
        }
    }
    let hint = cut_to_form(&exact, form);
    let mut watch = |progress: &Progress| match exact.ending {
        Ending::CutShort => ControlFlow::Break(()),
        _ => watch(progress),
    };
    let mut tolerant = tolerant::learn(learner, sample, form, &hint, &mut watch);
    // On a monotone target, a search that may negate spends negations on keeping out single rows.
    if has_few_negations(&tolerant.formula)
        && tolerant.ending != Ending::CutShort
        && !(has_form && is_better(&exact, &tolerant))
        && !some_variable_leans_negative(sample, learner.backend)
    {
        let (form, hint) = (Form { signed: false, ..form }, without_negations(&tolerant.formula));
        tolerant = better_of(tolerant, tolerant::learn(learner, sample, form, &hint, &mut watch));
    }
    if has_form && is_better(&exact, &tolerant) {
        return noting_stop(exact, tolerant.ending);
    }
    if matches!(tolerant.ending, Ending::Noisy | Ending::NoStructure) {
        match exact.ending {
            Ending::Fitted | Ending::OneLabel if !has_form => tolerant.ending = Ending::Limited,
            Ending::Contradiction { .. } if !form.signed => tolerant.ending = exact.ending,
            _ => {}
        }
    }
    tolerant
}

/// The search for a formula that fits every row, over negations too if some variable calls for them.
fn exact(
    learner: &Learner,
    sample: &Sample,
    signed: bool,
    watch: &mut Watch,
) -> Learned<SignedDnf> {
    let positives = sample.total_in(sample.labels());
    if positives == 0 || positives == sample.total() {
        let formula = Dnf::constant(sample.vars(), positives > 0);
        let (fit, ending) = (Fit::measure(&formula, sample), Ending::OneLabel);
        let trust = Trust::new(sample, &fit, HeldOut::of_constant(&fit), ending, learner.backend);
        return Learned { formula, fit, ending, trust }.into_signed();
    }
    let table = TruthTable::of(sample, learner.backend);
    if let Some(formula) = table.as_ref().and_then(TruthTable::formula) {
        let fit = Fit::measure(&formula, sample);
        return Learned { trust: Trust::complete(&fit), formula, fit, ending: Ending::Fitted }
            .into_signed();
    }
    // The full search is made for monotone formulas over independent inputs, where no variable leans
    // negative. On real tables the tolerant search is better and far faster, but it leaves rows out,
    // which a table of every input should not have.
    let is_complete = table.is_some();
    let leans_negative = some_variable_leans_negative(sample, learner.backend);
    let brief = || {
        if neighbours_are_dependent(sample) { Depth::Peek } else { Depth::Glance }
    };
    let otherwise = || match is_complete {
        true if sample.vars() <= EXHAUSTIVE_VARS => Depth::Exhaustive,
        true => Depth::Full,
        false => brief(),
    };
    let can_negate = signed && 2 * sample.vars() <= Var::LIMIT;
    let mut contradicted = None;
    if !(leans_negative && can_negate) {
        let monotone = search::learn(
            learner,
            sample,
            if leans_negative && !is_complete { brief() } else { Depth::Full },
            watch,
        );
        let needs_negations = match monotone.ending {
            Ending::Contradiction { .. } => true,
            Ending::Noisy | Ending::NoStructure => is_complete,
            _ => false,
        };
        if !(can_negate && needs_negations) {
            return monotone.into_signed();
        }
        // One wrong label is enough for a contradiction, so this formula may yet be the best.
        contradicted = (!is_complete).then(|| monotone.into_signed());
    }
    let literals = sample.inputs().of_literals(Var::all(2 * sample.vars()).map(Literal::from_code));
    let doubled =
        Sample::new(literals, sample.labels().clone()).and_then(|doubled| match sample.counts() {
            Some(counts) => doubled.with_counts(counts.to_vec()),
            None => Ok(doubled),
        });
    let mut learned =
        search::learn(learner, &doubled.expect("the rows are the sample's"), otherwise(), watch)
            .map(|formula| {
                SignedDnf::new(sample.vars(), formula.terms().to_vec())
                    .expect("terms use the sample's literals")
            });
    match learned.ending {
        // With negations, only equal inputs with both labels contradict each other.
        Ending::Contradiction { .. } => learned.ending = Ending::Noisy,
        Ending::Fitted if is_complete => learned.trust = Trust::complete(&learned.fit),
        _ => {}
    }
    contradicted.into_iter().fold(learned, better_of)
}

fn better_of(first: Learned<SignedDnf>, second: Learned<SignedDnf>) -> Learned<SignedDnf> {
    match is_better(&first, &second) {
        true => noting_stop(first, second.ending),
        false => noting_stop(second, first.ending),
    }
}

/// A result that misfits rows counts as cut short if its rival was.
fn noting_stop(mut kept: Learned<SignedDnf>, rival: Ending) -> Learned<SignedDnf> {
    if rival == Ending::CutShort && kept.ending != Ending::Fitted {
        kept.ending = Ending::CutShort;
    }
    kept
}

/// Whether some literals are negated, but far fewer than the half that a signed target would have.
fn has_few_negations(formula: &SignedDnf) -> bool {
    let literals = formula.terms().iter().flat_map(Literal::of_term);
    (1..=formula.literals() / 4).contains(&literals.filter(|literal| literal.negated).count())
}

/// What is left of each term without its negated literals.
fn without_negations(formula: &SignedDnf) -> Vec<Term> {
    let plain = |term| Literal::of_term(term).filter(|at| !at.negated).map(Literal::code).collect();
    formula.terms().iter().map(plain).filter(|term: &Term| term.width() > 0).collect()
}

/// Whether nothing is left for the tolerant search to improve.
fn is_settled(learned: &Learned<SignedDnf>, sample: &Sample) -> bool {
    match learned.ending {
        Ending::Fitted if learned.trust.rows == Sufficiency::Complete => true,
        Ending::Fitted => {
            learned.trust.weak_terms == 0
                && strays::split_terms(&learned.formula, sample).is_empty()
        }
        Ending::CutShort | Ending::OneLabel => true,
        _ => false,
    }
}

/// Held-out examples decide if they plainly can. Otherwise the shorter description does.
fn is_better(learned: &Learned<SignedDnf>, rival: &Learned<SignedDnf>) -> bool {
    let [own, other] = [learned, rival].map(|learned| learned.trust.held_out_errors as f64);
    if learned.trust.held_out == rival.trust.held_out
        && (own - other).abs() > PLAIN_DEVIATIONS * (own + other).sqrt()
    {
        return own < other;
    }
    let did_its_best = matches!(learned.ending, Ending::Fitted | Ending::Contradiction { .. });
    let favour =
        if did_its_best && learned.fit.error() < rival.fit.error() { EXACTNESS } else { 0.0 };
    length(learned) <= length(rival) + favour
}

/// The nats that it takes to write down the formula, and which examples it gets wrong.
fn length(Learned { formula, fit, .. }: &Learned<SignedDnf>) -> f64 {
    fit.naming_errors() + Prices::of_signed(formula)
}

/// The terms that explain most alone, as many as the form allows.
fn cut_to_form(learned: &Learned<SignedDnf>, form: Form) -> Vec<Term> {
    let terms = zip(learned.formula.terms(), &learned.fit.terms);
    let mut terms =
        Vec::from_iter(terms.filter(|(term, _)| (1..=form.max_width).contains(&term.width())));
    terms.sort_by_key(|(_, fit)| Reverse(fit.unique));
    terms.into_iter().take(form.max_terms).map(|(term, _)| term.clone()).collect()
}
