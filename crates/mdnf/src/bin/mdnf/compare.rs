use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use mdnf::io::figure;
use mdnf::random::Disagreement;
use mdnf::tree::{CutSets, LISTING_LIMIT};
use mdnf::{Cube, Literal, ModelComparison, NamedTree, Weighted, leading_cut_sets, probability_of};
use serde_json::{Value, json};

use crate::console::{self, Console};
use crate::files;
use crate::probabilities::{self, Probabilities};
use crate::text::{percent, signed_conjunction};
use crate::tree_report::count_to_json;

/// The cut sets of each kind that are listed for a tree.
const LISTED: usize = 20;

#[derive(Args)]
pub struct Compare {
    /// The model taken as the truth: a model.json, a formula, or a fault tree
    reference: PathBuf,
    /// The model to judge
    other: PathBuf,
    #[command(flatten)]
    probabilities: Probabilities,
    /// How many missing and extra cut sets to list [default: 20, and all terms of two formulas]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    top: Option<u32>,
    /// Fixes the random inputs, if there are too many variables to try them all
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

struct Outcome {
    named: NamedTree,
    found: ModelComparison,
    are_formulas: bool,
    /// The missing cut sets, and the extra ones.
    sides: Option<[Side; 2]>,
}

struct Side {
    count: f64,
    listed: Vec<(Cube, Option<f64>)>,
    /// The sum of the probabilities of all.
    weight: Option<f64>,
}

impl Compare {
    pub fn run(self, console: Console) -> Result<()> {
        files::share_no_stdin(&self.reference, &self.other)?;
        let [reference, other] = [&self.reference, &self.other]
            .map(|path| files::read_stored(path).map(|stored| stored.into_tree()));
        let (reference, other) = (reference?, other?);
        reference
            .caveat()
            .or_else(|| other.caveat())
            .iter()
            .for_each(|caveat| console.warn(caveat));
        let are_formulas = reference.gate_names.is_none() && other.gate_names.is_none();
        let (mut named, other) = reference.aligned(other)?;
        if let Some(bias) = self.probabilities.bias {
            other.events().into_iter().for_each(|var| named.set_probability(var, bias));
        }
        self.probabilities.apply(&mut named, &self.reference, console)?;
        if self.probabilities.are_given() {
            let events = [named.tree.events(), other.events()].concat().into_iter();
            let unknown =
                Vec::from_iter(events.filter(|var| !named.probabilities.contains_key(var)));
            probabilities::require(
                &named,
                &unknown[..unknown.len().min(1)],
                &self.reference,
                "--probabilities or --bias",
            )?;
        }

        let spinner = console.spinner("Comparing");
        let (found, probability) =
            (ModelComparison::new(&named, &other, self.seed), probability_of(&named, &other));
        let most =
            self.top.map_or(if are_formulas { LISTING_LIMIT } else { LISTED }, |top| top as usize);
        let side = |sets: &CutSets| Side {
            count: sets.count(),
            listed: leading_cut_sets(sets, most, probability),
            weight: probability.map(|probability| sets.total_probability(probability)),
        };
        let sides = found.cut_sets.as_ref().ok().map(|sets| [&sets.missing, &sets.extra].map(side));
        drop(spinner);
        let outcome = Outcome { named, found, are_formulas, sides };
        if self.json {
            console::print_json(&outcome.to_json())
        } else {
            console::print(|out| outcome.report(out))
        }
    }
}

impl Outcome {
    fn report(&self, out: &mut dyn Write) -> io::Result<()> {
        let (sets, models) =
            if self.are_formulas { ("Terms", "formulas") } else { ("Minimal cut sets", "models") };
        match &self.found.cut_sets {
            Ok(found) => {
                let [shared, missing, extra] =
                    [&found.shared, &found.missing, &found.extra].map(|sets| figure(sets.count()));
                writeln!(out, "{sets}: {shared} shared, {missing} missing, {extra} extra")
            }
            Err(error) => writeln!(out, "{sets} are not compared: {error}."),
        }?;
        for (kind, side) in ["missing", "extra"].into_iter().zip(self.sides.iter().flatten()) {
            for (set, chance) in &side.listed {
                let chance =
                    chance.map_or(String::new(), |chance| format!("{:>11}  ", figure(chance)));
                writeln!(
                    out,
                    "  {kind:<8} {chance}{}",
                    signed_conjunction(set.literals().iter().copied(), &self.named)
                )?;
            }
            if side.count > side.listed.len() as f64 {
                writeln!(
                    out,
                    "  {kind:<8} and {} more",
                    figure(side.count - side.listed.len() as f64)
                )?;
            }
        }
        if self.found.is_equivalent() {
            return writeln!(out, "The {models} are equivalent.");
        }
        let (uniform, inputs) = (self.found.uniform, Disagreement::SAMPLED_INPUTS);
        let ((low, high), rate) = (uniform.interval().into_inner(), uniform.rate());
        match (uniform.is_exact(), rate) {
            (true, ..1e-8) => {
                writeln!(out, "The {models} disagree on a share of {} of all inputs.", figure(rate))
            }
            (true, _) => writeln!(out, "The {models} disagree on {} of all inputs.", percent(rate)),
            (false, 0.0) => writeln!(
                out,
                "The {models} agree on {inputs} random inputs, so they differ on under {} of all, with 95% confidence.",
                percent(high)
            ),
            (false, _) => writeln!(
                out,
                "The {models} disagree on {} of {inputs} random inputs (95% interval: {} to {}).",
                percent(rate),
                percent(low),
                percent(high)
            ),
        }?;
        match (self.found.weighted, self.weights()) {
            (Some(Weighted { reference, other, only_reference, only_other, .. }), _) => {
                let [reference, other, only_reference, only_other] =
                    [reference, other, only_reference, only_other].map(figure);
                writeln!(
                    out,
                    "At the events' probabilities, the top event has {reference} in the reference and {other} in the other."
                )?;
                writeln!(
                    out,
                    "It occurs in the reference alone with {only_reference}, and in the other alone with {only_other}."
                )
            }
            (None, [Some(missing), Some(extra)]) => {
                writeln!(
                    out,
                    "The probabilities of the missing cut sets add up to {}, and of the extra ones to {}.",
                    figure(missing),
                    figure(extra)
                )
            }
            _ => Ok(()),
        }
    }

