//! The moves of a chain. Most change the circuit at random, and then repair what that broke.

use rand::RngExt;

use super::chain::Chain;
use super::config::CONFIG;
use super::network::{Cone, Gate, Network, OUTPUT, Wire};
use super::rewrite;
use super::signal::Signal;
use super::values::{Block, blocks};

#[derive(Clone, Copy, Debug)]
enum Move {
    /// Repairs some of the errors that there are.
    Grow,
    Drop,
    /// Drops an input, and puts it where it does the most good.
    Relocate,
    Replace,
    ReplaceEverywhere,
    Vote,
    Adopt,
    Factor,
    Extract,
    Inline,
}

impl Chain<'_> {
    /// Tries one move, and says whether it was kept. If not, the edit is left to be undone.
    pub(super) fn propose(&mut self) -> bool {
        let shares = [
            (Move::Grow, CONFIG.grow_share),
            (Move::Drop, CONFIG.drop_share),
            (Move::Relocate, CONFIG.relocate_share),
            (Move::Replace, CONFIG.replace_share),
            (Move::ReplaceEverywhere, CONFIG.everywhere_share),
            (Move::Vote, CONFIG.vote_share),
            (Move::Adopt, CONFIG.adopt_share),
            (Move::Factor, CONFIG.factor_share),
            (Move::Extract, CONFIG.extract_share),
            (Move::Inline, CONFIG.inline_share),
        ];
        let mut ticket = self.rng.random_range(0..shares.iter().map(|share| share.1).sum::<u32>());
        let is_drawn = |&(_, share): &(Move, u32)| {
            ticket.checked_sub(share).map(|left| ticket = left).is_none()
        };
        let (kind, _) = shares.into_iter().find(is_drawn).expect("the ticket is below the sum");
        let (wire, rng, network) =
            (random_wire(&self.network, &mut self.rng), &mut self.rng, &mut self.network);
        let Wire { gate, input } = wire;
        match kind {
            Move::Grow => self.repair(None),
            Move::Drop | Move::Relocate => {
                let value = neutral(network.gate(gate), rng.random());
                network.replace(gate, input, Signal::constant(value));
                match kind {
                    Move::Drop => self.settle(Some(input)),
                    _ => self.relocate(input),
                }
            }
            Move::Replace => {
                let value = neutral(network.gate(gate), rng.random());
                network.replace(gate, input, Signal::HOLE);
                self.fill_and_settle(!value, &[], Some(input))
            }
            Move::ReplaceEverywhere if network.users(input).len() > 1 => {
                let value = rng.random();
                network.substitute(input, Signal::HOLE);
                self.fill_and_settle(value, &[], Some(input))
            }
            Move::Vote => rewrite::vote(network, gate, rng) && self.settle(None),
            Move::Adopt => rewrite::adopt(network, wire, rng) && self.settle(None),
            Move::Factor => rewrite::factor(network, wire, rng) && self.settle_price(),
            Move::Extract => rewrite::extract(network, wire, rng) && self.settle_price(),
            Move::Inline => rewrite::inline(network, wire) && self.settle_price(),
            Move::ReplaceEverywhere => false,
        }
    }

    /// Decides on an edit that changes no label.
    fn settle_price(&mut self) -> bool {
        self.network.tidy();
        self.price_deficit() < 0.0 && self.verify()
    }

    /// Decides on an edit, and if it does not pay tries to repair it, without `banned`.
    pub(super) fn settle(&mut self, banned: Option<Signal>) -> bool {
        self.network.tidy();
        self.values.follow(&self.network, &self.subsample.columns);
        if self.deficit() < 0.0 { self.verify() } else { self.repair(banned) }
    }

    /// The rows that the edit has made wrong or, if there is no edit, all that are wrong.
    fn broken(&self) -> Block {
        let (mut rows, is_edited) =
            (blocks(self.values.output())[0], self.network.edited().len() > 0);
        let (present, earlier) =
            (self.subsample.present.as_flattened(), self.output.as_flattened());
        for (index, word) in rows.as_flattened_mut().iter_mut().enumerate() {
            let labels = u64::from(2 * index >= present.len()).wrapping_neg();
            *word = (*word ^ labels)
                & present[index]
                & if is_edited { earlier[index] ^ *word } else { u64::MAX };
        }
        rows
    }

    /// Opens a hole where it can mend a few of the broken rows, and fills it.
    fn repair(&mut self, banned: Option<Signal>) -> bool {
        let most =
            if self.network.edited().len() > 0 { CONFIG.repair_seeds } else { CONFIG.growth_seeds };
        let Some((value, seeds)) = self.seeds(&self.broken(), None, most) else { return false };
        self.open_hole(value, &seeds) && self.fill_and_settle(value, &seeds, banned)
    }

    fn relocate(&mut self, signal: Signal) -> bool {
        self.values.follow(&self.network, &self.subsample.columns);
        let Some((value, seeds)) = self.seeds(&self.broken(), None, CONFIG.relocation_seeds) else {
            return false;
        };
        if !self.open_hole(value, &seeds) {
            return false;
        }
        let users = self.network.users(Signal::HOLE).iter().map(|&user| user as usize);
        if Cone::new(&self.network, users).contains(signal) {
            return false;
        }
        self.network.substitute(Signal::HOLE, signal);
        self.network.tidy();
        self.values.follow(&self.network, &self.subsample.columns);
        self.deficit() < 0.0 && self.verify()
    }

    /// Fills the hole with what has `value` where that mends rows, among them the `seeds`.
    fn fill_and_settle(&mut self, value: bool, seeds: &[usize], banned: Option<Signal>) -> bool {
        self.network.tidy();
        let may_go_on = self.rng.random_bool(CONFIG.persistence);
        let Some((filling, shortfall)) = self.fill(value, seeds, banned, may_go_on) else {
            return false;
        };
        let price = self.network.price();
        let signal = self.network.make(Gate::any(!value, filling));
        self.network.substitute(Signal::HOLE, signal);
        self.network.tidy();
        if shortfall + self.network.price() - price < 0.0 {
            return self.verify();
        }
        may_go_on && self.settle(banned)
    }
}

/// The value of an input that leaves a gate to its other inputs. For a vote it is `either`.
fn neutral(gate: &Gate, either: bool) -> bool {
    gate.controlling().filter(|_| gate.inputs.len() > 1).map_or(either, |value| !value)
}

/// About evenly among the inputs of all gates.
fn random_wire(network: &Network, rng: &mut impl RngExt) -> Wire {
    loop {
        let gate = rng.random_range(OUTPUT..network.places());
        let inputs = &network.gate(gate).inputs;
        if let Some(&input) = inputs.get(rng.random_range(0..inputs.len().max(CONFIG.usual_width)))
        {
            return Wire { gate, input };
        }
    }
}
