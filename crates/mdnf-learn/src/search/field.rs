//! The rows that one round of walks counts over, each weighted by what it can tell.

use std::iter::zip;

use mdnf_core::{Term, Var};
use mdnf_fourier::WeightedRows;
use rand::{Rng, RngExt};

use super::contrast::Contrast;
use crate::covering::{Class, Pool, Strata};

/// The weights are the likelihood ratios for a set whose term holds on this share of its rows:
/// about three variables short, which is where walks are won or lost.
const REST_HOLDS: f32 = 0.1;
/// That share grows with a stratum's hazard, to a power between 0 (nothing of the term is left to
/// find) and 1 (all of it is).
const HAZARD_POWER: f32 = 0.4;
/// Thinning leaves this many negative rows, if there are so many.
const FEWEST_NEGATIVES: f32 = 2048.0;
/// The largest part of a variable's own lean that is taken off the sets that hold it.
const MOST_DISCOUNT: f32 = 0.9;

/// 8 MB in each of the two layouts.
const CACHED_CELLS: usize = 1 << 26;

pub(super) struct Field {
    pub(super) positives: WeightedRows,
    pub(super) negatives: WeightedRows,
    pub(super) contrast: Contrast,
    /// For each variable, the factor on the positive weight of a set that holds it.
    pub(super) discounts: Vec<f32>,
    /// The score of each variable that some positive row has.
    pub(super) single_scores: Vec<(Var, f32)>,
}

/// For some sets and every variable, the weight of each label's rows that have both.
#[derive(Default)]
pub(super) struct Counts {
    hits: Vec<u64>,
    misses: Vec<u64>,
    vars: usize,
}

impl Counts {
    /// How many sets to count at once, so that the counts take a few megabytes.
    pub(super) fn batch(vars: usize) -> usize {
        ((1 << 20) / vars.max(1)).max(4)
    }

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
#[derive(Clone, Copy)]
struct Group<'a> {
    rows: &'a [u32],
    weight: f32,
}

impl Field {
    /// Rows lighter than `thinning` times the typical weight are sampled, in proportion to their weight.
    pub(super) fn new(pool: &Pool, strata: &Strata, thinning: f32, rng: &mut impl Rng) -> Self {
        let [positives, negatives] = weigh(strata);
        let typical = (moment(&positives, 2) + moment(&negatives, 2)) / 2.0;
        let light = (thinning * typical).min(1.0 / FEWEST_NEGATIVES);
        let offset = rng.random();
        let ((positives, positive), (negatives, negative)) = rayon::join(
            || pack(pool, &pool.positives, &positives, light, offset),
            || pack(pool, &pool.negatives, &negatives, light, offset),
        );
        let contrast = Contrast::new(positive, negative);
        let mut counts = Counts::default();
        counts.fill(&positives, &negatives, &[Term::default()]);
        let (hits, misses) = counts.of(0);
        let discounts = discounts(hits, misses, positive, negative);
        let single_scores = (Var::all(pool.vars()).zip(zip(hits, misses)))
            .filter(|&(_, (&hit, _))| hit > 0)
            .map(|(var, (&hit, &miss))| (var, contrast.score(hit, miss, 1.0)))
            .collect();
        Self { positives, negatives, contrast, discounts, single_scores }
    }

    pub(super) fn vars(&self) -> usize {
        self.discounts.len()
    }

    /// Whether the rows fit a processor's last cache.
    pub(super) fn is_cached(&self) -> bool {
        self.vars() * (self.positives.rows().rows() + self.negatives.rows().rows()) <= CACHED_CELLS
    }

    pub(super) fn discount(&self, set: &Term) -> f32 {
        set.vars().iter().map(|var| self.discounts[var.index()]).product()
    }

    /// Roughly the cycles that building this field took.
    pub(super) fn building_cost(&self) -> u64 {
        [&self.positives, &self.negatives]
            .iter()
            .map(|rows| 8 * (rows.rows().rows() * rows.rows().row_words()) as u64)
            .sum()
    }
}

