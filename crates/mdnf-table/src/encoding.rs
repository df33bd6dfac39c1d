use std::borrow::Cow;
use std::cmp::Reverse;
use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{BitColumn, Literal, Sample, SignedDnf, Term, Var};
use rayon::prelude::*;

use crate::merge::merge;
use crate::propose::{Offer, Proposer};
use crate::table::Place;
use crate::{Classes, Column, Condition, Error, Evidence, Model, Note, Rule, Table, Test};

/// The evenly spread thresholds that all columns of numbers share, and the range that one gets.
const QUANTILES: usize = 2048;
const QUANTILES_A_COLUMN: (usize, usize) = (3, 23);

/// The best of many thresholds seldom gains so many standard deviations by luck.
const PLAIN_DEVIATIONS: f64 = 4.0;

/// A table as a learner sees it: one bit column for each condition.
///
/// A table of zeros and ones is its own encoding, with variable i for column i.
#[derive(Clone, Debug)]
pub struct Encoding<'a> {
    table: &'a Table,
    classes: Classes,
    offers: Vec<Offer>,
    sample: Cow<'a, Sample>,
    notes: Vec<Note>,
}

impl<'a> Encoding<'a> {
    /// Chooses the conditions. `monotone` says that the learner will not negate them.
    ///
    /// # Errors
    /// If a label is not of `classes`, or the conditions are more than a sample can have.
    pub fn new(table: &'a Table, classes: Classes, monotone: bool) -> Result<Self, Error> {
        let labels = classes.positives(table)?;
        let numeric = table.places.iter().filter(|place| numbers_at(place).is_some()).count();
        let quantiles =
            (QUANTILES / numeric.max(1)).clamp(QUANTILES_A_COLUMN.0, QUANTILES_A_COLUMN.1);
        let proposer = Proposer { table, labels: &labels, monotone, quantiles };
        let (offers, notes): (Vec<_>, Vec<_>) =
            (0..table.names().len()).into_par_iter().map(|column| proposer.offers(column)).unzip();
        let offers = offers.into_iter().flatten().collect_vec();
        let sample = match table.as_sample().filter(|sample| *sample.labels() == labels) {
            Some(sample) => Cow::Borrowed(sample),
            None => Cow::Owned(sample_of(table, &offers, labels)?),
        };
        Ok(Self { table, classes, offers, sample, notes: notes.into_iter().flatten().collect() })
    }

    /// The examples, with label 1 for the positive class.
    pub fn sample(&self) -> &Sample {
        &self.sample
    }

    /// The classes that the labels stand for.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// What was done with columns that is worth telling.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The encoding with better thresholds for `formula`, if there are any.
    ///
    /// A first threshold is placed by its column alone. Once the rules are known, the rows that
    /// only one threshold decides show where it belongs. The new conditions come after the old.
    ///
    /// # Errors
    /// If the conditions are more than a sample can have.
    pub fn sharpened(&self, formula: &SignedDnf) -> Result<Option<Self>, Error> {
        let literals = || formula.terms().iter().flat_map(Literal::of_term);
        if !literals().any(|literal| matches!(self.offer(literal).holds.test, Test::AtLeast(_))) {
            return Ok(None);
        }
        let mut offers = self.offers.clone();
        for term in formula.terms() {
            for offer in Literal::of_term(term).filter_map(|at| self.sharpen(formula, term, at)) {
                if !offers.iter().any(|known| known.holds == offer.holds) {
                    offers.push(offer);
                }
            }
        }
        if offers.len() == self.offers.len() {
            return Ok(None);
        }
        let sample = Cow::Owned(sample_of(self.table, &offers, self.sample.labels().clone())?);
        let (classes, notes) = (self.classes.clone(), self.notes.clone());
        Ok(Some(Self { table: self.table, classes, offers, sample, notes }))
    }

