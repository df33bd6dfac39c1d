use mdnf_core::{Literal, Var};
use smallvec::SmallVec;

/// What a gate reads: a literal, a gate, a constant or the hole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Signal(u32);

pub(super) type Signals = SmallVec<[Signal; 6]>;

/// Set in all but literals, which are their own codes.
const GATE: u32 = 1 << 31;

impl Signal {
    pub(super) const FALSE: Self = Self::gate(0);
    pub(super) const TRUE: Self = Self(GATE | 1);
    /// An input that a move has opened, and not yet filled.
    pub(super) const HOLE: Self = Self::gate(1);

    pub(super) const fn gate(gate: usize) -> Self {
        Self(GATE | (gate as u32) << 1)
    }

    pub(super) fn constant(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    #[inline]
    pub(super) fn as_literal(self) -> Option<Literal> {
        (self.0 & GATE == 0).then(|| Literal::from_code(Var::new(self.0 as usize)))
    }

    /// Its place among the gates, unless it is a literal, a constant or the hole.
    #[inline]
    pub(super) fn as_gate(self) -> Option<usize> {
        (self > Self::HOLE).then(|| self.index())
    }

    /// Its place among the variables or among the gates, where the constants and the hole come first.
    #[inline]
    pub(super) fn index(self) -> usize {
        (self.0 & !GATE) as usize / 2
    }

    /// What to XOR its column with.
    #[inline]
    pub(super) fn flip(self) -> u64 {
        u64::from(self.0 & 1).wrapping_neg()
    }
}

impl From<Literal> for Signal {
    #[inline]
    fn from(literal: Literal) -> Self {
        Self(literal.code().index() as u32)
    }
}
