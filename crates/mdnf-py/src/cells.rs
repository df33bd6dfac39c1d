//! NumPy arrays and Arrow streams as a table.

use std::collections::HashMap;
use std::iter::zip;
use std::mem::take;
use std::sync::Arc;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::{ArrayRef, RecordBatchReader};
use mdnf::io::{ArrowColumn, CELL_LIMIT};
use mdnf::table::cell::{Raw, Reading, Typed};
use mdnf::table::{Categories, Column};
use mdnf::{BitColumn, Sample, Var};
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyFloat, PyString};
use rayon::prelude::*;

use crate::matrix::Matrix;
use crate::memory::require;
use crate::model::Model;
use crate::work::{invalid, invalid_table, run};

/// Gathers columns from left to right.
#[pyclass(module = "mdnf._native")]
pub struct Cells {
    rows: usize,
    columns: Vec<Source>,
}

enum Source {
    Raw(Raw),
    Arrow(Box<ArrowColumn>, Vec<ArrayRef>),
    /// No rule reads it.
    Unread,
}

#[pymethods]
impl Cells {
    /// `packed_rows` are those that every column will need a bit for.
    #[new]
    fn new(rows: usize, columns: usize, packed_rows: usize) -> PyResult<Self> {
        check_size(packed_rows, columns)?;
        require(2 * size_of::<Source>() * columns)?;
        Ok(Self { rows, columns: Vec::with_capacity(columns + 1) })
    }

    fn add_numbers(
        &mut self,
        py: Python<'_>,
        matrix: Matrix<'_>,
        are_booleans: bool,
    ) -> PyResult<()> {
        let raw = if are_booleans { Raw::Booleans } else { Raw::Plain };
        self.columns.extend(matrix.columns(py)?.into_iter().map(raw).map(Source::Raw));
        Ok(())
    }

    fn add_dates(&mut self, seconds: PyReadonlyArray1<'_, f64>, is_zoned: bool) -> PyResult<()> {
        require(8 * self.rows)?;
        self.columns.push(Source::Raw(Raw::Dates(seconds.as_array().to_vec(), is_zoned)));
        Ok(())
    }

    fn add_words(
        &mut self,
        words: Vec<String>,
        codes: PyReadonlyArray1<'_, u32>,
        are_categories: bool,
    ) -> PyResult<()> {
        require(4 * self.rows + words.iter().map(|word| word.len() + 96).sum::<usize>())?;
        let words = Categories::from_codes(words, codes.as_slice()?);
        let raw = if are_categories {
            Raw::Plain(Column::Categories(words))
        } else {
            Raw::Strings(words)
        };
        self.columns.push(Source::Raw(raw));
        Ok(())
    }

