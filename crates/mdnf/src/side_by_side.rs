//! Several searches at once, under a watch function that must stay on the caller's thread.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use mdnf_learn::Progress;

pub(crate) type Watch<'a> = dyn FnMut(&Progress) -> ControlFlow<()> + 'a;

/// How long the caller's thread may go without offering to help the pool.
const NAP: Duration = Duration::from_millis(1);

thread_local! {
    /// Whether this thread owes calls to a watch function. While it waits, rayon may hand it a task
    /// of another thread's call, whose searches would hold off a stop until they had ended.
    static IS_WATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `search` on each of `jobs`, on up to `threads` threads, and gives the results in order.
/// When `watch` breaks, all searches stop.
pub(crate) fn side_by_side<J: Send, T: Send>(
    jobs: Vec<J>,
    threads: usize,
    search: impl Fn(J, &mut Watch) -> T + Sync,
    watch: &mut Watch,
) -> Vec<T> {
    let other_threads = threads.min(jobs.len()).saturating_sub(1);
    let (jobs, results) = (Mutex::new(jobs.into_iter().enumerate()), Mutex::new(BTreeMap::new()));
    let next = || jobs.lock().expect("no search panicked").next();
    let work = |watch: &mut Watch| {
        while let Some((place, job)) = next() {
            let result = search(job, watch);
            results.lock().expect("no search panicked").insert(place, result);
        }
    };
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
    let was_watching = IS_WATCHING.replace(true);
    rayon::in_place_scope(|scope| {
        for reporter in vec![reporter; other_threads] {
            scope.spawn(move |_| {
                // No job is lost: the caller runs those that nobody else takes.
                if IS_WATCHING.get() {
                    return;
                }
                work(&mut |progress| {
                    // A full channel already holds a report that will wake the caller.
                    let _ = reporter.try_send(*progress);
                    verdict()
                })
            });
        }
        work(&mut relay);
        loop {
            match reports.recv_timeout(NAP) {
                Ok(progress) => _ = relay(&progress),
                Err(RecvTimeoutError::Timeout) => _ = rayon::yield_now(),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    });
    IS_WATCHING.set(was_watching);
    results.into_inner().expect("no search panicked").into_values().collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use super::*;

    #[test]
    fn a_waiting_caller_takes_no_search_from_a_nested_call() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        pool.install(|| {
            let (caller, both_started) = (thread::current().id(), Barrier::new(2));
            let is_on_caller = |(), _: &mut Watch| {
                thread::sleep(20 * NAP);
                thread::current().id() == caller
            };
            let fold = |(), watch: &mut Watch| {
                both_started.wait();
                let jobs = if thread::current().id() == caller { 0 } else { 2 };
                side_by_side(vec![(); jobs], 2, is_on_caller, watch)
            };
            let found = side_by_side(vec![(); 2], 2, fold, &mut |_| ControlFlow::Continue(()));
            assert_eq!(found.concat(), [false; 2]);
        });
    }
}
