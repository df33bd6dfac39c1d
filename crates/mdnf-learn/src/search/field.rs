//! The rows that one round of search counts over, weighted so that the baseline cancels out.

use mdnf_core::Term;
use mdnf_fourier::WeightedRows;
use rand::{Rng, RngExt};

use super::contrast::Contrast;
use super::knob;
use super::pool::{Class, Pool};
use super::strata::Strata;

pub(super) struct Field {
    pub(super) positives: WeightedRows,
    pub(super) negatives: WeightedRows,
    pub(super) contrast: Contrast,
}

/// Some rows of one stratum and label, and the weight of each.
struct Group {
    rows: Vec<u32>,
    weight: f32,
}

impl Field {
    pub(super) fn new(pool: &Pool, strata: &Strata, rng: &mut impl Rng) -> Self {
        let (mut positives, mut negatives) = (Vec::new(), Vec::new());
        for (stratum, chance) in strata.groups.iter().zip(strata.chances()) {
            let hazard = (-(1.0 - chance).ln()).powf(knob("EXP", 0.4));
            positives.push((&stratum.positives[..], hazard * (1.0 - chance) / chance));
            negatives.push((&stratum.negatives[..], hazard));
        }
        let moment = |power| -> f32 {
            positives
                .iter()
                .chain(&negatives)
                .map(|(rows, weight)| rows.len() as f32 * weight.powi(power))
                .sum()
        };
        let light = knob("LIGHT", 0.4) * moment(2) / moment(1);
        let floor = knob("FLOOR", 0.1);
        let most = negatives.iter().map(|(rows, weight)| rows.len() as f32 * weight).sum::<f32>()
            / (floor * pool.negatives.len() as f32).max(knob("MINNEG", 2048.));
        let positives: Vec<_> = positives
            .into_iter()
            .map(|(rows, weight)| thin(rows, weight, light.min(most), rng))
            .collect();
        let negatives: Vec<_> = negatives
            .into_iter()
            .map(|(rows, weight)| thin(rows, weight, light.min(most), rng))
            .collect();
        let ((positives, positive), (negatives, negative)) = rayon::join(
            || pack(pool, &pool.positives, &positives),
            || pack(pool, &pool.negatives, &negatives),
        );
        Self { positives, negatives, contrast: Contrast::new(positive, negative) }
    }

    pub(super) fn vars(&self) -> usize {
        self.positives.columns().vars()
    }

    pub(super) fn cost(&self, set: &Term) -> u64 {
        self.positives.cost(set) + self.negatives.cost(set)
    }
}

/// Rows lighter than `light` tell little each, so a share of them stands in for all.
fn thin(rows: &[u32], weight: f32, light: f32, rng: &mut impl Rng) -> Group {
    if weight >= light || rows.is_empty() {
        return Group { rows: rows.to_vec(), weight };
    }
    let kept = (rows.len() as f32 * weight / light).ceil() as u64;
    let offset = rng.random_range(0..rows.len() as u64);
    let step = ((rows.len() as u64) << 24) / kept.max(1);
    let start = (offset << 24) / kept.max(1);
    let picked =
        (0..kept).map(|index| rows[(((start + index * step) >> 24) as usize).min(rows.len() - 1)]);
    Group { rows: picked.collect(), weight: weight * rows.len() as f32 / kept as f32 }
}

/// Rounds the weights to integers, and gives their sum and their sum of squares.
fn pack(pool: &Pool, class: &Class, groups: &[Group]) -> (WeightedRows, [f64; 2]) {
    let heaviest = groups
        .iter()
        .filter(|group| !group.rows.is_empty())
        .map(|group| group.weight)
        .fold(f32::MIN_POSITIVE, f32::max);
    let rounded = |group: &Group| {
        (group.weight / heaviest * f32::from(WeightedRows::MAX_WEIGHT)).clamp(1.0, 32767.) as u16
    };
    let moments = [1, 2].map(|power| {
        groups
            .iter()
            .map(|group| group.rows.len() as f64 * f64::from(rounded(group)).powi(power))
            .sum()
    });
    let groups = groups.iter().map(|group| (&group.rows[..], rounded(group)));
    (WeightedRows::gather(class.rows(), groups, pool.backend), moments)
}
