//! Picks the marked rows out of columns without leaving the column layout.
//!
//! Counts ignore the order of the rows, so a line's eight words are dealt to eight streams of bits.
//! The moves depend on the marks alone: they are planned once, and replayed on every column.

use std::iter::zip;
use std::ops::Range;

use fearless_simd::{dispatch, prelude::*, u8x64, u64x8};
use mdnf_core::{Backend, BitColumn, Columns, LINE_BITS, LINE_WORDS, Line, Var};

use super::block::QUAD;
use super::ternary::select;

/// Quads that are squeezed together, so that one reading of the plan serves them all.
pub(super) const STRIP_QUADS: usize = 4;

/// The most lines to plan at once: their moves fit the second cache.
pub(super) const PLAN_LINES: usize = 512;

/// One line of each of four columns.
pub(super) type QuadLine = [Line; QUAD];

/// The moves that squeeze some lines into fewer. Places that stay empty are zero in every column.
#[derive(Default)]
pub(super) struct Squeeze {
    sources: Vec<Source>,
    pieces: Vec<Piece>,
    /// The bits in each stream.
    filled: Line,
}

#[repr(C, align(64))]
struct Source {
    /// For each stream, the bytes of the word that it is dealt.
    deal: Line,
    /// Stage i fills these bits from 2^i places higher. The marked bits end up lowest.
    stages: [Line; 6],
    /// How far each word then turns, to stand where its stream ends.
    turns: Line,
    line: usize,
    pieces: Range<usize>,
}

/// The bits of one output line that a source fills.
#[repr(C, align(64))]
struct Piece {
    bits: Line,
    line: usize,
}

impl Squeeze {
    /// Roughly the vector instructions for one line of this many columns.
    pub(super) fn instructions(columns: f64) -> f64 {
        200.0 + 20.0 * columns
    }

    pub(super) fn clear(&mut self) {
        self.sources.clear();
        self.pieces.clear();
        self.filled = Line::default();
    }

    /// The lines of output.
    #[inline(always)]
    pub(super) fn lines(&self) -> usize {
        self.filled.into_iter().fold(0, u64::max).div_ceil(64) as usize
    }

    /// Takes in the marked rows of one more line.
    #[inline(always)]
    pub(super) fn push<S: Simd>(&mut self, simd: S, line: usize, marks: Line) {
        if marks == Line::default() {
            return;
        }
        let words = self.deal(marks);
        let mut marks = u64x8::from_fn(simd, |stream| marks[words[stream]]);
        let start = u64x8::load_array(simd, self.filled);
        let end = start + marks.count_ones();
        // A marked bit moves down by the number of gaps below it, a binary digit in each stage.
        let (mut stages, mut gaps) = ([Line::default(); 6], !marks << 1);
        for (stage, filled) in zip(0.., &mut stages) {
            let mut is_odd = gaps;
            for shift in [1, 2, 4, 8, 16, 32] {
                is_odd ^= is_odd << shift;
            }
            let moved = (marks & is_odd) >> (1u32 << stage);
            *filled = moved.to_array();
            (marks, gaps) = (marks & !is_odd | moved, gaps & !is_odd);
        }

        self.filled = end.to_array();
        let first_piece = self.pieces.len();
        for line in start.reduce_min() / 64..end.reduce_max().div_ceil(64) {
            let bits = (bits_below(simd, end, line) & !bits_below(simd, start, line)).to_array();
            if bits != Line::default() {
                self.pieces.push(Piece { bits, line: line as usize });
            }
        }
        let (turns, pieces) = ((start & 63).to_array(), first_piece..self.pieces.len());
        let deal = words.map(|word| 0x0706_0504_0302_0100 + 0x0808_0808_0808_0808 * word as u64);
        self.sources.push(Source { deal, stages, turns, line, pieces });
    }

    /// The word for each stream. The fullest go to the shortest, so streams stay within a word of
    /// each other.
    #[inline(always)]
    fn deal(&self, marks: Line) -> [usize; LINE_WORDS] {
        let places = |sizes: [u32; LINE_WORDS]| {
            let keys: [u32; LINE_WORDS] =
                std::array::from_fn(|lane| sizes[lane] * LINE_WORDS as u32 + lane as u32);
            keys.map(|key| keys.iter().filter(|&&other| other < key).count())
        };
        let mut by_place = [0; LINE_WORDS];
        for (word, place) in places(marks.map(u64::count_zeros)).into_iter().enumerate() {
            by_place[place] = word;
        }
        places(self.filled.map(|bits| bits as u32)).map(|place| by_place[place])
    }

