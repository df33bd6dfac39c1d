use std::fmt;

use crate::absorb::absorb;
use crate::evaluate::cover_any;
use crate::{Backend, BitColumn, Columns, Error, Point, Term, Var};

/// An OR of [`Term`]s over a fixed number of variables. With no terms it is false everywhere.
///
/// Terms stay as they were given, repeats included, until [`reduce`](Self::reduce) is called.
/// Two reduced formulas are equal exactly when they compute the same function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dnf {
    vars: usize,
    terms: Vec<Term>,
}

/// How the reduced terms of two formulas differ. Each list is sorted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// Terms of both.
    pub shared: Vec<Term>,
    /// Terms of the reference alone.
    pub missing: Vec<Term>,
    /// Terms of the other formula alone.
    pub extra: Vec<Term>,
}

impl Comparison {
    /// Whether the two formulas compute the same function.
    pub fn is_exact(&self) -> bool {
        self.missing.is_empty() && self.extra.is_empty()
    }
}

impl Dnf {
    /// The OR of `terms`, over `vars` variables.
    ///
    /// # Errors
    /// If `vars` is past [`Var::LIMIT`], or a term uses a variable past `vars`.
    pub fn new(vars: usize, terms: Vec<Term>) -> Result<Self, Error> {
        if vars > Var::LIMIT {
            return Err(Error::TooManyVars(vars));
        }
        match terms.iter().filter_map(|term| term.vars().last()).find(|var| var.index() >= vars) {
            Some(&var) => Err(Error::VarOutOfRange { var, vars }),
            None => Ok(Self { vars, terms }),
        }
    }

    /// For terms that are known to use only the first `vars` variables.
    pub(crate) fn unchecked(vars: usize, terms: Vec<Term>) -> Self {
        Self { vars, terms }
    }

    /// The formula that is `value` everywhere.
    pub fn constant(vars: usize, value: bool) -> Self {
        Self { vars, terms: Vec::from_iter(value.then(Term::default)) }
    }

    /// The formula's value, if it has only one.
    pub fn as_constant(&self) -> Option<bool> {
        let always = self.terms.iter().any(|term| term.width() == 0);
        (always || self.terms.is_empty()).then_some(always)
    }

    /// The number of variables (n), used or not.
    pub fn vars(&self) -> usize {
        self.vars
    }

    /// The terms.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The sum of the terms' widths.
    pub fn literals(&self) -> usize {
        self.terms.iter().map(Term::width).sum()
    }

    /// The value at one point.
    ///
    /// # Panics
    /// If the point lacks a variable that is looked at.
    pub fn evaluate(&self, point: &Point) -> bool {
        self.terms.iter().any(|term| term.evaluate(point))
    }

    /// The value at every row, for one vector operation per literal and 512 rows.
    ///
    /// # Panics
    /// If `columns` lacks a variable that a term uses.
    pub fn evaluate_all(&self, columns: &Columns) -> BitColumn {
        cover_any(&self.terms, columns, Backend::best())
    }

    /// The one shortest form of this function: sorted terms, none of which contains another.
    #[must_use]
    pub fn reduce(&self) -> Self {
        Self { vars: self.vars, terms: absorb(self.terms.clone()) }
    }

    /// The formula with some variables fixed. Variables keep their numbers; nothing is reduced.
    ///
    /// A variable given both values counts as 0.
    #[must_use]
    pub fn restrict(&self, fixed: &[(Var, bool)]) -> Self {
        let fixed_to = |wanted| -> Term {
            fixed.iter().filter(|&&(_, value)| value == wanted).map(|&(var, _)| var).collect()
        };
        let (zeros, ones) = (fixed_to(false), fixed_to(true));
        let terms = (self.terms.iter())
            .filter(|term| !term.vars().iter().any(|&var| zeros.contains(var)))
            .map(|term| term.vars().iter().copied().filter(|&var| !ones.contains(var)).collect());
        Self { vars: self.vars, terms: terms.collect() }
    }

    /// Compares `other` with this formula as the reference, after reducing both.
    pub fn compare(&self, other: &Self) -> Comparison {
        let (reference, other) = (self.reduce().terms, other.reduce().terms);
        let (shared, missing): (Vec<_>, _) =
            reference.into_iter().partition(|term| other.binary_search(term).is_ok());
        let extra = other.into_iter().filter(|term| shared.binary_search(term).is_err()).collect();
        Comparison { shared, missing, extra }
    }
}

impl fmt::Display for Dnf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.terms.split_first() else {
            return f.write_str("false");
        };
        write!(f, "{first}")?;
        rest.iter().try_for_each(|term| write!(f, " ∨ {term}"))
    }
}
