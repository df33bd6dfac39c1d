//! The `mdnf` command. Each subcommand is one module, which wires library calls together.

mod algorithm;
mod check;
mod cliques;
mod compare;
mod completions;
mod console;
mod convert;
mod exhaustion;
mod files;
mod fourier;
mod generate;
mod in_order;
mod learn;
mod predict;
mod probabilities;
mod quantify;
mod report;
mod rows;
mod sample;
mod score;
mod stop;
mod table;
mod text;
mod tree_report;
mod verdict;

use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{Parser, Subcommand, value_parser};

use crate::console::Console;

/// Finds the OR-of-ANDs formula behind labelled examples
#[derive(Parser)]
#[command(version, bin_name = "mdnf", after_help = "A file named - is standard input.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Number of threads [default: one for each core]
    #[arg(long, global = true, display_order = 100, value_name = "N")]
    #[arg(value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Show no progress and no notes
    #[arg(long, short, global = true, display_order = 100)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Draw a random monotone DNF or fault tree, or build a DNF of a named family
    Generate(generate::Generate),
    /// Draw random examples, labelled by a formula or a tree
    Sample(sample::Sample),
    /// Find a short formula, or a tree of gates, for a table of examples
    Learn(learn::Learn),
    /// Print a model's label for each row of a table
    Predict(predict::Predict),
    /// Measure a model's accuracy on a labelled table
    Score(score::Score),
    /// Give the probability of a model's top event, its minimal cut sets and the importance of its events
    Quantify(quantify::Quantify),
    /// Save a model in another form, or draw it
    Convert(convert::Convert),
    /// List the terms or cut sets that two models share, and how often they disagree
    Compare(compare::Compare),
    /// Measure the conditions under which Algorithm A is sure to learn a formula
    Check(check::Check),
    /// List the sets of columns with the largest Fourier coefficients
    Fourier(fourier::Coefficients),
    /// List or count the cliques of a graph or a uniform hypergraph
    Cliques(cliques::ListCliques),
    /// Print a script that makes a shell complete these commands and their options
    Completions(completions::Completions),
}

impl Cli {
    fn run(self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        let console = Console::new(self.quiet);
        // As a context, this would give its cause twice.
        let pool = pool
            .build()
            .map_err(|cause| anyhow!("cannot start the threads: {cause}; give fewer --threads"))?;
        // Inside the pool, `--threads 1` never hands work from one thread to another.
        pool.install(|| match self.command {
            Command::Generate(command) => command.run(),
            Command::Sample(command) => command.run(console),
            Command::Learn(command) => command.run(console),
            Command::Predict(command) => command.run(console),
            Command::Score(command) => command.run(console),
            Command::Quantify(command) => command.run(console),
            Command::Convert(command) => command.run(console),
            Command::Compare(command) => command.run(console),
            Command::Check(command) => command.run(console),
            Command::Fourier(command) => command.run(console),
            Command::Cliques(command) => command.run(console),
            Command::Completions(command) => command.run(),
        })
    }
}

fn main() -> ExitCode {
    exhaustion::survive_file_size_cap();
    exhaustion::fit_address_cap();
    match Cli::parse().run() {
        Err(error) if !console::is_closed_pipe(&error) => {
            console::report_error(&error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
