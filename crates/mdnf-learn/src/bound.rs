//! Upper bounds on a rate of errors, from a test on held-out examples.

use statrs::function::beta::inv_beta_reg;
use statrs::function::factorial::ln_binomial;

/// The chance that a reported bound is too low.
const RISK: f64 = 0.05;
/// The part of that risk that is set aside for formulas that have seen some held-out examples.
const SPARE: f64 = 0.15;

/// A test of a formula on held-out examples.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Test {
    /// All held-out examples.
    pub(crate) held: u64,
    /// Those of them that an earlier formula got wrong, and that the search then took in.
    pub(crate) taken_in: u64,
}

impl Test {
    /// The bound from `errors` in `trials`, which are held-out examples that were not taken in.
    ///
    /// The formula is a function of the training examples and of the set that was taken in. So this
    /// is a sample compression bound (Littlestone and Warmuth, 1986): a union over all such sets.
    pub(crate) fn bound(self, errors: u64, trials: u64) -> f64 {
        let log_share = match self.taken_in {
            0 => (1.0 - SPARE).ln(),
            taken => (SPARE / (taken * (taken + 1)) as f64).ln() - ln_binomial(self.held, taken),
        };
        upper_bound(errors, trials, RISK.ln() + log_share)
    }
}

/// The Clopper-Pearson bound on a rate, which is too low with probability at most e to the `log_risk`.
pub(crate) fn upper_bound(errors: u64, trials: u64, log_risk: f64) -> f64 {
    /// Past these the beta function loses accuracy, and Bernstein's bound stands in.
    const MOST_TRIALS: u64 = 1_000_000;
    const LEAST_LOG_RISK: f64 = -25.0;
    let (errors_seen, trials_seen) = (errors as f64, trials as f64);
    if errors >= trials {
        1.0
    } else if errors == 0 {
        -(log_risk / trials_seen).exp_m1()
    } else if trials <= MOST_TRIALS && log_risk > LEAST_LOG_RISK {
        inv_beta_reg(errors_seen + 1.0, trials_seen - errors_seen, -log_risk.exp_m1())
    } else {
        ((errors_seen + (-2.0 * errors_seen * log_risk).sqrt() - 2.0 * log_risk) / trials_seen)
            .min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_the_bound_so_few_errors_have_the_stated_chance() {
        for (errors, trials) in
            [(0, 300), (1, 300), (7, 20), (19, 20), (40, 100_000), (50, 2_000_000)]
        {
            let rate = upper_bound(errors, trials, RISK.ln());
            let mut chance = (1.0 - rate).powf(trials as f64);
            let mut tail = chance;
            for seen in 0..errors {
                chance *= (trials - seen) as f64 / (seen + 1) as f64 * rate / (1.0 - rate);
                tail += chance;
            }
            let least = if trials > 1_000_000 { RISK / 100.0 } else { RISK - 1e-4 };
            assert!((least..RISK + 1e-4).contains(&tail), "{errors} of {trials}: {tail}");
        }
    }

    #[test]
    fn with_many_errors_the_bound_is_the_normal_one() {
        for trials in [30_000, 140_000, 1_000_000] {
            for rate in [0.05, 0.3, 0.5, 0.9] {
                let errors = (rate * trials as f64).round() as u64;
                let deviation = (rate * (1.0 - rate) / trials as f64).sqrt();
                let z = (upper_bound(errors, trials, RISK.ln()) - rate) / deviation;
                assert!((z - 1.645).abs() < 0.1, "{errors} of {trials}: {z}");
            }
        }
    }

    #[test]
    fn the_risks_of_all_sets_that_could_be_taken_in_stay_within_the_whole() {
        let risk = |taken_in| {
            let bound = Test { held: 40, taken_in }.bound(0, 40 - taken_in);
            (1.0 - bound).powf((40 - taken_in) as f64) * ln_binomial(40, taken_in).exp()
        };
        assert!((0.9 * RISK..=RISK).contains(&(0..30).map(risk).sum::<f64>()));
    }
}
