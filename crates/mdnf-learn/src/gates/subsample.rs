//! One block of weighted rows that stands for the pool, so that a move can be proposed and refused cheaply.
//!
//! Its first half is negative rows and its second positive ones. Each half holds the rows that the circuit
//! gets wrong, those that refuted recent moves, and a random sample of the others.

use std::collections::VecDeque;
use std::iter::zip;

use fearless_simd::{dispatch, i16x32, i32x16, prelude::*, u64x8};
use mdnf_core::{Backend, BitColumn, Columns, LINE_BITS, Rows, ones};
use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::config::CONFIG;
use super::pool::Pool;
use super::values::{BLOCK_LINES, BLOCK_ROWS, Block};

pub(super) const HALF_LINES: usize = BLOCK_LINES / 2;
pub(super) const HALF_ROWS: usize = BLOCK_ROWS / 2;
/// Rows that share a weight.
const LANE_ROWS: usize = 16;
/// The rest of a half pads lanes, so that rows of unlike weights do not share one.
const MOST_ROWS: usize = HALF_ROWS - 6 * LANE_ROWS;

pub(super) struct Subsample {
    pub(super) rows: Rows,
    pub(super) columns: Columns,
    /// The rows that are no padding.
    pub(super) present: Block,
    /// In steps of each label's `unit`.
    weights: Weights,
    units: [f32; 2],
    /// By label: the pool's rows, and their weight.
    members: [(Vec<u32>, f64); 2],
    /// By label, oldest first.
    refuting: [VecDeque<u32>; 2],
    is_refuting: BitColumn,
    backend: Backend,
}

#[repr(align(64))]
struct Weights([[i16; LINE_BITS / LANE_ROWS]; BLOCK_LINES]);

impl Subsample {
    /// Of the first `blocks` of `pool`. It holds no rows until they are [drawn](Self::draw).
    pub(super) fn new(pool: &Pool, blocks: usize) -> Self {
        let members = [false, true].map(|label| {
            let rows = (0..blocks * BLOCK_ROWS)
                .filter(|&row| pool.labels.get(row) == label && pool.weights[row] > 0.0);
            let rows = Vec::from_iter(rows.map(|row| row as u32));
            let weight = rows.iter().map(|&row| f64::from(pool.weights[row as usize])).sum();
            (rows, weight)
        });
        Self {
            rows: Rows::zeros(0, 0),
            columns: Columns::default(),
            present: Block::default(),
            weights: Weights(Default::default()),
            units: [1.0; 2],
            members,
            refuting: Default::default(),
            is_refuting: BitColumn::zeros(blocks * BLOCK_ROWS),
            backend: pool.backend,
        }
    }

    /// Notes that `row` of the pool spoke against a move.
    pub(super) fn note_refutation(&mut self, pool: &Pool, row: usize) {
        if !self.is_refuting.get(row) {
            let queue = &mut self.refuting[usize::from(pool.labels.get(row))];
            self.is_refuting.set(row, true);
            queue.push_back(row as u32);
            if queue.len() > CONFIG.refuting_rows {
                self.is_refuting.set(queue.pop_front().expect("it is full") as usize, false);
            }
        }
    }

    /// Draws the rows anew, for a circuit that has `output` on the pool.
    pub(super) fn draw(&mut self, pool: &Pool, output: &[u64], rng: &mut Xoshiro256PlusPlus) {
        let mut listed = vec![u32::MAX; BLOCK_ROWS];
        self.present = Block::default();
        for label in 0..2 {
            let strata = self.strata(pool, output, label, rng);
            let mut spare = HALF_ROWS - strata.iter().map(|stratum| stratum.0.len()).sum::<usize>();
            let (mut lanes, mut next, mut last) = ([[0.0; 2]; HALF_ROWS / LANE_ROWS], 0_usize, 0.0);
            for (mut rows, weight) in strata {
                let own = |row: &u32| f64::from(pool.weights[*row as usize]);
                rows.sort_by_key(|&row| pool.weights[row as usize].to_bits());
                let factor = weight / rows.iter().map(own).sum::<f64>();
                for row in rows {
                    let (weight, padding) = (factor * own(&row), next.wrapping_neg() % LANE_ROWS);
                    if !(last..1.5 * last).contains(&weight) && padding <= spare {
                        (next, spare, last) = (next + padding, spare - padding, weight);
                    }
                    let (lane, place) = (&mut lanes[next / LANE_ROWS], label * HALF_ROWS + next);
                    *lane = [lane[0] + weight, lane[1] + 1.0];
                    self.present.as_flattened_mut()[place / 64] |= 1 << (place % 64);
                    (listed[place], next) = (row, next + 1);
                }
            }
            let means = lanes.map(|[weight, rows]| weight / f64::max(rows, 1.0));
            let unit = means.into_iter().fold(f64::EPSILON, f64::max) / f64::from(i16::MAX);
            self.units[label] = unit as f32;
            let steps = self.weights.0[label * HALF_LINES..].as_flattened_mut();
            zip(steps, means).for_each(|(steps, mean)| *steps = (mean / unit).ceil() as i16);
        }
        self.rows = pool.rows.select(&listed);
        self.columns = self.rows.to_columns(self.backend);
    }