    /// A threshold that at least halves the errors that `literal` of `term` answers for, or is plainly
    /// right on the rows that it moves. Smaller gains are what noise offers.
    fn sharpen(&self, formula: &SignedDnf, term: &Term, literal: Literal) -> Option<Offer> {
        let (Offer { holds, fails }, sample) = (self.offer(literal), self.sample());
        let Test::AtLeast(old) = holds.test else { return None };
        let cover =
            |terms| Some(SignedDnf::new(formula.vars(), terms).ok()?.evaluate_all(sample.inputs()));
        let others = formula.terms().iter().filter(|&other| other != term);
        // A rival that is as wide only patches the threshold, and must not hide its errors.
        let rest: Term =
            term.vars().iter().copied().filter(|&code| code != literal.code()).collect();
        let is_patch = |other: &&Term| rest.vars().iter().all(|&code| other.contains(code));
        let others =
            others.filter(|other| rest.width() == 0 || !is_patch(other)).cloned().collect();
        let decided = &cover(vec![rest])? & &!&cover(others)?;
        let wrong = &cover(vec![term.clone()])? ^ sample.labels();
        let proposer =
            Proposer { table: self.table, labels: sample.labels(), monotone: false, quantiles: 0 };
        let (tally, _) =
            proposer.tally(numbers_at(&self.table.places[holds.column])?, Some(&decided));
        let (threshold, errors) = tally.best_threshold(!literal.negated)?;
        let gain = sample.total_in(&(&wrong & &decided)).saturating_sub(errors);
        let is_plain = gain as f64
            > PLAIN_DEVIATIONS * (tally.between(old, threshold).max(gain) as f64).sqrt();
        (gain > errors || is_plain).then_some(Offer {
            holds: Condition { test: Test::AtLeast(threshold), ..*holds },
            fails: Condition { test: Test::Below(threshold), ..*fails },
        })
    }

    /// `formula` with `colour = red` in place of a term's `colour != …`, wherever that changes no
    /// prediction on the sample. It is plainer, and claims nothing of unseen categories.
    ///
    /// # Errors
    /// If the formula has more variables than a sample can.
    pub fn plainer(&self, formula: &SignedDnf) -> Result<SignedDnf, Error> {
        let (vars, inputs) = (formula.vars(), self.sample.inputs());
        let cover = |terms| SignedDnf::new(vars, terms).map(|part| part.evaluate_all(inputs));
        let equality_on = |var: Var| {
            let holds = &self.offers[var.index()].holds;
            matches!(holds.test, Test::Is(_)).then_some(holds.column)
        };
        let excludes_from = |literal: Literal| equality_on(literal.var).filter(|_| literal.negated);
        let mut terms = formula.terms().to_vec();
        for (place, original) in formula.terms().iter().enumerate() {
            for column in Literal::of_term(original).filter_map(excludes_from).dedup() {
                let others = [&terms[..place], &terms[place + 1..]].concat();
                let alone = &cover(vec![terms[place].clone()])? & &!&cover(others)?;
                let Some(row) = alone.ones().next() else { break };
                let value = Var::all(vars)
                    .find(|&var| equality_on(var) == Some(column) && inputs.get(row, var));
                if let Some(var) = value.filter(|&var| alone.ones().all(|row| inputs.get(row, var)))
                {
                    let kept = Literal::of_term(&terms[place])
                        .filter(|&old| excludes_from(old) != Some(column));
                    terms[place] =
                        kept.chain([Literal { var, negated: false }]).map(Literal::code).collect();
                }
            }
        }
        Ok(SignedDnf::new(vars, terms)?)
    }

    /// The model that applies `formula` to raw rows, given the `evidence` for each term.
    /// Its rules are in order of support.
    ///
    /// # Panics
    /// If the formula has variables that the sample lacks, or a term has no evidence.
    pub fn model(&self, formula: &SignedDnf, evidence: &[Evidence], otherwise: Evidence) -> Model {
        assert_eq!(formula.terms().len(), evidence.len(), "evidence for each term");
        let condition = |literal: Literal| {
            let Offer { holds, fails } = self.offer(literal);
            if literal.negated { fails.clone() } else { holds.clone() }
        };
        let rule = |(term, &evidence)| Rule {
            conditions: merge(Literal::of_term(term).map(condition).collect()),
            evidence,
        };
        let rules = zip(formula.terms(), evidence).map(rule);
        Model {
            columns: self.table.headings(),
            is_named: self.table.is_named(),
            classes: self.classes.clone(),
            target_position: self.table.target_position,
            rules: rules.sorted_by_key(|rule| Reverse(rule.evidence.positives)).collect(),
            otherwise,
        }
    }

    /// What each variable of the sample stands for.
    pub fn names(&self) -> Vec<String> {
        let name =
            |Offer { holds, .. }: &Offer| match (&holds.test, &self.table.names()[holds.column]) {
                (Test::Flag(true), name) => name.clone(),
                (_, name) => holds.describe(name),
            };
        self.offers.iter().map(name).collect()
    }

    fn offer(&self, literal: Literal) -> &Offer {
        &self.offers[literal.var.index()]
    }
}

fn numbers_at(place: &Place) -> Option<&Column> {
    match place {
        Place::Apart(column) if !matches!(**column, Column::Categories(_)) => Some(column),
        _ => None,
    }
}

fn sample_of(table: &Table, offers: &[Offer], labels: BitColumn) -> Result<Sample, Error> {
    let conditions = offers.iter().map(|offer| offer.holds.clone()).collect_vec();
    table.sample_with(table.covers(&conditions)?, labels)
}
