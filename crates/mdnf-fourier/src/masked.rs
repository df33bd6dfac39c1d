use std::borrow::Cow;
use std::iter::zip;

use fearless_simd::{dispatch, prelude::*, u64x8};
use mdnf_core::{Backend, BitColumn, Columns, Line, Literal, Rows, Var};

/// Variables that share one pass over the mask.
const TILE: usize = 4;

/// Rows with counts of any size, for counting under one arbitrary mask at a time.
///
/// [`WeightedRows`](crate::WeightedRows) is faster for many subcubes at once. This serves a local
/// search, whose every step depends on the last and on which rows other terms have taken.
#[derive(Clone, Debug)]
pub struct MaskedRows<'a> {
    columns: Cow<'a, Columns>,
    /// Each binary digit that the counts use, and the rows whose count has it.
    digits: Vec<(u32, BitColumn)>,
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
        let columns = Rows::from_marked(inputs, marked, backend).to_columns(backend);
        let counts = counts.map(|counts| Vec::from_iter(marked.ones().map(|row| counts[row])));
        Self::of(Cow::Owned(columns), counts.as_deref(), backend)
    }

    /// Every row of `inputs`, without a copy.
    pub fn all(inputs: &'a Columns, counts: Option<&[u64]>, backend: Backend) -> Self {
        Self::of(Cow::Borrowed(inputs), counts, backend)
    }

    fn of(columns: Cow<'a, Columns>, counts: Option<&[u64]>, backend: Backend) -> Self {
        let digits = match counts {
            None => vec![(0, !&BitColumn::zeros(columns.rows()))],
            Some(counts) => {
                let used = counts.iter().fold(0, |digits, count| digits | count);
                let with_digit =
                    |digit: usize| counts.iter().map(|count| count >> digit & 1 == 1).collect();
                mdnf_core::ones(&[used]).map(|digit| (digit as u32, with_digit(digit))).collect()
            }
        };
        Self { columns, digits, backend }
    }

    /// The rows.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// Clears `mask` where one of `literals` is false.
    ///
    /// # Panics
    /// If a literal's variable is unknown.
    pub fn restrict(&self, mask: &mut BitColumn, literals: impl Iterator<Item = Literal>) {
        mask.edit(|words| {
            dispatch!(self.backend.level(), simd => {
                for Literal { var, negated } in literals {
                    let flip = u64::from(negated).wrapping_neg();
                    for (mask, bits) in zip(words.as_chunks_mut().0, self.columns.column_lines(var)) {
                        *mask = (load(simd, mask) & (load(simd, bits) ^ flip)).to_array();
                    }
                }
            });
        });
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
        let mask: &[Line] = mask.words().as_chunks().0;
        dispatch!(self.backend.level(), simd => {
            let mut total = 0;
            for (digit, rows) in &self.digits {
                let rows: &[Line] = rows.words().as_chunks().0;
                total += count_tile(simd, mask, rows, [rows])[0] << digit;
                let vars = counts.len();
                for (tile, counts) in counts.chunks_mut(TILE).enumerate() {
                    let mut columns = [rows; TILE];
                    for (offset, column) in columns.iter_mut().enumerate() {
                        *column = self.columns.column_lines(Var::new((TILE * tile + offset).min(vars - 1)));
                    }
                    for (count, found) in zip(counts, count_tile(simd, mask, rows, columns)) {
                        *count += found << digit;
                    }
                }
            }
            total
        })
    }

    /// Roughly the cycles that [`count`](Self::count) takes for all variables, with AVX-512.
    pub fn cost(&self) -> u64 {
        (self.digits.len() * (self.columns.lines() + 3) * (self.columns.vars() + 1)) as u64
    }
}

#[inline(always)]
fn count_tile<S: Simd, const N: usize>(
    simd: S,
    mask: &[Line],
    rows: &[Line],
    columns: [&[Line]; N],
) -> [u64; N] {
    let mut sums = [u64x8::splat(simd, 0); N];
    for (line, (mask, rows)) in zip(mask, rows).enumerate() {
        let mask = load(simd, mask) & load(simd, rows);
        for (sum, column) in zip(&mut sums, columns) {
            *sum += (mask & load(simd, &column[line])).count_ones();
        }
    }
    let mut totals = [0; N];
    for (total, sum) in zip(&mut totals, sums) {
        *total = sum.reduce_sum();
    }
    totals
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
    fn every_backend_matches_the_plain_count() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for (vars, rows) in [(2, 0), (3, 65), (9, 1025), (70, 1500)] {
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
                    packed.restrict(&mut mask, literals.into_iter());
                    assert_eq!(packed.count(&mask, &mut found), plain(Var::new(1)));
                    assert_eq!(found, Vec::from_iter(Var::all(vars).map(plain)), "{backend:?}");
                }
            }
        }
    }
}
