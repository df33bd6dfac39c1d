//! Examples that the search does not see until it has a formula to test on them.

use mdnf_core::{Backend, BitColumn, Rows, Sample};
use rand::Rng;
use rand::seq::index;

use crate::covering::example_rows;

/// The most examples held out: enough to bound the error at 0.003%.
const MOST: u64 = 100_000;

pub(crate) struct Holdout {
    /// The row of each held example, in order.
    examples: Vec<usize>,
    /// The rows that have an example that is not held.
    pub(crate) visible: BitColumn,
}

impl Holdout {
    /// Holds a tenth of a small sample. The share falls as 6/√m, since near the fewest rows that
    /// suffice, every row that is withheld slows the search.
    pub(crate) fn draw(sample: &Sample, rng: &mut impl Rng) -> Self {
        let total = sample.total();
        let held = (total / 10).min(6 * total.isqrt()).min(MOST);
        let mut places = index::sample(rng, total as usize, held as usize).into_vec();
        places.sort_unstable();
        let examples = match sample.counts() {
            None => places,
            Some(counts) => {
                let (mut row, mut before) = (0, 0);
                let row_of = |place: usize| {
                    while before + counts[row] <= place as u64 {
                        (row, before) = (row + 1, before + counts[row]);
                    }
                    row
                };
                places.into_iter().map(row_of).collect()
            }
        };
        let mut visible = example_rows(sample);
        for copies in examples.chunk_by(|a, b| a == b) {
            visible.set(copies[0], (copies.len() as u64) < sample.count(copies[0]));
        }
        Self { examples, visible }
    }

    pub(crate) fn len(&self) -> u64 {
        self.examples.len() as u64
    }

    /// How many held examples lie in the marked rows.
    pub(crate) fn count_in(&self, rows: &BitColumn) -> u64 {
        self.examples.iter().filter(|&&row| rows.get(row)).count() as u64
    }

    /// The rows that the search cannot have seen.
    pub(crate) fn unseen(&self, sample: &Sample, backend: Backend) -> Sample {
        let hidden = &example_rows(sample) ^ &self.visible;
        let inputs = Rows::from_marked(sample.inputs(), &hidden, backend).to_columns(backend);
        let labels = hidden.ones().map(|row| sample.labels().get(row)).collect();
        Sample::new(inputs, labels).expect("each row has a label")
    }
}
