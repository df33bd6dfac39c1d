use std::io::Write;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};

use crate::settings::Settings;
use crate::shapes::{SHAPES, Shape};
use crate::trial::{Spread, Trial};

/// The table's rows are scaled by these: twice below the threshold of recovery, and twice above.
const SCALES: [f64; 4] = [0.25, 0.5, 1.0, 2.0];
/// A true 95% bound holds less often than this in 200 runs with probability 0.024.
const LEAST_SHARE: f64 = 0.92;
/// The most that the bound of an exact result may be at twice the table's rows.
const TIGHT: f64 = 0.02;
const SMALL_TERMS: usize = 64;

#[derive(Args)]
pub struct Bound {
    /// Run only this shape; may be repeated [default: 32,32,5 and 64,64,6 and 64,512,9]
    #[arg(long, value_name = "N,T,K", value_parser = Shape::named)]
    shape: Vec<Shape>,
    /// Runs at each number of rows [default: 200 up to 64 terms, and 25 above]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(1..))]
    runs: Option<u32>,
    #[command(flatten)]
    settings: Settings,
}

impl Bound {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let (pool, mut missed) = (self.settings.pool()?, 0);
        let usual = [SHAPES[0], SHAPES[1], SHAPES[3]];
        writeln!(out, "{:51}true error               bound  worst bound", "")?;
        writeln!(
            out,
            "n,t,k             rows  runs exact  holds    median     worst    median     worst     if exact"
        )?;
        for shape in if self.shape.is_empty() { &usual[..] } else { &self.shape } {
            let runs = self.runs.unwrap_or(if shape.terms <= SMALL_TERMS { 200 } else { 25 });
            for scale in SCALES {
                let rows = (scale * shape.rows as f64) as usize;
                let trials = pool.install(|| shape.trials(rows, runs, &self.settings))?;
                let errors: Vec<f64> = pool.install(|| trials.iter().map(Trial::error).collect());
                let holds = trials
                    .iter()
                    .zip(&errors)
                    .filter(|&(trial, &error)| error <= bound(trial))
                    .count();
                let if_exact = Vec::from_iter(
                    trials.iter().filter(|trial| trial.terms().is_exact()).map(bound),
                );
                let (exact, loosest) = (if_exact.len(), if_exact.into_iter().reduce(f64::max));
                let (errors, bounds) = (Spread::of(errors), Spread::of(trials.iter().map(bound)));
                let shown = loosest.map_or("-".into(), |bound| format!("{bound:.4}"));
                writeln!(
                    out,
                    "{shape:<14}{rows:>8}{runs:>6}{exact:>6}{holds:>7}{errors}{bounds}{shown:>13}"
                )?;
                let is_loose = scale >= 2.0 && loosest >= Some(TIGHT);
                missed += usize::from(is_loose || (holds as f64 / f64::from(runs)) < LEAST_SHARE);
            }
        }
        ensure!(missed == 0, "on {missed} of the lines the bound fails too often or is too loose");
        Ok(())
    }
}

fn bound(trial: &Trial) -> f64 {
    trial.error_bound.expect("the default learner gives a bound")
}
