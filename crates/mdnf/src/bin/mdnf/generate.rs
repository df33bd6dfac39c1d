use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use mdnf::io::write_dnf;
use mdnf::random::RandomDnf;

use crate::files::Destination;

#[derive(Args)]
pub struct Generate {
    /// Number of variables
    #[arg(long, value_name = "N")]
    vars: usize,
    /// Number of terms
    #[arg(long, value_name = "T")]
    terms: usize,
    /// Variables in each term [default: floor(log2 T)]
    #[arg(long, value_name = "K")]
    width: Option<usize>,
    /// Fixes the formula
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Where to write it, in DIMACS-DNF [default: standard output]
    #[arg(long, short, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
}

impl Generate {
    pub fn run(self) -> Result<()> {
        let Self { vars, terms, .. } = self;
        let model = match self.width {
            Some(width) => RandomDnf::with_width(vars, terms, width)
                .with_context(|| format!("--vars {vars} --terms {terms} --width {width}")),
            None => RandomDnf::new(vars, terms)
                .with_context(|| format!("--vars {vars} --terms {terms} at the default --width")),
        }?;
        let destination = Destination::open(&self.output, &[])?;
        destination.write(|out| write_dnf(out, &model.draw(self.seed), None))
    }
}
