use smallvec::SmallVec;

use crate::{Literal, Term};

/// An AND of literals, or of anything else that has an order. The empty cube is true everywhere.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cube<L: Copy = Literal> {
    // Strictly increasing, so equal cubes compare and hash alike.
    literals: SmallVec<[L; 12]>,
}

impl<L: Copy + Ord> Cube<L> {
    /// The literals, in increasing order.
    #[inline]
    pub fn literals(&self) -> &[L] {
        &self.literals
    }

    /// The number of literals.
    #[inline]
    pub fn width(&self) -> usize {
        self.literals.len()
    }

    /// Whether `literal` is one of the literals.
    #[inline]
    pub fn contains(&self, literal: L) -> bool {
        self.literals.contains(&literal)
    }

    /// This cube and `literal`.
    #[must_use]
    pub fn with(&self, literal: L) -> Self {
        let mut literals = SmallVec::from_slice(&self.literals);
        if let Err(place) = literals.binary_search(&literal) {
            literals.insert(place, literal);
        }
        Self { literals }
    }

    /// This cube less `literal`.
    #[must_use]
    pub fn without(&self, literal: L) -> Self {
        let mut literals = SmallVec::from_slice(&self.literals);
        if let Ok(place) = literals.binary_search(&literal) {
            literals.remove(place);
        }
        Self { literals }
    }
}

impl Cube {
    /// The term over the [codes](Literal::code) of the literals.
    pub fn to_codes(&self) -> Term {
        self.literals.iter().copied().map(Literal::code).collect()
    }
}

impl<L: Copy> Default for Cube<L> {
    fn default() -> Self {
        Self { literals: SmallVec::new() }
    }
}

impl<L: Copy + Ord> FromIterator<L> for Cube<L> {
    fn from_iter<I: IntoIterator<Item = L>>(literals: I) -> Self {
        let mut literals = SmallVec::from_iter(literals);
        literals.sort_unstable();
        literals.dedup();
        Self { literals }
    }
}

impl From<&Term> for Cube {
    fn from(term: &Term) -> Self {
        Self { literals: term.vars().iter().copied().map(Literal::from).collect() }
    }
}
