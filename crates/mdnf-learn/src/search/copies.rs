//! How much evidence the copies of a row are.
//!
//! Rows that repeat may be independent examples of one input, or one example written many times.
//! Only in the first case do their labels differ as often as the noise says. So copies count for
//! one until there is a model to compare with, and then for their number over the design effect
//! (Kish, 1965) that the comparison shows.

use itertools::Itertools;
use mdnf_core::{Attribute, Rows};
use rustc_hash::FxHashMap;

use super::condition::mix;
use crate::part::Part;

/// The examples of one input, if there are several.
#[derive(Clone, Debug)]
pub(crate) struct Repeat {
    /// The first row with the input.
    pub(crate) row: u32,
    /// By label.
    pub(crate) copies: [u64; 2],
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

/// The inputs with several examples, and the rows that only repeat an earlier one.
pub(crate) fn find_repeats(keys: &[u64], origin: &[u32], part: &Part) -> (Vec<Repeat>, Vec<u32>) {
    // Most samples have no repeats, and a filter that fits the cache shows that quickly.
    let bits = (32 * keys.len()).next_power_of_two().max(64);
    let place = |key: u64| (key as usize % bits / 64, 1_u64 << (key % 64));
    let mut seen = vec![[0_u64; 2]; bits / 64];
    for (word, bit) in keys.iter().map(|&key| place(key)) {
        seen[word] = [seen[word][0] | bit, seen[word][1] | seen[word][0] & bit];
    }
    let units = [false, true].map(|label| unit(part, label));
    let (mut repeats, mut later) = (Vec::new(), Vec::new());
    let mut known = FxHashMap::default();
    for (row, &key) in (0..).zip(keys) {
        let (word, bit) = place(key);
        if seen[word][1] & bit != 0 || part.counts.is_some() {
            let index = *known.entry(key).or_insert(repeats.len());
            match repeats.get(index) {
                Some(_) => later.push(row),
                None => repeats.push(Repeat { row, copies: [0; 2] }),
            }
            let row = origin[row as usize] as usize;
            let label = usize::from(part.sample.labels().get(row));
            repeats[index].copies[label] += (part.copies(row) / units[label]).max(1);
        }
    }
    repeats.retain(|repeat| repeat.copies[0] + repeat.copies[1] > 1);
    (repeats, later)
}

/// A count that most rows of a label share is the weight of that label: tallies would differ.
fn unit(part: &Part, label: bool) -> u64 {
    const FEWEST_ROWS: usize = 8;
    let Some(counts) = &part.counts else { return 1 };
    let rows =
        (0..counts.len()).filter(|&row| counts[row] > 0 && part.sample.labels().get(row) == label);
    let mut copies = rows.map(|row| part.copies(row)).collect_vec();
    if copies.len() < FEWEST_ROWS {
        return 1;
    }
    let middle = copies.len() / 2;
    let median = *copies.select_nth_unstable(middle).1;
    if copies.iter().filter(|&&count| count == median).count() > middle { median } else { 1 }
}

/// How many copies are one example's worth of evidence, given each input's chance of being positive.
///
/// It is the number of inputs whose labels would differ if copies were independent, over the number
/// whose labels do. If none do, it is infinite.
pub(crate) fn design_effect(repeats: impl Iterator<Item = ([u64; 2], f64)>) -> f64 {
    let (mut expected, mut seen) = (0.0, 0.0);
    for ([negatives, positives], chance) in repeats {
        let copies = (negatives + positives) as f64;
        expected += 1.0 - chance.powf(copies) - (1.0 - chance).powf(copies);
        seen += f64::from(negatives > 0 && positives > 0);
    }
    if seen > 0.0 { (expected / seen).round().max(1.0) } else { f64::INFINITY }
}
