//! One run of simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983).

use std::iter::zip;

use libm::{log, pow};
use mdnf_core::ones;
use mdnf_tree::Tree;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::config::CONFIG;
use super::network::Network;
use super::objective::{Confusion, Objective};
use super::pool::Pool;
use super::prices::Prices;
use super::subsample::Subsample;
use super::values::{BLOCK_WORDS, Block, Values, blocks};

/// What the chains of a round share.
#[derive(Clone, Copy)]
pub(super) struct Task<'a> {
    pub(super) pool: &'a Pool,
    /// How many of its blocks are in play.
    pub(super) blocks: usize,
    pub(super) prices: &'a Prices,
    pub(super) objective: Objective,
}

impl Task<'_> {
    pub(super) fn solution(self, tree: &Tree) -> Solution {
        let (network, output) = (
            Network::new(tree, self.prices),
            tree.evaluate_with(&self.pool.columns, self.pool.backend),
        );
        let confusion = Confusion::new(self.pool, &output.words()[..self.blocks * BLOCK_WORDS]);
        Solution {
            tree: tree.clone(),
            confusion,
            cost: network.price() + self.objective.loss(&confusion),
        }
    }
}

/// How a chain cools.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cooling {
    pub(super) work: f64,
    /// The share of their cost at which errors start. Only the inputs that matter most pay then.
    pub(super) first_scale: f64,
    /// How many times dearer a false alarm is than a miss, at first.
    pub(super) first_tilt: f64,
}

/// A circuit, and what it costs.
#[derive(Clone)]
pub(super) struct Solution {
    pub(super) tree: Tree,
    pub(super) confusion: Confusion,
    pub(super) cost: f64,
}

pub(super) struct Chain<'a> {
    pub(super) task: Task<'a>,
    pub(super) network: Network<'a>,
    pub(super) subsample: Subsample,
    /// On the subsample.
    pub(super) values: Values,
    /// On the pool.
    pub(super) verified: Values,
    pub(super) rng: Xoshiro256PlusPlus,
    pub(super) temperature: f64,
    /// By label, the nats that an error costs for now.
    pub(super) slopes: [f64; 2],
    /// The output on the subsample before the edit, and the weight of its ones by label.
    pub(super) output: Block,
    covered: [f64; 2],
    price: f64,
    /// How much the edit may add to the cost, and still be kept.
    allowance: f64,
    confusion: Confusion,
    pub(super) visited: Vec<bool>,
    pub(super) cooling: Cooling,
    /// Beside that of evaluation.
    pub(super) other_work: f64,
    pub(super) best: Solution,
}

impl<'a> Chain<'a> {
    pub(super) fn new(task: Task<'a>, start: &Solution, cooling: Cooling, seed: u64) -> Self {
        let (network, pool) = (Network::new(&start.tree, task.prices), task.pool);
        let mut verified = Values::new(task.blocks, pool.backend);
        verified.reset(&network, &pool.columns);
        Self {
            task,
            best: start.clone(),
            price: network.price(),
            confusion: start.confusion,
            network,
            subsample: Subsample::new(pool, task.blocks),
            values: Values::new(1, pool.backend),
            verified,
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            temperature: 0.0,
            slopes: [0.0; 2],
            output: Block::default(),
            covered: [0.0; 2],
            allowance: 0.0,
            visited: Vec::new(),
            cooling,
            other_work: 0.0,
        }
    }

    /// In about nanoseconds.
    pub(super) fn work(&self) -> f64 {
        self.other_work
            + CONFIG.subsample_work * self.values.work as f64
            + CONFIG.pool_work * self.verified.work as f64
    }

    /// Goes on until so much of the cooling is `done`.
    pub(super) fn run(&mut self, done: f64) {
        while self.work() < done * self.cooling.work {
            self.cool();
            self.redraw();
            let end = self.work() + CONFIG.epoch_work.min(self.cooling.work / 32.0);
            while self.work() < end {
                self.allowance = -self.temperature * log(self.rng.random());
                let is_kept = self.propose();
                self.other_work += CONFIG.edit_work * self.network.edited().len() as f64;
                if !is_kept {
                    self.network.undo();
                    self.values.undo();
                }
                self.other_work += CONFIG.move_work;
            }
            self.record();
        }
    }

