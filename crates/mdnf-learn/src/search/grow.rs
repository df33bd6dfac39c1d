//! Randomised greedy growth of many sets at once, a literal a step.
//!
//! The sets do not compete: a beam that keeps the best fills up with subsets of a few terms. A tabu
//! list (Glover, 1986) keeps them off each other's paths.

use std::iter::zip;

use fearless_simd::dispatch;
use mdnf_core::{Cube, Literal, Var};
use rand::{Rng, RngExt};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::condition::{Condition, key_of};
use super::config::CONFIG;
use super::cover::Cover;
use super::residual::{Residual, count_extensions};
use super::statistic::{Split, float};

/// Sets that grow in step on one thread, if the rows are in cache.
const BATCH_SETS: usize = 128;
/// Scores that are worth a task of their own.
const SCORES_PER_TASK: usize = 1 << 15;

/// How a set picks its literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Growth {
    /// By the likelihood ratio, for as long as that hardly falls. While many sets succeed, a new one
    /// is cheaper than mending one.
    Hasty,
    /// The same, but it may fall further, pairs branch, and a set may drop a literal again.
    Thorough,
    /// By information gain, among the literals of one positive row, until no negative row is left.
    Seeded,
}

/// The keys of the sets that have been visited. A collision only diverts one set.
#[derive(Default)]
pub(crate) struct Tabu {
    /// There are so few pairs that they must be forgotten sooner.
    pairs: FxHashSet<u64>,
    wider: FxHashSet<u64>,
}

impl Tabu {
    fn contains(&self, key: u64) -> bool {
        self.wider.contains(&key) || self.pairs.contains(&key)
    }

    fn insert(&mut self, set: &Cube) -> bool {
        if set.width() > 2 { &mut self.wider } else { &mut self.pairs }
            .insert(key_of(set.literals()))
    }

    fn absorb(&mut self, other: Self, vars: usize) {
        /// About 40 MB.
        const CAPACITY: usize = 1 << 21;
        for (own, other, most) in [
            (&mut self.pairs, other.pairs, vars * vars / 10),
            (&mut self.wider, other.wider, CAPACITY),
        ] {
            own.extend(other);
            if own.len() > most.min(CAPACITY) {
                own.clear();
            }
        }
    }
}

/// A set on its way.
#[derive(Clone)]
pub(crate) struct Path {
    set: Cube,
    weights: Split<u64>,
    /// The row that it must keep covering.
    seed: Option<usize>,
    /// Its best set so far, and the likelihood ratio of that.
    best: (f32, Cube),
}

/// What a round of growth gave.
#[derive(Default)]
pub(crate) struct Grown {
    /// The best set of each path, and each last set that has no negative row, with their scores.
    pub(crate) sets: Vec<(f32, Cube)>,
    pub(crate) paths: usize,
    /// The sets wider than pairs that no earlier round visited.
    pub(crate) new_sets: usize,
}

impl Path {
    /// Starts from nothing, around `row`.
    pub(crate) fn around(residual: &Residual, row: usize) -> Self {
        Self {
            set: Cube::default(),
            weights: residual.totals(),
            seed: Some(row),
            best: (0.0, Cube::default()),
        }
    }

    /// Starts from single literals, drawn with a preference for those that lean positive.
    pub(crate) fn starts(residual: &Residual, wanted: usize, rng: &mut impl Rng) -> Vec<Self> {
        let root = Self { seed: None, ..Self::around(residual, 0) };
        let ones = Split {
            positives: &residual.ones.positives[..],
            negatives: &residual.ones.negatives[..],
        };
        let literals = Var::all(2 * residual.vars()).map(Literal::from_code);
        let allowed = literals.filter(|literal| {
            residual.sign_prices[usize::from(literal.negated)][literal.var.index()].is_finite()
        });
        let mut ranked = Vec::from_iter(allowed.filter_map(|literal| {
            let weights = root.extension(ones, literal);
            let score = residual.statistic.ratio(weights.discounted(1.0));
            let gumbel = -(-rng.random_range(f32::EPSILON..1.0).ln()).ln();
            let noise = CONFIG.jitter
                * (gumbel
                    - residual.sign_prices[usize::from(literal.negated)][literal.var.index()]);
            (weights.positives > 0).then_some((
                (2.0 * score.abs()).sqrt().copysign(score) + noise,
                literal,
                weights,
                score,
            ))
        }));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let start = |(_, literal, weights, score)| {
            root.moved_to(Cube::from_iter([literal]), weights, score)
        };
        ranked.into_iter().take(wanted).map(start).collect()
    }

