//! A circuit that is edited in place. Edits are journalled until they are committed or undone.

use itertools::{EitherOrBoth, Itertools};
use mdnf_tree::{Builder, Input, Tree};
use smallvec::{SmallVec, smallvec};

use super::prices::{Prices, Tally};
use super::signal::{Signal, Signals};

/// The gate whose one input is the top event.
pub(super) const OUTPUT: usize = 2;

pub(super) type Users = SmallVec<[u32; 4]>;

/// One input of one gate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wire {
    pub(super) gate: usize,
    pub(super) input: Signal,
}

/// Its inputs are sorted and differ. With none, its place is free.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Gate {
    pub(super) threshold: usize,
    pub(super) inputs: Signals,
}

impl Gate {
    /// How many inputs must have `value` for the gate to have it.
    pub(super) fn needs(&self, value: bool) -> usize {
        if value { self.threshold } else { self.inputs.len() + 1 - self.threshold }
    }

    /// The value with which one input decides the gate: true for an OR, and false for an AND.
    pub(super) fn controlling(&self) -> Option<bool> {
        [true, false].into_iter().find(|&value| self.needs(value) == 1)
    }

    /// The gate that has `value` if `needed` of `inputs` do.
    pub(super) fn needing(needed: usize, value: bool, inputs: Signals) -> Self {
        let threshold = if value { needed } else { (inputs.len() + 1).saturating_sub(needed) };
        Self { threshold, inputs }
    }

    /// The gate that has `value` if any of `inputs` does.
    pub(super) fn any(value: bool, inputs: impl IntoIterator<Item = Signal>) -> Self {
        Self::needing(1, value, inputs.into_iter().collect())
    }
}

#[derive(Clone)]
pub(super) struct Network<'a> {
    prices: &'a Prices,
    gates: Vec<Gate>,
    gate_users: Vec<Users>,
    /// By code.
    literal_users: Vec<Users>,
    /// Places that were free before this edit, so that an edit never reuses a gate's values.
    free: Vec<u32>,
    taken: Vec<u32>,
    /// The gates that were set, as they were before.
    journal: Vec<(u32, Gate)>,
    untidy: Vec<u32>,
    /// Whether the edit gave a vote one input twice, which it cannot hold.
    is_spoiled: bool,
    tally: Tally,
    committed: Tally,
}

impl<'a> Network<'a> {
    pub(super) fn new(tree: &Tree, prices: &'a Prices) -> Self {
        let mut network = Self {
            prices,
            gates: vec![Gate::default(); OUTPUT + 1],
            gate_users: vec![Users::new(); OUTPUT + 1],
            literal_users: vec![Users::new(); 2 * prices.vars()],
            free: Vec::new(),
            taken: Vec::new(),
            journal: Vec::new(),
            untidy: Vec::new(),
            is_spoiled: false,
            tally: Tally::default(),
            committed: Tally::default(),
        };
        let mut made = Vec::new();
        for gate in tree.gates() {
            let inputs = gate.inputs.iter().map(|&input| match input {
                Input::Literal(literal) => literal.into(),
                Input::Gate(other) => made[other],
            });
            made.push(network.make(Gate { threshold: gate.threshold, inputs: inputs.collect() }));
        }
        network.set(OUTPUT, Gate { threshold: 1, inputs: smallvec![made[tree.top()]] });
        network.tidy();
        network.commit();
        network
    }

    /// The tree, and the wire here of each of its inputs.
    pub(super) fn to_wired_tree(&self) -> (Tree, Vec<Wire>) {
        let mut builder = Builder::new(self.prices.vars());
        let mut built = vec![Input::Gate(0); self.gates.len()];
        let order = Cone::new(self, self.live().chain([OUTPUT])).order().collect_vec();
        for &place in &order {
            let Gate { threshold, inputs } = &self.gates[place];
            let inputs = inputs.iter().map(|&signal| match signal.as_literal() {
                Some(literal) => Input::Literal(literal),
                None if signal.as_gate().is_some() => built[signal.index()],
                None => builder.constant(signal == Signal::TRUE),
            });
            let inputs = inputs.collect_vec();
            built[place] = builder.at_least(*threshold, inputs);
        }
        // Every gate is in use and none is trivial, so the builder keeps them all, in this order.
        let tree = builder.finish(built[OUTPUT]).expect("the literals are of the pool");
        let wires = order.into_iter().flat_map(|gate| {
            self.gates[gate].inputs.iter().map(move |&input| Wire { gate, input })
        });
        let wires = wires.take(tree.inputs().count()).collect();
        (tree, wires)
    }

