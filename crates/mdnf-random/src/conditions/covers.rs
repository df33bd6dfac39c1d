//! (C3) for one set S. A subset U of S is a mask, whose bit i stands for the i-th variable of S.

use std::iter::zip;

use itertools::Itertools;
use mdnf_core::{Dnf, Term};

/// How the terms of a formula meet one set S.
#[derive(Clone, Debug, PartialEq)]
pub struct SetProfile {
    /// Item m is #g_U: how many terms meet S in exactly U, where bit i of m says whether U has the
    /// i-th variable of S. So S co-occurs if the last item is not 0.
    pub term_counts: Vec<usize>,
    /// Lemma 4's Υ for this set; an upper bound if some β_j is.
    pub upsilon: f64,
    /// N_S: the other variables of the terms that hold S.
    pub neighbours: Term,
}

impl SetProfile {
    pub(super) fn new(formula: &Dnf, set: &Term, beta: &[f64]) -> Self {
        let mut term_counts = vec![0; 1 << set.width()];
        for term in formula.terms() {
            let bits = zip(set.vars(), 0..).map(|(&var, i)| usize::from(term.contains(var)) << i);
            term_counts[bits.sum::<usize>()] += 1;
        }
        let holders = formula.terms().iter().filter(|term| set.is_subset(term));
        let others = holders.flat_map(Term::vars).copied().filter(|&var| !set.contains(var));
        let upsilon = upsilon(&cover_sums(&term_counts), beta);
        Self { term_counts, upsilon, neighbours: others.collect() }
    }

    /// The greatest ∏ #g_U of a cover of S by two proper subsets, which Lemma 7 bounds at j = 2.
    pub fn greatest_pair_product(&self) -> usize {
        let whole = self.term_counts.len() - 1;
        let covers = (0..whole).cartesian_product(0..whole).filter(|&(u, v)| u | v == whole);
        covers.map(|(u, v)| self.term_counts[u] * self.term_counts[v]).max().unwrap_or(0)
    }
}

/// Item j is the sum of ∏ #g_U over the covers of S by j proper subsets.
///
/// Subsets are taken or left one at a time, in 8^s steps. Inclusion-exclusion would take 6^s, but
/// it cancels, and here every summand is positive.
pub(crate) fn cover_sums(term_counts: &[usize]) -> Vec<f64> {
    let subsets = term_counts.len();
    // Row j is indexed by the union of the j subsets taken.
    let mut sums = vec![0.0; subsets * subsets];
    sums[0] = 1.0;
    let present = term_counts[..subsets - 1].iter().enumerate().filter(|&(_, &count)| count > 0);
    for (seen, (subset, &count)) in present.enumerate() {
        for taken in (0..=seen).rev() {
            for union in 0..subsets {
                sums[(taken + 1) * subsets + (union | subset)] +=
                    count as f64 * sums[taken * subsets + union];
            }
        }
    }
    sums.chunks(subsets).map(|row| row[subsets - 1]).collect()
}

/// Υ = 2^s Σ_j β_j · (item j of the [`cover_sums`]), where `beta` starts at j = 1.
pub(super) fn upsilon(cover_sums: &[f64], beta: &[f64]) -> f64 {
    cover_sums.len() as f64 * zip(&cover_sums[1..], beta).map(|(sum, beta)| sum * beta).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pair_product_takes_only_covers() {
        let term_counts = vec![99, 50, 40, 2, 3, 1, 1, 9];
        let profile = SetProfile { term_counts, upsilon: 0.0, neighbours: Term::default() };
        assert_eq!(profile.greatest_pair_product(), 50);
    }

    #[test]
    fn unit_counts_give_the_number_of_covers() {
        let covers = [1, 2, 3, 4].map(|size| cover_sums(&vec![1; 1 << size]).iter().sum::<f64>());
        assert_eq!(covers, [0.0, 2.0, 90.0, 31_826.0]);
    }
}
