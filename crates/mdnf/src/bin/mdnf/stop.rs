//! The user's two ways to end a search early: a time limit and Ctrl-C.

use std::process;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// What a shell reports for a process that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

/// Once this is set, Ctrl-C ends the process.
static STOPPING: AtomicBool = AtomicBool::new(false);

/// Catches the first Ctrl-C for as long as it lives. A process can make only one.
pub struct Stop {
    deadline: Option<Instant>,
}

impl Stop {
    pub fn after(limit: Option<Duration>) -> Result<Self> {
        let on_interrupt = || {
            if STOPPING.swap(true, Ordering::Relaxed) {
                process::exit(INTERRUPTED);
            }
        };
        ctrlc::set_handler(on_interrupt).context("cannot catch Ctrl-C")?;
        Ok(Self { deadline: limit.and_then(|limit| Instant::now().checked_add(limit)) })
    }

    pub fn is_due(&self) -> bool {
        STOPPING.load(Ordering::Relaxed) || self.deadline.is_some_and(|end| Instant::now() >= end)
    }
}

impl Drop for Stop {
    fn drop(&mut self) {
        STOPPING.store(true, Ordering::Relaxed);
    }
}
