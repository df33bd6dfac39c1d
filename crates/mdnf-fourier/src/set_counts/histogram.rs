//! Counts sets of few variables from a histogram of the rows, at a cost that ignores the degree.

use fearless_simd::dispatch;

use super::chunks::Chunks;
use super::tiling::Tiling;
use super::{MarkedRows, Run, add_counts, run_len, set_count, tails};

/// The most variables: 32 MB for each thread.
const MAX_VARS: usize = 22;
/// Lines in a chunk.
const CHUNK_LINES: usize = 64;

pub(super) struct Histogram<'a> {
    rows: &'a MarkedRows<'a>,
    degree: usize,
    chunks: Chunks<'a>,
}

impl<'a> Histogram<'a> {
    pub(super) fn new(rows: &'a MarkedRows, degree: usize) -> Self {
        Self { rows, degree, chunks: Chunks::new(rows, CHUNK_LINES) }
    }

    /// Roughly the cycles that counting takes with AVX-512.
    pub(super) fn cycles(rows: &MarkedRows, degree: usize) -> f64 {
        let vars = rows.vars();
        if !(1..=MAX_VARS).contains(&vars) {
            return f64::INFINITY;
        }
        let (tallying, summing) = (4 * rows.marked_rows, (vars << vars) / 2);
        Chunks::cycles(rows) + (tallying + summing) as f64 + 4.0 * set_count(vars, degree)
    }
}

impl Tiling for Histogram<'_> {
    type Tile = ();
    /// The count of every set, by its bit mask.
    type Sums = Vec<u64>;

    fn tiles(&self) -> impl Iterator<Item = ()> + Send {
        std::iter::once(())
    }

    fn passes(&self) -> usize {
        self.chunks.len()
    }

    fn count(&self, (): &(), passes: &mut dyn Iterator<Item = usize>) -> Vec<u64> {
        let mut sums = vec![0; 1 << self.rows.vars()];
        for chunk in passes.map(|pass| self.chunks.get(pass)) {
            for (row, &point) in chunk.rows.words()[..chunk.rows.rows()].iter().enumerate() {
                sums[point as usize] += chunk.counts.as_ref().map_or(1, |counts| counts[row]);
            }
        }
        dispatch!(self.rows.backend.level(), _ => {
            for var in 0..self.rows.vars() {
                for both in sums.chunks_exact_mut(2 << var) {
                    let (without, with) = both.split_at_mut(1 << var);
                    add_counts(without, with);
                }
            }
        });
        sums
    }

    fn report(
        &self,
        (): &(),
        parts: &[Vec<u64>],
        share: usize,
        shares: usize,
        visit: &mut dyn FnMut(Run),
    ) {
        let (vars, mut counts) = (self.rows.vars(), Vec::new());
        for tail in tails(vars, self.degree - 1, 1).skip(share).step_by(shares) {
            let mask: usize = tail.vars().iter().map(|var| 1 << var.index()).sum();
            let count = |var: usize| parts.iter().map(|part| part[mask | 1 << var]).sum::<u64>();
            counts.clear();
            counts.extend((0..run_len(tail.vars(), vars)).map(count));
            visit(Run { tail: tail.vars(), first: 0, counts: &counts });
        }
    }
}
