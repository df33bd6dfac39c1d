use std::io::Write;
use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use mdnf::learn::Calibrated;
use mdnf::learn::paper::{Accuracy, Examples, algorithm_a, guess_parameters, set_size_for};
use mdnf::random::{Conditions, Disagreement, ExampleOracle, RandomDnf};
use mdnf::{Backend, Comparison, Learner, Oracle, theorem_parameters};

/// The most cells of one sample, which is held in memory at a bit each.
const CELL_LIMIT: usize = 1 << 35;
const AUTO_ROWS: usize = 16_000;
const CALIBRATED_STREAM: u64 = 1_000_000_000;
const CALIBRATED_DEGREE: usize = 3;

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
    /// Examples that the learner gets (m) [default: 16000; for calibrated, a stream of at most
    /// 10^9; for paper, as many as it asks for]
    #[arg(long, value_name = "M")]
    rows: Option<usize>,
    /// The learner
    #[arg(long, value_enum, default_value_t = Algorithm::Auto)]
    algorithm: Algorithm,
    /// The size of the sets that are scored (s) [default: 3 for calibrated; for paper, guessed, or
    /// with --parameters the paper's choice for N and T]
    #[arg(long, value_name = "S")]
    degree: Option<usize>,
    /// For paper: the error to stay within
    #[arg(long, value_name = "E", default_value_t = Accuracy::default().epsilon())]
    epsilon: f64,
    /// For paper: the chance of missing that aim
    #[arg(long, value_name = "D", default_value_t = Accuracy::default().delta())]
    delta: f64,
    /// For paper: check each target and tell Algorithm A its parameters, instead of guessing them
    #[arg(long)]
    parameters: bool,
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Algorithm {
    Auto,
    Paper,
    Calibrated,
}

/// What came of one target.
struct Trial {
    terms: Comparison,
    error: Disagreement,
    examples: u64,
    seconds: f64,
}

impl Experiment {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let Self { vars, terms, algorithm, .. } = *self;
        ensure!(
            algorithm == Algorithm::Paper || !self.parameters,
            "--parameters needs --algorithm paper"
        );
        ensure!(
            algorithm != Algorithm::Auto || self.degree.is_none(),
            "--degree needs --algorithm paper or calibrated"
        );
        let rows = self.rows.or((algorithm == Algorithm::Auto).then_some(AUTO_ROWS));
        let model = match self.width {
            Some(width) => RandomDnf::with_width(vars, terms, width),
            None => RandomDnf::new(vars, terms),
        }?;
        if let Some(rows) = rows {
            ensure!(
                rows.saturating_mul(vars + 1) <= CELL_LIMIT,
                "{rows} rows of {vars} variables are more than the limit of {CELL_LIMIT} cells"
            );
        }
        let threads = self.threads.map_or(0, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let (width, threads) = (model.width(), pool.current_num_threads());
        let backend = Backend::best().name();
        let source = rows.map_or("streamed".into(), |rows| format!("rows={rows}"));
        writeln!(out, "n={vars} t={terms} k={width} {source} threads={threads} {backend}")?;
        if algorithm == Algorithm::Calibrated {
            writeln!(out, "the calibrated algorithm carries no guarantee")?;
        }
        writeln!(out, "  seed  shared  missing   extra     error   seconds     examples")?;

        let (mut exact, mut times) = (0, Vec::new());
        for seed in (0..self.seeds).map(|step| self.first_seed.wrapping_add(step.into())) {
            let Trial { terms, error, examples, seconds } =
                pool.install(|| self.trial(model, rows, seed))?;
            let [shared, missing, extra] =
                [&terms.shared, &terms.missing, &terms.extra].map(Vec::len);
            let error = error.rate();
            writeln!(
                out,
                "{seed:>6}{shared:>8}{missing:>9}{extra:>8}{error:>10.6}{seconds:>10.4}{examples:>13}"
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

    /// Without `rows`, the learner draws from the oracle, and the time includes the drawing.
    fn trial(&self, model: RandomDnf, rows: Option<usize>, seed: u64) -> Result<Trial> {
        let target = model.draw(seed).reduce();
        let accuracy = Accuracy::new(self.epsilon, self.delta)?;
        let check = || {
            let degree = self.degree.unwrap_or(set_size_for(self.vars, self.terms));
            Conditions::check(&target, degree, seed).map(|found| theorem_parameters(&found))
        };
        let parameters = self.parameters.then(check).transpose()?;
        let mut oracle = ExampleOracle::new(model.draw(seed), seed);
        let sample = rows.map(|rows| oracle.draw(rows));
        let start = Instant::now();
        let found = match self.algorithm {
            Algorithm::Auto => Learner::default().learn(&sample.unwrap_or_default()).formula,
            Algorithm::Calibrated => {
                let learner = Calibrated::new(self.degree.unwrap_or(CALIBRATED_DEGREE))?;
                let watch = |_: &_| ControlFlow::Continue(());
                let run = match &sample {
                    Some(sample) => learner.learn(sample, watch),
                    None => learner.learn_from(&mut oracle, CALIBRATED_STREAM, watch),
                };
                run?.formula
            }
            Algorithm::Paper => {
                let mut examples = match &sample {
                    Some(sample) => Examples::stored(sample),
                    None => Examples::stream(&mut oracle),
                };
                let run = match parameters {
                    Some(parameters) => algorithm_a(&mut examples, &parameters, accuracy)?,
                    None => guess_parameters(&mut examples, self.degree, accuracy)?.run,
                };
                if let Some(short) = run.shortfall {
                    eprintln!("warning: seed {seed}: the guarantee needs {} rows", short.needed);
                }
                run.formula
            }
        };
        let seconds = start.elapsed().as_secs_f64();
        let error = Disagreement::between(&target, &found, seed);
        Ok(Trial { terms: target.compare(&found), error, examples: oracle.drawn(), seconds })
    }
}

#[cfg(test)]
mod tests {
    use crate::report;

    #[test]
    fn the_summary_tells_recovery_from_failure() {
        let task = "experiment --vars 16 --terms 8 --seeds 3 --threads 1";
        assert!(report(&format!("{task} --rows 4000")).unwrap().contains("exact on 3 of 3"));
        assert!(report(&format!("{task} --rows 5")).unwrap().contains("exact on 0 of 3"));
    }

    #[test]
    fn each_algorithm_runs_on_an_oracle_at_any_width() {
        let task = "experiment --vars 12 --terms 3 --width 3 --seeds 2 --algorithm";
        for algorithm in ["paper", "paper --parameters --degree 1", "calibrated"] {
            let report = report(&format!("{task} {algorithm}")).unwrap();
            assert!(report.contains("exact on 2 of 2"), "{report}");
        }
        let refusal = report(&format!("{task} paper --parameters")).unwrap_err();
        assert!(refusal.to_string().contains("at degree 2"), "{refusal}");
    }
}
