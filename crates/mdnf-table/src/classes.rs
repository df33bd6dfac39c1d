use std::iter::zip;

use itertools::Itertools;
use mdnf_core::BitColumn;

use crate::column::pack;
use crate::condition::Cell;
use crate::{Categories, Error, Table};

/// Pairs of words whose second names the positive class. 0 and 1 count in any spelling.
const CONVENTIONS: [[&str; 2]; 8] = [
    ["0", "1"],
    ["no", "yes"],
    ["false", "true"],
    ["n", "y"],
    ["f", "t"],
    ["negative", "positive"],
    ["neg", "pos"],
    ["-", "+"],
];

/// The label that a formula describes, and the others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classes {
    /// The name of the column of labels.
    pub target: String,
    /// The label of a row for which some rule holds.
    pub positive: String,
    /// Every other label.
    pub others: Vec<String>,
}

impl Classes {
    /// The labels 0 and 1.
    pub fn bits(target: impl Into<String>) -> Self {
        Self { target: target.into(), positive: "1".into(), others: vec!["0".into()] }
    }

    /// The classes that a formula for `table` may describe.
    ///
    /// There is one choice if `positive` is given, or the labels say which is positive (1, true,
    /// yes and the like). Otherwise there are two, the rarer label first.
    ///
    /// # Errors
    /// If the table has no labels, a row has none, `positive` is not among them, or there are more
    /// than two and `positive` is not given.
    pub fn choices(table: &Table, positive: Option<&str>) -> Result<Vec<Self>, Error> {
        let (target, labels) = (table.target().ok_or(Error::NoTarget)?, Labels::of(table)?);
        let mut classes: Vec<(&str, u64)> = Vec::new();
        // Sorted, so that spellings of one number meet, and messages list labels in order.
        let by_value = |a: &(&str, u64), b: &(&str, u64)| {
            let [x, y] = [a.0, b.0].map(|label| Cell::Word(label).number().unwrap_or(f64::NAN));
            x.total_cmp(&y).then(a.0.cmp(b.0))
        };
        for (label, examples) in
            labels.totals(&!&BitColumn::zeros(table.rows())).into_iter().sorted_by(by_value)
        {
            match classes.last_mut().filter(|last| same(last.0, label)) {
                Some(last) => last.1 += examples,
                None => classes.push((label, examples)),
            }
        }
        let describing = |positive: &str| {
            let mut others =
                classes.iter().map(|class| class.0).filter(|&l| l != positive).collect_vec();
            if others.is_empty() {
                others.extend(opposite(positive));
            }
            let others = others.into_iter().map_into().collect();
            Self { target: target.into(), positive: positive.into(), others }
        };
        let listed = || classes.iter().map(|class| class.0.into()).collect();
        if let Some(wanted) = positive {
            let labels = || classes.iter().map(|class| class.0);
            let found = labels().find(|label| same(label, wanted));
            let found = found.or_else(|| labels().find(|label| label.eq_ignore_ascii_case(wanted)));
            let unknown = || Error::NoSuchClass {
                target: target.into(),
                wanted: wanted.into(),
                labels: listed(),
            };
            return Ok(vec![describing(found.ok_or_else(unknown)?)]);
        }
        let in_play = classes.iter().filter(|class| class.1 > 0 || classes.len() <= 2);
        match in_play.sorted_by_key(|class| class.1).map(|class| class.0).collect_vec()[..] {
            [] => Ok(vec![Self::bits(target)]),
            [only] => Ok(vec![describing(
                opposite(only).filter(|&other| is_positive(other, only)).unwrap_or(only),
            )]),
            [a, b] if is_positive(a, b) => Ok(vec![describing(a)]),
            [a, b] if is_positive(b, a) => Ok(vec![describing(b)]),
            [rarer, other] => Ok(vec![describing(rarer), describing(other)]),
            _ => Err(Error::ManyClasses { target: target.into(), labels: listed() }),
        }
    }

    /// What to call a row for which no rule holds: the other label, or else `not` the positive one.
    pub fn negative(&self) -> String {
        match &self.others[..] {
            [only] => only.clone(),
            _ => format!("not {}", self.positive),
        }
    }

