//! The one loop: which move comes next, and when to stop. It counts work, never seconds.
//!
//! Moves that pay are repeated, the most productive first. When none does, the turn goes to the one
//! that has wasted least of its share, as in adaptive large-neighbourhood search (Ropke and
//! Pisinger, 2006).

use log::debug;

use super::config::CONFIG;
use super::cover::Rule;
use super::grow::Tabu;
use super::moves::Moves;
use super::objective::TOP;
use super::pace::Pace;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Move {
    Explore,
    Siblings,
    Sweep,
    CoverRows,
    Complete,
    Rebuild,
}

const MOVES: [Move; 6] =
    [Move::Explore, Move::Siblings, Move::Sweep, Move::CoverRows, Move::Complete, Move::Rebuild];

impl Move {
    /// Its share of the work that is in vain.
    fn share(self) -> f64 {
        match self {
            Self::Explore => 1.0,
            Self::Sweep | Self::Rebuild => CONFIG.rebuild_share,
            Self::Siblings | Self::CoverRows | Self::Complete => CONFIG.seeded_share,
        }
    }
}

/// How a move has fared.
#[derive(Clone, Copy, Default)]
struct Record {
    /// What its last turn saved for a cycle of work, if that is worth repeating.
    pays: f64,
    /// Its work in vain, over its share.
    wasted: f64,
    /// Whether it has had a turn since the last success.
    is_tried: bool,
    /// How often its last turns have doubled its batch.
    doublings: u32,
}

/// Why the loop ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// More rows would be cheaper than more search.
    WantsRows { factor: usize },
    /// Nothing has paid for a while, or the caller said to stop.
    Done,
}

pub(crate) struct Schedule<'m, 's, 'a, 'w> {
    moves: &'m mut Moves<'s, 'a, 'w>,
    can_grow: bool,
    records: [Record; MOVES.len()],
    pace: Pace,
    tabu: Tabu,
    loss_when_tabu_began: f64,
    /// The code length of the labels under no rules.
    entropy: f64,
    rules_when_priced: usize,
    /// The most rules so far of a formula that is far from whole, and the work when they came.
    most_rules: usize,
    work_at_most_rules: f64,
    /// The work when exploring last saved anything.
    explored_at: f64,
    /// The work spent on rebuilding, which could go on gaining a little for very long.
    rebuilding: f64,
    last_success: Success,
}

/// A success is a fall of the potential by a set share of the labels' code length.
#[derive(Default)]
struct Success {
    work: f64,
    potential: f64,
    price_weight: f64,
    /// A running estimate of the fall since, which is cheaper than the potential.
    progress: f64,
    /// The paths explored since, and whether they have run out of new sets.
    paths: f64,
    is_explored: bool,
}

impl<'m, 's, 'a, 'w> Schedule<'m, 's, 'a, 'w> {
    /// `can_grow` says whether there are more rows to be had.
    pub(crate) fn new(moves: &'m mut Moves<'s, 'a, 'w>, can_grow: bool) -> Self {
        let mut records = [Record::default(); MOVES.len()];
        records[Move::Explore as usize].pays = f64::MAX;
        // Seeded growth ends in the purest terms, which then set the floor for the others.
        records[Move::CoverRows as usize].pays =
            if moves.context.work == 0.0 { f64::INFINITY } else { 0.0 };
        Self {
            can_grow,
            records,
            pace: Pace::new(moves.cover.pool.rows.vars()),
            tabu: Tabu::default(),
            loss_when_tabu_began: f64::INFINITY,
            entropy: moves.cover.entropy(),
            rules_when_priced: moves.cover.rules.len(),
            most_rules: moves.cover.rules.len(),
            work_at_most_rules: 0.0,
            explored_at: 0.0,
            rebuilding: 0.0,
            last_success: Success::default(),
            moves,
        }
    }

