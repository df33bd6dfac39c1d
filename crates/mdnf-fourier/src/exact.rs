use mdnf_core::{Dnf, Term, Var};

use crate::Error;

/// The steps that one coefficient may take: seconds at most.
const BUDGET: u64 = 1 << 24;

/// The coefficient of `set` in `formula` on uniform inputs, without a truth table.
///
/// It takes up to 2^s calls of [`Dnf::probabilities`], so it is affordable where few terms overlap
/// at a time, however many variables there are.
///
/// ```
/// use mdnf_fourier::{Dnf, Term, exact_coefficient};
///
/// let formula = Dnf::new(1000, vec![Term::of([0, 1]), Term::of([999])])?;
/// assert_eq!(exact_coefficient(&formula, &Term::of([0, 1]))?, 0.125);
/// # Ok::<(), mdnf_fourier::Error>(())
/// ```
///
/// # Errors
/// If the formula lacks one of the variables, or the work would pass 2^24 steps.
pub fn exact_coefficient(formula: &Dnf, set: &Term) -> Result<f64, Error> {
    Error::check_vars(set.vars(), formula.vars())?;
    let too_hard = Error::TooHard { terms: formula.terms().len(), degree: set.width() };
    split(formula, set.vars(), BUDGET).ok_or(too_hard)
}

fn split(formula: &Dnf, set: &[Var], budget: u64) -> Option<f64> {
    let Some((&var, rest)) = set.split_first() else {
        return Some(formula.probabilities(budget)?.one);
    };
    if formula.as_constant().is_some() || !uses_all(formula, set) {
        return Some(0.0);
    }
    let budget = budget.checked_sub(formula.literals() as u64)?;
    let [zero, one] = [false, true].map(|value| formula.restrict(&[(var, value)]));
    // A side that has lost a variable of the set costs nothing, and leaves its share to the other.
    let share = if uses_all(&zero, rest) { budget / 2 } else { budget };
    Some((split(&zero, rest, share)? - split(&one, rest, share)?) / 2.0)
}

fn uses_all(formula: &Dnf, vars: &[Var]) -> bool {
    vars.iter().all(|&var| formula.terms().iter().any(|term| term.contains(var)))
}
