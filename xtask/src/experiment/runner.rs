//! Runs trials side by side, and saves each as it ends.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::str::FromStr;
use std::sync::Mutex;
use std::thread;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use rayon::ThreadPoolBuilder;

use super::cell::Job;
use super::journal::Journal;
use super::measure::Outcome;

/// Runs `jobs` on `workers` pools of `threads` each.
pub fn run(
    jobs: &[&Job],
    workers: usize,
    threads: usize,
    journal: &mut Journal,
    file_name: &str,
) -> Result<()> {
    let style = ProgressStyle::with_template("{wide_bar} {pos} of {len} trials, about {eta} left")?;
    let bar = ProgressBar::new(jobs.len() as u64).with_style(style);
    // Cheap and dear trials are shuffled together, so the pace so far predicts the time left.
    let hasher = BuildHasherDefault::<DefaultHasher>::default();
    let queue = Mutex::new(jobs.iter().sorted_by_cached_key(|job| hasher.hash_one(job.key())));
    let next = || queue.lock().expect("nothing panics under the lock").next();
    let sink = Mutex::new((journal.open(file_name)?, journal));
    let work = || -> Result<()> {
        // With one pool for all, a trial's time would include work that it stole from another.
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        while let Some(job) = next() {
            let outcome = pool.install(|| Outcome::of(job));
            let (file, journal) = &mut *sink.lock().expect("nothing panics under the lock");
            journal.append(file, job, threads, outcome)?;
            bar.inc(1);
        }
        Ok(())
    };
    let result = thread::scope(|scope| {
        let handles = Vec::from_iter((0..workers).map(|_| scope.spawn(work)));
        handles.into_iter().try_for_each(|handle| handle.join().expect("trials catch their panics"))
    });
    bar.finish_and_clear();
    result
}

/// Every `count`-th trial, from the `index`-th, counted from 1.
#[derive(Clone, Copy, PartialEq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    pub fn select<'a>(self, jobs: &[&'a Job]) -> Vec<&'a Job> {
        jobs.iter().copied().skip(self.index - 1).step_by(self.count).collect()
    }

    pub fn file_name(self) -> String {
        match self {
            Self::WHOLE => "results.jsonl".into(),
            Self { index, count } => format!("results-{index}-of-{count}.jsonl"),
        }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split('/').map(str::parse).collect_tuple() {
            Some((Ok(index), Ok(count))) if (1..=count).contains(&index) => {
                Ok(Self { index, count })
            }
            _ => Err("expected I/N with I from 1 to N, as in 2/8"),
        }
    }
}
