use std::borrow::Cow;

use itertools::Itertools;
use mdnf_table::cell::{is_numeral, moment, spelled_flag};
use mdnf_table::{Condition, Form, Heading, Kind, Test, Value, flag};

use super::Dialect;

/// A column of a database, which holds either the typed cells or the text that learning read.
pub(super) struct Column<'a> {
    heading: &'a Heading,
    form: Cow<'a, Form>,
    dialect: Dialect,
    name: String,
}

impl<'a> Column<'a> {
    pub(super) fn new(heading: &'a Heading, dialect: Dialect) -> Self {
        let unknown =
            || Form::of(if heading.spelling.is_some() { Kind::Flag } else { Kind::Number });
        let form = heading.form.as_deref().map_or_else(|| Cow::Owned(unknown()), Cow::Borrowed);
        let name = dialect.name(form.source_name.as_ref().unwrap_or(&heading.name));
        Self { heading, form, dialect, name }
    }

    pub(super) fn predicate(&self, condition: &Condition) -> String {
        let (value, bound) = (self.value(), |number: &f64| self.bound(*number));
        let test = match &condition.test {
            Test::Flag(true) if self.form.kind == Kind::Number => format!("{value} >= 1"),
            Test::Flag(false) if self.form.kind == Kind::Number => format!("{value} < 1"),
            &Test::Flag(bit) => self.is_state(bit),
            Test::Is(Value::Word(word)) => self.is_word(word, true),
            Test::IsNot(Value::Word(word)) => self.is_word(word, false),
            Test::Is(Value::Number(number)) => format!("{value} = {}", bound(number)),
            Test::IsNot(Value::Number(number)) => format!("{value} <> {}", bound(number)),
            Test::AtLeast(low) => format!("{value} >= {}", bound(low)),
            Test::Below(high) => format!("{value} < {}", bound(high)),
            Test::Between(low, high) => {
                format!("{value} >= {} AND {value} < {}", bound(low), bound(high))
            }
            Test::Missing => format!("{value} IS NULL"),
            Test::Present => format!("{value} IS NOT NULL"),
        };
        if condition.or_missing { format!("({test} OR {value} IS NULL)") } else { test }
    }

    /// The cell in its type, or NULL if it is missing.
    fn value(&self) -> String {
        let (dialect, name) = (self.dialect, &self.name);
        self.unless_missing(match self.form.kind {
            Kind::Number => self.number(),
            Kind::Flag => {
                return format!(
                    "CASE WHEN {} THEN 1 WHEN {} THEN 0 END",
                    self.is_state(true),
                    self.is_state(false)
                );
            }
            Kind::Word => name.clone(),
            Kind::Date(_) => dialect.date(name, self.form.is_zoned),
            Kind::Time => dialect.time(name),
        })
    }

    fn number(&self) -> String {
        let (dialect, Form { marks, has_decimal_comma, .. }) = (self.dialect, &*self.form);
        let marks =
            marks.chars().map(|mark| (mark, if matches!(mark, '(' | '−') { "-" } else { "" }));
        let changes = marks.chain(has_decimal_comma.then_some((',', "."))).collect_vec();
        let replace = |text, (mark, with): &(char, &str)| {
            format!("REPLACE({text}, {}, '{with}')", dialect.string(&mark.to_string()))
        };
        let is_text = self.missing_texts().next().is_some()
            || dialect == Dialect::Sqlite && self.heading.form.is_some();
        let text = || changes.iter().fold(dialect.text(&self.name), replace);
        let number = match changes[..] {
            _ if self.form.is_open => dialect.number_or_null(&text()),
            [] if is_text => dialect.number(&self.name),
            [] => self.name.clone(),
            _ => dialect.number(&text()),
        };
        let sentinels = self.form.missing.iter().filter_map(|text| sentinel(text));
        sentinels.fold(number, |number, sentinel| {
            format!("NULLIF({number}, {})", Value::Number(sentinel))
        })
    }