    pub(super) fn gate(&self, place: usize) -> &Gate {
        &self.gates[place]
    }

    /// One more than the highest place.
    pub(super) fn places(&self) -> usize {
        self.gates.len()
    }

    /// The places of the gates, but for the output.
    pub(super) fn live(&self) -> impl Iterator<Item = usize> {
        (OUTPUT + 1..self.gates.len()).filter(|&place| !self.gates[place].inputs.is_empty())
    }

    pub(super) fn users(&self, signal: Signal) -> &Users {
        match signal.as_literal() {
            Some(literal) => &self.literal_users[literal.code().index()],
            None => &self.gate_users[signal.index()],
        }
    }

    fn users_mut(&mut self, signal: Signal) -> &mut Users {
        match signal.as_literal() {
            Some(literal) => &mut self.literal_users[literal.code().index()],
            None => &mut self.gate_users[signal.index()],
        }
    }

    pub(super) fn tally(&self) -> &Tally {
        &self.tally
    }

    /// The nats that it takes to write the circuit down, once it is tidy.
    pub(super) fn price(&self) -> f64 {
        if self.is_spoiled { f64::INFINITY } else { self.prices.of_circuit(&self.tally) }
    }

    /// The gates that this edit has set, some more than once.
    pub(super) fn edited(&self) -> impl ExactSizeIterator<Item = usize> {
        self.journal.iter().map(|entry| entry.0 as usize)
    }

    /// A signal with the function of `gate`.
    pub(super) fn make(&mut self, mut gate: Gate) -> Signal {
        self.simplify(&mut gate).unwrap_or_else(|| {
            let place = self.free.pop().unwrap_or_else(|| {
                self.gates.push(Gate::default());
                self.gate_users.push(Users::new());
                self.gates.len() as u32 - 1
            });
            self.taken.push(place);
            self.set(place as usize, gate);
            Signal::gate(place as usize)
        })
    }

    /// Gives the gate at `place` the function of `gate`. It vanishes if that is trivial.
    pub(super) fn assign(&mut self, place: usize, mut gate: Gate) {
        if place == OUTPUT {
            let top = self.make(gate);
            return self.set(OUTPUT, Gate { threshold: 1, inputs: smallvec![top] });
        }
        match self.simplify(&mut gate) {
            None => self.set(place, gate),
            Some(signal) => {
                self.set(place, Gate::default());
                self.substitute(Signal::gate(place), signal);
            }
        }
    }

    /// Makes the gate at `place` read `new` in place of `old`.
    pub(super) fn replace(&mut self, place: usize, old: Signal, new: Signal) {
        let mut gate = self.gates[place].clone();
        gate.inputs.iter_mut().filter(|input| **input == old).for_each(|input| *input = new);
        self.assign(place, gate);
    }

    /// Makes every gate but `new` itself read `new` in place of `old`.
    pub(super) fn substitute(&mut self, old: Signal, new: Signal) {
        // One replacement can set off others, which may hand `old` on to further gates.
        while let Some(&user) = self.users(old).iter().find(|&&at| Signal::gate(at as usize) != new)
        {
            self.replace(user as usize, old, new);
        }
    }

    /// Sorts the inputs and drops constants. Gives the signal that the gate equals, if it is trivial.
    fn simplify(&mut self, gate: &mut Gate) -> Option<Signal> {
        let holding = gate.inputs.iter().filter(|&&input| input == Signal::TRUE).count();
        gate.inputs.retain(|input| ![Signal::FALSE, Signal::TRUE].contains(input));
        gate.threshold = gate.threshold.saturating_sub(holding);
        if !(1..=gate.inputs.len()).contains(&gate.threshold) {
            return Some(Signal::constant(gate.threshold == 0));
        }
        let (controlling, width) = (gate.controlling(), gate.inputs.len());
        gate.inputs.sort_unstable();
        gate.inputs.dedup();
        self.is_spoiled |= controlling.is_none() && gate.inputs.len() < width;
        gate.threshold = gate.threshold.min(gate.inputs.len());
        (gate.inputs.len() == 1).then(|| gate.inputs[0])
    }

    fn set(&mut self, place: usize, gate: Gate) {
        let old = self.exchange(place, gate);
        self.untidy.push(place as u32);
        self.journal.push((place as u32, old));
    }

