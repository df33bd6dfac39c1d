//! One run of the learner: search the training examples, and test on the others.

use std::ops::ControlFlow;

use mdnf_core::{BitColumn, Dnf, Sample, SignedDnf, mix};
use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::contradiction::{find_conflict, find_contradiction};
use crate::part::Part;
use crate::rates::{Evaluated, Rated};
use crate::search::{Context, Found, Language, Problem, Rule, TOP};
use crate::trust::Outcome;
use crate::truth_table::TruthTable;
use crate::{Ending, Fit, Holdout, Learned, Learner, NearFit, Progress, Rates, Sufficiency, Trust};

/// A table of every input is covered exactly, at any length, up to so many variables.
const EXHAUSTIVE_VARS: usize = 16;
/// A formula nearly fits if it errs on at most this share of the rarer label's number, and is far
/// shorter with at most this share of the literals.
const NEAR_ERRORS: f64 = 0.1;
const FAR_SHORTER: f64 = 0.5;
/// It is looked for in about so many rows.
const NEAR_ROWS: u64 = 1 << 16;

pub(crate) struct Run<'a> {
    pub(crate) learner: &'a Learner,
    pub(crate) sample: &'a Sample,
    pub(crate) language: &'a Language<'a>,
}

impl Run<'_> {
    pub(crate) fn learn(
        &self,
        holdout: &Holdout,
        watch: &mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Learned<SignedDnf> {
        let (&Learner { backend, max_terms, max_width, .. }, sample) = (self.learner, self.sample);
        let context = &mut Context::new(
            Xoshiro256PlusPlus::seed_from_u64(self.learner.seed),
            self.learner.effort,
            watch,
        );
        let has_numbers =
            self.language.attributes.iter().any(|attribute| attribute.numbers.is_some());
        let table =
            TruthTable::of(sample, backend).filter(|table| table.is_consistent() && !has_numbers);
        let certainty = match &table {
            Some(_) => Some(Sufficiency::Complete),
            None => holdout.is_specification.then_some(Sufficiency::Specified),
        };
        let is_allowed = |formula: &Dnf| {
            formula.terms().len() <= max_terms
                && formula.terms().iter().all(|term| term.width() <= max_width)
        };
        if let Some(formula) = table.as_ref().and_then(TruthTable::formula).filter(is_allowed) {
            return self.read_off(formula);
        }
        let has_limits = max_terms < usize::MAX || max_width < sample.vars();
        let is_small_table =
            table.is_some() && self.language.signed && sample.vars() <= EXHAUSTIVE_VARS;
        let exact =
            self.learner.exact || (is_small_table || holdout.is_specification) && !has_limits;
        let conflict =
            exact.then(|| find_conflict(sample, self.language.attributes, backend)).flatten();
        let is_specified = exact && certainty.is_some();
        let problem = Problem {
            language: self.language,
            is_specified,
            is_clean: false,
            are_independent: !holdout.are_copies && !sample.counts_are_weights(),
            max_terms,
            exact: exact && conflict.is_none(),
            backend,
        };

        let mut training =
            if is_specified { Part::whole(sample) } else { holdout.training(sample) };
        let (mut found, mut rated) = self.search(&problem, &training, Vec::new(), context);
        let (code_length, mut taken_in) = (found.cost, BitColumn::zeros(sample.rows()));
        // Where the labels are right, a held-out example that is misfit shows a term to mend.
        while !context.stopped && training.total_in(&(&rated.predicted ^ sample.labels())) == 0 {
            let misfit = &(&rated.predicted ^ sample.labels()) & &!&training.rows;
            let wrong = Vec::from_iter(holdout.held.iter().copied().filter(|&row| misfit.get(row)));
            if wrong.is_empty() {
                break;
            }
            for row in wrong {
                training.set(row, sample.count(row));
                taken_in.set(row, true);
            }
            (found, rated) = self.search(&problem, &training, found.rules, context);
        }

        let ending = if context.stopped {
            Ending::CutShort
        } else {
            conflict.unwrap_or_else(|| self.ending(&found, &rated, exact))
        };
        let Rated { formula, cuts, rates, fit, predicted, mut weak, .. } = rated;
        let trust = match certainty.filter(|_| fit.error() == 0.0 || holdout.is_specification) {
            Some(rows) => {
                weak.fill(false);
                Trust {
                    error_bound: fit.error(),
                    missed_bound: fit.missed as f64 / fit.positives.max(1) as f64,
                    ..Trust::certain(rows)
                }
            }
            None => {
                let (examples, weak_terms) =
                    (&Part::examples(sample), weak.iter().filter(|&&is_weak| is_weak).count());
                let outcome = Outcome {
                    examples,
                    fit: &fit,
                    predicted: &predicted,
                    ending,
                    weak_terms,
                    term_price: found.term_price,
                };
                let trust = Trust::new(&outcome, holdout, &taken_in, backend);
                Trust {
                    rows: if certainty.is_some() && !context.stopped {
                        Sufficiency::Complete
                    } else {
                        trust.rows
                    },
                    ..trust
                }
            }
        };
        let near_fit = (problem.exact && table.is_some() && ending == Ending::Fitted)
            .then(|| {
                self.near_fit(
                    &Problem { is_specified: false, exact: false, ..problem },
                    &formula,
                    context,
                )
            })
            .flatten();
        let wrong_weight =
            sample.total_in(&(&predicted ^ sample.labels())) as f64 / sample.total().max(1) as f64;
        let weighted_error = sample.counts_are_weights().then_some(wrong_weight);
        Learned {
            formula,
            fit,
            ending,
            trust,
            rates,
            weak,
            cuts,
            code_length,
            near_fit,
            weighted_error,
        }
    }

    fn search(
        &self,
        problem: &Problem,
        training: &Part,
        mut start: Vec<Rule>,
        context: &mut Context,
    ) -> (Found, Rated) {
        let (inputs, labels, backend) =
            (self.sample.inputs(), self.sample.labels(), problem.backend);
        let fits = |rules: &[Rule]| {
            training.total_in(
                &(&Evaluated::new(rules, self.language, inputs, backend).covered() ^ labels),
            ) == 0
        };
        if problem.exact && start.is_empty() {
            // True terms can be told from chance ones only while rows may be left uncovered.
            let lenient = Problem { exact: false, is_clean: true, is_specified: false, ..*problem };
            let found = lenient.search(training, start, fits, context).rules.into_iter();
            start = found.map(|rule| Rule { level: TOP, ..rule }).collect();
        }
        let found = problem.search(training, start, fits, context);
        let rated = Evaluated::new(&found.rules, self.language, inputs, backend).rate(
            training,
            &found.weak,
            problem.max_terms,
        );
        (found, rated)
    }

    fn ending(
        &self,
        found: &Found,
        Rated { fit, predicted, is_pruned, .. }: &Rated,
        exact: bool,
    ) -> Ending {
        let (sample, Language { attributes, signed, max_width, .. }) = (self.sample, self.language);
        let is_at_width = *max_width < sample.vars()
            && (*max_width == 0 || found.rules.iter().any(|rule| rule.term.width() == *max_width));
        if fit.error() == 0.0 {
            if (1..fit.examples).contains(&fit.positives) {
                Ending::Fitted
            } else {
                Ending::OneLabel
            }
        } else if found.is_pruned || *is_pruned || is_at_width {
            Ending::Limited
        } else if let Some(ending) = (!signed)
            .then(|| find_contradiction(sample, attributes, &(predicted ^ sample.labels()), exact))
            .flatten()
        {
            ending
        } else if found.rules.is_empty() {
            Ending::NoStructure
        } else {
            Ending::Noisy
        }
    }

    /// A far shorter formula that nearly fits the table that `formula` fits.
    fn near_fit(
        &self,
        problem: &Problem,
        formula: &SignedDnf,
        context: &mut Context,
    ) -> Option<NearFit> {
        let (mut part, share) = (Part::whole(self.sample), u64::MAX / self.sample.rows() as u64);
        let is_left_out = |&row: &usize| mix(row as u64) > share.saturating_mul(NEAR_ROWS);
        (0..self.sample.rows()).filter(is_left_out).for_each(|row| part.set(row, 0));
        let Rated { formula: shorter, fit, .. } =
            self.search(problem, &part, Vec::new(), context).1;
        let (errors, rarer) =
            (fit.missed + fit.false_alarms, fit.positives.min(fit.examples - fit.positives));
        let is_near = errors > 0 && errors as f64 <= NEAR_ERRORS * rarer as f64;
        let is_shorter = shorter.literals() as f64 <= FAR_SHORTER * formula.literals() as f64;
        (is_near && is_shorter).then_some(NearFit {
            terms: shorter.terms().len(),
            literals: shorter.literals(),
            errors,
        })
    }

    /// A monotone table of every input has one reduced formula, and needs no search.
    fn read_off(&self, formula: Dnf) -> Learned<SignedDnf> {
        let fit = Fit::on_columns(
            formula.terms(),
            self.sample.inputs(),
            self.sample,
            self.learner.backend,
        )
        .0;
        Learned {
            ending: if formula.as_constant().is_some() { Ending::OneLabel } else { Ending::Fitted },
            trust: Trust::certain(Sufficiency::Complete),
            rates: Rates::of_fit(&fit),
            weak: vec![false; fit.terms.len()],
            cuts: Vec::new(),
            code_length: 0.0,
            near_fit: None,
            weighted_error: self.sample.counts_are_weights().then_some(0.0),
            formula: formula.into(),
            fit,
        }
    }
}
