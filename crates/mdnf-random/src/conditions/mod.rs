//! Conditions (C1) to (C5) of Lemma 4 and Theorem 5, measured on one formula.

mod covers;
mod figure;
mod sharing;
mod simultaneous;
mod unique;
mod upsilon;

pub use covers::SetProfile;
pub(crate) use covers::cover_sums;
pub use figure::{Basis, Figure};
use mdnf_core::{Dnf, Term};

use crate::Error;

/// The quantities of Theorem 5 for one formula and one set size.
///
/// Terms are counted and named by position, as listed, so [reduce](Dnf::reduce) a formula first
/// unless its form is the point. The theorem holds with `alpha.low`, `upsilon.high`, `gamma.high`
/// and `kappa.high`.
///
/// ```
/// use mdnf_random::{Conditions, family};
///
/// let found = Conditions::check(&family::tribes(12, 2, 6)?, 2, 0)?;
/// assert_eq!(found.alpha.exact(), Some(63.0 / 4096.0));
/// assert!(found.obstacle.is_none() && found.delta().low > 9e-4);
/// # Ok::<(), mdnf_random::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Conditions {
    /// The size of the sets (s).
    pub set_size: usize,
    /// (C1) For each term, the probability that it is satisfied and no other is.
    pub unique: Vec<Figure<f64>>,
    /// (C1) The least of those (α), and its term. It is 1 if there are no terms.
    pub alpha: Figure<f64, Option<usize>>,
    /// (C2) Item j − 1 is the greatest probability that j given terms are all satisfied (β_j), and
    /// those terms, for j up to 2^s. It is 0 if there are fewer than j terms.
    pub beta: Vec<Figure<f64, Vec<usize>>>,
    /// (C3) The greatest Υ of any set, with Φ(C) = ∏ #g_U, and that set.
    pub upsilon: Figure<f64, Term>,
    /// (C4) The most terms that hold one set (γ, not raised to 2), and that set.
    pub gamma: Figure<usize, Option<Term>>,
    /// (C5) The greatest width (κ), and its term.
    pub kappa: Figure<usize, Option<usize>>,
    /// Why Theorem 5 is not known to apply; `None` if it applies.
    pub obstacle: Option<Obstacle>,
}

/// What keeps Theorem 5 from a formula. The paper leaves the first two unstated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A term repeats or contains another, so α = 0.
    NotReduced,
    /// The term at this position has fewer than s variables, so no set reveals it.
    ShortTerm(usize),
    /// Δ ≤ 0.
    NoGap,
    /// The interval for Δ holds both signs.
    Undecided,
}

impl Conditions {
    /// The largest set size.
    pub const SET_SIZE_LIMIT: usize = 6;
    /// The largest product of the numbers of terms and literals: (C1) sets each term against all.
    pub const SIZE_LIMIT: usize = 1 << 30;
    /// The chance that any [sampled](Basis::Sampled) interval of one check misses its value.
    pub const RISK: f64 = 1e-3;

    /// Measures `formula`. Work is capped, and a figure that would cost more says so in its
    /// [`Basis`]. `seed` fixes the inputs from which α is then estimated.
    ///
    /// # Errors
    /// If `set_size` is 0, above the number of variables or past its limit, or the formula is
    /// past [`SIZE_LIMIT`](Self::SIZE_LIMIT).
    pub fn check(formula: &Dnf, set_size: usize, seed: u64) -> Result<Self, Error> {
        check_set_size(set_size, formula.vars())?;
        let (terms, literals) = (formula.terms().len(), formula.literals());
        if terms.saturating_mul(literals.max(terms)) > Self::SIZE_LIMIT {
            return Err(Error::TooLargeToCheck { terms, literals });
        }
        let (unique, (beta, upsilon, gamma)) = rayon::join(
            || unique::of_each_term(formula, seed),
            || {
                let mut sharing = sharing::most_terms(formula, set_size);
                let beta = simultaneous::likeliest(formula, 1 << set_size);
                let upsilon = upsilon::greatest(formula, &beta, &sharing[..set_size]);
                (beta, upsilon, sharing.swap_remove(set_size))
            },
        );
        let width = |place: usize| formula.terms()[place].width();
        let widest = (0..terms).rev().max_by_key(|&place| width(place));
        let kappa = Figure::known(widest.map_or(0, width), widest);
        let mut alpha = unique::least(&unique);
        let reduced = formula.reduce().terms().len() == terms;
        // A reduced formula has α > 0, so this is underflow.
        if reduced && alpha.high < f64::MIN_POSITIVE {
            (alpha.low, alpha.high) = (0.0, f64::MIN_POSITIVE);
            alpha.basis = alpha.basis.max(Basis::Bounded);
        }
        let found = Self { set_size, unique, alpha, beta, upsilon, gamma, kappa, obstacle: None };
        Ok(Self {
            obstacle: if reduced { found.obstacle_in(formula) } else { Some(Obstacle::NotReduced) },
            ..found
        })
    }

    /// The gap Δ = α/2^s − 3Υ.
    pub fn delta(&self) -> Figure<f64> {
        let Self { alpha, upsilon, .. } = self;
        let gap = |alpha: f64, upsilon: f64| alpha / f64::from(1 << self.set_size) - 3.0 * upsilon;
        Figure {
            value: gap(alpha.value, upsilon.value),
            low: gap(alpha.low, upsilon.high),
            high: gap(alpha.high, upsilon.low),
            basis: alpha.basis.max(upsilon.basis),
            witness: (),
        }
    }

    /// What Lemma 4 says of one set, given the formula that was checked.
    ///
    /// # Panics
    /// If `set` is larger than the size that was checked.
    pub fn profile(&self, formula: &Dnf, set: &Term) -> SetProfile {
        assert!(set.width() <= self.set_size, "the β_j of a larger set were not measured");
        SetProfile::new(formula, set, &Vec::from_iter(self.beta.iter().map(|beta| beta.high)))
    }

    fn obstacle_in(&self, formula: &Dnf) -> Option<Obstacle> {
        let (terms, delta) = (formula.terms(), self.delta());
        if let Some(place) = terms.iter().position(|term| term.width() < self.set_size) {
            Some(Obstacle::ShortTerm(place))
        } else if delta.high <= 0.0 {
            Some(Obstacle::NoGap)
        } else {
            (delta.low <= 0.0).then_some(Obstacle::Undecided)
        }
    }
}

fn check_set_size(set_size: usize, vars: usize) -> Result<(), Error> {
    match set_size {
        1..=Conditions::SET_SIZE_LIMIT if set_size <= vars => Ok(()),
        1..=Conditions::SET_SIZE_LIMIT => Err(Error::TooFewVars { needed: set_size, vars }),
        _ => Err(Error::SetSize(set_size)),
    }
}

/// The probability that `width` given variables are all 1.
fn all_ones(width: usize) -> f64 {
    0.5f64.powi(width as i32)
}
