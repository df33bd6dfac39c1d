//! The checker against brute force, and against closed forms where brute force cannot follow.

use itertools::Itertools;
use mdnf_core::{Dnf, Term};
use mdnf_random::{Basis, Conditions, Error, Obstacle, RandomDnf, family};

fn check(formula: &Dnf, set_size: usize) -> Conditions {
    Conditions::check(formula, set_size, 0).unwrap()
}

fn mask(term: &Term) -> u64 {
    term.vars().iter().map(|var| 1 << var.index()).sum()
}

/// Υ as Lemma 4 writes it: a sum over every collection of proper subsets that covers `set`.
fn plain_upsilon(terms: &[u64], set: u64, beta: &[f64]) -> f64 {
    let proper = (0..set).filter(|subset| subset & !set == 0);
    let count = |&subset: &u64| terms.iter().filter(|&term| term & set == subset).count() as f64;
    let covers = proper.powerset().filter(|parts| parts.iter().fold(0, |all, u| all | u) == set);
    let bound = |parts: Vec<u64>| beta[parts.len() - 1] * parts.iter().map(count).product::<f64>();
    f64::from(1 << set.count_ones()) * covers.map(bound).sum::<f64>()
}

#[test]
fn every_figure_and_witness_agrees_with_brute_force() {
    for seed in 0..60 {
        let draw = |width| RandomDnf::with_width(8, 1 + seed % 4, width).unwrap().draw(seed as u64);
        let formula = Dnf::new(9, [draw(2 + seed % 3).terms(), draw(5).terms()].concat()).unwrap();
        let terms = formula.terms().iter().map(mask).collect_vec();
        let holders = |set: u64| terms.iter().filter(|&term| term & set == set).count();
        let satisfied = |x: u64| terms.iter().positions(|term| x & term == *term).collect_vec();
        let unique = |place| (0..512).filter(|&x| satisfied(x) == [place]).count() as f64 / 512.0;
        let alpha = (0..terms.len()).map(unique).fold(1.0, f64::min);
        for size in 1..=3 {
            let found = check(&formula, size);
            let beta = found.beta.iter().map(|beta| beta.exact().unwrap()).collect_vec();
            let sets = (0..512u64).filter(|set| set.count_ones() as usize == size);
            let upsilon = |set| plain_upsilon(&terms, set, &beta);
            assert_eq!(found.alpha.exact(), Some(alpha));
            assert_eq!(found.alpha.witness.map(unique), Some(alpha));
            assert_eq!(found.upsilon.exact(), sets.clone().map(upsilon).reduce(f64::max));
            assert_eq!(found.upsilon.value, upsilon(mask(&found.upsilon.witness)));
            assert_eq!(found.gamma.exact(), sets.map(holders).max());
            assert_eq!(found.gamma.value, holders(mask(&found.gamma.witness.unwrap())));
            assert_eq!(terms[found.kappa.witness.unwrap()].count_ones(), 5);
        }
    }
}

#[test]
fn large_formulas_that_decompose_are_exact() {
    let tribes = check(&family::tribes(1500, 177, 8).unwrap(), 3);
    let alpha = (255.0f64 / 256.0).powi(176) / 256.0;
    assert!((tribes.alpha.exact().unwrap() / alpha - 1.0).abs() < 1e-12);
    assert_eq!(tribes.delta().basis, Basis::Exact);

    // With a row full, inclusion-exclusion over the full rows and columns of the 8 × 9 rest.
    let choose = |n: i32, k: i32| (0..k).fold(1.0, |c, i| c * f64::from(n - i) / f64::from(i + 1));
    let signed = |(rows, columns): (i32, i32)| {
        let cells = 9 * rows + 8 * columns - rows * columns;
        (-1f64).powi(rows + columns) * choose(8, rows) * choose(9, columns) * 0.5f64.powi(cells)
    };
    let alpha = (0..=8).cartesian_product(0..=9).map(signed).sum::<f64>() / 512.0;
    let grid = check(&family::grid(81, 9).unwrap(), 2);
    assert!((grid.alpha.exact().unwrap() / alpha - 1.0).abs() < 1e-12);
}

#[test]
fn an_alpha_too_small_for_a_float_is_not_called_zero() {
    let found = check(&family::tribes(2400, 2, 1200).unwrap(), 1);
    assert_eq!((found.alpha.basis, found.obstacle), (Basis::Bounded, Some(Obstacle::Undecided)));
}

#[test]
fn a_search_for_upsilon_that_is_cut_short_still_bounds_every_set() {
    let formula = RandomDnf::with_width(300, 100, 6).unwrap().draw(1);
    let found = check(&formula, 5);
    assert_eq!((found.upsilon.basis, found.obstacle), (Basis::Bounded, Some(Obstacle::NoGap)));
    let others = RandomDnf::with_width(300, 200, 5).unwrap().draw(2);
    for set in others.terms().iter().chain([&found.upsilon.witness]) {
        assert!(found.profile(&formula, set).upsilon <= found.upsilon.high);
    }
}

#[test]
fn impossible_checks_are_refused() {
    let formula = family::grid(4, 2).unwrap();
    assert_eq!(Conditions::check(&formula, 0, 0), Err(Error::SetSize(0)));
    assert_eq!(Conditions::check(&formula, 5, 0), Err(Error::TooFewVars { needed: 5, vars: 4 }));
    let large = RandomDnf::new(100, 20_000).unwrap().draw(0);
    assert!(matches!(Conditions::check(&large, 1, 0), Err(Error::TooLargeToCheck { .. })));
}
