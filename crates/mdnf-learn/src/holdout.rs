//! Examples that the search does not see, so that its formula can be tested on them.

use mdnf_core::Sample;
use rand::Rng;
use rand::seq::index;

use crate::part::Part;

/// The most examples held out: enough to bound the error at 0.003%.
const MOST: u64 = 100_000;

pub(crate) struct Holdout<'a> {
    /// The row of each held example, in order.
    pub(crate) held: Vec<usize>,
    /// The other examples.
    pub(crate) training: Part<'a>,
}

impl<'a> Holdout<'a> {
    /// Holds a sixteenth of a small sample. The share falls as 4/√m, since near the fewest rows that
    /// suffice, every row that is withheld slows the search.
    pub(crate) fn draw(sample: &'a Sample, rng: &mut impl Rng) -> Self {
        let total = sample.total();
        let size = (total / 16).min(4 * total.isqrt()).min(MOST);
        let mut held = index::sample(rng, total as usize, size as usize).into_vec();
        held.sort_unstable();
        if let Some(counts) = sample.counts() {
            let (mut row, mut before) = (0, 0);
            for place in &mut held {
                while before + counts[row] <= *place as u64 {
                    (row, before) = (row + 1, before + counts[row]);
                }
                *place = row;
            }
        }
        let mut training = Part::whole(sample);
        held.iter().for_each(|&row| training.set(row, training.count(row) - 1));
        Self { held, training }
    }
}
