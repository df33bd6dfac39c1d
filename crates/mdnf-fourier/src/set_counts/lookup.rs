//! Counts all pairs of variables over a list of rows by table look-ups, which outruns popcounts.
//!
//! A *step* is six rows (four without AVX-512), and a variable's bits in them are its *code*. For
//! codes x and y, ⌊|x|/2⌋ + ⌈|y|/2⌉ − |x ∧ y|, the *deficit*, lies between 0 and half a step. So
//! one byte shuffle finds the deficits of a vector of x against two y, a nibble for each, and a
//! *round* of several steps adds up before a nibble can overflow. With AVX-512 that is 320 pairs
//! of bits an instruction, against 171 for AND, popcount and add.

use std::iter::zip;
use std::ops::Range;

use fearless_simd::prelude::*;
use mdnf_core::Rows;

use super::pair_sums::{Block, Counters, PairSums};

/// Rounds whose sum fits a byte.
const ROUNDS: usize = 17;
/// The most steps in a batch of [`ROUNDS`], on any instruction set.
const MAX_STEPS: usize = 7 * ROUNDS;
/// Vectors of x that share the tables made for two y.
const STRIP: usize = 4;

/// The tables of deficits, and room for the codes of one batch of rows.
pub(super) struct Lookup<S: Simd> {
    simd: S,
    /// For each y, the deficits in the low nibble and in the high one.
    tables: Box<[[S::u8s; 2]; 64]>,
    /// ⌈|y|/2⌉ for each y.
    ceilings: S::u8s,
    codes: Vec<[S::u8s; MAX_STEPS]>,
}

impl<S: Simd> Lookup<S> {
    const LANES: usize = S::u8s::LEN;
    /// Only AVX-512 shuffles across more than 16 bytes in one instruction.
    const WIDE: bool = Self::LANES == 64;
    const STEP_ROWS: usize = if Self::WIDE { 6 } else { 4 };
    const ROUND_STEPS: usize = 15 / (Self::STEP_ROWS / 2);

    #[inline(always)]
    pub(super) fn new(simd: S, block: &Block) -> Self {
        let zero = S::u8s::splat(simd, 0);
        let xs = S::u8s::from_fn(simd, |lane| (lane % (1 << Self::STEP_ROWS)) as u8);
        let mut tables = Box::new([[zero; 2]; 64]);
        for (y, tables) in zip(0..1u8 << Self::STEP_ROWS, tables.iter_mut()) {
            let halves = (xs.count_ones() >> 1) + y.count_ones().div_ceil(2) as u8;
            let deficits = halves - (xs & y).count_ones();
            *tables = [deficits, deficits << 4];
        }
        let codes = vec![[zero; MAX_STEPS]; block.places() / Self::LANES];
        Self { simd, tables, ceilings: (xs.count_ones() + 1) >> 1, codes }
    }

    /// Adds the `listed` rows to `sums`.
    #[inline(always)]
    pub(super) fn add(&mut self, block: &Block, rows: &Rows, listed: &[u32], sums: &mut PairSums) {
        let round_rows = Self::ROUND_STEPS * Self::STEP_ROWS;
        for batch in listed.chunks(ROUNDS * round_rows) {
            let steps = batch.len().div_ceil(round_rows) * Self::ROUND_STEPS;
            sums.reserve(block, steps * Self::STEP_ROWS / 2);
            let mut first_vector = 0;
            for words in block.words() {
                self.encode(rows, batch, steps, words.clone(), first_vector);
                first_vector += words.len() * 64 / Self::LANES;
            }
            self.add_halves(steps, sums);
            self.add_deficits(block, steps, sums);
        }
    }

    #[inline(always)]
    fn encode(
        &mut self,
        rows: &Rows,
        batch: &[u32],
        steps: usize,
        words: Range<usize>,
        first_vector: usize,
    ) {
        let (simd, parts) = (self.simd, 64 / Self::LANES);
        let codes = &mut self.codes[first_vector..][..words.len() * parts];
        let zeros = &[0; Block::SIDE / 64][..words.len()];
        let (all, width) = (&rows.words()[words.start..], rows.row_words());
        for step in 0..steps.min(MAX_STEPS) {
            let mut step_rows = [zeros; 6];
            for (bit, bits) in step_rows[..Self::STEP_ROWS].iter_mut().enumerate() {
                if let Some(&row) = batch.get(step * Self::STEP_ROWS + bit) {
                    *bits = &all[row as usize * width..][..words.len()];
                }
            }
            for (word, codes) in zip(0..words.len(), codes.chunks_exact_mut(parts)) {
                for (part, codes) in codes.iter_mut().enumerate() {
                    let mut code = S::u8s::splat(simd, 0);
                    for (bit, bits) in step_rows[..Self::STEP_ROWS].iter().enumerate() {
                        let ones =
                            S::mask8s::from_bitmask(simd, bits[word] >> (part * Self::LANES));
                        code = ones.select(code + (1 << bit), code);
                    }
                    codes[step] = code;
                }
            }
        }
    }

