use std::io::Write;

use anyhow::{Result, ensure};
use clap::{Args, value_parser};

use crate::settings::Settings;
use crate::shapes::Shape;
use crate::trial::Spread;

#[derive(Args)]
pub struct Table {
    /// Run only this shape; may be repeated
    #[arg(long, value_name = "N,T,K", value_parser = Shape::named)]
    shape: Vec<Shape>,
    /// Use the fewer rows of the harder goal
    #[arg(long)]
    aim: bool,
    /// Targets of each shape [default: 10, and 3 for the two largest]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(1..))]
    seeds: Option<u32>,
    #[command(flatten)]
    settings: Settings,
}

impl Table {
    pub fn run(&self, out: &mut impl Write) -> Result<()> {
        let (pool, mut missed) = (self.settings.pool()?, 0);
        writeln!(out, "n,t,k              rows    exact on  median s   worst s  guide s")?;
        for shape in Shape::or_all(&self.shape) {
            let rows = if self.aim { shape.aim } else { shape.rows };
            let seeds = self.seeds.unwrap_or(shape.seeds);
            let trials = pool.install(|| shape.trials(rows, seeds, &self.settings))?;
            let exact = trials.iter().filter(|trial| trial.terms().is_exact()).count();
            let times = Spread::of(trials.iter().map(|trial| trial.seconds));
            let share = format!("{exact} of {seeds}");
            writeln!(out, "{shape:<14}{rows:>9}{share:>12}{times}{:>9}", shape.seconds)?;
            missed += usize::from(10 * exact < 9 * trials.len());
        }
        ensure!(
            self.aim || missed == 0,
            "{missed} of the shapes were exact on under nine seeds in ten"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::report;

    #[test]
    fn a_shape_is_chosen_by_name() {
        let table = report("table --shape 32,32 --aim --seeds 2").unwrap();
        let [_, line] = Vec::from_iter(table.lines())[..] else { panic!("{table}") };
        assert!(line.starts_with("32,32,5") && line.contains(" 1200 ") && line.contains(" of 2"));
        assert!(report("table --shape 32,33").unwrap_err().to_string().contains("64,512,9"));
    }
}
