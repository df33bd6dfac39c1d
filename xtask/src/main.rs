//! Project chores, run as `cargo xtask`.

mod bound;
mod experiment;
mod settings;
mod shapes;
mod structureless;
mod table;
mod theorem;
mod trial;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use mdnf::io::printable;

/// Project chores
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Test the paper, or run a sweep of your own, and write a report with plots
    Experiment(Box<experiment::Experiment>),
    /// Rerun the default learner's table of the rows that exact recovery takes
    Table(table::Table),
    /// Measure how often the error bound holds, and how tight it is
    Bound(bound::Bound),
    /// Time how soon the default learner gives up on random labels and on a parity
    Structureless(structureless::Structureless),
    /// Run Algorithm A on targets that meet Theorem 5, and check each step against the truth
    Theorem(theorem::Theorem),
}

impl Task {
    fn run(&self, out: &mut impl Write) -> Result<()> {
        match self {
            Self::Experiment(task) => task.run(out),
            Self::Table(task) => task.run(out),
            Self::Bound(task) => task.run(out),
            Self::Structureless(task) => task.run(out),
            Self::Theorem(task) => task.run(out),
        }
    }
}

fn main() -> ExitCode {
    match Task::parse().run(&mut io::stdout()) {
        Err(error) if !is_closed_pipe(&error) => {
            // If standard error fails, there is nowhere left to say so.
            let _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Whether the reader of our output has left, as `head` does. That is no failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe)
}

/// What a command line prints.
#[cfg(test)]
fn report(line: &str) -> Result<String> {
    report_of(line.split(' '))
}

#[cfg(test)]
fn report_of<'a>(args: impl IntoIterator<Item = &'a str>) -> Result<String> {
    let mut out = Vec::new();
    Task::try_parse_from(["xtask"].into_iter().chain(args))?.run(&mut out)?;
    Ok(String::from_utf8(out)?)
}
