use mdnf_core::{Dnf, Term, Var};
use rand::Rng;
use rand::seq::index;

use crate::Error;
use crate::stream::Stream;

/// The paper's distribution M_n^{t,k} (Section 5.1): t terms, each drawn independently and
/// uniformly from the sets of k variables out of n.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RandomDnf {
    vars: usize,
    terms: usize,
    width: usize,
}

impl RandomDnf {
    /// The most literals, and the most terms, that a drawn formula can have.
    pub const LITERAL_LIMIT: usize = 100_000_000;

    /// The paper's width, k = ⌊log₂ t⌋, which keeps both labels likely.
    ///
    /// A single term gets width 1 rather than 0, which would make the formula constant.
    pub fn balanced_width(terms: usize) -> usize {
        terms.max(2).ilog2() as usize
    }

    /// The model at the [paper's width](Self::balanced_width).
    ///
    /// # Errors
    /// As [`with_width`](Self::with_width).
    pub fn new(vars: usize, terms: usize) -> Result<Self, Error> {
        Self::with_width(vars, terms, Self::balanced_width(terms))
    }

    /// The model at any width.
    ///
    /// # Errors
    /// If `width` exceeds `vars`, or a size is past its limit.
    pub fn with_width(vars: usize, terms: usize, width: usize) -> Result<Self, Error> {
        if vars > Var::LIMIT {
            Err(mdnf_core::Error::TooManyVars(vars).into())
        } else if width > vars {
            Err(Error::WidthAboveVars { width, vars })
        } else if terms.saturating_mul(width.max(1)) > Self::LITERAL_LIMIT {
            Err(Error::TooManyLiterals { terms, width })
        } else {
            Ok(Self { vars, terms, width })
        }
    }

    /// The number of variables (n).
    pub fn vars(self) -> usize {
        self.vars
    }

    /// The number of terms drawn (t).
    pub fn terms(self) -> usize {
        self.terms
    }

    /// The width of each term (k).
    pub fn width(self) -> usize {
        self.width
    }

    /// One formula. As in the paper a term may repeat; [`Dnf::reduce`] removes repeats.
    pub fn draw(self, seed: u64) -> Dnf {
        let terms = self.draw_terms(&mut Stream::Formula.generator(seed));
        Dnf::new(self.vars, terms).expect("the sizes were checked")
    }

    pub(crate) fn draw_terms(self, rng: &mut impl Rng) -> Vec<Term> {
        (0..self.terms).map(|_| Term::of(index::sample(rng, self.vars, self.width))).collect()
    }
}
