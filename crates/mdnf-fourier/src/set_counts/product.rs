//! Counts all pairs of a block as a matrix product, with one popcount for two lines.
//!
//! Take two rows of one variable, x = (x₁, x₂), and of another, y. Then |x ∧ y| is
//! (x₁ ∧ x₂) + (y₁ ∨ y₂) − d, where the *deficit* d is a single bit: x₁ ⊕ y₁ if x and y have the
//! same parity, and the parity of y if not. The first two summands belong to one variable each, so a
//! pair costs four instructions where AND, popcount and add take six.

use std::iter::zip;

use fearless_simd::{prelude::*, u64x4, u64x8};
use mdnf_core::{AlignedWords, Columns, LINE_BITS, LINE_WORDS, Line};

use super::block::{Block, QUAD};
use super::squeeze::{QuadLine, STRIP_QUADS, Squeeze, quad_from};
use super::ternary::first_if_equal;

/// The most lines in one product. Their deficits add up within 16 bits, and two quads of them fit
/// the first cache.
pub(super) const MAX_LINES: usize = 80;
const _: () = assert!(MAX_LINES.is_multiple_of(2) && MAX_LINES / 2 * LINE_BITS < 1 << 16);
/// Lines of quads that stay in the second cache while every y passes by.
const HELD_LINES: usize = 1536;

/// Some lines of a block's variables: the quads of x, and then those of y if they are others.
#[derive(Default)]
pub(super) struct Factors {
    /// Quad after quad. Of each two lines, the first and their parity.
    lines: AlignedWords,
    /// The lines of each quad, an even number.
    depth: usize,
    /// For each quad, the sums of x₁ ∧ x₂ and of x₁ ∨ x₂.
    halves: Vec<[[u64; QUAD]; 2]>,
}

impl Factors {
    /// Roughly the vector instructions for `cells` cells over `lines` lines.
    pub(super) fn instructions(cells: f64, lines: f64) -> f64 {
        cells * (35.0 * lines + 120.0)
    }

    /// Takes the rows of `inputs` that `squeeze` picks.
    #[inline(always)]
    pub(super) fn fill_squeezed<S: Simd>(
        &mut self,
        simd: S,
        block: &Block,
        inputs: &Columns,
        squeeze: &Squeeze,
    ) {
        self.reset(block, squeeze.lines().max(1));
        let (all, depth) = (self.lines.as_chunks_mut().0.as_chunks_mut().0, self.depth);
        let strips = all[..block.vars().div_ceil(QUAD) * depth].chunks_mut(STRIP_QUADS * depth);
        for (var, strip) in zip(block.all_vars().step_by(STRIP_QUADS * QUAD), strips) {
            squeeze.apply(simd, inputs, var, depth, strip);
            for lines in strip.chunks_exact_mut(depth) {
                let mut halves = Halves::new(simd);
                for pair in lines.as_chunks_mut::<2>().0 {
                    halves.encode(*pair, pair);
                }
                self.halves.push(halves.totals());
            }
        }
    }

    /// Takes the lines of `inputs` from `first` on, with zeros where `mask` has them.
    #[inline(always)]
    pub(super) fn fill_masked<S: Simd>(
        &mut self,
        simd: S,
        block: &Block,
        inputs: &Columns,
        first: usize,
        mask: &[Line],
    ) {
        self.reset(block, mask.len());
        let quads = self.lines.as_chunks_mut().0.as_chunks_mut().0.chunks_exact_mut(self.depth);
        for (var, lines) in zip(block.all_vars().step_by(QUAD), quads) {
            let ([a, b, c, d], mut halves) = (quad_from(inputs, var), Halves::new(simd));
            let (a, b) = (&a[first..][..mask.len()], &b[first..][..mask.len()]);
            let (c, d) = (&c[first..][..mask.len()], &d[first..][..mask.len()]);
            let pairs = lines.as_chunks_mut().0;
            for (line, pair) in zip((1..mask.len()).step_by(2), &mut *pairs) {
                halves.encode(
                    [
                        masked(simd, [a, b, c, d], mask, line - 1),
                        masked(simd, [a, b, c, d], mask, line),
                    ],
                    pair,
                );
            }
            if mask.len() % 2 == 1 {
                let last = masked(simd, [a, b, c, d], mask, mask.len() - 1);
                halves.encode([last, QuadLine::default()], &mut pairs[mask.len() / 2]);
            }
            self.halves.push(halves.totals());
        }
    }

    fn reset(&mut self, block: &Block, lines: usize) {
        let columns = block.vars().next_multiple_of(QUAD);
        self.depth = lines.next_multiple_of(2);
        if self.lines.len() < columns * self.depth * LINE_WORDS {
            // With room to spare, as the depth varies a little from one product to the next.
            self.lines =
                AlignedWords::workspace(columns * MAX_LINES.min(self.depth + self.depth / 8));
        }
        self.halves.clear();
    }

    /// The ones in each column of the quads, so first in each variable of `xs`.
    pub(super) fn ones(&self) -> impl Iterator<Item = u64> {
        self.halves.iter().flat_map(|[floors, ceilings]| zip(floors, ceilings).map(|(a, b)| a + b))
    }

