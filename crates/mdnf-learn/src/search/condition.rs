//! The literals of rules, and the columns that they test.

use mdnf_core::{Attribute, Cube, Literal, Numbers, Var, mix};

use super::config::CONFIG;

/// An AND of conditions.
pub(crate) type Conjunction = Cube<Condition>;

/// A literal of the sample, or one whose threshold has been moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Condition {
    /// If the threshold has been moved, the variable is the first of its attribute.
    pub(crate) literal: Literal,
    threshold_bits: u64,
}

/// A NaN, which no threshold is.
const UNMOVED: u64 = u64::MAX;

impl Condition {
    /// The test of `attribute` at `threshold`.
    pub(crate) fn at(attribute: &Attribute, threshold: f64, negated: bool) -> Self {
        let offered = attribute.thresholds.iter().position(|&other| other == threshold);
        let var = Var::new(attribute.vars.start + offered.unwrap_or(0));
        let threshold_bits = if offered.is_some() { UNMOVED } else { threshold.to_bits() };
        Self { literal: Literal { var, negated }, threshold_bits }
    }

    /// The threshold, if it has been moved.
    pub(crate) fn moved(self) -> Option<f64> {
        (self.threshold_bits != UNMOVED).then(|| f64::from_bits(self.threshold_bits))
    }

    /// A hash. That of a set is the XOR of its members', so a member is cheap to take out.
    pub(crate) fn key(self) -> u64 {
        mix(self.threshold_bits ^ mix(self.literal.code().index() as u64))
    }
}

impl From<Literal> for Condition {
    fn from(literal: Literal) -> Self {
        Self { literal, threshold_bits: UNMOVED }
    }
}

/// The XOR of the [keys](Condition::key) of a set.
pub(crate) fn key_of(set: &[impl Into<Condition> + Copy]) -> u64 {
    set.iter().fold(0, |key, &member| key ^ member.into().key())
}

/// What rules may say.
pub(crate) struct Language<'a> {
    pub(crate) attributes: &'a [Attribute<'a>],
    /// Each variable's column: its place among the attributes or, past them, one of its own.
    column_of: Vec<u32>,
    pub(crate) columns: usize,
    /// The columns that were screened out by their labels. They were choices too.
    pub(crate) screened_out: usize,
    pub(crate) signed: bool,
    pub(crate) max_width: usize,
}

impl<'a> Language<'a> {
    pub(crate) fn new(
        vars: usize,
        attributes: &'a [Attribute],
        signed: bool,
        max_width: usize,
    ) -> Self {
        let (mut column_of, mut columns) = (vec![u32::MAX; vars], attributes.len());
        for (column, attribute) in attributes.iter().enumerate() {
            column_of[attribute.vars.clone()].fill(column as u32);
        }
        for column in column_of.iter_mut().filter(|column| **column == u32::MAX) {
            (*column, columns) = (columns as u32, columns + 1);
        }
        Self { attributes, column_of, columns, screened_out: 0, signed, max_width }
    }

    pub(crate) fn vars(&self) -> usize {
        self.column_of.len()
    }

    pub(crate) fn column(&self, var: Var) -> usize {
        self.column_of[var.index()] as usize
    }

    /// `None` for a variable that is a column of its own.
    pub(crate) fn attribute(&self, var: Var) -> Option<&'a Attribute<'a>> {
        self.attributes.get(self.column(var))
    }

    /// The cells of the column that `var` tests, if they are numbers.
    pub(crate) fn numbers(&self, var: Var) -> Option<Numbers<'a>> {
        self.attribute(var)?.numbers
    }

    /// The nats that it takes to name `var`, once its column is named.
    pub(crate) fn log_tests(&self, var: Var) -> f64 {
        let Some(attribute) = self.attribute(var) else { return 0.0 };
        let thresholds = attribute.thresholds.len() as f64;
        let choices = thresholds.min(CONFIG.distinct_thresholds);
        libm::log(attribute.vars.len() as f64 - thresholds + choices)
    }

    /// The threshold of a condition on numbers.
    pub(crate) fn threshold(&self, condition: Condition) -> Option<f64> {
        let (var, attribute) = (condition.literal.var, self.attribute(condition.literal.var)?);
        condition.moved().or(attribute.thresholds.get(var.index() - attribute.vars.start).copied())
    }

    /// Whether `wider` holds on every row, seen or not, on which `narrower` does.
    pub(crate) fn absorbs(&self, wider: &Conjunction, narrower: &Conjunction) -> bool {
        let implies = |tight: Condition, loose: Condition| {
            let (var, negated) = (tight.literal.var, tight.literal.negated);
            tight == loose
                || (self.column(var), negated)
                    == (self.column(loose.literal.var), loose.literal.negated)
                    && self
                        .threshold(tight)
                        .zip(self.threshold(loose))
                        .is_some_and(|(tight, loose)| (tight < loose) == negated)
        };
        wider
            .literals()
            .iter()
            .all(|&loose| narrower.literals().iter().any(|&tight| implies(tight, loose)))
    }
}
