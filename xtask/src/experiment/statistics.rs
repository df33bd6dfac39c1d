//! Summaries of trials.

use itertools::Itertools;
use mdnf::random::wilson_interval;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use super::cell::{Cell, Job};
use super::journal::Journal;
use super::measure::Outcome;
use crate::trial::Spread;

/// A figure with its interval.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub fn exactly(value: f64) -> Self {
        Self { value, low: value, high: value }
    }

    /// The slope of the least-squares line through the logarithms, with its 95% interval.
    pub fn exponent(points: &[(f64, f64)]) -> Option<Self> {
        let (xs, ys): (Vec<_>, Vec<_>) = points.iter().map(|(x, y)| (x.ln(), y.ln())).unzip();
        let freedom = points.len() as f64 - 2.0;
        let quantile = StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(0.975);
        let value = xs.iter().covariance(ys.iter()) / xs.iter().variance();
        let unexplained = ys.iter().variance() / xs.iter().variance() - value * value;
        let radius = quantile * (unexplained.max(0.0) / freedom).sqrt();
        value.is_finite().then_some(Self { value, low: value - radius, high: value + radius })
    }
}

/// The trials of one cell.
pub struct Group<'a> {
    pub cell: &'a Cell,
    pub outcomes: Vec<&'a Outcome>,
}

impl<'a> Group<'a> {
    /// The cells in the order of their first jobs, all of which must be in the journal.
    pub fn all(jobs: &'a [Job], journal: &'a Journal) -> Vec<Self> {
        let group = |jobs: Vec<&'a Job>| Self {
            cell: &jobs[0].cell,
            outcomes: jobs.iter().map(|job| &journal.get(job).expect("it ran").outcome).collect(),
        };
        group_in_order(jobs, |job| job.cell.to_string()).into_iter().map(group).collect()
    }

    pub fn count(&self, is_hit: impl Fn(&Outcome) -> bool) -> usize {
        self.outcomes.iter().filter(|outcome| is_hit(outcome)).count()
    }

    /// A share of all trials, finished or not, with Wilson's 95% interval.
    pub fn share(&self, is_hit: impl Fn(&Outcome) -> bool) -> Estimate {
        let value = self.count(is_hit) as f64 / self.outcomes.len() as f64;
        let (low, high) = wilson_interval(value, self.outcomes.len() as u64).into_inner();
        Estimate { value, low, high }
    }

    pub fn values(&self, name: &str) -> impl Iterator<Item = f64> {
        self.outcomes.iter().filter_map(move |outcome| outcome.get(name))
    }

    /// The median and the range of a measure, over the trials that have it.
    pub fn median(&self, name: &str) -> Option<Estimate> {
        let low = self.values(name).reduce(f64::min)?;
        let Spread { median, worst } = Spread::of(self.values(name));
        Some(Estimate { value: median, low, high: worst })
    }
}

/// Items of equal key, in the order in which the keys first appear.
pub fn group_in_order<T>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> String,
) -> Vec<Vec<T>> {
    let groups = items.into_iter().enumerate().into_group_map_by(|(_, item)| key(item));
    let groups = groups.into_values().sorted_by_key(|group| group[0].0);
    groups.map(|group| group.into_iter().map(|(_, item)| item).collect()).collect()
}

/// About three digits of a number.
pub fn brief(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        1e-3..1e6 => format!("{value:.2e}").parse::<f64>().expect("it is a number").to_string(),
        _ => format!("{value:.1e}").replace(".0e", "e"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponent_matches_a_fit_by_hand() {
        // The slope is 0.8, the residuals' squares add to 1.8, and t at 2 degrees is 4.303.
        let points = [(0.0, 0.0), (1.0, 2.0), (2.0, 1.0), (3.0, 3.0)];
        let fit = Estimate::exponent(&points.map(|(x, y)| (f64::exp(x), f64::exp(y)))).unwrap();
        assert!((fit.value - 0.8).abs() < 1e-9);
        assert!((fit.high - 0.8 - 4.303 * 0.18f64.sqrt()).abs() < 1e-3);
        assert!(Estimate::exponent(&points[..2]).is_none());
    }
}
