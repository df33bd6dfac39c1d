//! Algorithm A″: the variables that share a term with a good set.

use std::collections::BTreeMap;

use itertools::Itertools;
use mdnf_core::{Dnf, Term, Var};
use mdnf_hyper::Hypergraph;
use rayon::prelude::*;

use super::parameters::choose_up_to;
use super::{Accuracy, Coefficients, Error, Examples, Parameters, Step};

/// N_S for each good set S: the other variables of the terms that contain S.
pub type Neighbourhoods = BTreeMap<Term, Term>;

/// Algorithm A″, for every hyperedge of `good` at once, so that all share one stream of examples.
///
/// N_S is the union of the minimal sets N of at most γ variables for which the coefficient of S
/// in f_{N←0} is *below* the threshold in magnitude. That is Claim 6. The printed step 1(a) has
/// the test inverted, and omits both the magnitude and the minimality.
///
/// # Errors
/// If the parameters are unusable, the step is too large, or the watch function stops it.
pub fn algorithm_a_double_prime(
    examples: &mut Examples,
    good: &Hypergraph,
    parameters: &Parameters,
    accuracy: Accuracy,
) -> Result<Neighbourhoods, Error> {
    let vars = examples.vars();
    parameters.validate_for(vars)?;
    let sets = Vec::from_iter(good.edges().map(|edge| Term::from_iter(edge.iter().copied())));
    if sets.is_empty() {
        return Ok(Neighbourhoods::new());
    }
    let (size, depth) = (parameters.set_size, parameters.restriction_size(vars));
    let wanted = parameters.examples_for_restrictions(vars, accuracy);
    let counted = choose_up_to(vars, size + depth);
    examples.quote(wanted, counted)?;
    let estimates = sets.len() as f64 * choose_up_to(vars - size, depth);
    examples.spend(Coefficients::work(estimates, size + depth))?;

    let mut coefficients = Coefficients::new(vars, size, depth)?;
    examples.read(Step::Restrictions, wanted, counted, |batch| coefficients.observe(batch))?;
    let neighbourhood = |set: &Term| {
        let others = Var::all(vars).filter(|&var| !set.contains(var));
        union_of_minimal(others, depth, |zeros| {
            coefficients.estimate(set.vars(), zeros).abs() < parameters.threshold()
        })
    };
    Ok(sets.par_iter().map(|set| (set.clone(), neighbourhood(set))).collect())
}

/// N_S by its definition, for each set of `set_size` variables that is in a term of `target`:
/// the truth against which a run can be checked.
pub fn neighbourhoods_of(target: &Dnf, set_size: usize) -> Neighbourhoods {
    let mut found = Neighbourhoods::new();
    for term in target.terms() {
        for set in term.vars().iter().copied().combinations(set_size).map(Term::from_iter) {
            let others = term.vars().iter().filter(|&&var| !set.contains(var));
            let union = found.entry(set.clone()).or_default();
            *union = others.chain(union.vars()).copied().collect();
        }
    }
    found
}

/// The union of the sets of at most `depth` of `vars` that have properties (P1) and (P2): they
/// are marked, and no longer so without any one variable. The empty set counts as unmarked.
fn union_of_minimal(
    vars: impl Iterator<Item = Var> + Clone,
    depth: usize,
    is_marked: impl Fn(&[Var]) -> bool,
) -> Term {
    let mut union = Term::default();
    for zeros in (1..=depth).flat_map(|size| vars.clone().combinations(size)).map(Term::from_iter) {
        let is_needed = |&var: &Var| zeros.width() == 1 || !is_marked(zeros.without(var).vars());
        if !zeros.is_subset(&union) && is_marked(zeros.vars()) && zeros.vars().iter().all(is_needed)
        {
            union = union.vars().iter().chain(zeros.vars()).copied().collect();
        }
    }
    union
}
