use std::collections::HashMap;
use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{BitColumn, Cells, Columns, Repeats, Sample, Scale, Var, mix};

use crate::propose::MOST_CATEGORIES;
use crate::{Categories, Column, Error, Form, Heading, Kind, Note, Spelling, TableBuilder, flag};

/// Named columns of any type, with labels and row counts if there are any.
///
/// Columns of zeros and ones are held packed, side by side, so a table that has no others is
/// learned from without a copy. Tables are equal if their cells are, however those were written.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) names: Vec<String>,
    pub(crate) places: Vec<Place>,
    /// The 0/1 columns, the counts, and the labels if those are 0/1.
    pub(crate) packed: Sample,
    pub(crate) target: Option<Target>,
    pub(crate) spellings: HashMap<usize, Spelling>,
    /// The columns that are not plain numbers or words.
    pub(crate) forms: HashMap<usize, Box<Form>>,
    pub(crate) notes: Vec<Note>,
    /// The columns that only tell the rows apart. A part of the table could not find them.
    pub(crate) row_names: Vec<usize>,
    /// In a part of a table, the columns that hold more than yes and no in the whole.
    pub(crate) not_flags: Vec<usize>,
    pub(crate) is_named: bool,
    pub(crate) is_specification: bool,
    pub(crate) target_position: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    Packed(Var),
    Apart(Box<Column>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Target {
    pub name: String,
    /// The labels, unless they are packed.
    pub apart: Option<Categories>,
    pub spelling: Option<Spelling>,
}

impl Place {
    /// Whether every cell is 0 or 1.
    pub fn is_binary(&self) -> bool {
        match self {
            Self::Packed(_) => true,
            Self::Apart(column) => {
                matches!(&**column, Column::Sparse(cells) if cells.iter().all(|cell| cell.1 == 1.0))
            }
        }
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        let is_alike = |at| self.scale(at) == other.scale(at);
        (&self.names, &self.places, &self.packed, &self.target, &self.row_names)
            == (&other.names, &other.places, &other.packed, &other.target, &other.row_names)
            && (self.is_named, self.is_specification, self.target_position)
                == (other.is_named, other.is_specification, other.target_position)
            && (0..self.names.len()).all(is_alike)
    }
}

impl Table {
    /// Starts a table of `rows` rows.
    pub fn builder(rows: usize) -> TableBuilder {
        TableBuilder::new(rows)
    }

    /// Wraps 0/1 data without a copy. With no name for the `target`, the labels are not used.
    ///
    /// # Errors
    /// If there is not one name for each variable, or two are the same.
    pub fn from_sample(
        sample: Sample,
        names: Vec<String>,
        target: Option<String>,
    ) -> Result<Self, Error> {
        let places = Var::all(sample.vars()).map(Place::Packed).collect();
        let target = target.map(|name| Target { name, apart: None, spelling: None });
        Self::new(names, places, sample, target)
    }

    pub(crate) fn new(
        names: Vec<String>,
        places: Vec<Place>,
        packed: Sample,
        target: Option<Target>,
    ) -> Result<Self, Error> {
        if names.len() != places.len() {
            return Err(Error::NameCount { names: names.len(), columns: places.len() });
        }
        if let Some(name) = names.iter().duplicates().next() {
            return Err(Error::DuplicateName(name.clone()));
        }
        Ok(Self {
            names,
            places,
            packed,
            target,
            spellings: HashMap::new(),
            forms: HashMap::new(),
            notes: Vec::new(),
            row_names: Vec::new(),
            not_flags: Vec::new(),
            is_named: true,
            is_specification: false,
            target_position: None,
        })
    }

    /// Says whether the names are the user's own, as by default, or made up for lack of a header.
    /// A model finds its columns by position if it or the table has made-up names.
    #[must_use]
    pub fn named(self, is_named: bool) -> Self {
        Self { is_named, ..self }
    }

    /// Says whether the rows specify a function, as a PLA's cubes do, and are no sample of one. They
    /// are then fitted exactly, and nothing is claimed of other inputs.
    #[must_use]
    pub fn specifying(self, is_specification: bool) -> Self {
        Self { is_specification, ..self }
    }

    /// Whether the rows [specify a function](Self::specifying).
    pub fn is_specification(&self) -> bool {
        self.is_specification
    }

    /// The weight that a count of 1 stands for, if the rows have fractional weights.
    pub fn weight_unit(&self) -> Option<f64> {
        self.packed.weight_unit()
    }

    /// The rows' inputs, to tell which are the same. Columns that name the rows are left out.
    pub fn repeats(&self) -> Repeats<'_> {
        /// Sparse columns may be very many, so each row's cells are hashed into so many groups.
        const GROUPS: usize = 8;
        let (mut others, mut groups) = (Vec::<Cells>::new(), Vec::<Vec<u64>>::new());
        let columns = zip(&self.places, 0..).filter(|(_, at)| !self.row_names.contains(at));
        let apart =
            columns.filter_map(
                |(place, _)| if let Place::Apart(column) = place { Some(column) } else { None },
            );
        let mut sparse = 0;
        for column in apart {
            match &**column {
                Column::Bits(bits) => others.push(Box::new(|row| bits.get(row).into())),
                Column::Numbers(cells) => {
                    others.push(Box::new(|row: usize| (cells[row] + 0.0).to_bits()))
                }
                Column::Categories(words) => {
                    others.push(Box::new(|row: usize| words.codes()[row].into()))
                }
                Column::Sparse(cells) => {
                    groups.resize_with(groups.len().max(sparse % GROUPS + 1), || {
                        vec![0; self.rows()]
                    });
                    for &(row, number) in cells.iter().filter(|cell| cell.1 != 0.0) {
                        groups[sparse % GROUPS][row] ^= mix(mix(sparse as u64) ^ number.to_bits());
                    }
                    sparse += 1;
                }
            }
        }
        others
            .extend(groups.into_iter().map(|keys| Box::new(move |row: usize| keys[row]) as Cells));
        Repeats { sample: &self.packed, others }
    }

    /// What was assumed in reading the cells, or found in them, that is worth telling.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Records the name that the column at `position` has in its file, padding and all, for SQL.
    pub fn name_in_source(&mut self, position: usize, name: String) {
        let kind = if self.spellings.contains_key(&position) { Kind::Flag } else { Kind::Number };
        let form = self
            .forms
            .entry(position)
            .or_insert_with(|| Form { is_open: kind == Kind::Flag, ..Form::of(kind) }.into());
        form.source_name = Some(name);
    }

    /// Records how many of the columns came before the labels in a file, unless all of them did.
    #[must_use]
    pub fn with_target_position(self, target_position: Option<usize>) -> Self {
        Self { target_position, ..self }
    }

    /// Records how the 0/1 column at `position` was written, for SQL.
    pub fn spell_column(&mut self, position: usize, spelling: Spelling) {
        self.spellings.insert(position, spelling);
    }

    /// Records how the 0/1 labels were written, so that a model answers in the same words.
    pub fn spell_labels(&mut self, spelling: Spelling) {
        if let Some(target) = &mut self.target {
            target.spelling = Some(spelling);
        }
    }

    /// The names of the columns, without the target.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the names are the user's own.
    pub fn is_named(&self) -> bool {
        self.is_named
    }

    /// The name of the column of labels.
    pub fn target(&self) -> Option<&str> {
        self.target.as_ref().map(|target| target.name.as_str())
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.packed.rows()
    }

    /// The number of examples: rows, each taken as often as its count says.
    pub fn total(&self) -> u64 {
        self.packed.total()
    }

    /// The table as it stands, if every column and the labels, if any, are packed zeros and ones.
    /// Very many sparse columns are not packed: [`Encoding::new`](crate::Encoding::new) does that.
    pub fn as_sample(&self) -> Option<&Sample> {
        let labels_are_packed = self.target.iter().all(|target| target.apart.is_none());
        (labels_are_packed && self.packed.vars() == self.names.len()).then_some(&self.packed)
    }

    /// Whether every column, the labels aside, holds only zeros and ones.
    pub fn is_binary(&self) -> bool {
        self.places.iter().all(Place::is_binary)
    }

    pub(crate) fn scale(&self, column: usize) -> Scale {
        self.forms.get(&column).map_or(Scale::Decimal, |form| form.kind.scale())
    }

    pub(crate) fn heading(&self, at: usize) -> Heading {
        let column =
            if let Place::Apart(column) = &self.places[at] { Some(&**column) } else { None };
        let (mut spelling, mut form) =
            (self.spellings.get(&at).cloned(), self.forms.get(&at).cloned());
        let mut fill = |kind| {
            _ = form.get_or_insert_with(|| {
                Form { is_open: kind == Kind::Flag, ..Form::of(kind) }.into()
            })
        };
        match column {
            Some(Column::Categories(words)) if words.values().all(|word| flag(word).is_some()) => {
                let word_for = |bit| words.values().find(|word| flag(word) == Some(bit));
                spelling = Some([
                    word_for(false).unwrap_or("0").into(),
                    word_for(true).unwrap_or("1").into(),
                ]);
                fill(Kind::Flag);
            }
            Some(Column::Categories(_)) => fill(Kind::Word),
            _ if spelling.is_some() => fill(Kind::Flag),
            Some(Column::Numbers(_)) => fill(Kind::Number),
            _ => {}
        }
        if let (Some(Column::Categories(words)), Some(form)) = (column, &mut form)
            && form.kind == Kind::Word
            && words.values().len() <= MOST_CATEGORIES
        {
            form.words = Some(words.values().sorted().map_into().collect());
        }
        Heading {
            name: self.names[at].clone(),
            spelling: spelling.filter(|words| *words != ["0", "1"]),
            form,
        }
    }

    /// These rows' counts, on other columns.
    pub(crate) fn sample_with(&self, inputs: Columns, labels: BitColumn) -> Result<Sample, Error> {
        let sample = Sample::new(inputs, labels)?;
        match self.packed.counts() {
            Some(counts) => {
                Ok(sample.with_counts(counts.into())?.with_weight_unit(self.packed.weight_unit()))
            }
            None => Ok(sample),
        }
    }
}