    /// Overwrites the quads of a strip, `depth` lines each, with the columns from `first_var` on.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(
        &self,
        simd: S,
        inputs: &Columns,
        first_var: usize,
        depth: usize,
        strip: &mut [QuadLine],
    ) {
        let columns: [_; STRIP_QUADS] =
            std::array::from_fn(|quad| quad_from(inputs, first_var + quad * QUAD));
        let quads = strip.len() / depth;
        strip.fill(QuadLine::default());
        for source in &self.sources {
            let (stages, turns, pieces) =
                (source.stages, source.turns, &self.pieces[source.pieces.clone()]);
            let deal: u8x64<S> = u64x8::load_array(simd, source.deal).bitcast();
            for (quad, columns) in columns[..quads].iter().enumerate() {
                let mut words = [u64x8::splat(simd, 0); QUAD];
                for (words, column) in zip(&mut words, columns) {
                    let bytes: u8x64<S> = u64x8::load_array(simd, column[source.line]).bitcast();
                    *words = bytes.swizzle_dyn(deal).bitcast();
                }
                for (stage, filled) in zip(0u32.., stages) {
                    for words in &mut words {
                        *words = select(
                            simd,
                            *words,
                            *words >> (1u32 << stage),
                            u64x8::load_array(simd, filled),
                        );
                    }
                }
                for words in &mut words {
                    let straight = words.to_array();
                    *words =
                        u64x8::from_fn(simd, |lane| straight[lane].rotate_left(turns[lane] as u32));
                }
                for piece in pieces {
                    let bits = u64x8::load_array(simd, piece.bits);
                    for (line, words) in zip(&mut strip[quad * depth + piece.line], words) {
                        *line = (u64x8::load_array(simd, *line) | words & bits).to_array();
                    }
                }
            }
        }
    }
}

/// The marked rows of `inputs`, out of order, among a few rows of zeros.
pub(super) fn marked_rows(inputs: &Columns, marked: &BitColumn, backend: Backend) -> Columns {
    let stretches = marked.words().as_chunks::<LINE_WORDS>().0.chunks(PLAN_LINES);
    // No stream of a stretch is more than a word longer than the mean.
    let lines = marked.count_ones() / LINE_BITS + 2 * stretches.len();
    let mut result = Columns::zeros(inputs.vars(), lines * LINE_BITS);
    let (mut squeeze, mut strip, mut done) = (Squeeze::default(), Vec::new(), 0);
    dispatch!(backend.level(), simd => for (first, marks) in zip((0..).step_by(PLAN_LINES), stretches) {
        squeeze.clear();
        for (line, &marks) in zip(first.., marks) {
            squeeze.push(simd, line, marks);
        }
        let depth = squeeze.lines().max(1);
        for first_var in (0..inputs.vars()).step_by(STRIP_QUADS * QUAD) {
            let vars = first_var..inputs.vars().min(first_var + STRIP_QUADS * QUAD);
            strip.resize(vars.len().div_ceil(QUAD) * depth, QuadLine::default());
            squeeze.apply(simd, inputs, first_var, depth, &mut strip);
            for (place, var) in vars.enumerate() {
                let quads = &strip[place / QUAD * depth..][..squeeze.lines()];
                result.edit(Var::new(var), |column| {
                    let lines = &mut column.as_chunks_mut().0[done..][..quads.len()];
                    for (line, quad) in zip(lines, quads) {
                        *line = quad[place % QUAD];
                    }
                });
            }
        }
        done += squeeze.lines();
    });
    result
}

/// Four columns from `first` on. Past the last, it is repeated.
#[inline(always)]
pub(super) fn quad_from(columns: &Columns, first: usize) -> [&[Line]; QUAD] {
    std::array::from_fn(|place| {
        columns.column_lines(Var::new((first + place).min(columns.vars() - 1)))
    })
}

/// The bits of output line `line` that lie before `places` in their streams.
#[inline(always)]
fn bits_below<S: Simd>(simd: S, places: u64x8<S>, line: u64) -> u64x8<S> {
    let (bits, all) =
        (places.saturating_sub(u64x8::splat(simd, 64 * line)), u64x8::splat(simd, u64::MAX));
    bits.simd_lt(64).select(!(all << (bits & 63)), all)
}
