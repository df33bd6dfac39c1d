//! Weka's ARFF, dense or sparse, and KEEL's variant of it.

use std::mem::take;

use indexmap::IndexSet;
use mdnf_table::cell::{Raw, Reading};
use mdnf_table::{Categories, Column, Order};

use super::arff_tokens::{Token, tokens};
use super::sparse::SparseColumn;
use super::{BATCH_BLOCKS, Counts, Portion, Source, TableFile, assemble, check_rows, check_size};
use crate::csv::Layout;
use crate::error::excerpt;
use crate::text::Blocks;
use crate::{CATEGORY_LIMIT, CsvOptions, Error, ErrorKind, LineMap, Target};

/// A reader of ARFF.
pub(super) struct Arff<'a> {
    blocks: Blocks<'a>,
    line: u64,
    parser: Parser,
    any_rows: bool,
}

impl<'a> Arff<'a> {
    pub(super) fn new(blocks: Blocks<'a>) -> Self {
        Self { blocks, line: 1, parser: Parser::default(), any_rows: false }
    }
}

impl Source for Arff<'_> {
    fn read(&mut self, options: &CsvOptions, portion: Portion) -> Result<Option<TableFile>, Error> {
        let (parser, mut block, mut blocks) = (&mut self.parser, Vec::new(), 0);
        while (portion == Portion::Whole || blocks < BATCH_BLOCKS || parser.rows == 0)
            && self
                .blocks
                .next_lines(&mut block, &mut self.line, |text, line| parser.read_line(text, line))?
        {
            blocks += 1;
        }
        let (rows, lines, weights) =
            (take(&mut parser.rows), take(&mut parser.lines), take(&mut parser.weights));
        let Some(data_line) = parser.data_line.filter(|_| rows > 0) else {
            return if self.any_rows { Ok(None) } else { Err(ErrorKind::NoRows.into()) };
        };
        self.any_rows = true;
        let target = match (&options.target, &parser.output) {
            (Target::Last, Some(output)) if options.label_name.is_none() => {
                Target::Column(output.clone())
            }
            (target, _) => target.clone(),
        };
        let (options, attributes) =
            (&CsvOptions { target, ..options.clone() }, &mut parser.attributes);
        let names = attributes.iter().map(|attribute| attribute.name.clone()).collect();
        let (layout, schema) = Layout::declared(Some(names), attributes.len(), data_line, options)?;
        let counts = match Counts::from_column(&layout, |column| {
            attributes[column].take(rows).into_numbers(rows)
        }) {
            Counts::None if !weights.is_empty() => {
                let mut all = vec![1.0; rows];
                weights.into_iter().for_each(|(row, weight)| all[row] = weight);
                Counts::Weights(all)
            }
            _ if !weights.is_empty() => {
                return Err(
                    ErrorKind::Unsupported("row weights beside a count column".into()).into()
                );
            }
            counts => counts,
        };
        let typed = |column: usize, lines: &LineMap| {
            let attribute = &mut attributes[column];
            let raw = match (attribute.take(rows), &attribute.kind) {
                (Column::Categories(words), Kind::Text(_)) => Raw::Strings(words),
                (cells, _) => Raw::Plain(cells),
            };
            let reading = Reading { order: attribute.order, ..layout.reading(column, options) };
            reading.column(raw, rows).map_err(|fault| layout.blame(fault, column, lines))
        };
        let file = assemble(&layout, schema, rows, lines, counts, typed);
        attributes.iter_mut().for_each(Attribute::clear);
        file.map(Some)
    }
}

#[derive(Default)]
struct Parser {
    attributes: Vec<Attribute>,
    /// The column of labels, as KEEL names it.
    output: Option<String>,
    /// The bits that a row of the finished table takes, but for numbers, which stay sparse.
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
            ([Token::Word(word), ..], _)
                if ["@relation", "@inputs", "@input"].iter().any(|own| is(word, own)) => {}
            ([Token::Word(word), Token::Word(name), ..], _)
                if is(word, "@outputs") || is(word, "@output") =>
            {
                self.output = Some(name.to_string());
            }
            ([Token::Word(word)], _) if is(word, "@data") && !self.attributes.is_empty() => {
                self.data_line = Some(line);
            }
            ([Token::Word(word), Token::Word(name), kind @ ..], _) if is(word, "@attribute") => {
                let order = match kind {
                    [_, Token::Word(pattern)] => pattern.find('d').zip(pattern.find('M')),
                    _ => None,
                };
                let order =
                    order.map(
                        |(day, month)| {
                            if day < month { Order::DayFirst } else { Order::MonthFirst }
                        },
                    );
                let kind = Kind::parse(kind)?.ok_or_else(bad)?;
                self.row_bits += if matches!(kind, Kind::Numeric | Kind::Bit) { 0 } else { 32 };
                let cells = SparseColumn::default();
                self.attributes.push(Attribute { name: name.to_string(), kind, order, cells });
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
    /// Strings and dates. Their places count from 1, and a cell that a sparse row omits is missing.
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
            [Token::Word(word), ..] => {
                match word.to_ascii_lowercase().split('[').next().unwrap_or_default() {
                    "numeric" | "real" | "integer" => Some(Self::Numeric),
                    "string" | "date" => Some(Self::Text(IndexSet::new())),
                    "relational" => {
                        return Err(ErrorKind::Unsupported("a relational attribute".into()));
                    }
                    _ => None,
                }
            }
            _ => None,
        })
    }
}

struct Attribute {
    name: String,
    kind: Kind,
    /// The order of day and month in its pattern for dates.
    order: Option<Order>,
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
            Kind::Text(values) => Ok(place(values.insert_full(word.to_string()).0 + 1)),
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
        let (values, first) = match &self.kind {
            Kind::Numeric | Kind::Bit => return self.cells.take(rows),
            Kind::Nominal(values) => (values, 0.0),
            Kind::Text(values) => (values, 1.0),
        };
        let code =
            |place| if place >= first { (place - first) as u32 } else { Categories::MISSING };
        let codes = Vec::from_iter(self.cells.take(rows).into_numbers(rows).into_iter().map(code));
        Column::Categories(Categories::from_codes(values, &codes))
    }

    /// Forgets the rows so far.
    fn clear(&mut self) {
        self.cells = SparseColumn::default();
        if let Kind::Text(values) = &mut self.kind {
            values.clear();
        }
    }
}