    fn cool(&mut self) {
        let Cooling { work, first_scale, first_tilt } = self.cooling;
        let done = (self.work() / work).min(1.0);
        let early = (1.0 - done / CONFIG.ramp).max(0.0);
        let (scale, tilt) = (pow(first_scale, early), pow(first_tilt, early / 2.0));
        let [false_alarm, miss] = self.task.objective.slopes(&self.confusion);
        self.slopes = [scale * tilt * false_alarm, scale / tilt * miss];
        self.temperature = (CONFIG.hot + (CONFIG.cold - CONFIG.hot) * done)
            * ((1.0 - done) * 30.0).clamp(0.05, 1.0);
    }

    pub(super) fn redraw(&mut self) {
        self.subsample.draw(self.task.pool, self.verified.output(), &mut self.rng);
        self.values.reset(&self.network, &self.subsample.columns);
        self.note_output();
        self.other_work += CONFIG.draw_work + CONFIG.draw_var_work * self.task.prices.vars() as f64;
    }

    fn note_output(&mut self) {
        self.output = blocks(self.values.output())[0];
        self.covered = self.subsample.weigh_all(&self.output);
    }

    fn record(&mut self) {
        let cost = self.price + self.task.objective.loss(&self.confusion);
        if cost < self.best.cost - 1e-6 {
            self.best =
                Solution { tree: self.network.to_wired_tree().0, confusion: self.confusion, cost };
        }
    }

    /// The nats by which the edit misses being kept, by the subsample's values as they stand.
    pub(super) fn deficit(&self) -> f64 {
        let covered = self.subsample.weigh_all(&blocks(self.values.output())[0]);
        let loss = self.slopes[0] * (covered[0] - self.covered[0])
            - self.slopes[1] * (covered[1] - self.covered[1]);
        self.price_deficit() + loss
    }

    /// The same, if the edit changes no label.
    pub(super) fn price_deficit(&self) -> f64 {
        self.network.price() - self.price - self.allowance
    }

    /// Keeps the edit if the whole pool bears it out.
    pub(super) fn verify(&mut self) -> bool {
        let pool = self.task.pool;
        self.verified.follow(&self.network, &pool.columns);
        let (output, mut confusion) = (self.verified.output(), self.confusion);
        let (mut loss, mut refuting) = (0.0, Vec::new());
        for (index, (new, old)) in
            zip(output, self.verified.earlier_output().unwrap_or_default()).enumerate()
        {
            for bit in ones(&[new ^ old]) {
                let (row, value) = (64 * index + bit, (new >> bit & 1) as usize);
                let (label, weight, tie) = (
                    usize::from(pool.labels.get(row)),
                    f64::from(pool.weights[row]),
                    f64::from(pool.ties[row]),
                );
                for (side, change) in [(value, 1.0), (1 - value, -1.0)] {
                    confusion.0[side][label] += change * (weight + tie);
                    confusion.0[side][1 - label] += change * tie;
                }
                loss += self.slopes[label] * if value == label { -weight } else { weight };
                if value != label && weight > 0.0 && refuting.len() < CONFIG.refutations {
                    refuting.push(row);
                }
                self.other_work += 2.0;
            }
        }
        let deficit = self.price_deficit() + loss;
        if deficit >= 0.0 {
            refuting.into_iter().for_each(|row| self.subsample.note_refutation(pool, row));
            self.verified.undo();
            return false;
        }
        self.values.follow(&self.network, &self.subsample.columns);
        self.network.commit();
        self.values.commit();
        self.verified.commit();
        (self.price, self.confusion) = (self.network.price(), confusion);
        self.note_output();
        true
    }
}
