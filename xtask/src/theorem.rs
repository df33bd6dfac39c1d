use std::io::Write;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use mdnf::learn::paper::{
    Accuracy, Examples, Parameters, Run, algorithm_a, guess_parameters, neighbourhoods_of,
};
use mdnf::random::{Conditions, Disagreement, ExampleOracle, family};
use mdnf::{Dnf, Term, theorem_parameters};

#[derive(Args)]
pub struct Theorem {
    /// Runs on each target at degree 1, with the theorem's parameters and with guessed ones
    #[arg(long, value_name = "COUNT", default_value_t = 100)]
    runs: u32,
    /// Runs at degree 2, which draw about 10^9 examples each
    #[arg(long, value_name = "COUNT", default_value_t = 5)]
    long_runs: u32,
}

impl Theorem {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        // Each has four irrelevant variables.
        let easy = [
            ("5 tribes of width 3", family::tribes(19, 5, 3)?),
            ("3 x 3 grid", family::grid(13, 3)?),
            ("2 of 4", family::threshold(8, 4, 2)?),
        ];
        writeln!(
            out,
            "target                n  s        runs  within ε  true steps    examples  seconds"
        )?;
        for degree in [Some(1), None] {
            for (name, target) in &easy {
                measure(out, name, target, degree, self.runs)?;
            }
        }
        measure(out, "2 tribes of width 6", &family::tribes(16, 2, 6)?, Some(2), self.long_runs)
    }
}

/// Prints one line, with means over the runs. Without a `degree`, all parameters are guessed.
fn measure(
    out: &mut impl Write,
    name: &str,
    target: &Dnf,
    degree: Option<usize>,
    runs: u32,
) -> Result<()> {
    if runs == 0 {
        return Ok(());
    }
    let conditions = degree.map(|degree| Conditions::check(target, degree, 0)).transpose()?;
    // The theorem is run as stated, and (C4) has γ ≥ 2.
    let as_stated = |least: Parameters| Parameters { gamma: least.gamma.max(2), ..least };
    let parameters = conditions.as_ref().map(theorem_parameters).map(as_stated);
    let (accuracy, start) = (Accuracy::default(), Instant::now());
    let (mut accurate, mut sound, mut drawn) = (0, 0, 0);
    for seed in 1..=u64::from(runs) {
        let mut oracle = ExampleOracle::new(target.clone(), seed);
        let mut examples = Examples::stream(&mut oracle);
        let run = match &parameters {
            Some(parameters) => algorithm_a(&mut examples, parameters, accuracy)?,
            None => guess_parameters(&mut examples, None, accuracy)?.run,
        };
        let error = Disagreement::between(target, &run.formula, seed).rate();
        accurate += u32::from(error <= accuracy.epsilon());
        sound += u32::from(has_true_steps(&run, target));
        drawn += run.examples;
    }
    let (vars, seconds) = (target.vars(), start.elapsed().as_secs_f64() / f64::from(runs));
    let shown = degree.map_or("guessed".into(), |degree| degree.to_string());
    let drawn = drawn / u64::from(runs);
    writeln!(
        out,
        "{name:<20}{vars:>3}  {shown:<7}{runs:>6}{accurate:>10}{sound:>12}{drawn:>12}{seconds:>9.3}"
    )?;
    // A guess that is wrong may still pass its test, so its steps need not be true.
    let good = if degree.is_some() { accurate.min(sound) } else { accurate };
    let failures = f64::from(runs - good) / f64::from(runs);
    ensure!(failures <= accuracy.delta(), "{name}: more than a share δ of the runs failed");
    Ok(())
}

/// Whether the hypergraph and every N_S are those of the target.
fn has_true_steps(run: &Run, target: &Dnf) -> bool {
    let truth = neighbourhoods_of(target, run.hypergraph.rank());
    run.hypergraph.edges().eq(truth.keys().map(Term::vars)) && run.neighbourhoods == truth
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_short_runs_meet_the_theorem() {
        let report = crate::report("theorem --runs 3 --long-runs 0").unwrap();
        assert_eq!(report.lines().count(), 7, "{report}");
    }
}
