use std::collections::HashMap;
use std::iter::zip;
use std::ops::ControlFlow;

use mdnf_core::{BitColumn, SignedDnf, mix};
use mdnf_learn::{Ending, Progress};
use mdnf_table::{Classes, Confusion, Error, Table};
use mdnf_tree::Tree;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Fitter;
use crate::search::Search;
use crate::side_by_side::{Watch, side_by_side};

/// Each fold in progress holds a copy of the table. They may hold this many cells together.
const COPIED_CELLS: usize = 1 << 25;

/// How models do on rows that they were not learned from.
#[derive(Clone, Debug, PartialEq)]
pub struct CrossValidation {
    /// One result for each part of the rows.
    pub folds: Vec<Fold>,
}

/// The model that was learned without one part of the rows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fold {
    /// Its predictions on that part. The positive class is the same in every fold: where the
    /// fitter may choose, it is the rarer one.
    pub confusion: Confusion,
    /// The number of its rules, or gates.
    pub rules: usize,
    /// The number of their conditions.
    pub conditions: usize,
    /// Why its search ended.
    pub ending: Ending,
}

impl Fitter {
    /// Deals the rows into `folds` parts, at random but evenly by class, and predicts each part
    /// from the others. Thresholds and the class to describe are chosen anew each time. The examples
    /// of a counted row are dealt singly. But if inputs repeat far more often than chance allows,
    /// copies stay together, as does a row's weight.
    ///
    /// # Errors
    /// As [`fit`](Self::fit) and [`CrossValidation::check`].
    pub fn cross_validate(
        &self,
        table: &Table,
        folds: usize,
        seed: u64,
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<CrossValidation, Error> {
        self.validate::<SignedDnf>(table, folds, seed, &mut watch)
    }

    /// As [`cross_validate`](Self::cross_validate), for [trees](Self::fit_tree).
    ///
    /// # Errors
    /// As [`cross_validate`](Self::cross_validate).
    pub fn cross_validate_tree(
        &self,
        table: &Table,
        folds: usize,
        seed: u64,
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<CrossValidation, Error> {
        self.validate::<Tree>(table, folds, seed, &mut watch)
    }

    fn validate<Formula: Search>(
        &self,
        table: &Table,
        folds: usize,
        seed: u64,
        watch: &mut Watch,
    ) -> Result<CrossValidation, Error> {
        CrossValidation::check(folds, table)?;
        let choices = Classes::choices(table, self.positive.as_deref())?;
        let labels = choices[0].positives(table)?;
        let repeats = table.repeats();
        let are_copies = repeats.are_copies();
        let keys = if are_copies { repeats.keys() } else { (0..table.rows() as u64).collect() };
        let counts =
            repeats.sample.counts().filter(|_| !are_copies && table.weight_unit().is_none());
        let mut order = Vec::from_iter(0..table.rows());
        order.shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(seed));
        order.sort_by_key(|&row| labels.get(row));
        let mut fold_of = HashMap::new();
        for row in order {
            let next = fold_of.len() % folds;
            fold_of.entry(keys[row]).or_insert(next);
        }
        if fold_of.len() < folds {
            return Err(Error::Folds { folds, rows: fold_of.len() });
        }

        let parts = |fold: usize| {
            let is_held = |key: &u64| fold_of[key] == fold;
            let Some(counts) = counts else {
                let held: BitColumn = keys.iter().map(is_held).collect();
                return Ok::<_, Error>([table.select(&!&held), table.select(&held)]);
            };
            // A row's first spare example goes to its own fold, and each other to a random one.
            let held = zip(&keys, counts).map(|(key, &count)| {
                let (folds, spare) = (folds as u64, count % folds as u64);
                let is_dealt = |&at: &u64| match at {
                    0 => is_held(key),
                    _ => mix(mix(seed ^ key) ^ at) % folds == fold as u64,
                };
                count / folds + (0..spare).filter(is_dealt).count() as u64
            });
            let held = Vec::from_iter(held);
            let rest = Vec::from_iter(zip(counts, &held).map(|(count, held)| count - held));
            Ok([table.recounted(&rest)?, table.recounted(&held)?])
        };
        let run = |fold: usize, watch: &mut Watch| {
            let [training, held] = parts(fold)?;
            let fitted = self.fit_one_of::<Formula>(&training, &choices, watch)?;
            let model = fitted.model;
            let confusion = model.score(&held)?;
            Ok(Fold {
                confusion: if model.classes == choices[0] {
                    confusion
                } else {
                    confusion.flipped()
                },
                rules: model.parts(),
                conditions: model.conditions(),
                ending: fitted.learned.ending,
            })
        };
        let copies = COPIED_CELLS / (table.rows() * table.names().len()).max(1);
        let threads = copies.clamp(1, rayon::current_num_threads());
        let results = side_by_side(Vec::from_iter(0..folds), threads, run, watch);
        Ok(CrossValidation { folds: results.into_iter().collect::<Result<_, Error>>()? })
    }
}

impl CrossValidation {
    /// Checks a number of folds before any work is done.
    ///
    /// # Errors
    /// If `folds` is under 2, or more than the rows.
    pub fn check(folds: usize, table: &Table) -> Result<(), Error> {
        let rows = table.rows();
        if (2..=rows).contains(&folds) { Ok(()) } else { Err(Error::Folds { folds, rows }) }
    }

    /// The predictions of all folds together.
    pub fn confusion(&self) -> Confusion {
        self.folds.iter().fold(Confusion::default(), |sum, fold| sum + fold.confusion)
    }

    /// The mean number of rules.
    pub fn mean_rules(&self) -> f64 {
        self.mean(|fold| fold.rules)
    }

    /// The mean number of conditions.
    pub fn mean_conditions(&self) -> f64 {
        self.mean(|fold| fold.conditions)
    }

    fn mean(&self, figure: impl Fn(&Fold) -> usize) -> f64 {
        self.folds.iter().map(figure).sum::<usize>() as f64 / self.folds.len() as f64
    }
}
