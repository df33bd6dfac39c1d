use std::io::{self, Write};

use itertools::Itertools;
use mdnf_core::{Literal, SignedDnf};

use crate::text::clean_name;
use crate::{COLUMN_LIMIT, ErrorKind};

/// Writes `formula` as an Espresso PLA, with the `names` of its inputs and of its `output`.
///
/// A name is one word there, so blanks and `#` become `_`. A term that holds a variable both ways
/// is no cube, and is left out.
///
/// # Errors
/// If `out` does, two names become the same word, or there are too many inputs to read back.
///
/// # Panics
/// If there is not one name for each variable.
pub fn write_pla(
    mut out: impl Write,
    formula: &SignedDnf,
    names: Option<&[String]>,
    output: Option<&str>,
) -> io::Result<()> {
    assert!(names.is_none_or(|names| names.len() == formula.vars()), "one name a variable");
    if formula.vars() > COLUMN_LIMIT {
        let cause = ErrorKind::PlaTooWide(formula.vars());
        return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
    }
    let word = |name: &str| clean_name(name).replace(|c: char| c.is_whitespace() || c == '#', "_");
    let words = names.map(|names| Vec::from_iter(names.iter().map(|name| word(name))));
    if let Some(twice) = words.iter().flatten().duplicates().next() {
        let cause = format!("two columns would both be named {twice:?} in a PLA; rename one");
        return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
    }
    writeln!(out, ".i {}\n.o 1", formula.vars())?;
    if let Some(words) = words {
        writeln!(out, ".ilb {}", words.join(" "))?;
    }
    if let Some(output) = output {
        writeln!(out, ".ob {}", word(output))?;
    }
    let cubes = formula.terms().iter().map(Literal::of_term);
    let cubes = cubes.filter(|cube| cube.clone().tuple_windows().all(|(a, b)| a.var != b.var));
    writeln!(out, ".p {}", cubes.clone().count())?;
    for cube in cubes {
        let mut line = vec![b'-'; formula.vars()];
        cube.for_each(|literal| line[literal.var.index()] = b'1' - u8::from(literal.negated));
        line.extend(b" 1\n");
        out.write_all(&line)?;
    }
    writeln!(out, ".e")
}
