use std::cmp::Ordering;
use std::fmt;

use smallvec::SmallVec;

use crate::{Point, Var};

/// A set of variables, read as their AND. The empty term is true everywhere.
///
/// Terms order by width, then lexicographically.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Term {
    // Strictly increasing, so equal terms compare and hash alike.
    vars: SmallVec<[Var; 14]>,
}

impl Term {
    /// The term over these zero-based positions, in any order. Repeats collapse.
    pub fn of(indices: impl IntoIterator<Item = usize>) -> Self {
        indices.into_iter().map(Var::new).collect()
    }

    /// The variables, in increasing order.
    #[inline]
    pub fn vars(&self) -> &[Var] {
        &self.vars
    }

    /// The number of variables.
    #[inline]
    pub fn width(&self) -> usize {
        self.vars.len()
    }

    /// Whether `var` is one of the variables.
    #[inline]
    pub fn contains(&self, var: Var) -> bool {
        self.vars.binary_search(&var).is_ok()
    }

    /// Whether `other` has every variable of this term, so that this term absorbs it.
    pub fn is_subset(&self, other: &Self) -> bool {
        let mut rest = other.vars.iter();
        self.vars.iter().all(|var| rest.find(|&other| other >= var) == Some(var))
    }

    /// This term and `var`.
    #[must_use]
    pub fn with(&self, var: Var) -> Self {
        let mut vars = SmallVec::from_slice(&self.vars);
        if let Err(place) = vars.binary_search(&var) {
            vars.insert(place, var);
        }
        Self { vars }
    }

    /// This term less `var`.
    #[must_use]
    pub fn without(&self, var: Var) -> Self {
        let mut vars = SmallVec::from_slice(&self.vars);
        if let Ok(place) = vars.binary_search(&var) {
            vars.remove(place);
        }
        Self { vars }
    }

    /// Whether every variable is 1 at `point`.
    ///
    /// # Panics
    /// If the point lacks a variable that is looked at.
    pub fn evaluate(&self, point: &Point) -> bool {
        self.vars.iter().all(|&var| point.get(var))
    }
}

impl FromIterator<Var> for Term {
    fn from_iter<I: IntoIterator<Item = Var>>(vars: I) -> Self {
        let mut vars = SmallVec::from_iter(vars);
        vars.sort_unstable();
        vars.dedup();
        Self { vars }
    }
}

impl Ord for Term {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.width(), self.vars()).cmp(&(other.width(), other.vars()))
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.vars.split_first() else {
            return f.write_str("true");
        };
        write!(f, "{first}")?;
        rest.iter().try_for_each(|var| write!(f, " {var}"))
    }
}
