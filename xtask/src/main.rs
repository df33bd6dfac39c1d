//! Project chores, run as `cargo xtask`.

mod experiment;

use std::process::ExitCode;

use clap::Parser;

/// Project chores
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Draw targets, sample them, learn, and report against the truth
    Experiment(experiment::Experiment),
}

fn main() -> ExitCode {
    let Task::Experiment(experiment) = Task::parse();
    match experiment.run(&mut std::io::stdout()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
