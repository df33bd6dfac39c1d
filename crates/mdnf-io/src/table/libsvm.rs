//! LIBSVM and SVMlight: a label, then `index:value` for each feature that is not zero.

use itertools::Itertools;
use mdnf_table::cell::Raw;
use rustc_hash::FxHashMap;

use super::sparse::SparseColumn;
use super::{BATCH_BLOCKS, Counts, Portion, Source, TableFile, assemble, check_rows};
use crate::csv::Layout;
use crate::error::excerpt;
use crate::text::{Blocks, before_comment, parsed, words};
use crate::{COLUMN_LIMIT, CsvOptions, Error, ErrorKind, LineMap, Target, Variables};

/// Up to this highest index, features that never occur are columns too.
const GAPLESS_INDICES: usize = 1 << 16;

/// Whether `line` could be a row, and if so whether it has a feature.
pub(super) fn has_features(line: &[u8]) -> Option<bool> {
    let mut words = words(before_comment(line));
    let first = words.next()?;
    let is_label = first.split(|&byte| byte == b',').all(|label| parsed::<f64>(label).is_some());
    match words.find(|word| !word.starts_with(b"qid:")) {
        Some(second) => {
            feature(second).filter(|_| is_label || feature(first).is_some()).map(|_| true)
        }
        None => parsed::<f64>(first).map(|_| false),
    }
}

/// A reader of LIBSVM.
pub(super) struct Libsvm<'a> {
    blocks: Blocks<'a>,
    line: u64,
    /// The index of the first column, once it is known.
    first: Option<usize>,
}

impl<'a> Libsvm<'a> {
    pub(super) fn new(blocks: Blocks<'a>, options: &CsvOptions) -> Self {
        Self { blocks, line: 1, first: options.first_index }
    }
}

impl Source for Libsvm<'_> {
    fn read(&mut self, options: &CsvOptions, portion: Portion) -> Result<Option<TableFile>, Error> {
        let index = |name: &String| name.strip_prefix('x')?.parse::<usize>().ok();
        let (wanted, by_position) = match &options.variables {
            Variables::Named(names) => match names.iter().map(index).collect::<Option<Vec<_>>>() {
                Some(indices) => (Some(indices), None),
                None => (None, Some(names.len())),
            },
            Variables::Positional(vars) => (Some(Vec::new()), Some(*vars)),
            Variables::Rest => (Some(Vec::new()), None),
        };
        let other_uses = options.ignore.len() + usize::from(options.count.is_some());
        let width = by_position.map(|vars| vars + other_uses);
        let mut rows = Rows { needs_labels: options.target != Target::None, ..Rows::default() };
        // Each batch costs some work for each of the model's columns.
        let batch_blocks =
            BATCH_BLOCKS + width.or(wanted.as_ref().map(Vec::len)).unwrap_or(0) / 8192;
        let (mut block, mut blocks) = (Vec::new(), 0);
        while self
            .blocks
            .next_lines(&mut block, &mut self.line, |text, line| rows.read(text, line))?
        {
            let shown = match rows.features.contains_key(&0) {
                true => Some(0),
                false => width.filter(|&width| rows.highest >= width).map(|_| 1),
            };
            if width.is_some()
                && (self.first, shown) == (Some(1), Some(0))
                && options.first_index.is_none()
            {
                return Err(ErrorKind::FirstIndex.into());
            }
            (self.first, blocks) = (self.first.or(shown), blocks + 1);
            let is_settled = width.is_none() || self.first.is_some();
            if portion == Portion::Batch && blocks >= batch_blocks && rows.count > 0 && is_settled {
                break;
            }
        }
        let Rows { mut features, mut labels, count, lines, needs_labels, highest, .. } = rows;
        if count == 0 {
            return Ok(None);
        }
        let indices: Vec<usize> = match (width, self.first) {
            (Some(_), None) if !features.is_empty() => return Err(ErrorKind::FirstIndex.into()),
            (Some(width), first) => (first.unwrap_or(1)..).take(width).collect(),
            (None, first) => {
                let gapless =
                    first.unwrap_or(1)..if highest <= GAPLESS_INDICES { highest } else { 0 };
                let known = features.keys().chain(wanted.iter().flatten()).copied();
                gapless.chain(known).sorted_unstable().dedup().collect()
            }
        };
        if indices.len() > COLUMN_LIMIT {
            return Err(ErrorKind::TooManyColumns.into());
        }

        let names = indices.iter().map(|index| format!("x{index}")).chain(["y".into()]);
        let target = match &options.target {
            Target::Column(wanted) => wanted.clone(),
            _ => (indices.len() + 1).to_string(),
        };
        let options = &CsvOptions { target: Target::Column(target), ..options.clone() };
        let names = wanted.is_some().then(|| names.collect());
        let (layout, mut schema) =
            Layout::declared(names, indices.len() + 1, lines.line(0), options)?;
        schema.target = schema.target.filter(|_| needs_labels);
        let mut take = |column: usize| match indices.get(column) {
            Some(index) => features.remove(index).unwrap_or_default().take(count),
            None => labels.take(count),
        };
        let counts = Counts::from_column(&layout, |column| take(column).into_numbers(count));
        let typed = |column, lines: &LineMap| {
            let typed = layout.reading(column, options).column(Raw::Plain(take(column)), count);
            typed.map_err(|fault| layout.blame(fault, column, lines))
        };
        assemble(&layout, schema, count, lines, counts, typed).map(Some)
    }
}

#[derive(Default)]
struct Rows {
    features: FxHashMap<usize, SparseColumn>,
    labels: SparseColumn,
    needs_labels: bool,
    count: usize,
    highest: usize,
    lines: LineMap,
    cells: Vec<(usize, f64)>,
}

impl Rows {
    fn read(&mut self, text: &[u8], line: u64) -> Result<(), ErrorKind> {
        let mut words = words(before_comment(text)).peekable();
        let Some(&first) = words.peek() else { return Ok(()) };
        match parsed::<f64>(first) {
            Some(label) => {
                self.labels.set(self.count, label);
                words.next();
            }
            None if first.contains(&b',') => {
                return Err(ErrorKind::Unsupported("several labels in a row".into()));
            }
            None if self.needs_labels => return Err(ErrorKind::BadLabel(excerpt(first))),
            None => {}
        }
        self.cells.clear();
        for word in words.filter(|word| !word.starts_with(b"qid:")) {
            self.cells.push(feature(word).ok_or_else(|| ErrorKind::BadFeature(excerpt(word)))?);
        }
        self.cells.sort_unstable_by_key(|cell| cell.0);
        if let Some(pair) = self.cells.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(ErrorKind::RepeatedIndex(pair[0].0));
        }
        self.highest = self.highest.max(self.cells.last().map_or(0, |cell| cell.0));
        for &(index, value) in &self.cells {
            self.features.entry(index).or_default().set(self.count, value);
        }
        self.lines.push(self.count, line);
        self.count += 1;
        if self.features.len() > COLUMN_LIMIT {
            Err(ErrorKind::TooManyColumns)
        } else {
            check_rows(self.count)
        }
    }
}

#[inline]
fn feature(word: &[u8]) -> Option<(usize, f64)> {
    let (index, value) = word.split_at(word.iter().position(|&byte| byte == b':')?);
    Some((parsed(index)?, if value == b":1" { 1.0 } else { parsed(&value[1..])? }))
}