    /// Adds `objects` if each is a string, None, NaN or `missing`, and says whether they were.
    fn add_strings(
        &mut self,
        objects: PyReadonlyArray1<'_, Py<PyAny>>,
        missing: &Bound<'_, PyAny>,
    ) -> PyResult<bool> {
        require(8 * self.rows)?;
        let (mut words, mut codes) = (Categories::default(), Vec::with_capacity(self.rows));
        // Equal cells are mostly one object, which is then known by its address.
        let (mut recent, mut bytes, mut checked) = ([(0, 0); 1024], 0, 1 << 20);
        for object in objects.as_array() {
            let address = object.as_ptr() as usize;
            let slot = &mut recent[(address >> 4 ^ address >> 14) % 1024];
            if slot.0 != address {
                let object = object.bind(missing.py());
                *slot = match object.cast::<PyString>() {
                    Ok(text) => {
                        let (text, known) = (text.to_str()?, words.values().len());
                        if bytes + text.len() > checked {
                            checked = 2 * (bytes + text.len());
                            require(checked)?;
                        }
                        let code = words.code_of(text);
                        bytes += if code as usize == known { text.len() + 96 } else { 0 };
                        (address, code)
                    }
                    Err(_) if object.is_none() || object.is(missing) => {
                        (address, Categories::MISSING)
                    }
                    Err(_)
                        if object.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan()) =>
                    {
                        (address, Categories::MISSING)
                    }
                    Err(_) => return Ok(false),
                };
            }
            codes.push(slot.1);
        }
        words.extend_codes(codes.into_iter());
        self.columns.push(Source::Raw(Raw::Strings(words)));
        Ok(true)
    }

    /// Adds a column for each of `is_read`. `frame` has those for which it is true.
    fn add_arrow(&mut self, frame: &Bound<'_, PyAny>, is_read: Vec<bool>) -> PyResult<()> {
        let capsule = frame.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
        let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        #[expect(unsafe_code)]
        // SAFETY: a capsule of that name holds a stream of Arrow's C interface, which is moved out of it.
        let reader = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr().cast()) }
            .map_err(invalid)?;
        let schema = reader.schema();
        let batches = reader.collect::<Result<Vec<_>, _>>().map_err(invalid)?;
        let mut fields = schema.fields().iter().enumerate();
        for is_read in is_read {
            let Some((at, field)) = is_read.then(|| fields.next()).flatten() else {
                self.add_unread();
                continue;
            };
            let (name, found) = (field.name(), field.data_type());
            let refusal = || {
                PyTypeError::new_err(format!(
                    "column {name:?} holds {found}, expected numbers, words or dates"
                ))
            };
            let chunks = batches.iter().map(|batch| batch.column(at).clone()).collect();
            self.columns.push(Source::Arrow(
                ArrowColumn::new(found, self.rows).ok_or_else(refusal)?.into(),
                chunks,
            ));
        }
        Ok(())
    }

    /// A column of ones is packed if it has so many that it takes less room, or if `must_pack` says so.
    fn add_sparse(
        &mut self,
        py: Python<'_>,
        starts: Vec<usize>,
        rows: PyReadonlyArray1<'_, usize>,
        values: PyReadonlyArray1<'_, f64>,
        must_pack: bool,
    ) -> PyResult<()> {
        let (rows, values, height) = (rows.as_slice()?, values.as_slice()?, self.rows);
        require(32 * rows.len() + starts.len() * if must_pack { height / 8 + 128 } else { 32 })?;
        let column = |ends: &[usize]| {
            let (rows, values) = (rows.get(ends[0]..ends[1])?, values.get(ends[0]..ends[1])?);
            let are_ones =
                || values.iter().all(|&value| value == 1.0) && rows.iter().all(|&row| row < height);
            if (must_pack || 128 * rows.len() >= height) && are_ones() {
                let mut bits = BitColumn::zeros(height);
                bits.edit(|words| rows.iter().for_each(|row| words[row / 64] |= 1 << (row % 64)));
                return Some(Column::Bits(bits));
            }
            let cells = zip(rows, values).map(|(&row, &value)| (row, value));
            Some(Column::Sparse(cells.filter(|cell| cell.1 != 0.0).collect()))
        };
        let columns: Option<Vec<_>> = py.detach(|| starts.windows(2).map(column).collect());
        let columns = columns.ok_or_else(|| invalid("the sparse matrix is malformed"))?;
        self.columns.extend(columns.into_iter().map(Raw::Plain).map(Source::Raw));
        Ok(())
    }

    fn add_unread(&mut self) {
        self.columns.push(Source::Unread);
    }

    /// Hands the columns over. With a `target`, the last of them holds the labels. With a `model`,
    /// they are its columns, and are read as it read them.
    #[pyo3(signature = (names=None, target=None, weights=None, model=None, threads=1))]
    fn finish(
        &mut self,
        py: Python<'_>,
        names: Option<Vec<String>>,
        target: Option<String>,
        weights: Option<PyReadonlyArray1<'_, f64>>,
        model: Option<&Model>,
        threads: usize,
    ) -> PyResult<Table> {
        require(weights.as_ref().map_or(0, |_| 8 * self.rows))?;
        let weights = weights.map(|weights| weights.as_array().to_vec());
        let (mut columns, rows, model) =
            (take(&mut self.columns), self.rows, model.map(|model| model.0.clone()));
        let is_plain = |source: &Source| {
            matches!(source, Source::Unread | Source::Raw(Raw::Plain(Column::Bits(_))))
        };
        let threads = if columns.iter().all(is_plain) { 1 } else { threads };
        run(py, threads, move |_| {
            let mut table = mdnf::Table::builder(rows);
            if let Some(name) = target {
                let Some(Source::Raw(Raw::Plain(labels))) = columns.pop() else {
                    return Err(invalid("no labels"));
                };
                table = table.target(name, labels);
            }
            if let Some(weights) = weights {
                table = table.weights(&weights);
            }
            let is_named = names.is_some() || model.as_ref().is_some_and(|model| model.is_named);
            let own = model
                .as_ref()
                .map(|model| model.columns.iter().map(|column| column.name.clone()).collect());
            // Columns are the model's by name if they have names, and else by position.
            let places = own
                .as_ref()
                .filter(|_| names.is_some())
                .map(|own: &Vec<String>| HashMap::<_, _>::from_iter(zip(own.clone(), 0..)));
            let names = names
                .or(own)
                .unwrap_or_else(|| Var::all(columns.len()).map(|var| var.to_string()).collect());
            let expected = model.map(|model| model.expectations());
            let read = |(at, (source, name)): (usize, (Source, &String))| {
                let at = places.as_ref().map_or(Some(at), |places| places.get(name).copied());
                let reading = Reading {
                    name,
                    expected: expected.as_ref().and_then(|own| own.columns.get(&at?)),
                    ..Reading::default()
                };
                match expected.is_some() && reading.expected.is_none() {
                    true => Ok(None),
                    false => source.read(reading, rows),
                }
            };
            let typed: Vec<_> = columns.into_par_iter().zip(&names).enumerate().map(read).collect();
            for (name, typed) in zip(names, typed) {
                match typed? {
                    Some(typed) => table = table.column(name, typed),
                    None if is_named => {}
                    None => table = table.column(name, Column::Sparse(Vec::new())),
                }
            }
            Ok(Table(Arc::new(table.build().map_err(invalid_table)?.named(is_named))))
        })
    }
}

impl Source {
    fn read(self, reading: Reading, rows: usize) -> PyResult<Option<Typed>> {
        let raw = match self {
            Self::Unread => return Ok(None),
            Self::Raw(raw) => Ok(raw),
            Self::Arrow(mut column, chunks) => {
                chunks.iter().try_for_each(|chunk| column.push(chunk)).map(|()| column.finish())
            }
        };
        let (name, typed) = (reading.name, raw.and_then(|raw| reading.column(raw, rows)));
        let typed = typed.map_err(|fault| invalid_table(fault.in_column(name)))?;
        if has_infinity(&typed.column) {
            return Err(invalid(format_args!(
                "column {name:?} holds infinity, expected a finite number or NaN"
            )));
        }
        Ok(Some(typed))
    }
}

/// A finished table. Work that was interrupted may outlive the Python object.
#[pyclass(frozen, module = "mdnf._native")]
pub struct Table(pub Arc<mdnf::Table>);

#[pymethods]
impl Table {
    fn notes(&self) -> Vec<String> {
        self.0.notes().iter().map(ToString::to_string).collect()
    }
}

/// The bits of a table that must have no other cells.
pub fn sample_of(table: &mdnf::Table) -> PyResult<&Sample> {
    table.as_sample().ok_or_else(|| invalid("every cell and label must be 0 or 1"))
}

/// Holds arrays to the limit of files.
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
