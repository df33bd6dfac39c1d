//! The code length of the labels, in nats. [`Prices`](super::prices::Prices) has that of the rules.
//!
//! The model is a falling rule list (Wang and Rudin, 2015): a row's chance of being positive is the
//! highest rate among the rules that hold for it, or else a baseline. Rules share their rates, in
//! levels. The search minimises the sum of both lengths, which is the MDL principle (Rissanen, 1978).

use std::array;
use std::iter::zip;

use super::config::CONFIG;

/// Level 0 is for rows that no rule covers. The others have rising rates.
pub(crate) const LEVELS: usize = 25;
/// The level of rules that make no errors.
pub(crate) const TOP: usize = LEVELS - 1;
/// The first level whose rate is above one half.
pub(crate) const LIKELY: usize = LEVELS.div_ceil(2);
/// Groups of rows by Hamming weight, each of which may have its own baseline.
pub(crate) const STRATA: usize = 16;

/// All that the objective knows of a row: its label, stratum, level and weight, a power of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell(pub(crate) u16);

/// Numbers of rows, by cell.
pub(crate) type Tally = Vec<(Cell, u32)>;

impl Cell {
    /// The cells of one weight.
    pub(crate) const PER_WEIGHT: usize = 1 << 10;

    /// The binary digits of a weight that are after the point.
    pub(crate) const FRACTION_DIGITS: usize = 4;

    /// The cell of a row that no rule covers. Its weight is 2 to the power `digit`, over 2 to the power
    /// [`FRACTION_DIGITS`](Self::FRACTION_DIGITS).
    pub(crate) fn new(positive: bool, stratum: usize, digit: usize) -> Self {
        Self((Self::slot(digit) << 10 | stratum << 1 | usize::from(positive)) as u16)
    }

    /// Puts the weight 1 first, so that rows without weights need few cells. It is its own inverse.
    fn slot(digit: usize) -> usize {
        Self::FRACTION_DIGITS.checked_sub(digit).unwrap_or(digit)
    }

    pub(crate) fn at_level(self, level: usize) -> Self {
        Self(self.0 & !(31 << 5) | (level as u16) << 5)
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    pub(crate) fn label(self) -> usize {
        self.index() & 1
    }

    pub(crate) fn level(self) -> usize {
        self.index() >> 5 & 31
    }

    pub(crate) fn weight(self) -> f64 {
        (1_u64 << Self::slot(self.index() >> 10)) as f64 / (1 << Self::FRACTION_DIGITS) as f64
    }

    pub(crate) fn stratum(self) -> usize {
        self.index() >> 1 & 15
    }
}

/// A chance of being positive, and what each label costs under it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Chance {
    pub(crate) positive: f64,
    pub(crate) loss: [f64; 2],
}

impl Chance {
    fn new(positive: f64) -> Self {
        Self { positive, loss: [-(-positive).ln_1p(), -positive.ln()] }
    }
}

/// The rates and the baseline.
#[derive(Clone, Debug)]
pub(crate) struct Objective {
    rates: [Chance; LEVELS],
    baselines: [Chance; STRATA],
    /// The lowest level whose rate is above each baseline.
    first_level: [usize; STRATA],
    /// Whether the baseline rises with the Hamming weight. That stands in for the terms not yet
    /// found, whose joint effect would otherwise outweigh any one of them.
    pub(crate) stratified: bool,
    /// Whether the labels are known to be right.
    pub(crate) exact: bool,
    /// Whether they are, though errors are allowed for now.
    pub(crate) is_clean: bool,
    /// The lowest level that a new rule may have for now. Once it is 0, it stays so.
    pub(crate) floor: usize,
    /// Whether the second code counts.
    pub(crate) counts_errors: bool,
    /// How much the second code counts, and what a right and a wrong label cost under it.
    label_weight: f64,
    label_loss: [f64; 2],
}

/// The rows under the baseline, the positives among them, and the positives that it predicts.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Uncovered {
    rows: f64,
    positives: f64,
    expected: f64,
}

impl Uncovered {
    /// The nats that fitting the baseline to these rows would save.
    pub(crate) fn misfit(self) -> f64 {
        let part = |seen: f64, expected: f64| {
            if seen > 1e-6 && expected > 0.0 { seen * (seen / expected).ln() } else { 0.0 }
        };
        part(self.positives, self.expected)
            + part(self.rows - self.positives, self.rows - self.expected)
    }