    fn weights(&self) -> [Option<f64>; 2] {
        [0, 1].map(|side| self.sides.as_ref()?[side].weight)
    }

    fn to_json(&self) -> Value {
        let number = |&Literal { var, negated }: &Literal| {
            (var.index() as i64 + 1) * if negated { -1 } else { 1 }
        };
        let of_sides = |value: &dyn Fn(&Side) -> Value| {
            [0, 1].map(|side| self.sides.as_ref().map(|sides| value(&sides[side])))
        };
        let [missing, extra] = of_sides(&|side| count_to_json(side.count));
        let terms = of_sides(&|side| {
            side.listed
                .iter()
                .map(|(set, _)| Value::from_iter(set.literals().iter().map(number)))
                .collect()
        });
        let entry = |(set, chance): &(Cube, Option<f64>)| json!({"names": self.named.literal_names(set.literals().iter().copied()), "probability": chance});
        let (sets, uniform) =
            (of_sides(&|side| side.listed.iter().map(entry).collect()), self.found.uniform);
        json!({
            "equivalent": self.found.is_equivalent(),
            "shared": self.found.cut_sets.as_ref().ok().map(|sets| count_to_json(sets.shared.count())),
            "missing": missing,
            "extra": extra,
            "missing_terms": terms[0],
            "extra_terms": terms[1],
            "missing_cut_sets": sets[0],
            "extra_cut_sets": sets[1],
            "missing_probability": self.weights()[0],
            "extra_probability": self.weights()[1],
            "disagreement": {
                "rate": uniform.rate(),
                "exact": uniform.is_exact(),
                "interval": uniform.interval().into_inner(),
            },
            "weighted": self.found.weighted.map(|at| json!({"reference": at.reference, "other": at.other, "only_reference": at.only_reference, "only_other": at.only_other})),
        })
    }
}
