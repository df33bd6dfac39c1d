//! Section 3 as properties of seeded formulas, reduced or not, with terms of mixed widths.

use std::collections::BTreeMap;

use itertools::Itertools;
use mdnf::random::{Conditions, RandomDnf};
use mdnf::{Dnf, Term};

use crate::table::{Split, check, sign, signed_coefficient};

const VARS: usize = 7;

/// Calls `property` on every set of one to three variables of each formula. It returns whether the
/// case put the claim to the test, and at least a hundred must.
fn for_all(property: impl Fn(&Dnf, &Term, &Conditions) -> bool) {
    let mut tested = 0;
    for seed in 0..60 {
        let draw = |terms, width| RandomDnf::with_width(VARS, terms, width).unwrap();
        let narrow = draw(seed % 4, 1 + seed % 3).draw(seed as u64);
        let wide = draw(1 + seed % 5, 3 + seed % 2).draw(!(seed as u64));
        let formula = Dnf::new(VARS, [narrow.terms(), wide.terms()].concat()).unwrap();
        let formula = if seed < 40 { formula.reduce() } else { formula };
        for size in 1..=3 {
            let found = check(&formula, size);
            let sets = (0..VARS).combinations(size).map(Term::of);
            tested += sets.filter(|set| property(&formula, set, &found)).count();
        }
    }
    assert!(tested >= 100, "only {tested} cases");
}

fn co_occurs(formula: &Dnf, set: &Term) -> bool {
    formula.terms().iter().any(|term| set.is_subset(term))
}

#[test]
fn identity_1_contributions_add_up_to_the_coefficient() {
    for_all(|formula, set, _| {
        let split = Split::new(formula, set);
        let sum: f64 = (0..1 << VARS).map(|x| split.of_input(x)).sum();
        assert_eq!(sum * sign(set.width()) as f64, signed_coefficient(formula, set));
        sum != 0.0
    });
}

#[test]
fn lemma_2_a_superset_in_the_collection_changes_no_contribution() {
    for_all(|formula, set, _| {
        let (split, mut tested) = (Split::new(formula, set), false);
        let example: BTreeMap<u32, usize> = split.parts.iter().copied().zip(0..).collect();
        for (y, &part) in split.parts.iter().enumerate() {
            let members = Split::members(part);
            let holds_another = |&big: &usize| members.clone().any(|u| u != big && u & !big == 0);
            for superset in members.clone().filter(holds_another) {
                if let Some(&z) = example.get(&(part ^ 1 << superset)) {
                    assert_eq!(split.of_input(y), split.of_input(z), "{formula} at {set}");
                    tested |= split.of_input(y) != 0.0;
                }
            }
        }
        tested
    });
}

#[test]
fn lemma_3_only_covers_contribute() {
    for_all(|formula, set, _| {
        let split = Split::new(formula, set);
        let outside = (0..1 << VARS).filter(|&x| !split.covers(split.parts[x])).collect_vec();
        assert!(outside.iter().all(|&x| split.of_input(x) == 0.0), "{formula} at {set}");
        outside.iter().any(|&x| split.parts[x] != 0)
    });
}

#[test]
fn bound_4_holds_with_the_checkers_beta_and_term_counts() {
    for_all(|formula, set, found| {
        let (split, counts) = (Split::new(formula, set), found.profile(formula, set).term_counts);
        for &part in split.parts.iter().unique().filter(|&&part| part != 0) {
            let product: usize = Split::members(part).map(|subset| counts[subset]).product();
            let beta = found.beta[part.count_ones() as usize - 1].value;
            assert!(split.of_part(part).abs() <= (product << set.width()) as f64 * beta);
        }
        split.parts.iter().any(|&part| split.of_part(part) != 0.0)
    });
}

#[test]
fn lemma_4_a_set_in_no_term_has_a_small_coefficient() {
    for_all(|formula, set, found| {
        let (coefficient, apart) = (signed_coefficient(formula, set), !co_occurs(formula, set));
        if apart {
            assert!(coefficient.abs() <= found.profile(formula, set).upsilon, "{formula} at {set}");
            assert!(set.width() != 2 || coefficient <= 0.0, "{formula} at {set}");
        }
        apart && coefficient != 0.0
    });
}

#[test]
fn lemma_4_a_set_in_a_term_has_a_large_coefficient_and_more_than_is_claimed() {
    for_all(|formula, set, found| {
        let (alpha, upsilon) = (found.alpha.value, found.profile(formula, set).upsilon);
        let claimed = alpha / f64::from(1 << set.width()) - 2.0 * upsilon;
        if co_occurs(formula, set) {
            let coefficient = signed_coefficient(formula, set);
            assert!(coefficient.abs() >= claimed, "{formula} at {set}");
            assert!(coefficient >= alpha - upsilon, "{formula} at {set}");
        }
        co_occurs(formula, set) && set.width() > 1 && claimed > 0.0
    });
}
