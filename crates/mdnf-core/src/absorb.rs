use crate::{Term, Var};

/// Sorts `terms`, and drops each that repeats or contains another.
pub(crate) fn absorb(mut terms: Vec<Term>) -> Vec<Term> {
    terms.sort_unstable();
    terms.dedup();
    // Distinct terms of one width cannot absorb each other.
    if terms.first().map(Term::width) == terms.last().map(Term::width) {
        return terms;
    }
    let mut kept: Vec<Term> = Vec::new();
    // Where each width's run ends in `kept`. A run is sorted, so it can be searched as a trie.
    let mut run_ends = vec![0];
    for same_width in terms.chunk_by(|a, b| a.width() == b.width()) {
        for term in same_width {
            let mut runs = run_ends.windows(2).map(|ends| &kept[ends[0]..ends[1]]);
            if !runs.any(|run| holds_subset(run, term.vars())) {
                kept.push(term.clone());
            }
        }
        run_ends.push(kept.len());
    }
    kept
}

/// Whether one of `run`, which is sorted and of one width, lies within `vars`.
fn holds_subset(run: &[Term], vars: &[Var]) -> bool {
    let Some(width) = run.first().map(Term::width) else { return false };
    // Terms that agree on their first `depth` variables, and the variables left to match the rest.
    let mut pending = vec![(run, 0, vars)];
    while let Some((mut terms, depth, vars)) = pending.pop() {
        if depth == width {
            return true;
        }
        let spare = vars.len() - (width - depth);
        for (place, &var) in vars[..=spare].iter().enumerate() {
            terms = &terms[terms.partition_point(|term| term.vars()[depth] < var)..];
            let matching = terms.partition_point(|term| term.vars()[depth] == var);
            if matching > 0 {
                pending.push((&terms[..matching], depth + 1, &vars[place + 1..]));
            }
        }
    }
    false
}
