//! Scores how far the rows under a set lean to the positive side.

/// Numbers of negative and positive rows, or their weights.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Split<T> {
    pub(crate) positives: T,
    pub(crate) negatives: T,
}

/// A likelihood-ratio test on weighted counts. If no term is near, the two weights are equal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Statistic {
    /// Effective rows for each unit of weight: Σw / Σw².
    scale: Split<f32>,
    /// Minus the logarithm of each label's expected share of the effective rows.
    cost: Split<f32>,
    positive_share: f32,
}

impl Statistic {
    /// Takes each label's total weight and total squared weight.
    pub(crate) fn new(weights: Split<f64>, squares: Split<f64>) -> Self {
        let rows = |sum: f64, squares: f64| (sum * sum / squares.max(1.0)).max(1.0);
        let positives = rows(weights.positives, squares.positives);
        let negatives = rows(weights.negatives, squares.negatives);
        let cost = |rows: f64| -ln((rows / (positives + negatives)) as f32);
        Self {
            scale: Split {
                positives: (positives / weights.positives.max(1.0)) as f32,
                negatives: (negatives / weights.negatives.max(1.0)) as f32,
            },
            cost: Split { positives: cost(positives), negatives: cost(negatives) },
            positive_share: (positives / (positives + negatives)) as f32,
        }
    }

    /// The log likelihood ratio in nats, negated if the rows lean to the negative side.
    #[inline(always)]
    pub(crate) fn ratio(&self, weights: Split<f32>) -> f32 {
        let positives = weights.positives * self.scale.positives;
        let negatives = weights.negatives * self.scale.negatives;
        let rows = (positives + negatives).max(f32::MIN_POSITIVE);
        let ratio = positives * (ln(positives / rows) + self.cost.positives)
            + negatives * (ln(negatives / rows) + self.cost.negatives);
        ratio.abs().copysign(positives / rows - self.positive_share)
    }

    /// The information that the positive rows of a set gain over a set that holds it, in nats: the
    /// gain of FOIL (Quinlan, 1990). Unlike the ratio, it leads on to sets with no negative rows.
    #[inline(always)]
    pub(crate) fn information(&self, weights: Split<f32>, wider: Split<f32>) -> f32 {
        weights.positives
            * self.scale.positives
            * (self.log_precision(weights) - self.log_precision(wider))
    }

    #[inline(always)]
    fn log_precision(&self, weights: Split<f32>) -> f32 {
        let positives = weights.positives * self.scale.positives;
        ln(positives
            / (positives + weights.negatives * self.scale.negatives).max(f32::MIN_POSITIVE))
    }
}

/// An integer below 2^52 as a float. Unlike a cast, this vectorises without AVX-512.
#[inline(always)]
pub(crate) fn float(count: u64) -> f32 {
    const SHIFT: f64 = (1_u64 << 52) as f64;
    (f64::from_bits(count | SHIFT.to_bits()) - SHIFT) as f32
}

/// The natural logarithm to about seven digits; finite at 0. It vectorises, and it rounds alike on
/// every machine, which the system's logarithm does not promise.
#[inline(always)]
fn ln(x: f32) -> f32 {
    let exponent = (x.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((x.to_bits() as i32 - (exponent << 23)) as u32);
    let odd = (mantissa - 1.0) / (mantissa + 1.0);
    let even = odd * odd;
    exponent as f32 * std::f32::consts::LN_2
        + odd * (2.0 + even * (2.0 / 3.0 + even * (2.0 / 5.0 + even * (2.0 / 7.0))))
}
