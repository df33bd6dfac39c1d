//! The rows that the search is fitted to, by row and by column.

use std::borrow::Cow;
use std::iter::zip;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::dispatch;
use mdnf_core::{Backend, BitColumn, Columns, Rows, Var, ones};
use mdnf_fourier::row_sums;

use super::condition::{Condition, Conjunction, Language};
use super::copies::{Repeat, find_repeats, input_keys};
use super::objective::{Cell, STRATA};
use crate::part::Part;

/// Each input stands once for each label, and each binary digit of its evidence.
pub(crate) struct Pool<'a> {
    pub(crate) language: &'a Language<'a>,
    pub(crate) rows: Rows,
    pub(crate) columns: Columns,
    /// Each row's cell while no rule covers it.
    pub(crate) cells: Vec<Cell>,
    /// One more than the highest cell that a row can have.
    pub(crate) cell_count: usize,
    all: BitColumn,
    pub(crate) positives: BitColumn,
    pub(crate) repeats: Vec<Repeat>,
    pub(crate) backend: Backend,
    /// Where a row with each one's input stands in the sample.
    pub(crate) origin: Vec<u32>,
    /// For each attribute, the rows between each two of its thresholds, by value.
    bins: Vec<Vec<OnceLock<Vec<(f64, u32)>>>>,
    sign_votes: OnceLock<[usize; 2]>,
    work: AtomicU64,
}

