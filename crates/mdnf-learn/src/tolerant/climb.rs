//! Local search for the formula of least cost.

use mdnf_core::BitColumn;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::problem::Costs;
use super::rules::Rules;
use super::shaper::{Shaped, Shaper};

/// False alarms start dear and get cheaper. At their true cost from the start, one broad term that
/// is barely better than a coin would take the rows of many exact ones.
const FALSE_ALARMS: [f64; 3] = [9.0, 3.0, 1.0];
/// Terms that are grown for each one that is refined.
const TRIES: usize = 4;
/// Refined terms in a row that may fail to pay.
const FAILURES: usize = 3;
/// The most terms that one shake takes out.
const MOST_SHAKEN: usize = 3;
/// Each after the first is the closest to the first among so many random terms.
const DRAWN: usize = 4;
/// Sweeps go on while each lowers the cost by this share.
const LEAST_GAIN: f64 = 0.005;

/// Says whether the caller wants the search to end, given the terms and the work so far.
pub(super) type Stop<'a> = dyn FnMut(&Rules, u64) -> bool + 'a;

#[derive(Clone)]
pub(super) struct Climber<'a> {
    pub(super) rules: Rules<'a>,
    shaper: Shaper<'a>,
    rng: Xoshiro256PlusPlus,
}

impl<'a> Climber<'a> {
    pub(super) fn new(rules: Rules<'a>, seed: u64) -> Self {
        Self {
            shaper: Shaper::new(rules.problem),
            rules,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
        }
    }

    /// Adds and reshapes terms until neither pays.
    pub(super) fn climb(&mut self, costs: Costs, stop: &mut Stop) {
        let is_fresh = self.rules.terms().is_empty();
        if !is_fresh {
            self.sweep(costs, stop);
        }
        for false_alarm in FALSE_ALARMS {
            let dear = costs.with_false_alarm(false_alarm);
            let added = self.fill(dear, None, TRIES, FAILURES, stop);
            // Terms that came with the rules have been judged at the true cost already.
            if added {
                self.sweep(if is_fresh { dear } else { costs }, stop);
            }
        }
        self.sweep(costs, stop);
    }

    /// Takes out a few related terms, covers their rows anew, and keeps the change unless it costs
    /// more. Ends after `patience` shakes in a row gain nothing, or after `work`.
    pub(super) fn shake(&mut self, costs: Costs, patience: usize, work: u64, stop: &mut Stop) {
        let (limit, mut in_vain) = (self.shaper.work.saturating_add(work), 0);
        let mut cost = self.rules.cost(costs);
        while in_vain < patience
            && self.shaper.work < limit
            && !self.rules.terms().is_empty()
            && !stop(&self.rules, self.shaper.work)
        {
            let before = self.rules.clone();
            let first = self.rules.remove(self.rng.random_range(0..before.terms().len()));
            for _ in 0..self.rng.random_range(0..MOST_SHAKEN).min(self.rules.terms().len()) {
                let shared = |index: &usize| {
                    self.rules.terms()[*index]
                        .vars()
                        .iter()
                        .filter(|&&code| first.contains(code))
                        .count()
                };
                let drawn =
                    [(); DRAWN].map(|()| self.rng.random_range(0..self.rules.terms().len()));
                self.rules.remove(drawn.into_iter().max_by_key(shared).expect("some were drawn"));
            }
            let kept = self.rules.terms().len();
            let freed = &self.rules.free()[0] ^ &before.free()[0];
            let false_alarm = FALSE_ALARMS[self.rng.random_range(0..FALSE_ALARMS.len())];
            self.fill(costs.with_false_alarm(false_alarm), Some(&freed), 1, 1, stop);
            self.fill(costs, None, 1, 1, stop);
            (kept..self.rules.terms().len()).rev().for_each(|index| self.reshape(index, costs));
            let after = self.rules.cost(costs);
            in_vain = if after < cost * (1.0 - 1e-9) { 0 } else { in_vain + 1 };
            if after <= cost { cost = after } else { self.rules = before }
        }
        self.sweep(costs, stop);
    }

    /// Adds the best of `tries` new terms, again and again, until that has failed `patience` times
    /// in a row. Says whether any was added. Terms grow around rows of `around`, if it has any left.
    fn fill(
        &mut self,
        costs: Costs,
        around: Option<&BitColumn>,
        tries: usize,
        patience: usize,
        stop: &mut Stop,
    ) -> bool {
        let (problem, before) = (self.rules.problem, self.rules.terms().len());
        let mut failures = 0;
        while failures < patience
            && self.rules.terms().len() < problem.form.max_terms
            && !stop(&self.rules, self.shaper.work)
        {
            let free = self.rules.free();
            let anchors = around.map_or(free[0].clone(), |rows| rows & &free[0]);
            let choices @ 1.. = anchors.count_ones() else { break };
            let mut best: Option<Shaped> = None;
            for attempt in 0..tries {
                // Among very many rows, the last terms have few of the free ones, and the rest are noise.
                let is_anchored = if problem.has_many_rows() && around.is_none() {
                    2 * attempt >= tries
                } else {
                    attempt > 0 || failures > 0 || self.rng.random_bool(0.5)
                };
                let anchor =
                    is_anchored.then(|| nth_one(&anchors, self.rng.random_range(0..choices)));
                let grown = self.shaper.grow(&free, anchor, costs, &mut self.rng);
                best = best.filter(|best| best.value >= grown.value).or(Some(grown));
            }
            let best = self.shaper.refine(best.expect("there was a try").term, &free, costs);
            if best.value > 0.0 && costs.is_evident(&best.term, best.covered, problem.totals(&free))
            {
                self.rules.add(best.term);
                failures = 0;
            } else {
                failures += 1;
            }
        }
        self.rules.terms().len() > before
    }

    /// Reshapes every term, latest first, until a whole sweep gains next to nothing.
    pub(super) fn sweep(&mut self, costs: Costs, stop: &mut Stop) {
        loop {
            let before = self.rules.cost(costs);
            for index in (0..self.rules.terms().len()).rev() {
                if stop(&self.rules, self.shaper.work) {
                    return;
                }
                self.reshape(index, costs);
            }
            if self.rules.cost(costs) >= (1.0 - LEAST_GAIN) * before {
                return;
            }
        }
    }

    /// Refines one term and moves it to the end, or drops it if it no longer pays.
    fn reshape(&mut self, index: usize, costs: Costs) {
        let term = self.rules.remove(index);
        let best = self.shaper.refine(term, &self.rules.free(), costs);
        if best.value > 0.0 {
            self.rules.add(best.term);
        }
    }
}

fn nth_one(rows: &BitColumn, mut skipped: usize) -> usize {
    for (index, &word) in rows.words().iter().enumerate() {
        match skipped.checked_sub(word.count_ones() as usize) {
            Some(rest) => skipped = rest,
            None => {
                return 64 * index
                    + mdnf_core::ones(&[word]).nth(skipped).expect("the word has that many");
            }
        }
    }
    unreachable!("the column has that many ones")
}
