//! A run of the search for terms.

use mdnf_core::{Dnf, SignedDnf, mix};

use crate::part::Part;
use crate::rates::{Evaluated, Rated};
use crate::run::{Run, Tested};
use crate::search::{Context, Found, Problem, Rule, TOP};
use crate::truth_table::TruthTable;
use crate::{Ending, Fit, Learned, Learner, NearFit, Rates, Sufficiency, Trust};

/// A formula nearly fits if it errs on at most this share of the rarer label's number, and is far
/// shorter with at most this share of the literals.
const NEAR_ERRORS: f64 = 0.1;
const FAR_SHORTER: f64 = 0.5;
/// It is looked for in about so many rows.
const NEAR_ROWS: u64 = 1 << 16;

impl Run<'_> {
    pub(crate) fn learn_terms(&self, context: &mut Context) -> Learned<SignedDnf> {
        let (&Learner { max_terms, max_width, .. }, sample) = (self.learner, self.sample);
        let is_allowed = |formula: &Dnf| {
            formula.terms().len() <= max_terms
                && formula.terms().iter().all(|term| term.width() <= max_width)
        };
        if let Some(formula) = self.table.as_ref().and_then(TruthTable::formula).filter(is_allowed)
        {
            return self.read_off(formula);
        }
        let plan = self.plan(max_terms < usize::MAX || max_width < sample.vars(), false);
        let (problem, mut code_length) = (&plan.problem, None);
        let ((found, rated), taken_in) = self.take_in(
            &plan,
            context,
            |(_, rated): &(Found, Rated)| &rated.predicted,
            |training, earlier, context| {
                let start = earlier.map(|(found, _)| found.rules).unwrap_or_default();
                let result = self.search(problem, training, start, context);
                code_length.get_or_insert(result.0.cost);
                result
            },
        );

        let Rated { formula, cuts, rates, fit, predicted, mut weak, is_pruned } = rated;
        let is_at_width = max_width < sample.vars()
            && (max_width == 0 || found.rules.iter().any(|rule| rule.term.width() == max_width));
        let tested = Tested {
            fit: &fit,
            predicted: &predicted,
            taken_in: &taken_in,
            is_limited: found.is_pruned || is_pruned || is_at_width,
            is_empty: found.rules.is_empty(),
            term_price: found.term_price,
        };
        let (ending, trust) = self.judge(&plan, &tested, &mut weak, context.stopped);
        let near_fit = (problem.exact && self.table.is_some() && ending == Ending::Fitted)
            .then(|| {
                self.near_fit(
                    &Problem { is_specified: false, exact: false, ..*problem },
                    &formula,
                    context,
                )
            })
            .flatten();
        Learned {
            formula,
            fit,
            ending,
            trust,
            rates,
            weak,
            support: Vec::new(),
            sibling_share: found.sibling_share,
            cuts,
            code_length: code_length.unwrap_or_default(),
            near_fit,
            weighted_error: self.weighted_error(&predicted),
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
            support: Vec::new(),
            sibling_share: 0.0,
            cuts: Vec::new(),
            code_length: 0.0,
            near_fit: None,
            weighted_error: self.sample.counts_are_weights().then_some(0.0),
            formula: formula.into(),
            fit,
        }
    }
}
