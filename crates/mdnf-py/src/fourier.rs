//! Fourier coefficients, of a table or of counts.

use std::sync::Arc;

use mdnf::fourier::{self, Accumulator, Coefficient};
use mdnf::{BitColumn, Columns, Sample, Term, Var};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods};
use pyo3::prelude::*;

use crate::cells::{Table, sample_of};
use crate::work::{invalid, run};

/// An accumulator that never changes, so neither Ctrl-C nor a retried task can count a row twice.
#[pyclass(frozen, eq, module = "mdnf._native")]
#[derive(PartialEq)]
pub struct Counts(Arc<Accumulator>);

#[pymethods]
impl Counts {
    #[new]
    fn new(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(py.detach(|| Accumulator::from_bytes(bytes)).map_err(invalid)?)))
    }

    fn __getnewargs__(&self, py: Python<'_>) -> (Vec<u8>,) {
        (py.detach(|| self.0.to_bytes()),)
    }

    #[staticmethod]
    fn empty(vars: usize, degree: usize) -> PyResult<Self> {
        Ok(Self(Arc::new(Accumulator::new(vars, degree).map_err(invalid)?)))
    }

    fn added(&self, py: Python<'_>, table: &Table, threads: usize) -> PyResult<Self> {
        let (counts, table) = (self.0.clone(), table.0.clone());
        run(py, threads, move |_| {
            let mut sum = Accumulator::clone(&counts);
            sum.add(sample_of(&table)?).map_err(invalid)?;
            Ok(Self(Arc::new(sum)))
        })
    }

    fn merged(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        py.detach(|| {
            let mut sum = Accumulator::clone(&self.0);
            sum.merge(&other.0).map_err(invalid)?;
            Ok(Self(Arc::new(sum)))
        })
    }

    /// Variables, degree and examples.
    fn sizes(&self) -> (usize, usize, u64) {
        (self.0.vars(), self.0.degree(), self.0.examples())
    }
}

#[derive(Clone)]
enum Source {
    Rows(Arc<mdnf::Table>),
    Counts(Arc<Accumulator>),
}

/// The owner of what a [`fourier::Fourier`] borrows.
#[pyclass(frozen, module = "mdnf._native")]
pub struct Fourier {
    source: Source,
    biased: bool,
    threads: usize,
}

type Listed = Vec<(Vec<usize>, f64)>;

/// A [`Source`] as it is pickled: counts, or the variables, rows, packed columns and row counts
/// of a sample whose labels are its last column.
#[derive(FromPyObject, IntoPyObject)]
enum Pickled<'py> {
    Counts(Bound<'py, Counts>),
    Rows(usize, usize, Words<'py>, Option<Words<'py>>),
}

type Words<'py> = Bound<'py, PyArray1<u64>>;

#[pymethods]
impl Fourier {
    #[new]
    fn new(pickled: Pickled<'_>, biased: bool, threads: usize) -> PyResult<Self> {
        let source = match pickled {
            Pickled::Counts(counts) => Source::Counts(counts.get().0.clone()),
            Pickled::Rows(vars, rows, words, counts) => {
                let counts = counts.map(|counts| counts.to_vec()).transpose()?;
                Source::Rows(Arc::new(unpack(vars, rows, words.to_vec()?, counts)?))
            }
        };
        Ok(Self { source, biased, threads })
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Pickled<'py>, bool, usize)> {
        let pickled = match &self.source {
            Source::Counts(counts) => Pickled::Counts(Bound::new(py, Counts(counts.clone()))?),
            Source::Rows(table) => {
                let sample = sample_of(table)?;
                let counts = sample.counts().map(|counts| PyArray1::from_slice(py, counts));
                Pickled::Rows(sample.vars(), sample.rows(), pack(sample).into_pyarray(py), counts)
            }
        };
        Ok((pickled, self.biased, self.threads))
    }

    #[staticmethod]
    fn of_table(table: &Table, biased: bool, threads: usize) -> PyResult<Self> {
        sample_of(&table.0)?;
        Ok(Self { source: Source::Rows(table.0.clone()), biased, threads })
    }

    #[staticmethod]
    fn of_counts(counts: &Counts, biased: bool, threads: usize) -> Self {
        Self { source: Source::Counts(counts.0.clone()), biased, threads }
    }

    fn coefficient(&self, py: Python<'_>, set: Vec<u32>) -> PyResult<f64> {
        self.ask(py, move |view| view.coefficient(&term(&set)))
    }

    fn radius(&self, py: Python<'_>, set: Vec<u32>, delta: f64) -> PyResult<f64> {
        self.ask(py, move |view| view.radius(&term(&set), delta))
    }

    fn all<'py>(&self, py: Python<'py>, degree: usize) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(self.ask(py, move |view| view.all(degree))?.into_values().into_pyarray(py))
    }

    fn top(&self, py: Python<'_>, degree: usize, k: usize) -> PyResult<Listed> {
        self.ask(py, move |view| view.top(degree, k).map(listed))
    }

    fn above(&self, py: Python<'_>, degree: usize, threshold: f64) -> PyResult<Listed> {
        self.ask(py, move |view| view.above(degree, threshold).map(listed))
    }
}

impl Fourier {
    fn ask<T: Send + 'static>(
        &self,
        py: Python<'_>,
        question: impl FnOnce(&fourier::Fourier) -> Result<T, fourier::Error> + Send + 'static,
    ) -> PyResult<T> {
        let (source, biased) = (self.source.clone(), self.biased);
        run(py, self.threads, move |_| {
            let view = match &source {
                Source::Rows(table) => fourier::Fourier::new(sample_of(table)?),
                Source::Counts(counts) => counts.fourier(),
            };
            let view = if biased { view.biased().map_err(invalid)? } else { view };
            question(&view).map_err(invalid)
        })
    }
}

fn pack(sample: &Sample) -> Vec<u64> {
    let columns = Var::all(sample.vars()).map(|var| sample.inputs().column(var));
    Vec::from_iter(columns.chain([sample.labels().words()])).concat()
}

fn unpack(
    vars: usize,
    rows: usize,
    words: Vec<u64>,
    counts: Option<Vec<u64>>,
) -> PyResult<mdnf::Table> {
    let all = Columns::from_packed_columns(words, vars.saturating_add(1), rows).map_err(invalid)?;
    let labels = BitColumn::from_words(all.column(Var::new(vars)), rows);
    let features = Vec::from_iter(Var::all(vars));
    let mut sample = Sample::new(all.select(&features), labels).map_err(invalid)?;
    if let Some(counts) = counts {
        sample = sample.with_counts(counts).map_err(invalid)?;
    }
    let names = features.iter().map(Var::to_string).collect();
    mdnf::Table::from_sample(sample, names, Some("y".into())).map_err(invalid)
}

fn term(positions: &[u32]) -> Term {
    positions.iter().map(|&position| Var::new(position as usize)).collect()
}

fn listed(found: Vec<Coefficient>) -> Listed {
    let positions = |set: Term| set.vars().iter().map(|var| var.index()).collect();
    found.into_iter().map(|Coefficient { set, value }| (positions(set), value)).collect()
}