    pub(crate) fn less(self, other: Self) -> Self {
        Self {
            rows: self.rows - other.rows,
            positives: self.positives - other.positives,
            expected: self.expected - other.expected,
        }
    }
}

/// What it costs to say that there is noise at all. The fewer the rows, the likelier it is that someone
/// has checked them all. And copies that never differ are one piece of evidence against noise.
pub(crate) fn price_of_noise(rows: usize, agreeing_copies: f64) -> f64 {
    let prior = 1.0 + CONFIG.checked_rows / (rows as f64 + CONFIG.checked_rows / 4.0);
    CONFIG.noise_price * (prior + libm::log(agreeing_copies).min(3.0))
}

/// Rates are denser near one half, where labels tell them apart best.
fn nominal_rate(level: f64) -> f64 {
    let log_odds = 3.2 * (0.165 * (level + 0.5 - LIKELY as f64)).sinh();
    1.0 / (1.0 + (-log_odds).exp())
}

/// Each level's lowest, nominal and highest rate.
static GRID: std::sync::LazyLock<[[f64; 3]; LEVELS]> = std::sync::LazyLock::new(|| {
    array::from_fn(|level| [-0.499, 0.0, 0.499].map(|offset| nominal_rate(level as f64 + offset)))
});

impl Objective {
    pub(crate) fn new(stratified: bool, exact: bool) -> Self {
        let mut objective = Self {
            rates: [Chance::default(); LEVELS],
            baselines: [Chance::default(); STRATA],
            first_level: [1; STRATA],
            stratified,
            exact,
            is_clean: false,
            floor: stratified.into(),
            counts_errors: !stratified && !exact,
            label_weight: 0.0,
            label_loss: [0.0; 2],
        };
        objective.fit(&[]);
        objective
    }

    pub(crate) fn rate(&self, level: usize) -> f64 {
        self.rates[level].positive
    }

    /// The levels that a rule may have.
    pub(crate) fn levels(&self) -> std::ops::Range<usize> {
        self.first_level[0].max(self.floor)..LEVELS
    }

    /// The factor on the price of a rule of `level`.
    pub(crate) fn price_factor(&self, level: usize) -> f64 {
        if level >= LIKELY { 1.0 + self.label_weight } else { 1.0 }
    }

    fn is_covered(&self, cell: Cell) -> bool {
        cell.level() >= self.first_level[cell.stratum()]
    }

    pub(crate) fn chance(&self, cell: Cell) -> &Chance {
        if self.is_covered(cell) {
            &self.rates[cell.level()]
        } else {
            &self.baselines[cell.stratum()]
        }
    }

    /// Whether a rule of `level` would raise the chance of the cell's rows.
    pub(crate) fn raises(&self, cell: Cell, level: usize) -> bool {
        level > cell.level() && level >= self.first_level[cell.stratum()]
    }

    /// The nats that the label of one of the cell's rows costs.
    pub(crate) fn loss(&self, cell: Cell) -> f64 {
        cell.weight() * self.label_loss(self.chance(cell), cell)
    }

    fn label_loss(&self, chance: &Chance, cell: Cell) -> f64 {
        match self.exact {
            // A false alarm must outweigh all the rows that a term could gain.
            true if cell.level() == TOP => [1e9, 0.0][cell.label()],
            true => [0.0, CONFIG.row_value][cell.label()],
            false => {
                chance.loss[cell.label()]
                    + self.label_loss[usize::from(chance.positive > 0.5) ^ cell.label()]
            }
        }
    }

    /// The nats that a rule of `level` saves on one of the cell's rows.
    pub(crate) fn saving(&self, cell: Cell, level: usize) -> f64 {
        if self.raises(cell, level) {
            self.loss(cell) - self.loss(cell.at_level(level))
        } else {
            0.0
        }
    }

    /// The nats that a rule on the tallied rows saves, at each level.
    pub(crate) fn savings(&self, tally: &[(Cell, u32)]) -> [f64; LEVELS] {
        let mut raised = [[0.0; 3]; LEVELS + 1];
        for &(cell, rows) in tally {
            let from = &mut raised[(cell.level() + 1).max(self.first_level[cell.stratum()])];
            from[cell.label()] += f64::from(rows) * cell.weight();
            from[2] += f64::from(rows) * self.loss(cell);
        }
        let mut sum = [0.0; 3];
        array::from_fn(|level| {
            zip(&mut sum, raised[level]).for_each(|(sum, more)| *sum += more);
            let loss = |positive| {
                self.label_loss(&self.rates[level], Cell::new(positive, 0, 0).at_level(level))
            };
            sum[2] - sum[0] * loss(false) - sum[1] * loss(true)
        })
    }

