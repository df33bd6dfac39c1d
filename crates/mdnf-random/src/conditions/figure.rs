/// A measured quantity, how well it is known, and what attains it.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure<T, Witness = ()> {
    /// The quantity if it is exact. Otherwise its estimate, or the extreme that the search reached.
    pub value: T,
    /// The lower end of its interval.
    pub low: T,
    /// The upper end of its interval.
    pub high: T,
    /// What kind of interval that is.
    pub basis: Basis,
    /// The term, terms or set behind `value`.
    pub witness: Witness,
}

/// How a [`Figure`] is known, from the most to the least certain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    /// Exactly, but for floating-point rounding.
    Exact,
    /// It surely lies in the interval.
    Bounded,
    /// It lies in the interval but for [`Conditions::RISK`](crate::Conditions::RISK).
    Sampled,
}

impl<T: Copy + PartialEq, Witness> Figure<T, Witness> {
    /// The quantity, if it is known exactly.
    pub fn exact(&self) -> Option<T> {
        (self.basis == Basis::Exact).then_some(self.value)
    }

    pub(super) fn known(value: T, witness: Witness) -> Self {
        Self::maximum(value, value, witness)
    }

    /// A maximum that `witness` shows to be at least `value`, and that cannot exceed `high`.
    pub(super) fn maximum(value: T, high: T, witness: Witness) -> Self {
        let basis = if value == high { Basis::Exact } else { Basis::Bounded };
        Self { value, low: value, high, basis, witness }
    }
}
