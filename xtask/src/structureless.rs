use std::io::Write;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};
use mdnf::random::ExampleOracle;
use mdnf::{BitColumn, Dnf, Ending, Oracle, Sample, Var};

use crate::settings::Settings;
use crate::shapes::Shape;
use crate::trial::Spread;

const PARITY_VARS: usize = 20;
/// Giving up may take this many times a shape's guide time.
const PATIENCE: f64 = 3.0;

#[derive(Args)]
pub struct Structureless {
    /// Run only at the size of this shape; may be repeated
    #[arg(long, value_name = "N,T,K", value_parser = Shape::named)]
    shape: Vec<Shape>,
    /// Samples of each kind and size
    #[arg(long, value_name = "COUNT", default_value_t = 1, value_parser = value_parser!(u32).range(1..))]
    seeds: u32,
    #[command(flatten)]
    settings: Settings,
}

impl Structureless {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let (pool, learner, mut missed) = (self.settings.pool()?, self.settings.learner()?, 0);
        writeln!(
            out,
            "    n     rows  labels  no structure  most terms  median s   worst s  limit s"
        )?;
        for &Shape { vars, rows, seconds, .. } in Shape::or_all(&self.shape) {
            for (labels, is_parity) in [("random", false), ("parity", true)] {
                let (mut given_up, mut terms, mut times) = (0, 0, Vec::new());
                for seed in self.settings.seeds(self.seeds) {
                    let sample = pool.install(|| draw(vars, rows, is_parity, seed))?;
                    let start = Instant::now();
                    let learned = pool.install(|| learner.learn(&sample));
                    times.push(start.elapsed().as_secs_f64());
                    given_up += u32::from(learned.ending == Ending::NoStructure);
                    terms = terms.max(learned.formula.terms().len());
                }
                let (times, limit) = (Spread::of(times), PATIENCE * seconds);
                let share = format!("{given_up} of {}", self.seeds);
                writeln!(
                    out,
                    "{vars:>5}{rows:>9}{labels:>8}{share:>14}{terms:>12}{times}{limit:>9}"
                )?;
                missed += usize::from(given_up < self.seeds || times.worst > limit);
            }
        }
        ensure!(missed == 0, "on {missed} of the lines the learner saw structure or took too long");
        Ok(())
    }
}

/// Uniform inputs, labelled by a fair coin or by the parity of the first variables.
fn draw(vars: usize, rows: usize, is_parity: bool, seed: u64) -> Result<Sample> {
    let random = ExampleOracle::new(Dnf::constant(vars, false), seed).with_noise(0.5)?.draw(rows);
    if !is_parity {
        return Ok(random);
    }
    let column = |var| BitColumn::from_words(random.inputs().column(var), rows);
    let parity = Var::all(PARITY_VARS).fold(BitColumn::zeros(rows), |sum, var| &sum ^ &column(var));
    Ok(Sample::new(random.inputs().clone(), parity)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parity_counts_the_first_variables() {
        let sample = draw(32, 100, true, 1).unwrap();
        for row in 0..100 {
            let ones = Var::all(PARITY_VARS).filter(|&var| sample.inputs().get(row, var)).count();
            assert_eq!(sample.labels().get(row), ones % 2 == 1);
        }
    }
}
