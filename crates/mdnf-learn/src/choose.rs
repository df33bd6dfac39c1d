//! Decides whether negations pay and whether the labels are noisy. docs/learner.md explains it.

use std::cmp::Reverse;
use std::iter::zip;
use std::ops::ControlFlow;

use mdnf_core::{Dnf, Literal, Sample, SignedDnf, Term, Var};

use crate::covering::Prices;
use crate::lean::{neighbours_are_dependent, some_variable_leans_negative};
use crate::search::Depth;
use crate::tolerant::{self, Form};
use crate::trust::HeldOut;
use crate::truth_table::TruthTable;
use crate::{
    Ending, Fit, Learned, Learner, Progress, Sufficiency, Trust, search, strays, weighted,
};

/// The nats by which a formula that misfits rows must be shorter than one that fits all it can.
const EXACTNESS: f64 = 10.0;

/// Up to so many cells, the whole tolerant search is quick enough to run as a second opinion.
const SMALL_CELLS: usize = 1 << 20;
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
    let exact = exact(learner, sample, signed, watch);

    let has_form = form.allows(exact.formula.terms());
    if has_form && is_settled(&exact, sample) {
        return exact;
    }
    if has_form && exact.ending == Ending::Fitted && sample.vars() * sample.rows() > SMALL_CELLS {
        return strays::remove(learner, sample, form, exact);
    }
    let hint = cut_to_form(&exact, form);
    let mut watch = |progress: &Progress| match exact.ending {
        Ending::CutShort => ControlFlow::Break(()),
        _ => watch(progress),
    };
    let mut tolerant = tolerant::learn(learner, sample, form, &hint, &mut watch);
    if has_form && is_better(&exact, &tolerant) {
        let ending = if tolerant.ending == Ending::CutShort && exact.ending != Ending::Fitted {
            Ending::CutShort
        } else {
            exact.ending
        };
        return Learned { ending, ..exact };
    }
    if matches!(tolerant.ending, Ending::Noisy | Ending::NoStructure) {
        match exact.ending {
            Ending::Fitted | Ending::OneLabel if !has_form => tolerant.ending = Ending::Limited,
            Ending::Contradiction { .. } if !signed => tolerant.ending = exact.ending,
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
    learned
}

/// Whether nothing is left for the tolerant search to improve.
fn is_settled(learned: &Learned<SignedDnf>, sample: &Sample) -> bool {
    match learned.ending {
        Ending::Fitted if learned.trust.rows == Sufficiency::Complete => true,
        Ending::Fitted => {
            learned.trust.weak_terms == 0 && !strays::has_split_term(&learned.formula, sample)
        }
        Ending::CutShort | Ending::OneLabel => true,
        _ => false,
    }
}

/// Held-out examples decide if they plainly can. Otherwise the shorter description does.
fn is_better(exact: &Learned<SignedDnf>, tolerant: &Learned<SignedDnf>) -> bool {
    let [own, other] = [exact, tolerant].map(|learned| learned.trust.held_out_errors as f64);
    if exact.trust.held_out == tolerant.trust.held_out
        && (own - other).abs() > 2.0 * (own + other).sqrt()
    {
        return own < other;
    }
    let did_its_best = matches!(exact.ending, Ending::Fitted | Ending::Contradiction { .. });
    let favour =
        if did_its_best && exact.fit.error() < tolerant.fit.error() { EXACTNESS } else { 0.0 };
    length(exact) <= length(tolerant) + favour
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
