//! The examples that are kept back to test the formula. Nothing here looks at a label.

use mdnf_core::{BitColumn, Repeats, Sample};
use rand::SeedableRng;
use rand::seq::index;
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashSet;

use crate::part::Part;

/// The most examples held out: enough to bound the error at 0.003%.
const MOST: u64 = 100_000;

/// A split of a sample into examples to learn from, and examples to test on.
#[derive(Clone, Debug)]
pub struct Holdout {
    /// The row of each held example.
    pub(crate) held: Vec<usize>,
    /// Whether rows are copies, so that each held example stands for all the rows of its input.
    pub(crate) are_copies: bool,
    /// Whether the rows are all that matters, so that there is nothing to test.
    pub(crate) is_specification: bool,
    rows: BitColumn,
    counts: Option<Vec<u64>>,
}

impl Holdout {
    /// Holds nothing back, for rows that specify a function and are no sample of it.
    pub fn of_specification(sample: &Sample) -> Self {
        let Part { rows, counts, .. } = Part::whole(sample);
        Self { held: Vec::new(), are_copies: false, is_specification: true, rows, counts }
    }

    /// Holds a sixteenth of a small sample. The share falls as 4/√m, since near the fewest rows that
    /// suffice, every row that is withheld slows the search.
    pub(crate) fn draw(repeats: &Repeats, seed: u64) -> Self {
        let (sample, rng) = (repeats.sample, &mut Xoshiro256PlusPlus::seed_from_u64(!seed));
        let mut draw = |total: u64| {
            let size = (total / 16).min(4 * total.isqrt()).min(MOST);
            index::sample(rng, total as usize, size as usize).into_vec()
        };
        let (mut training, are_copies) = (Part::whole(sample), repeats.are_copies());
        let mut held;
        if are_copies {
            let (keys, mut seen) = (repeats.keys(), FxHashSet::default());
            let inputs = Vec::from_iter(training.rows.ones().filter(|&row| seen.insert(keys[row])));
            held = Vec::from_iter(draw(inputs.len() as u64).into_iter().map(|place| inputs[place]));
            held.sort_unstable();
            let hidden = FxHashSet::from_iter(held.iter().map(|&row| keys[row]));
            (0..sample.rows())
                .filter(|&row| hidden.contains(&keys[row]))
                .for_each(|row| training.set(row, 0));
        } else {
            let places = draw(Part::examples(sample).total());
            held = sample.rows_at(places.into_iter().map(|place| place as u64).collect());
            for &row in &held {
                training.set(
                    row,
                    if sample.counts_are_weights() { 0 } else { training.count(row) - 1 },
                );
            }
        }
        Self {
            held,
            are_copies,
            is_specification: false,
            rows: training.rows,
            counts: training.counts,
        }
    }

    /// The count of `row` among the examples to learn from.
    pub fn training_count(&self, row: usize) -> u64 {
        self.counts.as_ref().map_or(self.rows.get(row).into(), |counts| counts[row])
    }

    pub(crate) fn training<'a>(&self, sample: &'a Sample) -> Part<'a> {
        Part { sample, rows: self.rows.clone(), counts: self.counts.clone() }
    }
}
