use std::borrow::Cow;
use std::cmp::Reverse;
use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{Attribute, BitColumn, Cut, Literal, Numbers, Sample, Scale, SignedDnf, Var};
use mdnf_tree::Tree;
use rayon::prelude::*;

use crate::merge::merge;
use crate::propose::{Offer, Proposer};
use crate::table::Place;
use crate::{
    CELL_LIMIT, Classes, Column, Condition, Error, Evidence, Gates, Model, NamedTree, Note,
    Offering, Rule, Support, Table, Test,
};

/// The evenly spread thresholds that all columns of numbers share, and the range that one gets.
const QUANTILES: usize = 2048;
const QUANTILES_A_COLUMN: (usize, usize) = (3, 23);

/// A table as a learner sees it: one bit column for each condition.
///
/// A table of zeros and ones is its own encoding, with variable i for column i, unless some of its
/// columns are [screened out](Self::screened_out).
#[derive(Clone, Debug)]
pub struct Encoding<'a> {
    table: &'a Table,
    classes: Classes,
    offers: Vec<Offer>,
    sample: Cow<'a, Sample>,
    notes: Vec<Note>,
    screened_out: usize,
}

impl<'a> Encoding<'a> {
    /// Chooses the conditions. `monotone` says that the learner will not negate them.
    ///
    /// # Errors
    /// If a label is not of `classes`, or the conditions are more than a sample can have.
    pub fn new(table: &'a Table, classes: Classes, monotone: bool) -> Result<Self, Error> {
        Self::from_training(table, classes, Offering { monotone, ..Offering::default() }, &|row| {
            table.packed.count(row)
        })
    }