    pub(crate) fn run(&mut self) -> Outcome {
        self.renew(f64::INFINITY);
        while !self.moves.context.should_stop(self.moves.cover) {
            self.moves.context.credit = self.credit();
            self.moves.cover.raise_floor();
            if self.is_spent() && !self.prefers_rows() {
                self.pace.margin = 0.0;
            }
            let next = self.next();
            if (next.is_none() || self.is_stalled()) && self.relax(next.is_none()) {
                continue;
            }
            let Some(next) = next else { break };
            if let Some(outcome) = self.take_turn(next) {
                return outcome;
            }
        }
        Outcome::Done
    }

    fn take_turn(&mut self, next: Move) -> Option<Outcome> {
        let (cost, loss, work) =
            (self.moves.cover.running_cost(), self.moves.cover.loss(), self.moves.work());
        let batch = CONFIG.batch << self.records[next as usize].doublings;
        let (mut added, mut is_brisk, weight) = (0, false, self.price_weight());
        match next {
            Move::Explore => {
                if loss < CONFIG.tabu_life * self.loss_when_tabu_began {
                    (self.tabu, self.loss_when_tabu_began) = (Tabu::default(), loss);
                }
                let round = self.moves.explore(&self.pace, &mut self.tabu);
                if self.prefers_rows() && self.pace.wants_rows(&round) {
                    // Once terms have come and run out, only far more rows can show others.
                    let is_exhausted = round.success == 0.0 && self.is_near();
                    let factor = if is_exhausted {
                        16
                    } else if round.success < 0.05 {
                        4
                    } else {
                        2
                    };
                    return Some(Outcome::WantsRows { factor });
                }
                self.explored_at =
                    if round.saved > 0.0 { self.moves.work() } else { self.explored_at };
                is_brisk = round.success > CONFIG.rare_success;
                self.last_success.paths += self.pace.paths as f64;
                self.last_success.is_explored = 16 * round.new_sets < self.pace.paths;
                self.pace.adapt(&round);
            }
            Move::Siblings => added = self.moves.cover_by_siblings(batch),
            Move::Sweep => self.moves.sweep(batch),
            Move::CoverRows => added = self.moves.cover_rows(batch, self.pace.margin),
            Move::Complete => self.moves.complete(),
            Move::Rebuild => self.moves.rebuild(),
        }
        let cover = &mut *self.moves.cover;
        is_brisk |= cover.objective.exact && added > 0;
        cover.fit();
        if cover.rules.len().abs_diff(self.rules_when_priced) > self.rules_when_priced / 8 {
            cover.fit_prices();
            self.rules_when_priced = cover.rules.len();
        }
        let progress =
            weight * (cost - cover.running_cost()) + (1.0 - weight) * (loss - cover.loss());
        let (rules, left, misfits) = (cover.rules.len(), cover.loss(), cover.misfits());
        debug!(
            "{next:?}: progress {progress:.1}, {rules} rules, loss {left:.1}, {misfits} misfits, work {:.3e}",
            self.moves.work()
        );

        let (needed, work) = (
            significant(loss) + CONFIG.price_significant * (cost - loss).max(0.0),
            self.moves.work() - work,
        );
        self.rebuilding += if next == Move::Rebuild { work } else { 0.0 };
        let pays = progress > 1.0 && (is_brisk || progress * self.patience() > needed * work);
        // Among thousands of terms none is significant by itself, but each makes the next easier.
        let has_grown =
            rules > self.most_rules && !self.is_near() && self.moves.cover.has_one_rate();
        if has_grown {
            (self.most_rules, self.work_at_most_rules) = (rules, self.moves.work());
            self.last_success.paths = 0.0;
        }
        let record = &mut self.records[next as usize];
        *record = Record {
            pays: if pays { progress / work } else { 0.0 },
            wasted: record.wasted
                + if pays || has_grown && next == Move::Explore {
                    0.0
                } else {
                    work / next.share()
                },
            is_tried: true,
            doublings: if 4 * added > batch {
                record.doublings + 1
            } else {
                record.doublings.saturating_sub(1)
            },
        };
        self.last_success.progress += progress;
        // The running estimate could drift for ever. The potential has a least value.
        if is_brisk && added > 0 || self.last_success.progress > needed {
            let potential = if is_brisk { f64::INFINITY } else { self.potential() };
            // Potentials at different weights do not compare.
            if is_brisk
                || weight != self.last_success.price_weight
                || potential < self.last_success.potential - needed / 2.0
            {
                self.renew(potential);
            }
        }
        None
    }

