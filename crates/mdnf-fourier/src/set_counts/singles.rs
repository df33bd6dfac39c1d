//! Counts single variables, by popcounts over the caller's own columns.

use std::iter::zip;
use std::ops::Range;

use fearless_simd::dispatch;
use mdnf_core::{LINE_WORDS, Var};

use super::marked::Plane;
use super::tiling::{Tiling, sum_of};
use super::{MarkedRows, Run};

/// Variables in a tile.
const TILE_VARS: usize = 1024;
/// Words in a pass: its marks stay in the first cache.
const PASS_WORDS: usize = 256 * LINE_WORDS;

pub(super) struct Singles<'a> {
    rows: &'a MarkedRows<'a>,
    planes: Vec<Plane<'a>>,
}

impl<'a> Singles<'a> {
    pub(super) fn new(rows: &'a MarkedRows) -> Self {
        Self { rows, planes: rows.planes() }
    }

    /// Roughly the cycles that counting takes with AVX-512.
    pub(super) fn cycles(rows: &MarkedRows, degree: usize) -> f64 {
        let line_visits = rows.vars() * (rows.inputs.lines() + 5) * rows.digits().count();
        if degree == 1 { 2.0 * line_visits as f64 } else { f64::INFINITY }
    }
}

impl Tiling for Singles<'_> {
    type Tile = Range<usize>;
    type Sums = Vec<u64>;

    fn tiles(&self) -> impl Iterator<Item = Range<usize>> + Send {
        let vars = self.rows.vars();
        (0..vars).step_by(TILE_VARS).map(move |first| first..vars.min(first + TILE_VARS))
    }

    fn passes(&self) -> usize {
        self.rows.marked.words().len().div_ceil(PASS_WORDS)
    }

    fn count(
        &self,
        vars: &Range<usize>,
        passes: &mut dyn Iterator<Item = usize>,
        sums: &mut Vec<u64>,
    ) {
        sums.clear();
        sums.resize(vars.len(), 0);
        dispatch!(self.rows.backend.level(), _ => for first in passes.map(|pass| pass * PASS_WORDS) {
            for (var, sum) in zip(vars.clone(), &mut *sums) {
                let column = &self.rows.inputs.column(Var::new(var))[first..];
                let column = &column[..PASS_WORDS.min(column.len())];
                for Plane { digit, marks } in &self.planes {
                    let mut ones = 0;
                    for (word, marks) in zip(column, &marks.words()[first..]) {
                        ones += u64::from((word & marks).count_ones());
                    }
                    *sum += ones << digit;
                }
            }
        });
    }

    fn report(
        &self,
        vars: &Range<usize>,
        parts: &[Vec<u64>],
        share: usize,
        _: usize,
        visit: &mut dyn FnMut(Run),
    ) {
        if share == 0 {
            let mut buffer = vec![0; vars.len()];
            let counts = sum_of(parts.iter().map(Vec::as_slice), &mut buffer);
            visit(Run { tail: &[], first: vars.start, counts });
        }
    }
}
