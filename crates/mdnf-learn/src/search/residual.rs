//! A weighted subsample of the rows that a rule could still raise, for one round of growth.

use std::iter::zip;

use mdnf_core::{Cube, Var};
use mdnf_fourier::WeightedRows;
use rand::{Rng, RngExt};

use super::config::CONFIG;
use super::cover::Cover;
use super::statistic::{Split, Statistic};

/// 8 MB in each of the two layouts.
const CACHED_CELLS: usize = 1 << 26;

pub(crate) struct Residual {
    pub(crate) rows: Split<WeightedRows>,
    pub(crate) statistic: Statistic,
    /// The weight of the rows where each variable is 1.
    pub(crate) ones: Split<Vec<u64>>,
    /// For each sign and variable, the factor on the positive weight of a set that holds the literal.
    pub(crate) discounts: [Vec<f32>; 2],
    /// For each sign and variable, the nats that a step pays. Flags pay for their rarer sign.
    pub(crate) sign_prices: [Vec<f32>; 2],
}

/// Some rows of one cell, and the weight of each.
#[derive(Clone, Copy)]
struct Group<'a> {
    rows: &'a [u32],
    weight: f32,
}

impl Residual {
    /// For rules of about `level`. Rows lighter than `thinning` times the typical weight are sampled,
    /// in proportion to their weight. `None` if no positive row is left.
    pub(crate) fn new(
        cover: &Cover,
        level: usize,
        thinning: f32,
        rng: &mut impl Rng,
    ) -> Option<Self> {
        let (pool, objective) = (cover.pool, &cover.objective);
        let all = cover.group_raised(level);
        let cells = Vec::from_iter(all.iter());
        let mut groups = [Vec::new(), Vec::new()];
        let (rate, chance) =
            (objective.rate(level) as f32, |cell| objective.chance(cell).positive as f32);
        let hazard = |cell| -(-objective.chance(cell).positive).ln_1p() as f32;
        // The geometric mean, over the positive rows that would be negative but for one term.
        let (sum, rows) = cells.iter().filter(|(cell, _)| cell.label() == 1).fold(
            (0.0, 0.0),
            |(sum, all), &(cell, rows)| {
                let telling = rows.len() as f32 * (1.0 - chance(cell)).max(1e-6);
                (sum + telling * hazard(cell).ln(), all + telling)
            },
        );
        if rows == 0.0 {
            return None;
        }
        for (cell, listed) in cells {
            // The likelihood ratios for a set whose term holds on this share of its rows.
            let holds = (CONFIG.rest_holds
                * (hazard(cell) / (sum / rows).exp()).powf(CONFIG.hazard_power))
            .min(1.0);
            let (chance, rise) = (chance(cell), holds * (rate - chance(cell)).max(1e-6));
            let weight = [rise / (1.0 - chance).max(1e-6), (rise / chance).ln_1p()][cell.label()];
            groups[cell.label()]
                .push(Group { rows: listed, weight: weight * cell.weight() as f32 });
        }
        for groups in &mut groups {
            let total = moment(groups, 1);
            groups.iter_mut().for_each(|group| group.weight /= total);
        }
        let typical = (moment(&groups[0], 2) + moment(&groups[1], 2)) / 2.0;
        let light = (thinning * typical).min(1.0 / CONFIG.fewest_negatives);
        let offset = rng.random();
        let [negatives, positives] =
            groups.each_ref().map(|groups| pack(cover, groups, light, offset));
        let rows = Split { positives: positives.0, negatives: negatives.0 };
        let squares = Split { positives: positives.1, negatives: negatives.1 };
        let totals = Split {
            positives: rows.positives.total() as f64,
            negatives: rows.negatives.total() as f64,
        };

        let mut ones = Split::<Vec<u64>>::default();
        count_extensions(cover, &rows, &[Cube::default()], &mut ones);
        let packed = rows.positives.rows().rows() + rows.negatives.rows().rows();
        pool.charge(100_000 + 8 * packed * pool.rows.row_words() + 100 * pool.rows.vars());
        let discounts = discounts(&ones, totals, squares);
        let [plain, negated] = [0, 1].map(|sign| {
            1.0 + CONFIG.votes * pool.sign_votes()[sign] as f32 + cover.prices.signs()[sign] as f32
        });
        let of_flags = [(negated / plain).ln().max(0.0), (plain / negated).ln().max(0.0)];
        let sign_prices = [0, 1].map(|sign| {
            Vec::from_iter(Var::all(pool.rows.vars()).map(
                |var| match pool.language.attribute(var) {
                    _ if !pool.language.signed => [0.0, f32::INFINITY][sign],
                    Some(_) => 0.0,
                    None => of_flags[sign],
                },
            ))
        });
        Some(Self {
            rows,
            statistic: Statistic::new(totals, squares),
            ones,
            discounts,
            sign_prices,
        })
    }

