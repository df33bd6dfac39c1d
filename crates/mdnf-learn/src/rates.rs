//! Turns the rules of a search into a formula, and gives each its rate.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{Backend, BitColumn, Columns, Cube, Cut, Literal, SignedDnf, Term, Var};
use mdnf_fourier::Coverage;

use crate::part::Part;
use crate::search::{Condition, Language, Rule};
use crate::{Fit, TermFit};

/// The rows of evidence that the rate of its level is to a rule.
const LEVEL_PRIOR: f64 = 8.0;

/// The chance that a row is positive: the highest rate among the terms that hold, or else the baseline.
///
/// A tree is one term. If it only raises the chance, its rate and the baseline are on one side of one half.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rates {
    /// One for each term of the formula, in its order. All are above one half.
    pub terms: Vec<f64>,
    /// The terms that change no label, by falling rate: those below one half, and those that a term
    /// of the formula absorbs.
    pub others: Vec<RatedTerm>,
    /// At most one half.
    pub baseline: f64,
}

/// A term that only changes chances.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RatedTerm {
    /// The term.
    pub term: Cube,
    /// The chance that a row is positive if the term holds, and none of a higher rate does.
    pub rate: f64,
    /// The examples that it covers. `unique` leaves out those of the formula too.
    pub fit: TermFit,
}

impl Rates {
    /// For a formula that has only its `fit` to go by: Laplace's rule of succession.
    pub fn of_fit(fit: &Fit) -> Self {
        Self::within(fit, [true, false])
    }

    /// The same for a tree that changes no row's `label`.
    pub(crate) fn on_one_side(fit: &Fit, label: bool) -> Self {
        Self::within(fit, [label; 2])
    }

    /// Keeps the terms and the baseline on the sides of one half that give these labels.
    fn within(fit: &Fit, [of_terms, of_others]: [bool; 2]) -> Self {
        let rate = |positives: u64, negatives: u64, label: bool| {
            let rate = (positives as f64 + 1.0) / (positives as f64 + negatives as f64 + 2.0);
            if label { rate.max(0.500_001) } else { rate.min(0.499_999) }
        };
        let negatives = fit.examples - fit.positives - fit.false_alarms;
        Self {
            terms: fit
                .terms
                .iter()
                .map(|term| rate(term.support, term.false_alarms, of_terms))
                .collect(),
            others: Vec::new(),
            baseline: rate(fit.missed, negatives, of_others),
        }
    }
}

/// Rules as monotone terms over one bit column for each of their conditions.
pub(crate) struct Evaluated<'a> {
    rules: &'a [Rule],
    language: &'a Language<'a>,
    terms: Vec<Term>,
    columns: Cow<'a, Columns>,
    backend: Backend,
}

/// A formula and all that goes with it.
pub(crate) struct Rated {
    pub(crate) formula: SignedDnf,
    pub(crate) cuts: Vec<Cut>,
    pub(crate) rates: Rates,
    pub(crate) fit: Fit,
    pub(crate) weak: Vec<bool>,
    pub(crate) predicted: BitColumn,
    /// Whether terms were left out to keep within the most.
    pub(crate) is_pruned: bool,
}

impl<'a> Evaluated<'a> {
    pub(crate) fn new(
        rules: &'a [Rule],
        language: &'a Language,
        inputs: &'a Columns,
        backend: Backend,
    ) -> Self {
        let used = rules
            .iter()
            .flat_map(|rule| rule.term.literals())
            .copied()
            .sorted_unstable()
            .dedup()
            .collect_vec();
        let is_plain = used.iter().all(|at| !at.literal.negated && at.moved().is_none());
        let var = |at: &Condition| {
            if is_plain {
                at.literal.var
            } else {
                Var::new(used.partition_point(|other| other < at))
            }
        };
        let terms =
            rules.iter().map(|rule| rule.term.literals().iter().map(var).collect()).collect();
        let mut columns = Cow::Borrowed(inputs);
        if !is_plain {
            columns = Cow::Owned(inputs.of_literals(used.iter().map(|at| at.literal)));
            for (place, at) in used.iter().enumerate() {
                let numbers =
                    language.attribute(at.literal.var).and_then(|attribute| attribute.numbers);
                let Some((threshold, numbers)) = at.moved().zip(numbers) else { continue };
                let bits = numbers.at_least(threshold, inputs.rows());
                columns.to_mut().edit(Var::new(place), |words| {
                    zip(words, bits.words())
                        .for_each(|(word, bits)| *word = bits ^ at.literal.flip());
                });
            }
        }
        Self { rules, language, terms, columns, backend }
    }

