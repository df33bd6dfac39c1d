use std::cell::LazyCell;
use std::collections::HashMap;
use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{BitColumn, Columns, Dnf, Literal, SignedDnf, Term, Var};

use crate::{Classes, Condition, Confusion, Error, Heading, Table, Test};

/// Rules in the user's own names, which predict on raw rows.
///
/// Its methods panic if a condition is on a column that `columns` lacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// The columns of the table that it was learned from, used or not.
    pub columns: Vec<Heading>,
    /// Whether their names are the user's own. If not, columns are found by position.
    pub is_named: bool,
    /// The labels.
    pub classes: Classes,
    /// How many of `columns` came before the labels, unless all did. It places them in a file with no header.
    pub target_position: Option<usize>,
    /// A row is positive if any of these holds.
    pub rules: Vec<Rule>,
    /// Rules that change no label, but only a row's chance: those of a rate below one half, and those
    /// that one of `rules` absorbs.
    pub other_rules: Vec<Rule>,
    /// The chance of a row that meets no rule of either kind. It is at most one half.
    pub baseline: f64,
    /// The training examples for which none of `rules` holds.
    pub otherwise: Evidence,
}

/// An AND of conditions.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// With none, the rule always holds.
    pub conditions: Vec<Condition>,
    /// The training examples for which it holds.
    pub evidence: Evidence,
    /// The chance that a row is positive if this rule holds, and none of a higher rate does.
    pub rate: f64,
    /// Whether the training examples leave it in doubt.
    pub is_weak: bool,
}

/// How far a rate that comes from evidence alone is kept on its side of one half.
const MARGIN: f64 = 1e-6;

impl Rule {
    /// A rule for the positive class, whose rate is the [probability](Evidence::probability) of its evidence.
    pub fn new(conditions: Vec<Condition>, evidence: Evidence) -> Self {
        Self {
            conditions,
            evidence,
            rate: evidence.probability().max(0.5 + MARGIN),
            is_weak: false,
        }
    }
}

/// Some training examples, by class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Evidence {
    /// The positive examples.
    pub positives: u64,
    /// Those of them for which no other rule holds.
    pub unique: u64,
    /// The other examples.
    pub negatives: u64,
}

impl Evidence {
    /// The chance that a new example like these is positive, by Laplace's rule of succession.
    pub fn probability(&self) -> f64 {
        (self.positives as f64 + 1.0) / (self.positives as f64 + self.negatives as f64 + 2.0)
    }

    /// The [`probability`](Self::probability), kept below one half.
    pub fn as_baseline(&self) -> f64 {
        self.probability().min(0.5 - MARGIN)
    }
}

impl Model {
    /// A formula over 0/1 columns, as a model with the labels 0 and 1 and no evidence.
    ///
    /// # Panics
    /// If there is not one name for each variable.
    pub fn from_formula(formula: &SignedDnf, names: Option<Vec<String>>) -> Self {
        let is_named = names.is_some();
        let names =
            names.unwrap_or_else(|| Var::all(formula.vars()).map(|var| var.to_string()).collect());
        assert_eq!(names.len(), formula.vars(), "one name a variable");
        let condition =
            |Literal { var, negated }| Condition::new(var.index(), Test::Flag(!negated));
        let rule =
            |term| Rule::new(Literal::of_term(term).map(condition).collect(), Evidence::default());
        Self {
            columns: names.into_iter().map(|name| Heading { name, ..Heading::default() }).collect(),
            is_named,
            classes: Classes::bits(""),
            target_position: None,
            rules: formula.terms().iter().map(rule).collect(),
            other_rules: Vec::new(),
            baseline: Evidence::default().as_baseline(),
            otherwise: Evidence::default(),
        }
    }

    /// Whether `classes` come from a table. A bare formula does not say what it describes.
    pub fn knows_labels(&self) -> bool {
        !self.classes.target.is_empty()
    }

    /// The number of conditions in all rules.
    pub fn conditions(&self) -> usize {
        self.rules.iter().map(|rule| rule.conditions.len()).sum()
    }

    /// Whether every row is positive, if all rows get one label.
    pub fn as_constant(&self) -> Option<bool> {
        let always = self.rules.iter().any(|rule| rule.conditions.is_empty());
        (always || self.rules.is_empty()).then_some(always)
    }

    /// Each condition of `rule`, in words.
    pub fn describe(&self, rule: &Rule) -> Vec<String> {
        let words = |condition: &Condition| condition.describe_on(&self.columns[condition.column]);
        rule.conditions.iter().map(words).collect()
    }

    /// The positions of the columns that decide the label, in order.
    pub fn used_columns(&self) -> Vec<usize> {
        columns_of(self.rules.iter())
    }

    /// The positions of the columns that decide the [probabilities](Self::probabilities), in order.
    pub fn rated_columns(&self) -> Vec<usize> {
        columns_of(self.all_rules())
    }

