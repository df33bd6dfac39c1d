use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{ArgGroup, Args};
use mdnf::io::{Stored, TableFile, Target, figure};
use mdnf::tree::{Importance, Quantification};
use mdnf::{Dependence, EventLog, NamedTree};
use serde_json::{Value, json};

use crate::console::{self, Console};
use crate::files::{self, input_name};
use crate::probabilities::{self, Probabilities};
use crate::table::Table;
use crate::text::{counted, printable, signed_conjunction};
use crate::tree_report::{count_to_json, cut_set_sizes};

/// The dependent pairs that the report lists.
const LISTED_PAIRS: usize = 10;

#[derive(Args)]
#[command(mut_arg("data", |data| {
    data.long("data").value_name("LOG").required(false).conflicts_with("bias").help("A table whose rows give the events their probabilities")
}))]
#[command(group(ArgGroup::new("reading").multiple(true).requires("data").args(Table::OPTIONS)))]
pub struct Quantify {
    /// A model.json, a formula in DIMACS-DNF or PLA, or a fault tree in Open-PSA or Galileo form
    model: PathBuf,
    #[command(flatten)]
    probabilities: Probabilities,
    /// The label of the log that stands for the top event [default: the model's, else 1, true or yes]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true, requires = "data")]
    positive: Option<String>,
    /// How many of the most probable cut sets to list
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    top: u32,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    log: Option<Table>,
}

struct Outcome {
    named: NamedTree,
    found: Quantification,
    /// Each cut set's literals and probability.
    likeliest: Vec<(Vec<mdnf::Literal>, f64)>,
    log: Option<Log>,
}

struct Log {
    events: EventLog,
    /// The column that the labels came from.
    labels: Option<String>,
}

impl Quantify {
    pub fn run(self, console: Console) -> Result<()> {
        let stored = files::read_stored(&self.model)?;
        let log = self
            .log
            .as_ref()
            .map(|table| self.read_log(table, stored.clone(), console))
            .transpose()?;
        let mut named = stored.into_tree();
        log.iter()
            .flat_map(|log| log.events.probabilities())
            .for_each(|(var, chance)| named.set_probability(var, chance));
        self.probabilities.apply(&mut named, &self.model, console)?;
        probabilities::require(
            &named,
            &named.unknown_events(),
            &self.model,
            "--probabilities, --data or --bias",
        )?;

        named.caveat().iter().for_each(|caveat| console.warn(caveat));
        let (spinner, probability) =
            (console.spinner("Quantifying"), |var| named.probabilities[&var]);
        let mut found =
            named.tree.quantify(probability).with_context(|| input_name(&self.model))?;
        Importance::rank(&mut found.events);
        let likeliest = found
            .cut_sets
            .iter()
            .flat_map(|sets| sets.most_probable(self.top as usize, probability));
        let likeliest = likeliest.map(|(set, chance)| (set.literals().into(), chance)).collect();
        drop(spinner);
        let outcome = Outcome { named, found, likeliest, log };
        if self.json {
            console::print_json(&outcome.to_json())
        } else {
            console::print(|out| outcome.report(out))
        }
    }

    fn read_log(&self, table: &Table, stored: Stored, console: Console) -> Result<Log> {
        files::share_no_stdin(&self.model, &table.data)?;
        let model = stored.into_model();
        // Without a named column, a last one that is no label must cost no row, so it gets a pass of its own.
        let has_labels = table.target.is_some()
            || self.positive.is_some()
            || model.knows_labels() && !table.data.is_file();
        let (mut log, mut labels) = (EventLog::default(), None);
        let mut add_labels = |log: &mut EventLog, data: &TableFile| {
            let (file, name) = (input_name(&table.data), data.table.target().unwrap_or_default());
            let is_settled = log.add_labels(&model, &data.table, self.positive.as_deref());
            ensure!(
                is_settled.map_err(|error| table.place(error.into(), data))?,
                "{file}: say with --positive which label of {name:?} is the top event"
            );
            labels = Some(name.to_owned());
            Ok(())
        };
        table.for_each_batch(
            &model,
            if has_labels { Target::Last } else { Target::None },
            console,
            |data| {
                log.add(&model, &data.table).map_err(|error| table.place(error.into(), data))?;
                if has_labels { add_labels(&mut log, data) } else { Ok(()) }
            },
        )?;
        table.require_examples(log.examples() as u64)?;
        if !has_labels && table.data.is_file() {
            let mut labelled = log.clone();
            match table.for_each_batch(&model, Target::Last, Console::new(true), |data| {
                add_labels(&mut labelled, data)
            }) {
                Ok(()) => log = labelled,
                Err(error) => console.note(format_args!("no labels were read: {error:#}")),
            }
        }
        Ok(Log { labels: labels.filter(|_| log.observed_rate().is_some()), events: log })
    }
}

