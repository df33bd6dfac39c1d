//! The code length of a circuit, in nats.
//!
//! Each input names a literal or a gate, but for the one that introduces a gate. Inputs have no order.
//! Signs are coded adaptively, so a negation is dear in a circuit that has none.

use libm::{lgamma, log};
use mdnf_core::{BitColumn, Cut, Var};

use super::config::CONFIG;
use super::network::Gate;
use super::signal::Signal;
use crate::search::{Language, TERMS_CONFIG};

#[derive(Clone)]
pub(super) struct Prices {
    /// The price of an input.
    input: f64,
    /// What each variable adds to that.
    tests: Vec<f64>,
    /// Whether each variable is a column of its own, whose sign is coded adaptively.
    flags: BitColumn,
    signed: bool,
    /// By the number of its inputs, what a gate saves because they have no order.
    orders: Vec<f64>,
    /// ln Γ(i / 2), for the Krichevsky-Trofimov code of the signs.
    half_gammas: Vec<f64>,
}

/// What the price of a circuit depends on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    nats: f64,
    /// The flags that are plain, and those that are negated.
    signs: [u32; 2],
}

impl Prices {
    /// Beyond the variables of `language`, there is one for each of `cuts`.
    pub(super) fn new(language: &Language, cuts: &[Cut]) -> Self {
        let sign = if language.signed { std::f64::consts::LN_2 } else { 0.0 };
        let test = |var| language.attribute(var).map(|_| language.log_tests(var) + sign);
        let moved =
            cuts.iter().map(|cut| test(cut.like).map(|test| test + TERMS_CONFIG.moved_price));
        let tests = Vec::from_iter(Var::all(language.vars()).map(test).chain(moved));
        let choices = (language.columns + language.screened_out) as f64 + CONFIG.usual_gates;
        Self {
            input: log(choices) + CONFIG.input_price,
            flags: tests.iter().map(Option::is_none).collect(),
            tests: tests.into_iter().map(Option::unwrap_or_default).collect(),
            signed: language.signed,
            orders: (0..=CONFIG.unordered_inputs).map(|width| lgamma(width as f64 + 1.0)).collect(),
            half_gammas: (0..4096).map(|twice| lgamma(f64::from(twice) / 2.0)).collect(),
        }
    }

    pub(super) fn vars(&self) -> usize {
        self.tests.len()
    }

    /// The price of a plain input.
    pub(super) fn input(&self) -> f64 {
        self.input
    }

    pub(super) fn of_circuit(&self, tally: &Tally) -> f64 {
        let gamma = |twice: u32| {
            self.half_gammas
                .get(twice as usize)
                .copied()
                .unwrap_or_else(|| lgamma(f64::from(twice) / 2.0))
        };
        let [plain, negated] = tally.signs.map(|count| 2 * count);
        let signs =
            gamma(plain + negated + 2) + 2.0 * gamma(1) - gamma(plain + 1) - gamma(negated + 1);
        tally.nats + if self.signed { signs } else { 0.0 }
    }

    /// The chance that the next flag is negated.
    pub(super) fn negation_chance(&self, Tally { signs, .. }: &Tally) -> f64 {
        f64::from(self.signed) * (f64::from(signs[1]) + 0.5)
            / (f64::from(signs[0] + signs[1]) + 1.0)
    }

    /// What a signal adds to the price of a plain input, beside the inputs of `tally`.
    pub(super) fn surcharges(&self, tally: &Tally) -> impl Fn(Signal) -> f64 + use<'_> {
        let chance = self.negation_chance(tally);
        let signs = [1.0 - chance, chance].map(|chance| -log(chance));
        move |signal| match signal.as_literal() {
            Some(literal) if self.flags.get(signal.index()) => signs[usize::from(literal.negated)],
            Some(_) => self.tests[signal.index()],
            None => 0.0,
        }
    }

    /// A bit for each variable that is a column of its own.
    pub(super) fn flags(&self) -> &[u64] {
        &self.flags.words()[..self.vars().div_ceil(64)]
    }

    pub(super) fn is_signed(&self) -> bool {
        self.signed
    }

    /// Counts an input in, or with a `change` of -1 out.
    pub(super) fn note_input(
        &self,
        tally: &mut Tally,
        signal: Signal,
        is_first: bool,
        change: i32,
    ) {
        let price = match signal.as_literal() {
            Some(literal) => {
                let count = &mut tally.signs[usize::from(literal.negated)];
                *count =
                    count.wrapping_add_signed(change * i32::from(self.flags.get(signal.index())));
                self.input + self.tests[signal.index()]
            }
            None if signal == Signal::HOLE => self.input,
            None if signal.as_gate().is_some() && !is_first => self.input,
            None => 0.0,
        };
        tally.nats += f64::from(change) * price;
    }

    /// As [`note_input`](Self::note_input), for a gate less its inputs.
    pub(super) fn note_gate(&self, tally: &mut Tally, gate: &Gate, change: i32) {
        if gate.inputs.is_empty() {
            return;
        }
        let (width, listed) = (gate.inputs.len(), self.orders.len() - 1);
        let beyond =
            width.saturating_sub(listed) as f64 * (self.orders[listed] - self.orders[listed - 1]);
        let vote =
            if gate.controlling().is_none() { CONFIG.vote_price * (width - 2) as f64 } else { 0.0 };
        tally.nats += f64::from(change)
            * (CONFIG.gate_price + vote - self.orders[width.min(listed)] - beyond);
    }
}