    /// As [`new`](Self::new), but thresholds and words are chosen as if each row had the given `count`.
    /// The types of the columns, and whether they have gaps, are still those of the whole table.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn from_training(
        table: &'a Table,
        classes: Classes,
        offering: Offering,
        count: &(dyn Fn(usize) -> u64 + Sync),
    ) -> Result<Self, Error> {
        let labels = classes.positives(table)?;
        let numeric = table.places.iter().filter(|place| numbers_at(place).is_some()).count();
        let mut totals = [0; 2];
        (0..table.rows())
            .filter(|_| numeric > 0)
            .for_each(|row| totals[usize::from(labels.get(row))] += count(row));
        let proposer = Proposer { table, labels: &labels, offering, quantiles: 0, count, totals };
        let left_out = proposer.screened_out();
        if !offering.screens && left_out.len().saturating_mul(table.rows()) > CELL_LIMIT {
            return Err(Error::TooManyCells);
        }
        let left_out = if offering.screens { left_out } else { Vec::new() };
        let kept = Vec::from_iter(
            (0..table.names().len()).filter(|at| left_out.binary_search(at).is_err()),
        );
        let is_numeric = |&&at: &&usize| {
            numbers_at(&table.places[at]).is_some() && !table.places[at].is_binary()
        };
        let quantiles = QUANTILES / kept.iter().filter(is_numeric).count().max(1);
        let proposer = Proposer {
            quantiles: quantiles.clamp(QUANTILES_A_COLUMN.0, QUANTILES_A_COLUMN.1),
            ..proposer
        };
        let (offers, notes): (Vec<_>, Vec<_>) =
            kept.par_iter().map(|&column| proposer.offers(column)).unzip();
        let offers = offers.into_iter().flatten().collect_vec();
        let screened = (!left_out.is_empty())
            .then_some(Note::Screened { kept: kept.len(), left_out: left_out.len() });
        let notes = table
            .notes
            .iter()
            .cloned()
            .chain(notes.into_iter().flatten())
            .chain(screened)
            .collect();
        let sample = match table.as_sample().filter(|sample| *sample.labels() == labels) {
            Some(sample) => Cow::Borrowed(sample),
            None => Cow::Owned(sample_of(table, &offers, labels)?),
        };
        Ok(Self { table, classes, offers, sample, notes, screened_out: left_out.len() })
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

    /// How many sparse columns were left out as not worth packing.
    pub fn screened_out(&self) -> usize {
        self.screened_out
    }

    /// The position of the column that a variable of the sample tests.
    pub fn column_of(&self, var: Var) -> usize {
        self.offers[var.index()].holds.column
    }

    /// The variables that test one column together, with its numbers, so that a learner can price
    /// them as one and move their thresholds.
    pub fn attributes(&self) -> Vec<Attribute<'a>> {
        let mut end = 0;
        let attribute = |offers: &[Offer]| {
            let vars = end..end + offers.len();
            end = vars.end;
            let threshold = |offer: &Offer| match offer.holds.test {
                Test::AtLeast(threshold) => Some(threshold),
                _ => None,
            };
            let thresholds = offers.iter().map_while(threshold).collect_vec();
            let numbers = numbers_at(&self.table.places[offers[0].holds.column])
                .filter(|_| !thresholds.is_empty());
            (offers.len() > 1 || numbers.is_some()).then_some(Attribute {
                vars,
                numbers,
                thresholds,
                scale: self.table.scale(offers[0].holds.column),
            })
        };
        self.offers
            .chunk_by(|a, b| a.holds.column == b.holds.column)
            .filter_map(attribute)
            .collect()
    }

    /// The conditions of `term`, whose variables are the sample's and then one for each of `cuts`.
    ///
    /// # Panics
    /// If it has others.
    pub fn conditions(&self, term: impl Iterator<Item = Literal>, cuts: &[Cut]) -> Vec<Condition> {
        merge(term.map(|literal| self.condition(literal, cuts)).collect())
    }

    fn condition(&self, Literal { var, negated }: Literal, cuts: &[Cut]) -> Condition {
        let cut = var.index().checked_sub(self.offers.len()).map(|place| cuts[place]);
        let Offer { holds, fails } = &self.offers[cut.map_or(var, |cut| cut.like).index()];
        let offered = if negated { fails } else { holds };
        let test = if negated { Test::Below } else { Test::AtLeast };
        Condition {
            test: cut.map_or_else(|| offered.test.clone(), |cut| test(cut.threshold)),
            ..*offered
        }
    }

    /// The model that applies `formula` to raw rows, given the `evidence` for each term.
    /// Its rules are in order of support, and their rates come from their evidence.
    ///
    /// # Panics
    /// If the formula has variables that the sample lacks, or a term has no evidence.
    pub fn model(&self, formula: &SignedDnf, evidence: &[Evidence], otherwise: Evidence) -> Model {
        assert_eq!(formula.terms().len(), evidence.len(), "evidence for each term");
        let rule =
            |(term, &evidence)| Rule::new(self.conditions(Literal::of_term(term), &[]), evidence);
        self.model_of_rules(zip(formula.terms(), evidence).map(rule).collect(), otherwise).trimmed()
    }

    /// As [`model`](Self::model), for rules that are made of [`conditions`](Self::conditions).
    /// It is not yet [trimmed](Model::trimmed).
    pub fn model_of_rules(&self, mut rules: Vec<Rule>, otherwise: Evidence) -> Model {
        rules.sort_by_key(|rule| Reverse(rule.evidence.positives));
        Model {
            columns: (0..self.table.names().len()).map(|at| self.table.heading(at)).collect(),
            is_named: self.table.is_named(),
            classes: self.classes.clone(),
            target_position: self.table.target_position,
            rules,
            other_rules: Vec::new(),
            baseline: otherwise.as_baseline(),
            otherwise,
            gates: None,
            event_probabilities: Vec::new(),
        }
    }

    /// The model that applies `tree` to raw rows. Its variables are the sample's, and then one for each of `cuts`.
    ///
    /// # Panics
    /// If it has others.
    pub fn model_of_tree(
        &self,
        tree: &Tree,
        cuts: &[Cut],
        support: Vec<Support>,
        evidence: Evidence,
        otherwise: Evidence,
    ) -> Model {
        let (literals, tree) = tree.over_own_literals();
        let conditions =
            literals.into_iter().map(|literal| self.condition(literal, cuts)).collect();
        let mut named = NamedTree::new(tree, Some(self.table.names().into()));
        named.gate_names = Some(
            vec![String::new(); named.tree.top()]
                .into_iter()
                .chain([self.classes.target.clone()])
                .collect(),
        );
        let names = named.distinct_gate_names();
        let gates = Gates {
            tree: named.tree,
            conditions,
            names,
            support,
            evidence,
            rate: evidence.as_rate(),
        };
        Model { gates: Some(gates), ..self.model_of_rules(Vec::new(), otherwise) }.trimmed()
    }

    /// What each variable of the sample stands for.
    pub fn names(&self) -> Vec<String> {
        let name =
            |Offer { holds, .. }: &Offer| match (&holds.test, &self.table.names()[holds.column]) {
                (Test::Flag(true), name) => name.clone(),
                (_, name) if self.table.scale(holds.column) == Scale::Decimal => {
                    holds.describe(name)
                }
                _ => holds.describe_on(&self.table.heading(holds.column)),
            };
        self.offers.iter().map(name).collect()
    }
}

fn numbers_at(place: &Place) -> Option<Numbers<'_>> {
    let Place::Apart(column) = place else { return None };
    match &**column {
        Column::Numbers(cells) => Some(Numbers::Dense(cells)),
        Column::Sparse(cells) => Some(Numbers::Sparse(cells)),
        Column::Bits(_) | Column::Categories(_) => None,
    }
}

fn sample_of(table: &Table, offers: &[Offer], labels: BitColumn) -> Result<Sample, Error> {
    let conditions = offers.iter().map(|offer| offer.holds.clone()).collect_vec();
    table.sample_with(table.covers(&conditions)?, labels)
}
