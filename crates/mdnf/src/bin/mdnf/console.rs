//! Results go to standard output; progress, notes and errors go to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use mdnf::io::printable_json;

use crate::text::printable;

/// What the user is told beside the result.
#[derive(Clone, Copy)]
pub struct Console {
    quiet: bool,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self { quiet }
    }

    pub fn note(self, message: impl Display) {
        if !self.quiet {
            tell("note", message);
        }
    }

    /// Says that the result is not what was asked for, so `--quiet` does not hide it.
    pub fn warn(self, message: impl Display) {
        tell("warning", message);
    }

    /// A sign of life for work of unknown length.
    pub fn spinner(self, activity: &'static str) -> ProgressBar {
        self.indicator(activity, "{prefix} {spinner} {elapsed}", 0)
    }

    /// Progress through `length` steps.
    pub fn bar(self, activity: &'static str, length: u64) -> ProgressBar {
        self.indicator(activity, "{prefix} {bar:30} {percent:>3}% {elapsed} {msg}", length)
    }

    /// Drawn only if standard error is a terminal, and wiped when dropped.
    fn indicator(self, activity: &'static str, template: &str, length: u64) -> ProgressBar {
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(length) }
            .with_style(ProgressStyle::with_template(template).expect("the template is valid"))
            .with_prefix(activity)
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        bar
    }
}

/// Writes to standard output. Unlike `println!`, it does not panic if that fails.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    write(&mut out).and_then(|()| out.flush()).context("cannot write to standard output")
}

pub fn print_json(object: &serde_json::Value) -> Result<()> {
    print(|out| writeln!(out, "{}", printable_json(&object.to_string())))
}

/// Whether the reader of our output has left, as `head` does. That is no failure.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe)
}

pub fn report_error(error: &anyhow::Error) {
    tell("error", format_args!("{error:#}"));
}

/// Sends the libraries' account of their steps to standard error.
pub fn trace() {
    struct Trace;

    impl log::Log for Trace {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }

        fn log(&self, record: &log::Record) {
            tell("trace", record.args());
        }

        fn flush(&self) {}
    }

    if log::set_logger(&Trace).is_ok() {
        log::set_max_level(log::LevelFilter::Debug);
    }
}

fn tell(kind: &str, message: impl Display) {
    // If standard error fails, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(&message.to_string()));
}