    /// The rows that some rule covers.
    pub(crate) fn covered(&self) -> BitColumn {
        let formula = mdnf_core::Dnf::new(self.columns.vars(), self.terms.clone());
        formula.expect("the terms are over these columns").evaluate_all(&self.columns)
    }

    /// Rates the rules on `training`, and measures the formula of at most `max_terms` on the whole sample.
    pub(crate) fn rate(&self, training: &Part, weak: &[bool], max_terms: usize) -> Rated {
        let (sample, (rates, baseline)) = (training.sample, self.own_rates(training));
        let by_rate = (0..self.rules.len()).filter(|&rule| rates[rule] > baseline);
        let by_rate = by_rate.sorted_by(|&a, &b| rates[b].total_cmp(&rates[a])).collect_vec();
        let is_constant = baseline > 0.5 && max_terms > 0;
        let mut likely =
            by_rate.iter().copied().filter(|&rule| rates[rule] > 0.5 && !is_constant).collect_vec();
        likely = self.unabsorbed(&likely);
        likely.sort_by(|&a, &b| self.rules[b].gain.total_cmp(&self.rules[a].gain));
        let dropped = likely.split_off(max_terms.min(likely.len()));
        if !dropped.is_empty() {
            // The rows of the dropped rules fall to the others, whose rates change.
            let kept = (0..self.rules.len()).filter(|rule| !dropped.contains(rule));
            let (rules, weak): (Vec<_>, Vec<_>) =
                kept.map(|rule| (self.rules[rule].clone(), weak[rule])).unzip();
            let rest = Evaluated::new(&rules, self.language, sample.inputs(), self.backend);
            return Rated { is_pruned: true, ..rest.rate(training, &weak, max_terms) };
        }
        let (cubes, cuts) = self.cubes();
        likely.sort_by_cached_key(|&rule| cubes[rule].to_codes());

        let mut is_other = vec![true; self.rules.len()];
        likely.iter().for_each(|&rule| is_other[rule] = false);
        let others = by_rate.iter().copied().filter(|&rule| is_other[rule]).collect_vec();
        let terms =
            |rules: &[usize]| rules.iter().map(|&rule| self.terms[rule].clone()).collect_vec();
        let constant = is_constant.then(Term::default);
        let (fit, predicted) = Fit::on_columns(
            &[terms(&likely), Vec::from_iter(constant.clone())].concat(),
            &self.columns,
            sample,
            self.backend,
        );
        let other_fits = match others[..] {
            [] => Vec::new(),
            _ => {
                Fit::on_columns(
                    &[terms(&others), terms(&likely)].concat(),
                    &self.columns,
                    sample,
                    self.backend,
                )
                .0
                .terms
            }
        };
        let rated = |(&rule, fit): (&usize, _)| RatedTerm {
            term: cubes[rule].clone(),
            rate: rates[rule],
            fit,
        };
        let formula = likely.iter().map(|&rule| cubes[rule].to_codes()).chain(constant).collect();
        Rated {
            formula: SignedDnf::new(sample.vars() + cuts.len(), formula)
                .expect("each cut has a variable"),
            rates: Rates {
                terms: likely
                    .iter()
                    .map(|&rule| rates[rule])
                    .chain(is_constant.then_some(baseline))
                    .collect(),
                others: zip(&others, other_fits).map(rated).collect(),
                baseline: baseline.min(0.5),
            },
            is_pruned: baseline > 0.5 && !is_constant,
            weak: likely
                .iter()
                .map(|&rule| weak[rule])
                .chain(is_constant.then_some(false))
                .collect(),
            cuts,
            fit,
            predicted,
        }
    }

