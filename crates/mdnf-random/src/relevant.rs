use mdnf_core::{Dnf, Literal, SignedDnf, Term, Var};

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

/// The same for signed formulas. A variable that is only ever negated also loses its sign, which
/// changes no probability under uniform inputs.
pub(crate) fn over_relevant_literals(pair: [SignedDnf; 2]) -> [SignedDnf; 2] {
    let used: Term = pair.iter().flat_map(SignedDnf::terms).flat_map(Term::vars).copied().collect();
    let relevant: Term = Literal::of_term(&used).map(|literal| literal.var).collect();
    let renamed = |Literal { var, negated }| {
        let negated = negated && used.contains(Literal { var, negated: false }.code());
        Literal { var: Var::new(relevant.vars().partition_point(|&other| other < var)), negated }
            .code()
    };
    pair.each_ref().map(|formula| {
        let terms =
            formula.terms().iter().map(|term| Literal::of_term(term).map(renamed).collect());
        SignedDnf::new(relevant.width(), terms.collect()).expect("ranks are below their number")
    })
}
