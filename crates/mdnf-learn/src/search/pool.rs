//! The rows that the search is fitted to, by row and by column.

use std::borrow::Cow;
use std::iter::zip;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::dispatch;
use mdnf_core::{Backend, BitColumn, Columns, Rows, Var, ones};
use mdnf_fourier::row_sums;
use smallvec::SmallVec;

use super::condition::{Condition, Conjunction, Language};
use super::copies::{Evidence, Repeat, agreeing_copies, find_repeats, input_keys};
use super::groups::Groups;
use super::objective::{Cell, STRATA};
use crate::part::Part;

/// Values in order, each with its row.
type Bin = Vec<(f64, u32)>;

/// Each input stands once for each label, and each binary digit of its evidence.
pub(crate) struct Pool<'a> {
    pub(crate) language: &'a Language<'a>,
    pub(crate) rows: Rows,
    pub(crate) columns: Columns,
    /// Each row's cell while no rule covers it.
    pub(crate) cells: Vec<Cell>,
    /// The rows by those cells.
    pub(crate) first_groups: OnceLock<Groups>,
    /// One more than the highest cell that a row can have.
    pub(crate) cell_count: usize,
    all: BitColumn,
    pub(crate) positives: BitColumn,
    pub(crate) repeats: Vec<Repeat>,
    /// Whether some inputs are just one example.
    pub(crate) has_singles: bool,
    /// Examples for each input, if the labels of an input never differ, and else 1.
    pub(crate) agreeing_copies: f64,
    /// Whether the rows with the fewest ones are all but never positive, as in a clean failure log.
    /// Noise would fall on them too.
    pub(crate) is_quiet: bool,
    pub(crate) backend: Backend,
    /// Where a row with each one's input stands in the sample.
    pub(crate) origin: Vec<u32>,
    /// For each attribute, the rows between each two of its thresholds, by value.
    bins: Vec<Vec<OnceLock<Bin>>>,
    sign_votes: OnceLock<[usize; 2]>,
    work: AtomicU64,
}

