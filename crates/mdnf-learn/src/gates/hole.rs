//! Where to open a hole, so that it can mend some rows that the circuit gets wrong: the *seeds*.

use std::iter::zip;

use rand::RngExt;
use smallvec::SmallVec;

use super::chain::Chain;
use super::config::CONFIG;
use super::network::{Gate, OUTPUT};
use super::signal::{Signal, Signals};
use super::subsample::HALF_LINES;
use super::values::Block;

pub(super) type Seeds = SmallVec<[usize; 4]>;

#[derive(Clone, Copy)]
enum Site {
    /// One more input, which counts towards the wanted value.
    Input(usize),
    /// A way around one input of a gate.
    Bypass(usize, Signal),
    /// A way around all the inputs of a gate that hold it back on the seeds.
    BypassAll(usize),
    /// A way around a signal, for all its users.
    Everywhere(Signal),
}

impl Chain<'_> {
    /// A label, or the given one, and up to `most` of the marked `rows` that have it.
    pub(super) fn seeds(
        &mut self,
        rows: &Block,
        label: Option<bool>,
        most: usize,
    ) -> Option<(bool, Seeds)> {
        let halves = rows.as_chunks::<HALF_LINES>().0;
        let counts = [0, 1].map(|label| {
            halves[label].as_flattened().iter().map(|word| word.count_ones()).sum::<u32>()
        });
        let label = label.unwrap_or_else(|| counts[0] == 0 || counts[1] > 0 && self.rng.random());
        let (words, count) =
            (halves[usize::from(label)].as_flattened(), counts[usize::from(label)]);
        if count == 0 {
            return None;
        }
        let draw = |_| {
            let (mut index, mut rank) = (0, self.rng.random_range(0..count));
            while let Some(left) = rank.checked_sub(words[index].count_ones()) {
                (index, rank) = (index + 1, left);
            }
            let word = (0..rank).fold(words[index], |word, _| word & (word - 1));
            64 * (usize::from(label) * words.len() + index) + word.trailing_zeros() as usize
        };
        let mut seeds = Seeds::from_iter((0..most).map(draw));
        seeds.truncate(self.rng.random_range(1..=most));
        Some((label, seeds))
    }

    /// A bit for each seed, set where `signal` lacks `value`.
    #[inline]
    pub(super) fn lacking(&self, signal: Signal, value: bool, seeds: &[usize]) -> u32 {
        let (words, flip) = self.values.of(&self.subsample.columns, signal);
        let flip = flip ^ u64::from(value).wrapping_neg();
        zip(seeds, 0..)
            .fold(0, |bits, (seed, at)| bits | ((words[seed / 64] ^ flip) >> (seed % 64) & 1) << at)
            as u32
    }

    /// Opens a hole whose taking `value` would give it to the output on all `seeds`, if it finds a place.
    pub(super) fn open_hole(&mut self, value: bool, seeds: &[usize]) -> bool {
        let Some(site) = self.choose_site(value, seeds) else { return false };
        let around = |signal| Gate::any(value, [signal, Signal::HOLE]);
        match site {
            Site::Input(place) => {
                let gate = self.network.gate(place);
                let inputs = gate.inputs.iter().copied().chain([Signal::HOLE]).collect();
                self.network.assign(place, Gate::needing(gate.needs(value), value, inputs));
            }
            Site::Bypass(place, input) => {
                let bypass = self.network.make(around(input));
                self.network.replace(place, input, bypass);
            }
            Site::BypassAll(place) => {
                let inputs = self.network.gate(place).inputs.iter();
                let (blocking, mut others): (Signals, Signals) =
                    inputs.copied().partition(|&input| self.lacking(input, value, seeds) != 0);
                let blocking = self.network.make(Gate::any(!value, blocking));
                others.push(self.network.make(around(blocking)));
                self.network.assign(place, Gate::any(!value, others));
            }
            Site::Everywhere(signal) => {
                let bypass = self.network.make(around(signal));
                self.network.substitute(signal, bypass);
            }
        }
        true
    }

    /// Traces the paths that are sensitised on all seeds (Abramovici, Menon and Miller, 1983), and draws
    /// one of the sites on them.
    fn choose_site(&mut self, value: bool, seeds: &[usize]) -> Option<Site> {
        let (all, network) = ((1 << seeds.len()) - 1, &self.network);
        let mut sites = SmallVec::<[Site; 256]>::new();
        self.visited.clear();
        self.visited.resize(network.places(), false);
        // Where several inputs hold a gate back, only a signal that they share can mend it.
        let follows_shared = self.rng.random_bool(CONFIG.reconvergence);
        let offers_votes = self.rng.random_bool(CONFIG.vote_sites);
        let mut stack: SmallVec<[(usize, bool); 64]> = [(OUTPUT, true)].into_iter().collect();
        let mut lacks = SmallVec::<[u32; 64]>::new();
        while let Some((place, is_critical)) = stack.pop() {
            let gate = network.gate(place);
            lacks.clear();
            lacks.extend(gate.inputs.iter().map(|&input| self.lacking(input, value, seeds)));
            self.other_work += CONFIG.trace_work * (lacks.len() * (seeds.len() + 1)) as f64;
            let (needed, spare) = (gate.needs(value), gate.inputs.len() - gate.needs(value));
            let is_one_short =
                |at| lacks.iter().filter(|&&lacks| lacks >> at & 1 == 1).count() == spare + 1;
            let is_one_short = needed == 1 || (0..seeds.len()).all(is_one_short);
            if is_critical && place != OUTPUT {
                if is_one_short && (spare > 0 || offers_votes) {
                    sites.push(Site::Input(place));
                }
                let blocking = lacks.iter().filter(|&&lacks| lacks != 0).count();
                if spare == 0 && blocking > 1 && blocking < lacks.len() {
                    sites.push(Site::BypassAll(place));
                }
            }
            if !is_one_short && !follows_shared {
                continue;
            }
            for (&input, _) in zip(&gate.inputs, &lacks).filter(|input| *input.1 == all) {
                let (is_critical, is_shared) =
                    (is_critical && is_one_short, network.users(input).len() > 1);
                let child = input.as_gate();
                let takes_input = child.is_some_and(|child| network.gate(child).needs(value) == 1);
                if is_critical && (needed > 1 || place == OUTPUT) && (is_shared || !takes_input) {
                    sites.push(Site::Bypass(place, input));
                }
                if child.is_some_and(|child| std::mem::replace(&mut self.visited[child], true)) {
                    continue;
                }
                if is_shared && !takes_input {
                    sites.push(Site::Everywhere(input));
                }
                stack.extend(child.map(|child| (child, is_critical || is_shared)));
            }
        }
        (!sites.is_empty()).then(|| sites[self.rng.random_range(0..sites.len())])
    }
}