    /// Shows `add` each cell of `block`: its quads of x and of y, and the counts of each y.
    #[inline(always)]
    pub(super) fn multiply<S: Simd>(
        &self,
        simd: S,
        block: &Block,
        mut add: impl FnMut(usize, usize, [u64x4<S>; QUAD]),
    ) {
        let (x_quads, y_quads) = (block.xs.len().div_ceil(QUAD), block.ys.len().div_ceil(QUAD));
        let all: &[QuadLine] = self.lines.as_chunks().0.as_chunks().0;
        let lines_of = |quad: usize| all[quad * self.depth..][..self.depth].as_chunks().0;
        let (first_y, held) = (self.halves.len() - y_quads, HELD_LINES / self.depth);
        for first_x in (0..x_quads).step_by(held) {
            for y in 0..y_quads {
                let (y_lines, ceilings) = (lines_of(first_y + y), self.halves[first_y + y][1]);
                for x in first_x..block.quads_met(y).min(first_x + held) {
                    let deficits = if x == first_y + y {
                        deficits::<S, true>(simd, y_lines, y_lines)
                    } else {
                        deficits::<S, false>(simd, lines_of(x), y_lines)
                    };
                    let mut counts = [u64x4::load_array(simd, self.halves[x][0]); QUAD];
                    for row in 0..QUAD {
                        counts[row] += u64x4::splat(simd, ceilings[row])
                            - u64x4::load_array(simd, deficits[row]);
                    }
                    add(x, y, counts);
                }
            }
        }
    }
}

#[inline(always)]
fn masked<S: Simd>(simd: S, columns: [&[Line]; QUAD], mask: &[Line], line: usize) -> QuadLine {
    let (mut quad, mask) = (QuadLine::default(), u64x8::load_array(simd, mask[line]));
    for place in 0..QUAD {
        quad[place] = (u64x8::load_array(simd, columns[place][line]) & mask).to_array();
    }
    quad
}

/// The running sums of x₁ ∧ x₂ and of x₁ ∨ x₂ for a quad.
struct Halves<S: Simd> {
    simd: S,
    sums: [[S::u64s; QUAD]; 2],
}

impl<S: Simd> Halves<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { simd, sums: [[S::u64s::splat(simd, 0); QUAD]; 2] }
    }

    /// Takes in two lines, and writes the first and their parity.
    #[inline(always)]
    fn encode(&mut self, [firsts, seconds]: [QuadLine; 2], encoded: &mut [QuadLine; 2]) {
        encoded[0] = firsts;
        for part in 0..LINE_WORDS / S::u64s::LEN {
            for place in 0..QUAD {
                let first = load(self.simd, &firsts[place], part);
                let second = load(self.simd, &seconds[place], part);
                self.sums[0][place] += (first & second).count_ones();
                self.sums[1][place] += (first | second).count_ones();
                (first ^ second)
                    .store_slice(&mut encoded[1][place][part * S::u64s::LEN..][..S::u64s::LEN]);
            }
        }
    }

    #[inline(always)]
    fn totals(self) -> [[u64; QUAD]; 2] {
        let (floors, ceilings) = (pack::<S>(self.sums[0]), pack::<S>(self.sums[1]));
        let [floors, ceilings, ..] = totals(self.simd, [floors, ceilings, floors, ceilings]);
        [floors, ceilings]
    }
}

/// For each y, its deficits against the four x. Within the `SAME` quad, only lower x are counted.
#[inline(always)]
fn deficits<S: Simd, const SAME: bool>(
    simd: S,
    xs: &[[QuadLine; 2]],
    ys: &[[QuadLine; 2]],
) -> [[u64; QUAD]; QUAD] {
    // Only AVX-512 has the registers for all sixteen sums.
    let held = if S::u64s::LEN == LINE_WORDS { QUAD } else { 1 };
    let mut packed = [S::u64s::splat(simd, 0); QUAD];
    for first_y in (0..QUAD).step_by(held) {
        let mut sums = [[S::u64s::splat(simd, 0); QUAD]; QUAD];
        for ([x_firsts, x_parities], [y_firsts, y_parities]) in zip(xs, ys) {
            for part in 0..LINE_WORDS / S::u64s::LEN {
                for y in 0..held {
                    let y_first = load(simd, &y_firsts[first_y + y], part);
                    let y_parity = load(simd, &y_parities[first_y + y], part);
                    for x in 0..if SAME { first_y + y } else { QUAD } {
                        let differs = load(simd, &x_firsts[x], part) ^ y_first;
                        let x_parity = load(simd, &x_parities[x], part);
                        sums[y][x] +=
                            first_if_equal(simd, differs, x_parity, y_parity).count_ones();
                    }
                }
            }
        }
        for y in 0..held {
            packed[first_y + y] = pack::<S>(sums[y]);
        }
    }
    totals(simd, packed)
}

/// Four vectors of sums in one, with 16 bits for each.
#[inline(always)]
fn pack<S: Simd>([a, b, c, d]: [S::u64s; QUAD]) -> S::u64s {
    a | b << 16 | c << 32 | d << 48
}

/// Sums each [`pack`]ed vector across its lanes, and unpacks it.
#[inline(always)]
fn totals<S: Simd>(simd: S, mut packed: [S::u64s; QUAD]) -> [[u64; QUAD]; QUAD] {
    // Each round halves the lanes of a sum, and lays the sums end to end.
    let mut vectors = QUAD;
    for _ in 0..S::u64s::LEN.ilog2() {
        for index in 0..vectors.div_ceil(2) {
            let (even, odd) = packed[2 * index].deinterleave(packed[(2 * index + 1) % vectors]);
            packed[index] = even + odd;
        }
        vectors = vectors.div_ceil(2);
    }
    let (mut totals, shifts) = ([[0; QUAD]; QUAD], u64x4::load_array(simd, [0, 16, 32, 48]));
    for (row, totals) in totals.iter_mut().enumerate() {
        let word = packed[row / S::u64s::LEN][row % S::u64s::LEN];
        *totals = (u64x4::splat(simd, word) >> shifts & 0xffff).to_array();
    }
    totals
}

#[inline(always)]
fn load<S: Simd>(simd: S, line: &Line, part: usize) -> S::u64s {
    S::u64s::from_slice(simd, &line[part * S::u64s::LEN..][..S::u64s::LEN])
}
