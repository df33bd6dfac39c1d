use std::collections::HashMap;
use std::iter::zip;

use itertools::Itertools;
use mdnf_core::Var;
use mdnf_table::cell::{Fault, Reading};
use mdnf_table::{Kind, Table};

use super::chooser::Chooser;
use super::head::Head;
use super::{CsvOptions, LineMap, Schema, Target, Variables};
use crate::error::excerpt;
use crate::text::clean_name;
use crate::{Error, ErrorKind};

/// What a column is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Variable,
    Target,
    Count,
    Ignored,
}

impl Role {
    pub(super) fn is_bit(self) -> bool {
        matches!(self, Self::Variable | Self::Target)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Variable => "variable",
            Self::Target => "target",
            Self::Count => "count",
            Self::Ignored => "ignored",
        }
    }
}

/// Where each cell of a row goes. A row's 0/1 cells are first packed in the file's order.
pub(crate) struct Layout {
    pub(super) head: Head,
    pub(super) roles: Vec<Role>,
    /// The column of each variable.
    pub(crate) variables: Vec<usize>,
    /// The number of 0/1 cells in a row.
    pub(super) bits: usize,
    /// The packed position of each variable.
    pub(super) variable_bits: Vec<Var>,
    pub(super) target_bit: Option<Var>,
    pub(super) has_counts: bool,
    /// The width of a row of empty cells that is kept, as it is where every row needs an answer.
    pub(super) kept_width: Option<usize>,
    /// The types that the user gave, by column.
    kinds: HashMap<usize, Kind>,
    /// With a model, its position for each column that it reads.
    model_columns: Option<HashMap<usize, usize>>,
    /// Whether variables that no model reads can be left out, as they are found by name.
    pub(crate) is_by_name: bool,
}

impl Layout {
    pub(super) fn new(head: Head, options: &CsvOptions) -> Result<(Self, Schema), Error> {
        let mut chooser = Chooser::new(&head);
        let variables = chooser.choose(options).map_err(|kind| kind.at(head.top_line))?;
        let schema = chooser.schema(&variables).map_err(|kind| kind.at(head.top_line))?;
        let roles: Vec<_> = chooser.roles.iter().map(|r| r.unwrap_or(Role::Ignored)).collect();
        let packed: Vec<_> = roles.iter().positions(|role| role.is_bit()).collect();
        let bit_of = |column| Var::new(packed.partition_point(|&other| other < column));
        let typed = |(wanted, kind): &(String, Kind)| Ok((chooser.find(wanted, "typed")?, *kind));
        let kinds = options
            .types
            .iter()
            .map(typed)
            .try_collect()
            .map_err(|kind: ErrorKind| kind.at(head.top_line))?;
        let by_name = match &options.variables {
            Variables::Named(names) => Some(names).filter(|_| schema.has_header),
            _ => None,
        };
        let model_columns = options.expected.as_ref().map(|expected| {
            let found: HashMap<_, _> =
                zip(&schema.names, &variables).filter(|_| by_name.is_some()).collect();
            let column = |at: usize| {
                by_name.map_or(variables.get(at), |names| found.get(names.get(at)?).copied())
            };
            expected.columns.keys().filter_map(|&at| Some((*column(at)?, at))).collect()
        });
        let layout = Self {
            kept_width: (options.target == Target::None).then_some(head.columns),
            kinds,
            model_columns,
            is_by_name: by_name.is_some(),
            bits: packed.len(),
            variable_bits: variables.iter().copied().map(bit_of).collect(),
            variables,
            target_bit: roles.iter().position(|&role| role == Role::Target).map(bit_of),
            has_counts: options.count.is_some(),
            head,
            roles,
        };
        Ok((layout, schema))
    }

