use std::ops::ControlFlow;

use mdnf_core::{SignedDnf, Var};
use mdnf_learn::{Ending, Holdout, Learned, Learner, Progress};
use mdnf_table::{Classes, Encoding, Error, Model, Note, Offering, Table};
use mdnf_tree::{Input, Tree};

use crate::search::Search;
use crate::side_by_side::{Watch, side_by_side};

/// In a long table, about this many rows choose the class, unless they show no rule for either.
const TRIAL_ROWS: usize = 4096;
/// Rules for the rarer class are the more telling, so the other must be shorter by this share.
const CLEAR_GAIN: f64 = 0.1;

/// Learns named rules from a table of typed columns.
///
/// ```
/// use mdnf::table::Column;
/// use mdnf::{Fitter, Table};
///
/// let ages: Vec<f64> = (0..500).map(|row| f64::from(18 + row % 60)).collect();
/// let labels = ages.iter().map(|age| (37.0..52.0).contains(age)).collect();
/// let table = Table::builder(500)
///     .column("age", Column::Numbers(ages))
///     .target("bought", Column::Bits(labels))
///     .build()?;
///
/// let model = Fitter::default().fit(&table)?.model;
/// assert_eq!(model.describe(&model.rules[0]), ["37 <= age < 52"]);
/// # Ok::<(), mdnf::table::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Fitter {
    /// The learner, with its seed, effort and limits.
    pub learner: Learner,
    /// The label to describe. By default it is 1, true, yes or the like; if the labels have no
    /// such names, both are learned and the one with the shorter description is kept.
    pub positive: Option<String>,
    /// Forbids `not`, `!=` and `<`.
    pub monotone: bool,
}

/// What a [`Fitter`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fitted<Formula = SignedDnf> {
    /// The rules, or the gates.
    pub model: Model,
    /// The learner's own result. If the table [is binary](Table::is_binary), variable i of its
    /// formula is column i.
    pub learned: Learned<Formula>,
    /// Whether the fitter chose the positive class.
    pub chose_class: bool,
    /// What was done with columns that is worth telling.
    pub notes: Vec<Note>,
}

impl Fitter {
    /// Finds a short model of the labels of `table`.
    ///
    /// # Errors
    /// If the labels do not settle the classes, as [`Classes::choices`] says, or are said to be
    /// [right](Learner::exact) and contradict each other.
    pub fn fit(&self, table: &Table) -> Result<Fitted, Error> {
        self.fit_watched(table, |_| ControlFlow::Continue(()))
    }

    /// As [`fit`](Self::fit), calling `watch` often. When it breaks, the search stops.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    pub fn fit_watched(
        &self,
        table: &Table,
        watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Fitted, Error> {
        self.fit_one_of(table, &Classes::choices(table, self.positive.as_deref())?, watch)
    }

