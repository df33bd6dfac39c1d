//! Whether equal rows are independent examples of one input, or copies of one example.

use std::collections::BTreeMap;
use std::iter::zip;

use crate::{Backend, Rows, Sample, Var, ones};

/// Examples that are looked at.
const PROBES: usize = 64;
/// An input repeats far more often than chance allows if it does so this many times as often.
const EXCESS: f64 = 20.0;
/// Rows are copies if the probes meet one such input for so many of them.
const SHARE: usize = 8;
/// Or if so many inputs all come a multiple of some number of times, which is no chance either.
const MULTIPLES: usize = 16;

/// The cells of a column that a sample does not hold. Equal cells give equal numbers.
pub type Cells<'a> = Box<dyn Fn(usize) -> u64 + 'a>;

/// The inputs of a table's rows, without their labels.
pub struct Repeats<'a> {
    /// The columns of zeros and ones, and the counts.
    pub sample: &'a Sample,
    /// The other columns.
    pub others: Vec<Cells<'a>>,
}

impl<'a> From<&'a Sample> for Repeats<'a> {
    fn from(sample: &'a Sample) -> Self {
        Self { sample, others: Vec::new() }
    }
}

impl Repeats<'_> {
    /// Whether inputs repeat far more often than they would if the columns were independent.
    pub fn are_copies(&self) -> bool {
        let (sample, inputs) = (self.sample, self.sample.inputs());
        let total: u64 = (0..sample.rows()).map(|row| sample.examples(row)).sum();
        // The golden ratio spreads the probes evenly, whatever period the file has.
        let place = |probe: u64| {
            ((u128::from(probe.wrapping_mul(0x9e37_79b9_7f4a_7c15)) * u128::from(total)) >> 64)
                as u64
        };
        let probes = sample.rows_at((1..=PROBES as u64).map(place).filter(|_| total > 0).collect());
        let inputs_met = BTreeMap::from_iter(probes.into_iter().map(|row| self.rows_like(row)));
        let divisor = inputs_met.values().copied().fold(0, greatest_common_divisor);
        if inputs_met.len() >= MULTIPLES && divisor > 1 {
            return true;
        }
        let others = inputs_met.into_iter().map(|(row, examples)| (row, examples - 1));
        let repeated = Vec::from_iter(others.filter(|probe| probe.1 > 0));
        if SHARE * repeated.len() < PROBES {
            return false;
        }
        let examples_in = |words: &[u64]| match sample.counts() {
            Some(_) => ones(words).map(|row| sample.examples(row)).sum(),
            None => words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>(),
        };
        let shares = Vec::from_iter(
            Var::all(sample.vars())
                .map(|var| examples_in(inputs.column(var)) as f64 / total as f64),
        );
        let is_excess = |&&(row, others): &&(usize, u64)| {
            let of_flag =
                |(var, share): (Var, &f64)| if inputs.get(row, var) { *share } else { 1.0 - share };
            let of_cell = |cells: &Cells| {
                let alike = (0..sample.rows()).filter(|&other| cells(other) == cells(row));
                alike.map(|other| sample.examples(other)).sum::<u64>() as f64 / total as f64
            };
            let chance = zip(Var::all(sample.vars()), &shares)
                .map(of_flag)
                .chain(self.others.iter().map(of_cell));
            let mut expected = chance.scan(total as f64, |expected, chance| {
                *expected *= chance;
                Some(*expected)
            });
            expected.any(|expected| EXCESS * expected < others as f64)
        };
        repeated.iter().filter(is_excess).nth(PROBES / SHARE - 1).is_some()
    }

    /// A hash of each row's input.
    pub fn keys(&self) -> Vec<u64> {
        let rows = Rows::from_columns(self.sample.inputs(), 0..self.sample.rows(), Backend::best());
        let key = |row| {
            let cells =
                rows.row(row).iter().copied().chain(self.others.iter().map(|cells| cells(row)));
            cells.fold(0, |key, cell| mix(key ^ cell))
        };
        (0..rows.rows()).map(key).collect()
    }

    /// The first row with the input of `row`, and the examples that have it.
    fn rows_like(&self, row: usize) -> (usize, u64) {
        const BLOCK: usize = 32;
        let (inputs, mut first_alike, mut examples) = (self.sample.inputs(), row, 0);
        let flips = Vec::from_iter(
            Var::all(inputs.vars()).map(|var| u64::from(!inputs.get(row, var)).wrapping_neg()),
        );
        for first in (0..inputs.rows().div_ceil(64)).step_by(BLOCK) {
            let mut alike = [u64::MAX; BLOCK];
            for (var, flip) in zip(Var::all(inputs.vars()), &flips) {
                zip(&mut alike, &inputs.column(var)[first..])
                    .for_each(|(alike, bits)| *alike &= bits ^ flip);
                if var.index() % 8 == 7 && alike.iter().fold(0, |any, word| any | word) == 0 {
                    break;
                }
            }
            let rows =
                ones(&alike).map(|bit| 64 * first + bit).take_while(|&other| other < inputs.rows());
            let rows =
                rows.filter(|&other| self.others.iter().all(|cells| cells(other) == cells(row)));
            for other in rows {
                first_alike = first_alike.min(other);
                examples += self.sample.examples(other);
            }
        }
        (first_alike, examples)
    }
}

/// One step of SplitMix64 (Steele, Lea and Flood, 2014), as a hash.
#[inline]
pub fn mix(seed: u64) -> u64 {
    let mut bits = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// The largest number that divides both.
pub fn greatest_common_divisor(first: u64, second: u64) -> u64 {
    if second == 0 { first } else { greatest_common_divisor(second, first % second) }
}