    /// Drops the types and words of the columns that no rule reads.
    #[must_use]
    pub fn trimmed(mut self) -> Self {
        let read = self.rated_columns();
        let unread = zip(&mut self.columns, 0..).filter(|(_, at)| read.binary_search(at).is_err());
        unread.for_each(|(column, _)| column.form = None);
        self
    }

    pub(crate) fn all_rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.rules.iter().chain(&self.other_rules)
    }

    /// The rows of `table` that are predicted positive.
    ///
    /// # Errors
    /// If the table lacks a column that a rule reads, or a cell is of the wrong kind for its test.
    pub fn predict(&self, table: &Table) -> Result<BitColumn, Error> {
        let (formula, columns) = self.over_conditions(self.rules.iter(), table)?;
        Ok(formula.evaluate_all(&columns))
    }

    /// The position of the first rule that holds for each row.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn fired(&self, table: &Table) -> Result<Vec<Option<usize>>, Error> {
        let (formula, columns) = self.over_conditions(self.rules.iter(), table)?;
        let mut fired = vec![None; table.rows()];
        for (rule, term) in formula.terms().iter().enumerate().rev() {
            term.cover(&columns).ones().for_each(|row| fired[row] = Some(rule));
        }
        Ok(fired)
    }

    /// The chance that each row is positive: the highest rate among the rules of either kind that hold,
    /// or else the baseline. It is above ½ just where the row is predicted positive.
    ///
    /// # Errors
    /// As [`predict`](Self::predict).
    pub fn probabilities(&self, table: &Table) -> Result<Vec<f64>, Error> {
        let (formula, columns) = self.over_conditions(self.all_rules(), table)?;
        let mut chances = vec![self.baseline; table.rows()];
        for (rule, term) in zip(self.all_rules(), formula.terms()) {
            term.cover(&columns).ones().for_each(|row| chances[row] = chances[row].max(rule.rate));
        }
        Ok(chances)
    }

    /// Compares the predictions with the labels of `table`.
    ///
    /// # Errors
    /// As [`predict`](Self::predict), or if a row has no label or one that the model does not know.
    pub fn score(&self, table: &Table) -> Result<Confusion, Error> {
        Ok(Confusion::new(&table.packed, &self.predict(table)?, &self.classes.positives(table)?))
    }

    /// The rules as a monotone formula over one bit column for each different condition.
    fn over_conditions<'a>(
        &self,
        rules: impl Iterator<Item = &'a Rule> + Clone,
        table: &Table,
    ) -> Result<(Dnf, Columns), Error> {
        let positions = self.positions_in(columns_of(rules.clone()), table)?;
        let (mut conditions, mut known) = (Vec::new(), HashMap::<usize, Vec<usize>>::new());
        let mut var_of = |condition: &Condition| {
            let condition = Condition { column: positions[&condition.column], ..condition.clone() };
            let vars = known.entry(condition.column).or_default();
            vars.iter().copied().find(|&var| conditions[var] == condition).unwrap_or_else(|| {
                vars.push(conditions.len());
                conditions.push(condition);
                conditions.len() - 1
            })
        };
        let terms = rules.map(|rule| Term::of(rule.conditions.iter().map(&mut var_of)));
        let terms = terms.collect();
        Ok((Dnf::new(conditions.len(), terms)?, table.covers(&conditions)?))
    }

    /// Where `table` has each of the `used` columns.
    fn positions_in(
        &self,
        used: Vec<usize>,
        table: &Table,
    ) -> Result<HashMap<usize, usize>, Error> {
        let used = used.into_iter();
        if !(self.is_named && table.is_named()) {
            let (expected, found) = (self.columns.len(), table.names().len());
            let positions = used.map(|column| (column, column)).collect();
            return if found == expected {
                Ok(positions)
            } else {
                Err(Error::ColumnCount { expected, found })
            };
        }
        let by_name: HashMap<_, _> = zip(table.names(), 0..).collect();
        // Files lose the padding and line breaks of names, and data frames keep them.
        let letters = |name: &str| {
            String::from_iter(name.chars().filter(|c| !c.is_whitespace() && !c.is_control()))
        };
        let by_letters = LazyCell::new(|| {
            zip(table.names(), 0..).map(|(name, at)| (letters(name), at)).into_group_map()
        });
        let find = |column: usize| {
            let name = &self.columns[column].name;
            by_name
                .get(name)
                .or_else(|| by_letters.get(&letters(name))?.iter().exactly_one().ok())
                .map(|&at| (column, at))
                .ok_or_else(|| Error::MissingColumn(name.clone()))
        };
        used.map(find).collect()
    }
}

fn columns_of<'a>(rules: impl Iterator<Item = &'a Rule>) -> Vec<usize> {
    let conditions = rules.flat_map(|rule| &rule.conditions);
    conditions.map(|condition| condition.column).sorted_unstable().dedup().collect()
}
