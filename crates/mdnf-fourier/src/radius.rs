//! Closed-form bounds on the sampling error of many coefficients at once.

use crate::Error;
use crate::set_counts::set_count;

/// The examples with which, but for a chance of `delta`, every uniform coefficient of one degree is
/// within `accuracy` of its expectation.
///
/// ```
/// assert_eq!(mdnf_fourier::examples_needed(1024, 2, 0.01, 0.05)?, 337_154);
/// # Ok::<(), mdnf_fourier::Error>(())
/// ```
///
/// # Errors
/// If `accuracy` is not positive, `delta` is not between 0 and 1, or `degree` is above `vars`.
pub fn examples_needed(
    vars: usize,
    degree: usize,
    accuracy: f64,
    delta: f64,
) -> Result<u64, Error> {
    Error::check_degree(degree, vars)?;
    let needed = (radius(1, set_count(vars, degree), delta)? / accuracy).powi(2).ceil();
    if accuracy > 0.0 && needed < u64::MAX as f64 {
        Ok(needed as u64)
    } else {
        let range = "positive, and within reach of 2^64 examples";
        Err(Error::OutOfRange { name: "the accuracy", found: accuracy, range })
    }
}

/// Hoeffding's bound for each of `sets` means of numbers from −1 to 1.
pub(crate) fn radius(examples: u64, sets: f64, delta: f64) -> Result<f64, Error> {
    if !(delta > 0.0 && delta < 1.0) {
        Err(Error::OutOfRange { name: "delta", found: delta, range: "between 0 and 1" })
    } else if examples == 0 {
        Err(Error::NoExamples)
    } else {
        Ok((2.0 * ((2.0 * sets).ln() - delta.ln()) / examples as f64).sqrt())
    }
}

/// The radius for numbers of mean square at most 1 and magnitude at most `peak`, from that for
/// signs: the better of Bernstein's bound and Hoeffding's.
pub(crate) fn widen(radius: f64, peak: f64) -> f64 {
    (radius + (peak + 1.0) * radius * radius / 3.0).min(peak * radius)
}
