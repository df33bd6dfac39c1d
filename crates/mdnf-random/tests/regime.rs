//! Lemmas 7 to 10 and Theorem 11.

use mdnf_random::{Conditions, RandomDnf, Regime};

fn regime(exponent: f64, log_vars: f64) -> Regime {
    Regime::from_logs(log_vars, exponent * log_vars).unwrap()
}

#[test]
fn the_gap_opens_only_at_astronomical_sizes() {
    let constants = [(1.0, 1.0f64), (Regime::UNIQUE_CONSTANT, 1.0), (Regime::UNIQUE_CONSTANT, 2.0)];
    for (exponent, expected) in [(1.5, [173, 185, 195]), (2.0, [374, 386, 406])] {
        for ((unique, base), expected) in constants.into_iter().zip(expected) {
            let gap =
                |log: i32| regime(exponent, log.into()).scaled_gap(unique, |j| base.powi(j as i32));
            let least = (2..1000).find(|&log| gap(log) > 0.0).unwrap();
            // The width is rounded down, which delays the gap where a log n is not whole.
            assert!((expected..=expected + 1).contains(&least), "{exponent}: 2^{least}");
        }
    }
}

#[test]
fn the_bounds_are_the_lemmas_formulas() {
    let (n, t, k) = (4096f64, 262_144f64, 18f64);
    let found = Regime::new(4096, 262_144).unwrap();
    let union = 2.0 * k - k.log2();
    let pairs = [
        (found.log_cover_product(3), t * t * k.powi(8) / n.sqrt()),
        (found.log_cover_failure(), 3.0 * (-t * k / n / 6.0).exp() + 3.0 * 0.5f64.powi(32)),
        (found.log_alpha(), 1.0 / 32.0 / t),
        (
            found.log_alpha_failure(),
            n * (-t * k / n / 3.0).exp() + t * t * (k * k / n).powf(k.log2()),
        ),
        (found.log_beta(2), k / t / t),
        (found.log_beta_failure(2), t * t * union.exp() * (union / n).powf(k.log2())),
        (found.log_gamma_failure(4), n.powi(3) * (t * (k / n).powi(3)).powi(5)),
    ];
    for (log, plain) in pairs {
        assert!((log - plain.log2()).abs() < 1e-9, "2^{log} is not {plain}");
    }
}

#[test]
fn lemma_8_as_printed_understates_its_failure() {
    let (n, t, k) = (2f64.powi(16), 2f64.powi(24), 24f64);
    let printed = t * t * (k / n).powf(k.log2());
    // Fact 4 fails if two terms share 5 > log log t variables. Such pairs are pairwise
    // independent, so by Chebyshev none occurs with probability at most 1 / their mean number.
    let choose = |n: f64, r: i32| (0..r).map(f64::from).fold(1.0, |c, i| c * (n - i) / (i + 1.0));
    let pairs = choose(t, 2) * choose(k, 5) * choose(n - k, 19) / choose(n, 24);
    let fails = 1.0 - 1.0 / pairs;
    assert!(printed < 0.05 && fails > 0.96);
    assert!(regime(1.5, 16.0).log_alpha_failure() >= fails.log2());
}

#[test]
fn lemma_9_says_nothing_of_seven_terms_until_log_n_is_35_million() {
    assert!(regime(1.5, 3.4e7).log_beta_failure(7) > 0.0);
    assert!(regime(1.5, 3.6e7).log_beta_failure(7) < 0.0);
}

#[test]
fn lemma_10_does_not_hold_yet_at_64_variables() {
    let promised = Regime::new(64, 512).unwrap();
    let formula = RandomDnf::new(64, 512).unwrap().draw(0);
    let found = Conditions::check(&formula, promised.set_size(), 0).unwrap();
    assert_eq!(promised.gamma(1.0), 3);
    assert!(matches!(found.gamma.exact(), Some(7 | 8)));
    assert!(promised.log_gamma_failure(3) > 0.0 && found.delta().high < 0.0);
}

#[test]
fn the_regime_starts_at_n_to_the_three_halves() {
    for root in 2usize..200 {
        assert_eq!(Regime::new(root.pow(2), root.pow(3)).unwrap().set_size(), 3);
        assert_eq!(Regime::new(root, root.pow(3)).unwrap().set_size(), 5);
        assert!(Regime::new(root.pow(2), root.pow(3) - 1).is_err());
    }
    assert!(Regime::new(0, 0).is_err() && Regime::new(1, 8).is_err());
}
