use std::ops::Range;

use crate::{BitColumn, Var};

/// Variables of a sample that all test one column of a table.
#[derive(Clone, Debug)]
pub struct Attribute<'a> {
    /// The positions of the variables.
    pub vars: Range<usize>,
    /// For a column of numbers, its cells.
    pub numbers: Option<Numbers<'a>>,
    /// Increasing. The first variables say, in this order, whether the number is at least each.
    pub thresholds: Vec<f64>,
    /// What the numbers count.
    pub scale: Scale,
}

/// A column of numbers, in which NaN is a missing cell.
#[derive(Clone, Copy, Debug)]
pub enum Numbers<'a> {
    /// One for each row.
    Dense(&'a [f64]),
    /// Zero except in these rows, which increase.
    Sparse(&'a [(usize, f64)]),
}

/// A variable that the sample lacks: the test of a column of numbers at another threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// A variable of the sample that is a threshold of the same column.
    pub like: Var,
    /// The new variable is 1 where the number is at least this.
    pub threshold: f64,
}

impl Numbers<'_> {
    /// The number in `row`.
    #[inline]
    pub fn get(self, row: usize) -> f64 {
        match self {
            Self::Dense(cells) => cells[row],
            Self::Sparse(cells) => {
                cells.binary_search_by_key(&row, |cell| cell.0).map_or(0.0, |at| cells[at].1)
            }
        }
    }

    /// Those of the column's `rows` rows whose number is at least `threshold`.
    pub fn at_least(self, threshold: f64, rows: usize) -> BitColumn {
        let bytes = match self {
            Self::Dense(cells) => {
                cells.iter().map(|&number| u8::from(number >= threshold)).collect()
            }
            Self::Sparse(cells) => {
                let mut bytes = vec![u8::from(0.0 >= threshold); rows];
                cells.iter().for_each(|&(row, number)| bytes[row] = u8::from(number >= threshold));
                bytes
            }
        };
        BitColumn::from_bytes(&bytes).expect("each byte is 0 or 1")
    }
}

/// What the numbers of a column count, which decides the thresholds that are round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    /// Anything that is written in decimals.
    #[default]
    Decimal,
    /// Seconds since some midnight.
    Clock,
}

impl Scale {
    /// A round number that is above `low` and at most `high`.
    ///
    /// Where the gap allows, a short decimal is on the same side of it in 32 bits as in 64, and it
    /// is `high` itself only if that is whole.
    pub fn between(self, low: f64, high: f64) -> f64 {
        let [low, high] = [low, high].map(|bound| bound.clamp(f64::MIN, f64::MAX));
        let (middle, is_inside) = (low.midpoint(high), |&cut: &f64| low < cut && cut <= high);
        let steps = [86_400.0, 21_600.0, 3600.0, 900.0, 60.0, 1.0];
        let on_clock = steps.map(|step| ((middle / step + 0.5).floor()) * step).into_iter();
        let top = low.abs().max(high.abs()).log10().floor().clamp(-400.0, 400.0) as i32;
        let decimals = (top - 16..=top).rev().flat_map(|power| {
            // Only positive powers of ten are exact.
            let [up, down] = [power.max(0), (-power).max(0)].map(|power| 10_f64.powi(power));
            let nearest = (middle * down / up).round();
            [0.0, 1.0, -1.0, 2.0, -2.0].map(|offset| (nearest + offset) * up / down)
        });
        let margin = |value: f64| value.abs() * f64::from(f32::EPSILON);
        let is_safe = |&cut: &f64| {
            f64::from(cut as f32) >= cut
                && cut > low + margin(low)
                && (cut < high - margin(high) || cut.fract() == 0.0)
        };
        let plain = [0.0].into_iter().chain(on_clock.filter(|_| self == Self::Clock));
        plain
            .chain(decimals.clone().filter(is_safe))
            .chain(decimals)
            .find(is_inside)
            .unwrap_or(high)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mix;

    #[test]
    fn short_decimals_are_on_one_side_of_a_cut_in_32_and_64_bits() {
        for seed in 0..3000 {
            let (first, gap) = ((mix(seed) % 2000) as i32 - 1000, 1 + (mix(!seed) % 12) as i32);
            let value = |steps: i32| f64::from(steps) / 10_f64.powi(seed as i32 % 5);
            let narrow = |steps| f64::from(value(steps) as f32);
            for ends in [[first, first + gap].map(value), [first, first + gap].map(narrow)] {
                let cut = Scale::Decimal.between(ends[0], ends[1]);
                assert!(ends[0] < cut && cut <= ends[1], "{cut} for {ends:?}");
                assert!(
                    (first..=first + gap).all(|at| (value(at) >= cut) == (narrow(at) >= cut)),
                    "{cut} for {ends:?}"
                );
            }
        }
    }

    #[test]
    fn cuts_are_round_and_fit_any_gap() {
        assert_eq!(Scale::Decimal.between(36.0, 37.0), 37.0);
        assert_eq!(Scale::Clock.between(80_000.0, 170_000.0), 86_400.0);
        for low in
            [f64::NEG_INFINITY, -1e300, -5e-324, 0.0, 1e-310, 0.1, 1e17, f64::MAX.next_down()]
        {
            for high in [low.max(f64::MIN).next_up(), f64::INFINITY] {
                let cut = Scale::Decimal.between(low, high);
                assert!(low < cut && cut <= high, "{cut} for {low} and {high}");
            }
        }
    }
}
