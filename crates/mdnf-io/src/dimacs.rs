use std::io::{self, Read, Write};

use itertools::Itertools;
use mdnf_core::{Literal, SignedDnf, Term, Var};

use crate::error::excerpt;
use crate::pla::{Pla, is_pla};
use crate::text::{self, Blocks, clean_name, lines};
use crate::{Error, ErrorKind, Variables};

/// Starts a comment that names a variable: `c column 3 valve stuck`.
const NAME_COMMENT: &str = "c column ";

/// A formula as a file holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedDnf {
    /// The terms as they were written, not reduced.
    pub formula: SignedDnf,
    /// The column that each variable stands for, if the file says.
    pub names: Option<Vec<String>>,
}

impl NamedDnf {
    /// The columns that a table must have for this formula to apply to it.
    pub fn variables(&self) -> Variables {
        self.names.clone().map_or(Variables::Positional(self.formula.vars()), Variables::Named)
    }
}

/// Reads a formula in DIMACS-DNF, or the on-set of an Espresso PLA with one output.
///
/// # Errors
/// If the text is malformed or disagrees with its header, or has weights or several outputs.
pub fn read_dnf(source: impl Read + Send) -> Result<NamedDnf, Error> {
    let mut blocks = Blocks::new(source)?;
    if blocks.peek(is_pla)? {
        return Pla::read(blocks)?.into_formula();
    }
    if blocks.peek(|text| text.trim_ascii_start().starts_with(b"{"))? {
        return Err(ErrorKind::JsonAsFormula.into());
    }
    let mut parser = Parser::default();
    blocks.for_each_line(|text, line| parser.read_line(text.trim_ascii(), line))?;
    parser.finish()
}

/// Whether the first line that is no comment is a header of this format.
pub(crate) fn is_dnf(text: &[u8]) -> bool {
    let first = lines(text).map(<[u8]>::trim_ascii).find(|line| words(line).next().is_some());
    first.is_some_and(|line| Header::parse(line, 1).is_ok())
}

/// Writes `formula` in DIMACS-DNF, with the column `names` of its variables in comments.
///
/// # Errors
/// If `out` does.
///
/// # Panics
/// If there is not one name for each variable.
pub fn write_dnf(
    mut out: impl Write,
    formula: &SignedDnf,
    names: Option<&[String]>,
) -> io::Result<()> {
    assert!(names.is_none_or(|names| names.len() == formula.vars()), "one name a variable");
    for (name, number) in names.into_iter().flatten().zip(1..) {
        writeln!(out, "{NAME_COMMENT}{number} {}", clean_name(name))?;
    }
    writeln!(out, "p dnf {} {}", formula.vars(), formula.terms().len())?;
    for term in formula.terms() {
        for Literal { var, negated } in Literal::of_term(term) {
            write!(out, "{}{} ", if negated { "-" } else { "" }, var.index() + 1)?;
        }
        writeln!(out, "0")?;
    }
    Ok(())
}

#[derive(Default)]
struct Parser {
    header: Option<Header>,
    terms: Vec<Term>,
    open_term: Vec<Var>,
    last_literal_line: u64,
    names: Vec<Name>,
}

#[derive(Clone, Copy)]
struct Header {
    vars: usize,
    terms: usize,
    line: u64,
}

struct Name {
    number: usize,
    text: String,
    line: u64,
}

impl Parser {
    fn read_line(&mut self, text: &[u8], line: u64) -> Result<(), ErrorKind> {
        self.names.extend(Name::parse(text, line));
        let Some(first) = words(text).next() else { return Ok(()) };
        match self.header {
            None => self.header = Some(Header::parse(text, line)?),
            Some(_) if first.eq_ignore_ascii_case(b"w") => return Err(ErrorKind::WeightLine),
            Some(header) => {
                self.last_literal_line = line;
                words(text).try_for_each(|word| self.read_literal(word, header.vars))?;
            }
        }
        Ok(())
    }

    fn read_literal(&mut self, word: &[u8], vars: usize) -> Result<(), ErrorKind> {
        let digits = word.strip_prefix(b"-");
        match (number(digits.unwrap_or(word)).filter(|&number| number <= vars), digits) {
            (Some(0), None) => self.terms.push(self.open_term.drain(..).collect()),
            (Some(number @ 1..), _) => {
                let literal = Literal { var: Var::new(number - 1), negated: digits.is_some() };
                self.open_term.push(literal.code());
            }
            _ => return Err(ErrorKind::BadLiteral { found: excerpt(word), vars }),
        }
        Ok(())
    }

    fn finish(self) -> Result<NamedDnf, Error> {
        let Header { vars, terms: expected, line } = self.header.ok_or(ErrorKind::NoHeader)?;
        if !self.open_term.is_empty() {
            return Err(ErrorKind::UnendedTerm.at(self.last_literal_line));
        }
        if self.terms.len() != expected {
            return Err(ErrorKind::TermCount { found: self.terms.len(), expected }.at(line));
        }
        if let Some(last) = self.names.last()
            && !(self.names.iter().map(|name| name.number).eq(1..=vars)
                && self.names.iter().map(|name| &name.text).all_unique())
        {
            return Err(ErrorKind::BadNames(vars).at(last.line));
        }
        let names: Vec<_> = self.names.into_iter().map(|name| name.text).collect();
        let formula = SignedDnf::new(vars, self.terms)?;
        Ok(NamedDnf { formula, names: (!names.is_empty()).then_some(names) })
    }
}

impl Header {
    fn parse(text: &[u8], line: u64) -> Result<Self, ErrorKind> {
        let bad = || ErrorKind::BadHeader(excerpt(text));
        let [p, format, vars, terms] = words(text).collect_array().ok_or_else(bad)?;
        if !p.eq_ignore_ascii_case(b"p") || !format.eq_ignore_ascii_case(b"dnf") {
            return Err(bad());
        }
        let (vars, terms) = number(vars).zip(number(terms)).ok_or_else(bad)?;
        if vars > Var::LIMIT {
            return Err(mdnf_core::Error::TooManyVars(vars).into());
        }
        Ok(Self { vars, terms, line })
    }
}

impl Name {
    fn parse(text: &[u8], line: u64) -> Option<Self> {
        let mut words = text::words(text);
        if !NAME_COMMENT.split_whitespace().all(|word| words.next() == Some(word.as_bytes())) {
            return None;
        }
        let digits = words.next()?;
        let name_start = memchr::memmem::find(text, digits)? + digits.len();
        Some(Self { number: number(digits)?, text: clean_name(&text[name_start..]), line })
    }
}

/// The words of a line, up to a comment.
fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let text = if matches!(text.first(), Some(b'c' | b'C')) { &[] } else { text };
    text::words(text).take_while(|word| *word != b"c" && word[0] != b'#')
}

fn number(word: &[u8]) -> Option<usize> {
    text::parsed(word)
}
