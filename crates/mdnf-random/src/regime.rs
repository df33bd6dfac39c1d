use std::f64::consts::LOG2_E;

use crate::conditions::cover_sums;
use crate::{Conditions, Error};

/// What Lemmas 7 to 10 and Theorem 11 promise of a random DNF with t = n^a terms of width ⌊log t⌋.
///
/// The promises are for "sufficiently large n", which can mean 2^200, so sizes and probabilities
/// are base-2 logarithms. A failure bound whose logarithm is 0 or more says nothing.
///
/// ```
/// use mdnf_random::Regime;
///
/// let small = Regime::new(64, 512)?;
/// assert_eq!((small.set_size(), small.width(), small.gamma(1.0)), (3, 9, 3));
/// assert!(small.scaled_gap(1.0, |_| 1.0) < 0.0);
/// assert!(Regime::from_logs(200.0, 300.0)?.scaled_gap(1.0, |_| 1.0) > 0.0);
/// assert!(small.log_shortfall(1.0, |_| 1.0) > 0.0);
/// # Ok::<(), mdnf_random::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Regime {
    log_vars: f64,
    log_terms: f64,
}

impl Regime {
    /// The constant A in α ≥ A/2^k that the proof of Lemma 8 reaches.
    pub const UNIQUE_CONSTANT: f64 = 1.0 / 32.0;

    /// The regime of n = `vars` and t = `terms`.
    ///
    /// # Errors
    /// As [`from_logs`](Self::from_logs).
    pub fn new(vars: usize, terms: usize) -> Result<Self, Error> {
        Self::from_logs((vars as f64).log2(), (terms as f64).log2())
    }

    /// The regime of n = 2^`log_vars` and t = 2^`log_terms`.
    ///
    /// # Errors
    /// Unless n ≥ 2, a ≥ 1.5 as Section 5.2 assumes, and s is within
    /// [`Conditions::SET_SIZE_LIMIT`].
    pub fn from_logs(log_vars: f64, log_terms: f64) -> Result<Self, Error> {
        // The logarithms of n and n^1.5 may round to a ratio just below 1.5.
        let exponents = 1.5 - 1e-12..(Conditions::SET_SIZE_LIMIT - 1) as f64;
        let regime = Self { log_vars, log_terms };
        if log_vars >= 1.0 && exponents.contains(&regime.exponent()) {
            Ok(regime)
        } else {
            Err(Error::OutsideRegime { log_vars, log_terms })
        }
    }

    /// The a of t = n^a.
    pub fn exponent(self) -> f64 {
        self.log_terms / self.log_vars
    }

    /// Theorem 11's s = ⌊a⌋ + 2.
    pub fn set_size(self) -> usize {
        (self.exponent() + 1e-12) as usize + 2
    }

    /// Theorem 11's κ = k = ⌊log t⌋.
    pub fn width(self) -> usize {
        self.log_terms as usize
    }

    /// Lemma 7: the bound t^(j−1) k^(2^s) / √n on ∏ #g_U for a cover of j sets, less its constant.
    pub fn log_cover_product(self, sets: usize) -> f64 {
        let subsets = f64::from(1 << self.set_size());
        (sets as f64 - 1.0) * self.log_terms + subsets * self.log_width() - self.log_vars / 2.0
    }

    /// Lemma 7: δ_terms, as the proof's tail bounds summed over the subsets U of one set.
    pub fn log_cover_failure(self) -> f64 {
        let size = self.set_size();
        let tail = |subset: u32| match subset.count_ones() {
            held if held as usize == size - 1 => -(self.log_vars / 2.0).exp2() / 2.0,
            held => -self.log_holders(held as usize).exp2() / 6.0 * LOG2_E,
        };
        log_sum((1..(1 << size) - 1).map(tail))
    }

    /// Lemma 8: α = A/2^k, with A the [`UNIQUE_CONSTANT`](Self::UNIQUE_CONSTANT).
    pub fn log_alpha(self) -> f64 {
        Self::UNIQUE_CONSTANT.log2() - self.width() as f64
    }