/// A variable leans positive mostly because of other terms than the one that a walk is after, and
/// that lean would send every walk to the same variables. So it is taken off, as far as the
/// variables' leans differ by more than chance.
fn discounts(hits: &[u64], misses: &[u64], positive: [f64; 2], negative: [f64; 2]) -> Vec<f32> {
    let share = |weight: u64, total: f64| {
        (weight + u64::from(WeightedRows::MAX_WEIGHT)) as f64 / total.max(1.0)
    };
    // No more than a fair coin can lean: beyond that a variable is rare, and its lean is the signal.
    let lean = |(&hit, &miss)| {
        ((share(hit, positive[0]) / share(miss, negative[0])) as f32).clamp(0.5, 2.0).ln()
    };
    let leans = Vec::from_iter(zip(hits, misses).map(lean));
    let mean = leans.iter().sum::<f32>() / leans.len() as f32;
    let variance = leans.iter().map(|lean| (lean - mean).powi(2)).sum::<f32>() / leans.len() as f32;
    let by_chance: f64 =
        [positive, negative].iter().map(|[sum, squares]| squares / sum.max(1.0).powi(2)).sum();
    let part = (1.0 - by_chance as f32 / variance.max(f32::MIN_POSITIVE)).clamp(0.0, MOST_DISCOUNT);
    leans.iter().map(|lean| (-part * lean).exp()).collect()
}

/// The groups of positive and of negative rows. Each label's weights add up to 1.
fn weigh(strata: &Strata) -> [Vec<Group<'_>>; 2] {
    let chances = strata.chances();
    let hazard = |chance: f32| -(-chance).ln_1p();
    // The geometric mean, over the positive rows that would be negative but for one term.
    let (sum, rows) =
        zip(&strata.groups, &chances).fold((0.0, 0.0), |(sum, rows), (stratum, &chance)| {
            let telling = stratum.positives.len() as f32 * (1.0 - chance);
            (sum + telling * hazard(chance).ln(), rows + telling)
        });
    let typical_hazard = (sum / rows).exp();
    let mut groups: [Vec<Group>; 2] = zip(&strata.groups, chances)
        .map(|(stratum, chance)| {
            let holds =
                (REST_HOLDS * (hazard(chance) / typical_hazard).powf(HAZARD_POWER)).min(1.0);
            let positive = Group {
                rows: &stratum.positives,
                weight: (holds * (1.0 - chance) / chance).ln_1p(),
            };
            (positive, Group { rows: &stratum.negatives, weight: holds })
        })
        .unzip()
        .into();
    for groups in &mut groups {
        groups.retain(|group| !group.rows.is_empty());
        let total = moment(groups, 1);
        groups.iter_mut().for_each(|group| group.weight /= total);
    }
    groups
}

fn moment(groups: &[Group], power: i32) -> f32 {
    groups.iter().map(|group| group.rows.len() as f32 * group.weight.powi(power)).sum()
}

/// Thins the groups and rounds their weights to integers. Gives their sum and their sum of squares.
fn pack(
    pool: &Pool,
    class: &Class,
    groups: &[Group],
    light: f32,
    offset: f64,
) -> (WeightedRows, [f64; 2]) {
    let (faint, heavy): (Vec<Group>, Vec<_>) =
        groups.iter().partition(|group| group.weight < light);
    let stand_ins = thin(&faint, light, offset);
    let thinned = [
        heavy,
        Vec::from_iter(
            (!stand_ins.is_empty()).then_some(Group { rows: &stand_ins, weight: light }),
        ),
    ]
    .concat();
    let heaviest = thinned.iter().map(|group| group.weight).fold(0.0, f32::max);
    let rounded = thinned.iter().map(|&Group { rows, weight }| {
        (rows, ((weight / heaviest * f32::from(WeightedRows::MAX_WEIGHT)) as u16).max(1))
    });
    let moments = [1, 2].map(|power| {
        rounded
            .clone()
            .map(|(rows, weight)| rows.len() as f64 * f64::from(weight).powi(power))
            .sum()
    });
    (WeightedRows::gather(class.rows(), rounded, pool.backend), moments)
}

/// Light rows tell little each, so an evenly spaced share of them stands in for all, at weight `light`.
fn thin(groups: &[Group], light: f32, offset: f64) -> Vec<u32> {
    let mut picked = Vec::new();
    // How far the next pick is, in gaps between picks.
    let mut ahead = offset;
    for &Group { rows, weight } in groups {
        let gap = f64::from(light) / f64::from(weight);
        let span = rows.len() as f64 / gap;
        let picks = (span - ahead).ceil().max(0.0);
        picked
            .extend((0..picks as u32).map(|pick| {
                rows[(((f64::from(pick) + ahead) * gap) as usize).min(rows.len() - 1)]
            }));
        ahead += picks - span;
    }
    picked
}
