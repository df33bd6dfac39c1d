//! LIBSVM and SVMlight: a label, then `index:value` for each feature that is not zero.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::sparse::SparseColumn;
use super::{Counts, TableFile, assemble, check_size};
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

pub(super) fn read(mut blocks: Blocks, options: &CsvOptions) -> Result<TableFile, Error> {
    let mut rows = Rows { needs_labels: options.target != Target::None, ..Rows::default() };
    blocks.for_each_line(|text, line| rows.read(text, line))?;
    let Rows { mut features, mut labels, count, lines, needs_labels, .. } = rows;

    let wanted: Option<Vec<usize>> = match &options.variables {
        Variables::Named(names) => {
            names.iter().map(|name| name.strip_prefix('x')?.parse().ok()).collect()
        }
        _ => Some(Vec::new()),
    };
    let first = usize::from(!features.contains_key(&0));
    let highest = features.keys().copied().max().unwrap_or(0);
    let other_uses = options.ignore.len() + usize::from(options.count.is_some());
    let indices: Vec<usize> = match (&options.variables, &wanted) {
        (Variables::Positional(vars), _) => (first..).take(vars + other_uses).collect(),
        (Variables::Named(names), None) => (first..).take(names.len() + other_uses).collect(),
        _ => {
            let gapless = first..if highest <= GAPLESS_INDICES { highest } else { 0 };
            let known = features.keys().chain(wanted.iter().flatten()).copied();
            gapless.chain(known).sorted_unstable().dedup().collect()
        }
    };
    check_size(count, indices.len())?;

    let names = indices.iter().map(|index| format!("x{index}")).chain(["y".into()]);
    let mut options = options.clone();
    if !matches!(options.target, Target::Column(_)) {
        options.target = Target::Column((indices.len() + 1).to_string());
    }
    let names = wanted.is_some().then(|| names.collect());
    let (layout, mut schema) = Layout::declared(names, indices.len() + 1, lines.line(0), &options)?;
    schema.target = schema.target.filter(|_| needs_labels);
    let mut take = |column: usize| match indices.get(column) {
        Some(index) => features.remove(index).unwrap_or_default(),
        None => std::mem::take(&mut labels),
    };
    let counts = Counts::from_column(&layout, |column| take(column).into_numbers(count));
    assemble(&layout, schema, count, lines, counts, |column| take(column).finish(count))
}

#[derive(Default)]
struct Rows {
    features: FxHashMap<usize, SparseColumn>,
    labels: SparseColumn,
    needs_labels: bool,
    count: usize,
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
        if self.cells.len() > COLUMN_LIMIT {
            return Err(ErrorKind::TooManyColumns);
        }
        for &(index, value) in &self.cells {
            self.features.entry(index).or_default().set(self.count, value);
        }
        self.lines.push(self.count, line);
        self.count += 1;
        check_size(self.count, self.features.len())
    }
}

#[inline]
fn feature(word: &[u8]) -> Option<(usize, f64)> {
    let (index, value) = word.split_at(word.iter().position(|&byte| byte == b':')?);
    Some((parsed(index)?, if value == b":1" { 1.0 } else { parsed(&value[1..])? }))
}
