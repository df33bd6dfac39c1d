//! Fault trees: their files, figures and examples.

use std::path::PathBuf;
use std::sync::Arc;

use mdnf::io::{Dialect, Format, Output, Stored, open, read_stored};
use mdnf::random::{ExampleOracle, RandomTree};
use mdnf::table::NamedTree;
use mdnf::tree::{CutSets, Importance, LISTING_LIMIT};
use mdnf::{EventLog, ModelComparison, Var, leading_cut_sets, probability_of};
use pyo3::prelude::*;

use crate::cells::Table;
use crate::formula::{Examples, draw};
use crate::model::Model;
use crate::work::{invalid, invalid_table, run};

#[pyclass(frozen, module = "mdnf._native")]
pub struct Tree(Arc<NamedTree>, Option<Arc<mdnf::Model>>);

impl Tree {
    /// It keeps the model, which alone knows what its events mean in a table.
    pub fn of(model: Arc<mdnf::Model>) -> Self {
        Self(model.to_tree().into(), Some(model))
    }

    fn stored(stored: Stored) -> Self {
        match stored {
            Stored::Model(model) => Self::of(model.into()),
            Stored::Tree(named) => Self(named.into(), None),
        }
    }
}

/// The names in a cut set, and its probability.
type CutSet = (Vec<String>, Option<f64>);
/// A name, its probability, Birnbaum, Fussell-Vesely, RAW and RRW.
type Event = (String, f64, f64, f64, f64, f64);
/// Two names, and the share of rows with both, as observed and as by chance.
type Pair = ([String; 2], f64, f64);
/// How many cut sets there are, and the leading ones.
type Counted = (f64, Vec<CutSet>);
/// Whether they are equivalent, the shared, missing and extra cut sets, the uniform disagreement, and
/// the probabilities of each top event and of each alone.
type Compared = (bool, Option<[Counted; 3]>, f64, Option<[f64; 4]>);

#[pymethods]
impl Tree {
    #[new]
    fn new(text: &[u8]) -> PyResult<Self> {
        Ok(Self::stored(read_stored(text).map_err(invalid)?))
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((self.text(if self.1.is_some() { "a.json" } else { "a.xml" }.into())?.into_bytes(),))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        let stored = open(&path)
            .and_then(read_stored)
            .map_err(|error| invalid(error.in_file(path.display())))?;
        Ok(Self::stored(stored))
    }

    #[staticmethod]
    fn random(vars: usize, width: usize, reads: usize, signed: bool, seed: u64) -> PyResult<Self> {
        Ok(Self(
            NamedTree::new(
                RandomTree { vars, width, reads, signed }.draw(seed).map_err(invalid)?,
                None,
            )
            .into(),
            None,
        ))
    }

    /// In the format that the ending of `path` asks for.
    fn text(&self, path: PathBuf) -> PyResult<String> {
        let (format, mut text) = (Format::named(&path).map_err(invalid)?, Vec::new());
        let written = match self.1.as_deref().cloned() {
            Some(mut model) => {
                model.set_event_probabilities(&self.0.probabilities);
                format.write(&mut text, &model, Dialect::Standard)
            }
            None => format.write_tree(&mut text, &self.0, Dialect::Standard),
        };
        written.map_err(invalid)?;
        String::from_utf8(text).map_err(invalid)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        save(path.clone(), self.text(path)?.as_bytes())
    }

    fn model(&self) -> Model {
        Model(self.1.clone().unwrap_or_else(|| mdnf::Model::from_tree(&self.0).into()))
    }

    fn caveat(&self) -> Option<String> {
        self.0.caveat()
    }

    /// A line for each gate.
    fn gates(&self) -> Vec<String> {
        let named =
            NamedTree { gate_names: Some(self.0.distinct_gate_names()), ..(*self.0).clone() };
        let own = self.1.as_ref().filter(|model| model.gates.is_some());
        own.map_or_else(
            || mdnf::Model::from_tree(&named).describe_gates(),
            |model| model.describe_gates(),
        )
    }

    /// Each variable's name and probability.
    fn events(&self) -> Vec<(String, Option<f64>)> {
        Var::all(self.0.tree.vars())
            .map(|var| (self.0.name(var), self.0.probabilities.get(&var).copied()))
            .collect()
    }

    /// The numbers of gates and of their inputs.
    fn size(&self) -> (usize, usize) {
        (self.0.tree.gates().len(), self.0.tree.inputs().count())
    }

    fn with_probabilities(
        &self,
        probabilities: Vec<(String, f64)>,
        mission_time: Option<f64>,
    ) -> PyResult<Self> {
        let mut named = (*self.0).clone();
        mission_time.into_iter().for_each(|time| named.set_mission_time(time));
        match named.set_probabilities(probabilities).first() {
            Some(name) => Err(invalid(format_args!("the tree has no event {name:?}"))),
            None => Ok(Self(named.into(), self.1.clone())),
        }
    }