    /// Some rows of each stratum, and the weight that they stand for.
    fn strata(
        &self,
        pool: &Pool,
        output: &[u64],
        label: usize,
        rng: &mut Xoshiro256PlusPlus,
    ) -> [(Vec<u32>, f64); 3] {
        let (members, total) = &self.members[label];
        let weight =
            |rows: &[u32]| rows.iter().map(|&row| f64::from(pool.weights[row as usize])).sum();
        let is_right =
            |&&row: &&u32| (output[row as usize / 64] >> (row % 64) & 1) as usize == label;
        let other = (label as u64).wrapping_sub(1);
        let wrong = zip(output, pool.labels.words())
            .map(|(output, labels)| (output ^ labels) & (labels ^ other));
        let wrong = Vec::from_iter(wrong);
        let mut wrong = Vec::from_iter(
            ones(&wrong).filter(|&row| pool.weights[row] > 0.0).map(|row| row as u32),
        );
        let wrong_weight: f64 = weight(&wrong);
        let room = CONFIG.wrong_rows.max(MOST_ROWS.saturating_sub(members.len() - wrong.len()));
        let start = rng.random_range(0..wrong.len().max(1));
        wrong.rotate_left(start);
        wrong.truncate(room);

        let refuting = self.refuting[label].iter().rev().filter(is_right);
        let refuting = Vec::from_iter(refuting.take(MOST_ROWS - wrong.len()).copied());
        let (before, after) = members.split_at(rng.random_range(0..=members.len()));
        let others = after.iter().chain(before).filter(is_right);
        let others = others.filter(|&&row| !self.is_refuting.get(row as usize));
        let others = others.take(MOST_ROWS - wrong.len() - refuting.len()).copied().collect();
        let refuting_weight: f64 = weight(&refuting);
        [
            (wrong, wrong_weight),
            (refuting, refuting_weight),
            (others, total - wrong_weight - refuting_weight),
        ]
    }

    /// The weight of the rows of `label` that are in `mask`, and in `column` XOR `flip`.
    #[inline(always)]
    pub(super) fn weigh<S: Simd>(
        &self,
        simd: S,
        label: usize,
        mask: &Block,
        column: &Block,
        flip: u64,
    ) -> f32 {
        let (mask, column) =
            (&mask.as_chunks::<HALF_LINES>().0[label], &column.as_chunks::<HALF_LINES>().0[label]);
        let mut sum = i32x16::splat(simd, 0);
        for line in 0..HALF_LINES {
            let bits = u64x8::load_array(simd, mask[line])
                & (u64x8::load_array(simd, column[line]) ^ flip);
            let weights = i16x32::load_array(simd, self.weights.0[label * HALF_LINES + line]);
            sum += bits.bitcast::<i16x32<S>>().count_ones().pairwise_dot_product(weights);
        }
        sum.reduce_sum() as f32 * self.units[label]
    }

    /// By label, the weight of the rows in `column`.
    pub(super) fn weigh_all(&self, column: &Block) -> [f64; 2] {
        dispatch!(self.backend.level(), simd => [
            self.weigh(simd, 0, &self.present, column, 0),
            self.weigh(simd, 1, &self.present, column, 0),
        ])
        .map(f64::from)
    }
}