    /// Each rule's rate on the rows that no higher level takes, and the baseline. Unlike the search,
    /// these honour every count and weight.
    fn own_rates(&self, training: &Part) -> (Vec<f64>, f64) {
        let (labels, counts) = (training.sample.labels(), training.counts.as_deref());
        let mut left = [&training.rows & &!labels, &training.rows & labels];
        let row = match training.sample.counts_are_weights() {
            true => {
                training.total_in(&training.rows) as f64 / training.rows.count_ones().max(1) as f64
            }
            false => 1.0,
        };
        let rate = |[negatives, positives]: [u64; 2], prior: f64, rows: f64| {
            (positives as f64 + prior * rows * row)
                / (positives as f64 + negatives as f64 + rows * row)
        };
        let mut rates = vec![0.0; self.rules.len()];
        let order = (0..self.rules.len())
            .sorted_by_key(|&rule| Reverse(self.rules[rule].level))
            .collect_vec();
        for level in order.chunk_by(|&a, &b| self.rules[a].level == self.rules[b].level) {
            let terms = level.iter().map(|&rule| self.terms[rule].clone()).collect_vec();
            let coverage = |rows| Coverage::new(&terms, &self.columns, rows, counts, self.backend);
            let positives = coverage(&left[1]);
            let totals = left.each_ref().map(|rows| training.total_in(&(rows & &positives.once)));
            let negatives = (totals[0] > 0).then(|| coverage(&left[0]).terms);
            for (place, &rule) in level.iter().enumerate() {
                let own = [
                    negatives.as_ref().map_or(0, |terms| terms[place][0]),
                    positives.terms[place][0],
                ];
                rates[rule] = rate(own, rate(totals, 0.5, 1.0), LEVEL_PRIOR);
            }
            left.iter_mut().for_each(|rows| *rows &= &!&positives.once);
        }
        (rates, rate(left.map(|rows| training.total_in(&rows)), 0.5, 1.0))
    }

    /// Those of `rules` that no other of them absorbs.
    fn unabsorbed(&self, rules: &[usize]) -> Vec<usize> {
        let term = |rule: usize| &self.rules[rule].term;
        // A term can absorb only those that read all its columns.
        let columns = |rule| {
            term(rule)
                .literals()
                .iter()
                .fold(0_u128, |bits, at| bits | 1 << (self.language.column(at.literal.var) % 128))
        };
        let columns = rules.iter().map(|&rule| columns(rule)).collect_vec();
        let absorbs =
            |wider: usize, narrower: usize| self.language.absorbs(term(wider), term(narrower));
        let is_kept = |&(&rule, own): &(&usize, &u128)| {
            let mut wider = zip(rules, &columns).filter(|(_, other)| *other & !own == 0);
            !wider
                .any(|(&other, _)| absorbs(other, rule) && (other < rule || !absorbs(rule, other)))
        };
        zip(rules, &columns).filter(is_kept).map(|(&rule, _)| rule).collect()
    }

    /// The terms over the sample's variables and, after those, one for each moved threshold.
    fn cubes(&self) -> (Vec<Cube>, Vec<Cut>) {
        let mut cuts = Vec::new();
        let mut literal = |at: &Condition| {
            let Some(threshold) = at.moved() else { return at.literal };
            let cut = Cut { like: at.literal.var, threshold };
            let place = cuts.iter().position(|known| *known == cut).unwrap_or(cuts.len());
            cuts.extend((place == cuts.len()).then_some(cut));
            Literal { var: Var::new(self.language.vars() + place), ..at.literal }
        };
        (
            self.rules
                .iter()
                .map(|rule| rule.term.literals().iter().map(&mut literal).collect())
                .collect(),
            cuts,
        )
    }
}
