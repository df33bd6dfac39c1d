//! The one loop of the search, and its budget of work.
//!
//! In each round several chains start from the best circuit, with errors made cheap. That strips it of
//! what it holds only weakly, and the rest grows anew.

use libm::pow;
use log::debug;
use mdnf_core::Cut;
use mdnf_tree::Tree;
use rand::RngExt;
use rayon::prelude::*;

use super::chain::{Chain, Cooling, Solution, Task};
use super::config::CONFIG;
use super::objective::{Code, Objective};
use super::pool::Pool;
use super::prices::Prices;
use super::values::BLOCK_ROWS;
use super::{Circuit, thresholds};
use crate::Progress;
use crate::search::{Context, Evidence, Problem};

/// The work between two calls of the watch function.
const WORK_PER_REPORT: f64 = 4e7;

pub(super) struct Rounds<'a> {
    problem: &'a Problem<'a>,
    code: Code,
    pub(super) pool: Pool,
    /// How many of its blocks are in play.
    blocks: usize,
    cuts: Vec<Cut>,
    prices: Prices,
    pub(super) best: Solution,
    /// Whether the search goes on from a circuit that had run its course.
    is_resumed: bool,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(
        problem: &'a Problem,
        code: Code,
        pool: Pool,
        start: Option<Circuit>,
    ) -> Self {
        let (tree, is_resumed) = (Tree::constant(problem.language.vars(), false), start.is_some());
        let mut rounds = Self {
            problem,
            code,
            blocks: if is_resumed { pool.blocks() } else { pool.blocks().min(CONFIG.first_blocks) },
            pool,
            cuts: Vec::new(),
            prices: Prices::new(problem.language, &[]),
            best: Solution { tree: tree.clone(), confusion: Default::default(), cost: 0.0 },
            is_resumed,
        };
        rounds.adopt(start.unwrap_or(Circuit { tree, cuts: Vec::new() }));
        rounds
    }

    pub(super) fn task(&self) -> Task<'_> {
        let objective = Objective::new(self.code, &self.pool);
        Task { pool: &self.pool, blocks: self.blocks, prices: &self.prices, objective }
    }

    pub(super) fn circuit(&self) -> Circuit {
        Circuit { tree: self.best.tree.clone(), cuts: self.cuts.clone() }
    }

    /// Takes `circuit` as the best, whatever it costs.
    pub(super) fn adopt(&mut self, Circuit { tree, cuts }: Circuit) {
        if cuts != self.cuts {
            self.pool.set_cuts(&cuts, self.problem.language);
            (self.prices, self.cuts) = (Prices::new(self.problem.language, &cuts), cuts);
        }
        self.best = self.task().solution(&tree);
    }

    pub(super) fn run(&mut self, context: &mut Context) {
        // A higher effort buys both more chains and longer ones.
        let chains =
            (CONFIG.chains * context.effort.sqrt()).clamp(CONFIG.chains, CONFIG.most_chains);
        let (chains, mut spent) = (chains as usize, 0.0);
        let effort = context.effort * CONFIG.chains / chains as f64;
        loop {
            // On these rows: the work up to the last gain, and since.
            let (mut fruitful, mut vain) = (0.0, 0.0);
            let rows = self.pool.len().min(self.blocks * BLOCK_ROWS) as f64;
            let most = effort
                * CONFIG.most_work
                * (rows.max(CONFIG.fewest_rows) / BLOCK_ROWS as f64).sqrt();
            self.weigh();
            while !context.stopped && !self.is_settled() {
                let least = effort
                    * (CONFIG.least_work + CONFIG.work_per_nat * self.best.cost)
                        .min(CONFIG.most_patience);
                let least = if self.is_resumed { CONFIG.resumed_share * least } else { least };
                let left = most - spent;
                if left <= 0.0 || vain >= least.max(CONFIG.patience * fruitful) {
                    break;
                }
                let work = (CONFIG.first_round * least / effort.max(1.0))
                    .max(CONFIG.round_growth * (fruitful + vain));
                let work = if 1.5 * work > left { left } else { work };
                let before = self.best.cost;
                self.anneal(chains, work, context);
                self.move_thresholds();
                (spent, vain) = (spent + work, vain + work);
                if self.best.cost < before - CONFIG.least_gain {
                    (fruitful, vain) = (fruitful + vain, 0.0);
                }
                self.weigh();
            }
            if self.blocks == self.pool.blocks() {
                break;
            }
            (self.blocks, self.is_resumed) = (self.pool.blocks().min(4 * self.blocks), true);
            self.best = self.task().solution(&self.best.tree);
        }
        let constant = Tree::constant(self.prices.vars(), self.best.confusion.majority());
        let constant = self.task().solution(&constant);
        if constant.cost <= self.best.cost {
            self.best = constant;
        }
    }

    /// Searches anew under the code of two rates, and keeps the circuit that is shorter under both codes.
    pub(super) fn try_rates(&mut self, context: &mut Context) {
        let length = |rounds: &Self| {
            let Solution { confusion, cost, .. } = &rounds.best;
            cost - rounds.task().objective.loss(confusion) + confusion.blended_length()
        };
        let (first, first_length) = (self.circuit(), length(self));
        (self.code, self.is_resumed) = (Code::Rates, false);
        self.blocks = self.pool.blocks().min(CONFIG.first_blocks);
        self.adopt(Circuit {
            tree: Tree::constant(self.problem.language.vars(), false),
            cuts: Vec::new(),
        });
        self.run(context);
        if length(self) >= first_length {
            self.code = Code::Errors;
            self.adopt(first);
        }
    }

    /// Whether nothing is left to gain: no error, and either no gate or a circuit that had run its course.
    fn is_settled(&self) -> bool {
        self.best.confusion.errors() == 0.0
            && (self.is_resumed || self.best.tree.inputs().count() < 2)
    }

    fn anneal(&mut self, chains: usize, work: f64, context: &mut Context) {
        let task = self.task();
        let entropy = task.objective.loss(&self.best.confusion.of_constant());
        let lowest_scale = (CONFIG.first_nats / entropy).min(1.0);
        let rng = &mut context.rng;
        let plan = |chain: usize| {
            let depth = CONFIG.least_depth + CONFIG.depth_range * rng.random::<f64>();
            let tilt = pow(CONFIG.tilt, 0.5 + rng.random::<f64>());
            let first_tilt = if chain.is_multiple_of(2) { tilt } else { tilt.recip() };
            (Cooling { work, first_scale: pow(lowest_scale, depth), first_tilt }, rng.random())
        };
        let plans = Vec::from_iter((0..chains).map(plan)).into_par_iter();
        let mut chains: Vec<_> =
            plans.map(|(cooling, seed)| Chain::new(task, &self.best, cooling, seed)).collect();
        let slices = (work * chains.len().div_ceil(rayon::current_num_threads()) as f64
            / WORK_PER_REPORT)
            .ceil();
        for slice in 1..=slices as usize {
            let confusion = cheapest(&chains).confusion.0;
            context.report(&Progress {
                terms: cheapest(&chains).tree.gates().len(),
                explained: confusion[1][1] as usize,
                positives: (confusion[0][1] + confusion[1][1]) as usize,
            });
            if context.stopped {
                break;
            }
            chains.par_iter_mut().for_each(|chain| chain.run(slice as f64 / slices));
        }
        for Chain { best, cooling, .. } in &chains {
            let (inputs, errors) = (best.tree.inputs().count(), best.confusion.errors());
            debug!("cost {:.1}: {inputs} inputs, {errors:.0} errors, {cooling:.2?}", best.cost);
        }
        self.best = cheapest(&chains).clone();
    }

    fn move_thresholds(&mut self) {
        let Some(moved) =
            thresholds::moved(self.task(), &self.best, &self.cuts, self.problem.language)
        else {
            return;
        };
        let (cost, before) = (self.best.cost, self.circuit());
        let both = moved.cuts.clone();
        self.adopt(moved);
        if self.best.cost > cost {
            // Two thresholds may have moved for the same rows. The chains can still take either.
            self.adopt(before.with_cuts(both, self.problem.language.vars()));
        }
    }

    /// Decides anew how much evidence the copies of a row are.
    fn weigh(&mut self) {
        let Self { pool, problem, best, .. } = self;
        if problem.exact
            || problem.is_clean
            || pool.repeats.is_empty()
            || best.confusion.errors() == 0.0
        {
            return;
        }
        let evidence = match problem.are_independent && 2 * pool.repeats.len() > pool.len() {
            true => Evidence::IN_FULL,
            false => pool.measure(&best.tree.evaluate_with(&pool.columns, pool.backend)),
        };
        pool.weigh(evidence);
        self.best = self.task().solution(&self.best.tree);
    }
}

fn cheapest<'a>(chains: &'a [Chain]) -> &'a Solution {
    let solutions = chains.iter().map(|chain| &chain.best);
    solutions.min_by(|a, b| a.cost.total_cmp(&b.cost)).expect("there is a chain")
}
