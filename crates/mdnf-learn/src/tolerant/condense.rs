//! Shortens terms over columns that imply each other, such as those of a one-hot code.

use std::iter::zip;

use itertools::iproduct;
use mdnf_core::{Backend, BitColumn, Literal, Sample, SignedDnf, Term, Var};
use mdnf_fourier::MaskedRows;
use rustc_hash::FxHashMap;

/// Puts one term in place of two, and one literal in place of several, wherever the same rows are
/// then covered.
pub(crate) fn condense(formula: &SignedDnf, sample: &Sample, backend: Backend) -> SignedDnf {
    let rows = MaskedRows::all(sample.inputs(), None, backend);
    let all = !&BitColumn::zeros(sample.rows());
    let (mut cover, mut ones) = (all.clone(), vec![0; sample.vars()]);
    let implies = |cause: Literal, effect: Literal| {
        let words = |literal: Literal| {
            let flip = u64::from(literal.negated).wrapping_neg();
            sample.inputs().column(literal.var).iter().map(move |word| word ^ flip)
        };
        zip(all.words(), zip(words(cause), words(effect)))
            .all(|(row, (cause, effect))| row & cause & !effect == 0)
    };
    let mut terms = formula.terms().to_vec();
    while join_ranges(&mut terms, |term| {
        rows.cover(Literal::of_term(term), &all, &mut cover);
        cover.clone()
    }) {}
    let condensed = |term: &Term| {
        rows.cover(Literal::of_term(term), &all, &mut cover);
        let covered = rows.count(&cover, &mut ones);
        let constant =
            zip(Var::all(sample.vars()), &ones).filter(|&(_, &ones)| ones == 0 || ones == covered);
        constant.fold(term.clone(), |term, (var, &ones)| {
            let literal = Literal { var, negated: ones == 0 };
            let rest = Literal::of_term(&term).filter(|&other| !implies(literal, other));
            let shorter: Term = rest.chain([literal]).map(Literal::code).collect();
            if covered > 0 && shorter.width() < term.width() { shorter } else { term }
        })
    };
    SignedDnf::new(sample.vars(), terms.iter().map(condensed).collect())
        .expect("terms use the sample's literals")
        .reduce()
}

/// Joins terms that meet at a threshold, as `a <= x < b` and `b <= x < c` do. Says whether any did.
fn join_ranges(terms: &mut Vec<Term>, mut cover: impl FnMut(&Term) -> BitColumn) -> bool {
    // Each term is listed under its literals, with and without one more: the range's other end.
    let mut listed = FxHashMap::<(Var, Term), usize>::default();
    let mut is_joined = vec![false; terms.len()];
    let mut joined = Vec::new();
    for (place, term) in terms.iter().enumerate() {
        for (literal, &end) in iproduct!(Literal::of_term(term), term.vars()) {
            let opposite = Literal { negated: !literal.negated, ..literal }.code();
            let shared = term.without(literal.code()).without(end);
            if let Some(&other) = listed.get(&(opposite, shared.clone()))
                && !is_joined[place]
                && !is_joined[other]
            {
                let both = [term, &terms[other]].into_iter().flat_map(Literal::of_term);
                let whole: Term =
                    both.filter(|kept| kept.var != literal.var).map(Literal::code).collect();
                if whole.width() <= term.width().max(terms[other].width())
                    && cover(&whole) == &cover(term) | &cover(&terms[other])
                {
                    (is_joined[place], is_joined[other]) = (true, true);
                    joined.push(whole);
                }
            }
            listed.insert((literal.code(), shared), place);
        }
    }
    let has_joined = !joined.is_empty();
    joined.extend(
        zip(terms.drain(..), is_joined).filter(|(_, is_joined)| !is_joined).map(|(term, _)| term),
    );
    *terms = joined;
    has_joined
}

#[cfg(test)]
mod tests {
    use mdnf_core::Columns;

    use super::*;

    #[test]
    fn touching_ranges_join_and_others_stay() {
        // Variable v below 9 says that x > v. Variable 9 is another column.
        let inputs = Columns::from_fn(10, 20, |row, var| {
            if var.index() == 9 { row >= 10 } else { row % 10 > var.index() }
        });
        let range = |low: usize, high: usize| -> Term {
            let literals = [(low, false), (high, true), (9, false)];
            literals
                .map(|(var, negated)| Literal { var: Var::new(var), negated }.code())
                .into_iter()
                .collect()
        };
        let formula = |terms: &[Term]| SignedDnf::new(10, terms.to_vec()).unwrap().reduce();
        let pieces = formula(&[range(0, 2), range(2, 3), range(3, 5), range(6, 8)]);
        let sample = Sample::new(inputs.clone(), pieces.evaluate_all(&inputs)).unwrap();
        assert_eq!(
            condense(&pieces, &sample, Backend::best()),
            formula(&[range(0, 5), range(6, 8)])
        );
    }
}
