//! The sizes at which the default learner is measured, and what is asked of it there.

use std::fmt;

use anyhow::{Result, anyhow};
use mdnf::random::RandomDnf;

use crate::settings::Settings;
use crate::trial::{Method, Trial};

/// Random formulas at the paper's width.
#[derive(Clone, Copy)]
pub struct Shape {
    pub vars: usize,
    pub terms: usize,
    /// Recovery should be exact from this many rows, on nine seeds in ten.
    pub rows: usize,
    /// A harder goal.
    pub aim: usize,
    pub seeds: u32,
    /// A guide to the time on two cores.
    pub seconds: f64,
}

pub const SHAPES: [Shape; 7] = [
    Shape { vars: 32, terms: 32, rows: 1_500, aim: 1_200, seeds: 10, seconds: 3.0 },
    Shape { vars: 64, terms: 64, rows: 3_000, aim: 2_200, seeds: 10, seconds: 3.0 },
    Shape { vars: 256, terms: 256, rows: 33_000, aim: 22_000, seeds: 10, seconds: 3.0 },
    Shape { vars: 64, terms: 512, rows: 40_000, aim: 28_000, seeds: 10, seconds: 3.0 },
    Shape { vars: 32, terms: 1024, rows: 140_000, aim: 100_000, seeds: 10, seconds: 3.0 },
    Shape { vars: 64, terms: 4096, rows: 1_000_000, aim: 500_000, seeds: 3, seconds: 15.0 },
    Shape { vars: 1024, terms: 1024, rows: 2_000_000, aim: 700_000, seeds: 3, seconds: 30.0 },
];

impl Shape {
    /// Reads `N,T,K` or `N,T`.
    pub fn named(name: &str) -> Result<Self> {
        let is_named = |shape: &Self| {
            [shape.to_string(), format!("{},{}", shape.vars, shape.terms)].contains(&name.into())
        };
        let known = || SHAPES.map(|shape| shape.to_string()).join(" ");
        SHAPES.into_iter().find(is_named).ok_or_else(|| anyhow!("expected one of {}", known()))
    }

    /// The chosen shapes, or all if there are none.
    pub fn or_all(chosen: &[Self]) -> &[Self] {
        if chosen.is_empty() { &SHAPES } else { chosen }
    }

    /// Runs the default learner on one target for each seed.
    pub fn trials(self, rows: usize, seeds: u32, settings: &Settings) -> Result<Vec<Trial>> {
        let model = RandomDnf::new(self.vars, self.terms)?;
        let method = Method::auto(settings.learner()?);
        let trial = |seed| Trial::run(&model.draw(seed), Some(rows), &method, seed);
        settings.seeds(seeds).map(trial).collect()
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{},{},{}", self.vars, self.terms, RandomDnf::balanced_width(self.terms)))
    }
}
