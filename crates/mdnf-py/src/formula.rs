//! Random formulas, their examples, and the paper's conditions.

use mdnf::random::{Conditions, ExampleOracle, Figure, MixedDnf, Obstacle, with_random_signs};
use mdnf::{Backend, Literal, Oracle, Rows, SignedDnf, Term, Var};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::cells::{Table, check_size, sample_of};
use crate::work::{invalid, run};

/// A DNF. Its literals cross the border as in DIMACS: from one, and negative if negated.
#[pyclass(frozen, module = "mdnf._native")]
pub struct Formula(SignedDnf);

/// A value, its interval, and how that is known.
type Measured = (f64, f64, f64, String);

type Array<'py, T> = Bound<'py, PyArray1<T>>;

#[pymethods]
impl Formula {
    #[new]
    fn new(vars: usize, terms: Vec<Vec<i64>>) -> PyResult<Self> {
        let code = |&literal: &i64| match literal.unsigned_abs() as usize {
            number @ 1.. if number <= vars.min(Var::LIMIT) => {
                Ok(Literal { var: Var::new(number - 1), negated: literal < 0 }.code())
            }
            _ => Err(invalid(format_args!("the literal {literal} is not one of ±1 to ±{vars}"))),
        };
        let terms = terms.iter().map(|term| term.iter().map(code).collect());
        Ok(Self(SignedDnf::new(vars, terms.collect::<PyResult<_>>()?).map_err(invalid)?))
    }

    #[staticmethod]
    fn random(
        py: Python<'_>,
        vars: usize,
        terms: usize,
        widths: Vec<usize>,
        signed: bool,
        seed: u64,
    ) -> PyResult<Self> {
        run(py, 1, move |_| {
            let formula = MixedDnf::new(vars, terms, &widths).map_err(invalid)?.draw(seed);
            Ok(Self(if signed { with_random_signs(&formula, seed) } else { formula.into() }))
        })
    }

    fn terms(&self) -> Vec<Vec<i64>> {
        let number =
            |Literal { var, negated }| (var.index() as i64 + 1) * if negated { -1 } else { 1 };
        self.0
            .terms()
            .iter()
            .map(|term: &Term| Literal::of_term(term).map(number).collect())
            .collect()
    }

    fn reduce(&self, py: Python<'_>) -> Self {
        Self(py.detach(|| self.0.reduce()))
    }

    fn evaluate<'py>(&self, py: Python<'py>, table: &Table) -> PyResult<Array<'py, u8>> {
        let inputs = sample_of(&table.0)?.inputs();
        let (found, vars) = (inputs.vars(), self.0.vars());
        if found != vars {
            return Err(invalid(format_args!("X has {found} columns, expected {vars}")));
        }
        let values = py.detach(|| Vec::from_iter(self.0.evaluate_all(inputs).iter().map(u8::from)));
        Ok(values.into_pyarray(py))
    }

    fn sample<'py>(
        &self,
        py: Python<'py>,
        rows: usize,
        bias: f64,
        noise: f64,
        seed: u64,
        threads: usize,
    ) -> PyResult<Examples<'py>> {
        let oracle = ExampleOracle::new(self.0.clone(), seed).with_bias(bias);
        draw(
            py,
            oracle.and_then(|oracle| oracle.with_noise(noise)).map_err(invalid)?,
            rows,
            threads,
        )
    }

    /// α, Υ, γ, κ, Δ and each β, and what keeps the theorem from applying.
    fn check(
        &self,
        py: Python<'_>,
        degree: usize,
        seed: u64,
        threads: usize,
    ) -> PyResult<(Vec<Measured>, Option<String>)> {
        let negates = || invalid("the conditions are for monotone formulas, and this one negates");
        let formula = self.0.to_monotone().ok_or_else(negates)?;
        let found = run(py, threads, move |_| {
            Conditions::check(&formula.reduce(), degree, seed).map_err(invalid)
        })?;
        let mut figures = vec![
            measured(&found.alpha, f64::from),
            measured(&found.upsilon, f64::from),
            measured(&found.gamma, |count| count as f64),
            measured(&found.kappa, |count| count as f64),
            measured(&found.delta(), f64::from),
        ];
        figures.extend(found.beta.iter().map(|beta| measured(beta, f64::from)));
        let obstacle = found.obstacle.map(|obstacle| match obstacle {
            Obstacle::NotReduced => "a term contains another",
            Obstacle::ShortTerm(_) => "a term has fewer variables than the degree",
            Obstacle::NoGap => "delta is not positive",
            Obstacle::Undecided => "the interval for delta holds both signs",
        });
        Ok((figures, obstacle.map(String::from)))
    }
}

/// Rows that are packed into whole words, and their labels.
pub type Examples<'py> = (Array<'py, u64>, Array<'py, u8>);

pub fn draw(
    py: Python<'_>,
    mut oracle: ExampleOracle,
    rows: usize,
    threads: usize,
) -> PyResult<Examples<'_>> {
    check_size(rows, oracle.vars().max(64))?;
    let (words, labels) = run(py, threads, move |_| {
        let sample = oracle.draw(rows);
        let packed = Rows::from_columns(sample.inputs(), 0..rows, Backend::default());
        let words = packed.words()[..rows * packed.row_words()].to_vec();
        Ok((words, Vec::from_iter(sample.labels().iter().map(u8::from))))
    })?;
    Ok((words.into_pyarray(py), labels.into_pyarray(py)))
}

fn measured<T: Copy, Witness>(figure: &Figure<T, Witness>, number: fn(T) -> f64) -> Measured {
    let basis = format!("{:?}", figure.basis).to_lowercase();
    (number(figure.value), number(figure.low), number(figure.high), basis)
}
