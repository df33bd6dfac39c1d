//! Where the conditions and the analysis need more care than the paper gives them.

use mdnf::random::{Basis, Obstacle, RandomDnf, family};

use crate::table::{Split, check, formula, set, signed_coefficient};

/// For S = {1, 2}: the collections {{1}, {2}} and {∅, {1}, {2}}, and the member S.
const COVERS: [u32; 2] = [0b0110, 0b0111];
const WHOLE: u32 = 0b1000;

#[test]
fn a_read_3_formula_has_gamma_3() {
    assert_eq!(check(&formula(4, "12+13+14+23+24+34"), 1).gamma.exact(), Some(3));
}

#[test]
fn a_positive_gap_is_not_enough_if_a_term_is_short() {
    let found = check(&formula(2, "1"), 2);
    assert_eq!(found.delta().exact(), Some(1.0 / 8.0));
    assert_eq!((found.gamma.witness, found.obstacle), (None, Some(Obstacle::ShortTerm(0))));
}

#[test]
fn a_formula_that_is_not_reduced_has_alpha_0() {
    for text in ["12+12", "12+123"] {
        let found = check(&formula(3, text), 1);
        assert_eq!((found.alpha.exact(), found.obstacle), (Some(0.0), Some(Obstacle::NotReduced)));
        assert_eq!(check(&formula(3, text).reduce(), 1).obstacle, None);
    }
}

#[test]
fn the_random_model_repeats_a_term_one_time_in_twenty() {
    let (model, draws) = (RandomDnf::new(16, 8).unwrap(), 100_000);
    let repeats = (0..draws).filter(|&seed| model.draw(seed).reduce().terms().len() < 8).count();
    // Five standard deviations, and the rounding of 4.9%.
    assert!((repeats as f64 / draws as f64 - 0.049).abs() < 0.004);
}

#[test]
fn bound_4_needs_terms_counted_by_position() {
    let (target, pair) = (formula(6, "13+23+456"), set("12"));
    let contribution = Split::new(&target, &pair).of_part(COVERS[0]).abs();
    let ones = Vec::from_iter(pair.vars().iter().map(|&var| (var, true)));
    let stripped = target.restrict(&ones);
    assert_eq!(check(&target, 2).profile(&target, &pair).term_counts, [1, 1, 1, 0]);
    assert_eq!(contribution, 7.0 / 64.0);
    assert_eq!(check(&stripped.reduce(), 2).beta[1].exact(), Some(1.0 / 16.0));
    assert_eq!(check(&stripped, 2).beta[1].exact(), Some(1.0 / 2.0));
}

#[test]
fn the_main_contribution_is_alpha_itself() {
    let target = formula(3, "123");
    assert_eq!(Split::new(&target, &set("12")).of_part(WHOLE), 1.0 / 8.0);
    assert_eq!(signed_coefficient(&target, &set("12")), 1.0 / 8.0);
    assert_eq!(check(&target, 2).alpha.exact(), Some(1.0 / 8.0));
}

#[test]
fn the_last_display_in_the_proof_of_lemma_4_fails() {
    let split = Split::new(&formula(4, "12+13+24"), &set("12"));
    let with_whole: f64 = COVERS.iter().map(|cover| split.of_part(cover | WHOLE)).sum();
    let without: f64 = COVERS.iter().map(|&cover| split.of_part(cover).abs()).sum();
    assert_eq!((with_whole.abs(), without), (1.0 / 16.0, 0.0));
}

#[test]
fn a_term_of_majority_has_coefficient_0() {
    assert_eq!(signed_coefficient(&family::threshold(3, 3, 2).unwrap(), &set("12")), 0.0);
}

#[test]
fn the_gap_is_positive_only_for_few_wide_terms() {
    let tribes = |terms, width| family::tribes(terms * width, terms, width).unwrap();
    let cases = [
        (tribes(5, 3), &["3.7e-2", "-2.4e-1", "-5.1e-1"][..]),
        (tribes(2, 6), &["7.7e-3", "9.2e-4", "-3.9e-3"]),
        (tribes(2, 8), &["1.9e-3", "7.9e-4", "1.2e-4"]),
        (tribes(177, 8), &["9.8e-4", "1.8e-4", "-3.7e-4"]),
        (family::grid(9, 3).unwrap(), &["2.4e-2", "-2.2e0", "-5.1e0"]),
        (family::grid(81, 9).unwrap(), &["9.3e-4", "7.8e-5", "-3.5e-4"]),
    ];
    for (target, gaps) in cases {
        for (size, expected) in (1..).zip(gaps) {
            let found = check(&target, size);
            let delta = found.delta();
            assert_eq!((delta.basis, &*format!("{:.1e}", delta.value)), (Basis::Exact, *expected));
            assert_eq!(found.obstacle, (delta.value <= 0.0).then_some(Obstacle::NoGap));
        }
    }
}
