//! Counts sets of few variables from a histogram of the rows, at a cost that ignores the degree.

use fearless_simd::dispatch;
use mdnf_core::{LINE_BITS, LINE_WORDS, Rows, ones, zeroed_words};

use super::tiling::Tiling;
use super::{MarkedRows, Run, add_counts, run_len, set_count, tails};

/// The most variables: 32 MB for each thread.
const MAX_VARS: usize = 22;
/// Lines in a pass.
const PASS_LINES: usize = 64;

pub(super) struct Histogram<'a> {
    rows: &'a MarkedRows<'a>,
    degree: usize,
}

impl<'a> Histogram<'a> {
    pub(super) fn new(rows: &'a MarkedRows, degree: usize) -> Self {
        Self { rows, degree }
    }

    /// Roughly the cycles that counting takes with AVX-512.
    pub(super) fn cycles(rows: &MarkedRows, degree: usize) -> f64 {
        let vars = rows.vars();
        if !(1..=MAX_VARS).contains(&vars) {
            return f64::INFINITY;
        }
        let (tallying, summing) = (4 * rows.marked_rows, (vars << vars) / 2);
        (1500 * (rows.inputs.lines() + 4) + tallying + summing) as f64
            + 4.0 * set_count(vars, degree)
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
        self.rows.inputs.lines().div_ceil(PASS_LINES)
    }

    fn count(&self, (): &(), passes: &mut dyn Iterator<Item = usize>, sums: &mut Vec<u64>) {
        *sums = zeroed_words(1 << self.rows.vars());
        let MarkedRows { inputs, marked, counts, backend, .. } = *self.rows;
        for first in passes.map(|pass| pass * PASS_LINES) {
            let lines = first..inputs.lines().min(first + PASS_LINES);
            let points = Rows::from_marked_lines(inputs, marked, lines, backend);
            let mut rows =
                ones(&marked.words()[first * LINE_WORDS..]).map(|row| first * LINE_BITS + row);
            for &point in &points.words()[..points.rows()] {
                sums[point as usize] +=
                    counts.and_then(|counts| Some(counts[rows.next()?])).unwrap_or(1);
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