    /// The tree at the probabilities in `table`, the rates of its positive labels and of the top event,
    /// and the dependent pairs.
    fn measured(
        &self,
        py: Python<'_>,
        table: &Table,
        positive: Option<String>,
        threads: usize,
    ) -> PyResult<(Self, Option<f64>, f64, Vec<Pair>)> {
        let (mut named, own, model, table) =
            ((*self.0).clone(), self.1.clone(), self.model().0, table.0.clone());
        run(py, threads, move |_| {
            let mut log = EventLog::default();
            log.add(&model, &table).map_err(invalid_table)?;
            if table.target().is_some()
                && !log.add_labels(&model, &table, positive.as_deref()).map_err(invalid_table)?
            {
                return Err(invalid("say with positive= which label is the top event"));
            }
            log.probabilities().for_each(|(var, chance)| named.set_probability(var, chance));
            let pairs = log
                .dependences()
                .into_iter()
                .map(|pair| (pair.events.map(|var| named.name(var)), pair.observed, pair.expected));
            let pairs = pairs.collect();
            Ok((Self(named.into(), own), log.observed_rate(), log.predicted_rate(), pairs))
        })
    }

    fn count_by_size(&self, py: Python<'_>) -> PyResult<Vec<f64>> {
        let named = self.0.clone();
        run(py, 1, move |_| Ok(named.tree.cut_sets().map_err(invalid)?.count_by_size()))
    }

    fn cut_sets(&self, py: Python<'_>, most: Option<usize>) -> PyResult<Vec<CutSet>> {
        let named = self.0.clone();
        run(py, 1, move |_| {
            let sets = named.tree.cut_sets().map_err(invalid)?;
            if most.is_none_or(|most| most > LISTING_LIMIT) && sets.count() > LISTING_LIMIT as f64 {
                return Err(invalid(mdnf::tree::Error::TooManyCutSets(sets.count())));
            }
            Ok(counted(&named, &named.tree, &sets, most.unwrap_or(LISTING_LIMIT)).1)
        })
    }

    fn quantify(
        &self,
        py: Python<'_>,
        most: usize,
    ) -> PyResult<(f64, Option<Counted>, Vec<Event>)> {
        let named = self.0.clone();
        require(&named, named.unknown_events().first())?;
        run(py, 1, move |_| {
            let mut found =
                named.tree.quantify(|var| named.probabilities[&var]).map_err(invalid)?;
            Importance::rank(&mut found.events);
            let event = |at: &Importance| {
                (named.name(at.var), at.probability, at.birnbaum, at.fussell_vesely, at.raw, at.rrw)
            };
            let cut_sets =
                found.cut_sets.ok().map(|sets| counted(&named, &named.tree, &sets, most));
            Ok((found.probability, cut_sets, found.events.iter().map(event).collect()))
        })
    }

    fn compare(
        &self,
        py: Python<'_>,
        other: &Self,
        most: usize,
        threads: usize,
    ) -> PyResult<Compared> {
        let (named, other) = (*self.0).clone().aligned((*other.0).clone()).map_err(invalid)?;
        run(py, threads, move |_| {
            let found = ModelComparison::new(&named, &other, 0);
            let sets = found.cut_sets.as_ref().ok().map(|sets| {
                [&sets.shared, &sets.missing, &sets.extra]
                    .map(|sets| counted(&named, &other, sets, most))
            });
            let weighted =
                found.weighted.map(|at| [at.reference, at.other, at.only_reference, at.only_other]);
            Ok((found.is_equivalent(), sets, found.uniform.rate(), weighted))
        })
    }

    fn sample<'py>(
        &self,
        py: Python<'py>,
        rows: usize,
        noise: f64,
        seed: u64,
        threads: usize,
    ) -> PyResult<Examples<'py>> {
        require(
            &self.0,
            self.0.unknown_events().iter().find(|var| self.0.failure_rates.contains_key(var)),
        )?;
        let oracle = ExampleOracle::of_tree(self.0.tree.clone(), seed)
            .with_probabilities(self.0.probabilities.clone());
        draw(
            py,
            oracle.and_then(|oracle| oracle.with_noise(noise)).map_err(invalid)?,
            rows,
            threads,
        )
    }
}

/// Writes the file whole or not at all.
pub fn save(path: PathBuf, text: &[u8]) -> PyResult<()> {
    let mut file = Output::create(path)?;
    std::io::Write::write_all(&mut file, text)?;
    Ok(file.finish()?)
}

fn counted(named: &NamedTree, other: &mdnf::Tree, sets: &CutSets, most: usize) -> Counted {
    let leading =
        leading_cut_sets(sets, most.min(LISTING_LIMIT), probability_of(named, other)).into_iter();
    (
        sets.count(),
        leading
            .map(|(set, chance)| (named.literal_names(set.literals().iter().copied()), chance))
            .collect(),
    )
}

fn require(named: &NamedTree, unknown: Option<&Var>) -> PyResult<()> {
    let Some(&var) = unknown else { return Ok(()) };
    let lack = if named.failure_rates.contains_key(&var) {
        "a failure rate, and needs a mission_time"
    } else {
        "no probability"
    };
    Err(invalid(format_args!("the event {:?} has {lack}; see with_probabilities", named.name(var))))
}
