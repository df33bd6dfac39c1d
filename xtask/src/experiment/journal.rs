//! The results files: a line of JSON for each finished trial.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::cell::Job;
use super::measure::Outcome;

/// The layout of a line that is written, and the newest that is read.
const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Record {
    format: u64,
    #[serde(flatten)]
    pub job: Job,
    pub version: String,
    pub threads: usize,
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// What a line has in every format.
#[derive(Deserialize)]
struct Stamp {
    format: u64,
    version: String,
}

/// The trials of this version in all the results files of a folder.
pub struct Journal {
    folder: PathBuf,
    version: String,
    records: HashMap<String, Record>,
}

impl Journal {
    pub fn read(folder: &Path) -> Result<Self> {
        Self::read_at(folder, env!("CODE_VERSION"))
    }

    fn read_at(folder: &Path, version: &str) -> Result<Self> {
        let mut journal =
            Self { folder: folder.into(), version: version.into(), records: HashMap::new() };
        let entries = fs::create_dir_all(folder).and_then(|()| fs::read_dir(folder)?.try_collect());
        let entries: Vec<_> = entries.with_context(|| folder.display().to_string())?;
        let is_results = |name: &str| name.starts_with("results") && name.ends_with(".jsonl");
        let files = entries.iter().filter(|entry| is_results(&entry.file_name().to_string_lossy()));
        // The file of an unsharded run sorts last, so the trials of --fresh win.
        for path in files.map(|entry| entry.path()).sorted() {
            journal.read_file(&path)?;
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
        let record = Record {
            format: FORMAT,
            job: job.clone(),
            version: self.version.clone(),
            threads,
            outcome,
        };
        let line = serde_json::to_string(&record)? + "\n";
        let whole = file.metadata()?.len();
        if let Err(error) = file.write_all(line.as_bytes()) {
            // If space comes free, another worker's line must not follow half of this one.
            let _ = file.set_len(whole);
            bail!("{}: cannot save a result: {error}", self.folder.display());
        }
        self.records.insert(job.key(), record);
        Ok(())
    }

    fn read_file(&mut self, path: &Path) -> Result<()> {
        let bytes = fs::read(path).with_context(|| path.display().to_string())?;
        let lines = whole_lines(&bytes).split(|&byte| byte == b'\n').zip(1..);
        for (text, line) in lines.filter(|(text, _)| !text.trim_ascii().is_empty()) {
            self.read_line(text).with_context(|| format!("{}:{line}", path.display()))?;
        }
        Ok(())
    }

    fn read_line(&mut self, text: &[u8]) -> Result<()> {
        let damaged = |_| anyhow!("the result is damaged; delete the line to run its trial again");
        let Stamp { format, version } = serde_json::from_slice(text).map_err(damaged)?;
        ensure!(
            format <= FORMAT,
            "the result is in format {format}, but this build reads up to format {FORMAT}; \
             update the checkout, or choose another --out"
        );
        if version == self.version {
            let record: Record = serde_json::from_slice(text).map_err(damaged)?;
            self.records.insert(record.job.key(), record);
        }
        Ok(())
    }
}

fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It stands for the files that users have saved: never edit it.
    const FORMAT_1: &str = include_str!("results-v1.jsonl");

    fn read(text: &str) -> Result<Journal> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("results.jsonl"), text)?;
        Journal::read_at(folder.path(), "0.1.0")
    }

    #[test]
    fn format_1_reads_and_is_written_as_it_was() {
        let records = read(FORMAT_1).unwrap().records;
        let lines = records.values().map(|record| serde_json::to_string(record).unwrap());
        assert_eq!(lines.sorted().collect_vec(), FORMAT_1.lines().sorted().collect_vec());
        assert!(records.values().any(|record| record.outcome.is_exact()));
        assert!(read(&FORMAT_1.replace("0.1.0", "0.0.9")).unwrap().records.is_empty());
    }

    #[test]
    fn damaged_and_newer_files_are_refused_by_name() {
        for (text, cause) in [
            (FORMAT_1.replace("\"format\":1", "\"format\":2"), "1: the result is in format 2"),
            (FORMAT_1.replace("\"vars\"", "\"bars\""), "1: the result is damaged"),
            (format!("{FORMAT_1}{{\n"), "3: the result is damaged"),
        ] {
            let refusal = format!("{:#}", read(&text).err().unwrap());
            assert!(refusal.contains(&format!("results.jsonl:{cause}")), "{refusal}");
        }
    }
}
