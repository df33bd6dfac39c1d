use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, ValueEnum};
use mdnf::fourier::{Accumulator, Coefficient, Error, Fourier, examples_needed};
use mdnf::io::{Streamed, TableFile};
use mdnf::table::{Classes, Encoding};
use mdnf::{Sample, Term};
use serde_json::json;

use crate::console::{self, Console};
use crate::files::{blame, input_name};
use crate::table::Table;
use crate::text::{conjunction, counted, names_in, percent};

/// Bytes of rows that are gathered before they are counted, at the least.
const HELD_BYTES: usize = 1 << 25;

#[derive(Args)]
#[command(mut_arg("data", |data| data.help("A table of zeros and ones: delimited text, ARFF, LIBSVM or PLA, plain or gzipped")))]
pub struct Coefficients {
    #[command(flatten)]
    table: Table,
    /// The number of variables in each set
    #[arg(long, value_name = "S")]
    degree: usize,
    /// How many of the largest coefficients to list
    #[arg(long, value_name = "K", default_value_t = 20)]
    top: usize,
    /// List all the coefficients of at least this magnitude instead
    #[arg(long, value_name = "X", conflicts_with = "top", value_parser = magnitude)]
    above: Option<f64>,
    /// The functions that the label is compared with
    #[arg(long, value_enum, default_value_t = Basis::Auto)]
    basis: Basis,
    /// The chance that any radius fails
    #[arg(long, value_name = "D", default_value_t = 0.05)]
    delta: f64,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Basis {
    /// Biased if a column is plainly skewed, else uniform
    Auto,
    /// Parities, as in the paper
    Uniform,
    /// Products of columns, each centred and scaled by its own mean
    Biased,
}

/// A table that has been read: its rows, or their counts if those are smaller.
enum Held {
    Rows(Sample),
    Counts(Accumulator),
}

struct Report {
    names: Vec<String>,
    examples: u64,
    is_biased: bool,
    /// Each with its radius.
    found: Vec<(Coefficient, f64)>,
    reading: Duration,
    counting: Duration,
}

impl Coefficients {
    pub fn run(self, console: Console) -> Result<()> {
        let report = self.count(console)?;
        if self.json {
            console::print(|out| self.write_json(&report, out))
        } else {
            console::print(|out| self.write_text(&report, out))
        }
    }

    fn count(&self, console: Console) -> Result<Report> {
        // A bad --delta fails now, and not after the work.
        examples_needed(0, 0, 1.0, self.delta)?;
        let (start, mut counting) = (Instant::now(), Duration::ZERO);
        let (held, names) = self.read(console, &mut counting)?;
        let reading = start.elapsed() - counting;
        let fourier = match &held {
            Held::Rows(sample) => Fourier::new(sample),
            Held::Counts(counts) => counts.fourier(),
        };
        self.table.require_examples(fourier.examples())?;

        let _spinner = console.spinner("Counting");
        let fourier = match self.basis {
            Basis::Auto => fourier.biased_if_skewed()?,
            Basis::Uniform => fourier,
            Basis::Biased => fourier.biased()?,
        };
        let found = match self.above {
            Some(threshold) => fourier.above(self.degree, threshold),
            None => fourier.top(self.degree, self.top),
        };
        let found = found.with_context(|| input_name(&self.table.data))?.into_iter();
        let found =
            found.map(|one| fourier.radius(&one.set, self.delta).map(|radius| (one, radius)));
        Ok(Report {
            names,
            examples: fourier.examples(),
            is_biased: fourier.biases().is_some(),
            found: found.collect::<Result<_, Error>>()?,
            reading,
            counting: start.elapsed() - reading,
        })
    }

