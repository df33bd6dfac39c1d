use std::iter::zip;

use fearless_simd::{dispatch, prelude::*, u64x8};
use mdnf_core::{Backend, BitColumn, Columns, LINE_BITS, Line, Term, cover_lines, ones};

use crate::threads;

/// Lines that are finished together, while their columns and covers are in cache.
const STRIP: usize = 16;
/// Terms whose covers are kept from the first sweep to the second. Further ones are made again.
const KEPT_COVERS: usize = 512;

/// How a list of terms covers some rows: where any does, and what each does alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// The rows that at least one term covers.
    pub once: BitColumn,
    /// The rows that at least two terms cover.
    pub twice: BitColumn,
    /// For each term: the counted rows that it covers, and those that only it covers.
    pub terms: Vec<[u64; 2]>,
}

impl Coverage {
    /// Sweeps `columns` once. The terms' totals take only the rows marked in `counted`, each as
    /// many times as `counts` says, or once.
    ///
    /// # Panics
    /// If a term has a variable that `columns` lacks, or the lengths differ.
    pub fn new(
        terms: &[Term],
        columns: &Columns,
        counted: &BitColumn,
        counts: Option<&[u64]>,
        backend: Backend,
    ) -> Self {
        assert_eq!(counted.rows(), columns.rows(), "the mask is not of these columns");
        let literals: usize = terms.iter().map(Term::width).sum();
        let threads = threads::threads_for((columns.lines() * literals) as u64);
        let job_lines = columns.lines().div_ceil(threads).max(1).next_multiple_of(STRIP);
        let (mut once, mut twice) =
            (BitColumn::zeros(columns.rows()), BitColumn::zeros(columns.rows()));
        let mut shares = vec![vec![[0; 2]; terms.len()]; threads];
        let sweep = Sweep { terms, columns, counted: counted.words().as_chunks().0, counts };
        once.edit(|once| {
            twice.edit(|twice| {
                let lines = zip(once.as_chunks_mut().0.chunks_mut(job_lines), twice.as_chunks_mut().0.chunks_mut(job_lines));
                threads::for_each(threads, zip(lines, &mut shares).enumerate(), |(job, ((once, twice), totals))| {
                    dispatch!(backend.level(), simd => sweep.run(simd, job * job_lines, once, twice, totals));
                });
            });
        });
        let total =
            |term: usize| [0, 1].map(|kind| shares.iter().map(|share| share[term][kind]).sum());
        Self { once, twice, terms: (0..terms.len()).map(total).collect() }
    }
}

struct Sweep<'a> {
    terms: &'a [Term],
    columns: &'a Columns,
    counted: &'a [Line],
    counts: Option<&'a [u64]>,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Strip([Line; STRIP]);

impl Sweep<'_> {
    #[inline(always)]
    fn run<S: Simd>(
        &self,
        simd: S,
        mut first: usize,
        once: &mut [Line],
        twice: &mut [Line],
        totals: &mut [[u64; 2]],
    ) {
        let mut covers = vec![Strip::default(); self.terms.len().min(KEPT_COVERS + 1)];
        for (once, twice) in zip(once.chunks_mut(STRIP), twice.chunks_mut(STRIP)) {
            for (index, term) in self.terms.iter().enumerate() {
                let cover = &mut covers[index.min(KEPT_COVERS)].0[..once.len()];
                cover_lines(simd, self.columns, term.vars(), first, cover);
                for ((once, twice), cover) in zip(zip(&mut *once, &mut *twice), cover) {
                    let (before, cover) =
                        (u64x8::load_array(simd, *once), u64x8::load_array(simd, *cover));
                    *twice = (u64x8::load_array(simd, *twice) | before & cover).to_array();
                    *once = (before | cover).to_array();
                }
            }
            for (index, (term, totals)) in zip(self.terms, &mut *totals).enumerate() {
                let cover = &mut covers[index.min(KEPT_COVERS)].0[..once.len()];
                if index >= KEPT_COVERS {
                    cover_lines(simd, self.columns, term.vars(), first, cover);
                }
                self.add_totals(simd, first, cover, twice, totals);
            }
            first += STRIP;
        }
    }

    #[inline(always)]
    fn add_totals<S: Simd>(
        &self,
        simd: S,
        first: usize,
        cover: &[Line],
        twice: &[Line],
        totals: &mut [u64; 2],
    ) {
        let mut sums = [u64x8::splat(simd, 0); 2];
        for (line, ((cover, twice), counted)) in
            zip(zip(cover, twice), &self.counted[first..]).enumerate()
        {
            let covered = u64x8::load_array(simd, *cover) & u64x8::load_array(simd, *counted);
            let kinds = [covered, covered & !u64x8::load_array(simd, *twice)];
            for kind in 0..2 {
                match self.counts {
                    None => sums[kind] += kinds[kind].count_ones(),
                    Some(counts) => {
                        let counts = &counts[(first + line) * LINE_BITS..];
                        totals[kind] +=
                            ones(kinds[kind].as_slice()).map(|row| counts[row]).sum::<u64>();
                    }
                }
            }
        }
        for kind in 0..2 {
            totals[kind] += sums[kind].reduce_sum();
        }
    }
}

#[cfg(test)]
mod tests {
    use mdnf_core::Var;
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn every_backend_matches_row_by_row_counting() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for (terms, rows) in [(0, 5), (3, 0), (4, 65), (9, 8193), (KEPT_COVERS + 3, 30_000)] {
            let columns = Columns::from_fn(40, rows, |_, _| rng.random());
            let counted: BitColumn = (0..rows).map(|_| rng.random::<bool>()).collect();
            let width = terms.max(2).ilog2();
            let terms =
                Vec::from_iter((0..terms).map(|_| {
                    (0..width).map(|_| Var::new(rng.random_range(0..40))).collect::<Term>()
                }));
            let covering: Vec<Vec<usize>> = (0..rows)
                .map(|row| columns.point(row))
                .map(|point| {
                    (0..terms.len()).filter(|&term| terms[term].evaluate(&point)).collect()
                })
                .collect();
            let some_counts = Vec::from_iter((0..rows).map(|_| rng.random_range(0..1 << 40)));
            for counts in [None, Some(&some_counts[..])] {
                let mut totals = vec![[0; 2]; terms.len()];
                for row in counted.ones() {
                    for &term in &covering[row] {
                        let count = counts.map_or(1, |counts| counts[row]);
                        totals[term][0] += count;
                        totals[term][1] += if covering[row].len() == 1 { count } else { 0 };
                    }
                }
                let at_least = |depth| covering.iter().map(|terms| terms.len() >= depth).collect();
                let expected = Coverage { once: at_least(1), twice: at_least(2), terms: totals };
                for backend in Backend::available() {
                    assert_eq!(
                        Coverage::new(&terms, &columns, &counted, counts, backend),
                        expected,
                        "{backend:?}"
                    );
                }
            }
        }
    }
}