    fn extension(&self, ones: Split<&[u64]>, Literal { var, negated }: Literal) -> Split<u64> {
        let weight = |ones: &[u64], all: u64| {
            if negated { all - ones[var.index()] } else { ones[var.index()] }
        };
        Split {
            positives: weight(ones.positives, self.weights.positives),
            negatives: weight(ones.negatives, self.weights.negatives),
        }
    }

    fn moved_to(&self, set: Cube, weights: Split<u64>, score: f32) -> Self {
        let best = if score > self.best.0 { (score, set.clone()) } else { self.best.clone() };
        Self { set, weights, seed: self.seed, best }
    }
}

impl Split<u64> {
    #[inline(always)]
    fn discounted(self, discount: f32) -> Split<f32> {
        Split { positives: float(self.positives) * discount, negatives: float(self.negatives) }
    }
}

/// Grows `starts`, which branch into about `paths` paths, side by side so that they share their
/// passes over the rows. It gives up if `should_stop` says so.
pub(crate) fn grow(
    cover: &Cover,
    residual: &Residual,
    starts: Vec<Path>,
    paths: usize,
    growth: Growth,
    tabu: &mut Tabu,
    mut should_stop: impl FnMut() -> bool,
) -> Grown {
    // Rows in cache are cheap to pass over again, and batches that never wait for each other keep
    // the threads busy. Rows in memory are best read once for all.
    let wanted =
        if residual.is_cached() { paths / BATCH_SETS } else { 1 }.clamp(1, starts.len().max(1));
    let mut batches = Vec::from_iter((0..wanted).map(|batch| Batch {
        cover,
        residual,
        growth,
        paths: paths / wanted,
        frontier: starts.iter().skip(batch).step_by(wanted).cloned().collect(),
        earlier: tabu,
        tabu: Tabu::default(),
        grown: Grown::default(),
        counts: Split::default(),
        steps: 0,
    }));
    match &mut batches[..] {
        [all] => while !should_stop() && all.step() {},
        batches => batches.par_iter_mut().with_max_len(1).for_each(|batch| while batch.step() {}),
    }
    let mut all = Grown::default();
    for (grown, visited) in
        Vec::from_iter(batches.into_iter().map(|batch| (batch.grown, batch.tabu)))
    {
        all.sets.extend(grown.sets);
        all.paths += grown.paths;
        all.new_sets += visited.wider.len();
        tabu.absorb(visited, residual.vars());
    }
    all.sets.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    all.sets.dedup_by(|a, b| a.1 == b.1);
    all
}

/// Paths that take their steps together.
struct Batch<'a> {
    cover: &'a Cover<'a>,
    residual: &'a Residual,
    growth: Growth,
    paths: usize,
    frontier: Vec<Path>,
    earlier: &'a Tabu,
    tabu: Tabu,
    grown: Grown,
    counts: Split<Vec<u64>>,
    steps: usize,
}

impl Growth {
    /// The triples that start from each pair.
    pub(crate) fn branches(self) -> usize {
        if self == Self::Thorough { 2 } else { 1 }
    }
}