    /// The texts of missing cells that an import may have kept. An empty one is NULL in a column
    /// of another type than text, except in SQLite.
    fn missing_texts(&self) -> impl Iterator<Item = &String> {
        self.form.missing.iter().filter(|&text| {
            let is_word = self.form.words.as_ref().is_some_and(|words| words.contains(text));
            let is_number = self.form.kind == Kind::Number && sentinel(text).is_some();
            !is_word
                && !is_number
                && (!text.is_empty()
                    || self.dialect == Dialect::Sqlite
                    || self.form.kind == Kind::Word
                    || self.form.is_padded)
        })
    }

    fn unless_missing(&self, value: String) -> String {
        let texts = self.missing_texts().map(|text| self.dialect.string(text)).join(", ");
        if texts.is_empty() {
            return value;
        }
        format!(
            "CASE WHEN {} NOT IN ({texts}) THEN {value} END",
            self.dialect.exact(&self.dialect.text(&self.name))
        )
    }

    fn bound(&self, number: f64) -> String {
        let (dialect, is_zoned) = (self.dialect, self.form.is_zoned);
        match (moment(number, self.form.kind), self.form.kind) {
            (None, _) => Value::Number(number).to_string(),
            (Some(time), Kind::Time) => dialect.time(&format!("'{time}'")),
            (Some(date), _) if is_zoned && dialect != Dialect::Mysql => {
                let time = if date.contains(' ') { "" } else { " 00:00:00" };
                dialect.date(&format!("'{date}{time}+00:00'"), true)
            }
            (Some(date), _) => dialect.date(&format!("'{date}'"), false),
        }
    }

    /// A flag may be a boolean, a number or a word, and databases convert between those differently.
    fn is_state(&self, bit: bool) -> String {
        let spelling = self.heading.spelling.as_ref();
        let (dialect, text) = (self.dialect, self.dialect.text(&self.name));
        // Databases differ in which other letters have a lower case, and two states may differ only in it.
        let keeps_case = spelling.is_some_and(|[zero, one]| {
            !(zero.is_ascii() && one.is_ascii()) || zero.eq_ignore_ascii_case(one)
        });
        let own = spelling
            .into_iter()
            .flatten()
            .map(|word| if keeps_case { word.clone() } else { word.to_ascii_lowercase() });
        let words = own.chain(["0", "1", "false", "true", "no", "yes"].map(String::from));
        let words = words
            .flat_map(|word| [is_numeral(&word).then(|| format!("{word}.0")), Some(word)])
            .flatten();
        let words = words.filter(|word| spelled_flag(word, spelling) == Some(bit)).sorted().dedup();
        let cell = if keeps_case { dialect.exact(&text) } else { format!("LOWER({text})") };
        format!("{cell} IN ({})", words.map(|word| dialect.string(&word)).format(", "))
    }

    fn is_word(&self, word: &str, is_equal: bool) -> String {
        let (dialect, name) = (self.dialect, &self.name);
        let (cell, words) = if flag(word).is_some() && !is_numeral(word) {
            (format!("LOWER({})", dialect.text(name)), vec![word.to_ascii_lowercase()])
        } else if is_numeral(word) {
            (dialect.text(name), vec![word.into(), format!("{word}.0")])
        } else {
            (
                if self.form.is_padded { format!("TRIM({name})") } else { name.clone() },
                vec![word.into()],
            )
        };
        let cell =
            if is_equal { dialect.exact(&cell) } else { self.unless_missing(dialect.exact(&cell)) };
        let list = words.iter().map(|word| dialect.string(word)).join(", ");
        match (words.len(), is_equal) {
            (1, true) => format!("{cell} = {list}"),
            (1, false) => format!("{cell} <> {list}"),
            (_, true) => format!("{cell} IN ({list})"),
            (_, false) => format!("{cell} NOT IN ({list})"),
        }
    }
}

/// The number that a text for missing cells spells, such as -999.
fn sentinel(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}
