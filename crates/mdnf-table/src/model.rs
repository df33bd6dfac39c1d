use std::cell::LazyCell;
use std::collections::HashMap;
use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{BitColumn, Columns, Dnf, Literal, SignedDnf, Term, Var};

use crate::condition::Distinct;
use crate::{Classes, Condition, Confusion, Error, Gates, Heading, Table, Test};

/// Rules, or a tree of gates, in the user's own names, which predict on raw rows.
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
    /// The chance of a row that meets no rule of either kind. It is at most one half, unless there are `gates`.
    pub baseline: f64,
    /// The training examples for which none of `rules` holds.
    pub otherwise: Evidence,
    /// For a model that is a tree. It then has no rules of either kind.
    pub gates: Option<Gates>,
    /// The known probabilities of the events of its [tree](Self::to_tree).
    pub event_probabilities: Vec<(Condition, f64)>,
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
        Self { conditions, evidence, rate: evidence.as_rate(), is_weak: false }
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

    /// The [`probability`](Self::probability), kept above one half.
    pub fn as_rate(&self) -> f64 {
        self.probability().max(0.5 + MARGIN)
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
            gates: None,
            event_probabilities: Vec::new(),
        }
    }

    /// Whether `classes` come from a table. A bare formula does not say what it describes.
    pub fn knows_labels(&self) -> bool {
        !self.classes.target.is_empty()
    }

    /// The number of rules, or of gates that have inputs.
    pub fn parts(&self) -> usize {
        let of_tree = |gates: &Gates| {
            gates.tree.gates().iter().filter(|gate| !gate.inputs.is_empty()).count()
        };
        self.gates.as_ref().map_or(self.rules.len(), of_tree)
    }

    /// The number of conditions in all rules, or of inputs of all gates.
    pub fn conditions(&self) -> usize {
        self.gates
            .as_ref()
            .map_or_else(|| self.deciding_conditions().count(), |gates| gates.tree.inputs().count())
    }

    /// Whether every row is positive, if all rows get one label.
    pub fn as_constant(&self) -> Option<bool> {
        let always = self.rules.iter().any(|rule| rule.conditions.is_empty());
        let of_rules = (always || self.rules.is_empty()).then_some(always);
        self.gates.as_ref().map_or(of_rules, |gates| {
            let is_one_sided = (gates.rate > 0.5) == (self.baseline > 0.5);
            if is_one_sided { Some(gates.rate > 0.5) } else { gates.tree.as_constant() }
        })
    }

    /// Each condition of `rule`, in words.
    pub fn describe(&self, rule: &Rule) -> Vec<String> {
        rule.conditions.iter().map(|condition| self.describe_condition(condition)).collect()
    }

    /// One condition, in words.
    pub fn describe_condition(&self, condition: &Condition) -> String {
        condition.describe_on(&self.columns[condition.column])
    }

    /// The positions of the columns that decide the label, in order.
    pub fn used_columns(&self) -> Vec<usize> {
        columns_of(self.deciding_conditions())
    }

    /// The positions of the columns that decide the [probabilities](Self::probabilities), in order.
    pub fn rated_columns(&self) -> Vec<usize> {
        columns_of(self.all_conditions())
    }

    pub(crate) fn deciding_conditions(&self) -> impl Iterator<Item = &Condition> {
        let of_rules = self.rules.iter().flat_map(|rule| &rule.conditions);
        of_rules.chain(self.gates.iter().flat_map(|gates| &gates.conditions))
    }

    pub(crate) fn all_conditions(&self) -> impl Iterator<Item = &Condition> {
        self.deciding_conditions().chain(self.other_rules.iter().flat_map(|rule| &rule.conditions))
    }

    /// Drops the types and words of the columns that no rule reads.
    #[must_use]
    pub fn trimmed(mut self) -> Self {
        let read = self.rated_columns();
        let unread = zip(&mut self.columns, 0..).filter(|(_, at)| read.binary_search(at).is_err());
        unread.for_each(|(column, _)| column.form = None);
        self
    }

    fn all_rules(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.rules.iter().chain(&self.other_rules)
    }

    /// The rows of `table` that are predicted positive.
    ///
    /// # Errors
    /// If the table lacks a column that a rule reads, or a cell is of the wrong kind for its test.
    pub fn predict(&self, table: &Table) -> Result<BitColumn, Error> {
        if let Some(gates) = &self.gates {
            let holds = self.top_event(gates, table)?;
            return Ok(self
                .as_constant()
                .map_or(holds, |label| (0..table.rows()).map(|_| label).collect()));
        }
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
        if let Some(gates) = &self.gates {
            return Ok(self
                .top_event(gates, table)?
                .iter()
                .map(|holds| if holds { gates.rate } else { self.baseline })
                .collect());
        }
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
        rules: impl Iterator<Item = &'a Rule>,
        table: &Table,
    ) -> Result<(Dnf, Columns), Error> {
        let mut conditions = Distinct::default();
        let terms = rules
            .map(|rule| rule.conditions.iter().map(|at| conditions.insert(at)).collect::<Term>());
        let terms = terms.collect();
        Ok((Dnf::new(conditions.list.len(), terms)?, self.covers(&conditions.list, table)?))
    }

    /// One bit column for each of `conditions`, which are on the model's columns.
    pub(crate) fn covers(&self, conditions: &[Condition], table: &Table) -> Result<Columns, Error> {
        table.covers(&self.placed(conditions, table)?)
    }

    /// The same conditions on the columns of `table`.
    pub(crate) fn placed(
        &self,
        conditions: &[Condition],
        table: &Table,
    ) -> Result<Vec<Condition>, Error> {
        let positions = self.positions_in(columns_of(conditions.iter()), table)?;
        Ok(conditions
            .iter()
            .map(|at| Condition { column: positions[&at.column], ..at.clone() })
            .collect())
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

fn columns_of<'a>(conditions: impl Iterator<Item = &'a Condition>) -> Vec<usize> {
    conditions.map(|condition| condition.column).sorted_unstable().dedup().collect()
}
