//! The training rows as the search sees them: each input once, in random order.

use std::iter::zip;
use std::sync::OnceLock;

use mdnf_core::{Backend, BitColumn, Columns, Cut, Rows, Var};
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::values::BLOCK_ROWS;
use crate::part::Part;
use crate::search::{Evidence, Language, Repeat, agreeing_copies, find_repeats, input_keys};

pub(super) struct Pool {
    /// With rows of zeros, they fill whole blocks.
    pub(super) rows: Rows,
    pub(super) columns: Columns,
    /// Where a row with each one's input stands in the sample.
    pub(super) origin: Vec<u32>,
    /// The inputs that are more or less than one example.
    pub(super) repeats: Vec<Repeat>,
    /// The label that has more evidence.
    pub(super) labels: BitColumn,
    /// How much more it has. Padding has none.
    pub(super) weights: Vec<f32>,
    /// The evidence that both labels have, which is an error whatever the circuit says.
    pub(super) ties: Vec<f32>,
    pub(super) backend: Backend,
    /// For each attribute.
    by_number: Vec<OnceLock<Vec<(f64, u32)>>>,
    /// Examples for each input, if the labels of an input never differ, and else 1.
    pub(super) agreeing_copies: f64,
}

impl Pool {
    /// Each input counts once for each of its labels.
    pub(super) fn new(
        part: &Part,
        language: &Language,
        rng: &mut Xoshiro256PlusPlus,
        backend: Backend,
    ) -> Self {
        let rows = Rows::from_marked(part.sample.inputs(), &part.rows, backend);
        let origin = Vec::from_iter(part.rows.ones().map(|row| row as u32));
        let (mut repeats, later) =
            find_repeats(&input_keys(&rows, &origin, language.attributes), &origin, part);
        let mut kept = Vec::from_iter(0..rows.rows() as u32);
        later.into_iter().for_each(|row| kept[row as usize] = u32::MAX);
        kept.retain(|&row| row != u32::MAX);
        kept.shuffle(rng);
        let mut places = vec![0; rows.rows()];
        zip(&kept, 0..).for_each(|(&row, place)| places[row as usize] = place);
        repeats.iter_mut().for_each(|repeat| repeat.row = places[repeat.row as usize]);
        let origin = Vec::from_iter(kept.iter().map(|&row| origin[row as usize]));

        let padded = kept.len().max(1).next_multiple_of(BLOCK_ROWS);
        kept.resize(padded, u32::MAX);
        let rows = rows.select(&kept);
        let label = |row| origin.get(row).is_some_and(|&at| part.sample.labels().get(at as usize));
        let mut pool = Self {
            columns: rows.to_columns(backend),
            labels: (0..padded).map(label).collect(),
            weights: (0..padded).map(|row| f32::from(row < origin.len())).collect(),
            ties: vec![0.0; padded],
            by_number: vec![OnceLock::new(); language.attributes.len()],
            agreeing_copies: agreeing_copies(&repeats, origin.len()),
            rows,
            origin,
            repeats,
            backend,
        };
        pool.weigh(Evidence::ONCE);
        pool
    }

    pub(super) fn len(&self) -> usize {
        self.origin.len()
    }

    pub(super) fn blocks(&self) -> usize {
        self.weights.len() / BLOCK_ROWS
    }

    pub(super) fn weigh(&mut self, evidence: Evidence) {
        for repeat in &self.repeats {
            let [negative, positive] =
                [0, 1].map(|label| evidence.of(repeat.weights[label], label));
            let row = repeat.row as usize;
            self.labels.set(row, positive > negative);
            self.weights[row] = (positive - negative).abs() as f32;
            self.ties[row] = positive.min(negative) as f32;
        }
    }

    /// The evidence that copies are, beside a circuit that has `output` on the pool.
    pub(super) fn measure(&self, output: &BitColumn) -> Evidence {
        let mut inputs = [[0.0; 2]; 2];
        for row in 0..self.len() {
            let (cell, label) =
                (&mut inputs[usize::from(output.get(row))], usize::from(self.labels.get(row)));
            cell[label] += 1.0;
            cell[1 - label] += f64::from(self.ties[row] > 0.0);
        }
        let level = |row| usize::from(output.get(row));
        Evidence::measure(&self.repeats, self.repeats.len() < self.len(), inputs, level)
            .unwrap_or(Evidence::ONCE)
    }

    pub(super) fn column_of(&self, cut: Cut, language: &Language) -> BitColumn {
        let numbers = language.numbers(cut.like).expect("a cut is of numbers");
        let holds =
            |row| self.origin.get(row).is_some_and(|&at| numbers.get(at as usize) >= cut.threshold);
        (0..self.columns.rows()).map(holds).collect()
    }

    /// Makes the variables those of the sample, and then one for each of `cuts`.
    pub(super) fn set_cuts(&mut self, cuts: &[Cut], language: &Language) {
        let mut columns = Columns::zeros(language.vars() + cuts.len(), self.columns.rows());
        for var in Var::all(language.vars()) {
            columns.edit(var, |words| words.copy_from_slice(self.columns.column(var)));
        }
        for (&cut, var) in zip(cuts, language.vars()..) {
            columns.edit(Var::new(var), |words| {
                words.copy_from_slice(self.column_of(cut, language).words())
            });
        }
        self.rows = Rows::from_columns(&columns, 0..columns.rows(), self.backend);
        self.columns = columns;
    }

    /// The rows that have a number in the column that `var` tests, each with it, in its order.
    pub(super) fn by_number(&self, language: &Language, var: Var) -> &[(f64, u32)] {
        self.by_number[language.column(var)].get_or_init(|| {
            let numbers = language.numbers(var).expect("the variable is a threshold");
            let rows = zip(&self.origin, 0..).map(|(&at, row)| (numbers.get(at as usize), row));
            let mut rows = Vec::from_iter(rows.filter(|row| !row.0.is_nan()));
            rows.sort_by(|a, b| a.0.total_cmp(&b.0));
            rows
        })
    }
}
