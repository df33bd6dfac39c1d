//! The sets that walks have passed through, so that later walks go elsewhere.

use mdnf_core::{Term, Var};
use rand::{Rng, SeedableRng};
use rand_xoshiro::SplitMix64;
use rustc_hash::FxHashSet;

/// The most sets remembered, which bounds the memory at about 40 MB.
const CAPACITY: usize = 1 << 21;

/// Sets are held as the XOR of their variables' hashes. A collision only diverts one walk.
pub(super) struct Visited {
    keys: FxHashSet<u64>,
    /// Apart, since there are so few pairs that walks would run out of starts.
    pairs: FxHashSet<u64>,
    most_pairs: usize,
}

impl Visited {
    pub(super) fn new(vars: usize) -> Self {
        Self {
            keys: FxHashSet::default(),
            pairs: FxHashSet::default(),
            most_pairs: vars * vars / 10,
        }
    }

    pub(super) fn key(set: &Term) -> Key {
        Key { hash: set.vars().iter().fold(0, |key, &var| key ^ hash(var)), width: set.width() }
    }

    /// Whether the set was new.
    pub(super) fn insert(&mut self, set: &Term) -> bool {
        let keys = if set.width() == 2 { &mut self.pairs } else { &mut self.keys };
        keys.insert(Self::key(set).hash)
    }

    /// Whether the set with `var` added, or removed if it is there, has been visited.
    pub(super) fn contains_toggled(&self, key: Key, var: Var) -> bool {
        let keys = if key.width == 1 { &self.pairs } else { &self.keys };
        keys.contains(&(key.hash ^ hash(var)))
    }

    /// Makes room for another round.
    pub(super) fn trim(&mut self) {
        if self.pairs.len() > self.most_pairs.min(CAPACITY) {
            self.pairs.clear();
        }
        if self.keys.len() > CAPACITY {
            self.keys.clear();
        }
    }

    pub(super) fn clear(&mut self) {
        self.keys.clear();
        self.pairs.clear();
    }
}

#[derive(Clone, Copy)]
pub(super) struct Key {
    hash: u64,
    width: usize,
}

fn hash(var: Var) -> u64 {
    SplitMix64::seed_from_u64(var.index() as u64).next_u64()
}
