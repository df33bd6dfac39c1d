use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use itertools::Itertools;
use mdnf::io::{Dialect, Format, ending, write_dnf, write_pla};
use mdnf::random::{Error, MixedDnf, RandomDnf, RandomTree, family, with_random_signs};
use mdnf::{Dnf, NamedTree};

use crate::files::{self, Destination};

#[derive(Args)]
pub struct Generate {
    /// The kind of formula
    #[arg(long, value_enum, default_value_t = Family::Random)]
    family: Family,
    /// Number of variables [default for tribes and grid: as many as are used]
    #[arg(long, value_name = "N", required_unless_present = "family")]
    vars: Option<usize>,
    /// Number of terms
    #[arg(long, value_name = "T", required_unless_present = "family")]
    terms: Option<usize>,
    /// Variables in each term; for random, several share the terms, as in 4,6,8 [default: floor(log2 T)]; for tree, the most inputs of a gate [default: 4]
    #[arg(long, value_name = "K", value_delimiter = ',')]
    width: Vec<usize>,
    /// For threshold: count only the first M variables [default: N]
    #[arg(long, value_name = "M")]
    inputs: Option<usize>,
    /// For read-k: the most terms that hold one variable; for tree, the most gates that read one input [default: 2]
    #[arg(long, value_name = "R")]
    reads: Option<usize>,
    /// Negate each occurrence of a variable with probability 1/2
    #[arg(long)]
    signed: bool,
    /// Fixes the formula
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Where to write it, in DIMACS-DNF or, if it ends in .pla, as a PLA; a tree in Open-PSA form, or any that convert writes [default: standard output]
    #[arg(long, short, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Family {
    Random,
    Tribes,
    Threshold,
    Grid,
    ReadK,
    Tree,
}

impl Family {
    fn usage(self) -> &'static str {
        match self {
            Self::Random => "random takes --vars N --terms T [--width K]",
            Self::Tribes => "tribes takes --terms T [--width K] [--vars N]",
            Self::Threshold => "threshold takes --vars N --width K [--inputs M]",
            Self::Grid => "grid takes --width K [--vars N]",
            Self::ReadK => "read-k takes --vars N --terms T --reads R [--width K]",
            Self::Tree => "tree takes --vars N [--width K] [--reads R]",
        }
    }
}

impl Generate {
    pub fn run(self) -> Result<()> {
        if matches!(self.family, Family::Tree) {
            return self.draw_tree();
        }
        let is_pla = match ending(&self.output) {
            Some("pla") => true,
            Some("dnf") | None => false,
            Some("json" | "sql") => bail!(
                "{}: models and SQL come from `mdnf learn`; end the name in .dnf or .pla",
                self.output.display()
            ),
            Some(other) => bail!(
                "{}: a formula cannot be saved as .{other}; end the name in .dnf or .pla",
                self.output.display()
            ),
        };
        let destination = Destination::open(&self.output, &[])?;
        let Some(formula) = self.build() else { bail!("--family {}", self.family.usage()) };
        let formula = formula.with_context(|| self.sizes())?;
        let formula =
            if self.signed { with_random_signs(&formula, self.seed) } else { formula.into() };
        destination.write(|out| {
            if is_pla {
                write_pla(out, &formula, None, None)
            } else {
                write_dnf(out, &formula, None)
            }
        })
    }

    fn draw_tree(&self) -> Result<()> {
        let format =
            ending(&self.output).map_or(Ok(Format::OpenPsa), |_| files::format_of(&self.output))?;
        let destination = Destination::open(&self.output, &[])?;
        let (Some(vars), None, None, [] | [_]) =
            (self.vars, self.terms, self.inputs, &self.width[..])
        else {
            bail!("--family {}", self.family.usage())
        };
        let usual = RandomTree::new(vars);
        let (width, reads) =
            (self.width.first().copied().unwrap_or(usual.width), self.reads.unwrap_or(usual.reads));
        let mut named = NamedTree::new(
            RandomTree { vars, width, reads, signed: self.signed }.draw(self.seed)?,
            None,
        );
        named.probabilities = mdnf::Var::all(vars).map(|var| (var, 0.5)).collect();
        destination.write(|out| format.write_tree(out, &named, Dialect::Standard))
    }

    /// `None` if the options given are not those of the family.
    fn build(&self) -> Option<Result<Dnf, Error>> {
        let Self { vars, seed, .. } = *self;
        let width = match (&self.width[..], self.family) {
            ([], _) => RandomDnf::balanced_width(self.terms?),
            (&[width], _) | (&[width, ..], Family::Random) => width,
            _ => return None,
        };
        Some(match (self.family, self.terms, self.inputs, self.reads) {
            (Family::Random, Some(terms), None, None) => {
                MixedDnf::new(vars?, terms, &self.width).map(|model| model.draw(seed))
            }
            (Family::Tribes, Some(terms), None, None) => {
                family::tribes(vars.unwrap_or(terms.saturating_mul(width)), terms, width)
            }
            (Family::Threshold, None, inputs, None) => {
                family::threshold(vars.or(inputs)?, inputs.or(vars)?, width)
            }
            (Family::Grid, None, None, None) => {
                family::grid(vars.unwrap_or(width.saturating_mul(width)), width)
            }
            (Family::ReadK, Some(terms), None, Some(reads)) => {
                family::read_k(vars?, terms, width, reads, seed)
            }
            _ => return None,
        })
    }

    /// The sizes as they were typed, to head an error.
    fn sizes(&self) -> String {
        let Self { vars, terms, inputs, reads, .. } = *self;
        let options = [("vars", vars), ("terms", terms), ("inputs", inputs), ("reads", reads)];
        let width = match &self.width[..] {
            [] => "at the default --width".into(),
            widths => format!("--width {}", widths.iter().join(",")),
        };
        let given =
            options.iter().filter_map(|(name, size)| Some(format!("--{name} {}", (*size)?)));
        given.chain([width]).join(" ")
    }
}
