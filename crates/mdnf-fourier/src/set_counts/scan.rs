//! Counts by popcounts over the caller's own columns: no set-up, but unmarked rows cost too.

use fearless_simd::dispatch;
use mdnf_core::{BitColumn, Term};

use super::tiling::{Tiling, stretch};
use super::{MarkedRows, Run, add_counts, run_len, set_count, tails};
use crate::weighted::by_column::{self, Weights};

/// Counts in a tile, if every run were of full length.
const TILE_COUNTS: usize = 1 << 15;
/// Lines in a pass.
const PASS_LINES: usize = 256;

pub(super) struct Scan<'a> {
    rows: &'a MarkedRows<'a>,
    degree: usize,
    /// For each binary digit of the counts, the marked rows that have it.
    planes: Option<Vec<(u32, BitColumn)>>,
}

impl<'a> Scan<'a> {
    pub(super) fn new(rows: &'a MarkedRows, degree: usize) -> Self {
        let planes = rows.counts.map(|counts| {
            let plane = |digit: u32| {
                let pack = |counts: &[u64]| {
                    counts.iter().rfold(0, |word, count| word << 1 | count >> digit & 1)
                };
                let mut plane = rows.marked.clone();
                plane.edit(|words| {
                    std::iter::zip(words, counts.chunks(64))
                        .for_each(|(word, counts)| *word &= pack(counts));
                });
                (digit, plane)
            };
            rows.digits().map(plane).collect()
        });
        Self { rows, degree, planes }
    }

    /// Roughly the cycles that a scan takes with AVX-512.
    pub(super) fn cycles(rows: &MarkedRows, degree: usize) -> f64 {
        let line_visits = (rows.inputs.lines() + 5) * rows.digits().count();
        set_count(rows.vars(), degree) * line_visits as f64
    }
}

impl Tiling for Scan<'_> {
    type Tile = Vec<Term>;
    /// One number for each variable, for each tail.
    type Sums = Vec<u64>;

    fn tiles(&self) -> impl Iterator<Item = Vec<Term>> + Send {
        let vars = self.rows.vars();
        let size = (TILE_COUNTS / vars.max(1)).max(1).next_multiple_of(4);
        let mut tails = tails(vars, self.degree - 1, 1);
        std::iter::repeat_with(move || Vec::from_iter(tails.by_ref().take(size)))
            .take_while(|tile| !tile.is_empty())
    }

    fn passes(&self) -> usize {
        self.rows.inputs.lines().div_ceil(PASS_LINES)
    }

    fn count(&self, tile: &Vec<Term>, passes: &mut dyn Iterator<Item = usize>) -> Vec<u64> {
        let (inputs, vars) = (self.rows.inputs, self.rows.vars());
        let mut sums = vec![0; tile.len() * vars];
        let mut jobs = Vec::from_iter(
            std::iter::zip(tile, sums.chunks_mut(vars))
                .map(|(tail, sums)| (tail, &mut sums[..run_len(tail.vars(), vars)])),
        );
        for first in passes.map(|pass| pass * PASS_LINES) {
            let mut add = |digit, marks| {
                let lines = first..inputs.lines().min(first + PASS_LINES);
                let weights = Weights::Marked { marks, digit };
                dispatch!(self.rows.backend.level(), simd => by_column::count(simd, inputs, &weights, lines, &mut jobs));
            };
            match &self.planes {
                Some(planes) => planes.iter().for_each(|(digit, marks)| add(*digit, marks)),
                None => add(0, self.rows.marked),
            }
        }
        sums
    }

    fn report(
        &self,
        tile: &Vec<Term>,
        parts: &[Vec<u64>],
        share: usize,
        shares: usize,
        visit: &mut dyn FnMut(Run),
    ) {
        let vars = self.rows.vars();
        let mut buffer = vec![0; vars];
        for index in stretch(tile.len(), share, shares) {
            let tail = tile[index].vars();
            let counts = &mut buffer[..run_len(tail, vars)];
            counts.fill(0);
            parts.iter().for_each(|part| add_counts(counts, &part[index * vars..]));
            visit(Run { tail, first: 0, counts });
        }
    }
}
