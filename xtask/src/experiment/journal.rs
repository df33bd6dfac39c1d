//! The results files: a line of JSON for each finished trial.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::cell::Job;
use super::measure::Outcome;

#[derive(Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub job: Job,
    pub version: String,
    pub threads: usize,
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// The trials of this version in all the results files of a folder.
pub struct Journal {
    folder: PathBuf,
    version: String,
    records: HashMap<String, Record>,
}

impl Journal {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut journal =
            Self { folder: folder.into(), version: version(), records: HashMap::new() };
        let entries = fs::create_dir_all(folder).and_then(|()| fs::read_dir(folder)?.try_collect());
        let entries: Vec<_> = entries.with_context(|| folder.display().to_string())?;
        let is_results = |name: &str| name.starts_with("results") && name.ends_with(".jsonl");
        let files = entries.iter().filter(|entry| is_results(&entry.file_name().to_string_lossy()));
        // The file of an unsharded run sorts last, so the trials of --fresh win.
        for path in files.map(|entry| entry.path()).sorted() {
            journal.read_file(&path).with_context(|| path.display().to_string())?;
        }
        Ok(journal)
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    pub fn get(&self, job: &Job) -> Option<&Record> {
        self.records.get(&job.key())
    }

    /// Opens a results file for this run alone, without the half line that a kill may have left.
    pub fn open(&self, name: &str) -> Result<File> {
        let path = self.folder.join(name);
        let open = || {
            let file = File::options().create(true).append(true).open(&path)?;
            // Some cluster file systems have no locks, which is no reason to stop.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                bail!("another run is writing it; choose another --out");
            }
            file.set_len(whole_lines(&fs::read(&path)?).len() as u64)?;
            Ok(file)
        };
        open().with_context(|| path.display().to_string())
    }

    pub fn append(
        &mut self,
        file: &mut File,
        job: &Job,
        threads: usize,
        outcome: Outcome,
    ) -> Result<()> {
        let record = Record { job: job.clone(), version: self.version.clone(), threads, outcome };
        let line = serde_json::to_string(&record)? + "\n";
        file.write_all(line.as_bytes()).context("cannot save a result")?;
        self.records.insert(job.key(), record);
        Ok(())
    }

    fn read_file(&mut self, path: &Path) -> Result<()> {
        let bytes = fs::read(path)?;
        for record in serde_json::Deserializer::from_slice(whole_lines(&bytes)).into_iter() {
            let record: Record = record?;
            if record.version == self.version {
                self.records.insert(record.job.key(), record);
            }
        }
        Ok(())
    }
}

fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)]
}

/// The release, and in a checkout the last commit that changed the code.
fn version() -> String {
    let release = env!("CARGO_PKG_VERSION");
    let log = ["log", "-1", "--format=%H", "--", "../crates", "src"];
    let log = Command::new("git").args(log).current_dir(env!("CARGO_MANIFEST_DIR")).output();
    match log.ok().and_then(|log| String::from_utf8(log.stdout).ok()) {
        Some(commit) if !commit.is_empty() => format!("{release}+{commit:.10}"),
        _ => release.into(),
    }
}
