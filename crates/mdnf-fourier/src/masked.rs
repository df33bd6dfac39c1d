use std::borrow::Cow;
use std::iter::zip;

use fearless_simd::{dispatch, prelude::*, u64x8};
use mdnf_core::{Backend, BitColumn, Columns, LINE_WORDS, Line, Literal, Rows, Var};

use crate::weighted::by_row;

/// Variables that share one pass over the mask.
const TILE: usize = LINE_WORDS;

/// Lines of a cover that stay in registers together.
const STRIP: usize = 4;

/// Rows with counts of any size, for counting under one arbitrary mask at a time.
///
/// [`WeightedRows`](crate::WeightedRows) is faster for many subcubes at once. This serves a local
/// search, whose every step depends on the last and on which rows other terms have taken.
#[derive(Clone, Debug)]
pub struct MaskedRows<'a> {
    columns: Cow<'a, Columns>,
    /// The same rows, for sparse masks. They are kept only if each counts once.
    rows: Option<Rows>,
    /// Each binary digit that the counts use, and the rows whose count has it.
    digits: Option<Vec<(u32, BitColumn)>>,
    backend: Backend,
}

impl<'a> MaskedRows<'a> {
    /// Copies the rows of `inputs` where `marked` is 1. Without `counts`, each counts once.
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn new(
        inputs: &Columns,
        marked: &BitColumn,
        counts: Option<&[u64]>,
        backend: Backend,
    ) -> Self {
        let rows = Rows::from_marked(inputs, marked, backend);
        let columns = rows.to_columns(backend);
        let counts = counts.map(|counts| Vec::from_iter(marked.ones().map(|row| counts[row])));
        Self {
            rows: counts.is_none().then_some(rows),
            ..Self::of(Cow::Owned(columns), counts.as_deref(), backend)
        }
    }

    /// Every row of `inputs`, without a copy.
    pub fn all(inputs: &'a Columns, counts: Option<&[u64]>, backend: Backend) -> Self {
        Self::of(Cow::Borrowed(inputs), counts, backend)
    }

    fn of(columns: Cow<'a, Columns>, counts: Option<&[u64]>, backend: Backend) -> Self {
        let digits = counts.map(|counts| {
            let used = counts.iter().fold(0, |digits, count| digits | count);
            let with_digit =
                |digit: usize| counts.iter().map(|count| count >> digit & 1 == 1).collect();
            mdnf_core::ones(&[used]).map(|digit| (digit as u32, with_digit(digit))).collect()
        });
        Self { columns, rows: None, digits, backend }
    }

    /// The rows.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// Overwrites `cover` with the rows of `within` where all of `literals` are true.
    ///
    /// # Panics
    /// If a literal's variable is unknown.
    pub fn cover(
        &self,
        literals: impl Iterator<Item = Literal> + Clone,
        within: &BitColumn,
        cover: &mut BitColumn,
    ) {
        let within: &[Line] = within.words().as_chunks().0;
        cover.edit(|words| dispatch!(self.backend.level(), simd => {
            let (strips, rest) = words.as_chunks_mut().0.as_chunks_mut::<STRIP>();
            for (first, strip) in zip((0..).step_by(STRIP), &mut *strips) {
                self.cover_strip(simd, literals.clone(), within, first, strip);
            }
            for (first, line) in zip(strips.len() * STRIP.., rest) {
                self.cover_strip(simd, literals.clone(), within, first, std::array::from_mut(line));
            }
        }));
    }

    #[inline(always)]
    fn cover_strip<S: Simd, const LINES: usize>(
        &self,
        simd: S,
        literals: impl Iterator<Item = Literal>,
        within: &[Line],
        first: usize,
        strip: &mut [Line; LINES],
    ) {
        let mut kept = [u64x8::splat(simd, 0); LINES];
        for (kept, line) in zip(&mut kept, &within[first..][..LINES]) {
            *kept = load(simd, line);
        }
        for Literal { var, negated } in literals {
            let (flip, lines) = (
                u64::from(negated).wrapping_neg(),
                &self.columns.column_lines(var)[first..][..LINES],
            );
            for (kept, line) in zip(&mut kept, lines) {
                *kept &= load(simd, line) ^ flip;
            }
        }
        for (line, kept) in zip(strip, kept) {
            *line = kept.to_array();
        }
    }

    /// The total count of the rows in `mask`.
    pub fn total(&self, mask: &BitColumn) -> u64 {
        self.count(mask, &mut [])
    }

    /// Writes, for the first `counts.len()` variables, the total count of the rows in `mask` where
    /// that variable is 1. Returns the [`total`](Self::total), from which negations follow.
    ///
    /// # Panics
    /// If `mask` is of another length, or there are more counts than variables.
    pub fn count(&self, mask: &BitColumn, counts: &mut [u64]) -> u64 {
        assert_eq!(mask.rows(), self.columns.rows(), "the mask is not of these rows");
        counts.fill(0);
        let Some(digits) = &self.digits else { return self.add(mask, 0, counts) };
        digits.iter().map(|(digit, rows)| self.add(&(mask & rows), *digit, counts)).sum()
    }

