//! Shares the first vertices among threads, and puts the results back in order.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::{Flow, Searched};

/// Enough to balance the threads, and few enough that their outputs take no memory to speak of.
const MOST_TASKS: usize = 1024;

/// The cliques whose first vertex is in `roots`.
pub(crate) struct Task<'a> {
    pub(crate) number: usize,
    pub(crate) roots: Range<usize>,
    first_stopped: &'a AtomicUsize,
}

impl Task<'_> {
    /// This task, on a renumbered graph.
    #[inline(always)]
    pub(crate) fn with_roots(&self, roots: Range<usize>) -> Self {
        Self { roots, ..*self }
    }

    /// Whether an earlier task has stopped the search.
    #[inline(always)]
    pub(crate) fn is_abandoned(&self) -> bool {
        self.first_stopped.load(Relaxed) < self.number
    }
}

/// Runs the tasks that cover `0..roots`, with one worker for each thread.
pub(crate) fn run<T: Send, W: FnMut(&Task) -> (T, Flow)>(
    roots: usize,
    new_worker: impl Fn() -> W + Sync,
) -> Searched<T> {
    let stride = roots.div_ceil(MOST_TASKS).max(1);
    let tasks = roots.div_ceil(stride);
    let (next, first_stopped) = (&AtomicUsize::new(0), &AtomicUsize::new(usize::MAX));
    // Early vertices have the most cliques, so taking tasks in order also balances the load.
    let claim = || {
        let number = next.fetch_add(1, Relaxed);
        let roots = number * stride..roots.min((number + 1) * stride);
        Some(Task { number, roots, first_stopped }).filter(|t| number < tasks && !t.is_abandoned())
    };
    let threads = (0..rayon::current_num_threads().min(tasks)).into_par_iter().with_max_len(1);
    let mut outputs = Vec::from_par_iter(threads.flat_map_iter(|_| {
        let mut worker = new_worker();
        std::iter::from_fn(claim).map(move |task| {
            let (output, flow) = worker(&task);
            if flow == Flow::Stop {
                first_stopped.fetch_min(task.number, Relaxed);
            }
            (task.number, output)
        })
    }));
    let last = first_stopped.load(Relaxed);
    outputs.retain(|&(number, _)| number <= last);
    outputs.sort_unstable_by_key(|&(number, _)| number);
    let outputs = outputs.into_iter().map(|(_, output)| output).collect();
    Searched { outputs, stopped: last < tasks }
}
