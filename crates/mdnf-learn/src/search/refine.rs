//! Local search on one rule: add, drop or swap a condition, move a threshold, and choose the rate.

use std::cell::LazyCell;
use std::iter::zip;

use mdnf_core::{Literal, Var};
use mdnf_fourier::column_sums;

use super::condition::{Condition, Conjunction};
use super::cover::{Cover, Rule};
use super::groups::Groups;

/// A change must gain more than rounding could.
const LEAST_GAIN: f64 = 1e-4;

/// How much trouble a rule is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Care {
    /// As `Light`, but none for a term that falls far short of its price.
    Candidate,
    /// Conditions are swapped only in a marginal rule.
    Light,
    Thorough,
}

/// The rule at which steepest ascent from `term` ends, as one more rule of `cover`.
///
/// With a `level` the rate is held there. Otherwise it is chosen anew after each step.
pub(crate) fn refine(
    cover: &Cover,
    mut term: Conjunction,
    level: Option<usize>,
    care: Care,
) -> Rule {
    let mut best: Option<Rule> = None;
    loop {
        let mask = cover.pool.cover(&term);
        let covered = cover.group(&mask);
        let rule = cover.appraise_tally(term, &covered.tally, level);
        if let Some(best) = best.take_if(|best| best.gain + LEAST_GAIN > rule.gain) {
            return best;
        }
        if care == Care::Candidate && !rule.is_hopeful() {
            return rule;
        }
        let near = LazyCell::new(Box::new(|| cover.pool.near_misses(&rule.term)) as Box<_>);
        let step = Step { cover, rule: &rule, level, near };
        let swaps = care == Care::Thorough || rule.is_marginal() || cover.objective.exact;
        let next = step.move_threshold(&mask).or_else(|| step.change_condition(&covered, swaps));
        drop(step);
        match next {
            Some(next) => (term, best) = (next, Some(rule)),
            None => return rule,
        }
    }
}

/// The terms that do best with one literal added to `rule` or swapped, each with its new literal.
pub(crate) fn rivals(cover: &Cover, rule: &Rule) -> Vec<(Conjunction, Literal)> {
    let near = LazyCell::new(Box::new(|| cover.pool.near_misses(&rule.term)) as Box<_>);
    let step = Step { cover, rule, level: None, near };
    let groups = Vec::from_iter(step.near.iter().map(|rows| cover.group(rows)));
    let covered = cover.group(&cover.pool.cover(&rule.term));
    let (unit, own) = step.own_sums(&covered, &groups);
    let extensions = step.extensions(unit, &own, &groups).into_iter();
    extensions
        .map(|(_, term, literal)| (term, literal))
        .filter(|rival| rival.0 != rule.term)
        .collect()
}

type Lazy<'s, T> = LazyCell<T, Box<dyn FnOnce() -> T + 's>>;

struct Step<'s, 'a> {
    cover: &'s Cover<'a>,
    rule: &'s Rule,
    level: Option<usize>,
    /// For each condition, the rows that fail only it.
    near: Lazy<'s, Vec<Vec<u64>>>,
}

/// What a rule would save on some rows, and on those of them where each variable is 1.
#[derive(Clone)]
struct Sums {
    total: i64,
    ones: Vec<i64>,
}

