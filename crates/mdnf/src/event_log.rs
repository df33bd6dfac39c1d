use std::iter::zip;

use mdnf_core::{BitColumn, Var};
use mdnf_table::{Classes, Error, Model, Table};
use rayon::prelude::*;

/// The chance that any pair of independent events is called dependent is about this.
const RISK: f64 = 1e-3;
/// A pair that occurs together within this factor of as often as chance would have it is let pass.
const HARMLESS_RATIO: f64 = 1.1;
/// The most events whose pairs are counted.
const PAIRED_EVENTS: usize = 4096;

/// How often the events of a model's [tree](Model::to_tree) occur in a log, alone and in pairs.
#[derive(Clone, Debug, Default)]
pub struct EventLog {
    events: Vec<Var>,
    /// For each event, the weight of the rows that it shares with each earlier one, and then with itself.
    together: Vec<Vec<f64>>,
    weight: f64,
    examples: f64,
    predicted: f64,
    /// The weight of the positive rows, and of all that have a label.
    positives: f64,
    labelled: f64,
}

/// Two events that are plainly not independent.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dependence {
    /// The events.
    pub events: [Var; 2],
    /// The share of the rows that have both.
    pub observed: f64,
    /// That share for independent events.
    pub expected: f64,
}

impl EventLog {
    /// Counts the events of `table`. Every call must have the same `model`.
    ///
    /// # Errors
    /// As [`Model::predict`].
    pub fn add(&mut self, model: &Model, table: &Table) -> Result<(), Error> {
        let ((events, columns), sample) = (model.events_in(table)?, table.repeats().sample);
        let unit = table.weight_unit().unwrap_or(1.0);
        // Each binary digit of the counts is a column, so that a weighted sum is a few popcounts.
        let digits = 0..sample.counts().map_or(1, |counts| {
            counts.iter().max().map_or(0, |most| u64::BITS - most.leading_zeros())
        });
        let digits = Vec::from_iter(digits.map(|digit| {
            BitColumn::from_iter((0..table.rows()).map(|row| sample.count(row) >> digit & 1 == 1))
        }));
        let both = |left: usize, right: usize| {
            let (left, right) = (columns.column(Var::new(left)), columns.column(Var::new(right)));
            let count = |digit: &BitColumn| {
                zip(zip(left, right), digit.words())
                    .map(|((l, r), d)| u64::from((l & r & d).count_ones()))
                    .sum::<u64>()
            };
            unit * zip(&digits, 0..).map(|(digit, place)| count(digit) << place).sum::<u64>() as f64
        };
        self.together.resize(events.len(), Vec::new());
        self.together.par_iter_mut().enumerate().for_each(|(event, sums)| {
            let first = if events.len() <= PAIRED_EVENTS { 0 } else { event };
            sums.resize(event + 1 - first, 0.0);
            zip(sums, first..).for_each(|(sum, other)| *sum += both(event, other));
        });
        self.events = events;
        self.weight += unit * table.total() as f64;
        self.examples += (0..table.rows()).map(|row| sample.examples(row) as f64).sum::<f64>();
        let holds = model
            .gates
            .as_ref()
            .map_or_else(|| model.predict(table), |gates| model.top_event(gates, table))?;
        self.predicted += unit * sample.total_in(&holds) as f64;
        Ok(())
    }

    /// Counts the labels of `table`. A model that knows none takes `positive` for its top event, or else
    /// 1, true, yes or the like. False if that does not settle it.
    ///
    /// # Errors
    /// If the labels are not of two classes, or not the model's.
    pub fn add_labels(
        &mut self,
        model: &Model,
        table: &Table,
        positive: Option<&str>,
    ) -> Result<bool, Error> {
        let choices = match model.knows_labels() {
            true => vec![model.classes.clone()],
            false => Classes::choices(table, positive)?,
        };
        let ([classes], unit) = (&choices[..], table.weight_unit().unwrap_or(1.0)) else {
            return Ok(false);
        };
        self.positives += unit * table.repeats().sample.total_in(&classes.positives(table)?) as f64;
        self.labelled += unit * table.total() as f64;
        Ok(true)
    }

    /// The number of examples.
    pub fn examples(&self) -> f64 {
        self.examples
    }

    /// Each event that a gate reads, with the share of the rows that have it.
    pub fn probabilities(&self) -> impl Iterator<Item = (Var, f64)> {
        self.events.iter().enumerate().map(|(place, &var)| (var, self.share(place)))
    }

    /// The share of the rows that are labelled positive, if the log has labels.
    pub fn observed_rate(&self) -> Option<f64> {
        (self.labelled > 0.0).then_some(self.positives / self.labelled)
    }

    /// The share of the rows whose events make the top event occur.
    pub fn predicted_rate(&self) -> f64 {
        self.predicted / self.weight
    }

    /// The pairs that fail a G-test, with Bonferroni's correction, and are off by a tenth or more. The
    /// plainest come first. Past 4,096 events there is no test.
    pub fn dependences(&self) -> Vec<Dependence> {
        let pairs = (0..self.events.len()).flat_map(|later| {
            (0..self.together[later].len() - 1).map(move |earlier| (earlier, later))
        });
        let least = 2.0 * ((self.events.len().pow(2) / 2) as f64 / RISK).ln();
        let test = |(earlier, later): (usize, usize)| {
            let (first, second, observed) = (
                self.share(earlier),
                self.share(later),
                self.together[later][earlier] / self.weight,
            );
            let cells =
                |both: f64| [both, first - both, second - both, 1.0 - first - second + both];
            let cells = zip(cells(observed), cells(first * second)).filter(|cell| cell.1 > 1e-15);
            let statistic = 2.0
                * self.examples
                * cells
                    .clone()
                    .filter(|cell| cell.0 > 0.0)
                    .map(|(seen, due)| seen * (seen / due).ln())
                    .sum::<f64>();
            let matters = cells
                .clone()
                .any(|(seen, due)| seen > HARMLESS_RATIO * due || due > HARMLESS_RATIO * seen);
            let events = [self.events[earlier], self.events[later]];
            (statistic > least && matters)
                .then_some((statistic, Dependence { events, observed, expected: first * second }))
        };
        let mut found = Vec::from_iter(pairs.filter_map(test));
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.into_iter().map(|found| found.1).collect()
    }

    fn share(&self, event: usize) -> f64 {
        (self.together[event].last().expect("an event pairs with itself") / self.weight)
            .clamp(0.0, 1.0)
    }
}
