use std::fmt;

use crate::{BitColumn, Columns, Comparison, Dnf, Error, Point, Term, Var};

/// A variable or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal {
    /// The variable.
    pub var: Var,
    /// Whether the literal holds where the variable is 0.
    pub negated: bool,
}

impl Literal {
    /// The literal's number among all literals: 2i for variable i, and 2i + 1 for its negation.
    #[inline]
    pub fn code(self) -> Var {
        Var::new(2 * self.var.index() + usize::from(self.negated))
    }

    /// The reverse of [`code`](Self::code).
    #[inline]
    pub fn from_code(code: Var) -> Self {
        Self { var: Var::new(code.index() / 2), negated: code.index() % 2 == 1 }
    }

    /// What to XOR a word of the variable's column with, to get the literal's.
    #[inline]
    pub fn flip(self) -> u64 {
        u64::from(self.negated).wrapping_neg()
    }

    /// The literals of a term over codes, in the order of their variables.
    pub fn of_term(term: &Term) -> impl ExactSizeIterator<Item = Self> + Clone {
        term.vars().iter().copied().map(Self::from_code)
    }
}

impl From<Var> for Literal {
    #[inline]
    fn from(var: Var) -> Self {
        Self { var, negated: false }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.negated { "¬" } else { "" }, self.var)
    }
}

/// A DNF that may negate variables: a monotone DNF over the [codes](Literal::code) of literals.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SignedDnf {
    over_codes: Dnf,
}

impl SignedDnf {
    /// The OR of `terms`, which are over the codes of the literals of `vars` variables.
    ///
    /// # Errors
    /// If `vars` is past [`Var::LIMIT`], or a term uses a variable past `vars`.
    pub fn new(vars: usize, terms: Vec<Term>) -> Result<Self, Error> {
        let last_vars = terms
            .iter()
            .map(|term| Literal::of_term(term).last().map(|last| last.var).into_iter().collect());
        Dnf::new(vars, last_vars.collect())?;
        Ok(Self { over_codes: Dnf::unchecked(2 * vars, terms) })
    }

    /// The number of variables, used or not.
    pub fn vars(&self) -> usize {
        self.over_codes.vars() / 2
    }

    /// The terms, over codes. [`Literal::of_term`] reads one.
    pub fn terms(&self) -> &[Term] {
        self.over_codes.terms()
    }

    /// The sum of the terms' widths.
    pub fn literals(&self) -> usize {
        self.over_codes.literals()
    }

    /// The same formula without signs, if it negates no variable.
    pub fn to_monotone(&self) -> Option<Dnf> {
        let unsigned = |term| {
            Literal::of_term(term)
                .map(|literal| (!literal.negated).then_some(literal.var))
                .collect()
        };
        Some(Dnf::unchecked(self.vars(), self.terms().iter().map(unsigned).collect::<Option<_>>()?))
    }

    /// The value at one point.
    ///
    /// # Panics
    /// If the point lacks a variable that is looked at.
    pub fn evaluate(&self, point: &Point) -> bool {
        self.terms().iter().any(|term| {
            Literal::of_term(term).all(|literal| point.get(literal.var) != literal.negated)
        })
    }

    /// The value at every row.
    ///
    /// # Panics
    /// If `columns` lacks a variable that a term uses.
    pub fn evaluate_all(&self, columns: &Columns) -> BitColumn {
        if let Some(monotone) = self.to_monotone() {
            return monotone.evaluate_all(columns);
        }
        let (monotone, literals) = self.over_own_literals(columns);
        monotone.evaluate_all(&literals)
    }

    /// A monotone formula with the same terms in the same order, and the columns that it reads:
    /// one for each literal in use.
    ///
    /// # Panics
    /// If `columns` lacks a variable that a term uses.
    pub fn over_own_literals(&self, columns: &Columns) -> (Dnf, Columns) {
        let used: Term = self.terms().iter().flat_map(Term::vars).copied().collect();
        let place = |code| used.vars().partition_point(|other| other < code);
        let terms = self.terms().iter().map(|term| Term::of(term.vars().iter().map(place)));
        (
            Dnf::unchecked(used.width(), terms.collect()),
            columns.of_literals(Literal::of_term(&used)),
        )
    }

    /// Sorts the terms, and drops those that contain another or hold a variable both ways.
    ///
    /// Unlike monotone ones, two reduced formulas may differ and still compute the same function.
    #[must_use]
    pub fn reduce(&self) -> Self {
        let can_hold = |term: &&Term| {
            term.vars().windows(2).all(|pair| pair[0].index() / 2 != pair[1].index() / 2)
        };
        let terms = self.terms().iter().filter(can_hold).cloned().collect();
        Self { over_codes: Dnf::unchecked(self.over_codes.vars(), terms).reduce() }
    }

    /// Compares the terms of `other` with this formula's, after reducing both.
    pub fn compare(&self, other: &Self) -> Comparison {
        self.reduce().over_codes.compare(&other.reduce().over_codes)
    }
}

impl From<Dnf> for SignedDnf {
    fn from(formula: Dnf) -> Self {
        let coded = |term: &Term| {
            term.vars().iter().map(|&var| Literal { var, negated: false }.code()).collect()
        };
        Self {
            over_codes: Dnf::unchecked(
                2 * formula.vars(),
                formula.terms().iter().map(coded).collect(),
            ),
        }
    }
}

impl Columns {
    /// One column for each of `literals`.
    ///
    /// # Panics
    /// If a literal's variable is not among these columns.
    #[must_use]
    pub fn of_literals(&self, literals: impl ExactSizeIterator<Item = Literal>) -> Self {
        let mut result = Self::zeros(literals.len(), self.rows());
        for (place, literal) in literals.enumerate() {
            let (var, flip) = (literal.var, literal.flip());
            result.edit(Var::new(place), |words| {
                words.iter_mut().zip(self.column(var)).for_each(|(word, bits)| *word = bits ^ flip);
            });
        }
        result
    }
}
