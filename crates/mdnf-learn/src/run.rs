//! One run of the learner: hold rows back, search, and test.

use std::ops::ControlFlow;

use mdnf_core::{Attribute, BitColumn, Dnf, Sample, SignedDnf};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::contradiction::find_contradiction;
use crate::holdout::Holdout;
use crate::part::Part;
use crate::rates::{Evaluated, Rated};
use crate::search::{Context, Language, Problem, Rule};
use crate::trust::HeldOut;
use crate::truth_table::TruthTable;
use crate::{Ending, Fit, Learned, Learner, Progress, Rates, Trust};

/// A table of every input is covered exactly, at any length, up to so many variables.
const EXHAUSTIVE_VARS: usize = 16;

pub(crate) fn learn(
    learner: &Learner,
    sample: &Sample,
    attributes: &[Attribute],
    signed: bool,
    watch: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
) -> Learned<SignedDnf> {
    let Learner { backend, max_terms, max_width, effort, .. } = *learner;
    let positives = sample.total_in(sample.labels());
    if positives == 0 || positives == sample.total() && max_terms > 0 {
        let formula = Dnf::constant(sample.vars(), positives > 0);
        let (fit, ending) = (Fit::measure(&formula, sample), Ending::OneLabel);
        let trust = Trust::new(sample, &fit, HeldOut::of_constant(&fit), ending, backend);
        return unrated(formula, fit, ending, trust);
    }
    let table = TruthTable::of(sample, backend).filter(TruthTable::is_consistent);
    let is_allowed = |formula: &Dnf| {
        formula.terms().len() <= max_terms
            && formula.terms().iter().all(|term| term.width() <= max_width)
    };
    if let Some(formula) = table.as_ref().and_then(TruthTable::formula).filter(is_allowed) {
        let fit = Fit::measure(&formula, sample);
        let trust = Trust::complete(&fit);
        return unrated(formula, fit, Ending::Fitted, trust);
    }
    let has_limits = max_terms < usize::MAX || max_width < sample.vars();
    let exact = table.is_some() && signed && sample.vars() <= EXHAUSTIVE_VARS && !has_limits;

    let mut rng = Xoshiro256PlusPlus::seed_from_u64(learner.seed);
    let Holdout { held, mut training } = match exact {
        true => Holdout { held: Vec::new(), training: Part::whole(sample) },
        false => Holdout::draw(sample, &mut rng),
    };
    let language = &Language::new(sample.vars(), attributes, signed, max_width);
    let problem = Problem { language, max_terms, exact, backend };
    let context = &mut Context::new(rng, effort, watch);
    let (mut rules, mut taken_in) = (Vec::new(), 0);
    loop {
        let errors = |predicted: &BitColumn| training.total_in(&(predicted ^ sample.labels()));
        let fits = |rules: &[Rule]| {
            errors(&Evaluated::new(rules, language, sample.inputs(), backend).covered()) == 0
        };
        let found = problem.search(&training, rules, fits, context);
        let rated = Evaluated::new(&found.rules, language, sample.inputs(), backend)
            .rate(&training, max_terms);
        let misfit = &rated.predicted ^ sample.labels();
        let wrong = Vec::from_iter(
            held.iter().copied().filter(|&row| misfit.get(row) && !training.rows.get(row)),
        );
        if !wrong.is_empty() && errors(&rated.predicted) == 0 && !context.stopped {
            taken_in += wrong.len();
            wrong.into_iter().for_each(|row| training.set(row, 1));
            rules = found.rules;
            continue;
        }
        let Rated { formula, cuts, rates, fit, is_pruned, .. } = rated;
        let is_at_width = max_width < sample.vars()
            && (max_width == 0 || found.rules.iter().any(|rule| rule.term.width() == max_width));
        let contradiction =
            || if signed { None } else { find_contradiction(sample, attributes, &misfit) };
        let ending = if context.stopped {
            Ending::CutShort
        } else if fit.error() == 0.0 {
            Ending::Fitted
        } else if found.is_pruned || is_pruned || is_at_width {
            Ending::Limited
        } else if let Some(ending) = contradiction() {
            ending
        } else if found.rules.is_empty() {
            Ending::NoStructure
        } else {
            Ending::Noisy
        };
        let errors = (taken_in + held.iter().filter(|&&row| misfit.get(row)).count()) as u64;
        let test = HeldOut { examples: held.len() as u64, errors, changed: 0, rivals: 1 };
        let test = if formula.literals() == 0 { HeldOut::of_constant(&fit) } else { test };
        let trust = Trust::new(sample, &fit, test, ending, backend);
        return Learned { formula, fit, ending, trust, rates, cuts, code_length: found.cost };
    }
}

fn unrated(formula: Dnf, fit: Fit, ending: Ending, trust: Trust) -> Learned<SignedDnf> {
    let rates = Rates::of_fit(&fit);
    Learned {
        formula: formula.into(),
        fit,
        ending,
        trust,
        rates,
        cuts: Vec::new(),
        code_length: 0.0,
    }
}
