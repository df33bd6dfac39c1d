//! Where to cut a column of numbers.

use std::iter::zip;
use std::ops::Range;

use itertools::Itertools;
use mdnf_core::Scale;

/// The most cuts of one column that are placed by looking at the labels.
const MOST_SPLITS: usize = 24;

/// The negative and the positive examples at or below each value of a column.
pub(crate) struct Tally {
    /// Increasing, and finite.
    pub values: Vec<f64>,
    /// Entry i counts the examples of the first i values.
    below: Vec<[u64; 2]>,
}

impl Tally {
    /// Takes values, none of them NaN, each with its negative and positive examples.
    pub fn new(cells: impl Iterator<Item = (f64, [u64; 2])>) -> Self {
        // Adding zero turns -0 into 0.
        let finite = |(value, counts): (f64, _)| (value.clamp(f64::MIN, f64::MAX) + 0.0, counts);
        let mut cells = cells.filter(|cell| cell.1 != [0, 0]).map(finite).collect_vec();
        cells.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut values, mut below, mut sum) = (Vec::new(), vec![[0, 0]], [0, 0]);
        for run in cells.chunk_by(|a, b| a.0 == b.0) {
            sum = run.iter().fold(sum, |sum, (_, more)| [sum[0] + more[0], sum[1] + more[1]]);
            values.push(run[0].0);
            below.push(sum);
        }
        Self { values, below }
    }

    /// Increasing thresholds: up to `even` that share the examples evenly, for effects that show
    /// only beside other columns, and those at which the labels plainly change, however far out.
    pub fn thresholds(&self, even: usize, scale: Scale) -> Vec<f64> {
        let count = self.values.len();
        let cuts = if count <= even + 1 {
            (1..count).collect_vec()
        } else {
            self.quantiles(even).chain(self.splits()).sorted_unstable().dedup().collect()
        };
        cuts.into_iter().map(|cut| scale.between(self.values[cut - 1], self.values[cut])).collect()
    }

    fn quantiles(&self, count: usize) -> impl Iterator<Item = usize> {
        let last = self.values.len() - 1;
        let total = |counts: &[u64; 2]| (counts[0] + counts[1]) as f64;
        let step = total(&self.below[last + 1]) / (count + 1) as f64;
        (1..=count).map(move |place| {
            self.below.partition_point(|below| total(below) < step * place as f64).clamp(1, last)
        })
    }

    /// Splits the range whose labels differ most, again and again, as a decision tree would.
    fn splits(&self) -> Vec<usize> {
        let mut open = Vec::from_iter(self.best_split(0..self.values.len()));
        let mut cuts = Vec::new();
        while cuts.len() < MOST_SPLITS
            && let Some(best) = open.iter().position_max_by(|a, b| a.0.total_cmp(&b.0))
        {
            let (_, cut, range) = open.swap_remove(best);
            cuts.push(cut);
            open.extend(
                [range.start..cut, cut..range.end]
                    .into_iter()
                    .flat_map(|part| self.best_split(part)),
            );
        }
        cuts
    }

    /// The cut with the largest χ², if that is more than chance gives among so many cuts.
    fn best_split(&self, range: Range<usize>) -> Option<(f64, usize, Range<usize>)> {
        let [negatives, positives] = self.within(range.clone()).map(|count| count as f64);
        let all = negatives + positives;
        let chi_squared = |cut| {
            let [left_negatives, left_positives] = self.within(range.start..cut).map(|n| n as f64);
            let left = left_negatives + left_positives;
            let skew = left_positives * negatives - left_negatives * positives;
            all * skew * skew / (left * (all - left) * negatives * positives)
        };
        let cuts = range.start + 1..range.end;
        let chance = 2.0 * (cuts.len() as f64).ln();
        let scored = zip(cuts.clone().map(chi_squared), cuts);
        let (score, cut) =
            scored.filter(|cut| cut.0 > chance).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some((score, cut, range))
    }

    fn within(&self, range: Range<usize>) -> [u64; 2] {
        [0, 1].map(|label| self.below[range.end][label] - self.below[range.start][label])
    }

    /// The values whose labels plainly differ from those on both sides, as those of a code do.
    pub fn spikes(&self) -> Vec<f64> {
        /// Each side has at least so many examples, and four for each of the value's own.
        const FEWEST_BESIDE: u64 = 32;
        let (count, total) = (self.values.len(), |counts: &[u64; 2]| counts[0] + counts[1]);
        let chance = (count as f64).ln() + 1.0;
        let is_spike = |&at: &usize| {
            let own = self.within(at..at + 1);
            let beside = total(&own).saturating_mul(4).max(FEWEST_BESIDE);
            let first = total(&self.below[at]).saturating_sub(beside);
            let last = total(&self.below[at + 1]).saturating_add(beside);
            let start = self.below.partition_point(|below| total(below) <= first) - 1;
            let end = self.below.partition_point(|below| total(below) < last).min(count);
            let [left, right] =
                [start..at, at + 1..end].map(|side| contrast(own, self.within(side)));
            left.min(right) > chance || left.max(right) < -chance
        };
        let inner = (1..count.saturating_sub(1)).filter(|&at| self.examples(at) > 1);
        inner.filter(is_spike).map(|at| self.values[at]).collect()
    }

    /// Whether neighbouring values have like labels: their autocorrelation is two deviations above 0.
    pub fn has_trend(&self) -> bool {
        let count = self.values.len();
        let [negatives, positives] = self.within(0..count).map(|count| count as f64);
        let residuals = (0..count).map(|at| {
            let (own, examples) = (self.within(at..at + 1)[1] as f64, self.examples(at) as f64);
            (own - examples * positives / (positives + negatives)) / examples.sqrt()
        });
        let together: f64 = residuals.clone().tuple_windows().map(|(a, b)| a * b).sum();
        together * (count as f64).sqrt() > 2.0 * residuals.map(|own| own * own).sum::<f64>()
    }

    /// The examples that have the value at this place.
    pub fn examples(&self, at: usize) -> u64 {
        self.within(at..at + 1).iter().sum()
    }
}

/// The log likelihood ratio for two groups of negative and positive examples having rates of their
/// own. It is negative if the first has the lower rate.
pub(crate) fn contrast(first: [u64; 2], second: [u64; 2]) -> f64 {
    let [first, second] = [first, second].map(|group| group.map(|count| count as f64));
    let entropy = |[negatives, positives]: [f64; 2]| {
        let part = |count: f64| {
            if count > 0.0 { count * ((negatives + positives) / count).ln() } else { 0.0 }
        };
        part(negatives) + part(positives)
    };
    let saved =
        entropy([first[0] + second[0], first[1] + second[1]]) - entropy(first) - entropy(second);
    saved.copysign(first[1] * second[0] - first[0] * second[1])
}
