use mdnf_core::greatest_common_divisor;

use crate::Error;

/// Fractional weights are rounded to this share of their mean.
const STEPS: f64 = 64.0;

/// Whole weights as they are; others in steps of their mean, where only 0 rounds to 0, with the
/// weight of one step.
pub(crate) fn to_counts(weights: &[f64]) -> Result<(Vec<u64>, Option<f64>), Error> {
    if let Some(row) = weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
        return Err(Error::BadWeight { row, weight: weights[row] });
    }
    if weights.iter().all(|weight| weight.fract() == 0.0) {
        return Ok((weights.iter().map(|&weight| weight as u64).collect(), None));
    }
    let weighed = weights.iter().filter(|&&weight| weight > 0.0);
    let rows = weighed.clone().count() as f64;
    let mean: f64 = weighed.map(|weight| weight / rows).sum();
    let steps = |&weight: &f64| ((weight / mean * STEPS).round() as u64).max((weight > 0.0).into());
    let counts: Vec<u64> = weights.iter().map(steps).collect();
    // A count is evidence, so equal weights must come to one example a row.
    let unit = counts.iter().copied().fold(0, greatest_common_divisor);
    Ok((counts.iter().map(|count| count / unit).collect(), Some(mean / STEPS * unit as f64)))
}
