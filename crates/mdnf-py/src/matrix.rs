//! NumPy matrices as columns.

use std::iter::zip;

use mdnf::table::cell::EXACT_LIMIT;
use mdnf::table::{Categories, Column};
use mdnf::{BitColumn, Columns, Var};
use numpy::PyReadonlyArray2;
use numpy::ndarray::{ArrayView1, ArrayView2, Axis};
use pyo3::prelude::*;

use crate::memory::require;

/// The rows of a C-order matrix that are taken apart at once, so that they stay in the cache.
const BLOCK_ROWS: usize = 512;

#[derive(FromPyObject)]
pub enum Matrix<'py> {
    U8(PyReadonlyArray2<'py, u8>),
    F64(PyReadonlyArray2<'py, f64>),
    I64(PyReadonlyArray2<'py, i64>),
    F32(PyReadonlyArray2<'py, f32>),
    I32(PyReadonlyArray2<'py, i32>),
}

impl Matrix<'_> {
    pub fn columns(&self, py: Python<'_>) -> PyResult<Vec<Column>> {
        macro_rules! detached {
            ($split:expr, $matrix:expr) => {{
                let view = $matrix.as_array();
                // Bits are held up to three times over, beside one column of cells and its bytes.
                require(view.len() / 2 + 9 * view.nrows())?;
                py.detach(|| $split(view))
            }};
        }
        match self {
            Self::U8(cells) => detached!(split_bytes, cells),
            Self::F64(cells) => detached!(|view| split(view, |cell: f64| cell), cells),
            Self::I64(cells) => detached!(split_integers, cells),
            Self::F32(cells) => detached!(|view| split::<f32>(view, f64::from), cells),
            Self::I32(cells) => detached!(|view| split::<i32>(view, f64::from), cells),
        }
    }
}

/// A column that floats cannot hold is one of words.
fn split_integers(matrix: ArrayView2<'_, i64>) -> PyResult<Vec<Column>> {
    let mut columns = split(matrix, |cell| cell as f64)?;
    for (column, cells) in zip(&mut columns, matrix.columns()) {
        if matches!(column, Column::Numbers(own) if own.iter().any(|number| number.abs() >= EXACT_LIMIT))
        {
            require(96 * cells.len())?;
            let mut words = Categories::default();
            cells.iter().for_each(|cell| words.push(Some(&cell.to_string())));
            *column = Column::Categories(words);
        }
    }
    Ok(columns)
}

fn split_bytes(matrix: ArrayView2<'_, u8>) -> PyResult<Vec<Column>> {
    let (rows, vars) = matrix.dim();
    let packed = match (matrix.t().as_slice(), matrix.as_slice()) {
        (Some(bytes), _) => Columns::from_byte_columns(bytes, vars, rows).ok(),
        (_, Some(bytes)) => Columns::from_byte_rows(bytes, vars, rows).ok(),
        _ => None,
    };
    packed.map_or_else(|| split(matrix, f64::from), |packed| Ok(bit_columns(&packed)))
}

/// The columns of `matrix`, read in the order in which it is stored.
fn split<T: Copy>(
    matrix: ArrayView2<'_, T>,
    number: impl Fn(T) -> f64 + Copy,
) -> PyResult<Vec<Column>> {
    // Any byte but 0 and 1 makes packing fail.
    let byte = |&cell: &T| u8::from(number(cell) != 0.0) << u8::from(number(cell) != 1.0);
    let (rows, vars) = matrix.dim();
    if vars == 1 || matrix.strides()[0].abs() <= matrix.strides()[1].abs() {
        let column = |cells: ArrayView1<'_, T>| {
            let cells = cells.as_standard_layout();
            let cells = cells.as_slice().unwrap_or_default();
            match BitColumn::from_bytes(&Vec::from_iter(cells.iter().map(byte))) {
                Ok(bits) => Ok(Column::Bits(bits)),
                Err(_) => require(8 * rows)
                    .map(|()| Column::Numbers(cells.iter().copied().map(number).collect())),
            }
        };
        return matrix.columns().into_iter().map(column).collect();
    }
    let blocks = || matrix.axis_chunks_iter(Axis(0), BLOCK_ROWS);
    let pack = |block: ArrayView2<'_, T>| {
        let bytes = block.as_standard_layout().map(byte);
        Columns::from_byte_rows(bytes.as_slice()?, vars, block.nrows()).ok()
    };
    if let Some(parts) = blocks().map(pack).collect::<Option<Vec<_>>>() {
        return Ok(bit_columns(&Columns::concat(vars, parts.iter())));
    }
    require(8 * rows * vars)?;
    let mut columns = Vec::from_iter((0..vars).map(|_| Vec::with_capacity(rows)));
    for block in blocks() {
        for (column, cells) in zip(&mut columns, block.columns()) {
            cells.iter().for_each(|&cell| column.push(number(cell)));
        }
    }
    Ok(columns.into_iter().map(Column::Numbers).collect())
}

fn bit_columns(packed: &Columns) -> Vec<Column> {
    let column = |var| Column::Bits(BitColumn::from_words(packed.column(var), packed.rows()));
    Var::all(packed.vars()).map(column).collect()
}
