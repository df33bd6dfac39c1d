use std::fmt;

/// A Boolean variable, counted from zero.
///
/// It displays as the paper writes it, counting from one: `Var::new(0)` is `x1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(u32);

impl Var {
    /// The most variables that a formula or a sample can have.
    pub const LIMIT: usize = 1 << 24;

    /// The variable at a zero-based position.
    ///
    /// # Panics
    /// If `index` does not fit in 32 bits.
    #[inline]
    pub const fn new(index: usize) -> Self {
        assert!(index <= u32::MAX as usize, "variable index out of range");
        Self(index as u32)
    }

    /// The zero-based position.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The first `count` variables, in order.
    pub fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..count).map(Self::new)
    }
}

impl fmt::Display for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x{}", self.index() + 1)
    }
}