    /// The part of those savings that is on the second code.
    pub(crate) fn label_saving(&self, tally: &[(Cell, u32)], level: usize) -> f64 {
        let flipped =
            tally.iter().filter(|&&(cell, _)| level >= LIKELY && self.chance(cell).positive <= 0.5);
        let net: f64 = flipped
            .map(|&(cell, rows)| [-1.0, 1.0][cell.label()] * f64::from(rows) * cell.weight())
            .sum();
        net * (self.label_loss[1] - self.label_loss[0])
    }

    /// Those of the tallied rows that are under the baseline, and that a rule of `level` would raise.
    pub(crate) fn uncovered(&self, tally: &[(Cell, u32)], level: usize) -> Uncovered {
        let mut sum = Uncovered::default();
        for &(cell, rows) in tally {
            if !self.exact && !self.is_covered(cell) && self.raises(cell, level) {
                let rows = f64::from(rows) * cell.weight();
                sum.rows += rows;
                sum.positives += rows * cell.label() as f64;
                sum.expected += rows * self.chance(cell).positive;
            }
        }
        sum
    }

    /// Fits the baseline and the rates to the tally of all rows.
    ///
    /// On a fixed grid of rates, chance differences between rows would pay more the more rows there are.
    pub(crate) fn fit(&mut self, tally: &[(Cell, u32)]) {
        let (mut by_level, mut by_stratum) = ([[0.0; 2]; LEVELS], [[0.0; 2]; STRATA]);
        for &(cell, rows) in tally {
            let counts = match self.is_covered(cell) {
                true => &mut by_level[cell.level()],
                false => &mut by_stratum[if self.stratified { cell.stratum() } else { 0 }],
            };
            counts[cell.label()] += f64::from(rows) * cell.weight();
        }
        for (level, [negatives, positives]) in by_level.into_iter().enumerate() {
            let [lowest, nominal, highest] = GRID[level];
            // The nominal rate counts as the rows that would show four of the rarer label.
            let prior = 4.0 / nominal.min(1.0 - nominal);
            let rate = (positives + prior * nominal) / (positives + negatives + prior);
            self.rates[level] =
                Chance::new(rate.clamp(lowest, if level == TOP { 1.0 - 1e-15 } else { highest }));
        }
        self.baselines = rising_rates(by_stratum);
        self.first_level = self.baselines.map(|baseline| {
            let above =
                self.rates[1..TOP].partition_point(|rate| rate.positive <= baseline.positive);
            if self.exact { TOP } else { 1 + above }
        });
        let mut labels = [0.0; 2];
        for &(cell, rows) in tally {
            labels[usize::from(self.chance(cell).positive > 0.5) ^ cell.label()] +=
                f64::from(rows) * cell.weight();
        }
        self.label_weight = if self.counts_errors { CONFIG.error_weight } else { 0.0 };
        let noise = Chance::new(((labels[1] + 0.5) / (labels[0] + labels[1] + 1.0)).min(0.5));
        self.label_loss = noise.loss.map(|loss| self.label_weight * loss);
    }
}

/// Isotonic regression by pooling adjacent violators, with the Krichevsky-Trofimov estimate in each block.
fn rising_rates(counts: [[f64; 2]; STRATA]) -> [Chance; STRATA] {
    let mut blocks: Vec<(f64, f64, usize)> = Vec::new();
    for [negatives, mut positives] in counts {
        let (mut rows, mut span) = (positives + negatives, 1);
        while let Some(last) = blocks.pop_if(|last| last.0 * rows >= positives * last.1) {
            (positives, rows, span) = (positives + last.0, rows + last.1, span + last.2);
        }
        blocks.push((positives, rows, span));
    }
    let mut chances = blocks.into_iter().flat_map(|(positives, rows, span)| {
        std::iter::repeat_n(Chance::new(((positives + 0.5) / (rows + 1.0)).min(1.0 - 1e-15)), span)
    });
    array::from_fn(|_| chances.next().expect("the blocks span the strata"))
}