    /// Notes a success, after which every move may pay again.
    fn renew(&mut self, potential: f64) {
        self.last_success = Success {
            work: self.moves.work(),
            potential,
            price_weight: self.price_weight(),
            ..Success::default()
        };
        self.records.iter_mut().for_each(|record| record.is_tried = false);
    }

    /// Lifts the next of the restrictions that keep early mistakes out, and says whether there was one.
    fn relax(&mut self, is_over: bool) -> bool {
        let has_floor = self.moves.cover.objective.floor > 0;
        if self.prefers_rows() {
            return false;
        }
        let is_raised = self.moves.cover.objective.floor > 1;
        // Beside a flat baseline, impure rules would take the rows of the pure terms yet to be found.
        let is_near = self.is_near()
            && (self.unexplained() < CONFIG.little_left || !self.moves.cover.looks_clean());
        if has_floor && !self.applies(Move::Complete)
            || is_over && (has_floor || self.pace.margin > 0.0)
        {
            debug!("any rate");
            self.records[Move::CoverRows as usize].is_tried &=
                !is_raised && self.pace.margin == 0.0;
            (self.moves.cover.objective.floor, self.pace.margin) = (0, 0.0);
        } else if self.moves.cover.objective.stratified
            && (is_over
                || is_near
                || !self.moves.cover.has_one_rate() && !self.moves.cover.strata_matter())
        {
            let has_changed = self.moves.flatten();
            debug!("flat baseline");
            (self.entropy, self.last_success.potential) =
                (self.moves.cover.entropy(), f64::INFINITY);
            if has_changed {
                self.renew(f64::INFINITY);
            }
        } else {
            return false;
        }
        true
    }

    fn next(&self) -> Option<Move> {
        let is_spent = self.is_spent();
        let is_due = |&next: &Move| {
            let is_owed = next == Move::Sweep
                || next != Move::Rebuild && !self.records[next as usize].is_tried;
            // Completing would give the rows of the last true terms to chance ones.
            let is_early = next == Move::Complete
                && !self.prefers_rows()
                && self.moves.work() < (1.0 + CONFIG.short_patience) * self.explored_at;
            self.applies(next) && if is_spent { is_owed } else { !is_early }
        };
        let order =
            |&next: &Move| (-self.records[next as usize].pays, self.records[next as usize].wasted);
        MOVES
            .into_iter()
            .filter(is_due)
            .min_by(|a, b| order(a).partial_cmp(&order(b)).expect("neither is NaN"))
    }

    fn applies(&self, next: Move) -> bool {
        let cover = &*self.moves.cover;
        let open = || cover.count(|cell| cell.label() == 1 && cell.level() < TOP);
        match next {
            Move::Explore => open() > 0 && !self.last_success.is_explored,
            Move::CoverRows => open() > 0,
            Move::Siblings => self.moves.has_siblings() && open() > 0,
            // What is left to mend is better mended on all the rows.
            _ if self.prefers_rows() && cover.misfits() > 0 => false,
            Move::Sweep => cover.stale_rules().next().is_some(),
            Move::Rebuild => {
                let allowed = CONFIG.rebuild_budget * (self.moves.work() - self.rebuilding)
                    + 4.0 * CONFIG.least_work;
                !cover.rules.is_empty() && self.rebuilding < self.moves.context.effort * allowed
            }
            Move::Complete => {
                let is_few = cover.misfits() as f64 <= 2.0 * CONFIG.noise_price;
                let looks_clean = cover.looks_clean() && (cover.pool.is_quiet || self.is_near());
                let is_new = !cover.objective.exact && !self.records[next as usize].is_tried;
                is_new && cover.misfits() > 0 && (is_few || looks_clean)
            }
        }
    }

