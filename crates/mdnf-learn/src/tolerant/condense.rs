//! Shortens terms over columns that imply each other, such as those of a one-hot code.

use std::iter::zip;

use mdnf_core::{Backend, BitColumn, Literal, Sample, SignedDnf, Term, Var};
use mdnf_fourier::MaskedRows;

/// Puts one literal in place of several, wherever the term then covers the same rows.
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
    SignedDnf::new(sample.vars(), formula.terms().iter().map(condensed).collect())
        .expect("terms use the sample's literals")
        .reduce()
}
