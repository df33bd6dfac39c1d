use std::collections::HashMap;
use std::io::{self, Write};
use std::iter::zip;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use itertools::Itertools;
use mdnf::io::NamedDnf;
use mdnf::random::Disagreement;
use mdnf::{Comparison, Literal, SignedDnf, Term, Var};
use serde_json::{Value, json};

use crate::console::{self, Console};
use crate::files;
use crate::text::{conjunction, names_in, percent};

#[derive(Args)]
pub struct Compare {
    /// The formula taken as the truth, in DIMACS-DNF or PLA
    reference: PathBuf,
    /// The formula to judge
    other: PathBuf,
    /// Fixes the random inputs, if there are too many variables to try them all
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn run(self, console: Console) -> Result<()> {
        files::share_no_stdin(&self.reference, &self.other)?;
        let reference = files::read_formula(&self.reference)?;
        let other = files::read_formula(&self.other)?;
        let spinner = console.spinner("Comparing");
        let (other, names) = align(reference.names, other)?;
        let terms = reference.formula.compare(&other);
        let disagreement = Disagreement::between_signed(&reference.formula, &other, self.seed);
        drop(spinner);
        if self.json {
            console::print_json(&to_json(&terms, disagreement))
        } else {
            console::print(|out| report(out, &terms, &names, disagreement))
        }
    }
}

/// `other` in the reference's numbering, and what names there are for the variables.
///
/// Variables match by name if the files have a name in common, and otherwise by position.
fn align(reference: Option<Vec<String>>, other: NamedDnf) -> Result<(SignedDnf, Vec<String>)> {
    let (ours, theirs) = (reference.unwrap_or_default(), other.names.unwrap_or_default());
    let all = Vec::from_iter(ours.iter().chain(&theirs).unique().cloned());
    if all.len() == ours.len() + theirs.len() {
        return Ok((other.formula, if ours.is_empty() { theirs } else { ours }));
    }
    let position: HashMap<_, _> = zip(&all, 0..).collect();
    let moved = |literal: Literal| {
        Literal { var: Var::new(position[&theirs[literal.var.index()]]), ..literal }.code()
    };
    let renumber = |term: &Term| Literal::of_term(term).map(moved).collect();
    let terms = other.formula.terms().iter().map(renumber).collect();
    Ok((SignedDnf::new(all.len(), terms)?, all))
}

fn report(
    out: &mut dyn Write,
    terms: &Comparison,
    names: &[String],
    disagreement: Disagreement,
) -> io::Result<()> {
    let Comparison { shared, missing, extra } = terms;
    let (shared, lacks, adds) = (shared.len(), missing.len(), extra.len());
    writeln!(out, "Terms: {shared} shared, {lacks} missing, {adds} extra")?;
    for (kind, listed) in [("missing", missing), ("extra", extra)] {
        for term in listed {
            writeln!(out, "  {kind:<8} {}", signed_conjunction(term, names))?;
        }
    }
    let rate = percent(disagreement.rate());
    if is_equivalent(terms, disagreement) {
        writeln!(out, "The formulas are equivalent.")
    } else if disagreement.is_exact() {
        writeln!(out, "The formulas disagree on {rate} of all inputs.")
    } else {
        let (low, high) = disagreement.interval().into_inner();
        let (low, high, inputs) = (percent(low), percent(high), Disagreement::SAMPLED_INPUTS);
        write!(out, "The formulas disagree on {rate} of {inputs} random inputs ")?;
        writeln!(out, "(95% interval: {low} to {high}).")
    }
}

/// Signed formulas with different terms may still compute one function.
fn is_equivalent(terms: &Comparison, disagreement: Disagreement) -> bool {
    terms.is_exact() || disagreement.is_exact() && disagreement.rate() == 0.0
}

fn signed_conjunction(term: &Term, names: &[String]) -> String {
    let shown = |Literal { var, negated }| {
        let name = conjunction(&names_in(&Term::from_iter([var]), names));
        if negated { format!("not {name}") } else { name }
    };
    if term.width() == 0 { conjunction(&[]) } else { Literal::of_term(term).map(shown).join(" & ") }
}

fn to_json(terms: &Comparison, disagreement: Disagreement) -> Value {
    let number = |Literal { var, negated }| (var.index() as i64 + 1) * if negated { -1 } else { 1 };
    let numbered = |term: &Term| Value::from_iter(Literal::of_term(term).map(number));
    json!({
        "equivalent": is_equivalent(terms, disagreement),
        "shared": terms.shared.len(),
        "missing": terms.missing.len(),
        "extra": terms.extra.len(),
        "missing_terms": Value::from_iter(terms.missing.iter().map(numbered)),
        "extra_terms": Value::from_iter(terms.extra.iter().map(numbered)),
        "disagreement": {
            "rate": disagreement.rate(),
            "exact": disagreement.is_exact(),
            "interval": disagreement.interval().into_inner(),
        },
    })
}