    /// As [`fit`](Self::fit), for a tree of AND, OR and k-of-n gates.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    pub fn fit_tree(&self, table: &Table) -> Result<Fitted<Tree>, Error> {
        self.fit_tree_watched(table, |_| ControlFlow::Continue(()))
    }

    /// As [`fit_tree`](Self::fit_tree), calling `watch` often. When it breaks, the search stops.
    ///
    /// # Errors
    /// As [`fit`](Self::fit).
    pub fn fit_tree_watched(
        &self,
        table: &Table,
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Fitted<Tree>, Error> {
        let mut choices = Classes::choices(table, self.positive.as_deref())?;
        let fitted = self.fit_one_of::<Tree>(table, &choices, &mut watch)?;
        // The two classes have the same tree but for its signs. A fault tree is the one that negates less.
        let literals = fitted.learned.formula.inputs().filter_map(Input::as_literal);
        let is_mostly_negated =
            2 * literals.clone().filter(|literal| literal.negated).count() > literals.count();
        if !(fitted.chose_class && is_mostly_negated && fitted.model.is_over_flags())
            || fitted.learned.ending == Ending::CutShort
        {
            return Ok(fitted);
        }
        choices.retain(|classes| *classes != fitted.model.classes);
        let other = self.fit_one_of(table, &choices, watch)?;
        Ok(if other.learned.ending == Ending::CutShort {
            fitted
        } else {
            Fitted { chose_class: true, ..other }
        })
    }

    pub(crate) fn fit_one_of<Formula: Search>(
        &self,
        table: &Table,
        choices: &[Classes],
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Fitted<Formula>, Error> {
        let holdout = self.hold_out(table);
        let mut finalists = choices.to_vec();
        if choices.len() > 1 {
            let examples = |classes: &Classes| {
                classes
                    .positives(table)
                    .map(|rows| rows.ones().map(|row| holdout.training_count(row)).sum::<u64>())
            };
            if (examples(&choices[1])?, &choices[1].positive)
                < (examples(&choices[0])?, &choices[0].positive)
            {
                finalists.reverse();
            }
        }
        if Formula::IS_SELF_DUAL && !self.monotone {
            finalists.truncate(1);
        }
        let stride = table.rows() / TRIAL_ROWS;
        if finalists.len() > 1 && stride >= 4 {
            let counts = table.repeats().sample;
            // Fibonacci hashing spreads the rows evenly, whatever period the file has.
            let is_in = |row: usize| {
                let is_unseen = holdout.training_count(row) < counts.count(row);
                (row as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) < u64::MAX / stride as u64
                    && !is_unseen
            };
            let part = table.select(&(0..table.rows()).map(is_in).collect());
            let Attempt { encoding, learned } = self.shortest::<Formula>(
                &part,
                &self.hold_out(&part),
                &finalists,
                true,
                &mut watch,
            )?;
            if learned.ending != Ending::NoStructure {
                finalists = vec![encoding.classes().clone()];
            }
        }
        let mut attempt = self.shortest(table, &holdout, &finalists, true, &mut watch)?;
        let is_refuted = matches!(
            attempt.learned.ending,
            Ending::Conflict { .. } | Ending::Contradiction { .. }
        );
        if is_refuted && self.learner.is_exact() && attempt.encoding.screened_out() > 0 {
            // The two rows may differ in a column that was left out.
            attempt = self.shortest(table, &holdout, &finalists, false, &mut watch)?;
        }
        let Attempt { encoding, mut learned } = attempt;
        match learned.ending {
            Ending::Conflict { positive_row, negative_row } => {
                return Err(Error::Contradiction { positive_row, negative_row, is_same: true });
            }
            Ending::Contradiction { positive_row, negative_row } if self.learner.is_exact() => {
                return Err(Error::Contradiction { positive_row, negative_row, is_same: false });
            }
            _ => {}
        }
        let mut model = Formula::model(&encoding, &learned);
        model.measure_events(table)?;
        if encoding.screened_out() > 0 && table.is_binary() {
            Formula::rename(&mut learned, table.names().len(), |var| {
                Var::new(encoding.column_of(var))
            });
        }
        Ok(Fitted {
            model,
            learned,
            chose_class: choices.len() > 1,
            notes: encoding.notes().into(),
        })
    }

    fn hold_out(&self, table: &Table) -> Holdout {
        match table.is_specification() {
            true => Holdout::of_specification(table.repeats().sample),
            false => self.learner.hold_out(&table.repeats()),
        }
    }

    fn shortest<'a, Formula: Search>(
        &self,
        table: &'a Table,
        holdout: &Holdout,
        choices: &[Classes],
        screens: bool,
        mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
    ) -> Result<Attempt<'a, Formula>, Error> {
        let offering =
            Offering { monotone: self.monotone, every_word: self.learner.is_exact(), screens };
        let encode = |classes: &Classes| {
            Encoding::from_training(table, classes.clone(), offering, &|row| {
                holdout.training_count(row)
            })
        };
        let encodings = choices.iter().map(encode).collect::<Result<_, _>>()?;
        let attempt = |encoding: Encoding<'a>, watch: &mut Watch| {
            let learner = self.learner.clone().screened_out(encoding.screened_out());
            let learned = Formula::learn(&learner, &encoding, !self.monotone, holdout, watch);
            Attempt { encoding, learned }
        };
        let mut attempts =
            side_by_side(encodings, rayon::current_num_threads(), attempt, &mut watch).into_iter();
        let mut best = attempts.next().expect("there is a choice");
        for rival in attempts {
            let is_cut_short =
                [&best, &rival].iter().any(|attempt| attempt.learned.ending == Ending::CutShort);
            if rival.learned.code_length < (1.0 - CLEAR_GAIN) * best.learned.code_length {
                best = rival;
            }
            if is_cut_short {
                best.learned.ending = Ending::CutShort;
            }
        }
        Ok(best)
    }
}

struct Attempt<'a, Formula> {
    encoding: Encoding<'a>,
    learned: Learned<Formula>,
}
