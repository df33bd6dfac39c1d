//! The counts of one block's pairs over the rows that a mask keeps.

use std::iter::zip;

use fearless_simd::{prelude::*, u64x4};
use mdnf_core::{AlignedWords, Columns, LINE_BITS, LINE_WORDS, Line, ones};

use super::block::{Block, QUAD};
use super::product::{Factors, MAX_LINES};
use super::squeeze::Squeeze;

const CELL_WORDS: usize = QUAD * QUAD;

/// Several tables of counts for the same pairs.
#[derive(Default)]
pub(super) struct PairSums {
    /// Table after table, with a run for each y that is a whole number of quads long.
    counts: AlignedWords,
    /// A bit for each table that has been added to. The others hold stale counts.
    written: u64,
    /// The count of each x alone, over all that was added.
    pub(super) singles: Vec<u64>,
}

/// The room that adding needs.
#[derive(Default)]
pub(super) struct Workspace {
    squeeze: Squeeze,
    factors: Factors,
}

/// Rows to add: those where `mask`, which starts at line `first` of `inputs`, is 1.
pub(super) struct Addend<'a> {
    pub(super) inputs: &'a Columns,
    pub(super) first: usize,
    pub(super) mask: &'a [Line],
    /// Each row counts 2 to this power.
    pub(super) digit: u32,
    /// A bit for each table that takes them.
    pub(super) tables: u64,
}

impl PairSums {
    /// Roughly the vector instructions of [`add`](Self::add), for a mask that keeps a share `kept`
    /// of `lines` lines: with the rows masked where they stand, and with them squeezed together.
    pub(super) fn instructions(block: &Block, lines: f64, kept: f64) -> [f64; 2] {
        let (vars, cells) = (block.vars() as f64, block.cells() as f64);
        let product = |lines: f64| 6.0 * vars * (lines + 2.0) + Factors::instructions(cells, lines);
        [product(lines), lines * Squeeze::instructions(vars) + product(lines * kept + 1.0)]
    }

    /// Makes these `tables` tables of zeros.
    pub(super) fn reset(&mut self, block: &Block, tables: usize) {
        let len = block.cells() * tables * CELL_WORDS;
        if self.counts.len() < len {
            self.counts = AlignedWords::workspace(len / LINE_WORDS);
        }
        self.written = 0;
        self.singles.clear();
        self.singles.resize(block.xs.len(), 0);
    }

    #[inline(always)]
    pub(super) fn add<S: Simd>(
        &mut self,
        simd: S,
        block: &Block,
        rows: &Addend,
        room: &mut Workspace,
    ) {
        let (mut kept, lines) = (0, rows.mask.len());
        for word in rows.mask.as_flattened() {
            kept += u64::from(word.count_ones());
        }
        let [masked, squeezed] =
            Self::instructions(block, lines as f64, kept as f64 / (lines * LINE_BITS) as f64);
        let mut done = if kept == 0 { lines } else { 0 };
        while done < lines {
            let (first, mask) = (rows.first + done, &rows.mask[done..]);
            done += if masked <= squeezed {
                room.take_masked(simd, block, rows.inputs, first, mask)
            } else {
                room.take_squeezed(simd, block, rows.inputs, first, mask)
            };
            self.add_product(simd, block, rows, &room.factors);
        }
    }

    /// The counts of `y` with each x in `table`, unless no row was added to it.
    #[inline(always)]
    pub(super) fn run(&self, block: &Block, table: usize, y: usize) -> Option<&[u64]> {
        let (quad, row) = ((y - block.ys.start) / QUAD, y % QUAD);
        let start =
            (table * block.cells() + block.cells_before(quad)) * QUAD + row * block.quads_met(quad);
        (self.written >> table & 1 == 1).then(|| &self.counts[start * QUAD..][..block.run_len(y)])
    }

    #[inline(always)]
    fn add_product<S: Simd>(
        &mut self,
        simd: S,
        block: &Block,
        &Addend { digit, tables, .. }: &Addend,
        factors: &Factors,
    ) {
        for (single, ones) in zip(&mut self.singles, factors.ones()) {
            *single += ones << digit;
        }
        let (totals, cells, written) =
            (self.counts.as_chunks_mut::<QUAD>().0, block.cells(), self.written);
        factors.multiply(
            simd,
            block,
            #[inline(always)]
            |x, y, counts| {
                for table in ones(&[tables]) {
                    let first = (table * cells + block.cells_before(y)) * QUAD + x;
                    for (row, counts) in counts.into_iter().enumerate() {
                        let total = &mut totals[first + row * block.quads_met(y)];
                        let before = if written >> table & 1 == 1 { *total } else { [0; QUAD] };
                        *total = (u64x4::load_array(simd, before) + (counts << digit)).to_array();
                    }
                }
            },
        );
        self.written |= tables;
    }
}

impl Workspace {
    /// Fills the factors from the first lines of `mask`, and says how many it took.
    #[inline(always)]
    fn take_masked<S: Simd>(
        &mut self,
        simd: S,
        block: &Block,
        inputs: &Columns,
        first: usize,
        mask: &[Line],
    ) -> usize {
        let even_share = mask.len().div_ceil(mask.len().div_ceil(MAX_LINES)).next_multiple_of(2);
        let mask = &mask[..even_share.min(mask.len())];
        self.factors.fill_masked(simd, block, inputs, first, mask);
        mask.len()
    }

    /// As [`take_masked`](Self::take_masked).
    #[inline(always)]
    fn take_squeezed<S: Simd>(
        &mut self,
        simd: S,
        block: &Block,
        inputs: &Columns,
        first: usize,
        mask: &[Line],
    ) -> usize {
        let (squeeze, mut taken) = (&mut self.squeeze, 0);
        squeeze.clear();
        while taken < mask.len() && squeeze.lines() < MAX_LINES {
            squeeze.push(simd, first + taken, mask[taken]);
            taken += 1;
        }
        self.factors.fill_squeezed(simd, block, inputs, squeeze);
        taken
    }
}
