use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use mdnf_core::Var;

use super::head::Head;
use super::layout::Role;
use super::{CsvOptions, Note, Schema, Target, Variables};
use crate::ErrorKind;
use crate::error::excerpt;

/// Hands out roles to columns.
pub(super) struct Chooser<'a> {
    head: &'a Head,
    columns_by_name: HashMap<&'a str, Vec<usize>>,
    pub(super) roles: Vec<Option<Role>>,
    notes: Vec<Note>,
}

impl<'a> Chooser<'a> {
    pub(super) fn new(head: &'a Head) -> Self {
        let names = head.names.iter().flatten().map(String::as_str);
        let title = (head.titles > 0).then_some(Note::TitleSkipped { table_line: head.top_line });
        Self {
            head,
            columns_by_name: names.zip(0..).into_group_map(),
            roles: vec![None; head.columns],
            notes: Vec::from_iter(title),
        }
    }

    /// Gives out every role, and returns the column of each variable.
    pub(super) fn choose(&mut self, options: &CsvOptions) -> Result<Vec<usize>, ErrorKind> {
        for wanted in &options.ignore {
            self.assign(wanted, Role::Ignored)?;
        }
        if let Some(wanted) = &options.count {
            self.assign(wanted, Role::Count)?;
        }
        let is_given = matches!(options.target, Target::Column(_));
        let target = options.target_in_header().filter(|_| is_given || self.head.names.is_some());
        if let Some(wanted) = target {
            self.assign(wanted, Role::Target)?;
        }
        let first_name = self.head.names.as_ref().map(|names| names[0].as_str());
        if matches!(first_name, Some("" | "Unnamed: 0")) && self.roles[0].is_none() {
            self.roles[0] = Some(Role::Ignored);
            self.notes.push(Note::IndexSkipped);
        }
        let (named, expected) = match &options.variables {
            Variables::Named(names) if self.head.names.is_some() => {
                let present: HashSet<_> = self.head.names.iter().flatten().collect();
                let is_read =
                    |name: &&String| present.contains(name) || !options.optional.contains(*name);
                let names = names.iter().filter(is_read).collect_vec();
                (
                    Some(names.into_iter().map(|name| self.assign_variable(name)).try_collect()?),
                    None,
                )
            }
            Variables::Named(names) => (None, Some(names.len())),
            Variables::Positional(vars) => (None, Some(*vars)),
            Variables::Rest => (None, None),
        };
        let mut free: Vec<_> = self.roles.iter().positions(Option::is_none).collect();
        if target.is_none()
            && expected.is_some_and(|expected| expected + 1 == free.len())
            && let Some(at) = options.label_position.filter(|&at| at < free.len())
        {
            free[at..].rotate_left(1);
        }
        if options.target == Target::Last && target.is_none() {
            let target = free.pop().ok_or(ErrorKind::NoTarget)?;
            self.roles[target] = Some(Role::Target);
            if named.is_some() && !free.is_empty() {
                self.notes.push(Note::TargetAssumed { position: target + 1 });
            }
        } else if options.target == Target::None && expected == free.len().checked_sub(1) {
            let skipped = free.pop().filter(|_| matches!(options.variables, Variables::Named(_)));
            self.notes.extend(skipped.map(|column| Note::LabelsSkipped { position: column + 1 }));
        }
        if let Some(expected) = expected.filter(|&expected| expected != free.len()) {
            return Err(ErrorKind::VariableCount { found: free.len(), expected });
        }
        let variables = named.unwrap_or(free);
        variables.iter().for_each(|&column| self.roles[column] = Some(Role::Variable));
        Ok(variables)
    }

    fn assign(&mut self, wanted: &str, role: Role) -> Result<(), ErrorKind> {
        self.claim(self.find(wanted, role.name())?, role)
    }

    pub(super) fn find(&self, wanted: &str, role: &'static str) -> Result<usize, ErrorKind> {
        let columns = self.head.columns;
        let position = wanted.parse().ok().filter(|position| (1..=columns).contains(position));
        let found = self.named(wanted.trim())?.or(position.map(|position| position - 1));
        found.ok_or_else(|| ErrorKind::NoSuchColumn {
            role,
            wanted: excerpt(wanted),
            names: self.head.names.clone().unwrap_or_default(),
            columns,
        })
    }

    fn assign_variable(&mut self, name: &str) -> Result<usize, ErrorKind> {
        let column = self.named(name)?.ok_or_else(|| ErrorKind::MissingVariable(excerpt(name)))?;
        self.claim(column, Role::Variable).map(|()| column)
    }

    fn claim(&mut self, column: usize, role: Role) -> Result<(), ErrorKind> {
        match self.roles[column].replace(role) {
            Some(first) if first != role => Err(ErrorKind::TwoRoles {
                position: column + 1,
                name: self.head.name(column),
                first: first.name(),
                second: role.name(),
            }),
            _ => Ok(()),
        }
    }

    /// The column of this name. Where several have it, those with a role already do not count.
    fn named(&self, name: &str) -> Result<Option<usize>, ErrorKind> {
        let Some(columns) = self.columns_by_name.get(name) else { return Ok(None) };
        let mut free = columns.iter().copied().filter(|&column| self.roles[column].is_none());
        match (free.next(), free.next()) {
            (Some(first), Some(second)) => Err(duplicate(name, first, second)),
            (only, _) => Ok(only.or(Some(columns[0]))),
        }
    }

    pub(super) fn schema(&self, variables: &[usize]) -> Result<Schema, ErrorKind> {
        let header = self.head.names.as_ref();
        let name = |column: usize| header.map(|names| names[column].clone());
        let mut names = Vec::with_capacity(variables.len());
        for (&column, var) in variables.iter().zip(Var::all(variables.len())) {
            names.push(name(column).unwrap_or_else(|| var.to_string()));
        }
        if let Some(blank) = names.iter().position(String::is_empty) {
            return Err(ErrorKind::UnnamedColumn(variables[blank] + 1));
        }
        let mut seen = HashMap::with_capacity(names.len());
        for (name, &column) in names.iter().zip(variables) {
            if let Some(first) = seen.insert(name, column) {
                return Err(duplicate(name, first, column));
            }
        }
        let target = self.roles.iter().position(|&role| role == Some(Role::Target));
        let target = target.map(|column| name(column).filter(|name| !name.is_empty()));
        let target = target.map(|name| name.unwrap_or_else(|| "y".into()));
        Ok(Schema { names, target, has_header: header.is_some(), notes: self.notes.clone() })
    }
}

fn duplicate(name: &str, first: usize, second: usize) -> ErrorKind {
    ErrorKind::DuplicateName { name: excerpt(name), first: first + 1, second: second + 1 }
}
