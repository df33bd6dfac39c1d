//! Runs the learner that `mdnf learn` was asked for.

mod choice;
mod found;
mod parameter_file;

use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::Result;
use mdnf::learn::Calibrated;
use mdnf::learn::paper::{Accuracy, Examples, algorithm_a, guess_parameters};
use mdnf::table::{Classes, Encoding};
use mdnf::{CrossValidation, Fitter, Progress, Table};

pub use self::choice::Choice;
pub use self::found::Found;
use self::parameter_file::ParameterFile;
use crate::console::Console;
use crate::stop::Stop;
use crate::text::counted;

/// A learner whose options have been checked.
pub enum Algorithm {
    Auto {
        fitter: Fitter,
        tree: bool,
        time_limit: Option<Duration>,
        folds: Option<usize>,
        seed: u64,
    },
    Published {
        method: Method,
        positive: Option<String>,
    },
}

/// The paper's learners, which never negate.
pub enum Method {
    Paper { parameters: Option<ParameterFile>, degree: Option<usize>, accuracy: Accuracy },
    Calibrated { degree: usize },
}

impl Algorithm {
    pub fn learn(&self, table: &Table, console: Console) -> Result<Found> {
        let bar = console.bar("Learning", table.rows() as u64);
        let show = |done: u64, total: u64, message: &dyn Fn() -> String| {
            if !bar.is_hidden() {
                bar.set_length(total);
                bar.set_position(done);
                bar.set_message(message());
            }
            ControlFlow::Continue(())
        };
        let part = if matches!(self, Self::Auto { tree: true, .. }) { "gate" } else { "term" };
        let watch = |&Progress { terms, explained, positives, .. }: &Progress| {
            show(explained as u64, positives as u64, &|| counted(terms, part))
        };
        let (method, positive) = match *self {
            Self::Published { ref method, ref positive } => (method, positive.as_deref()),
            Self::Auto { ref fitter, tree, time_limit, folds, seed } => {
                folds.map(|folds| CrossValidation::check(folds, table)).transpose()?;
                let stop = Stop::after(time_limit)?;
                let watch = |now: &Progress| {
                    if stop.is_due() { ControlFlow::Break(()) } else { watch(now) }
                };
                if tree {
                    let fitted = fitter.fit_tree_watched(table, watch)?;
                    let validate = |folds| fitter.cross_validate_tree(table, folds, seed, watch);
                    return Ok(found::auto(
                        fitted,
                        fitter.monotone,
                        folds.map(validate).transpose()?,
                    ));
                }
                let fitted = fitter.fit_watched(table, watch)?;
                let validate = |folds| fitter.cross_validate(table, folds, seed, watch);
                return Ok(found::auto(fitted, fitter.monotone, folds.map(validate).transpose()?));
            }
        };
        let mut choices = Classes::choices(table, positive)?;
        let chose_class = choices.len() > 1;
        let encoding = Encoding::new(table, choices.remove(0), true)?;
        let sample = encoding.sample();
        let mut found = match *method {
            Method::Calibrated { degree } => {
                found::calibrated(Calibrated::new(degree)?.learn(sample, watch)?, degree, &encoding)
            }
            Method::Paper { ref parameters, degree, accuracy } => {
                let parameters =
                    parameters.as_ref().map(|file| file.for_table(sample)).transpose()?;
                let mut examples = Examples::stored(sample)
                    .watched(|now| show(now.read, now.total, &|| now.step.to_string()));
                let (run, parameters, guesses) = match parameters {
                    Some(given) => (algorithm_a(&mut examples, &given, accuracy)?, given, None),
                    None => {
                        let passed = guess_parameters(&mut examples, degree, accuracy)?;
                        (passed.run, passed.parameters, Some(passed.guesses))
                    }
                };
                found::paper(run, parameters, guesses, accuracy, &encoding)
            }
        };
        found.model.measure_events(table)?;
        Ok(Found { chose_class, ..found })
    }
}