impl Batch<'_> {
    /// Takes a step, and says whether there was one to take.
    fn step(&mut self) -> bool {
        let (max_width, vars) = (self.cover.pool.language.max_width, self.residual.vars());
        let is_over =
            |path: &Path| path.weights.negatives == 0 || path.set.width() >= max_width.min(vars);
        let (over, paths): (Vec<_>, Vec<_>) = self.frontier.drain(..).partition(is_over);
        over.into_iter().for_each(|path| self.finish(path));
        if paths.is_empty() {
            return false;
        }
        self.steps += 1;
        let children = match self.steps {
            1 => self.paths / self.growth.branches() / paths.len(),
            2 => (self.paths / paths.len()).max(self.growth.branches()),
            _ => 1,
        };
        if paths[0].set.width() == 0 {
            let Split { positives, negatives } = &self.residual.ones;
            self.counts = Split {
                positives: positives.repeat(paths.len()),
                negatives: negatives.repeat(paths.len()),
            };
        } else {
            let sets = Vec::from_iter(paths.iter().map(|path| path.set.clone()));
            count_extensions(self.cover, &self.residual.rows, &sets, &mut self.counts);
        }
        let steps: Vec<_> = (paths.par_iter().enumerate().with_min_len(SCORES_PER_TASK / vars + 1))
            .map(|(index, path)| {
                let span = index * vars..(index + 1) * vars;
                let ones = Split {
                    positives: &self.counts.positives[span.clone()],
                    negatives: &self.counts.negatives[span],
                };
                self.best_steps(path, ones, children.max(1))
            })
            .collect();
        for (path, mut steps) in zip(paths, steps) {
            let is_end = steps.is_empty();
            steps.retain(|step| step.seed.is_some() || self.tabu.insert(&step.set));
            self.frontier.extend(steps);
            if is_end {
                self.finish(path);
            }
        }
        if self.growth == Growth::Thorough {
            self.drop_idle();
        }
        true
    }

    fn finish(&mut self, Path { set, weights, best, seed }: Path) {
        self.grown.paths += 1;
        if set != best.1 && set.width() > 0 && (weights.negatives == 0 || seed.is_some()) {
            self.grown.sets.push((self.residual.statistic.ratio(weights.discounted(1.0)), set));
        }
        self.grown.sets.extend(Some(best).filter(|best| best.1.width() > 0));
    }

    fn is_tabu(&self, set: &Cube, toggled: Literal) -> bool {
        let key = key_of(set.literals()) ^ Condition::from(toggled).key();
        self.tabu.contains(key) || self.earlier.contains(key)
    }

    fn best_steps(&self, path: &Path, ones: Split<&[u64]>, wanted: usize) -> Vec<Path> {
        let Residual { statistic, .. } = self.residual;
        let discount = |set| if path.seed.is_some() { 1.0 } else { self.residual.discount(set) };
        let (mut scores, negated, bar) = match path.seed {
            Some(row) => self.score_around(path, ones, row),
            None => self.score_freely(path, ones, discount(&path.set)),
        };
        let mut steps = Vec::new();
        while steps.len() < wanted {
            // Positive floats order as their bits do, and a maximum of integers vectorises.
            let top = dispatch!(self.cover.pool.backend.level(), _ => {
                let mut top = 0;
                for score in &scores {
                    top = top.max(score.to_bits() as i32);
                }
                top
            });
            let best = scores.iter().position(|&score| score.to_bits() as i32 == top);
            let Some(index) = best.filter(|&index| scores[index] > bar) else { break };
            scores[index] = 0.0;
            let literal = Literal { var: Var::new(index), negated: negated[index] };
            if path.seed.is_some() || !self.is_tabu(&path.set, literal) {
                let (set, weights) = (path.set.with(literal), path.extension(ones, literal));
                let discount = if path.seed.is_some() { 1.0 } else { self.residual.discount(&set) };
                steps.push(path.moved_to(
                    set,
                    weights,
                    statistic.ratio(weights.discounted(discount)),
                ));
            }
        }
        steps
    }

    /// Each variable's score and sign, and the score that a step must beat.
    fn score_freely(
        &self,
        path: &Path,
        ones: Split<&[u64]>,
        discount: f32,
    ) -> (Vec<f32>, Vec<bool>, f32) {
        let Residual { statistic, discounts, sign_prices, .. } = self.residual;
        let (vars, all, signed) =
            (self.residual.vars(), path.weights, self.cover.pool.language.signed);
        let own = statistic.ratio(all.discounted(discount)).max(0.0);
        let (mut scores, mut negated) = (vec![0.0; vars], vec![false; vars]);
        let (positives, negatives) = (&ones.positives[..vars], &ones.negatives[..vars]);
        let (if_plain, if_negated) = (&discounts[0][..vars], &discounts[1][..vars]);
        let (plain_prices, negated_prices) = (&sign_prices[0][..vars], &sign_prices[1][..vars]);
        let (statistic, all_negatives) = (*statistic, float(all.negatives));
        dispatch!(self.cover.pool.backend.level(), _ => {
            let (scores, negated) = (&mut scores[..vars], &mut negated[..vars]);
            for var in 0..vars {
                let one = Split { positives: positives[var], negatives: negatives[var] };
                let zero = Split { positives: all.positives - one.positives, negatives: all.negatives - one.negatives };
                let (one, zero) = (one.discounted(discount * if_plain[var]), zero.discounted(discount * if_negated[var]));
                let negate = signed & (zero.positives * one.negatives > one.positives * zero.negatives);
                let weights = Split {
                    positives: if negate { zero.positives } else { one.positives },
                    negatives: if negate { zero.negatives } else { one.negatives },
                };
                let prices = [plain_prices[var], negated_prices[var]];
                let score = statistic.ratio(weights) - if negate { prices[1] } else { prices[0] };
                // A literal that keeps nearly every negative row must raise the score, or a set could
                // take hundreds of near copies of the literals that it has.
                let is_idle = (weights.negatives == all_negatives)
                    | (weights.negatives > 0.875 * all_negatives) & (score < 1.01 * own);
                (scores[var], negated[var]) = (if is_idle { 0.0 } else { score }, negate);
            }
        });
        let keep = if self.growth == Growth::Hasty { CONFIG.keep } else { CONFIG.keep_thorough };
        (scores, negated, keep * own)
    }

    fn score_around(
        &self,
        path: &Path,
        ones: Split<&[u64]>,
        row: usize,
    ) -> (Vec<f32>, Vec<bool>, f32) {
        let Residual { statistic, ref sign_prices, .. } = *self.residual;
        let (vars, all, bits) = (self.residual.vars(), path.weights, self.cover.pool.rows.row(row));
        let negated = Vec::from_iter((0..vars).map(|var| bits[var / 64] >> (var % 64) & 1 == 0));
        let mut scores = vec![0.0; vars];
        let (positives, negatives, wider) =
            (&ones.positives[..vars], &ones.negatives[..vars], all.discounted(1.0));
        let (plain_prices, negated_prices) = (&sign_prices[0][..vars], &sign_prices[1][..vars]);
        dispatch!(self.cover.pool.backend.level(), _ => {
            let (scores, negated) = (&mut scores[..vars], &negated[..vars]);
            for var in 0..vars {
                let weight = |ones: u64, all: u64| if negated[var] { all - ones } else { ones };
                let weights = Split { positives: weight(positives[var], all.positives), negatives: weight(negatives[var], all.negatives) };
                let gain = statistic.information(weights.discounted(1.0), wider).max(1e-20);
                // Subtracting the price would leave no step for a lone row.
                let prices = [plain_prices[var], negated_prices[var]];
                let score = gain / (1.0 + if negated[var] { prices[1] } else { prices[0] });
                scores[var] = if weights.negatives == all.negatives { 0.0 } else { score };
            }
        });
        (scores, negated, 0.0)
    }

    /// Takes from each set a literal that its score hardly needs. Early choices are the least informed.
    fn drop_idle(&mut self) {
        let residual = self.residual;
        // A set may drop only as many literals as it has kept, or it could trade them for ever.
        let narrowest = CONFIG.narrowest_to_drop.max(self.steps / 2);
        let is_wide = |path: &mut Path| path.set.width() >= narrowest && path.weights.negatives > 0;
        let paths = Vec::from_iter(self.frontier.extract_if(.., is_wide));
        let sets = Vec::from_iter(paths.iter().map(|path| path.set.clone()));
        let [positives, negatives] =
            [&residual.rows.positives, &residual.rows.negatives].map(|rows| {
                self.cover.pool.charge(
                    2 * sets.iter().map(|set| rows.reduction_cost(set)).sum::<u64>() as usize,
                );
                rows.count_reductions(&sets)
            });
        for (path, (positives, negatives)) in zip(paths, zip(positives, negatives)) {
            let discount = residual.discount(&path.set);
            let whole = residual.statistic.ratio(path.weights.discounted(discount));
            let drops = path.set.literals().iter().enumerate().filter_map(|(place, &literal)| {
                let weights = Split { positives: positives[place], negatives: negatives[place] };
                let undone = residual.discounts[usize::from(literal.negated)][literal.var.index()];
                let score = residual.statistic.ratio(weights.discounted(discount / undone));
                // Without a right literal that nearly every row has, nearly all of the score stays.
                let (kept, density) =
                    (score / whole, float(path.weights.positives) / float(weights.positives));
                (kept > CONFIG.keep_on_dropping
                    && kept.powi(3) > density
                    && !self.is_tabu(&path.set, literal))
                .then_some((score, literal, weights))
            });
            let wider = drops.max_by(|a, b| a.0.total_cmp(&b.0));
            let wider = wider.map(|(score, literal, weights)| {
                path.moved_to(path.set.without(literal), weights, score)
            });
            wider.iter().for_each(|wider| _ = self.tabu.insert(&wider.set));
            self.frontier.push(wider.unwrap_or(path));
        }
    }
}
