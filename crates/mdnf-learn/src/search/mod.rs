//! The search for terms. docs/learner.md explains it.

mod condition;
mod config;
mod copies;
mod cover;
mod doubt;
mod groups;
mod grow;
mod moves;
mod objective;
mod pace;
mod pool;
mod prices;
mod refine;
mod residual;
mod schedule;
mod select;
mod siblings;
mod statistic;
mod subsample;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use log::debug;
use mdnf_core::Backend;
use rand_xoshiro::Xoshiro256PlusPlus;

pub(crate) use self::condition::{Condition, Language};
pub(crate) use self::config::CONFIG as TERMS_CONFIG;
pub(crate) use self::copies::{Evidence, Repeat, agreeing_copies, find_repeats, input_keys};
pub(crate) use self::cover::{Cover, Rule};
use self::moves::Moves;
pub(crate) use self::objective::{Objective, TOP, price_of_noise};
pub(crate) use self::pool::Pool;
use self::schedule::{Outcome, Schedule};
use self::subsample::Subsample;
use crate::Progress;
use crate::part::Part;

/// What every step of a search shares.
pub(crate) struct Context<'w> {
    pub(crate) rng: Xoshiro256PlusPlus,
    pub(crate) effort: f64,
    watch: &'w mut dyn FnMut(&Progress) -> ControlFlow<()>,
    pub(crate) stopped: bool,
    /// The work on earlier pools.
    work: f64,
    next_report: f64,
    /// The nats by which a rule may fall short of its price for now.
    credit: f64,
}

impl<'w> Context<'w> {
    pub(crate) fn new(
        rng: Xoshiro256PlusPlus,
        effort: f64,
        watch: &'w mut dyn FnMut(&Progress) -> ControlFlow<()>,
    ) -> Self {
        Self { rng, effort, watch, stopped: false, work: 0.0, next_report: 0.0, credit: 0.0 }
    }

    /// Tells the caller, who may stop the search.
    pub(crate) fn report(&mut self, progress: &Progress) {
        self.stopped = self.stopped || (self.watch)(progress).is_break();
    }

    /// Reports progress now and then, and says whether the caller wants the search to end.
    fn should_stop(&mut self, cover: &Cover) -> bool {
        const WORK_PER_REPORT: f64 = 2e5;
        let work = self.work + cover.pool.work();
        if !self.stopped && work >= self.next_report {
            self.next_report = work + WORK_PER_REPORT;
            self.report(&cover.progress());
        }
        self.stopped
    }
}

/// What is searched, and within which limits.
pub(crate) struct Problem<'a> {
    pub(crate) language: &'a Language<'a>,
    pub(crate) max_terms: usize,
    /// Whether the labels are known to be right.
    pub(crate) exact: bool,
    /// Whether only terms without errors are wanted, though rows may be left uncovered.
    pub(crate) is_clean: bool,
    /// Whether no other inputs matter.
    pub(crate) is_specified: bool,
    /// Whether inputs repeat no more than chance allows, and counts are no weights.
    pub(crate) are_independent: bool,
    pub(crate) backend: Backend,
}

/// The cheapest rules that were found.
#[derive(Clone, Default)]
pub(crate) struct Found {
    pub(crate) rules: Vec<Rule>,
    /// The code length of the rules and of the labels that they were fitted to.
    pub(crate) cost: f64,
    /// Whether rules had to go to keep within the most terms.
    pub(crate) is_pruned: bool,
    /// Whether each rule may be wrong.
    pub(crate) weak: Vec<bool>,
    /// The nats that a further term, a little wider than most, would have to save.
    pub(crate) term_price: f64,
    /// About the share of the terms that differ from another in one condition by more than chance.
    pub(crate) sibling_share: f64,
}

impl Problem<'_> {
    /// Searches the `eligible` rows, from the `start` rules on. `fits` says whether rules make no error there.
    pub(crate) fn search(
        &self,
        part: &Part,
        start: Vec<Rule>,
        fits: impl Fn(&[Rule]) -> bool,
        context: &mut Context,
    ) -> Found {
        // A search that goes on from earlier rules keeps the patience that they earned.
        if start.is_empty() {
            (context.work, context.next_report) = (0.0, 0.0);
        }
        let mut subsample = Subsample::new(&part.rows, self.language.vars(), &mut context.rng);
        if !start.is_empty() {
            subsample.grow(usize::MAX);
        }
        let (mut objective, mut rules) = (Objective::new(start.is_empty(), self.exact), start);
        objective.is_clean = self.is_clean;
        let mut evidence = Evidence::ONCE;
        loop {
            let pool = Pool::new(part, self.language, &subsample.rows(), evidence, self.backend);
            debug!("pool: {} rows, {evidence:?}", pool.len());
            if self.exact {
                // New rows can refute a rule, and no move makes a refuted rule right.
                rules.retain(|rule| !pool.covers_negative(&rule.term));
            }
            let mut cover = Cover::new(&pool, objective, rules);
            let moves = &mut Moves { cover: &mut cover, context };
            let outcome = Schedule::new(moves, !subsample.is_whole()).run();
            if moves.cover.misfits() == 0 {
                moves.drop_redundant();
            }
            let is_last = moves.context.stopped
                || subsample.is_whole()
                || moves.cover.misfits() == 0 && fits(&moves.cover.rules);
            let may_weigh = evidence == Evidence::ONCE
                && moves.cover.misfits() > 0
                && !(self.exact || self.is_clean)
                && !moves.context.stopped;
            if !is_last {
                subsample.grow(if let Outcome::WantsRows { factor } = outcome {
                    factor
                } else {
                    4
                });
            } else if let Some(measured) = may_weigh.then(|| self.evidence(moves.cover)).flatten() {
                evidence = measured;
                if moves.cover.rules.is_empty() {
                    moves.cover.objective = Objective::new(true, false);
                }
            } else {
                let found = self.finish(moves);
                context.work += pool.work();
                return found;
            }
            context.work += pool.work();
            (objective, rules) = (cover.objective, cover.rules);
        }
    }

    fn evidence(&self, cover: &Cover) -> Option<Evidence> {
        let in_full = Evidence::of_independent_rows(cover).filter(|_| self.are_independent);
        in_full.or_else(|| Evidence::of_cover(cover))
    }

    fn finish(&self, moves: &mut Moves) -> Found {
        moves.flatten();
        if !self.exact
            && moves.cover.entropy() + moves.cover.price_of_any_noise() < moves.cover.cost()
            && !moves.context.stopped
        {
            *moves.cover =
                Cover::new(moves.cover.pool, Objective::new(false, self.exact), Vec::new());
        }
        if self.is_specified && moves.cover.misfits() == 0 {
            moves.select();
        }
        let is_pruned = moves.prune(self.max_terms);
        let (cover, stopped) = (&mut *moves.cover, moves.context.stopped);
        let cost = if self.exact { cover.price_of_rules() } else { cover.cost() };
        debug!("cost {cost:.1}");
        let weak = if stopped || self.is_specified {
            cover.rules.iter().map(Rule::is_marginal).collect()
        } else {
            doubt::weak_rules(cover)
        };
        let literals: usize = cover.rules.iter().map(|rule| rule.term.width()).sum();
        let term_price = doubt::log_alternatives(
            cover,
            literals.div_ceil(cover.rules.len().max(1)).max(1) + 1,
            false,
        );
        let (sibling_share, rules) =
            (cover.prices.sibling_share(), std::mem::take(&mut cover.rules));
        Found { cost, rules, is_pruned, weak, term_price, sibling_share }
    }
}
