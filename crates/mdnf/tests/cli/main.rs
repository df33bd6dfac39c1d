//! Runs the binary as a user would. Snapshots hold what people read.

mod algorithms;
mod cells;
mod check;
mod cliques;
mod completions;
mod errors;
#[cfg(target_os = "linux")]
mod faults;
mod fourier;
mod help;
mod reports;
mod signed;
mod streaming;
mod tables;
mod trees;
mod trust;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// A scratch folder that starts with `cooling.csv` and its formula, `cooling.dnf`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        let mut table = String::from("valve,grid,diesel,outage\n");
        for row in 0..8 {
            let [valve, grid, diesel] = [row & 1, row >> 1 & 1, row >> 2];
            table += &format!("{valve},{grid},{diesel},{}\n", valve | grid & diesel);
        }
        desk.with("cooling.csv", table).with("cooling.dnf", "p dnf 3 2\n1 0\n2 3 0\n")
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command for words split at spaces. A final `< FILE` is standard input.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mdnf"));
        let (words, input) = line.split_once(" < ").map_or((line, None), |(w, i)| (w, Some(i)));
        command.args(words.split_whitespace()).current_dir(&self.0).env_remove("CLICOLOR_FORCE");
        if let Some(name) = input {
            command.stdin(fs::File::open(self.path(name)).unwrap());
        }
        command
    }

    fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    fn stdout(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.stdout(line)).unwrap()
    }

    /// Each command, with all that it printed and any failing status.
    fn transcript(&self, lines: &[&str]) -> String {
        let mut text = String::new();
        for line in lines {
            let Output { status, stdout, stderr } = self.run(line);
            text += &format!("$ mdnf {line}\n");
            for printed in String::from_utf8(stdout).unwrap().split_inclusive('\n') {
                // The figure depends on which rows the learner holds out.
                let is_bound = printed.starts_with("Error on unseen rows");
                text += if is_bound { "[error bound]\n" } else { printed };
            }
            for said in String::from_utf8(stderr).unwrap().lines() {
                text += &format!("! {said}\n");
            }
            if !status.success() {
                text += &format!("[exit {}]\n", status.code().unwrap());
            }
            text += "\n";
        }
        text
    }
}
