//! `cargo xtask experiment`. A study lists cells, a trial is a cell with a seed, the journal keeps
//! each trial's outcome, and the report is drawn from the journal alone.

mod axis;
mod cell;
mod curves;
mod journal;
mod measure;
mod plot;
mod report;
mod runner;
mod statistics;
mod studies;
mod sweep;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use itertools::Itertools;

use journal::Journal;
use runner::Shard;
use studies::{BUILT_IN, Study};
use sweep::{Plan, Sweep};

#[derive(Args)]
pub struct Experiment {
    /// A study from --list, or a sweep in a .toml file [default: every study]
    #[arg(value_name = "STUDY", conflicts_with = "Sweep")]
    study: Option<String>,
    /// Name the studies
    #[arg(long, exclusive = true)]
    list: bool,
    /// Run the large sizes
    #[arg(long, conflicts_with = "Sweep")]
    full: bool,
    /// The folder for results and report [default: target/experiments/STUDY]
    #[arg(long, short, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Run only part I of N, counted from 1, and write no report
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run nothing: report on the results files in the folder, which must hold every trial
    #[arg(long, conflicts_with = "shard")]
    merge: bool,
    /// Run finished trials again instead of resuming
    #[arg(long, conflicts_with_all = ["shard", "merge"])]
    fresh: bool,
    /// Number of threads. Trials run side by side, but those of a lone cell take all in turn
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten, next_help_heading = "A sweep of your own; lists take commas")]
    sweep: Option<Sweep>,
}

impl Experiment {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        if self.list {
            for study in BUILT_IN {
                writeln!(out, "{:<12}{}", study.name, study.title)?;
            }
            return Ok(());
        }
        let (name, studies) = self.studies()?;
        let folder = self.out.clone().unwrap_or_else(|| Path::new("target/experiments").join(name));
        let jobs = studies.iter().flat_map(|study| &study.jobs).unique_by(|job| job.key());
        let jobs = Vec::from_iter(jobs);
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let mut journal = Journal::read(&folder)?;
        let mut waiting = shard.select(&jobs);
        let share = waiting.len();
        waiting.retain(|job| self.fresh || journal.get(job).is_none());
        if self.merge {
            let (missing, folder, version) = (waiting.len(), folder.display(), journal.version());
            ensure!(
                missing == 0,
                "{folder} lacks {missing} of the {share} trials at version {version}; \
                 run the other shards, or leave out --merge to run them here"
            );
        } else {
            let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
            let threads = self.threads.map_or(cores, usize::from);
            let is_lone = jobs.iter().map(|job| &job.cell).all_equal();
            let workers = if is_lone { 1 } else { threads };
            runner::run(&waiting, workers, threads / workers, &mut journal, &shard.file_name())?;
        }
        let (ran, kept) = (waiting.len(), share - waiting.len());
        // Printed last, so that a closed pipe costs no file.
        let mut summary = Vec::new();
        writeln!(summary, "{ran} trials run, {kept} taken from earlier results")?;
        if self.shard.is_some() {
            writeln!(summary, "results: {}", folder.join(shard.file_name()).display())?;
        } else {
            report::write(&studies, &jobs, &journal, &folder, &mut summary)?;
        }
        out.write_all(&summary).context("cannot write to standard output")
    }

    /// What to run, and the name of its folder.
    fn studies(&self) -> Result<(String, Vec<Study>)> {
        if let Some(sweep) = &self.sweep {
            return Ok(("sweep".into(), vec![Study::of_user(&Plan::of(sweep), false)?]));
        }
        let wanted = self.study.as_deref();
        if let Some(path) = wanted.map(Path::new).filter(|path| path.extension().is_some()) {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
            return Ok((name, vec![Study::of_user(&Plan::read(path)?, self.full)?]));
        }
        let chosen = BUILT_IN.iter().filter(|study| wanted.is_none_or(|name| name == study.name));
        let studies: Vec<_> = chosen.map(|study| study.build(self.full)).try_collect()?;
        let name = wanted.unwrap_or("all");
        let known = BUILT_IN.iter().map(|study| study.name).join(", ");
        ensure!(
            !studies.is_empty(),
            "no study is named {name:?}; expected {known} or a .toml file"
        );
        Ok((format!("{name}{}", if self.full { "-full" } else { "" }), studies))
    }
}
