use mdnf_core::{Dnf, Literal, SignedDnf, Term};
use rand::Rng;

use crate::stream::Stream;

/// `formula` with each occurrence of a variable negated with probability one half.
///
/// The seed may be the one that drew the formula: the signs are independent of it.
pub fn with_random_signs(formula: &Dnf, seed: u64) -> SignedDnf {
    let mut rng = Stream::Signs.generator(seed);
    let mut sign = |var| Literal { var, negated: rng.next_u64() >> 63 == 1 }.code();
    let signed = |term: &Term| term.vars().iter().copied().map(&mut sign).collect();
    SignedDnf::new(formula.vars(), formula.terms().iter().map(signed).collect())
        .expect("the variables are the formula's own")
}

#[cfg(test)]
mod tests {
    use mdnf_core::Oracle;

    use super::*;
    use crate::{ExampleOracle, RandomDnf};

    #[test]
    fn signs_are_fair_and_keep_the_variables() {
        let plain = RandomDnf::with_width(50, 1000, 10).unwrap().draw(1);
        let signed = with_random_signs(&plain, 1);
        let unsigned = |term| Term::from_iter(Literal::of_term(term).map(|literal| literal.var));
        assert!(signed.terms().iter().map(unsigned).eq(plain.terms().iter().cloned()));
        let literals = signed.terms().iter().flat_map(Literal::of_term);
        // Five deviations of 10,000 fair tosses.
        assert!(literals.filter(|literal| literal.negated).count().abs_diff(5000) < 250);
    }

    #[test]
    fn signs_change_the_labels_of_a_seed_but_not_its_inputs() {
        let plain = RandomDnf::new(20, 8).unwrap().draw(1);
        let signed = with_random_signs(&plain, 1);
        let sample = ExampleOracle::new(signed.clone(), 2).draw(700);
        assert_eq!(sample.inputs(), ExampleOracle::new(plain, 2).draw(700).inputs());
        let expected = (0..700).map(|row| signed.evaluate(&sample.inputs().point(row)));
        assert!(sample.labels().iter().eq(expected));
    }
}
