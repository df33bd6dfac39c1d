use std::io::Write;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use mdnf::Backend;
use mdnf::learn::paper::{Accuracy, set_size_for};
use mdnf::random::MixedDnf;

use crate::settings::Settings;
use crate::trial::{CELL_LIMIT, Departure, Method, Spread, Trial};

const AUTO_ROWS: usize = 16_000;
const CALIBRATED_DEGREE: usize = 3;

#[derive(Args)]
pub struct Experiment {
    /// Number of variables (n)
    #[arg(long, value_name = "N", default_value_t = 64)]
    vars: usize,
    /// Number of terms (t)
    #[arg(long, value_name = "T", default_value_t = 64)]
    terms: usize,
    /// Variables in each term (k); several, as in 4,6,8, share the terms evenly [default: floor(log2 T)]
    #[arg(long, value_name = "K", value_delimiter = ',')]
    width: Vec<usize>,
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
    /// The error to stay within. With this or --delta, auto draws the examples that it needs
    /// [default: 0.01]
    #[arg(long, value_name = "E")]
    epsilon: Option<f64>,
    /// The chance of missing that aim [default: 0.05]
    #[arg(long, value_name = "D")]
    delta: Option<f64>,
    /// For paper: check each target and tell Algorithm A its parameters, instead of guessing them
    #[arg(long)]
    parameters: bool,
    /// Number of targets, one for each seed
    #[arg(long, value_name = "COUNT", default_value_t = 10, value_parser = value_parser!(u32).range(1..))]
    seeds: u32,
    #[command(flatten)]
    departure: Departure,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Algorithm {
    Auto,
    Paper,
    Calibrated,
}

impl Experiment {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let Self { vars, terms, algorithm, departure, .. } = *self;
        let method = self.method()?;
        let is_fixed = algorithm == Algorithm::Auto && !self.has_accuracy();
        let rows = self.rows.or(is_fixed.then_some(AUTO_ROWS));
        ensure!(
            is_fixed || !departure.signed,
            "--signed needs --algorithm auto, without --epsilon or --delta"
        );
        let model = MixedDnf::new(vars, terms, &self.width)?;
        if let Some(rows) = rows {
            ensure!(
                rows.saturating_mul(vars + 1) <= CELL_LIMIT,
                "{rows} rows of {vars} variables are more than the limit of {CELL_LIMIT} cells"
            );
        }
        let pool = self.settings.pool()?;
        let widths =
            Vec::from_iter(model.parts().iter().map(|part| part.width().to_string())).join(",");
        let (threads, backend) = (pool.current_num_threads(), Backend::best().name());
        let source = rows.map_or("streamed".into(), |rows| format!("rows={rows}"));
        writeln!(
            out,
            "n={vars} t={terms} k={widths} {source}{departure} threads={threads} {backend}"
        )?;
        if algorithm == Algorithm::Calibrated {
            writeln!(out, "the calibrated algorithm carries no guarantee")?;
        }
        writeln!(out, "  seed  shared  missing   extra     error   seconds     examples")?;

        let (mut exact, mut times) = (0, Vec::new());
        for seed in self.settings.seeds(self.seeds) {
            let trial = pool
                .install(|| Trial::run_with(&model.draw(seed), rows, &method, departure, seed))?;
            let (terms, error) = (trial.terms(), pool.install(|| trial.error()));
            let Trial { examples, seconds, warning, .. } = trial;
            if let Some(warning) = warning {
                eprintln!("warning: seed {seed}: {warning}");
            }
            let [shared, missing, extra] =
                [&terms.shared, &terms.missing, &terms.extra].map(Vec::len);
            writeln!(
                out,
                "{seed:>6}{shared:>8}{missing:>9}{extra:>8}{error:>10.6}{seconds:>10.4}{examples:>13}"
            )?;
            exact += u32::from(terms.is_exact());
            times.push(seconds);
        }

        let Spread { median, worst } = Spread::of(times);
        write!(out, "exact on {exact} of {}; ", self.seeds)?;
        Ok(writeln!(out, "seconds to learn: median {median:.4}, longest {worst:.4}")?)
    }

    fn has_accuracy(&self) -> bool {
        self.epsilon.is_some() || self.delta.is_some()
    }

    /// Refuses the options that the algorithm would ignore.
    fn method(&self) -> Result<Method> {
        let Self { algorithm, degree, parameters: is_told, .. } = *self;
        ensure!(algorithm == Algorithm::Paper || !is_told, "--parameters needs --algorithm paper");
        ensure!(
            algorithm == Algorithm::Auto || self.settings.effort.is_none(),
            "--effort needs --algorithm auto"
        );
        let usual = Accuracy::default();
        let accuracy = Accuracy::new(
            self.epsilon.unwrap_or(usual.epsilon()),
            self.delta.unwrap_or(usual.delta()),
        )?;
        Ok(match algorithm {
            Algorithm::Auto => {
                ensure!(degree.is_none(), "--degree needs --algorithm paper or calibrated");
                ensure!(
                    self.rows.is_none() || !self.has_accuracy(),
                    "with --epsilon or --delta the learner chooses the rows; leave out --rows"
                );
                Method::Auto { learner: self.settings.learner()?, accuracy }
            }
            Algorithm::Calibrated => {
                ensure!(
                    !self.has_accuracy(),
                    "--epsilon and --delta need --algorithm auto or paper"
                );
                Method::Calibrated { degree: degree.unwrap_or(CALIBRATED_DEGREE) }
            }
            Algorithm::Paper => {
                let degree = degree.or(is_told.then(|| set_size_for(self.vars, self.terms)));
                Method::Paper { degree, is_told, accuracy }
            }
        })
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
    fn signs_bias_and_noise_reach_the_examples() {
        let task = "experiment --vars 16 --terms 4 --width 3 --rows 4000 --seeds 2";
        for (departure, exact) in [("--signed --bias 0.4", 2), ("--bias 0", 0), ("--noise 0.5", 0)]
        {
            let report = report(&format!("{task} {departure}")).unwrap();
            assert!(report.contains(&format!("exact on {exact} of 2")), "{report}");
        }
        assert!(report(&format!("{task} --signed --algorithm paper")).is_err());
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

    #[test]
    fn the_default_learner_draws_more_for_a_smaller_error() {
        let examples = |epsilon| {
            let task = "experiment --vars 16 --terms 6 --width 3,4 --seeds 1 --effort 2 --epsilon";
            let report = report(&format!("{task} {epsilon}")).unwrap();
            assert!(report.contains("k=3,4 streamed"), "{report}");
            let trial = report.lines().nth(2).unwrap();
            trial.split(' ').next_back().unwrap().parse::<u64>().unwrap()
        };
        assert!(examples(0.2) < examples(0.001));
    }
}