impl<'a> Pool<'a> {
    /// The `taken` rows of `sample`, where `design_effect` copies count as one example.
    pub(crate) fn new(
        part: &Part,
        language: &'a Language,
        taken: &BitColumn,
        design_effect: f64,
        backend: Backend,
    ) -> Self {
        let sample = part.sample;
        let mut rows = Rows::from_marked(sample.inputs(), taken, backend);
        let mut origin = Vec::with_capacity(rows.rows());
        taken.ones().for_each(|row| origin.push(row as u32));
        let flags = Vec::from_iter(
            Var::all(sample.vars()).map(|var| u8::from(language.attribute(var).is_none())),
        );
        let strata = strata(&row_sums(&rows, &flags, backend));
        let label = |row: u32| sample.labels().get(row as usize);
        let mut cells = Vec::from_iter(
            zip(&origin, &strata).map(|(&row, &stratum)| Cell::new(label(row), stratum.into(), 0)),
        );

        let (mut repeats, later) =
            find_repeats(&input_keys(&rows, &origin, language.attributes), &origin, part);
        if !repeats.is_empty() {
            let mut single = !&BitColumn::zeros(origin.len());
            let repeated = later.into_iter().chain(repeats.iter().map(|repeat| repeat.row));
            repeated.for_each(|row| single.set(row as usize, false));
            let mut listed = Vec::from_iter(single.ones().map(|row| row as u32));
            cells = listed.iter().map(|&row| cells[row as usize]).collect();
            for repeat in &mut repeats {
                let row = std::mem::replace(&mut repeat.row, listed.len() as u32);
                for (positive, copies) in zip([false, true], repeat.copies) {
                    let evidence = ((copies as f64 / design_effect) as u64).max(copies.min(1));
                    for digit in ones(&[evidence]) {
                        listed.push(row);
                        cells.push(Cell::new(positive, strata[row as usize].into(), digit));
                    }
                }
            }
            rows = rows.select(&listed);
            origin = listed.iter().map(|&row| origin[row as usize]).collect();
        }
        let highest = cells.iter().map(|cell| cell.index()).max().unwrap_or(0);
        let labels = Vec::from_iter(cells.iter().map(|cell| cell.label() as u8));
        let bins = |thresholds: usize| Vec::from_iter((0..=thresholds).map(|_| OnceLock::new()));
        Self {
            language,
            columns: rows.to_columns(backend),
            all: !&BitColumn::zeros(cells.len()),
            positives: BitColumn::from_bytes(&labels).expect("labels are 0 or 1"),
            cell_count: (highest + 1).next_multiple_of(Cell::PER_WEIGHT),
            bins: language
                .attributes
                .iter()
                .map(|attribute| bins(attribute.thresholds.len()))
                .collect(),
            sign_votes: OnceLock::new(),
            work: AtomicU64::new(0),
            rows,
            cells,
            repeats,
            backend,
            origin,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    /// Counts estimated cycles: a measure of work that every machine agrees on.
    pub(crate) fn charge(&self, cycles: usize) {
        self.work.fetch_add(cycles as u64, Ordering::Relaxed);
    }

    pub(crate) fn work(&self) -> f64 {
        self.work.load(Ordering::Relaxed) as f64
    }

    /// How many variables plainly correlate with the label, and how many with its negation.
    pub(crate) fn sign_votes(&self) -> [usize; 2] {
        *self.sign_votes.get_or_init(|| {
            let (rows, positives) = (self.len() as f64, self.positives.count_ones() as f64);
            let mut votes = [0; 2];
            dispatch!(self.backend.level(), _ => {
                for var in Var::all(self.columns.vars()).filter(|&var| self.language.attribute(var).is_none()) {
                    let (mut ones, mut both) = (0, 0);
                    for (bits, positives) in zip(self.columns.column(var), self.positives.words()) {
                        (ones, both) = (ones + u64::from(bits.count_ones()), both + u64::from((bits & positives).count_ones()));
                    }
                    let (ones, share) = (ones as f64, positives / rows);
                    let excess = both as f64 - ones * share;
                    let variance = ones * (1.0 - ones / rows) * share * (1.0 - share);
                    votes[usize::from(excess < 0.0)] += usize::from(excess * excess > 6.0 * variance);
                }
            });
            votes
        })
    }

    pub(crate) fn holds(&self, row: usize, condition: Condition) -> bool {
        let var = condition.literal.var;
        let is_one = match condition.moved() {
            Some(threshold) => self.number(self.language.column(var), row) >= threshold,
            None => self.rows.row(row)[var.index() / 64] >> (var.index() % 64) & 1 == 1,
        };
        is_one != condition.literal.negated
    }

    /// The rows that `term` covers.
    pub(crate) fn cover(&self, term: &Conjunction) -> Vec<u64> {
        self.cover_in(term, 0..self.len().div_ceil(64))
    }

    /// Some words of the [`cover`](Self::cover).
    pub(crate) fn cover_in(&self, term: &Conjunction, words: Range<usize>) -> Vec<u64> {
        let mut covered = self.all.words()[words.clone()].to_vec();
        self.charge(100 + covered.len() * (term.width() + 1) / 2);
        for &condition in term.literals() {
            let (column, flip) = self.column(condition);
            dispatch!(self.backend.level(), _ => {
                for (covered, bits) in zip(&mut covered, &column[words.clone()]) {
                    *covered &= bits ^ flip;
                }
            });
        }
        covered
    }

    pub(crate) fn covers_negative(&self, term: &Conjunction) -> bool {
        zip(self.cover(term), self.positives.words())
            .any(|(covered, positives)| covered & !positives != 0)
    }

    /// For each condition of `term`, the rows that fail only it.
    pub(crate) fn near_misses(&self, term: &Conjunction) -> Vec<Vec<u64>> {
        let columns =
            Vec::from_iter(term.literals().iter().map(|&condition| self.column(condition)));
        let (mut covered, mut near) = (self.all_rows(), self.all_rows());
        self.charge(200 + covered.len() * (term.width() + 1));
        dispatch!(self.backend.level(), _ => {
            for (column, flip) in &columns {
                for ((covered, near), bits) in zip(zip(&mut covered, &mut near), &**column) {
                    *near = *covered | *near & (bits ^ flip);
                    *covered &= bits ^ flip;
                }
            }
        });
        let failing = |(column, flip): &(Cow<[u64]>, u64)| {
            zip(&near, &**column).map(|(near, bits)| near & !(bits ^ flip)).collect()
        };
        columns.iter().map(failing).collect()
    }

    /// The rows that have `bin` of the thresholds of an attribute at or below their number, by number.
    pub(crate) fn bin(&self, column: usize, bin: usize) -> &[(f64, u32)] {
        self.bins[column][bin].get_or_init(|| {
            let attribute = &self.language.attributes[column];
            let threshold =
                |place: usize| self.columns.column(Var::new(attribute.vars.start + place));
            let mut within = if bin == 0 { self.all_rows() } else { threshold(bin - 1).to_vec() };
            if bin < attribute.thresholds.len() {
                zip(&mut within, threshold(bin)).for_each(|(within, above)| *within &= !above);
            }
            let cells = ones(&within).map(|row| (self.number(column, row), row as u32));
            let mut cells = Vec::from_iter(cells.filter(|cell| !cell.0.is_nan()));
            cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            cells
        })
    }

    fn number(&self, column: usize, row: usize) -> f64 {
        let numbers = self.language.attributes[column].numbers.expect("it has thresholds");
        numbers.get(self.origin[row] as usize)
    }

    /// The bits of a condition's variable, and what to XOR them with.
    fn column(&self, condition: Condition) -> (Cow<'_, [u64]>, u64) {
        let (var, flip) = (condition.literal.var, condition.literal.flip());
        let Some(threshold) = condition.moved() else {
            return (self.columns.column(var).into(), flip);
        };
        let column = self.language.column(var);
        let thresholds = &self.language.attributes[column].thresholds;
        let bin = thresholds.partition_point(|&other| other <= threshold);
        let mut bits = match bin < thresholds.len() {
            true => self.columns.column(Var::new(var.index() + bin)).to_vec(),
            false => vec![0; self.positives.words().len()],
        };
        let cells = self.bin(column, bin);
        let above = &cells[cells.partition_point(|cell| cell.0 < threshold)..];
        above.iter().for_each(|&(_, row)| bits[row as usize / 64] |= 1 << (row % 64));
        self.charge(2 * above.len());
        (bits.into(), flip)
    }

    fn all_rows(&self) -> Vec<u64> {
        self.all.words()[..self.len().div_ceil(64)].to_vec()
    }
}

/// Groups the Hamming weights in steps of half their standard deviation, out to three of them.
fn strata(weights: &[u32]) -> Vec<u8> {
    const REACH: f64 = (STRATA / 2 - 2) as f64;
    let rows = weights.len().max(1) as f64;
    let moment = |power| {
        weights.iter().map(|&weight| u128::from(u64::from(weight).pow(power))).sum::<u128>() as f64
            / rows
    };
    let mean = moment(1);
    let step = ((moment(2) - mean * mean).max(0.0).sqrt() / 2.0).round().max(1.0);
    let stratum = |weight| {
        (((f64::from(weight) - mean.round()) / step).floor().clamp(-REACH, REACH) + REACH) as u8
    };
    let of_weight = Vec::from_iter((0..=weights.iter().copied().max().unwrap_or(0)).map(stratum));
    weights.iter().map(|&weight| of_weight[weight as usize]).collect()
}
