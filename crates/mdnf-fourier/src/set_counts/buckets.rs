//! Counts sets of two or more variables as pairs within buckets of the marked rows.
//!
//! A set is its two lowest variables, its third, and the rest. The rows where the rest are 1 are
//! bucketed by a group of neighbouring thirds. Pairs are counted once in each bucket, and a third's
//! counts are the sum over the buckets where it is 1. So one pass serves the whole group.

use std::iter::zip;
use std::ops::Range;

use fearless_simd::dispatch;
use mdnf_core::{Term, Var};

use super::chunks::{Chunk, Chunks};
use super::lookup::Lookup;
use super::pair_sums::{Block, PairSums};
use super::tiling::Tiling;
use super::{MarkedRows, Run, run_len, set_count, tails};

/// The most thirds in a group.
const MAX_GROUP: usize = 4;
/// Lines in a chunk for each bucket: enough to fill several batches of look-ups.
const BUCKET_LINES: usize = 16;

pub(super) struct Buckets<'a> {
    rows: &'a MarkedRows<'a>,
    degree: usize,
    group: usize,
    digits: Vec<u32>,
    chunks: Chunks<'a>,
}

pub(super) struct Tile {
    block: Block,
    /// Within one word. Empty for pairs, which have a single bucket.
    thirds: Range<usize>,
    rest: Term,
}

impl<'a> Buckets<'a> {
    pub(super) fn new(rows: &'a MarkedRows, degree: usize, threads: usize) -> Self {
        let (group, digits) = (Self::plan(rows, degree).0, Vec::from_iter(rows.digits()));
        let mut chunks = Chunks::new(rows, BUCKET_LINES << group);
        if degree > 2 || rows.vars() > Block::SIDE || digits.len() > 1 {
            chunks.hold(threads);
        }
        Self { rows, degree, group, digits, chunks }
    }

    /// Roughly the cycles that counting takes with AVX-512, on uniform inputs.
    pub(super) fn cycles(rows: &MarkedRows, degree: usize) -> f64 {
        if degree < 2 { f64::INFINITY } else { Self::plan(rows, degree).1 + Chunks::cycles(rows) }
    }

    /// The best size of group, and its cycles.
    fn plan(rows: &MarkedRows, degree: usize) -> (usize, f64) {
        let [sets, runs, tails] = [0, 1, 2].map(|less| set_count(rows.vars(), degree - less));
        let (digits, marked) = (rows.digits().count() as f64, rows.marked_rows as f64);
        let per_row = sets / 850.0 + runs / 9.0;
        let per_bucket = sets / 2.0 + runs * 40.0 + tails * 2000.0;
        if degree == 2 {
            return (0, digits * (marked * per_row + per_bucket));
        }
        let kept = marked * 0.5f64.powi(degree as i32 - 3);
        let plans = (1..=MAX_GROUP).map(|group| {
            let buckets = f64::from((1 << group) - 1);
            let counting = kept * buckets / (buckets + 1.0) * per_row + buckets * per_bucket;
            (group, digits * (counting + 3.0 * marked * tails) / group as f64)
        });
        plans.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a size of group")
    }
}

