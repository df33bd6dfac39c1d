//! How much evidence the copies of a row are.
//!
//! Rows that repeat may be independent examples of one input, or one example written many times.
//! Only in the first case do their labels differ as often as the noise says. So copies count for
//! one until there is a model to compare with, and then for their number over the design effect
//! (Kish, 1965) that the comparison shows.

use itertools::Itertools;
use mdnf_core::{Attribute, Rows, mix};
use rustc_hash::FxHashMap;

use super::config::CONFIG;
use super::cover::Cover;
use super::objective::LEVELS;
use crate::part::Part;

/// The examples of one input, if there are several or they have a weight.
#[derive(Clone, Debug)]
pub(crate) struct Repeat {
    /// The first row with the input.
    pub(crate) row: u32,
    /// By label.
    pub(crate) weights: [f64; 2],
}

impl Repeat {
    /// The weights as whole numbers of examples.
    pub(crate) fn copies(&self) -> [f64; 2] {
        self.weights.map(|weight| if weight > 0.0 { weight.round().max(1.0) } else { 0.0 })
    }

    pub(crate) fn has_both_labels(&self) -> bool {
        self.weights.iter().all(|&weight| weight > 0.0)
    }
}

/// Turns weights into evidence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Evidence {
    /// How many copies are one example's worth.
    design_effect: f64,
    /// By label, the weight of a heavy input. A lighter one counts for less than an example.
    heavy: [f64; 2],
}

impl Evidence {
    /// Each input counts once for each of its labels.
    pub(crate) const ONCE: Self = Self { design_effect: f64::INFINITY, heavy: [0.0; 2] };

    /// Each example counts.
    pub(crate) const IN_FULL: Self = Self { design_effect: 1.0, heavy: [1.0; 2] };

    /// Each example counts, if most inputs have several and no rule pays on single ones. The labels of
    /// independent examples need never differ, as where one word decides them.
    pub(crate) fn of_independent_rows(cover: &Cover) -> Option<Self> {
        let is_needed = cover.rules.is_empty() && 2 * cover.pool.repeats.len() > cover.pool.len();
        is_needed.then_some(Self::IN_FULL)
    }

    /// The examples that `weight` on one label of an input is worth.
    pub(crate) fn of(self, weight: f64, label: usize) -> f64 {
        if weight == 0.0 {
            0.0
        } else {
            (weight / self.design_effect).floor().max((weight / self.heavy[label]).min(1.0))
        }
    }

    /// As [`measure`](Self::measure), for a cover that counts each input once.
    pub(crate) fn of_cover(cover: &Cover) -> Option<Self> {
        let mut inputs = [[0.0; 2]; LEVELS];
        cover
            .all()
            .into_iter()
            .for_each(|(cell, rows)| inputs[cell.level()][cell.label()] += f64::from(rows));
        Self::measure(&cover.pool.repeats, cover.pool.has_singles, inputs, |row| {
            cover.cell(row).level()
        })
    }

    /// What a model shows, if it differs much from counting each input once. The model puts each row
    /// at a `level`, and `examples` are the inputs by level and label.
    ///
    /// The design effect grows with the number of inputs whose labels would differ if copies were
    /// independent, over the number whose labels do. Rules not yet found raise that ratio a little too.
    pub(crate) fn measure<const N: usize>(
        repeats: &[Repeat],
        has_singles: bool,
        mut examples: [[f64; 2]; N],
        level: impl Fn(usize) -> usize,
    ) -> Option<Self> {
        let inputs = [0, 1].map(|label| examples.iter().map(|rows| rows[label]).sum::<f64>());
        let level = |repeat: &Repeat| level(repeat.row as usize);
        for repeat in repeats {
            (0..2).for_each(|label| {
                examples[level(repeat)][label] += (repeat.copies()[label] - 1.0).max(0.0)
            });
        }
        let differing = |repeat: &Repeat| {
            let ([negatives, positives], copies) =
                (examples[level(repeat)], repeat.copies().iter().sum());
            let chance: f64 = (positives + 0.5) / (positives + negatives + 1.0);
            1.0 - chance.powf(copies) - (1.0 - chance).powf(copies)
        };
        let seen = repeats.iter().filter(|repeat| repeat.has_both_labels()).count() as f64;
        let design_effect = if seen > 0.0 {
            (repeats.iter().map(differing).sum::<f64>() / seen / CONFIG.unfit_ratio)
                .powi(3)
                .max(1.0)
        } else {
            f64::INFINITY
        };
        // The upper quartile. Each label has its own, so that weighting a label only moves the cut-off.
        let heavy = [0, 1].map(|label| {
            let mut weights = repeats
                .iter()
                .map(|repeat| repeat.weights[label])
                .filter(|&weight| weight > 0.0)
                .collect_vec();
            weights.resize(inputs[label] as usize, 1.0);
            let place = weights.len() * 3 / 4;
            if weights.is_empty() {
                1.0
            } else {
                *weights.select_nth_unstable_by(place, f64::total_cmp).1
            }
        });
        let evidence = Self { design_effect, heavy };
        let differs =
            |weight: f64, label| weight > 0.0 && !(0.6..2.0).contains(&evidence.of(weight, label));
        let mut weights = repeats
            .iter()
            .map(|repeat| repeat.weights)
            .chain([[1.0; 2]].into_iter().filter(|_| has_singles));
        weights.any(|weights| differs(weights[0], 0) || differs(weights[1], 1)).then_some(evidence)
    }
}

