//! How a model wants its columns read.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::word;
use crate::{Form, Kind, Model, Spelling, Test, Value};

/// What a model knows of one column.
#[derive(Clone, Debug)]
pub struct Expected {
    /// `None` if any type will do.
    pub(super) kind: Option<Kind>,
    pub(super) form: Form,
    pub(super) spelling: Option<Spelling>,
    /// Each word that the model knows, under itself and under its [key](word::key).
    words: FxHashMap<String, String>,
    /// Whether a date counts as its seconds, since an early model did not record which it had.
    pub(super) takes_dates: bool,
    /// Whether a column of numbers is tested as a flag, and so may hold words for states.
    pub(super) takes_states: bool,
}

/// What a model knows of the columns that it reads.
#[derive(Clone, Debug)]
pub struct Expectations {
    /// By position in the model.
    pub columns: BTreeMap<usize, Expected>,
    /// The labels.
    pub labels: Expected,
}

impl Expected {
    fn new<'a>(kind: Option<Kind>, form: Form, tested: impl Iterator<Item = &'a String>) -> Self {
        let known = Vec::from_iter(tested.cloned().chain(form.words.iter().flatten().cloned()));
        let by_key = known.iter().map(|own| (word::key(word::plain(own)).into(), own.clone()));
        let words = by_key.chain(known.iter().map(|own| (own.clone(), own.clone()))).collect();
        Self { kind, form, spelling: None, words, takes_dates: false, takes_states: false }
    }

    /// Whether a column of bare zeros and ones can be taken as it is.
    pub fn takes_bits(&self) -> bool {
        let is_bit = |text: &String| word::flag(word::plain(text)).is_some();
        let is_itself =
            |(digit, bit)| word::spelled_flag(digit, self.spelling.as_ref()) == Some(bit);
        matches!(self.kind, None | Some(Kind::Flag | Kind::Number))
            && [("0", false), ("1", true)].into_iter().all(is_itself)
            && !self.form.missing.iter().any(is_bit)
    }

    /// The word of the model's that `cell` spells.
    pub(super) fn word(&self, cell: &str) -> Option<&str> {
        let by_key = || self.words.get(&*word::key(word::plain(cell)));
        self.words.get(cell).or_else(by_key).map(String::as_str)
    }

    /// The first word of the model's that `is_like` some other.
    pub(super) fn word_like(&self, is_like: impl Fn(&str) -> bool) -> Option<&str> {
        self.words.values().map(String::as_str).filter(|word| is_like(word)).min()
    }
}

impl Model {
    /// How to read the columns that decide labels or probabilities.
    pub fn expectations(&self) -> Expectations {
        let mut tests = BTreeMap::<usize, Vec<&Test>>::new();
        for condition in self.all_conditions() {
            tests.entry(condition.column).or_default().push(&condition.test);
        }
        let expect = |(column, tests): (usize, Vec<&Test>)| {
            let heading = &self.columns[column];
            let implied = tests.iter().find_map(|test| match test {
                Test::Missing | Test::Present => None,
                Test::Is(Value::Word(_)) | Test::IsNot(Value::Word(_)) => Some(Kind::Word),
                // Digits that were only 0 and 1 in learning may be counts.
                Test::Flag(_) if heading.spelling.is_some() || !self.knows_labels() => {
                    Some(Kind::Flag)
                }
                _ => Some(Kind::Number),
            });
            let tested = tests.iter().filter_map(|test| match test {
                Test::Is(Value::Word(word)) | Test::IsNot(Value::Word(word)) => Some(word),
                _ => None,
            });
            let form = heading.form.as_deref().cloned().unwrap_or(Form::of(Kind::Word));
            let takes_states = tests.iter().any(|test| matches!(test, Test::Flag(_)));
            let expected = Expected {
                spelling: heading.spelling.clone(),
                takes_dates: heading.form.is_none() && !takes_states,
                takes_states,
                ..Expected::new(heading.kind().or(implied), form, tested)
            };
            (column, expected)
        };
        let labels = self.classes.others.iter().chain([&self.classes.positive]);
        Expectations {
            columns: tests.into_iter().map(expect).collect(),
            labels: Expected::new(
                None,
                Form::of(Kind::Word),
                labels.filter(|_| self.knows_labels()),
            ),
        }
    }
}