    /// The rows of `table` that have the positive label.
    ///
    /// # Errors
    /// If the table has no labels, or a row has none or one that is not of these classes.
    pub fn positives(&self, table: &Table) -> Result<BitColumn, Error> {
        let labels = Labels::of(table)?;
        let class_of = |label: &&str| {
            let is_other = || self.others.iter().any(|other| same(other, label));
            let is_positive = same(&self.positive, label);
            (is_positive || is_other()).then_some(is_positive)
        };
        let classes = labels.names.iter().map(class_of).collect_vec();
        let unknown = |row| Error::UnknownLabel {
            row,
            found: labels.names[labels.code(row)].into(),
            labels: self.others.iter().chain([&self.positive]).cloned().collect(),
        };
        if labels.codes.is_none() && classes == [Some(false), Some(true)] {
            return Ok(table.packed.labels().clone());
        }
        (0..table.rows()).map(|row| classes[labels.code(row)].ok_or_else(|| unknown(row))).collect()
    }
}

impl Table {
    /// The rows that have a label, if some have none.
    pub fn labelled_rows(&self) -> Option<BitColumn> {
        let codes = self.target.as_ref()?.apart.as_ref()?.codes();
        codes
            .contains(&Categories::MISSING)
            .then(|| pack(codes, |code| code != Categories::MISSING))
    }

    /// Each label, with its examples outside and inside `rows`.
    ///
    /// # Errors
    /// If the table has no labels, or a row has none.
    pub fn tally_labels(&self, rows: &BitColumn) -> Result<Vec<(&str, [u64; 2])>, Error> {
        let labels = Labels::of(self)?;
        let both = zip(labels.totals(&!rows), labels.totals(rows));
        Ok(both.map(|((label, outside), (_, inside))| (label, [outside, inside])).collect())
    }
}

/// The target of a table, packed or not.
struct Labels<'a> {
    table: &'a Table,
    names: Vec<&'a str>,
    codes: Option<&'a [u32]>,
}

impl<'a> Labels<'a> {
    fn of(table: &'a Table) -> Result<Self, Error> {
        let target = table.target.as_ref().ok_or(Error::NoTarget)?;
        let Some(words) = &target.apart else {
            let names = target.spelling.as_ref().map_or(vec!["0", "1"], |[no, yes]| vec![no, yes]);
            return Ok(Self { table, names, codes: None });
        };
        let names = words.values().collect_vec();
        match words.codes().iter().position(|&code| code as usize >= names.len()) {
            Some(row) => Err(Error::MissingLabel { row, target: target.name.clone() }),
            None => Ok(Self { table, names, codes: Some(words.codes()) }),
        }
    }

    fn code(&self, row: usize) -> usize {
        self.codes
            .map_or_else(|| self.table.packed.labels().get(row).into(), |codes| codes[row] as usize)
    }

    /// Each label with its number of examples in `rows`.
    fn totals(&self, rows: &BitColumn) -> Vec<(&'a str, u64)> {
        let sample = &self.table.packed;
        let mut totals = self.names.iter().map(|&name| (name, 0)).collect_vec();
        if self.codes.is_some() {
            rows.ones().for_each(|row| totals[self.code(row)].1 += sample.count(row));
        } else {
            totals[1].1 = sample.total_in(&(sample.labels() & rows));
            totals[0].1 = sample.total_in(rows) - totals[1].1;
        }
        totals
    }
}

/// `1`, `+1`, `1.0` and `Yes` are one label.
fn same(first: &str, second: &str) -> bool {
    let number = Cell::Word(first).number();
    first == second || (number.is_some() && number == Cell::Word(second).number())
}

fn is_positive(label: &str, other: &str) -> bool {
    let spells =
        |[no, yes]: &[&str; 2]| label.eq_ignore_ascii_case(yes) && other.eq_ignore_ascii_case(no);
    same(label, "1") || CONVENTIONS.iter().any(spells)
}

fn opposite(label: &str) -> Option<&'static str> {
    CONVENTIONS.iter().find_map(|pair| {
        pair.iter().position(|word| word.eq_ignore_ascii_case(label)).map(|side| pair[1 - side])
    })
}