    /// Roughly the cycles that [`count`](Self::count) takes for all variables, with AVX-512.
    pub fn cost(&self) -> u64 {
        let digits = self.digits.as_ref().map_or(1, Vec::len);
        (digits * (self.columns.lines() + 3) * (self.columns.vars() + 1)) as u64
    }

    /// Adds the rows of `mask`, each 2 to the power `digit` times, and gives their total.
    fn add(&self, mask: &BitColumn, digit: u32, counts: &mut [u64]) -> u64 {
        let (lines, vars): (&[Line], _) = (mask.words().as_chunks().0, counts.len());
        dispatch!(self.backend.level(), simd => {
            let mut marked = u64x8::splat(simd, 0);
            for line in lines {
                marked += load(simd, line).count_ones();
            }
            let marked = marked.reduce_sum();
            match &self.rows {
                _ if vars == 0 || marked == 0 => {}
                Some(rows) if by_row::masked_cost(rows, marked as usize) < vars * (lines.len() + 1) => {
                    by_row::count_masked(simd, rows, mask.words(), counts);
                }
                _ => {
                    for (first, counts) in zip((0..).step_by(TILE), counts.chunks_mut(TILE)) {
                        let found = count_tile(simd, &self.columns, first, lines) << digit;
                        match counts.first_chunk_mut() {
                            Some(counts) => *counts = (load(simd, counts) + found).to_array(),
                            None => zip(counts, found.to_array()).for_each(|(sum, more)| *sum += more),
                        }
                    }
                }
            }
            marked << digit
        })
    }
}

#[inline(always)]
fn count_tile<S: Simd>(simd: S, columns: &Columns, first: usize, mask: &[Line]) -> u64x8<S> {
    let (mut sums, mut tile) = ([u64x8::splat(simd, 0); TILE], [mask; TILE]);
    for (var, column) in zip(first.., &mut tile) {
        // The last tile repeats the last variable rather than needing a loop of its own.
        *column = &columns.column_lines(Var::new(var.min(columns.vars() - 1)))[..mask.len()];
    }
    for line in 0..mask.len() {
        for place in 0..TILE {
            sums[place] += (load(simd, &mask[line]) & load(simd, &tile[place][line])).count_ones();
        }
    }
    // Each round halves the lanes of a sum, and lays the sums end to end.
    for vectors in [4, 2, 1] {
        for index in 0..vectors {
            let (even, odd) = sums[2 * index].deinterleave(sums[2 * index + 1]);
            sums[index] = even + odd;
        }
    }
    sums[0]
}

#[inline(always)]
fn load<S: Simd>(simd: S, line: &Line) -> u64x8<S> {
    u64x8::load_array(simd, *line)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn sparse_masks_match_the_plain_count() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        for (vars, rows, one_in) in [(300, 7000, 50), (600, 40_000, 9), (130, 140_000, 40)] {
            let inputs = Columns::from_fn(vars, rows, |_, _| rng.random());
            let mask: BitColumn = (0..rows).map(|_| rng.random_ratio(1, one_in)).collect();
            let plain = |var| mask.ones().filter(|&row| inputs.get(row, var)).count() as u64;
            for backend in Backend::available() {
                let packed = MaskedRows::new(&inputs, &!&BitColumn::zeros(rows), None, backend);
                assert!(
                    by_row::masked_cost(packed.rows.as_ref().unwrap(), mask.count_ones())
                        < vars * (inputs.lines() + 1)
                );
                let mut found = vec![7; vars];
                packed.count(&mask, &mut found);
                assert_eq!(found, Vec::from_iter(Var::all(vars).map(plain)), "{backend:?}");
            }
        }
    }

    #[test]
    fn every_backend_matches_the_plain_count() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for (vars, rows) in [(2, 0), (3, 65), (9, 1025), (70, 1500), (600, 9000)] {
            let inputs = Columns::from_fn(vars, rows, |_, _| rng.random());
            let marked: BitColumn = (0..rows).map(|_| rng.random_bool(0.7)).collect();
            let some_counts = Vec::from_iter((0..rows).map(|_| rng.random_range(0..1 << 40)));
            let literals = [(0, true), (1, false)]
                .map(|(var, negated)| Literal { var: Var::new(var), negated });
            for counts in [None, Some(&some_counts[..])] {
                let plain = |var: Var| -> u64 {
                    let holds = |&row: &usize| {
                        !inputs.get(row, Var::new(0))
                            && inputs.get(row, Var::new(1))
                            && inputs.get(row, var)
                    };
                    marked
                        .ones()
                        .filter(holds)
                        .map(|row| counts.map_or(1, |counts| counts[row]))
                        .sum()
                };
                for backend in Backend::available() {
                    let packed = MaskedRows::new(&inputs, &marked, counts, backend);
                    let (mut mask, mut found) =
                        (!&BitColumn::zeros(marked.count_ones()), vec![7; vars]);
                    packed.cover(literals.into_iter(), &mask.clone(), &mut mask);
                    assert_eq!(packed.count(&mask, &mut found), plain(Var::new(1)));
                    assert_eq!(found, Vec::from_iter(Var::all(vars).map(plain)), "{backend:?}");
                }
            }
        }
    }
}
