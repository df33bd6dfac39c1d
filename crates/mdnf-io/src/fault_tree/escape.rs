//! Names as identifiers. Any other character is `_xHHHH_`, by its code, as in SQL/XML (ISO 9075-14).

use std::fmt::Write;

const EMPTY: &str = "_x_";

/// Only ASCII letters, digits, `_` and `-`, with neither a digit first nor a `-` first, last or after another.
pub(super) fn escape(name: &str) -> String {
    let mut escaped = String::new();
    for (at, letter) in name.char_indices() {
        let is_plain = match letter {
            '_' => !name[at + 1..].starts_with('x'),
            '-' => at > 0 && at + 1 < name.len() && !escaped.ends_with('-'),
            _ => letter.is_ascii_alphabetic() || at > 0 && letter.is_ascii_digit(),
        };
        match is_plain {
            true => escaped.push(letter),
            false => write!(escaped, "_x{:04X}_", u32::from(letter)).expect("a string has room"),
        }
    }
    if name.is_empty() { EMPTY.into() } else { escaped }
}

pub(super) fn unescape(escaped: &str) -> String {
    let (mut name, mut rest) = (String::new(), if escaped == EMPTY { "" } else { escaped });
    while let Some((before, after)) = rest.split_once("_x") {
        let coded = after.split_once('_').and_then(|(digits, after)| {
            let is_code = (4..=6).contains(&digits.len())
                && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
            Some((
                char::from_u32(u32::from_str_radix(digits, 16).ok().filter(|_| is_code)?)?,
                after,
            ))
        });
        name.push_str(before);
        match coded {
            Some((letter, _)) => name.push(letter),
            None => name.push_str("_x"),
        }
        rest = coded.map_or(after, |coded| coded.1);
    }
    name + rest
}
