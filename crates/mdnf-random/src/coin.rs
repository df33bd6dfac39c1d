use rand::Rng;

use crate::Error;

/// A biased coin that is tossed 64 times at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Coin {
    Certain,
    /// The chance of a 1, over 2^64.
    Chance(u64),
}

impl Coin {
    pub(crate) const FAIR: Self = Self::Chance(1 << 63);
    pub(crate) const NEVER: Self = Self::Chance(0);

    pub(crate) fn new(what: &'static str, value: f64) -> Result<Self, Error> {
        match value {
            1.0 => Ok(Self::Certain),
            0.0..1.0 => Ok(Self::Chance((value * 2f64.powi(64)) as u64)),
            _ => Err(Error::NotAProbability { what, value }),
        }
    }

    /// Compares 64 uniform numbers with the chance, a binary digit at a time. Each digit settles
    /// half of the open tosses, so a word costs about eight draws, and one if the coin is fair.
    #[inline]
    pub(crate) fn toss(self, rng: &mut impl Rng) -> u64 {
        let Self::Chance(mut digits) = self else { return u64::MAX };
        let (mut heads, mut open) = (0, u64::MAX);
        while digits != 0 && open != 0 {
            let settled = open & rng.next_u64();
            if digits >> 63 == 1 {
                heads |= settled;
            }
            open ^= settled;
            digits <<= 1;
        }
        heads
    }
}
