//! Scores how far the rows under a set lean to the positive side.

use std::iter::zip;

use fearless_simd::dispatch;
use mdnf_core::Backend;

/// A likelihood-ratio test on weighted counts. Under the baseline the two weights are equal.
#[derive(Clone, Copy, Debug)]
pub(super) struct Contrast {
    /// Effective rows for each unit of positive weight: Σw / Σw².
    positive_scale: f32,
    negative_scale: f32,
    /// Minus the logarithm of each label's expected share of the effective rows.
    positive_cost: f32,
    negative_cost: f32,
    positive_share: f32,
}

impl Contrast {
    /// Takes each label's total weight and total squared weight.
    pub(super) fn new(positive: [f64; 2], negative: [f64; 2]) -> Self {
        let rows = |[sum, squares]: [f64; 2]| (sum * sum / squares.max(1.0)).max(1.0);
        let (positives, negatives) = (rows(positive), rows(negative));
        Self {
            positive_scale: (positives / positive[0].max(1.0)) as f32,
            negative_scale: (negatives / negative[0].max(1.0)) as f32,
            positive_share: (positives / (positives + negatives)) as f32,
            positive_cost: -(positives / (positives + negatives)).ln() as f32,
            negative_cost: -(negatives / (positives + negatives)).ln() as f32,
        }
    }

    /// The log likelihood ratio in nats, negated if the rows lean to the negative side.
    /// The positive weight is first multiplied by `discount`.
    #[inline(always)]
    pub(super) fn score(&self, positive: u64, negative: u64, discount: f32) -> f32 {
        // Signed integers convert in one instruction.
        let hits = positive as i64 as f32 * discount * self.positive_scale;
        let misses = negative as i64 as f32 * self.negative_scale;
        let rows = (hits + misses).max(f32::MIN_POSITIVE);
        let ratio = hits * (ln(hits / rows) + self.positive_cost)
            + misses * (ln(misses / rows) + self.negative_cost);
        let lean = hits / rows - self.positive_share;
        ratio.abs().copysign(lean)
    }

    /// The [`score`](Self::score) of each extension of a set.
    pub(super) fn scores(
        &self,
        positive: &[u64],
        negative: &[u64],
        discount: f32,
        discounts: &[f32],
    ) -> Vec<f32> {
        let mut scores = vec![0.0; discounts.len()];
        dispatch!(Backend::best().level(), _ => {
            for ((score, own), (&positive, &negative)) in zip(zip(&mut scores, discounts), zip(positive, negative)) {
                *score = self.score(positive, negative, discount * own);
            }
        });
        scores
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_matches_the_systems() {
        for x in (0..2000).map(|step| 0.99_f32.powi(step)) {
            assert!((ln(x) - x.ln()).abs() < 1e-5, "{x}");
        }
    }

    #[test]
    fn with_even_weights_the_score_is_the_binomial_likelihood_ratio() {
        // 100 positive rows of weight 3, and 300 negative rows of weight 1.
        let contrast = Contrast::new([300.0, 900.0], [300.0, 300.0]);
        let ratio = |hits: f32, misses: f32| {
            hits * (hits / (hits + misses) / 0.25).ln()
                + misses * (misses / (hits + misses) / 0.75).ln()
        };
        assert!((contrast.score(3 * 20, 10, 1.0) - ratio(20.0, 10.0)).abs() < 1e-3);
        assert!((contrast.score(3 * 2, 40, 1.0) + ratio(2.0, 40.0)).abs() < 1e-3);
        assert!((contrast.score(3 * 5, 0, 1.0) - 5.0 * 4_f32.ln()).abs() < 1e-3);
        assert_eq!(contrast.score(0, 0, 1.0), 0.0);
    }
}
