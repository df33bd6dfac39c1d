//! The one place that knows whether the `parallel` feature is on.

/// Cycles of work below which waking another thread costs more than it saves.
const WORTH_A_THREAD: u64 = 100_000;

pub(crate) fn available() -> usize {
    #[cfg(feature = "parallel")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "parallel"))]
    1
}

/// How many threads should share a job of about `cycles`.
pub(crate) fn threads_for(cycles: u64) -> usize {
    (cycles / WORTH_A_THREAD).clamp(1, available() as u64) as usize
}

/// Runs `work` on every job, on several threads if `threads` is above 1.
pub(crate) fn for_each<J: Send>(
    threads: usize,
    jobs: impl Iterator<Item = J>,
    work: impl Fn(J) + Send + Sync,
) {
    match threads {
        #[cfg(feature = "parallel")]
        2.. => {
            use rayon::prelude::*;
            Vec::from_iter(jobs).into_par_iter().with_max_len(1).for_each(work);
        }
        _ => jobs.for_each(work),
    }
}