    /// Holds the rows until they outgrow their counts, and from then on counts them as they come.
    fn read(&self, console: Console, counting: &mut Duration) -> Result<(Held, Vec<String>)> {
        let path = &self.table.data;
        let reader = match self.table.stream(console)? {
            Streamed::Batches(reader) => reader,
            Streamed::Whole(data) => {
                let sample = as_sample(&data).with_context(|| input_name(path))?;
                return Ok((Held::Rows(sample), data.table.names().into()));
            }
        };
        let (names, file) = (reader.schema().names.clone(), || input_name(path));
        let (vars, degree) = (names.len(), self.degree);
        Fourier::check_size(vars, degree, 0).with_context(file)?;

        let _spinner = console.spinner("Reading");
        let room = Accumulator::bytes_for(vars, degree).map(|bytes| bytes.max(HELD_BYTES));
        let (mut batches, mut bytes, mut rows, mut counts) = (Vec::new(), 0, 0, None);
        let mut absorb = |counts: &mut Accumulator, batches: Vec<Sample>| {
            let sample = Sample::concat(vars, &batches)?;
            let start = Instant::now();
            counts.add(&sample).map(|()| *counting += start.elapsed())
        };
        for batch in reader {
            let (batch, _) = batch.map_err(blame(path))?;
            rows += batch.rows();
            Fourier::check_size(vars, degree, rows).with_context(file)?;
            bytes += batch.rows() * (vars + 1).div_ceil(8) + batch.counts().map_or(0, size_of_val);
            batches.push(batch);
            if room.is_some_and(|room| bytes > room) {
                let counts = match &mut counts {
                    Some(counts) => counts,
                    none => none.insert(Accumulator::new(vars, degree)?),
                };
                absorb(counts, std::mem::take(&mut batches)).with_context(file)?;
                bytes = 0;
            }
        }
        let held = match counts {
            Some(mut counts) => absorb(&mut counts, batches).map(|()| Held::Counts(counts)),
            None => Sample::concat(vars, &batches).map(Held::Rows).map_err(Error::from),
        };
        Ok((held.with_context(file)?, names))
    }

    fn write_text(&self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        let (examples, vars) =
            (counted(report.examples, "example"), counted(report.names.len(), "variable"));
        writeln!(out, "Coefficients of degree {}, from {examples} of {vars}", self.degree)?;
        let basis = match (report.is_biased, self.basis) {
            (false, _) => "uniform",
            (true, Basis::Auto) => "biased, since not every column is 1 half of the time",
            (true, _) => "biased",
        };
        writeln!(out, "Basis: {basis}\n")?;
        if report.found.is_empty() {
            return writeln!(out, "No set is listed.");
        }
        writeln!(out, "{:>10}    {:>8}  set", "value", "radius")?;
        for (Coefficient { set, value }, radius) in &report.found {
            let mark = if value.abs() > *radius { '*' } else { ' ' };
            writeln!(out, "{value:>+10.6} {mark}  {radius:>8.6}  {}", report.show(set))?;
        }
        let confidence = percent(1.0 - self.delta);
        writeln!(
            out,
            "\n* Further from 0 than its radius. All radii hold at once, with {confidence} confidence."
        )
    }

    /// Written a set at a time, since a tree of millions would take gigabytes.
    fn write_json(&self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        let head = json!({
            "degree": self.degree,
            "vars": report.names.len(),
            "examples": report.examples,
            "basis": if report.is_biased { "biased" } else { "uniform" },
            "delta": self.delta,
            "seconds": {"read": report.reading.as_secs_f64(), "count": report.counting.as_secs_f64()},
        });
        let head = head.to_string();
        write!(out, "{},\"coefficients\":[", &head[..head.len() - 1])?;
        for (index, (Coefficient { set, value }, radius)) in report.found.iter().enumerate() {
            let entry =
                json!({"set": names_in(set, &report.names), "value": value, "radius": radius});
            write!(
                out,
                "{}{}",
                if index > 0 { "," } else { "" },
                mdnf::io::printable_json(&entry.to_string())
            )?;
        }
        writeln!(out, "]}}")
    }
}

impl Report {
    fn show(&self, set: &Term) -> String {
        if set.width() == 0 { "(empty)".into() } else { conjunction(&names_in(set, &self.names)) }
    }
}

fn as_sample(data: &TableFile) -> Result<Sample> {
    ensure!(data.table.is_binary(), "Fourier coefficients are for columns of 0 and 1 only");
    let Ok([classes]) = <[_; 1]>::try_from(Classes::choices(&data.table, None)?) else {
        bail!("the labels do not show which is positive; write it as 1, true or yes");
    };
    Ok(Encoding::new(&data.table, classes, true)?.sample().clone())
}

fn magnitude(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&value| value >= 0.0).ok_or("expected a number of at least 0")
}
