use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// What a generator is for, so that one seed can serve a formula and its examples.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Formula,
    Signs,
    Inputs { block: u64, var: usize },
    Noise { block: u64 },
}

impl Stream {
    pub(crate) fn generator(self, seed: u64) -> Xoshiro256PlusPlus {
        let path = match self {
            Self::Formula => [0, 0, 0],
            Self::Inputs { block, var } => [1, block, var as u64],
            Self::Noise { block } => [2, block, 0],
            Self::Signs => [3, 0, 0],
        };
        let mix = |key, step| SplitMix64::seed_from_u64(key).next_u64() ^ step;
        Xoshiro256PlusPlus::seed_from_u64(path.into_iter().fold(seed, mix))
    }
}