    /// The layout of a format that declares its columns by `line`.
    pub(crate) fn declared(
        names: Option<Vec<String>>,
        columns: usize,
        line: u64,
        options: &CsvOptions,
    ) -> Result<(Self, Schema), Error> {
        let cleaned = names.as_ref().map(|names| Vec::from_iter(names.iter().map(clean_name)));
        let both = zip(names.into_iter().flatten(), cleaned.iter().flatten()).enumerate();
        let source_names =
            both.filter(|(_, (raw, name))| raw != *name).map(|(at, (raw, _))| (at, raw)).collect();
        let head = Head {
            delimiter: b',',
            columns,
            names: cleaned,
            source_names,
            titles: 0,
            top_line: line,
            body_line: line,
        };
        Self::new(head, options)
    }

    /// Whether the cells of `column` are needed.
    pub(crate) fn is_read(&self, column: usize) -> bool {
        match (self.roles[column], &self.model_columns) {
            (Role::Variable, Some(read)) => read.contains_key(&column),
            (role, _) => role != Role::Ignored,
        }
    }

    /// How to read the cells of `column`.
    pub(crate) fn reading<'a>(&'a self, column: usize, options: &'a CsvOptions) -> Reading<'a> {
        let role = self.roles[column];
        let expected = options.expected.as_ref().and_then(|expected| match role {
            Role::Target => Some(&expected.labels),
            _ => expected.columns.get(self.model_columns.as_ref()?.get(&column)?),
        });
        Reading {
            name: self.head.names.as_ref().map_or("", |names| &names[column]),
            kind: self.kinds.get(&column).copied(),
            expected,
            missing: &options.missing,
            decimal: options.decimal,
            is_label: role != Role::Variable,
            ..Reading::default()
        }
    }

    /// What notes call `column`.
    pub(crate) fn name<'a>(&'a self, column: usize, schema: &'a Schema) -> &'a str {
        let made_up = || self.variables.binary_search(&column).map_or("", |at| &schema.names[at]);
        self.head.names.as_ref().map_or_else(made_up, |names| &names[column])
    }

    /// The error for a `fault` in `column`, whose rows are on these `lines`.
    pub(crate) fn blame(&self, fault: Fault, column: usize, lines: &LineMap) -> Error {
        let (position, name) = (column + 1, self.head.name(column));
        match fault {
            Fault::Wrong { row, found, expected } => {
                ErrorKind::BadCell { position, name, found: excerpt(found), expected }
                    .at(lines.line(row))
            }
            Fault::AmbiguousNumber { row, found } => {
                ErrorKind::AmbiguousNumber { position, name, found: excerpt(found) }
                    .at(lines.line(row))
            }
            Fault::NotUtf8 { row } => ErrorKind::NotUtf8.at(lines.line(row)),
            Fault::TooManyWords => ErrorKind::TooManyCategories { position, name }.into(),
        }
    }

    /// Gives `table`, of these variables, what the file says of itself.
    pub(crate) fn describe(&self, table: Table, schema: &Schema) -> Table {
        let mut table = table.named(schema.has_header).with_target_position(self.target_position());
        let source_names: HashMap<_, _> = self.head.source_names.iter().cloned().collect();
        for (position, column) in
            self.variables.iter().enumerate().filter(|_| self.model_columns.is_none())
        {
            source_names
                .get(column)
                .into_iter()
                .for_each(|name| table.name_in_source(position, name.clone()));
        }
        table
    }

    pub(crate) fn column_of(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|&other| other == role)
    }

    /// How many variables come before the labels, unless all of them do.
    fn target_position(&self) -> Option<usize> {
        let target = self.column_of(Role::Target)?;
        let before = self.variables.iter().filter(|&&column| column < target).count();
        (before < self.variables.len()).then_some(before)
    }

    #[inline]
    pub(super) fn row_words(&self) -> usize {
        self.bits.div_ceil(64)
    }
}

impl Head {
    /// The name of a column, for a message.
    pub(super) fn name(&self, column: usize) -> Option<String> {
        self.names.as_ref().map(|names| excerpt(&names[column]))
    }
}
