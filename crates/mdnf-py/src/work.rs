//! Long work, away from the interpreter.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::memory::{ran_out, stop_when_full};

/// How long Ctrl-C may go unnoticed.
const POLL: Duration = Duration::from_millis(50);

/// Runs `work` on `threads` threads without the GIL, while this thread waits for signals.
///
/// If a signal handler raises, so does this, at once. The flag then tells `work` that nobody waits.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce(&AtomicBool) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    // A pool that outlived the call would have no threads after a fork, and hang the child.
    let is_full = Arc::new(AtomicBool::new(false));
    let alarm = is_full.clone();
    #[expect(unsafe_code)]
    // SAFETY: the pool keeps this handler, and so the alarm, until all its threads have left it.
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .start_handler(move |_| unsafe { stop_when_full(Some(&alarm)) });
    #[expect(unsafe_code)]
    // SAFETY: no alarm is left.
    let pool = pool.exit_handler(|_| unsafe { stop_when_full(None) }).build();
    let pool =
        pool.map_err(|error| PyMemoryError::new_err(format!("cannot start threads: {error}")))?;
    let abandoned = Arc::new(AtomicBool::new(false));
    let (flag, (sender, receiver)) = (abandoned.clone(), channel());
    pool.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(&flag))))));
    py.detach(move || {
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(Ok(result)) => return result,
                Err(RecvTimeoutError::Timeout) if is_full.load(Ordering::Relaxed) => {
                    abandoned.store(true, Ordering::Relaxed);
                    return Err(ran_out());
                }
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals())
                    .inspect_err(|_| abandoned.store(true, Ordering::Relaxed))?,
                _ => return Err(PyRuntimeError::new_err("mdnf failed; please report this bug")),
            }
        }
    })
}

/// A library's complaint about its input, as a `ValueError`.
pub fn invalid(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// As [`invalid`], with the row at fault.
pub fn invalid_table(error: mdnf::table::Error) -> PyErr {
    match error.row() {
        Some(row) => invalid(format_args!("row {row}: {error}")),
        None => invalid(error),
    }
}