impl Outcome {
    fn report(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { named, found, likeliest, .. } = self;
        writeln!(
            out,
            "Probability of the top event: {}, for independent events.",
            figure(found.probability)
        )?;
        self.log.iter().try_for_each(|log| self.report_log(out, log))?;
        writeln!(out, "\n{}", cut_set_sizes(&found.cut_sets))?;
        if !likeliest.is_empty() {
            writeln!(out, "\n  {:>11}  cut set", "probability")?;
        }
        for (set, chance) in likeliest {
            writeln!(
                out,
                "  {:>11}  {}",
                figure(*chance),
                signed_conjunction(set.iter().copied(), named)
            )?;
        }
        let row = |[a, b, c, d, e]: [String; 5], name: &str| {
            format!("  {a:>11}  {b:>12}  {c:>14}  {d:>11}  {e:>11}  {name}")
        };
        writeln!(
            out,
            "\n{}",
            row(
                ["probability", "Birnbaum", "Fussell-Vesely", "RAW", "RRW"].map(String::from),
                "event"
            )
        )?;
        for event in &found.events {
            let figures =
                [event.probability, event.birnbaum, event.fussell_vesely, event.raw, event.rrw];
            writeln!(out, "{}", row(figures.map(figure), &printable(&named.name(event.var))))?;
        }
        writeln!(out, "\n{}", Importance::DEFINITIONS)
    }

    fn report_log(&self, out: &mut dyn Write, Log { events: log, labels }: &Log) -> io::Result<()> {
        let (examples, predicted) =
            (counted(log.examples() as u64, "example"), figure(log.predicted_rate()));
        match log.observed_rate().zip(labels.as_ref()) {
            Some((rate, labels)) => writeln!(
                out,
                "Observed in column {labels:?} of {examples}: {}. The model holds in {predicted} of them.",
                figure(rate)
            ),
            None => writeln!(
                out,
                "With no labels to check it by, the model holds in {predicted} of {examples}."
            ),
        }?;
        let pairs = log.dependences();
        if !pairs.is_empty() {
            writeln!(
                out,
                "\nThese events are not independent, so the probability may be wrong:\n\n  {:>11}  {:>11}  events",
                "together", "by chance"
            )?;
        }
        for &Dependence { events, observed, expected, .. } in pairs.iter().take(LISTED_PAIRS) {
            let names = signed_conjunction(events.into_iter().map(Into::into), &self.named);
            writeln!(out, "  {:>11}  {:>11}  {names}", figure(observed), figure(expected))?;
        }
        match pairs.len().saturating_sub(LISTED_PAIRS) {
            0 => Ok(()),
            more => writeln!(out, "  and {}", counted(more, "more pair")),
        }
    }

    fn to_json(&self) -> Value {
        let Self { named, found, likeliest, log } = self;
        let event = |event: &Importance| {
            let &Importance { var, probability, birnbaum, fussell_vesely, raw, rrw, .. } = event;
            json!({"name": named.name(var), "probability": probability, "birnbaum": birnbaum, "fussell_vesely": fussell_vesely, "raw": raw, "rrw": rrw})
        };
        let pair = |Dependence { events, observed, expected, .. }| json!({"names": events.map(|var| named.name(var)), "observed": observed, "expected": expected});
        let cut_set = |(set, chance): &(Vec<_>, f64)| json!({"names": named.literal_names(set.iter().copied()), "probability": chance});
        let cut_sets = found.cut_sets.as_ref().ok();
        json!({
            "probability": found.probability,
            "cut_sets": cut_sets.map(|sets| count_to_json(sets.count())),
            "cut_sets_by_size": cut_sets.map(|sets| Value::from_iter(sets.count_by_size().into_iter().map(count_to_json))),
            "most_probable": Value::from_iter(likeliest.iter().map(cut_set)),
            "events": Value::from_iter(found.events.iter().map(event)),
            "log": log.as_ref().map(|Log { events: log, labels }| json!({
                "target": labels,
                "examples": count_to_json(log.examples()),
                "observed": log.observed_rate(),
                "predicted": log.predicted_rate(),
                "dependent": Value::from_iter(log.dependences().into_iter().map(pair)),
            })),
        })
    }
}