    #[inline(always)]
    fn add_halves(&self, steps: usize, sums: &mut PairSums) {
        for (vector, codes) in self.codes.iter().enumerate() {
            let mut halves = [S::u8s::splat(self.simd, 0); 2];
            for &code in &codes[..steps] {
                halves[0] += Self::look_up(self.tables[0][0], code);
                halves[1] += Self::look_up(self.ceilings, code);
            }
            let place = vector * Self::LANES;
            self.add_bytes(halves[0], &mut sums.floors[place / 64], place);
            self.add_bytes(halves[1], &mut sums.ceilings[place / 64], place);
        }
    }

    #[inline(always)]
    fn add_deficits(&self, block: &Block, steps: usize, sums: &mut PairSums) {
        let (x_end, ys) = (block.xs.len(), block.y_places());
        for x in (0..x_end).step_by(STRIP * Self::LANES) {
            for y in (ys.start.max(x)..ys.end).step_by(if Self::WIDE { 4 } else { 2 }) {
                match (x_end.min(y + 1) - x).div_ceil(Self::LANES) {
                    1 => self.add_strip::<1>(x, y, steps, sums),
                    2 => self.add_strip::<2>(x, y, steps, sums),
                    3 => self.add_strip::<3>(x, y, steps, sums),
                    _ => self.add_strip::<STRIP>(x, y, steps, sums),
                }
            }
        }
    }

    /// Adds the deficits of `VECTORS` vectors from `x` on, against as many y as registers allow.
    #[inline(always)]
    fn add_strip<const VECTORS: usize>(
        &self,
        x: usize,
        y: usize,
        steps: usize,
        sums: &mut PairSums,
    ) {
        let (zero, couples) = (S::u8s::splat(self.simd, 0), if Self::WIDE { 2 } else { 1 });
        let xs = &self.codes[x / Self::LANES..][..VECTORS];
        let (ys, lane) =
            (&self.codes[y / Self::LANES], (y % Self::LANES).min(Self::LANES - 2 * couples));
        // Nibbles are not masked apart here: the sums of the bytes and of the shifted bytes suffice.
        let (mut plain, mut shifted) = ([[zero; VECTORS]; 2], [[zero; VECTORS]; 2]);
        for round in 0..(steps / Self::ROUND_STEPS).min(ROUNDS) {
            let mut nibbles = [[zero; VECTORS]; 2];
            for step in 0..Self::ROUND_STEPS {
                let step = round * Self::ROUND_STEPS + step;
                // Loads are the scarce resource, so one fetches the codes of every y.
                let mut bytes = [0; 4];
                bytes[..2 * couples].copy_from_slice(&ys[step].as_slice()[lane..][..2 * couples]);
                let codes = u32::from_le_bytes(bytes) as usize;
                for (couple, nibbles) in nibbles[..couples].iter_mut().enumerate() {
                    let codes = codes >> (16 * couple);
                    let table = self.tables[codes % 64][0] | self.tables[(codes >> 8) % 64][1];
                    for vector in 0..VECTORS {
                        nibbles[vector] += Self::look_up(table, xs[vector][step]);
                    }
                }
            }
            for couple in 0..couples {
                for vector in 0..VECTORS {
                    let nibbles = nibbles[couple][vector];
                    plain[couple][vector] += nibbles;
                    shifted[couple][vector] +=
                        (nibbles.bitcast::<S::u16s>() >> 4).bitcast::<S::u8s>();
                }
            }
        }
        for vector in 0..VECTORS {
            let place = x + vector * Self::LANES;
            let counters = &mut sums.deficits_from(place / 64, y)[..2 * couples];
            for couple in 0..couples {
                let plain = plain[couple][vector];
                let strays = (plain.bitcast::<S::u16s>() >> 4) & 0x00f0;
                let high = shifted[couple][vector] - strays.bitcast::<S::u8s>();
                self.add_bytes(plain - (high << 4), &mut counters[2 * couple], place);
                self.add_bytes(high, &mut counters[2 * couple + 1], place);
            }
        }
    }

    #[inline(always)]
    fn look_up(table: S::u8s, codes: S::u8s) -> S::u8s {
        if Self::WIDE { table.swizzle_dyn(codes) } else { table.swizzle_dyn_within_blocks(codes) }
    }

    #[inline(always)]
    fn add_bytes(&self, bytes: S::u8s, counters: &mut Counters, place: usize) {
        let counters = &mut counters.0[place % 64 / Self::LANES * Self::LANES..][..Self::LANES];
        let ((low, high), (first, second)) =
            (bytes.widen(), counters.split_at_mut(Self::LANES / 2));
        (S::u16s::from_slice(self.simd, first) + low).store_slice(first);
        (S::u16s::from_slice(self.simd, second) + high).store_slice(second);
    }
}
