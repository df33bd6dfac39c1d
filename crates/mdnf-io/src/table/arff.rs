//! Weka's ARFF, dense or sparse.

use indexmap::IndexSet;
use mdnf_table::{Categories, Column};

use super::arff_tokens::{Token, tokens};
use super::sparse::SparseColumn;
use super::{Counts, TableFile, assemble, check_rows, check_size};
use crate::csv::Layout;
use crate::error::excerpt;
use crate::text::{Blocks, clean_name};
use crate::{CATEGORY_LIMIT, CsvOptions, Error, ErrorKind, LineMap};

pub(super) fn read(mut blocks: Blocks, options: &CsvOptions) -> Result<TableFile, Error> {
    let mut parser = Parser::default();
    blocks.for_each_line(|text, line| parser.read_line(text, line))?;
    let Parser { mut attributes, data_line, rows, lines, weights, .. } = parser;
    let data_line = data_line.filter(|_| rows > 0).ok_or(ErrorKind::NoRows)?;
    let names = attributes.iter().map(|attribute| attribute.name.clone()).collect();
    let (layout, schema) = Layout::declared(Some(names), attributes.len(), data_line, options)?;
    let counts = match Counts::from_column(&layout, |column| attributes[column].take_numbers(rows))
    {
        Counts::None if !weights.is_empty() => {
            let mut all = vec![1.0; rows];
            weights.into_iter().for_each(|(row, weight)| all[row] = weight);
            Counts::Weights(all)
        }
        _ if !weights.is_empty() => {
            return Err(ErrorKind::Unsupported("row weights beside a count column".into()).into());
        }
        counts => counts,
    };
    assemble(&layout, schema, rows, lines, counts, |column| attributes[column].take(rows))
}

#[derive(Default)]
struct Parser {
    attributes: Vec<Attribute>,
    /// The bits that a row of the finished table takes.
    row_bits: usize,
    data_line: Option<u64>,
    rows: usize,
    lines: LineMap,
    weights: Vec<(usize, f64)>,
}

impl Parser {
    fn read_line(&mut self, text: &[u8], line: u64) -> Result<(), ErrorKind> {
        let is = |word: &str, keyword| word.eq_ignore_ascii_case(keyword);
        let bad = || ErrorKind::BadArffHeader(excerpt(text));
        match (&tokens(text)?[..], self.data_line) {
            ([], _) => {}
            (row, Some(_)) => {
                self.read_row(row, text)?;
                self.lines.push(self.rows, line);
                self.rows += 1;
                check_rows(self.rows)?;
                if self.rows.saturating_mul(self.row_bits) > super::CELL_LIMIT {
                    return Err(ErrorKind::TooManyCells);
                }
            }
            ([Token::Word(word), ..], _) if is(word, "@relation") => {}
            ([Token::Word(word)], _) if is(word, "@data") && self.row_bits > 0 => {
                self.data_line = Some(line);
            }
            ([Token::Word(word), Token::Word(name), kind @ ..], _) if is(word, "@attribute") => {
                let kind = Kind::parse(kind)?.ok_or_else(bad)?;
                self.row_bits += if matches!(kind, Kind::Numeric | Kind::Bit) { 1 } else { 32 };
                let cells = SparseColumn::default();
                self.attributes.push(Attribute { name: clean_name(&**name), kind, cells });
                check_size(0, self.attributes.len())?;
            }
            _ => return Err(bad()),
        }
        Ok(())
    }

    fn read_row(&mut self, row: &[Token], text: &[u8]) -> Result<(), ErrorKind> {
        let bad = || ErrorKind::BadArffRow(excerpt(text));
        let row = match row {
            [cells @ .., Token::Open, Token::Word(weight), Token::Close] if !cells.is_empty() => {
                let weight = weight.parse().ok().filter(|w| (0.0..f64::INFINITY).contains(w));
                self.weights.push((self.rows, weight.ok_or_else(bad)?));
                cells
            }
            cells => cells,
        };
        let expected = self.attributes.len();
        let mut set =
            |column: usize, cell| self.attributes[column].set(self.rows, cell, column + 1);
        match row {
            [Token::Open, pairs @ .., Token::Close] => {
                let mut next = 0;
                for pair in pairs.chunks(2) {
                    let [Token::Word(index), cell] = pair else { return Err(bad()) };
                    let column = index.parse().ok().filter(|at| (next..expected).contains(at));
                    next = column.ok_or_else(bad)? + 1;
                    set(next - 1, cell)?;
                }
                Ok(())
            }
            _ if row.contains(&Token::Open) || row.contains(&Token::Close) => Err(bad()),
            _ if row.len() == expected => {
                row.iter().enumerate().try_for_each(|(at, cell)| set(at, cell))
            }
            _ => Err(ErrorKind::ArffRowLength { found: row.len(), expected }),
        }
    }
}

