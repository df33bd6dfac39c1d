//! Reads the static fault trees of the Galileo format.

use mdnf_table::NamedTree;

use super::definitions::{Definition, Definitions, Formula, Id, Likelihood};
use crate::error::excerpt;
use crate::{Error, ErrorKind};

/// Marks a `prob=0` that stands for no value, since other tools need one.
pub(super) const UNKNOWN: &str = "/* unknown */";

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Quoted(&'a str),
    Unknown,
    End,
}

struct Tokens<'a> {
    rest: &'a str,
    line: u64,
}

impl<'a> Tokens<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        self.line += taken.matches('\n').count() as u64;
        taken
    }

    /// Up to and with the next `end`, which must come.
    fn take_through(&mut self, opening: usize, end: &'static str) -> Result<&'a str, Error> {
        let length = self.rest[opening..]
            .find(end)
            .ok_or_else(|| bad("the end of the file", end).at(self.line))?;
        Ok(&self.take(opening + length + end.len())[opening..opening + length])
    }

    fn next(&mut self) -> Result<Option<Token<'a>>, Error> {
        loop {
            self.take(self.rest.len() - self.rest.trim_start().len());
            return Ok(Some(if self.rest.is_empty() {
                return Ok(None);
            } else if self.rest.starts_with(UNKNOWN) {
                self.take(UNKNOWN.len());
                Token::Unknown
            } else if self.rest.starts_with("//") {
                self.take(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
                continue;
            } else if self.rest.starts_with("/*") {
                self.take_through(2, "*/")?;
                continue;
            } else if self.rest.starts_with('"') {
                Token::Quoted(self.take_through(1, "\"")?)
            } else if self.rest.starts_with(';') {
                self.take(1);
                Token::End
            } else {
                let end =
                    self.rest.find(|c: char| c.is_whitespace() || matches!(c, ';' | '"' | '='));
                Token::Word(self.take(end.unwrap_or(self.rest.len()).max(1)))
            }));
        }
    }
}

fn bad(found: &str, expected: &'static str) -> ErrorKind {
    ErrorKind::BadTreePart { found: found.into(), expected }
}

/// Whether the text opens as this format does, and no other.
pub(crate) fn is_galileo(text: &[u8]) -> bool {
    let start = text.trim_ascii_start();
    let opens_with = |opening: &[u8]| {
        start.get(..opening.len()).is_some_and(|own| own.eq_ignore_ascii_case(opening))
    };
    [&b"toplevel"[..], b"param ", b"//", b"/*"].into_iter().any(opens_with)
        || opens_with(b"\"") && memchr::memmem::find(text, b"toplevel").is_some()
}

pub(crate) fn read_galileo(text: &str) -> Result<NamedTree, Error> {
    let (mut tokens, mut definitions, mut top) =
        (Tokens { rest: text, line: 1 }, Definitions::default(), None);
    while let Some(first) = tokens.next()? {
        let (line, mut statement, mut next) = (tokens.line, Vec::new(), first);
        while next != Token::End {
            statement.push(next);
            next = tokens
                .next()?
                .ok_or_else(|| bad("the end of the file", "a ; to end this statement").at(line))?;
        }
        read_statement(&statement, line, &mut definitions, &mut top)
            .map_err(|kind| kind.at(line))?;
    }
    definitions
        .into_tree(Some(top.ok_or(bad("no top event", "a line such as toplevel \"System\";"))?))
}

fn read_statement(
    tokens: &[Token],
    line: u64,
    definitions: &mut Definitions,
    top: &mut Option<Id>,
) -> Result<(), ErrorKind> {
    let words = Vec::from_iter(tokens.iter().filter_map(|token| match *token {
        Token::Word(text) | Token::Quoted(text) => Some(text),
        Token::Unknown | Token::End => None,
    }));
    let is_keyword =
        |keyword| matches!(tokens[0], Token::Word(word) if word.eq_ignore_ascii_case(keyword));
    let mut refer = |name: &&str| {
        definitions.add(Formula::Reference {
            name: (*name).into(),
            kind: Some("gate or event"),
            line,
        })
    };
    let definition = match words[..] {
        [] => return Ok(()),
        [_, name] if is_keyword("toplevel") => {
            return top
                .replace(refer(&name))
                .map_or(Ok(()), |_| Err(ErrorKind::DefinedTwice("toplevel".into())));
        }
        _ if is_keyword("toplevel") => {
            return Err(bad(
                &format!("{:?}", excerpt(words.join(" "))),
                "toplevel, one name and a ;",
            ));
        }
        _ if is_keyword("param") => return Err(ErrorKind::Unsupported("param".into())),
        [_] => Definition::Event(Likelihood::Unknown),
        [_, kind, ref inputs @ ..]
            if !tokens.contains(&Token::Word("=")) || kind.eq_ignore_ascii_case("pdep") =>
        {
            let (least, inputs) =
                (threshold(kind, inputs.len())?, inputs.iter().map(refer).collect());
            Definition::Gate(definitions.add(Formula::AtLeast(least, inputs)))
        }
        [_, ref attributes @ ..] => Definition::Event(match likelihood(attributes)? {
            Likelihood::Probability(0.0) if tokens.contains(&Token::Unknown) => Likelihood::Unknown,
            given => given,
        }),
    };
    definitions.define(words[0], definition)
}

fn threshold(kind: &str, inputs: usize) -> Result<usize, ErrorKind> {
    let lower = kind.to_lowercase();
    let vote = lower.split_once("of").or_else(|| Some((lower.strip_prefix("vot")?, "")));
    let vote = vote.and_then(|(least, all)| {
        Some((least.parse().ok()?, if all.is_empty() { inputs } else { all.parse().ok()? }))
    });
    match (lower.as_str(), vote) {
        ("or" | "and", _) if inputs == 0 => Err(bad("a gate with no inputs", "at least one")),
        ("or", _) => Ok(1),
        ("and", _) => Ok(inputs),
        (_, Some((least, all))) if all == inputs && (1..=all).contains(&least) => Ok(least),
        (_, Some(_)) => Err(bad(
            &format!("{lower} with {inputs} inputs"),
            "KofN with N inputs, and K from 1 to N",
        )),
        _ => Err(ErrorKind::Unsupported(format!(
            "the gate type {:?}; only and, or and KofN gates are read",
            excerpt(kind)
        ))),
    }
}

fn likelihood(attributes: &[&str]) -> Result<Likelihood, ErrorKind> {
    let mut found = Likelihood::Unknown;
    for attribute in attributes.chunks(3) {
        let malformed = || {
            bad(
                &format!("{:?}", excerpt(attribute.join(" "))),
                "an attribute such as prob=0.01, or a ;",
            )
        };
        let &[key, "=", value] = attribute else { return Err(malformed()) };
        found = match (key.to_lowercase().as_str(), value.parse().map_err(|_| malformed())?, found)
        {
            ("prob", value, Likelihood::Unknown) => Likelihood::Probability(value),
            ("lambda", value, Likelihood::Unknown) => Likelihood::Rate(value),
            ("prob" | "lambda", ..) => {
                return Err(bad("two values for one event", "either prob or lambda"));
            }
            // Dormancy matters only under spare gates, and the other values are those that change nothing.
            ("dorm", ..) | ("res" | "repair", 0.0, _) | ("cov" | "repl", 1.0, _) => found,
            _ => return Err(ErrorKind::Unsupported(format!("the attribute {:?}", excerpt(key)))),
        };
    }
    Ok(found)
}