    pub(crate) fn vars(&self) -> usize {
        self.ones.positives.len()
    }

    pub(crate) fn totals(&self) -> Split<u64> {
        Split { positives: self.rows.positives.total(), negatives: self.rows.negatives.total() }
    }

    /// Whether the rows fit a processor's last cache.
    pub(crate) fn is_cached(&self) -> bool {
        self.vars() * (self.rows.positives.rows().rows() + self.rows.negatives.rows().rows())
            <= CACHED_CELLS
    }

    pub(crate) fn discount(&self, set: &Cube) -> f32 {
        set.literals()
            .iter()
            .map(|at| self.discounts[usize::from(at.negated)][at.var.index()])
            .product()
    }
}

/// For each of `sets` and every variable, the weight of each label's rows that have both.
pub(crate) fn count_extensions(
    cover: &Cover,
    rows: &Split<WeightedRows>,
    sets: &[Cube],
    counts: &mut Split<Vec<u64>>,
) {
    rows.positives.count_extensions(sets, &mut counts.positives);
    rows.negatives.count_extensions(sets, &mut counts.negatives);
    let cycles: u64 =
        sets.iter().map(|set| rows.positives.cost(set) + rows.negatives.cost(set)).sum();
    cover.pool.charge(2 * cycles as usize + 10 * counts.positives.len() + 2000 * sets.len());
}

/// A literal correlates with the label mostly because of other terms than the one that a set is
/// growing into, and that would send every set to the same literals. So the correlation is
/// discounted, as far as the variables differ in it by more than chance.
fn discounts(ones: &Split<Vec<u64>>, totals: Split<f64>, squares: Split<f64>) -> [Vec<f32>; 2] {
    let share = |ones: u64, total: f64, negated: bool| {
        let weight = if negated { total - ones as f64 } else { ones as f64 };
        (weight + f64::from(WeightedRows::MAX_WEIGHT)) / total.max(1.0)
    };
    let by_chance = (squares.positives / totals.positives.max(1.0).powi(2)
        + squares.negatives / totals.negatives.max(1.0).powi(2)) as f32;
    let log_ratios = [false, true].map(|negated| {
        Vec::from_iter(zip(&ones.positives, &ones.negatives).map(|(&positives, &negatives)| {
            let ratio = share(positives, totals.positives, negated)
                / share(negatives, totals.negatives, negated);
            // No more than a fair coin can have: beyond that a literal is rare, and this is the signal.
            (ratio as f32).clamp(0.5, 2.0).ln()
        }))
    });
    let plain = &log_ratios[0];
    let mean = plain.iter().sum::<f32>() / plain.len() as f32;
    let variance =
        plain.iter().map(|ratio| (ratio - mean).powi(2)).sum::<f32>() / plain.len() as f32;
    let part = (1.0 - by_chance / variance.max(f32::MIN_POSITIVE)).clamp(0.0, CONFIG.most_discount);
    log_ratios.map(|ratios| ratios.into_iter().map(|ratio| (-part * ratio).exp()).collect())
}

fn moment(groups: &[Group], power: i32) -> f32 {
    groups.iter().map(|group| group.rows.len() as f32 * group.weight.powi(power)).sum()
}

/// Thins the groups and rounds their weights to integers. Also gives the sum of their squares.
fn pack(cover: &Cover, groups: &[Group], light: f32, offset: f64) -> (WeightedRows, f64) {
    let (faint, mut thinned): (Vec<Group>, Vec<_>) =
        groups.iter().partition(|group| group.weight < light);
    let picked = thin(&faint, light, offset);
    thinned.extend((!picked.is_empty()).then_some(Group { rows: &picked, weight: light }));
    let heaviest = thinned.iter().map(|group| group.weight).fold(0.0, f32::max);
    let rounded = thinned.iter().map(|&Group { rows, weight }| {
        (rows, ((weight / heaviest * f32::from(WeightedRows::MAX_WEIGHT)) as u16).max(1))
    });
    let squares =
        rounded.clone().map(|(rows, weight)| rows.len() as f64 * f64::from(weight).powi(2)).sum();
    (WeightedRows::gather(&cover.pool.rows, rounded, cover.pool.backend), squares)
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
