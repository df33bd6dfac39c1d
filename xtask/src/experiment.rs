use std::io::Write;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use mdnf::random::{Disagreement, ExampleOracle, RandomDnf};
use mdnf::{Backend, Comparison, Learner, Oracle};

/// The most cells of one sample, which is held in memory at a bit each.
const CELL_LIMIT: usize = 1 << 35;

#[derive(Args)]
pub struct Experiment {
    /// Number of variables (n)
    #[arg(long, value_name = "N", default_value_t = 64)]
    vars: usize,
    /// Number of terms (t)
    #[arg(long, value_name = "T", default_value_t = 64)]
    terms: usize,
    /// Variables in each term (k) [default: floor(log2 T)]
    #[arg(long, value_name = "K")]
    width: Option<usize>,
    /// Examples that the learner gets (m)
    #[arg(long, value_name = "M", default_value_t = 16_000)]
    rows: usize,
    /// Number of targets, one for each seed
    #[arg(long, value_name = "COUNT", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    seeds: u32,
    /// The seed of the first target
    #[arg(long, value_name = "S", default_value_t = 1)]
    first_seed: u64,
    /// Number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

/// What came of one target.
struct Trial {
    terms: Comparison,
    error: Disagreement,
    seconds: f64,
}

impl Experiment {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let Self { vars, terms, rows, .. } = *self;
        let model = match self.width {
            Some(width) => RandomDnf::with_width(vars, terms, width),
            None => RandomDnf::new(vars, terms),
        }?;
        ensure!(
            rows.saturating_mul(vars + 1) <= CELL_LIMIT,
            "{rows} rows of {vars} variables are more than the limit of {CELL_LIMIT} cells"
        );
        let threads = self.threads.map_or(0, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let (width, threads) = (model.width(), pool.current_num_threads());
        let backend = Backend::best().name();
        writeln!(out, "n={vars} t={terms} k={width} rows={rows} threads={threads} {backend}")?;
        writeln!(out, "  seed  shared  missing   extra     error   seconds")?;

        let (mut exact, mut times) = (0, Vec::new());
        for seed in (0..self.seeds).map(|step| self.first_seed.wrapping_add(step.into())) {
            let Trial { terms, error, seconds } = pool.install(|| trial(model, rows, seed));
            let [shared, missing, extra] =
                [&terms.shared, &terms.missing, &terms.extra].map(Vec::len);
            let error = error.rate();
            writeln!(
                out,
                "{seed:>6}{shared:>8}{missing:>9}{extra:>8}{error:>10.6}{seconds:>10.4}"
            )?;
            exact += u32::from(terms.is_exact());
            times.push(seconds);
        }

        times.sort_by(f64::total_cmp);
        let last = times.len() - 1;
        let median = times[last / 2].midpoint(times[last.div_ceil(2)]);
        write!(out, "exact on {exact} of {}; ", self.seeds)?;
        Ok(writeln!(out, "seconds to learn: median {median:.4}, longest {:.4}", times[last])?)
    }
}

fn trial(model: RandomDnf, rows: usize, seed: u64) -> Trial {
    let target = model.draw(seed);
    let sample = ExampleOracle::new(target.clone(), seed).draw(rows);
    let start = Instant::now();
    let found = Learner::default().learn(&sample).formula;
    let seconds = start.elapsed().as_secs_f64();
    let error = Disagreement::between(&target, &found, seed);
    Trial { terms: target.compare(&found), error, seconds }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(rows: usize) -> String {
        let (vars, terms, seeds, first_seed) = (16, 8, 3, 1);
        let experiment =
            Experiment { vars, terms, width: None, rows, seeds, first_seed, threads: Some(1) };
        let mut out = Vec::new();
        experiment.run(&mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn the_summary_tells_recovery_from_failure() {
        assert!(report(4000).contains("exact on 3 of 3"));
        assert!(report(5).contains("exact on 0 of 3"));
    }
}
