use std::ops::Range;

/// Variables whose lines are stored, and whose sums are held in registers, together.
pub(super) const QUAD: usize = 4;

/// The pairs x < y with x in `xs` and y in `ys`. The ranges are equal or apart, and start on quads.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub(super) xs: Range<usize>,
    pub(super) ys: Range<usize>,
}

impl Block {
    /// The most variables on a side: 8 MB of counts.
    pub(super) const SIDE: usize = 1024;

    /// Blocks that hold each pair of `vars` variables once.
    pub(super) fn covering(vars: usize) -> impl Iterator<Item = Self> {
        let side = move |index: usize| index * Self::SIDE..vars.min((index + 1) * Self::SIDE);
        (0..vars.div_ceil(Self::SIDE))
            .flat_map(move |y| (0..=y).map(move |x| Self { xs: side(x), ys: side(y) }))
    }

    #[inline(always)]
    pub(super) fn is_diagonal(&self) -> bool {
        self.xs.start == self.ys.start
    }

    /// How many variables the two sides have.
    #[inline(always)]
    pub(super) fn vars(&self) -> usize {
        self.xs.len() + if self.is_diagonal() { 0 } else { self.ys.len() }
    }

    /// Those of `xs`, then those of `ys`.
    #[inline(always)]
    pub(super) fn all_vars(&self) -> impl Iterator<Item = usize> {
        self.xs.clone().chain(self.ys.clone()).take(self.vars())
    }

    /// How many quads of `xs` meet quad `y` of `ys`.
    #[inline(always)]
    pub(super) fn quads_met(&self, y: usize) -> usize {
        if self.is_diagonal() { y + 1 } else { Self::SIDE / QUAD }
    }

    /// The meetings of two quads, or *cells*, before those of quad `y`.
    #[inline(always)]
    pub(super) fn cells_before(&self, y: usize) -> usize {
        if self.is_diagonal() { y * (y + 1) / 2 } else { y * (Self::SIDE / QUAD) }
    }

    #[inline(always)]
    pub(super) fn cells(&self) -> usize {
        self.cells_before(self.ys.len().div_ceil(QUAD))
    }

    /// How many x pair with `y`.
    #[inline(always)]
    pub(super) fn run_len(&self, y: usize) -> usize {
        self.xs.end.min(y) - self.xs.start
    }
}