impl Step<'_, '_> {
    /// The term with the threshold moved that gains most, if any gains.
    fn move_threshold(&self, covered: &[u64]) -> Option<Conjunction> {
        let Rule { term, level, price, .. } = self.rule;
        let moves = term.literals().iter().enumerate().filter_map(|(place, &condition)| {
            let (saving, moved) = self.best_threshold(condition, covered, place)?;
            let moved = term.without(condition).with(moved);
            Some((saving + price - self.cover.price(&moved, *level), moved))
        });
        let best = moves.filter(|(gain, _)| *gain > LEAST_GAIN).max_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, term)| term)
    }

    /// Scans the rows that only `condition` decides, out to the next of the column's own thresholds
    /// on either side. Swaps make the longer moves.
    fn best_threshold(
        &self,
        condition: Condition,
        covered: &[u64],
        place: usize,
    ) -> Option<(f64, Condition)> {
        let (pool, Literal { var, negated }) = (self.cover.pool, condition.literal);
        let (old, attribute) = (pool.language.threshold(condition)?, pool.language.attribute(var)?);
        let (column, offered) = (pool.language.column(var), &attribute.thresholds);
        let bins = offered.partition_point(|&other| other < old)
            ..=offered.partition_point(|&other| other <= old);
        let failing = &self.near[place];
        let sign = if negated { 1.0 } else { -1.0 };
        // The saving of a threshold just above the rows seen so far, less that of one below them all.
        let (mut saving, mut at_old, mut best) = (0.0, 0.0, (f64::NEG_INFINITY, 0.0, 0.0));
        let mut below = None;
        for cells in bins.map(|bin| pool.bin(column, bin)) {
            if cells.first().map(|cell| cell.0) == cells.last().map(|cell| cell.0) {
                continue;
            }
            pool.charge(6 * cells.len());
            for &(number, row) in cells {
                let row = row as usize;
                if (covered[row / 64] | failing[row / 64]) >> (row % 64) & 1 == 1 {
                    let more = self.cover.objective.saving(self.cover.cell(row), self.rule.level);
                    if more != 0.0 {
                        if let Some(below) =
                            below.filter(|&below| below < number && saving > best.0)
                        {
                            best = (saving, below, number);
                        }
                        (saving, below) = (saving + sign * more, Some(number));
                        at_old = if number < old { saving } else { at_old };
                    }
                }
            }
        }
        let (saving, below, above) = best;
        (saving > at_old).then(|| {
            (
                saving - at_old,
                Condition::at(attribute, attribute.scale.between(below, above), negated),
            )
        })
    }

    /// The term with the condition added, dropped or swapped that gains most, if any gains.
    fn change_condition(&self, covered: &Groups, swaps: bool) -> Option<Conjunction> {
        let (cover, Rule { term, level, price, .. }) = (self.cover, self.rule);
        let mut best = (LEAST_GAIN, None);
        let consider = |best: &mut (f64, _), gain: f64, term: Conjunction| {
            if gain > best.0 {
                *best = (gain, Some(term));
            }
        };
        let groups = Vec::from_iter(
            (0..term.width()).filter(|_| swaps).map(|place| cover.group(&self.near[place])),
        );
        for (place, &condition) in term.literals().iter().enumerate().filter(|_| term.width() > 1) {
            if !swaps && cover.refutes(&term.without(condition), *level) {
                continue;
            }
            let mut tally = groups
                .get(place)
                .map_or_else(|| cover.tally(&self.near[place]), |rows| rows.tally.clone());
            tally.extend(&covered.tally);
            let wider = cover.appraise_tally(term.without(condition), &tally, self.level);
            consider(&mut best, wider.gain - self.rule.gain, wider.term);
        }

        let merges = swaps || term.literals().iter().filter(|at| at.literal.negated).count() > 1;
        if !merges && covered.tally.iter().all(|(cell, _)| cell.label() == 1) {
            return best.1;
        }
        let (unit, own) = self.own_sums(covered, &groups);
        for shorter in merges.then(|| self.merges(&own)).into_iter().flatten() {
            consider(
                &mut best,
                cover
                    .appraise_tally(
                        shorter.clone(),
                        &cover.tally(&cover.pool.cover(&shorter)),
                        Some(*level),
                    )
                    .gain
                    - self.rule.gain,
                shorter,
            );
        }
        for (saving, other, _) in self.extensions(unit, &own, &groups) {
            consider(&mut best, saving + price - cover.price(&other, *level), other);
        }
        best.1
    }

    /// The sums of the `covered` rows, and the nats in one step of the kernel's 16-bit weights.
    fn own_sums(&self, covered: &Groups, failing: &[Groups]) -> (f64, Sums) {
        let cells = failing.iter().chain([covered]).flat_map(|rows| &rows.tally);
        let savings =
            cells.map(|&(cell, _)| self.cover.objective.saving(cell, self.rule.level).abs());
        let unit = savings.fold(1e-9, f64::max) / f64::from(i16::MAX);
        (
            unit,
            self.add_sums(
                covered,
                unit,
                Sums { total: 0, ones: vec![0; self.cover.pool.rows.vars()] },
            ),
        )
    }

    /// The best few literals to add, and to swap for each condition whose `failing` rows are given:
    /// how much more the rule would save, its term, and the literal.
    fn extensions(
        &self,
        unit: f64,
        own: &Sums,
        failing: &[Groups],
    ) -> Vec<(f64, Conjunction, Literal)> {
        let (term, mut found) = (&self.rule.term, Vec::new());
        let mut extend = |rest: &Conjunction, sums: &Sums| {
            for (saving, literal) in self.best_literals(rest, sums, unit) {
                found.push((
                    (saving - own.total) as f64 * unit,
                    rest.with(literal.into()),
                    literal,
                ));
            }
        };
        if term.width() < self.cover.pool.language.max_width {
            extend(term, own);
        }
        for (&condition, rows) in zip(term.literals(), failing) {
            extend(&term.without(condition), &self.add_sums(rows, unit, own.clone()));
        }
        found
    }

    /// Terms in which one literal that holds on all the rule's rows stands for several conditions, as
    /// `colour = red` does for `colour != green & colour != blue`.
    fn merges(&self, own: &Sums) -> impl Iterator<Item = Conjunction> {
        const TRIED: usize = 256;
        let (pool, term) = (self.cover.pool, &self.rule.term);
        let is_allowed = move |ones: i64| ones == own.total || ones == 0 && pool.language.signed;
        let implied = zip(Var::all(own.ones.len()), &own.ones)
            .filter(move |(_, ones)| own.total != 0 && is_allowed(**ones));
        implied.take(TRIED).filter_map(move |(var, &ones)| {
            let literal = Literal { var, negated: ones == 0 };
            let column = pool.columns.column(var);
            let is_needed = |&(_, failing): &(&Condition, &Vec<u64>)| {
                zip(failing, column).any(|(failing, bits)| failing & (bits ^ literal.flip()) != 0)
            };
            let needed = zip(term.literals(), &*self.near)
                .filter(is_needed)
                .map(|(&condition, _)| condition);
            pool.charge(50 * term.width());
            Some(Conjunction::from_iter(needed.chain([literal.into()])))
                .filter(|merged| merged.width() < term.width())
        })
    }

    fn add_sums(&self, rows: &Groups, unit: f64, mut sums: Sums) -> Sums {
        let (pool, objective) = (self.cover.pool, &self.cover.objective);
        let weighted = rows.iter().filter_map(|(cell, rows)| {
            let steps = objective.saving(cell, self.rule.level) / unit;
            (steps != 0.0).then(|| (rows, steps.abs().round().max(1.0).copysign(steps) as i16))
        });
        let weighted = Vec::from_iter(weighted);
        column_sums(&pool.rows, &weighted, &mut sums.ones, pool.backend);
        for (rows, weight) in weighted {
            sums.total += rows.len() as i64 * i64::from(weight);
            pool.charge((rows.len() + 30) * 3 * pool.rows.row_words().div_ceil(4));
        }
        pool.charge(8 * sums.ones.len());
        sums
    }

    /// The few literals that look best to add to `rest`, with what the rule would then save.
    /// Siblings can make any of them the cheapest.
    fn best_literals(&self, rest: &Conjunction, sums: &Sums, unit: f64) -> Vec<(i64, Literal)> {
        const TRIED: usize = 3;
        let price = self.cover.prices.of_literals();
        let mut best = [(f32::NEG_INFINITY, 0, Literal::from(Var::new(0))); TRIED];
        for (var, &ones) in zip(Var::all(sums.ones.len()), &sums.ones) {
            for (negated, saving) in [(false, ones), (true, sums.total - ones)] {
                let value =
                    (saving - sums.total) as f32 * unit as f32 - price(Literal { var, negated });
                if value > best[TRIED - 1].0 {
                    let is_used = |negated| rest.contains(Literal { var, negated }.into());
                    // A term may be padded to a common width only with a flag, which may truly belong.
                    let is_padding =
                        saving == sums.total && self.cover.pool.language.attribute(var).is_some();
                    if !is_used(false) && !is_used(true) && !is_padding {
                        best[TRIED - 1] = (value, saving, Literal { var, negated });
                        best.sort_by(|a, b| b.0.total_cmp(&a.0));
                    }
                }
            }
        }
        let found = best.into_iter().filter(|entry| entry.0 > f32::NEG_INFINITY);
        found.map(|(_, saving, literal)| (saving, literal)).collect()
    }
}
