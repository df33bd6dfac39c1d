use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, value_parser};
use itertools::Itertools;
use mdnf::learn::paper::Accuracy;
use mdnf::random::{Basis, Conditions, Figure, Obstacle};
use mdnf::{Dnf, Term, theorem_parameters};
use serde_json::{Value, json};

use crate::console::{self, Console};
use crate::files;
use crate::text::{conjunction, counted, names_in};

#[derive(Args)]
pub struct Check {
    /// A monotone formula, in DIMACS-DNF or PLA
    formula: PathBuf,
    /// The size of the sets of variables
    #[arg(long, value_name = "S")]
    #[arg(value_parser = value_parser!(u8).range(1..=Conditions::SET_SIZE_LIMIT as i64))]
    degree: u8,
    /// The error for which examples are counted
    #[arg(long, value_name = "E", default_value_t = 0.01)]
    epsilon: f64,
    /// The chance of failure for which examples are counted
    #[arg(long, value_name = "D", default_value_t = 0.05)]
    delta: f64,
    /// Fixes the random inputs, if alpha has to be estimated
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Print one JSON object, which `learn --parameters` reads
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self, console: Console) -> Result<()> {
        let accuracy = Accuracy::new(self.epsilon, self.delta)?;
        let file = files::read_formula(&self.formula)?;
        let monotone = file.formula.to_monotone().with_context(|| {
            let name = files::input_name(&self.formula);
            format!("{name}: the formula is signed (it negates a variable), but the paper's conditions are for monotone DNF")
        })?;
        let spinner = console.spinner("Checking");
        // Examples show only the function, so it is the reduced form that Algorithm A meets.
        let formula = monotone.reduce();
        let found = Conditions::check(&formula, self.degree.into(), self.seed)
            .with_context(|| files::input_name(&self.formula))?;
        drop(spinner);
        let dropped = file.formula.terms().len() - formula.terms().len();
        if dropped > 0 {
            console
                .note(format!("left out {} that others make redundant", counted(dropped, "term")));
        }
        let needed =
            || theorem_parameters(&found).examples_needed(formula.vars(), self.epsilon, self.delta);
        let examples = found.obstacle.is_none().then(needed).transpose()?;
        let names = file.names.unwrap_or_default();
        let report = Report { formula, names, found, accuracy, examples };
        if self.json {
            console::print_json(&report.to_json())
        } else {
            console::print(|out| report.write(out))
        }
    }
}

struct Report {
    formula: Dnf,
    names: Vec<String>,
    found: Conditions,
    accuracy: Accuracy,
    examples: Option<f64>,
}