impl Tiling for Buckets<'_> {
    type Tile = Tile;
    /// For each setting of the thirds but all zeros.
    type Sums = Vec<PairSums>;

    fn tiles(&self) -> impl Iterator<Item = Tile> + Send {
        let (vars, group) = (self.rows.vars(), self.group);
        tails(vars, self.degree.saturating_sub(3), self.degree.min(3)).flat_map(move |rest| {
            // Largest first, so that threads finish together.
            let mut end = run_len(rest.vars(), vars);
            let groups = std::iter::from_fn(move || {
                let last = end.checked_sub(1).filter(|&last| last >= group.clamp(1, 2))?;
                let thirds = end.saturating_sub(group).max(last / 64 * 64)..end;
                end = if group == 0 { 0 } else { thirds.start };
                Some(thirds)
            });
            groups.flat_map(move |thirds| {
                let rest = rest.clone();
                Block::covering(thirds.end - group.min(1)).map(move |block| Tile {
                    block,
                    thirds: thirds.clone(),
                    rest: rest.clone(),
                })
            })
        })
    }

    fn passes(&self) -> usize {
        self.digits.len() * self.chunks.len()
    }

    fn count(&self, tile: &Tile, passes: &mut dyn Iterator<Item = usize>) -> Vec<PairSums> {
        let (block, buckets) = (&tile.block, ((1 << tile.thirds.len()) - 1).max(1));
        let mut sums = Vec::from_iter((0..buckets).map(|_| PairSums::new(block)));
        let mut lists = Lists::default();
        dispatch!(self.rows.backend.level(), simd => {
            let mut lookup = Lookup::new(simd, block);
            for pass in passes {
                let digit = self.digits[pass / self.chunks.len()];
                let chunk = self.chunks.get(pass % self.chunks.len());
                lists.fill(&chunk, tile, digit);
                for (bucket, sums) in sums.iter_mut().enumerate() {
                    sums.set_digit(block, digit);
                    lookup.add(block, &chunk.rows, lists.bucket(tile, bucket), sums);
                }
            }
        });
        sums
    }

    fn report(
        &self,
        tile: &Tile,
        parts: &[Vec<PairSums>],
        share: usize,
        shares: usize,
        visit: &mut dyn FnMut(Run),
    ) {
        let Tile { block, thirds, rest } = tile;
        let mut buffer = vec![0; block.xs.len().next_multiple_of(64)];
        let mut tail = vec![Var::new(0); self.degree - 1 - rest.width()];
        tail.extend(rest.vars());
        let ys = block.ys.start.max(1)..block.ys.end;
        dispatch!(self.rows.backend.level(), _ => {
            for y in ys.skip(share).step_by(shares) {
                tail[0] = Var::new(y);
                for bit in 0..thirds.len().max(1) {
                    let len = block.run_len(y);
                    if len == 0 || thirds.start + bit <= y {
                        continue;
                    }
                    if let Some(third) = tail.get_mut(1) {
                        *third = Var::new(thirds.start + bit);
                    }
                    let run = &mut buffer[..len.next_multiple_of(64)];
                    run.fill(0);
                    for part in parts {
                        for (setting, sums) in zip(1usize.., part) {
                            if setting >> bit & 1 == 1 {
                                sums.add_run(block, y, run);
                            }
                        }
                    }
                    visit(Run { tail: &tail, first: block.xs.start, counts: &run[..len] });
                }
            }
        });
    }
}

/// The rows of a chunk that are in each bucket.
#[derive(Default)]
struct Lists {
    kept: Vec<u32>,
    /// Each setting of the thirds has a stretch with room for every row.
    sorted: Vec<u32>,
    spans: [Range<usize>; 1 << MAX_GROUP],
}

impl Lists {
    fn fill(&mut self, chunk: &Chunk, tile: &Tile, digit: u32) {
        let (words, width) = (chunk.rows.words(), chunk.rows.row_words());
        let bits_from = |row: u32, var: usize| words[row as usize * width + var / 64] >> (var % 64);
        self.kept.clear();
        self.kept.extend(0..chunk.rows.rows() as u32);
        if let Some(counts) = &chunk.counts {
            keep(&mut self.kept, |row| counts[row as usize] >> digit);
        }
        for var in tile.rest.vars() {
            keep(&mut self.kept, |row| bits_from(row, var.index()));
        }
        if tile.thirds.is_empty() {
            return;
        }
        // An odd number of cache lines, so that the stretches do not fight for the same cache sets.
        let (room, settings) = (16 * (self.kept.len().div_ceil(16) | 1), 1 << tile.thirds.len());
        self.sorted.resize(self.sorted.len().max(room * settings), 0);
        let mut ends: [usize; 1 << MAX_GROUP] = std::array::from_fn(|setting| setting * room);
        let (sorted, first) = (&mut self.sorted[..], tile.thirds.start);
        for &row in &self.kept {
            let end =
                &mut ends[(bits_from(row, first) as usize & (settings - 1)) % (1 << MAX_GROUP)];
            sorted[*end] = row;
            *end += 1;
        }
        self.spans = std::array::from_fn(|setting| setting * room..ends[setting]);
    }

    fn bucket(&self, tile: &Tile, bucket: usize) -> &[u32] {
        if tile.thirds.is_empty() {
            &self.kept
        } else {
            &self.sorted[self.spans[bucket + 1].clone()]
        }
    }
}

/// Keeps the rows whose `bits` are odd. Unlike `retain`, it has no branch to mispredict.
fn keep(rows: &mut Vec<u32>, bits: impl Fn(u32) -> u64) {
    let mut len = 0;
    for place in 0..rows.len() {
        let row = rows[place];
        rows[len] = row;
        len += (bits(row) & 1) as usize;
    }
    rows.truncate(len);
}
