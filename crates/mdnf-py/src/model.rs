//! Fitting, predicting and `model.json`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use mdnf::io::{Dialect, Format, ending, read_model, write_model, write_sql_for};
use mdnf::table::Rule;
use mdnf::{Fitted, Fitter, Learner};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::cells::Table;
use crate::tree::{Tree, save};
use crate::work::{invalid, invalid_table, run};

#[pyclass(frozen, module = "mdnf._native")]
pub struct Model(pub Arc<mdnf::Model>);

#[derive(FromPyObject)]
struct Settings {
    seed: u64,
    effort: f64,
    max_terms: Option<usize>,
    max_width: Option<usize>,
    monotone: bool,
    exact: bool,
    positive: Option<String>,
    tree: bool,
}

/// A rule: the text of each condition, its support, unique and wrong examples, and its rate.
type Described = (Vec<String>, u64, u64, u64, f64);

impl Model {
    fn with_bounds<Formula>(fitted: Fitted<Formula>) -> (Self, f64, f64, Vec<String>) {
        let (notes, trust) =
            (fitted.notes.iter().map(ToString::to_string).collect(), fitted.learned.trust);
        (Self(Arc::new(fitted.model)), trust.error_bound, trust.missed_bound, notes)
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(json: &[u8]) -> PyResult<Self> {
        Ok(Self(Arc::new(read_model(json).map_err(invalid)?)))
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        let mut json = Vec::new();
        write_model(&mut json, &self.0)?;
        Ok((json,))
    }

    /// The model, its bounds on errors and on missed positives, and the notes on columns.
    #[staticmethod]
    fn fit(
        py: Python<'_>,
        table: &Table,
        settings: Settings,
        threads: usize,
    ) -> PyResult<(Self, f64, f64, Vec<String>)> {
        let Settings { seed, effort, max_terms, max_width, monotone, exact, positive, tree } =
            settings;
        let mut learner =
            Learner::default().seed(seed).exact(exact).effort(effort).map_err(invalid)?;
        if let Some(limit) = max_terms {
            learner = learner.max_terms(limit);
        }
        if let Some(limit) = max_width {
            learner = learner.max_width(limit);
        }
        let (fitter, table) = (Fitter { learner, positive, monotone }, table.0.clone());
        run(py, threads, move |abandoned| {
            let watch = |_: &_| match abandoned.load(Ordering::Relaxed) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            };
            let fitted = match tree {
                true => fitter.fit_tree_watched(&table, watch).map(Self::with_bounds),
                false => fitter.fit_watched(&table, watch).map(Self::with_bounds),
            };
            fitted.map_err(invalid_table)
        })
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        table: &Table,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let (model, table) = (self.0.clone(), table.0.clone());
        let holds = run(py, threads, move |_| {
            Ok(Vec::from_iter(model.predict(&table).map_err(invalid_table)?.iter()))
        });
        Ok(holds?.into_pyarray(py))
    }

    fn probabilities<'py>(
        &self,
        py: Python<'py>,
        table: &Table,
        threads: usize,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (model, table) = (self.0.clone(), table.0.clone());
        let chances = run(py, threads, move |_| model.probabilities(&table).map_err(invalid_table));
        Ok(chances?.into_pyarray(py))
    }

    /// A name whose ending names no format gets a `model.json`.
    fn save(&self, path: PathBuf) -> PyResult<()> {
        let (format, mut text) =
            (ending(&path).and_then(|_| Format::named(&path).ok()), Vec::new());
        format
            .unwrap_or(Format::Model)
            .write(&mut text, &self.0, Dialect::Standard)
            .map_err(invalid)?;
        save(path, &text)
    }

    fn tree(&self) -> Tree {
        Tree::of(self.0.clone())
    }

    /// A line for each gate, or none if the model is rules.
    fn gates(&self) -> Vec<String> {
        self.0.describe_gates()
    }

    fn sql(&self, dialect: &str) -> PyResult<String> {
        let mut text = Vec::new();
        write_sql_for(&mut text, &self.0, dialect.parse().map_err(invalid)?)?;
        String::from_utf8(text).map_err(invalid)
    }

    /// The rules that decide the label, and the others.
    fn rules(&self) -> (Vec<Described>, Vec<Described>) {
        let entry = |rule: &Rule| {
            let seen = rule.evidence;
            (self.0.describe(rule), seen.positives, seen.unique, seen.negatives, rule.rate)
        };
        (self.0.rules.iter().map(entry).collect(), self.0.other_rules.iter().map(entry).collect())
    }

    fn columns(&self) -> Vec<String> {
        self.0.columns.iter().map(|column| column.name.clone()).collect()
    }

    fn used_columns(&self) -> Vec<usize> {
        self.0.rated_columns()
    }

    fn is_named(&self) -> bool {
        self.0.is_named
    }

    fn labels(&self) -> (String, String) {
        (self.0.classes.negative(), self.0.classes.positive.clone())
    }
}
