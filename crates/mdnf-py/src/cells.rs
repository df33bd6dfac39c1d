//! NumPy arrays as a table.

use std::iter::zip;
use std::mem::take;
use std::sync::Arc;

use mdnf::io::CELL_LIMIT;
use mdnf::table::{Categories, Column};
use mdnf::{BitColumn, Columns, Sample, Var};
use numpy::ndarray::{ArrayView1, ArrayView2, Axis};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::work::{invalid, invalid_table};

/// The rows of a C-order matrix that are taken apart at once, so that they stay in the cache.
const BLOCK_ROWS: usize = 512;

/// Gathers columns from left to right.
#[pyclass(module = "mdnf._native")]
pub struct Cells {
    rows: usize,
    columns: Vec<Column>,
}

#[derive(FromPyObject)]
enum Matrix<'py> {
    U8(PyReadonlyArray2<'py, u8>),
    F64(PyReadonlyArray2<'py, f64>),
    I64(PyReadonlyArray2<'py, i64>),
    F32(PyReadonlyArray2<'py, f32>),
    I32(PyReadonlyArray2<'py, i32>),
}

#[pymethods]
impl Cells {
    #[new]
    fn new(rows: usize, columns: usize) -> PyResult<Self> {
        check_size(rows, columns)?;
        Ok(Self { rows, columns: Vec::new() })
    }

    fn add_numbers(&mut self, py: Python<'_>, matrix: Matrix<'_>) {
        macro_rules! detached {
            ($split:expr, $matrix:expr) => {{
                let view = $matrix.as_array();
                py.detach(|| $split(view))
            }};
        }
        self.columns.extend(match matrix {
            Matrix::U8(cells) => detached!(split_bytes, cells),
            Matrix::F64(cells) => detached!(|view| split(view, |cell: f64| cell), cells),
            Matrix::I64(cells) => detached!(|view| split(view, |cell: i64| cell as f64), cells),
            Matrix::F32(cells) => detached!(|view| split::<f32>(view, f64::from), cells),
            Matrix::I32(cells) => detached!(|view| split::<i32>(view, f64::from), cells),
        });
    }

    fn add_words(&mut self, words: Vec<String>, codes: PyReadonlyArray1<'_, u32>) -> PyResult<()> {
        self.columns.push(Column::Categories(Categories::from_codes(words, codes.as_slice()?)));
        Ok(())
    }

    fn add_sparse(
        &mut self,
        py: Python<'_>,
        starts: Vec<usize>,
        rows: PyReadonlyArray1<'_, usize>,
        values: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<()> {
        let (rows, values, height) = (rows.as_slice()?, values.as_slice()?, self.rows);
        let column = |ends: &[usize]| {
            let (rows, values) = (rows.get(ends[0]..ends[1])?, values.get(ends[0]..ends[1])?);
            // Packed at once, so that the cells of a 0/1 matrix are never all copied.
            if values.iter().all(|&value| value == 1.0) && rows.iter().all(|&row| row < height) {
                let mut bits = BitColumn::zeros(height);
                bits.edit(|words| rows.iter().for_each(|row| words[row / 64] |= 1 << (row % 64)));
                return Some(Column::Bits(bits));
            }
            Some(Column::Sparse(zip(rows, values).map(|(&row, &value)| (row, value)).collect()))
        };
        let columns: Option<Vec<_>> = py.detach(|| starts.windows(2).map(column).collect());
        self.columns.extend(columns.ok_or_else(|| invalid("the sparse matrix is malformed"))?);
        Ok(())
    }

    fn add_zeros(&mut self) {
        self.columns.push(Column::Bits(BitColumn::zeros(self.rows)));
    }

    /// Hands the columns over. With a `target`, the last of them holds the labels.
    fn finish(
        &mut self,
        py: Python<'_>,
        names: Option<Vec<String>>,
        target: Option<String>,
        weights: Option<PyReadonlyArray1<'_, f64>>,
    ) -> PyResult<Table> {
        let weights = weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
        let (mut columns, mut table) = (take(&mut self.columns), mdnf::Table::builder(self.rows));
        py.detach(|| {
            if let Some(name) = target {
                table = table.target(name, columns.pop().ok_or_else(|| invalid("no labels"))?);
            }
            if let Some(weights) = weights {
                table = table.weights(weights);
            }
            let is_named = names.is_some();
            let numbered = || Var::all(columns.len()).map(|var| var.to_string()).collect();
            for (name, column) in zip(names.unwrap_or_else(numbered), columns) {
                if has_infinity(&column) {
                    return Err(invalid(format_args!(
                        "column {name:?} holds infinity, expected a finite number or NaN"
                    )));
                }
                table = table.column(name, column);
            }
            Ok(Table(Arc::new(table.build().map_err(invalid_table)?.named(is_named))))
        })
    }
}

/// A finished table. Work that was interrupted may outlive the Python object.
#[pyclass(frozen, module = "mdnf._native")]
pub struct Table(pub Arc<mdnf::Table>);

/// The bits of a table that must have no other cells.
pub fn sample_of(table: &mdnf::Table) -> PyResult<&Sample> {
    table.as_sample().ok_or_else(|| invalid("every cell and label must be 0 or 1"))
}

/// Holds arrays to the limit of files, since a failed allocation would end the interpreter.
pub fn check_size(rows: usize, columns: usize) -> PyResult<()> {
    // A column is padded to a line of 512 rows.
    if rows.max(512).saturating_mul(columns.max(1)) > CELL_LIMIT || columns > Var::LIMIT {
        return Err(invalid(format_args!(
            "{rows} rows of {columns} columns are past the limits of {CELL_LIMIT} cells and {} columns",
            Var::LIMIT
        )));
    }
    Ok(())
}

fn has_infinity(column: &Column) -> bool {
    match column {
        Column::Numbers(numbers) => numbers.iter().fold(false, |any, n| any | n.is_infinite()),
        Column::Sparse(cells) => cells.iter().any(|cell| cell.1.is_infinite()),
        Column::Bits(_) | Column::Categories(_) => false,
    }
}

fn split_bytes(matrix: ArrayView2<'_, u8>) -> Vec<Column> {
    let (rows, vars) = matrix.dim();
    let packed = match (matrix.t().as_slice(), matrix.as_slice()) {
        (Some(bytes), _) => Columns::from_byte_columns(bytes, vars, rows).ok(),
        (_, Some(bytes)) => Columns::from_byte_rows(bytes, vars, rows).ok(),
        _ => None,
    };
    packed.map_or_else(|| split(matrix, f64::from), |packed| bit_columns(&packed))
}

/// The columns of `matrix`, read in the order in which it is stored.
fn split<T: Copy>(matrix: ArrayView2<'_, T>, number: impl Fn(T) -> f64 + Copy) -> Vec<Column> {
    // Any byte but 0 and 1 makes packing fail.
    let byte = |&cell: &T| u8::from(number(cell) != 0.0) << u8::from(number(cell) != 1.0);
    let (rows, vars) = matrix.dim();
    if vars == 1 || matrix.strides()[0].abs() <= matrix.strides()[1].abs() {
        let column = |cells: ArrayView1<'_, T>| {
            let cells = cells.as_standard_layout();
            let cells = cells.as_slice().unwrap_or_default();
            BitColumn::from_bytes(&Vec::from_iter(cells.iter().map(byte))).map_or_else(
                |_| Column::Numbers(cells.iter().copied().map(number).collect()),
                Column::Bits,
            )
        };
        return matrix.columns().into_iter().map(column).collect();
    }
    let blocks = || matrix.axis_chunks_iter(Axis(0), BLOCK_ROWS);
    let pack = |block: ArrayView2<'_, T>| {
        let bytes = block.as_standard_layout().map(byte);
        Columns::from_byte_rows(bytes.as_slice()?, vars, block.nrows()).ok()
    };
    if let Some(parts) = blocks().map(pack).collect::<Option<Vec<_>>>() {
        return bit_columns(&Columns::concat(vars, parts.iter()));
    }
    let mut columns = Vec::from_iter((0..vars).map(|_| Vec::with_capacity(rows)));
    for block in blocks() {
        for (column, cells) in zip(&mut columns, block.columns()) {
            cells.iter().for_each(|&cell| column.push(number(cell)));
        }
    }
    columns.into_iter().map(Column::Numbers).collect()
}

fn bit_columns(packed: &Columns) -> Vec<Column> {
    let column = |var| Column::Bits(BitColumn::from_words(packed.column(var), packed.rows()));
    Var::all(packed.vars()).map(column).collect()
}
