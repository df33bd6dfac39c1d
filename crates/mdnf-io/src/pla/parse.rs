use itertools::Itertools;
use mdnf_core::{Literal, SignedDnf, Term, Var, ones};

use crate::error::excerpt;
use crate::text::{Blocks, before_comment, clean_name, lines, parsed, words};
use crate::{COLUMN_LIMIT, Error, ErrorKind, NamedDnf};

/// Keywords for what is not a two-level function of bits, or changes what the cubes mean.
const UNSUPPORTED: [(&str, &str); 7] = [
    (".mv", "multiple-valued variables"),
    (".label", "multiple-valued variables"),
    (".symbolic", "symbolic variables"),
    (".symbolic-output", "symbolic outputs"),
    (".kiss", "a state machine"),
    (".pair", "paired variables"),
    (".phase", "output phases"),
];

/// So many lines of title may come before `.i` and its number.
const TITLE_LINES: usize = 3;

/// Whether the first line that is no comment starts with a keyword of this format, or is a title.
pub(crate) fn is_pla(text: &[u8]) -> bool {
    let content = || lines(text).map(before_comment).filter(|line| words(line).next().is_some());
    let is_size = |line| matches!(words(line).collect_array(), Some([b".i", size]) if parsed::<usize>(size).is_some());
    let first = content().flat_map(words).next();
    let keywords = [".i", ".o", ".p", ".type", ".ilb", ".ob", ".model"].into_iter();
    let mut keywords = keywords.chain(UNSUPPORTED.map(|(keyword, _)| keyword));
    first
        .is_some_and(|first| keywords.any(|keyword| first.eq_ignore_ascii_case(keyword.as_bytes())))
        || content().take(TITLE_LINES + 1).any(is_size)
}

/// What a cube says of one output.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Set {
    On,
    Off,
    DontCare,
    Nothing,
}

/// The cubes of a file.
#[derive(Default)]
pub(crate) struct Pla {
    pub(super) inputs: usize,
    pub(super) outputs: usize,
    pub(super) input_names: Option<Vec<String>>,
    output_names: Option<Vec<String>>,
    /// Whether `0` puts a cube in the off-set. If not, the off-set is all that is in no other.
    pub(super) lists_off_set: bool,
    pub(super) ignores_dont_cares: bool,
    /// For each cube, the packed inputs that are 1, and then those that are fixed.
    words: Vec<u64>,
    /// For each cube, a character for each output.
    values: Vec<u8>,
    /// The line that each cube starts on.
    pub(super) lines: Vec<u64>,
    /// The characters so far of a cube that spans lines.
    open_cube: Vec<u8>,
    promised: Option<usize>,
    /// The line of the first keyword that is not known.
    pub(super) skipped_line: Option<u64>,
    has_inputs: bool,
    ended: bool,
}

/// The inputs of one cube, packed.
#[derive(Clone, Copy)]
pub(super) struct Cube<'a> {
    pub(super) ones: &'a [u64],
    pub(super) fixed: &'a [u64],
}

impl Pla {
    pub(crate) fn read(mut blocks: Blocks) -> Result<Self, Error> {
        let mut pla = Self::default();
        blocks
            .for_each_line(|text, line| pla.read_line(before_comment(text).trim_ascii(), line))?;
        if let Some(&line) = pla.lines.last().filter(|_| !pla.open_cube.is_empty()) {
            return Err(pla.wrong_length().at(line));
        }
        if !pla.has_inputs || pla.outputs == 0 {
            return Err(ErrorKind::NoPlaSizes.into());
        }
        for (keyword, names, expected) in
            [(".ilb", &pla.input_names, pla.inputs), (".ob", &pla.output_names, pla.outputs)]
        {
            if names
                .as_ref()
                .is_some_and(|names| names.len() != expected || !names.iter().all_unique())
            {
                return Err(ErrorKind::BadPlaNames { keyword, expected }.into());
            }
        }
        // Espresso ignores the count, so it matters only as the sign of a file that is cut off.
        match pla.promised.filter(|&promised| !pla.ended && promised > pla.lines.len()) {
            Some(expected) => Err(ErrorKind::CubeCount { found: pla.lines.len(), expected }.into()),
            None => Ok(pla),
        }
    }

    /// The on-set of the only output.
    pub(crate) fn into_formula(self) -> Result<NamedDnf, Error> {
        if self.outputs > 1 {
            return Err(ErrorKind::FormulaOutputs(self.outputs).into());
        }
        Ok(NamedDnf { formula: self.cover(0, Set::On)?, names: self.input_names })
    }

    pub(super) fn has_dont_cares(&self, output: usize) -> bool {
        self.values
            .iter()
            .skip(output)
            .step_by(self.outputs)
            .any(|value| matches!(value, b'-' | b'2'))
    }

    pub(super) fn output_name(&self, output: usize) -> String {
        match &self.output_names {
            Some(names) => names[output].clone(),
            None if self.outputs == 1 => "y".into(),
            None => format!("y{}", output + 1),
        }
    }

    /// Each cube, with the set that it is in for `output`.
    pub(super) fn cubes(&self, output: usize) -> impl Iterator<Item = (Cube<'_>, Set)> + Clone {
        let width = self.inputs.div_ceil(64);
        self.values.chunks(self.outputs).enumerate().map(move |(place, values)| {
            let (ones, fixed) = self.words[2 * width * place..][..2 * width].split_at(width);
            let set = match values[output] {
                b'1' | b'4' => Set::On,
                b'0' if self.lists_off_set => Set::Off,
                b'-' | b'2' if !self.ignores_dont_cares => Set::DontCare,
                _ => Set::Nothing,
            };
            (Cube { ones, fixed }, set)
        })
    }