    /// The terms of a formula get easier to find with more rows. Rules of many rates only get dearer
    /// to shape, so that is done on the few rows first.
    fn prefers_rows(&self) -> bool {
        self.can_grow && self.moves.cover.has_one_rate()
    }

    /// Whether every way to add a rule has failed since the last success, and the rules are refined.
    fn is_stalled(&self) -> bool {
        let has_failed = |next: Move| {
            self.records[next as usize].is_tried && self.records[next as usize].pays == 0.0
        };
        let adding = [Move::Explore, Move::Siblings, Move::CoverRows];
        adding.into_iter().all(|next| has_failed(next) || !self.applies(next))
            && !self.applies(Move::Sweep)
    }

    /// Whether moves have gone on long enough without success.
    fn is_spent(&self) -> bool {
        let (in_vain, effort) =
            (self.moves.work() - self.last_success.work, self.moves.context.effort);
        // What is unexplained in clean labels is surely terms.
        let is_sure = !self.is_near() && self.moves.cover.looks_clean();
        let hope = if is_sure { 1.0 } else { self.hope() };
        let has_paths = !self.can_grow
            && self.applies(Move::Explore)
            && self.last_success.paths < effort * hope * CONFIG.hopeful_paths;
        let barren = in_vain.min(self.moves.work() - self.work_at_most_rules);
        barren > effort * CONFIG.most_work || in_vain > self.patience() && !has_paths
    }

    /// The work that may pass without a success. Where no rule is marginal, none was hard to find.
    fn patience(&self) -> f64 {
        let cover = &*self.moves.cover;
        let share = match (cover.rules.iter().any(Rule::is_marginal), cover.misfits() > 0) {
            _ if self.prefers_rows() => 0.0,
            (true, _) => CONFIG.patience,
            (false, true) => CONFIG.short_patience,
            (false, false) => return self.moves.context.effort * CONFIG.settled_work,
        };
        self.moves.context.effort * (share * self.last_success.work + CONFIG.least_work)
    }

    /// The share of the labels' code length that the rules leave.
    fn unexplained(&self) -> f64 {
        (self.moves.cover.loss() / self.entropy.max(1.0)).min(1.0)
    }

    fn is_near(&self) -> bool {
        self.unexplained() < CONFIG.nearly_explained
    }

    /// The less is explained, the likelier it is that terms are yet to be found.
    fn hope(&self) -> f64 {
        self.unexplained().powi(CONFIG.hope_power)
    }

    /// How much cheaper a rule will be once the others are found: they will share the price of its
    /// width and rate, and rules have no order.
    fn credit(&self) -> f64 {
        if !self.moves.cover.objective.stratified {
            return 0.0;
        }
        let explained = self.entropy * (1.0 - self.unexplained());
        let growth = (self.entropy / (explained + CONFIG.typical_price)).max(1.0);
        growth.ln() + CONFIG.credit * self.hope()
    }

    /// While much is unexplained, prices count half, since each rule makes the next ones cheaper.
    fn price_weight(&self) -> f64 {
        if self.unexplained() < CONFIG.little_left { 1.0 } else { 0.5 }
    }

    /// The cost, with prices at their weight.
    fn potential(&self) -> f64 {
        let cover = &*self.moves.cover;
        cover.loss() + cover.noise_price() + cover.price_of_rules() * self.price_weight()
    }
}

/// The nats that make a difference, where the labels cost `loss`.
pub(crate) fn significant(loss: f64) -> f64 {
    (CONFIG.significant * loss).max(1.0)
}
