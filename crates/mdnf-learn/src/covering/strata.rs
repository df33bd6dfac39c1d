//! A baseline for the labels: rows grouped by their number of ones.

use mdnf_core::BitColumn;

/// Strata to a standard deviation of the sums.
const STEPS: f64 = 2.0;
/// Standard deviations past which all rows share the outermost stratum.
const REACH: f64 = 3.0;

/// The pool's rows, in groups whose chance of being positive is about even.
pub(crate) struct Strata {
    pub(crate) groups: Vec<Stratum>,
    /// The stratum of each positive row.
    of_positive: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Stratum {
    pub(crate) positives: Vec<u32>,
    pub(crate) negatives: Vec<u32>,
}

impl Strata {
    /// Groups the rows by the given sums, in steps of a fraction of their spread.
    pub(crate) fn new(positive_sums: &[u32], negative_sums: &[u32]) -> Self {
        let sums = || positive_sums.iter().chain(negative_sums).map(|&sum| u64::from(sum));
        let rows = (positive_sums.len() + negative_sums.len()).max(1) as f64;
        let mean = sums().sum::<u64>() as f64 / rows;
        let spread = (sums().map(|sum| u128::from(sum * sum)).sum::<u128>() as f64 / rows
            - mean * mean)
            .max(0.)
            .sqrt();
        let step = (spread / STEPS).round().max(1.0);
        let reach = (REACH * spread / step).ceil();
        let of_sum: Vec<u8> = (0..=sums().max().unwrap_or(0))
            .map(|sum| {
                (((sum as f64 - mean.round()) / step).floor().clamp(-reach, reach) + reach) as u8
            })
            .collect();
        let mut groups = Vec::from_iter((0..=2 * reach as usize).map(|_| Stratum::default()));
        for (row, &sum) in negative_sums.iter().enumerate() {
            groups[usize::from(of_sum[sum as usize])].negatives.push(row as u32);
        }

        Self {
            groups,
            of_positive: positive_sums.iter().map(|&sum| of_sum[sum as usize]).collect(),
        }
    }

    /// Lists in each stratum the positive rows that are still open.
    pub(crate) fn keep_open(&mut self, open: &BitColumn) {
        self.groups.iter_mut().for_each(|stratum| stratum.positives.clear());
        for row in open.ones() {
            self.groups[usize::from(self.of_positive[row])].positives.push(row as u32);
        }
    }

    /// The chance that an open row of each stratum is positive, smoothed towards its neighbours.
    pub(crate) fn chances(&self) -> Vec<f32> {
        let sizes =
            |stratum: &Stratum| (stratum.positives.len() as f32, stratum.negatives.len() as f32);
        let mut blocks: Vec<(f32, f32, usize)> = Vec::new();
        // Pools adjacent strata until the chance rises with the sum, as it must for a monotone target.
        for (mut positives, negatives) in self.groups.iter().map(sizes) {
            let (mut rows, mut span) = (positives + negatives, 1);
            while let Some(last) = blocks.pop_if(|last| last.0 * rows >= positives * last.1) {
                (positives, rows, span) = (positives + last.0, rows + last.1, span + last.2);
            }
            blocks.push((positives, rows, span));
        }
        let spread_out = |(positives, rows, span): (f32, f32, usize)| {
            std::iter::repeat_n((positives + 0.5) / (rows + 1.0), span)
        };
        blocks.into_iter().flat_map(spread_out).collect()
    }

    pub(crate) fn of_positive(&self, row: u32) -> usize {
        self.of_positive[row as usize].into()
    }
}