impl Report {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let Conditions { set_size, alpha, beta, upsilon, gamma, kappa, .. } = &self.found;
        let (terms, vars) = (self.formula.terms().len(), self.formula.vars());
        let (size, vars) = (counted(terms, "term"), counted(vars, "variable"));
        writeln!(out, "{size} over {vars}, at degree {set_size}\n")?;
        let mut row = |label: &str, (value, basis): (String, &str), witness: Option<String>| {
            let line =
                format!("{label:<13} {value:<24} {basis:<8} {}", witness.unwrap_or_default());
            writeln!(out, "{}", line.trim_end())
        };
        let term = |place: usize| format!("term {}", self.term(place));
        row("(C1) alpha", shown(alpha, number), alpha.witness.map(term))?;
        for (beta, count) in beta.iter().zip(1..=terms) {
            row(&format!("(C2) beta {count}"), shown(beta, number), None)?;
        }
        let counts = self.term_counts().iter().join(" ");
        let worst = format!("{}, with #g = {counts}", self.set(&upsilon.witness));
        row("(C3) Upsilon", shown(upsilon, number), (upsilon.value > 0.0).then_some(worst))?;
        let shared = gamma.witness.as_ref().map(|set| self.set(set));
        row("(C4) gamma", shown(gamma, |count| count.to_string()), shared)?;
        row("(C5) kappa", shown(kappa, |width| width.to_string()), kappa.witness.map(term))?;
        row("     Delta", shown(&self.found.delta(), number), None)?;
        writeln!(out, "\n{}", self.verdict())?;
        if let Some(examples) = self.examples {
            let (epsilon, delta) = (self.accuracy.epsilon(), self.accuracy.delta());
            if examples.is_finite() {
                write!(out, "Algorithm A draws at most {} examples ", number(examples))?;
            } else {
                write!(out, "The count of Algorithm A's examples overflows ")?;
            }
            writeln!(out, "at epsilon = {epsilon:?} and delta = {delta:?}.")?;
        }
        if alpha.basis == Basis::Sampled {
            let confidence = 100.0 * (1.0 - Conditions::RISK);
            writeln!(out, "Sampled intervals hold with {confidence}% confidence.")?;
        }
        Ok(())
    }

    fn verdict(&self) -> String {
        let cause = match self.found.obstacle {
            None => return "Theorem 5 applies.".into(),
            Some(Obstacle::Undecided) => {
                return "Theorem 5 is not shown to apply: the sign of Delta is open.".into();
            }
            Some(Obstacle::NotReduced) => "the formula is not reduced".into(),
            Some(Obstacle::NoGap) => "Delta is not positive (try a lower --degree)".into(),
            Some(Obstacle::ShortTerm(place)) => {
                format!("the term {} has fewer variables than the degree", self.term(place))
            }
        };
        format!("Theorem 5 does not apply: {cause}.")
    }

    fn to_json(&self) -> Value {
        let Conditions { alpha, beta, upsilon, gamma, kappa, obstacle, .. } = &self.found;
        let numbered = |set: &Term| Value::from_iter(set.vars().iter().map(|var| var.index() + 1));
        let term = |&place: &usize| numbered(&self.formula.terms()[place]);
        let beta =
            beta.iter().map(|beta| detail(beta, Value::from_iter(beta.witness.iter().map(term))));
        let (safe, delta) = (theorem_parameters(&self.found), self.found.delta());
        json!({
            "degree": safe.set_size,
            "alpha": safe.alpha,
            "upsilon": safe.upsilon,
            "gamma": safe.gamma,
            "kappa": safe.max_width,
            "delta": delta.low,
            "applies": obstacle.is_none(),
            "verdict": self.verdict(),
            "examples": self.examples,
            "vars": self.formula.vars(),
            "terms": self.formula.terms().len(),
            "term_counts": self.term_counts(),
            "figures": {
                "alpha": detail(alpha, alpha.witness.as_ref().map(term).into()),
                "beta": Value::from_iter(beta),
                "upsilon": detail(upsilon, numbered(&upsilon.witness)),
                "gamma": detail(gamma, gamma.witness.as_ref().map(numbered).into()),
                "kappa": detail(kappa, kappa.witness.as_ref().map(term).into()),
                "delta": detail(&delta, Value::Null),
            },
        })
    }

    /// #g_U for the set with the greatest Υ.
    fn term_counts(&self) -> Vec<usize> {
        self.found.profile(&self.formula, &self.found.upsilon.witness).term_counts
    }

    fn term(&self, place: usize) -> String {
        conjunction(&names_in(&self.formula.terms()[place], &self.names))
    }

    fn set(&self, set: &Term) -> String {
        format!("set {}", conjunction(&names_in(set, &self.names)))
    }
}

fn detail<T: Copy + Into<Value>, W>(figure: &Figure<T, W>, witness: Value) -> Value {
    let [value, low, high]: [Value; 3] = [figure.value, figure.low, figure.high].map(T::into);
    json!({"value": value, "interval": [low, high], "basis": word(figure.basis), "witness": witness})
}

/// A figure's value or interval, and its basis.
fn shown<T: Copy, W>(figure: &Figure<T, W>, format: fn(T) -> String) -> (String, &'static str) {
    let text = match figure.basis {
        Basis::Exact => format(figure.value),
        _ => format!("{} to {}", format(figure.low), format(figure.high)),
    };
    (text, word(figure.basis))
}

fn word(basis: Basis) -> &'static str {
    match basis {
        Basis::Exact => "exact",
        Basis::Bounded => "bounded",
        Basis::Sampled => "sampled",
    }
}

/// Four significant digits.
fn number(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 0.01..1e4 => format!("{value:.*}", (3.0 - size.log10().floor()) as usize),
        _ => format!("{value:.3e}"),
    }
}
