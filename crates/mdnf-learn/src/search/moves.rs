//! The moves of the search. Each leaves the cover no dearer than it was.

use itertools::Itertools;
use log::debug;
use mdnf_core::Cube;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::Context;
use super::condition::{Condition, Conjunction};
use super::config::CONFIG;
use super::cover::{Cover, Rule};
use super::grow::{Growth, Path, Tabu, grow};
use super::objective::{LIKELY, Objective, TOP};
use super::pace::{Pace, Round, most_sets};
use super::refine::{Care, refine};
use super::residual::Residual;
use super::schedule::significant;
use super::siblings;

/// Sets that are appraised at a time.
const CHUNK: usize = 16;

pub(crate) struct Moves<'s, 'a, 'w> {
    pub(crate) cover: &'s mut Cover<'a>,
    pub(crate) context: &'s mut Context<'w>,
}

impl Moves<'_, '_, '_> {
    /// Grows sets from single literals, and adds those that pay.
    pub(crate) fn explore(&mut self, pace: &Pace, tabu: &mut Tabu) -> Round {
        let (level, loss) = (self.popular_level().max(LIKELY + 2), self.cover.loss());
        let Self { cover, context } = self;
        let Some(residual) = Residual::new(cover, level, pace.thinning, &mut context.rng) else {
            return Round { success: 0.0, saved: 0.0, new_sets: 0, rows_are_cached: true };
        };
        let starts = pace.paths.div_ceil(CONFIG.fan * pace.growth.branches());
        let starts = Path::starts(&residual, starts, &mut context.rng);
        let grown = grow(cover, &residual, starts, pace.paths, pace.growth, tabu, || {
            context.should_stop(cover)
        });
        let rows_are_cached = residual.is_cached();
        drop(residual);
        let candidates = self.appraise(&grown.sets, CONFIG.explored_hope);
        let paying = candidates.iter().filter(|rule| self.pays(rule, pace.margin)).count();
        let added = self.admit(candidates, pace.margin, None);
        self.cover.fit();
        let success = paying.max(added) as f32 / grown.paths.max(1) as f32;
        let saved = if added > 0 { (1.0 - self.cover.loss() / loss) as f32 } else { 0.0 };
        Round { success, saved, new_sets: grown.new_sets, rows_are_cached }
    }

    /// Grows sets around about `seeds` positive rows that are poorly explained, and adds those that pay.
    pub(crate) fn cover_rows(&mut self, seeds: usize, margin: f64) -> usize {
        let level =
            if self.cover.rules.is_empty() { self.popular_level() } else { self.some_level() };
        let rows = self.seed_rows(level, None, seeds);
        let candidates = self.grow_around(&rows, level);
        self.admit(candidates, margin, None)
    }

    /// Adds the siblings of known terms that pay on about `seeds` poorly explained positive rows.
    pub(crate) fn cover_by_siblings(&mut self, seeds: usize) -> usize {
        let level = self.popular_level();
        let rows = self.seed_rows(level, None, seeds);
        let candidates = siblings::propose(self.cover, &rows, level);
        self.admit(candidates, 0.0, None)
    }

    /// Refines up to `count` of the rules that have not been refined of late, and drops those that
    /// no longer pay.
    pub(crate) fn sweep(&mut self, count: usize) {
        let rules = &self.cover.rules;
        let stale = self.cover.stale_rules();
        let weakest = stale.k_smallest_by(count.min(rules.len()), |&a, &b| {
            rules[a].gain.total_cmp(&rules[b].gain)
        });
        let (is_perfect, negatives) =
            (self.cover.misfits() == 0, self.cover.count(|cell| cell.label() == 0) as f64);
        let (factor, loss, median) =
            (self.cover.objective.price_factor(TOP), self.cover.loss(), self.cover.median_level());
        let is_large = self.cover.rules.len() > CONFIG.batch;
        for index in weakest.sorted_unstable().rev().collect_vec() {
            if self.context.should_stop(self.cover) {
                break;
            }
            // With no errors left, a rule with many rows of its own has nothing to gain.
            let unique = if is_perfect { self.cover.unique_rows(index) as f64 } else { 0.0 };
            let rule = &mut self.cover.rules[index];
            let care = if rule.level == median && is_large { Care::Light } else { Care::Thorough };
            rule.gain = factor * unique * (negatives / unique.max(1.0)).ln_1p() - rule.price;
            rule.refined_at = loss;
            if rule.is_marginal() || care == Care::Thorough {
                self.refine_rule(index, care);
            }
        }
    }

    /// Drops the rules that later ones have left with no row. Once there are no errors, no fall in
    /// the loss marks them for a sweep.
    pub(crate) fn drop_redundant(&mut self) {
        let is_redundant = |cover: &Cover, index| cover.unique_rows(index) == 0;
        let rules = (0..self.cover.rules.len()).into_par_iter().with_min_len(CHUNK);
        let found: Vec<_> = rules.filter(|&index| is_redundant(self.cover, index)).collect();
        for index in found.into_iter().rev() {
            if is_redundant(self.cover, index) {
                self.cover.remove(index);
            }
        }
    }

    fn refine_rule(&mut self, index: usize, care: Care) {
        let (refined_at, floor) = (self.cover.loss(), self.cover.objective.floor);
        // The price of noise is no part of any one rule's gain.
        let cost_if_perfect = (self.cover.misfits() == 0).then(|| self.cover.running_cost());
        let old = self.cover.remove(index);
        if self.cover.misfits() == 0 {
            return;
        }
        self.cover.objective.floor = floor.min(old.level);
        let rule = self.improve(old.term.clone(), care);
        self.cover.objective.floor = floor;
        let is_kept = cost_if_perfect.is_some() && rule.level == TOP || self.pays(&rule, 0.0);
        if is_kept {
            self.cover.add(Rule { refined_at, ..rule });
        }
        if self.cover.misfits() > 0
            && cost_if_perfect.is_some_and(|cost| cost < self.cover.running_cost())
        {
            if is_kept {
                self.cover.remove(self.cover.rules.len() - 1);
            }
            self.cover.add(Rule { refined_at, ..old });
        }
    }

    /// Tries the hypothesis that there is no noise: drops the rules that have false alarms, covers
    /// every positive row that is left whatever it costs, and keeps the result if it is cheaper.
    ///
    /// No one rule may pay while many rows are open, as each row is then only a small surprise.
    pub(crate) fn complete(&mut self) {
        let (pool, rules) = (self.cover.pool, &self.cover.rules);
        // Both costs are taken under the stratified baseline, which is the stronger rival.
        let noisy = Cover::new(pool, Objective::new(true, false), rules.clone());
        let budget = noisy.cost();
        // Where terms come in families, a dear one with few rows is likely false, and siblings do better.
        let typical = noisy.price_of_rules() / rules.len().max(1) as f64;
        let is_doubtful = |rule: &Rule| {
            self.has_siblings()
                && rule.price > CONFIG.doubtful * typical
                && rule.gain < 3.0 * rule.price
        };
        let pure =
            rules.iter().filter(|rule| !is_doubtful(rule) && !pool.covers_negative(&rule.term));
        let pure = pure.map(|rule| Rule { level: TOP, ..rule.clone() }).collect();
        let mut exact = Cover::new(pool, Objective::new(false, true), pure);
        let start = exact.price_of_rules();
        let (moves, mut seeds) =
            (&mut Moves { cover: &mut exact, context: self.context }, CONFIG.batch);
        // Rows that the baseline expects are cheap to cover, and say little of what the rest will cost.
        let surprise = |cover: &Cover| {
            let open = cover.all().into_iter().filter(|(cell, _)| cell.label() > cell.level());
            open.map(|(cell, rows)| f64::from(rows) * noisy.objective.loss(cell)).sum::<f64>()
        };
        while moves.cover.misfits() > 0 {
            let (price, open) = (moves.cover.price_of_rules(), moves.cover.misfits());
            let before = surprise(moves.cover);
            let by_siblings = if moves.has_siblings() { moves.cover_by_siblings(seeds) } else { 0 };
            let added = by_siblings
                + if 4 * by_siblings > seeds.min(open) { 0 } else { moves.cover_rows(seeds, 0.0) };
            moves.cover.fit_prices();
            let (now, left) = (moves.cover.price_of_rules(), moves.cover.misfits());
            let after = surprise(moves.cover);
            let projected = now + (now - price) * after / (before - after).max(f64::EPSILON);
            debug!(
                "without noise: {left} rows left, {:.0} nats projected against {:.0}",
                projected - start,
                budget - start
            );
            if added == 0
                || added > CONFIG.batch / 2 && projected - start > CONFIG.give_up * (budget - start)
            {
                return;
            }
            seeds *= 2;
        }
        moves.sweep(usize::MAX);
        let exact = Cover::new(pool, Objective::new(true, false), exact.rules);
        if exact.cost() < budget {
            *self.cover = Cover::new(pool, self.cover.objective.clone(), exact.rules);
        }
    }

    /// Large-neighbourhood search (Shaw, 1998): removes a few rules, covers their rows anew, and keeps
    /// the change unless it costs more.
    pub(crate) fn rebuild(&mut self) {
        let credit = self.context.credit;
        let cost_of = |cover: &Cover| cover.running_cost() - credit * cover.rules.len() as f64;
        let (cost, objective) = (cost_of(self.cover), self.cover.objective.clone());
        let was_perfect = self.cover.misfits() == 0;
        let removed = self.remove_some();
        let (kept, pool) = (self.cover.rules.len(), self.cover.pool);
        self.cover.fit();
        let mut freed = vec![0; pool.len().div_ceil(64)];
        for rule in &removed {
            freed.iter_mut().zip(pool.cover(&rule.term)).for_each(|(freed, rows)| *freed |= rows);
        }
        let barred = &removed[0].term;
        let level = removed.iter().map(|rule| rule.level).max().unwrap_or(TOP);
        let level = level.max(self.some_level());
        let mut candidates =
            Vec::from_iter(removed[1..].iter().map(|rule| self.cover.appraise(rule.term.clone())));
        loop {
            let rows = self.seed_rows(level, Some(&freed), CONFIG.rebuild_seeds + removed.len());
            let siblings = if self.has_siblings() {
                siblings::propose(self.cover, &rows, level)
            } else {
                Vec::new()
            };
            // Siblings are far cheaper to find, so sets are grown only when there are none.
            let siblings = Vec::from_iter(siblings.into_iter().filter(|rule| rule.term != *barred));
            if siblings.is_empty()
                && (!self.has_siblings()
                    || self.context.rng.random_bool(1.0 - self.cover.prices.sibling_share()))
            {
                candidates.extend(self.grow_around(&rows, level));
            }
            candidates.extend(siblings);
            if self.admit(std::mem::take(&mut candidates), 0.0, Some(barred)) == 0 {
                break;
            }
            self.cover.fit();
        }
        (kept..self.cover.rules.len())
            .rev()
            .for_each(|index| self.refine_rule(index, Care::Thorough));
        self.cover.fit();
        // Whether a row is noise is for the sweep to say, which weighs one rule at a time.
        let is_broken = was_perfect && self.cover.misfits() > 0;
        if cost_of(self.cover) > cost + 1e-6 || is_broken || self.context.stopped {
            (kept..self.cover.rules.len()).rev().for_each(|index| _ = self.cover.remove(index));
            removed.into_iter().rev().for_each(|rule| self.cover.add(rule));
            self.cover.objective = objective;
        }
    }

    /// Drops the weakest of the rules above one half until at most `max_terms` are left, and lets
    /// the others take over their rows. Says whether any had to go.
    pub(crate) fn prune(&mut self, max_terms: usize) -> bool {
        let is_over = self.cover.progress().terms > max_terms;
        while let excess @ 1.. = self.cover.progress().terms.saturating_sub(max_terms) {
            let rules = &self.cover.rules;
            let likely = (0..rules.len()).filter(|&index| rules[index].level >= LIKELY);
            let weakest = likely.k_smallest_by(excess.div_ceil(4), |&a, &b| {
                rules[a].gain.total_cmp(&rules[b].gain)
            });
            weakest
                .sorted_unstable()
                .rev()
                .collect_vec()
                .into_iter()
                .for_each(|index| _ = self.cover.remove(index));
            self.cover.fit();
            self.cover.rules.iter_mut().for_each(|rule| rule.refined_at = f64::INFINITY);
            self.sweep(usize::MAX);
        }
        // A stopped search still widens the few rules that are left, which takes no time.
        let left =
            (0..self.cover.rules.len()).filter(|&index| self.cover.rules[index].level >= LIKELY);
        if is_over && self.context.stopped && max_terms <= CONFIG.batch {
            left.rev()
                .collect_vec()
                .into_iter()
                .for_each(|index| self.refine_rule(index, Care::Thorough));
        }
        is_over
    }

    /// Ends the stage in which the baseline stands in for terms to come. Says whether that matters.
    pub(crate) fn flatten(&mut self) -> bool {
        let cover = &mut *self.cover;
        let (loss, log_loss) = (cover.loss(), cover.log_loss());
        (cover.objective.stratified, cover.objective.counts_errors) =
            (false, !cover.objective.exact);
        cover.fit();
        let matters = cover.log_loss() - log_loss > significant(loss)
            || cover.rules.iter().any(Rule::is_marginal);
        let shift = if matters { f64::INFINITY } else { cover.loss() - loss };
        cover.rules.iter_mut().for_each(|rule| rule.refined_at += shift);
        matters
    }

    /// Only a rule of the common rate gets credit, as only those get cheaper.
    fn pays(&self, rule: &Rule, margin: f64) -> bool {
        let is_common = || rule.level == TOP || rule.level.abs_diff(self.cover.median_level()) <= 1;
        rule.gain > margin
            || rule.gain + self.context.credit.min(rule.price / 2.0) > margin && is_common()
    }

    pub(crate) fn work(&self) -> f64 {
        self.context.work + self.cover.pool.work()
    }

    pub(crate) fn has_siblings(&self) -> bool {
        self.cover.prices.sibling_share() > 0.1
    }

    /// Removes a rule, more likely a weak one, and a few more that are weak or like it.
    fn remove_some(&mut self) -> Vec<Rule> {
        let rng = &mut self.context.rng;
        let count = (CONFIG.most_removed + 1.0).powf(rng.random::<f64>().powi(2)) as usize;
        let mut removed: Vec<Rule> = Vec::new();
        let by_likeness = rng.random_bool(0.5);
        while removed.len() < count && !self.cover.rules.is_empty() {
            let weight = |rule: &Rule| match removed.first().filter(|_| by_likeness) {
                Some(first) => {
                    let shared = rule.term.literals().iter().filter(|&&at| first.term.contains(at));
                    (shared.count() as f64 + 0.5).powi(4)
                }
                None => {
                    rule.price.powi(CONFIG.price_power)
                        * (rule.price / (rule.gain.max(0.0) + rule.price)).powi(CONFIG.weak_power)
                }
            };
            let rules = &self.cover.rules;
            let mut left = rng.random::<f64>() * rules.iter().map(weight).sum::<f64>();
            let index = rules.iter().position(|rule| {
                left -= weight(rule);
                left <= 0.0
            });
            self.cover.pool.charge(40 * rules.len());
            removed.push(self.cover.remove(index.unwrap_or(0)));
        }
        removed
    }

    /// The level of a random rule.
    fn popular_level(&mut self) -> usize {
        self.cover
            .rules
            .choose(&mut self.context.rng)
            .map_or(TOP, |rule| rule.level.max(self.cover.objective.floor))
    }

    /// As often a popular level as any other.
    fn some_level(&mut self) -> usize {
        let any = self.context.rng.random_range(self.cover.objective.levels());
        if self.context.rng.random_bool(0.5) { any } else { self.popular_level() }
    }

    /// Up to `count` of the positive rows of `within` that a rule of `level` would raise, more likely
    /// those on which it saves much.
    fn seed_rows(&mut self, level: usize, within: Option<&[u64]>, count: usize) -> Vec<usize> {
        let (cover, objective) = (&*self.cover, &self.cover.objective);
        let mut rows = cover.pool.positives.words().to_vec();
        rows.iter_mut().zip(within.unwrap_or_default()).for_each(|(rows, within)| *rows &= within);
        let groups = cover.group(&rows);
        let open = groups
            .iter()
            .map(|(cell, rows)| (objective.saving(cell, level) * rows.len() as f64, rows));
        let open = open.filter(|group| group.0 > 0.0).collect_vec();
        if open.iter().map(|group| group.1.len()).sum::<usize>() <= count {
            return open.iter().flat_map(|group| group.1).map(|&row| row as usize).collect();
        }
        let rng = &mut self.context.rng;
        let draw = |_| {
            let group = open.choose_weighted(rng, |group| group.0).ok()?;
            group.1.choose(rng).map(|&row| row as usize)
        };
        (0..count.min(most_sets(cover.pool.rows.vars())))
            .filter_map(draw)
            .sorted_unstable()
            .dedup()
            .collect()
    }

    fn grow_around(&mut self, rows: &[usize], level: usize) -> Vec<Rule> {
        let Self { cover, context } = self;
        let thinning = if cover.objective.exact { 0.0 } else { CONFIG.least_thinning };
        let residual =
            rows.first().and_then(|_| Residual::new(cover, level, thinning, &mut context.rng));
        let Some(residual) = residual else { return Vec::new() };
        let paths = rows.len().max(CONFIG.rebuild_seeds);
        let starts = rows.iter().map(|&row| Path::around(&residual, row)).collect();
        let should_stop = || context.should_stop(cover);
        let grown = grow(
            cover,
            &residual,
            starts,
            paths,
            Growth::Seeded,
            &mut Tabu::default(),
            should_stop,
        );
        if self.cover.objective.exact {
            let pool = self.cover.pool;
            let terms =
                grown.sets.iter().filter_map(|(_, set)| pool.separate(conjunction(set), rows));
            return terms
                .collect_vec()
                .into_par_iter()
                .map(|term| self.cover.appraise(term))
                .collect();
        }
        self.appraise(&grown.sets, CONFIG.hope)
    }

    /// The rules of those `sets`, which come best first, that fall short by at most `hope` of their price.
    fn appraise(&mut self, sets: &[(f32, Cube)], hope: f64) -> Vec<Rule> {
        let (mut hopeful, credit) = (Vec::new(), self.context.credit);
        for sets in sets.chunks(CHUNK) {
            let (cover, before) = (&*self.cover, hopeful.len());
            let terms = sets.par_iter().map(|(_, set)| conjunction(set));
            let rules = terms
                .with_min_len(1 + 20_000 / cover.pool.len().max(1))
                .map(|term| cover.appraise(term));
            hopeful.par_extend(rules.filter(|rule| rule.gain + credit > -hope * rule.price));
            if hopeful.len() == before || self.context.should_stop(cover) {
                break;
            }
        }
        hopeful
    }

    /// Refines the `candidates`, best first, and adds those that then save more than `margin`.
    fn admit(
        &mut self,
        mut candidates: Vec<Rule>,
        margin: f64,
        barred: Option<&Conjunction>,
    ) -> usize {
        candidates.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let (mut added, mut misses) = (0, 0);
        for rule in candidates {
            if misses >= CONFIG.misses + added || self.context.should_stop(self.cover) {
                break;
            }
            if Some(&rule.term) == barred || rule.term.width() > self.cover.pool.language.max_width
            {
                continue;
            }
            let rule = self.improve(rule.term, Care::Candidate);
            if self.pays(&rule, margin) && Some(&rule.term) != barred {
                self.cover.add(rule);
                added += 1;
            } else {
                misses += usize::from(rule.is_hopeful());
            }
        }
        added
    }

    /// Refines `term` at its own rate, and then from a popular one.
    fn improve(&mut self, term: Conjunction, care: Care) -> Rule {
        let own = refine(self.cover, term, None, care);
        let level = self.popular_level();
        if level == own.level || care == Care::Candidate && !own.is_hopeful() {
            return own;
        }
        let care = if care == Care::Candidate { Care::Light } else { care };
        let held = refine(self.cover, own.term.clone(), Some(level), care);
        if held.term == own.term {
            return own;
        }
        let other = refine(self.cover, held.term, None, care);
        if other.gain > own.gain { other } else { own }
    }
}

fn conjunction(set: &Cube) -> Conjunction {
    set.literals().iter().copied().map(Condition::from).collect()
}
