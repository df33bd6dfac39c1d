//! The counters that [`lookup`](super::lookup) adds to, and their conversion to counts.

use std::iter::zip;
use std::ops::Range;

use super::add_counts;

/// The pairs x < y with x in `xs` and y in `ys`. The ranges are equal or apart, and start on words.
///
/// Their variables are numbered from zero by *places*: first the words of `xs`, then those of `ys`.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub(super) xs: Range<usize>,
    pub(super) ys: Range<usize>,
}

impl Block {
    /// The most variables on a side.
    pub(super) const SIDE: usize = 1024;

    /// Blocks that hold each pair of `vars` variables once.
    pub(super) fn covering(vars: usize) -> impl Iterator<Item = Self> {
        let side = move |index: usize| index * Self::SIDE..vars.min((index + 1) * Self::SIDE);
        (0..vars.div_ceil(Self::SIDE))
            .flat_map(move |y| (0..=y).map(move |x| Self { xs: side(x), ys: side(y) }))
    }

    /// The stretches of a row's words that fill the places.
    #[inline(always)]
    pub(super) fn words(&self) -> impl Iterator<Item = Range<usize>> {
        let words = |vars: &Range<usize>| vars.start / 64..vars.end.div_ceil(64);
        [words(&self.xs), words(&self.ys)].into_iter().take(if self.xs == self.ys { 1 } else { 2 })
    }

    pub(super) fn places(&self) -> usize {
        self.y_places().end.next_multiple_of(64)
    }

    pub(super) fn y_places(&self) -> Range<usize> {
        let first = if self.xs == self.ys { 0 } else { Self::SIDE };
        first..first + self.ys.len()
    }

    /// How many x pair with `y`.
    pub(super) fn run_len(&self, y: usize) -> usize {
        self.xs.end.min(y) - self.xs.start
    }
}

/// One counter for each variable of a word.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Counters(pub(super) [u16; 64]);

/// The counts of a block's pairs. Recent rows are held in 16 bits, as halves and deficits.
pub(super) struct PairSums {
    pub(super) floors: Vec<Counters>,
    pub(super) ceilings: Vec<Counters>,
    /// For each word of x, the first y that it meets, and the counters of each y from there on.
    deficits: Vec<(usize, Vec<Counters>)>,
    /// A bound on every 16-bit counter.
    load: usize,
    /// Each recent row counts 2 to this power.
    digit: u32,
    /// The counts of earlier rows, a run for each y; empty until there are any.
    earlier: Vec<Vec<u64>>,
}

impl PairSums {
    pub(super) fn new(block: &Block) -> Self {
        let (zeros, ys) = (|len| vec![Counters([0; 64]); len], block.y_places());
        let firsts = (0..block.xs.len()).step_by(64).map(|x| ys.start.max(x));
        Self {
            floors: zeros(block.places() / 64),
            ceilings: zeros(block.places() / 64),
            deficits: firsts.map(|y| (y, zeros(ys.end.next_multiple_of(4) - y))).collect(),
            load: 0,
            digit: 0,
            earlier: Vec::new(),
        }
    }

    /// Makes each further row count 2 to the power `digit`.
    #[inline(always)]
    pub(super) fn set_digit(&mut self, block: &Block, digit: u32) {
        if digit != self.digit && self.load > 0 {
            self.spill(block);
        }
        self.digit = digit;
    }

    /// Makes room for every counter to grow by `growth`.
    #[inline(always)]
    pub(super) fn reserve(&mut self, block: &Block, growth: usize) {
        if self.load + growth > u16::MAX.into() {
            self.spill(block);
        }
        self.load += growth;
    }

    #[inline(always)]
    pub(super) fn deficits_from(&mut self, word: usize, y_place: usize) -> &mut [Counters] {
        let (first, counters) = &mut self.deficits[word];
        &mut counters[y_place - *first..]
    }

    /// Adds the counts of `y` with each x to `run`, which is a whole number of words long.
    #[inline(always)]
    pub(super) fn add_run(&self, block: &Block, y: usize, run: &mut [u64]) {
        self.add_recent(block, y, run);
        if let Some(earlier) = self.earlier.get(y - block.ys.start) {
            add_counts(run, earlier);
        }
    }

    #[inline(always)]
    fn add_recent(&self, block: &Block, y: usize, run: &mut [u64]) {
        let place = block.y_places().start + y - block.ys.start;
        let ceiling = u32::from(self.ceilings[place / 64].0[place % 64]);
        let words = zip(&self.floors, &self.deficits);
        for (run, (floors, (first, deficits))) in zip(run.as_chunks_mut::<64>().0, words) {
            let deficits = &deficits[place - first];
            for (count, (&floor, &deficit)) in zip(run, zip(&floors.0, &deficits.0)) {
                *count += u64::from(u32::from(floor) + ceiling - u32::from(deficit)) << self.digit;
            }
        }
    }

    #[inline(always)]
    fn spill(&mut self, block: &Block) {
        let mut earlier = std::mem::take(&mut self.earlier);
        earlier.resize(block.ys.len(), Vec::new());
        for (y, run) in zip(block.ys.clone(), &mut earlier) {
            run.resize(block.run_len(y).next_multiple_of(64), 0);
            self.add_recent(block, y, run);
        }
        let deficits = self.deficits.iter_mut().map(|(_, counters)| counters);
        for counters in deficits.chain([&mut self.floors, &mut self.ceilings]) {
            counters.fill(Counters([0; 64]));
        }
        (self.earlier, self.load) = (earlier, 0);
    }
}
