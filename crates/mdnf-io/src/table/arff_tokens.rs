use std::borrow::Cow;

use crate::ErrorKind;

/// A piece of an ARFF line.
#[derive(Debug, PartialEq)]
pub(super) enum Token<'a> {
    Word(Cow<'a, str>),
    /// A `?`, or KEEL's `<null>`, that is not in quotes.
    Missing,
    Open,
    Close,
}

/// The tokens of a line. As in Weka, commas and blanks only separate, and `%` starts a comment.
pub(super) fn tokens(line: &[u8]) -> Result<Vec<Token<'_>>, ErrorKind> {
    let is_gap = |c: char| c == ',' || c <= ' ';
    let mut rest = match str::from_utf8(line) {
        _ if line.trim_ascii_start().starts_with(b"%") => "",
        text => text.map_err(|_| ErrorKind::NotUtf8)?,
    };
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start_matches(is_gap);
        let token;
        (token, rest) = match rest.chars().next() {
            None | Some('%') => return Ok(tokens),
            Some('{') => (Token::Open, &rest[1..]),
            Some('}') => (Token::Close, &rest[1..]),
            Some(quote @ ('\'' | '"')) => quoted(&rest[1..], quote)?,
            Some(_) => {
                let end = rest.find(|c| is_gap(c) || matches!(c, '{' | '}' | '%'));
                match rest.split_at(end.unwrap_or(rest.len())) {
                    ("?" | "<null>", after) => (Token::Missing, after),
                    (word, after) => (Token::Word(word.into()), after),
                }
            }
        };
        tokens.push(token);
    }
}

/// The word before the closing quote, and the text after it.
fn quoted(text: &str, quote: char) -> Result<(Token<'_>, &str), ErrorKind> {
    let (mut word, mut rest) = (Cow::Borrowed(""), text);
    loop {
        let (plain, after) =
            rest.split_at(rest.find([quote, '\\']).ok_or(ErrorKind::UnclosedQuote)?);
        word += plain;
        let mut after = after.chars();
        if after.next() == Some(quote) {
            return Ok((Token::Word(word), after.as_str()));
        }
        word.to_mut().push(match after.next().ok_or(ErrorKind::UnclosedQuote)? {
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        });
        rest = after.as_str();
    }
}
