//! The inputs of Theorem 5, and the sample sizes that follow from them.

use std::f64::consts::LN_2;

use super::Error;

/// What Algorithm A is told about its target: the values of Theorem 5.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameters {
    /// The size of the sets whose coefficients are estimated (s).
    pub set_size: usize,
    /// Each term is the only true one with at least this probability (α).
    pub alpha: f64,
    /// No set that is in no term has a coefficient of greater magnitude (Υ).
    pub upsilon: f64,
    /// No set of s variables is in more terms (γ).
    pub gamma: usize,
    /// No term has more variables (κ).
    pub max_width: usize,
}

/// The aim of a run: an error of at most ε, with probability at least 1 − δ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    pub(super) epsilon: f64,
    pub(super) delta: f64,
}

impl Parameters {
    /// Values that hold for every reduced read-k DNF (Section 7) whose terms have at most
    /// `max_width` variables and which is 0 with probability at least `false_rate`.
    ///
    /// The paper takes γ = 2, which is too small when k > 2.
    pub fn read_k(reads: usize, max_width: usize, false_rate: f64) -> Self {
        let alpha = false_rate * (-(reads as f64) * max_width as f64).exp2();
        Self { set_size: 1, alpha, upsilon: 0.0, gamma: reads.max(2), max_width }
    }

    /// Δ = α/2^s − 3Υ (Algorithm A, step 1). The theorem applies if it is positive.
    pub fn gap(&self) -> f64 {
        self.alpha / (self.set_size as f64).exp2() - 3.0 * self.upsilon
    }

    /// Υ + Δ/2, the least magnitude of a good set's estimated coefficient.
    pub fn threshold(&self) -> f64 {
        self.upsilon + self.gap() / 2.0
    }

    /// The most examples that Algorithm A draws from an oracle, over all its steps.
    ///
    /// It is a float because it can be astronomical.
    ///
    /// # Errors
    /// If a value is out of range, or Δ is not positive.
    pub fn examples_needed(&self, vars: usize, epsilon: f64, delta: f64) -> Result<f64, Error> {
        let accuracy = Accuracy::new(epsilon, delta)?;
        self.validate_for(vars)?;
        Ok(self.examples_for_sets(vars, accuracy)
            + self.examples_for_restrictions(vars, accuracy)
            + accuracy.examples_to_eliminate(self.most_candidates(vars)))
    }

    /// Checks that Algorithm A can use these values.
    ///
    /// # Errors
    /// If a value is out of range, or Δ is not positive.
    pub fn validate(&self) -> Result<(), Error> {
        let Self { set_size, alpha, upsilon, .. } = *self;
        require(set_size >= 1, "the degree", set_size as f64, "at least 1")?;
        require((0.0..=1.0).contains(&alpha), "alpha", alpha, "a probability")?;
        require(upsilon >= 0.0, "upsilon", upsilon, "at least 0")?;
        if self.gap() > 0.0 { Ok(()) } else { Err(Error::NoGap { gap: self.gap(), set_size }) }
    }

    pub(super) fn validate_for(&self, vars: usize) -> Result<(), Error> {
        if self.set_size > vars {
            return Err(Error::TooFewVars { set_size: self.set_size, vars });
        }
        self.validate()
    }

    /// Enough to put every coefficient of degree s within Δ/3, but for a chance of δ/3.
    pub(super) fn examples_for_sets(&self, vars: usize, accuracy: Accuracy) -> f64 {
        self.hoeffding(choose(vars, self.set_size), accuracy.delta / 3.0)
    }

    /// The same for every restricted coefficient that A″ could ask for.
    pub(super) fn examples_for_restrictions(&self, vars: usize, accuracy: Accuracy) -> f64 {
        let depth = self.restriction_size(vars);
        let (filters, failure) = (choose_up_to(vars, depth), accuracy.delta / 6.0);
        let accepted = self.hoeffding(choose(vars, self.set_size) * filters, failure);
        // By Chernoff's bound, a filter that expects this many passes at least `accepted`.
        let log = (filters / failure).ln();
        let expected = accepted + log + (log * log + 2.0 * accepted * log).sqrt();
        (expected * (depth as f64).exp2()).ceil()
    }

    /// The most variables that A″ fixes at once.
    pub(super) fn restriction_size(&self, vars: usize) -> usize {
        self.gamma.min(vars - self.set_size)
    }

    /// A mean of m values in [−1, 1] is off by Δ/3 with probability at most 2 exp(−mΔ²/18).
    fn hoeffding(&self, estimates: f64, failure: f64) -> f64 {
        (18.0 * (2.0 * estimates / failure).ln() / self.gap().powi(2)).ceil()
    }

    /// A bound on |HC_f|, together with the sets of fewer than s variables.
    fn most_candidates(&self, vars: usize) -> f64 {
        let added = self.max_width.saturating_sub(self.set_size);
        let neighbours = self.gamma.saturating_mul(added).min(vars - self.set_size);
        let by_set = choose(vars, self.set_size) * choose_up_to(neighbours, added);
        by_set.min(choose_up_to(vars, self.max_width)) + choose_up_to(vars, self.set_size - 1)
    }
}

impl Accuracy {
    /// An error of at most `epsilon`, but for a chance of `delta`.
    ///
    /// # Errors
    /// Unless both lie strictly between 0 and 1.
    pub fn new(epsilon: f64, delta: f64) -> Result<Self, Error> {
        for (name, value) in [("epsilon", epsilon), ("delta", delta)] {
            require(value > 0.0 && value < 1.0, name, value, "more than 0 and less than 1")?;
        }
        Ok(Self { epsilon, delta })
    }

    /// The error allowed (ε).
    pub fn epsilon(self) -> f64 {
        self.epsilon
    }

    /// The chance of failure allowed (δ).
    pub fn delta(self) -> f64 {
        self.delta
    }

    /// Occam's bound for the disjunctions of `candidates` features, at confidence δ/3.
    pub(super) fn examples_to_eliminate(self, candidates: f64) -> f64 {
        ((candidates * LN_2 + (3.0 / self.delta).ln()) / self.epsilon).ceil()
    }
}

/// ε = 0.01 and δ = 0.05.
impl Default for Accuracy {
    fn default() -> Self {
        Self { epsilon: 0.01, delta: 0.05 }
    }
}

/// The paper's set size for a random DNF of t = n^a terms: ⌊a⌋ + 2 (Theorem 11), or 2 when
/// t ≤ n^1.5, the range that the paper leaves to the pairwise method of Jackson and Servedio.
pub fn set_size_for(vars: usize, terms: usize) -> usize {
    let vars = vars.max(2);
    if (terms as u128).pow(2) <= (vars as u128).saturating_pow(3) {
        2
    } else {
        terms.ilog(vars) as usize + 2
    }
}

/// The number of sets of `size` items out of `items`.
pub(super) fn choose(items: usize, size: usize) -> f64 {
    binomials(items).nth(size).unwrap_or(0.0)
}

/// The number of sets of at most `size` items out of `items`.
pub(super) fn choose_up_to(items: usize, size: usize) -> f64 {
    binomials(items).take(size.saturating_add(1)).sum()
}

fn binomials(items: usize) -> impl Iterator<Item = f64> {
    (0..=items).scan(1.0, move |next: &mut f64, size| {
        Some(std::mem::replace(next, *next * (items - size) as f64 / (size + 1) as f64))
    })
}

fn require(
    holds: bool,
    name: &'static str,
    value: f64,
    expected: &'static str,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::OutOfRange { name, value, expected }) }
}
