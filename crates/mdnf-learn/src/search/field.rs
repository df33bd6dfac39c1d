//! The rows that one round of search counts over, weighted so that the baseline cancels out.

use std::iter::zip;

use mdnf_core::Term;
use mdnf_fourier::WeightedRows;
use rand::{Rng, RngExt};

use super::contrast::Contrast;
use crate::covering::{Class, Pool, Strata};

/// A stratum weighs as its hazard to this power. The chance that the rest of a term holds grows
/// with the hazard: at power 1 if all of the term is still to find, and at 0 if none is.
const HAZARD_POWER: f32 = 0.4;
/// Rows below this share of the typical weight are thinned.
const LIGHT: f32 = 0.4;
/// Thinning leaves at least this share of the negative rows, and this many.
const NEGATIVES_KEPT: (f32, f32) = (0.1, 2048.0);

pub(super) struct Field {
    pub(super) positives: WeightedRows,
    pub(super) negatives: WeightedRows,
    pub(super) contrast: Contrast,
}

/// For some sets and every variable, the weight of each label's rows that have both.
#[derive(Default)]
pub(super) struct Counts {
    hits: Vec<u64>,
    misses: Vec<u64>,
    vars: usize,
}

impl Counts {
    /// Counts the extensions of `sets`, and returns the work that it took.
    pub(super) fn fill(
        &mut self,
        positives: &WeightedRows,
        negatives: &WeightedRows,
        sets: &[Term],
    ) -> u64 {
        self.vars = positives.columns().vars();
        positives.count_extensions(sets, &mut self.hits);
        negatives.count_extensions(sets, &mut self.misses);
        sets.iter().map(|set| positives.cost(set) + negatives.cost(set)).sum()
    }

    /// The positive and the negative weights for one of the sets.
    pub(super) fn of(&self, set: usize) -> (&[u64], &[u64]) {
        (&self.hits[set * self.vars..][..self.vars], &self.misses[set * self.vars..][..self.vars])
    }
}

/// Some rows of one stratum and label, and the weight of each.
struct Group {
    rows: Vec<u32>,
    weight: f32,
}

impl Field {
    pub(super) fn new(pool: &Pool, strata: &Strata, rng: &mut impl Rng) -> Self {
        let (mut positives, mut negatives) = (Vec::new(), Vec::new());
        for (stratum, chance) in zip(&strata.groups, strata.chances()) {
            let weight = (-(-chance).ln_1p()).powf(HAZARD_POWER);
            positives.push((&stratum.positives[..], weight * (1.0 - chance) / chance));
            negatives.push((&stratum.negatives[..], weight));
        }
        let moment = |groups: &[(&[u32], f32)], power| -> f32 {
            groups.iter().map(|(rows, weight)| rows.len() as f32 * weight.powi(power)).sum()
        };
        let both = |power| moment(&positives, power) + moment(&negatives, power);
        let fewest = (NEGATIVES_KEPT.0 * pool.negatives.len() as f32).max(NEGATIVES_KEPT.1);
        let light = (LIGHT * both(2) / both(1)).min(moment(&negatives, 1) / fewest);
        let [positives, negatives] = [positives, negatives].map(|groups| {
            Vec::from_iter(groups.into_iter().map(|(rows, weight)| thin(rows, weight, light, rng)))
        });
        let ((positives, positive), (negatives, negative)) = rayon::join(
            || pack(pool, &pool.positives, &positives),
            || pack(pool, &pool.negatives, &negatives),
        );
        Self { positives, negatives, contrast: Contrast::new(positive, negative) }
    }

    /// Counts the extensions of `sets`, and returns the work that it took.
    pub(super) fn count(&self, sets: &[Term], counts: &mut Counts) -> u64 {
        counts.fill(&self.positives, &self.negatives, sets)
    }

    /// The score of `set` less each of its variables in turn.
    pub(super) fn scores_without_each(&self, set: &Term) -> impl Iterator<Item = f32> {
        let (mut more_hits, mut more_misses) = (Vec::new(), Vec::new());
        let hits = self.positives.count_near_misses(set, &mut more_hits);
        let misses = self.negatives.count_near_misses(set, &mut more_misses);
        zip(more_hits, more_misses)
            .map(move |(hit, miss)| self.contrast.score(hits + hit, misses + miss))
    }
}

/// Rows lighter than `light` tell little each, so an evenly spaced share of them stands in for all.
fn thin(rows: &[u32], weight: f32, light: f32, rng: &mut impl Rng) -> Group {
    let all = rows.len() as u64;
    let kept = (all as f32 * weight / light).ceil() as u64;
    if kept >= all || kept == 0 {
        return Group { rows: rows.to_vec(), weight };
    }
    // In fixed point, to save a division for each row.
    let step = (all << 24) / kept;
    let start = rng.random_range(0..step);
    let picked = (0..kept).map(|index| rows[((start + index * step) >> 24) as usize]);
    Group { rows: picked.collect(), weight: weight * all as f32 / kept as f32 }
}

/// Rounds the weights to integers, and gives their sum and their sum of squares.
fn pack(pool: &Pool, class: &Class, groups: &[Group]) -> (WeightedRows, [f64; 2]) {
    let groups = groups.iter().filter(|group| !group.rows.is_empty());
    let heaviest = groups.clone().map(|group| group.weight).fold(0.0, f32::max);
    let rounded = groups.map(|group| {
        let weight = (group.weight / heaviest * f32::from(WeightedRows::MAX_WEIGHT)) as u16;
        (&group.rows[..], weight.max(1))
    });
    let moments = [1, 2].map(|power| {
        rounded
            .clone()
            .map(|(rows, weight)| rows.len() as f64 * f64::from(weight).powi(power))
            .sum()
    });
    (WeightedRows::gather(class.rows(), rounded, pool.backend), moments)
}
