use std::iter::zip;

use fearless_simd::{dispatch, prelude::*, u64x8};

use crate::{Backend, BitColumn, Columns, Line, Literal, Term, Var};

/// Lines evaluated together. Their running ANDs fill half of the AVX-512 registers.
const STRIP: usize = 16;

/// The rows that satisfy at least one of `terms`.
pub(crate) fn cover_any(terms: &[Term], columns: &Columns, backend: Backend) -> BitColumn {
    let mut covered = BitColumn::zeros(columns.rows());
    covered.edit(|words| {
        dispatch!(backend.level(), simd => {
            let mut cover = [Line::default(); STRIP];
            for (index, strip) in words.as_chunks_mut().0.chunks_mut(STRIP).enumerate() {
                for term in terms {
                    cover_lines(simd, columns, term.vars(), index * STRIP, &mut cover[..strip.len()]);
                    for (any, one) in zip(&mut *strip, &cover) {
                        *any = (u64x8::load_array(simd, *any) | u64x8::load_array(simd, *one)).to_array();
                    }
                }
            }
        });
    });
    covered
}

/// Writes the AND of `vars`, which are variables or literals, to `cover`, starting at line `first`.
///
/// This is a building block for kernels, to be called inside [`fearless_simd::dispatch`].
/// Unless some variable is unnegated, the padding is set too.
///
/// # Panics
/// If a variable or a line is out of range.
#[inline(always)]
pub fn cover_lines<S: Simd>(
    simd: S,
    columns: &Columns,
    vars: &[impl Into<Literal> + Copy],
    first: usize,
    cover: &mut [Line],
) {
    let (strips, rest) = cover.as_chunks_mut::<STRIP>();
    let mut line = first;
    for strip in strips {
        cover_strip(simd, columns, vars, line, strip);
        line += STRIP;
    }
    let (fours, rest) = rest.as_chunks_mut::<4>();
    for four in fours {
        cover_strip(simd, columns, vars, line, four);
        line += 4;
    }
    for one in rest {
        cover_strip(simd, columns, vars, line, std::array::from_mut(one));
        line += 1;
    }
}

/// Whether `vars` are all 1 in some row of `marked`, whose first line is line `first` of `columns`.
///
/// Like [`cover_lines`], this is to be called inside [`fearless_simd::dispatch`]. It stops soon
/// after the first such row.
///
/// # Panics
/// If a variable or a line is out of range.
#[inline(always)]
pub fn covers_any<S: Simd>(
    simd: S,
    columns: &Columns,
    vars: &[Var],
    first: usize,
    marked: &[Line],
) -> bool {
    const LINES: usize = 4;
    let mut cover = [Line::default(); LINES];
    for (index, strip) in marked.chunks(LINES).enumerate() {
        cover_lines(simd, columns, vars, first + index * LINES, &mut cover[..strip.len()]);
        let mut any = u64x8::splat(simd, 0);
        for (cover, marked) in zip(&cover, strip) {
            any |= u64x8::load_array(simd, *cover) & u64x8::load_array(simd, *marked);
        }
        if any.simd_ne(0).any_true() {
            return true;
        }
    }
    false
}

#[inline(always)]
fn cover_strip<S: Simd, const LINES: usize>(
    simd: S,
    columns: &Columns,
    vars: &[impl Into<Literal> + Copy],
    first: usize,
    cover: &mut [Line; LINES],
) {
    let mut all = [u64x8::splat(simd, u64::MAX); LINES];
    for &var in vars {
        let literal = var.into();
        let column = &columns.column_lines(literal.var)[first..first + LINES];
        for line in 0..LINES {
            all[line] &= u64x8::load_array(simd, column[line]) ^ literal.flip();
        }
    }
    for line in 0..LINES {
        cover[line] = all[line].to_array();
    }
}

impl Term {
    /// The rows of `columns` that satisfy this term.
    ///
    /// # Panics
    /// If `columns` lacks one of the variables.
    pub fn cover(&self, columns: &Columns) -> BitColumn {
        cover_any(std::slice::from_ref(self), columns, Backend::best())
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn every_backend_agrees_with_cell_by_cell_evaluation() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let terms = [Term::of([0, 3, 69]), Term::of([1, 2]), Term::of([4, 5, 6, 7, 8])];
        for rows in [0, 1, 63, 64, 65, 511, 512, 513, 2049, 11_000] {
            let columns = Columns::from_fn(70, rows, |_, _| rng.random());
            let satisfies = |row, term: &Term| term.vars().iter().all(|&var| columns.get(row, var));
            let expected: BitColumn =
                (0..rows).map(|row| terms.iter().any(|term| satisfies(row, term))).collect();
            for backend in Backend::available() {
                assert_eq!(
                    cover_any(&terms, &columns, backend),
                    expected,
                    "{backend:?}, {rows} rows"
                );
                assert_eq!(cover_any(&[Term::default()], &columns, backend).count_ones(), rows);
            }
        }
    }
}
