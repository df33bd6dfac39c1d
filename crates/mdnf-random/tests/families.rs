//! The named families.

use mdnf_core::{Columns, Dnf};
use mdnf_random::{Error, family};

fn assert_computes(formula: &Dnf, function: impl Fn(usize) -> bool) {
    let cube = Columns::from_fn(10, 1024, |row, var| row >> var.index() & 1 == 1);
    assert_eq!(formula.evaluate_all(&cube), (0..1024).map(function).collect());
}

#[test]
fn families_compute_their_functions() {
    let full_row = |x: usize| (0..3).any(|row| x >> (3 * row) & 7 == 7);
    assert_computes(&family::tribes(10, 3, 3).unwrap(), full_row);
    assert_computes(&family::grid(10, 3).unwrap(), |x| full_row(x) || x & x >> 3 & x >> 6 & 7 != 0);
    for width in 0..=7 {
        let formula = family::threshold(10, 7, width).unwrap();
        assert_computes(&formula, |x| (x & 127).count_ones() as usize >= width);
    }
}

#[test]
fn read_k_fills_every_term_even_with_no_copy_to_spare() {
    for (vars, terms, width, reads) in [(12, 8, 3, 2), (5, 4, 5, 9), (100, 30, 4, 3), (3, 0, 2, 0)]
    {
        for seed in 0..20 {
            let formula = family::read_k(vars, terms, width, reads, seed).unwrap();
            assert_eq!((formula.terms().len(), formula.literals()), (terms, terms * width));
            assert!(formula.occurrences().iter().all(|(_, holders)| holders.len() <= reads));
        }
    }
    assert_ne!(family::read_k(12, 8, 3, 2, 0), family::read_k(12, 8, 3, 2, 1));
}

#[test]
fn impossible_sizes_are_refused() {
    assert_eq!(family::grid(8, 3), Err(Error::TooFewVars { needed: 9, vars: 8 }));
    assert!(matches!(family::threshold(9, 3, 4), Err(Error::WidthAboveVars { .. })));
    assert!(matches!(family::threshold(40, 40, 20), Err(Error::TooManyLiterals { .. })));
    assert!(matches!(family::read_k(11, 8, 3, 2, 0), Err(Error::TooFewReads { .. })));
    assert!(family::tribes(usize::MAX, usize::MAX, usize::MAX).is_err());
}