    /// Lemma 8: δ_usat = n exp(−tk/3n) + t² (k²/n)^(log log t).
    ///
    /// The paper omits the union bound over the n variables, and has k for k², which is too small.
    pub fn log_alpha_failure(self) -> f64 {
        let crowded = self.log_vars - self.log_holders(1).exp2() / 3.0 * LOG2_E;
        let log_shared = 2.0 * self.log_width() - self.log_vars;
        log_sum([crowded, 2.0 * self.log_terms + self.log_terms.log2() * log_shared])
    }

    /// Lemma 9: β_j = k/2^(jk), for j = `terms`.
    pub fn log_beta(self, terms: usize) -> f64 {
        self.log_width() - terms as f64 * self.width() as f64
    }

    /// Lemma 9: δ_simult = t^j e^w w^(log k) / n^(log k), where w = jk − log k and j ≥ 1.
    pub fn log_beta_failure(self, terms: usize) -> f64 {
        let union = -self.log_beta(terms);
        terms as f64 * self.log_terms
            + union * LOG2_E
            + self.log_width() * (union.log2() - self.log_vars)
    }

    /// Lemma 10: γ = ⌊a + c + 1⌋, which for large n fails with probability at most n^−c.
    pub fn gamma(self, confidence_exponent: f64) -> usize {
        (self.exponent() + confidence_exponent + 1.0) as usize
    }

    /// Lemma 10: the proof's bound n^s (t k^s/n^s)^(γ+1), which holds at every n, on the chance
    /// that some set lies in more than `gamma` terms.
    pub fn log_gamma_failure(self, gamma: usize) -> f64 {
        let size = self.set_size();
        size as f64 * self.log_vars + (gamma as f64 + 1.0) * self.log_holders(size)
    }

    /// Theorem 11: Υ from Lemmas 7 and 9, given Lemma 7's constant for a cover of j sets.
    pub fn log_upsilon(self, cover_constant: impl Fn(usize) -> f64) -> f64 {
        let covers = cover_sums(&vec![1; 1 << self.set_size()]);
        let of_size = |sets: usize| {
            (covers[sets] * cover_constant(sets)).log2()
                + self.log_beta(sets)
                + self.log_cover_product(sets)
        };
        self.set_size() as f64 + log_sum((2..covers.len()).map(of_size))
    }

    /// Theorem 11: Δ · 2^k, given the constants of Lemmas 8 and 7. This is not a logarithm.
    pub fn scaled_gap(self, unique_constant: f64, cover_constant: impl Fn(usize) -> f64) -> f64 {
        let upsilon = (self.log_upsilon(cover_constant) + self.width() as f64).exp2();
        unique_constant / f64::from(1 << self.set_size()) - 3.0 * upsilon
    }

    /// Theorem 11: the ratio of 3Υ to α/2^s, given the same constants. Δ > 0 where it is below 1.
    pub fn log_shortfall(self, unique_constant: f64, cover_constant: impl Fn(usize) -> f64) -> f64 {
        let scale = (self.width() + self.set_size()) as f64;
        self.log_upsilon(cover_constant) + scale + (3.0 / unique_constant).log2()
    }

    fn log_width(self) -> f64 {
        (self.width() as f64).log2()
    }

    /// t (k/n)^`size`, which bounds the expected number of terms that hold `size` given variables.
    fn log_holders(self, size: usize) -> f64 {
        self.log_terms + size as f64 * (self.log_width() - self.log_vars)
    }
}

/// The logarithm of a sum, from those of its parts.
fn log_sum(logs: impl IntoIterator<Item = f64>) -> f64 {
    let add = |a: f64, b: f64| match a.min(b) {
        f64::NEG_INFINITY => a.max(b),
        least => a.max(b) + (1.0 + (least - a.max(b)).exp2()).log2(),
    };
    logs.into_iter().fold(f64::NEG_INFINITY, add)
}