impl<'a> Pool<'a> {
    /// The `taken` rows of `sample`, each with its `evidence`.
    pub(crate) fn new(
        part: &Part,
        language: &'a Language,
        taken: &BitColumn,
        evidence: Evidence,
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
        let mut cells =
            Vec::from_iter(zip(&origin, &strata).map(|(&row, &stratum)| {
                Cell::new(label(row), stratum.into(), Cell::FRACTION_DIGITS)
            }));

        let (mut repeats, later) =
            find_repeats(&input_keys(&rows, &origin, language.attributes), &origin, part);
        let has_singles = later.len() + repeats.len() < origin.len();
        if !repeats.is_empty() || !later.is_empty() {
            let mut is_single = !&BitColumn::zeros(origin.len());
            let repeated = later.into_iter().chain(repeats.iter().map(|repeat| repeat.row));
            repeated.for_each(|row| is_single.set(row as usize, false));
            let (mut listed, once) = (Vec::new(), std::mem::take(&mut cells));
            let mut list = |row: u32, label: usize, weight: f64| {
                let steps = (evidence.of(weight, label) * (1 << Cell::FRACTION_DIGITS) as f64)
                    .ceil() as u64;
                for digit in ones(&[steps]) {
                    listed.push(row);
                    cells.push(Cell::new(label == 1, strata[row as usize].into(), digit));
                }
                listed.len() as u32
            };
            let mut next =
                is_single.ones().fold(0, |_, row| list(row as u32, once[row].label(), 1.0));
            for repeat in &mut repeats {
                let row = std::mem::replace(&mut repeat.row, next);
                list(row, 0, repeat.weights[0]);
                next = list(row, 1, repeat.weights[1]);
            }
            rows = rows.select(&listed);
            origin = listed.iter().map(|&row| origin[row as usize]).collect();
        }
        let agreeing_copies = agreeing_copies(&repeats, cells.len());
        let highest = cells.iter().map(|cell| cell.index()).max().unwrap_or(0);
        let labels = Vec::from_iter(cells.iter().map(|cell| cell.label() as u8));
        let bins = |thresholds: usize| Vec::from_iter((0..=thresholds).map(|_| OnceLock::new()));
        Self {
            language,
            is_quiet: is_quiet(&cells),
            columns: rows.to_columns(backend),
            all: !&BitColumn::zeros(cells.len()),
            positives: BitColumn::from_bytes(&labels).expect("labels are 0 or 1"),
            cell_count: (highest + 1).next_multiple_of(Cell::PER_WEIGHT),
            bins: language
                .attributes
                .iter()
                .map(|attribute| bins(attribute.thresholds.len()))
                .collect(),
            first_groups: OnceLock::new(),
            sign_votes: OnceLock::new(),
            work: AtomicU64::new(0),
            rows,
            cells,
            repeats,
            has_singles,
            agreeing_copies,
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
        for three in term.literals().chunks(3) {
            // A short last chunk repeats a column, which is cheaper than a pass for each.
            let columns = SmallVec::<[_; 3]>::from_iter(three.iter().map(|&at| self.column(at)));
            let [a, b, c] = [0, 1, 2].map(|place| &columns[place % columns.len()]);
            let bits = zip(&a.0[words.clone()], zip(&b.0[words.clone()], &c.0[words.clone()]));
            let flips = [a.1, b.1, c.1];
            dispatch!(self.backend.level(), _ => {
                for (covered, (a, (b, c))) in zip(&mut covered, bits) {
                    *covered &= (a ^ flips[0]) & (b ^ flips[1]) & (c ^ flips[2]);
                }
            });
        }
        covered
    }

    pub(crate) fn covers_negative(&self, term: &Conjunction) -> bool {
        zip(self.cover(term), self.positives.words())
            .any(|(covered, positives)| covered & !positives != 0)
    }

    /// `term` with the new thresholds that keep every negative row out and one of `seeds` in. `None` if
    /// it still covers a negative row that the offered variables could keep out.
    pub(crate) fn separate(&self, mut term: Conjunction, seeds: &[usize]) -> Option<Conjunction> {
        loop {
            let negatives = Vec::from_iter(
                zip(self.cover(&term), self.positives.words())
                    .map(|(rows, positives)| rows & !positives),
            );
            let Some(negative) = ones(&negatives).next() else { return Some(term) };
            let holds = |seed: usize| term.literals().iter().all(|&at| self.holds(seed, at));
            let seed = *seeds
                .iter()
                .find(|&&seed| self.rows.row(seed) == self.rows.row(negative) && holds(seed))
                .or(seeds.iter().find(|&&seed| !self.language.signed && holds(seed)))?;
            let mut columns = self
                .language
                .attributes
                .iter()
                .enumerate()
                .filter(|(_, attribute)| attribute.numbers.is_some());
            let cut = columns.find_map(|(column, attribute)| {
                let [own, other] = [seed, negative].map(|row| self.number(column, row));
                let is_allowed = own > other || own < other && self.language.signed;
                let cut = Condition::at(
                    attribute,
                    attribute.scale.between(own.min(other), own.max(other)),
                    own < other,
                );
                (is_allowed && self.holds(seed, cut) && !self.holds(negative, cut)).then_some(cut)
            });
            term = term.with(cut?);
        }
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

/// Whether the rows up to some Hamming weight have under a twentieth of the positives that chance would give.
fn is_quiet(cells: &[Cell]) -> bool {
    let mut counts = [[0.0; 2]; STRATA];
    cells.iter().for_each(|cell| counts[cell.stratum()][cell.label()] += 1.0);
    let share = counts.iter().map(|counts| counts[1]).sum::<f64>() / cells.len() as f64;
    let (mut rows, mut positives) = (0.0, 0.0);
    counts.into_iter().any(|counts| {
        (rows, positives) = (rows + counts[0] + counts[1], positives + counts[1]);
        20.0 * (positives + 0.5) < rows * share
    })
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
