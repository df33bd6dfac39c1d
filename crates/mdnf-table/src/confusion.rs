use std::ops::Add;

use mdnf_core::{BitColumn, Sample};

/// How predictions compare with labels. Every number counts examples, so it honours row counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Confusion {
    /// Positive, and predicted so.
    pub true_positives: u64,
    /// Negative, but predicted positive.
    pub false_positives: u64,
    /// Positive, but predicted negative.
    pub false_negatives: u64,
    /// Negative, and predicted so.
    pub true_negatives: u64,
}

impl Confusion {
    pub(crate) fn new(counts: &Sample, predicted: &BitColumn, labels: &BitColumn) -> Self {
        let true_positives = counts.total_in(&(predicted & labels));
        Self {
            true_positives,
            false_positives: counts.total_in(predicted) - true_positives,
            false_negatives: counts.total_in(labels) - true_positives,
            true_negatives: counts.total() - counts.total_in(&(predicted | labels)),
        }
    }

    /// The same counts, with the other class as the positive one.
    #[must_use]
    pub fn flipped(self) -> Self {
        Self {
            true_positives: self.true_negatives,
            false_positives: self.false_negatives,
            false_negatives: self.false_positives,
            true_negatives: self.true_positives,
        }
    }

    /// The examples that are predicted rightly.
    pub fn correct(&self) -> u64 {
        self.true_positives + self.true_negatives
    }

    /// All examples.
    pub fn examples(&self) -> u64 {
        self.correct() + self.false_positives + self.false_negatives
    }

    /// The share of the examples that are predicted rightly; NaN if there are none.
    pub fn accuracy(&self) -> f64 {
        self.correct() as f64 / self.examples() as f64
    }
}

impl Add for Confusion {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            true_positives: self.true_positives + other.true_positives,
            false_positives: self.false_positives + other.false_positives,
            false_negatives: self.false_negatives + other.false_negatives,
            true_negatives: self.true_negatives + other.true_negatives,
        }
    }
}