    fn exchange(&mut self, place: usize, gate: Gate) -> Gate {
        let old = std::mem::take(&mut self.gates[place]);
        for difference in old.inputs.iter().merge_join_by(&gate.inputs, Ord::cmp) {
            let (signal, change) = match difference {
                EitherOrBoth::Both(..) => continue,
                EitherOrBoth::Left(&lost) => (lost, -1),
                EitherOrBoth::Right(&gained) => (gained, 1),
            };
            let users = self.users_mut(signal);
            if change > 0 {
                users.push(place as u32);
            } else {
                let at = users.iter().position(|&user| user as usize == place);
                users.swap_remove(at.expect("a gate uses its inputs"));
                self.untidy.extend(signal.as_gate().map(|gate| gate as u32));
            }
            let is_first = self.users(signal).len() == usize::from(change > 0);
            self.prices.note_input(&mut self.tally, signal, is_first, change);
        }
        if place != OUTPUT {
            self.prices.note_gate(&mut self.tally, &old, -1);
            self.prices.note_gate(&mut self.tally, &gate, 1);
        }
        self.gates[place] = gate;
        old
    }

    /// Frees the gates that nothing reads, and merges each AND or OR into its one user of the same kind.
    pub(super) fn tidy(&mut self) {
        while let Some(place) = self.untidy.pop() {
            let (place, gate) = (place as usize, &self.gates[place as usize]);
            if place == OUTPUT || gate.inputs.is_empty() {
                continue;
            }
            if self.gate_users[place].is_empty() {
                self.set(place, Gate::default());
                continue;
            }
            let Some(value) = gate.controlling() else { continue };
            let merges = |child: usize| match self.gate_users[child][..] {
                [user] => {
                    let is_alike = |at: usize| self.gates[at].controlling() == Some(value);
                    let user = user as usize;
                    (user != OUTPUT && is_alike(child) && is_alike(user)).then_some((child, user))
                }
                _ => None,
            };
            let children = gate.inputs.iter().rev().map_while(|input| input.as_gate());
            if let Some((child, user)) = [place].into_iter().chain(children).find_map(merges) {
                let others =
                    self.gates[user].inputs.iter().filter(|&&at| at != Signal::gate(child));
                self.assign(
                    user,
                    Gate::any(value, others.chain(&self.gates[child].inputs).copied()),
                );
            }
        }
    }

    /// Keeps the edit, which must be tidy.
    pub(super) fn commit(&mut self) {
        let freed = self.journal.drain(..).map(|entry| entry.0);
        let freed = freed.filter(|&place| self.gates[place as usize].inputs.is_empty());
        self.free.extend(freed.sorted_unstable().dedup());
        self.taken.clear();
        self.committed = self.tally;
    }

    pub(super) fn undo(&mut self) {
        while let Some((place, gate)) = self.journal.pop() {
            self.exchange(place as usize, gate);
        }
        self.free.extend(self.taken.drain(..).rev());
        self.untidy.clear();
        (self.tally, self.is_spoiled) = (self.committed, false);
    }
}

/// Some gates, and all that depend on them.
#[derive(Clone, Default)]
pub(super) struct Cone {
    /// Each comes before those that it reads.
    gates: Vec<u32>,
    is_in: Vec<bool>,
    stack: Vec<(u32, usize)>,
}

impl Cone {
    pub(super) fn new(network: &Network, roots: impl IntoIterator<Item = usize>) -> Self {
        let mut cone = Self::default();
        cone.find(network, roots.into_iter());
        cone
    }

    /// Becomes the cone of `roots`.
    pub(super) fn find(&mut self, network: &Network, roots: impl Iterator<Item = usize>) {
        self.gates.drain(..).for_each(|gate| self.is_in[gate as usize] = false);
        self.is_in.resize(network.places(), false);
        for root in roots.filter(|&root| !network.gates[root].inputs.is_empty()) {
            if !std::mem::replace(&mut self.is_in[root], true) {
                self.stack.push((root as u32, 0));
            }
            while let Some((gate, next)) = self.stack.last_mut() {
                let Some(&user) = network.gate_users[*gate as usize].get(*next) else {
                    self.gates.push(*gate);
                    self.stack.pop();
                    continue;
                };
                *next += 1;
                if !std::mem::replace(&mut self.is_in[user as usize], true) {
                    self.stack.push((user, 0));
                }
            }
        }
    }

    /// Each gate, after those that it reads.
    pub(super) fn order(&self) -> impl Iterator<Item = usize> {
        self.gates.iter().rev().map(|&gate| gate as usize)
    }

    pub(super) fn contains(&self, signal: Signal) -> bool {
        signal.as_gate().is_some_and(|gate| self.is_in[gate])
    }
}