    /// The OR of the cubes in one set.
    pub(super) fn cover(&self, output: usize, wanted: Set) -> Result<SignedDnf, Error> {
        let term = |cube: Cube| -> Term {
            let negated = |var: usize| cube.ones[var / 64] >> (var % 64) & 1 == 0;
            ones(cube.fixed)
                .map(|var| Literal { var: Var::new(var), negated: negated(var) }.code())
                .collect()
        };
        let cubes = self.cubes(output).filter(|&(_, set)| set == wanted);
        Ok(SignedDnf::new(self.inputs, cubes.map(|(cube, _)| term(cube)).collect())?)
    }

    fn read_line(&mut self, text: &[u8], line: u64) -> Result<(), ErrorKind> {
        match text {
            [] => Ok(()),
            _ if self.ended => Err(ErrorKind::Unsupported("more text after .e".into())),
            [b'.', ..] if !self.open_cube.is_empty() => Err(self.wrong_length()),
            [b'.', ..] => self.read_keyword(text, line),
            _ if !text.iter().all(|byte| b"01234-~| \t".contains(byte))
                && self.read_words(text) =>
            {
                Ok(())
            }
            _ if !self.has_inputs || self.outputs == 0 => Err(ErrorKind::NoPlaSizes),
            _ => self.read_cube(text, line),
        }
    }

    /// Takes a line that is no cube as a title, or as the rest of a list of names, if it can be either.
    fn read_words(&mut self, text: &[u8]) -> bool {
        let lists = [(&mut self.input_names, self.inputs), (&mut self.output_names, self.outputs)];
        let short = lists
            .into_iter()
            .find_map(|(names, size)| names.as_mut().filter(|names| names.len() < size));
        match short.filter(|_| self.lines.is_empty()) {
            Some(names) => names.extend(words(text).map(clean_name)),
            None => return !self.has_inputs && self.outputs == 0,
        }
        true
    }

    fn read_keyword(&mut self, text: &[u8], line: u64) -> Result<(), ErrorKind> {
        let keyword = words(text).next().unwrap_or_default().to_ascii_lowercase();
        let rest = text[keyword.len()..].trim_ascii();
        let bad = || ErrorKind::BadPlaLine(excerpt(text));
        let size = || match parsed(rest).ok_or_else(bad)? {
            size @ ..=COLUMN_LIMIT => Ok(size),
            size => Err(ErrorKind::PlaTooWide(size)),
        };
        let names = || Some(words(rest).map(clean_name).collect());
        match &keyword[..] {
            b".i" if !self.has_inputs => (self.inputs, self.has_inputs) = (size()?, true),
            b".o" if self.outputs == 0 => self.outputs = size()?,
            b".p" => self.promised = Some(parsed(rest).ok_or_else(bad)?),
            b".ilb" => self.input_names = names(),
            b".ob" => self.output_names = names(),
            b".e" | b".end" => self.ended = true,
            b".model" => {}
            b".type" => match &rest.to_ascii_lowercase()[..] {
                sets @ (b"f" | b"fd" | b"fr" | b"fdr") => {
                    self.lists_off_set = sets.contains(&b'r');
                    self.ignores_dont_cares = !sets.contains(&b'd');
                }
                _ => {
                    return Err(ErrorKind::Unsupported(format!(
                        "the PLA type {:?}",
                        excerpt(rest)
                    )));
                }
            },
            b".i" | b".o" => return Err(bad()),
            _ => match UNSUPPORTED.iter().find(|(known, _)| known.as_bytes() == keyword) {
                Some((known, feature)) => {
                    return Err(ErrorKind::Unsupported(format!("{feature} ({known})")));
                }
                // Espresso skips it too.
                None => _ = self.skipped_line.get_or_insert(line),
            },
        }
        Ok(())
    }

    fn read_cube(&mut self, text: &[u8], line: u64) -> Result<(), ErrorKind> {
        if self.open_cube.is_empty() {
            self.lines.push(line);
        }
        self.open_cube
            .extend(text.iter().filter(|&&byte| !byte.is_ascii_whitespace() && byte != b'|'));
        let (inputs, values) = self.open_cube.split_at(self.inputs.min(self.open_cube.len()));
        if values.len() > self.outputs {
            return Err(self.wrong_length());
        }
        if self.open_cube.is_empty() {
            self.lines.pop();
        }
        if values.len() < self.outputs {
            return Ok(());
        }
        if !inputs.iter().all(|byte| matches!(byte, b'0'..=b'2' | b'-'))
            || !values.iter().all(|byte| matches!(byte, b'0'..=b'4' | b'-' | b'~'))
        {
            return Err(ErrorKind::BadCube(excerpt(&self.open_cube)));
        }
        let pack = |cells: &[u8], low: u8| {
            cells.iter().rfold(0, |word, byte| word << 1 | u64::from((low..=b'1').contains(byte)))
        };
        for low in [b'1', b'0'] {
            self.words.extend(inputs.chunks(64).map(|cells| pack(cells, low)));
        }
        self.values.extend_from_slice(values);
        self.open_cube.clear();
        Ok(())
    }

    fn wrong_length(&self) -> ErrorKind {
        let start = self.lines.last().copied().unwrap_or_default();
        ErrorKind::CubeLength { start, inputs: self.inputs, outputs: self.outputs }
    }
}
