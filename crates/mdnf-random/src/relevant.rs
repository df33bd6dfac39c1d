use mdnf_core::{Dnf, Term, Var};

/// Renumbers the variables that any of the formulas uses from zero, in the same order.
pub(crate) fn over_relevant_vars<const N: usize>(formulas: [Dnf; N]) -> [Dnf; N] {
    let used = formulas.iter().flat_map(Dnf::terms).flat_map(Term::vars);
    let relevant: Term = used.copied().collect();
    let rank = |var: &Var| relevant.vars().partition_point(|other| other < var);
    formulas.map(|formula| {
        let terms = formula.terms().iter().map(|term| Term::of(term.vars().iter().map(rank)));
        Dnf::new(relevant.width(), terms.collect()).expect("ranks are below their number")
    })
}