enum Kind {
    Numeric,
    /// Exactly `{0,1}`, which is common in large sparse files.
    Bit,
    Nominal(IndexSet<String>),
    /// Strings and dates. The first value is the empty one of a cell that a sparse row omits.
    Text(IndexSet<String>),
}

impl Kind {
    fn parse(tokens: &[Token]) -> Result<Option<Self>, ErrorKind> {
        Ok(match tokens {
            [Token::Open, values @ .., Token::Close] => {
                let word = |token: &Token| match token {
                    Token::Word(word) => Some(word.to_string()),
                    Token::Missing => Some("?".into()),
                    _ => None,
                };
                let values: Option<IndexSet<_>> = values.iter().map(word).collect();
                values.map(
                    |all| if all.iter().eq(["0", "1"]) { Self::Bit } else { Self::Nominal(all) },
                )
            }
            [Token::Word(word), ..] => match &*word.to_ascii_lowercase() {
                "numeric" | "real" | "integer" => Some(Self::Numeric),
                "string" | "date" => Some(Self::Text(IndexSet::from([String::new()]))),
                "relational" => {
                    return Err(ErrorKind::Unsupported("a relational attribute".into()));
                }
                _ => None,
            },
            _ => None,
        })
    }
}

struct Attribute {
    name: String,
    kind: Kind,
    /// Numbers, or places among the values.
    cells: SparseColumn,
}

impl Attribute {
    fn set(&mut self, row: usize, cell: &Token, position: usize) -> Result<(), ErrorKind> {
        let name = || Some(excerpt(&self.name));
        let Token::Word(word) = cell else {
            self.cells.set(row, f64::NAN);
            return Ok(());
        };
        let place = |place: usize| place as f64;
        let value = match &mut self.kind {
            Kind::Numeric => word.parse().map_err(|_| "a number"),
            Kind::Bit => ["0", "1"].iter().position(|bit| bit == word).map(place).ok_or("0 or 1"),
            Kind::Nominal(values) => values
                .get_index_of(&**word)
                .map(place)
                .ok_or("a value that its @attribute line lists"),
            Kind::Text(values) if values.len() > CATEGORY_LIMIT => {
                return Err(ErrorKind::TooManyCategories { position, name: name() });
            }
            Kind::Text(values) => Ok(place(values.insert_full(word.to_string()).0)),
        };
        let bad = |expected| ErrorKind::BadCell {
            position,
            name: name(),
            found: excerpt(&**word),
            expected,
        };
        self.cells.set(row, value.map_err(bad)?);
        Ok(())
    }

    fn take(&mut self, rows: usize) -> Column {
        let cells = std::mem::take(&mut self.cells);
        let (Kind::Nominal(values) | Kind::Text(values)) = &self.kind else {
            return cells.finish(rows);
        };
        let is_missing =
            |place: f64| place.is_nan() || place == 0.0 && matches!(self.kind, Kind::Text(_));
        let code = |place| if is_missing(place) { Categories::MISSING } else { place as u32 };
        let codes = Vec::from_iter(cells.into_numbers(rows).into_iter().map(code));
        Column::Categories(Categories::from_codes(values, &codes))
    }

    /// The cells as numbers. A word that spells none is NaN.
    fn take_numbers(&mut self, rows: usize) -> Vec<f64> {
        let mut numbers = std::mem::take(&mut self.cells).into_numbers(rows);
        if let Kind::Nominal(values) | Kind::Text(values) = &self.kind {
            for number in numbers.iter_mut().filter(|number| !number.is_nan()) {
                let word = values.get_index(*number as usize);
                *number = word.and_then(|word| word.parse().ok()).unwrap_or(f64::NAN);
            }
        }
        numbers
    }
}
