//! Two searches at once, under a watch function that must stay on the caller's thread.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use mdnf_learn::Progress;

type Watch<'a> = dyn FnMut(&Progress) -> ControlFlow<()> + 'a;

/// How long the caller's thread may go without offering to help the pool.
const NAP: Duration = Duration::from_millis(1);

/// Runs both searches. When `watch` breaks, both stop.
pub(crate) fn side_by_side<T: Send>(
    first: impl FnOnce(&mut Watch) -> T,
    second: impl FnOnce(&mut Watch) -> T + Send,
    watch: &mut Watch,
) -> (T, T) {
    if rayon::current_num_threads() == 1 {
        return (first(watch), second(watch));
    }
    let is_stopped = &AtomicBool::new(false);
    let verdict = || {
        if is_stopped.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let mut relay = |progress: &Progress| {
        if verdict().is_continue() && watch(progress).is_break() {
            is_stopped.store(true, Ordering::Relaxed);
        }
        verdict()
    };
    let (reporter, reports) = mpsc::sync_channel(1);
    let mut result = None;
    let own = rayon::in_place_scope(|scope| {
        let result = &mut result;
        scope.spawn(move |_| {
            *result = Some(second(&mut |progress| {
                // A full channel already holds a report that will wake the caller.
                let _ = reporter.try_send(*progress);
                verdict()
            }));
        });
        let own = first(&mut relay);
        loop {
            match reports.recv_timeout(NAP) {
                Ok(progress) => _ = relay(&progress),
                Err(RecvTimeoutError::Timeout) => _ = rayon::yield_now(),
                Err(RecvTimeoutError::Disconnected) => return own,
            }
        }
    });
    (own, result.expect("the scope waits for the search"))
}
