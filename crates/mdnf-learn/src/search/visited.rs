//! The sets that walks have passed through, so that later walks go elsewhere.

use mdnf_core::{Term, Var};
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;
use rustc_hash::FxHashSet;

/// The most sets remembered, which bounds the memory at about 40 MB.
const CAPACITY: usize = 1 << 21;

/// Sets are held as the XOR of their variables' hashes. A collision only diverts one walk.
#[derive(Default)]
pub(super) struct Visited {
    /// The pairs, and the wider sets. There are so few pairs that they must be forgotten sooner.
    keys: [FxHashSet<u64>; 2],
}

impl Visited {
    pub(super) fn absorb(&mut self, other: Self) {
        std::iter::zip(&mut self.keys, other.keys).for_each(|(own, other)| own.extend(other));
    }

    /// The sets that are wider than pairs.
    pub(super) fn wide_sets(&self) -> usize {
        self.keys[1].len()
    }

    /// Makes room for another round.
    pub(super) fn trim(&mut self, vars: usize) {
        for (keys, most) in
            std::iter::zip(&mut self.keys, [CAPACITY.min(vars * vars / 10), CAPACITY])
        {
            if keys.len() > most {
                keys.clear();
            }
        }
    }

    pub(super) fn clear(&mut self) {
        self.keys.iter_mut().for_each(FxHashSet::clear);
    }
}

/// What one party of walks knows: the earlier rounds, and its own steps.
pub(super) struct Trail<'a> {
    earlier: &'a Visited,
    pub(super) own: Visited,
}

impl<'a> Trail<'a> {
    pub(super) fn after(earlier: &'a Visited) -> Self {
        Self { earlier, own: Visited::default() }
    }

    /// Whether the set is new to this party.
    pub(super) fn insert(&mut self, set: &Term) -> bool {
        self.own.keys[usize::from(set.width() > 2)].insert(key(set))
    }

    /// Whether `set` with `var` added, or removed if it is there, has been visited.
    pub(super) fn contains_toggled(&self, set: &Term, var: Var) -> bool {
        let key = key(set) ^ hash(var);
        [&self.own, self.earlier]
            .iter()
            .any(|visited| visited.keys[usize::from(set.width() > 1)].contains(&key))
    }
}

fn key(set: &Term) -> u64 {
    set.vars().iter().fold(0, |key, &var| key ^ hash(var))
}

fn hash(var: Var) -> u64 {
    SplitMix64::seed_from_u64(var.index() as u64).next_u64()
}
