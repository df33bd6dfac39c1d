use anyhow::Result;
use clap::{Args, value_parser};
use mdnf::Learner;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The options that every study takes.
#[derive(Args)]
pub struct Settings {
    /// The seed of the first target
    #[arg(long, value_name = "S", default_value_t = 1)]
    first_seed: u64,
    /// Scales how long the default learner goes on without finding anything [default: 1]
    #[arg(long, value_name = "X")]
    effort: Option<f64>,
    /// Number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Settings {
    pub fn seeds(&self, count: u32) -> impl Iterator<Item = u64> {
        (0..count).map(|step| self.first_seed.wrapping_add(step.into()))
    }

    pub fn learner(&self) -> Result<Learner> {
        Ok(Learner::default().effort(self.effort.unwrap_or(1.0))?)
    }

    pub fn pool(&self) -> Result<ThreadPool> {
        Ok(ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build()?)
    }
}