/// Examples for each of so many `inputs`, if the labels of an input never differ, and else 1.
pub(crate) fn agreeing_copies(repeats: &[Repeat], inputs: usize) -> f64 {
    let extra: f64 = repeats.iter().map(|repeat| repeat.copies().iter().sum::<f64>() - 1.0).sum();
    if repeats.iter().any(Repeat::has_both_labels) {
        1.0
    } else {
        1.0 + extra / inputs.max(1) as f64
    }
}

/// A hash of each of `rows`, which stand at `origin` in the sample, and of its numbers.
pub(crate) fn input_keys(rows: &Rows, origin: &[u32], attributes: &[Attribute]) -> Vec<u64> {
    let of_bits = |row| rows.row(row).iter().fold(0, |key, word| mix(key ^ word));
    let mut keys = Vec::from_iter((0..rows.rows()).map(of_bits));
    for numbers in attributes.iter().filter_map(|attribute| attribute.numbers) {
        for (key, &row) in keys.iter_mut().zip(origin) {
            *key = mix(*key ^ (numbers.get(row as usize) + 0.0).to_bits());
        }
    }
    keys
}

/// The inputs that are more or less than one example, and the rows that only repeat an earlier one.
pub(crate) fn find_repeats(keys: &[u64], origin: &[u32], part: &Part) -> (Vec<Repeat>, Vec<u32>) {
    // Most samples have no repeats, and a filter that fits the cache shows that quickly.
    let bits = (32 * keys.len()).next_power_of_two().max(64);
    let place = |key: u64| (key as usize % bits / 64, 1_u64 << (key % 64));
    let mut seen = vec![[0_u64; 2]; bits / 64];
    for (word, bit) in keys.iter().map(|&key| place(key)) {
        seen[word] = [seen[word][0] | bit, seen[word][1] | seen[word][0] & bit];
    }
    let units = [false, true].map(|label| unit(part, origin, label));
    let (mut repeats, mut later) = (Vec::new(), Vec::new());
    let mut known = FxHashMap::default();
    for ((row, &key), &origin) in (0..).zip(keys).zip(origin) {
        let ((word, bit), label) =
            (place(key), usize::from(part.sample.labels().get(origin as usize)));
        let is_shared = seen[word][1] & bit != 0;
        if is_shared || part.counts.is_some() {
            let index =
                if is_shared { *known.entry(key).or_insert(repeats.len()) } else { repeats.len() };
            match repeats.get(index) {
                Some(_) => later.push(row),
                None => repeats.push(Repeat { row, weights: [0.0; 2] }),
            }
            repeats[index].weights[label] += part.count(origin as usize) as f64 / units[label];
        }
    }
    repeats
        .retain(|repeat| repeat.has_both_labels() || repeat.weights[0] + repeat.weights[1] != 1.0);
    (repeats, later)
}

/// The count that is one example. A count that most rows of a label share is the weight of that
/// label, since tallies would differ.
fn unit(part: &Part, rows: &[u32], label: bool) -> f64 {
    let Some(counts) = &part.counts else { return 1.0 };
    let rows = rows.iter().filter(|&&row| part.sample.labels().get(row as usize) == label);
    let mut counts = rows.map(|&row| counts[row as usize]).collect_vec();
    let middle = counts.len() / 2;
    let median =
        (counts.len() >= CONFIG.fewest_alike).then(|| *counts.select_nth_unstable(middle).1);
    let shared =
        median.filter(|median| counts.iter().filter(|&count| count == median).count() > middle);
    shared.map_or(part.sample.weight_unit().map_or(1.0, f64::recip), |count| count as f64)
}
