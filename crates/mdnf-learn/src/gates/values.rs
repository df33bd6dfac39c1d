//! The value of every gate on some rows, kept up with the edits of a network.

use fearless_simd::{dispatch, prelude::*, u64x8};
use mdnf_core::{AlignedWords, Backend, BitColumn, Columns, LINE_BITS, LINE_WORDS, Line, Var};
use mdnf_tree::evaluate_gate;
use smallvec::SmallVec;

use super::network::{Cone, Network, OUTPUT, Wire};
use super::signal::Signal;

/// The lines that are evaluated together, in registers.
pub(super) const BLOCK_LINES: usize = 8;
pub(super) const BLOCK_ROWS: usize = BLOCK_LINES * LINE_BITS;
pub(super) const BLOCK_WORDS: usize = BLOCK_LINES * LINE_WORDS;

pub(super) type Block = [Line; BLOCK_LINES];

pub(super) struct Values {
    blocks: usize,
    /// By gate. The first is all zeros.
    gates: Vec<AlignedWords>,
    spare: Vec<AlignedWords>,
    /// The values that the edit has replaced.
    journal: Vec<(usize, AlignedWords)>,
    /// How many of the network's edits have been followed.
    followed: usize,
    hole: Signal,
    cone: Cone,
    is_stale: Vec<bool>,
    backend: Backend,
    /// The inputs that have been read, each a block long.
    pub(super) work: u64,
}

impl Values {
    /// For the first `blocks` of some columns. It holds nothing until it is [reset](Self::reset).
    pub(super) fn new(blocks: usize, backend: Backend) -> Self {
        Self {
            blocks,
            gates: Vec::new(),
            spare: Vec::new(),
            journal: Vec::new(),
            followed: 0,
            hole: Signal::FALSE,
            cone: Cone::default(),
            is_stale: Vec::new(),
            backend,
            work: 0,
        }
    }

    /// The column of `signal`, and what to XOR it with.
    #[inline(always)]
    pub(super) fn of<'a>(&'a self, inputs: &'a Columns, signal: Signal) -> (&'a [u64], u64) {
        let signal = if signal == Signal::HOLE { self.hole } else { signal };
        let words = match signal.as_literal() {
            Some(_) => inputs.column(Var::new(signal.index())),
            None => &self.gates[signal.index()],
        };
        (&words[..self.blocks * BLOCK_WORDS], signal.flip())
    }

    pub(super) fn output(&self) -> &[u64] {
        &self.gates[OUTPUT]
    }

    /// The output before the edit, if the edit has changed it.
    pub(super) fn earlier_output(&self) -> Option<&[u64]> {
        self.journal.iter().find(|entry| entry.0 == OUTPUT).map(|entry| &*entry.1)
    }

    /// Evaluates every gate, on rows that may be new.
    pub(super) fn reset(&mut self, network: &Network, inputs: &Columns) {
        self.evaluate(network, inputs, network.live().chain([OUTPUT]));
        self.commit();
    }

    /// Catches up with the edit.
    pub(super) fn follow(&mut self, network: &Network, inputs: &Columns) {
        let followed = std::mem::replace(&mut self.followed, network.edited().len());
        self.evaluate(network, inputs, network.edited().skip(followed));
    }

    /// Gives the hole a value, and catches up with the edit.
    pub(super) fn set_hole(&mut self, network: &Network, inputs: &Columns, value: bool) {
        self.hole = Signal::constant(value);
        let followed = std::mem::replace(&mut self.followed, network.edited().len());
        let users = network.users(Signal::HOLE).iter().map(|&user| user as usize);
        self.evaluate(network, inputs, network.edited().skip(followed).chain(users));
    }

    pub(super) fn output_column(&self) -> BitColumn {
        BitColumn::from_words(self.output(), self.blocks * BLOCK_ROWS)
    }

    /// The output with `wire` held at 0, and at 1.
    pub(super) fn cofactors(
        &mut self,
        network: &mut Network,
        inputs: &Columns,
        wire: Wire,
    ) -> [BitColumn; 2] {
        network.replace(wire.gate, wire.input, Signal::HOLE);
        let outputs = [false, true].map(|value| {
            self.set_hole(network, inputs, value);
            self.output_column()
        });
        network.undo();
        self.undo();
        outputs
    }

    /// The gates that the last evaluation could reach.
    pub(super) fn cone(&self) -> &Cone {
        &self.cone
    }

    fn evaluate(
        &mut self,
        network: &Network,
        inputs: &Columns,
        roots: impl Iterator<Item = usize>,
    ) {
        let lines = self.blocks * BLOCK_LINES;
        self.gates.resize_with(network.places(), || AlignedWords::zeros(lines));
        self.is_stale.resize(network.places(), false);
        let mut cone = std::mem::take(&mut self.cone);
        cone.find(network, roots.inspect(|&root| self.is_stale[root] = true));
        dispatch!(self.backend.level(), simd => {
            for place in cone.order() {
                self.work += 1;
                if !std::mem::take(&mut self.is_stale[place]) {
                    continue;
                }
                let mut fresh = self.spare.pop().unwrap_or_else(|| AlignedWords::zeros(lines));
                if self.evaluate_gate(simd, network, inputs, place, &mut fresh) {
                    self.journal.push((place, std::mem::replace(&mut self.gates[place], fresh)));
                    for &user in network.users(Signal::gate(place)) {
                        self.is_stale[user as usize] = true;
                    }
                } else {
                    self.spare.push(fresh);
                }
                self.work += (self.blocks * (network.gate(place).inputs.len() + 2)) as u64;
            }
        });
        self.cone = cone;
    }

    /// Says whether the values differ from those that the gate has now.
    #[inline(always)]
    fn evaluate_gate<S: Simd>(
        &self,
        simd: S,
        network: &Network,
        inputs: &Columns,
        place: usize,
        fresh: &mut [u64],
    ) -> bool {
        let (gate, mut columns) = (network.gate(place), SmallVec::<[_; 64]>::new());
        for &signal in &gate.inputs {
            let (words, flip) = self.of(inputs, signal);
            columns.push((blocks(words), flip));
        }
        let (old, mut changed) = (blocks(&self.gates[place]), u64x8::splat(simd, 0));
        let fresh = fresh.as_chunks_mut::<LINE_WORDS>().0.as_chunks_mut::<BLOCK_LINES>().0;
        for (block, (fresh, old)) in fresh.iter_mut().zip(old).enumerate() {
            let inputs = columns.iter().map(|&(column, flip)| (&column[block], flip));
            let lines = evaluate_gate(simd, gate.threshold, inputs);
            for line in 0..BLOCK_LINES {
                changed |= lines[line] ^ u64x8::load_array(simd, old[line]);
                fresh[line] = lines[line].to_array();
            }
        }
        changed.simd_ne(0).any_true()
    }

    pub(super) fn commit(&mut self) {
        self.spare.extend(self.journal.drain(..).map(|entry| entry.1));
        self.followed = 0;
    }

    pub(super) fn undo(&mut self) {
        for (place, old) in self.journal.drain(..).rev() {
            self.spare.push(std::mem::replace(&mut self.gates[place], old));
        }
        self.followed = 0;
    }
}

#[inline(always)]
pub(super) fn blocks(words: &[u64]) -> &[Block] {
    words.as_chunks::<LINE_WORDS>().0.as_chunks().0
}
