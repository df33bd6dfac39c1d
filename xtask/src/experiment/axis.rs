//! A linear or logarithmic axis with round ticks.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;

/// The share of an axis that is left empty at each end.
const MARGIN: f64 = 0.05;
const MOST_TICKS: usize = 7;

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    Linear,
    Log,
    /// Linear from 0 to 1.
    Share,
}

impl Scale {
    pub fn shows(self, value: f64) -> bool {
        value.is_finite() && (self != Self::Log || value > 0.0)
    }

    fn forward(self, value: f64) -> f64 {
        if self == Self::Log { value.log10() } else { value }
    }

    fn back(self, place: f64) -> f64 {
        if self == Self::Log { 10f64.powf(place) } else { place }
    }
}

#[derive(Clone, Copy)]
pub struct Axis {
    scale: Scale,
    start: f64,
    end: f64,
}

impl Axis {
    pub fn around(scale: Scale, values: impl Iterator<Item = f64>) -> Self {
        let places = values.filter(|&value| scale.shows(value)).map(|value| scale.forward(value));
        let (low, high) = match places.minmax().into_option() {
            Some((low, high)) if scale != Scale::Share && low < high => (low, high),
            Some((only, _)) if scale == Scale::Log || (scale == Scale::Linear && only != 0.0) => {
                (only - 0.5, only + 0.5)
            }
            _ => (0.0, 1.0),
        };
        let margin = MARGIN * (high - low);
        Self { scale, start: low - margin, end: high + margin }
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let share = (self.scale.forward(*value) - self.start) / (self.end - self.start);
        first + (share.clamp(0.0, 1.0) * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() {
            return Vec::new();
        }
        if self.scale != Scale::Log || self.end - self.start < 0.7 {
            return RangedCoordf64::from(self.range()).key_points(MOST_TICKS);
        }
        let ticks = |digits: &[f64]| {
            let powers = (self.start.floor() as i32..=self.end as i32).cartesian_product(digits);
            let ticks = powers.map(|(power, digit)| digit * 10f64.powi(power));
            Vec::from_iter(ticks.filter(|tick| self.range().contains(tick)))
        };
        let (fine, coarse) = (ticks(&[1.0, 2.0, 5.0]), ticks(&[1.0]));
        let step = coarse.len().div_ceil(MOST_TICKS);
        if fine.len() <= MOST_TICKS { fine } else { coarse.into_iter().step_by(step).collect() }
    }

    fn range(&self) -> Range<f64> {
        self.scale.back(self.start)..self.scale.back(self.end)
    }
}
