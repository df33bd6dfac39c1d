//! Words that mean more than themselves.

use crate::Spelling;

/// The words for 0 and for 1 that go together. The first of each is the usual one.
const STATES: [[&[&str]; 2]; 7] = [
    [&["no", "false", "0"], &["yes", "true", "1"]],
    [
        &["ok", "okay", "pass", "passed", "working", "up", "normal", "healthy"],
        &["failed", "fail", "failure", "fault", "faulty", "down", "broken", "error"],
    ],
    [&["off"], &["on"]],
    [&["absent"], &["present"]],
    [&["inactive"], &["active"]],
    [&["n"], &["y"]],
    [&["f"], &["t"]],
];

/// Whether a cell is one of `words`, in any case.
fn spells(cell: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether a cell says that its value is unknown.
pub fn is_missing(cell: &[u8]) -> bool {
    spells(cell, &["", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "\\N"])
}

/// Whether a cell says so among numbers or dates, though among words it would be a word.
pub(super) fn is_gap(cell: &[u8]) -> bool {
    spells(cell, &["-", "--", ".", "none", "n.a.", "missing", "NaT"])
        || spells(cell, &["#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"])
}

/// The value of `0`, `1`, `no`, `yes`, `false` or `true`, in any case.
pub fn flag(text: &str) -> Option<bool> {
    side(&STATES[0], text)
}

/// The value of any word for a state, such as `ok` or `failed`.
pub(super) fn state(text: &str) -> Option<bool> {
    STATES.iter().find_map(|states| side(states, text))
}

fn side(states: &[&[&str]; 2], text: &str) -> Option<bool> {
    states.iter().position(|words| spells(text.as_bytes(), words)).map(|side| side == 1)
}

/// How a column of these `words` spells 0 and 1, if they are states that go together.
pub(super) fn spelling<'a>(words: impl Iterator<Item = &'a str> + Clone) -> Option<Spelling> {
    let first = words.clone().next()?;
    let states = STATES.iter().find(|states| side(states, first).is_some())?;
    let mut found = [None::<&str>; 2];
    for word in words {
        let earlier = found[usize::from(side(states, word)?)].get_or_insert(word);
        // "failed" and "broken" may be two states, but "yes" and "1" are one.
        (earlier.eq_ignore_ascii_case(word) || flag(word).is_some()).then_some(())?;
    }
    let place = states
        .iter()
        .find_map(|words| words.iter().position(|own| own.eq_ignore_ascii_case(first)));
    let place = place.filter(|_| flag(first).is_some()).unwrap_or(0);
    Some([0, 1].map(|bit| found[bit].unwrap_or(states[bit][place]).into()))
}

/// Whether `word` is a whole number in plain digits.
pub fn is_numeral(word: &str) -> bool {
    let digits = word.strip_prefix('-').unwrap_or(word);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// The word that a cell stands for: without padding, or the `.0` that a gap in its column gives it.
pub(super) fn plain(cell: &str) -> &str {
    let word = cell.trim_ascii();
    word.strip_suffix(".0").filter(|whole| is_numeral(whole)).unwrap_or(word)
}

/// What all spellings of a [plain] word share. "Yes" and "YES" are one, also beside "maybe".
pub(super) fn key(word: &str) -> std::borrow::Cow<'_, str> {
    if flag(word).is_some() { word.to_ascii_lowercase().into() } else { word.into() }
}

/// The value of `cell` in a column of flags that has this `spelling`, or any.
pub fn spelled_flag(cell: &str, spelling: Option<&Spelling>) -> Option<bool> {
    let word = plain(cell);
    let Some(spelling) = spelling else { return state(word) };
    let side = |is_same: fn(&str, &str) -> bool| spelling.iter().position(|own| is_same(own, word));
    side(str::eq).or(side(str::eq_ignore_ascii_case)).map(|side| side == 1).or(flag(word))
}
