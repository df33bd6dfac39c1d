//! The search for terms. docs/learner.md explains it.

mod condition;
mod config;
mod copies;
mod cover;
mod grow;
mod moves;
mod objective;
mod pace;
mod pool;
mod prices;
mod refine;
mod residual;
mod schedule;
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
use self::copies::design_effect;
pub(crate) use self::cover::{Cover, Rule};
use self::moves::Moves;
pub(crate) use self::objective::{LEVELS, Objective, TOP};
pub(crate) use self::pool::Pool;
use self::schedule::{Outcome, Schedule};
use self::subsample::Subsample;
use crate::Progress;
use crate::part::Part;

/// What every step of a search shares.
pub(crate) struct Context<'w> {
    rng: Xoshiro256PlusPlus,
    effort: f64,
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

    /// Reports progress now and then, and says whether the caller wants the search to end.
    fn should_stop(&mut self, cover: &Cover) -> bool {
        const WORK_PER_REPORT: f64 = 2e5;
        let work = self.work + cover.pool.work();
        if !self.stopped && work >= self.next_report {
            self.next_report = work + WORK_PER_REPORT;
            self.stopped = (self.watch)(&cover.progress()).is_break();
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
        (context.work, context.next_report) = (0.0, 0.0);
        let mut subsample = Subsample::new(&part.rows, self.language.vars(), &mut context.rng);
        if !start.is_empty() {
            subsample.grow(usize::MAX);
        }
        let (mut objective, mut rules) = (Objective::new(start.is_empty(), self.exact), start);
        let mut copies_per_example = f64::INFINITY;
        loop {
            let pool =
                Pool::new(part, self.language, &subsample.rows(), copies_per_example, self.backend);
            debug!("pool: {} rows, {copies_per_example} copies to an example", pool.len());
            let mut cover = Cover::new(&pool, objective, rules);
            let moves = &mut Moves { cover: &mut cover, context };
            let outcome = Schedule::new(moves, !subsample.is_whole()).run();
            let is_last = moves.context.stopped
                || subsample.is_whole()
                || moves.cover.misfits() == 0 && fits(&moves.cover.rules);
            let effect = if copies_per_example.is_infinite() && !self.exact {
                measure_design_effect(moves.cover)
            } else {
                f64::INFINITY
            };
            let has_more_evidence = pool
                .repeats
                .iter()
                .any(|repeat| repeat.copies.iter().any(|&copies| copies as f64 >= 2.0 * effect));
            if !is_last {
                subsample.grow(if let Outcome::WantsRows { factor } = outcome {
                    factor
                } else {
                    4
                });
            } else if has_more_evidence && !moves.context.stopped {
                copies_per_example = effect;
            } else {
                let found = self.finish(moves);
                context.work += pool.work();
                return found;
            }
            context.work += pool.work();
            (objective, rules) = (cover.objective, cover.rules);
        }
    }

    fn finish(&self, moves: &mut Moves) -> Found {
        moves.flatten();
        if moves.cover.entropy() + moves.cover.price_of_any_noise() < moves.cover.cost() && !moves.context.stopped
        {
            *moves.cover =
                Cover::new(moves.cover.pool, Objective::new(false, self.exact), Vec::new());
        }
        debug!("cost {:.1}", moves.cover.cost());
        let is_pruned = moves.prune(self.max_terms);
        Found { cost: moves.cover.cost(), rules: std::mem::take(&mut moves.cover.rules), is_pruned }
    }
}

fn measure_design_effect(cover: &Cover) -> f64 {
    let (mut examples, repeats) = ([[0.0; 2]; LEVELS], &cover.pool.repeats);
    cover
        .all()
        .into_iter()
        .for_each(|(cell, rows)| examples[cell.level()][cell.label()] += f64::from(rows));
    let level = |row: u32| cover.cell(row as usize).level();
    for repeat in repeats {
        (0..2).for_each(|label| {
            examples[level(repeat.row)][label] += repeat.copies[label].saturating_sub(1) as f64
        });
    }
    let chances =
        examples.map(|[negatives, positives]| (positives + 0.5) / (positives + negatives + 1.0));
    design_effect(repeats.iter().map(|repeat| (repeat.copies, chances[level(repeat.row)])))
}
