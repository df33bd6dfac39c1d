//! (C3) for all sets: the greatest Υ.

use std::collections::HashSet;

use mdnf_core::{Dnf, Term, Var};

use super::Figure;
use super::covers::{cover_sums, upsilon};

/// The work allowed, in units of about a nanosecond.
const BUDGET: usize = 1 << 31;
/// The work of adding or removing a variable, beside that on its terms.
const STEP_WORK: usize = 32;
/// The most counts that are remembered.
const MEMORY: usize = 1 << 21;

/// The greatest Υ of a set of `sharing.len()` variables, where item u of `sharing` is the most
/// terms that hold a set of u variables.
pub(super) fn greatest(
    formula: &Dnf,
    beta: &[Figure<f64, Vec<usize>>],
    sharing: &[Figure<usize, Option<Term>>],
) -> Figure<f64, Term> {
    let mut search = Search::new(formula, beta, sharing.len());
    let finished = search.extend(&twins(formula, sharing.len()));
    let (low, high) = if finished {
        (search.low, search.high)
    } else {
        let most = |subset: usize| sharing.get(subset.count_ones() as usize).map_or(0, |m| m.high);
        let counts = Vec::from_iter((0..1 << sharing.len()).map(most));
        (search.low, upsilon(&cover_sums(&counts), &search.beta_high))
    };
    Figure::maximum(low, high, search.witness)
}

/// Variables that lie in the same terms, and so are interchangeable.
struct Twins {
    vars: Vec<Var>,
    holders: Vec<usize>,
}

/// The most used come first, as a search cut short does best with them.
fn twins(formula: &Dnf, set_size: usize) -> Vec<Twins> {
    let mut occurrences = formula.occurrences();
    let is_unused = |var: &Var| occurrences.binary_search_by_key(var, |used| used.0).is_err();
    let unused = Vec::from_iter(Var::all(formula.vars()).filter(is_unused).take(set_size));
    occurrences.extend(unused.into_iter().map(|var| (var, Vec::new())));
    occurrences.sort_by(|a, b| b.1.len().cmp(&a.1.len()).then_with(|| a.1.cmp(&b.1)));
    let class = |run: &[(Var, Vec<usize>)]| Twins {
        vars: run.iter().map(|twin| twin.0).collect(),
        holders: run[0].1.clone(),
    };
    occurrences.chunk_by(|a, b| a.1 == b.1).map(class).collect()
}

struct Search {
    beta_low: Vec<f64>,
    beta_high: Vec<f64>,
    set: Vec<Var>,
    /// For each term, the subset of `set` that it holds.
    subsets: Vec<usize>,
    term_counts: Vec<usize>,
    seen: HashSet<Vec<usize>>,
    budget: usize,
    low: f64,
    high: f64,
    witness: Term,
}

impl Search {
    fn new(formula: &Dnf, beta: &[Figure<f64, Vec<usize>>], size: usize) -> Self {
        let mut term_counts = vec![0; 1 << size];
        term_counts[0] = formula.terms().len();
        Self {
            beta_low: beta.iter().map(|beta| beta.low).collect(),
            beta_high: beta.iter().map(|beta| beta.high).collect(),
            set: Vec::new(),
            subsets: vec![0; formula.terms().len()],
            term_counts,
            seen: HashSet::new(),
            budget: BUDGET,
            low: 0.0,
            high: 0.0,
            witness: Term::of(0..size),
        }
    }

    /// Completes the set in every way from `classes`. Returns whether the budget sufficed.
    fn extend(&mut self, classes: &[Twins]) -> bool {
        let start = self.set.len();
        let missing = self.term_counts.len().ilog2() as usize - start;
        if missing == 0 {
            self.judge();
            return true;
        }
        for (index, Twins { vars, holders }) in classes.iter().enumerate() {
            for &var in vars.iter().take(missing) {
                self.toggle(holders, self.set.len());
                self.set.push(var);
                if self.budget == 0 || !self.extend(&classes[index + 1..]) {
                    return false;
                }
            }
            (start..self.set.len()).for_each(|bit| self.toggle(holders, bit));
            self.set.truncate(start);
        }
        true
    }

    fn toggle(&mut self, holders: &[usize], bit: usize) {
        self.budget = self.budget.saturating_sub(2 * holders.len() + STEP_WORK);
        for &place in holders {
            self.term_counts[self.subsets[place]] -= 1;
            self.subsets[place] ^= 1 << bit;
            self.term_counts[self.subsets[place]] += 1;
        }
    }

    fn judge(&mut self) {
        let subsets = self.term_counts.len();
        self.budget = self.budget.saturating_sub(4 * subsets);
        if self.seen.contains(&self.term_counts) {
            return;
        }
        if self.seen.len() * subsets < MEMORY {
            self.seen.insert(self.term_counts.clone());
        }
        self.budget = self.budget.saturating_sub(subsets.pow(3));
        let sums = cover_sums(&self.term_counts);
        self.high = self.high.max(upsilon(&sums, &self.beta_high));
        let low = upsilon(&sums, &self.beta_low);
        if low > self.low {
            (self.low, self.witness) = (low, self.set.iter().copied().collect());
        }
    }
}
