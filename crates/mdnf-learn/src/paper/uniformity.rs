//! A test of the paper's assumption that inputs are uniform.

use itertools::Itertools;
use mdnf_core::{BitColumn, Sample, Term, Var};
use mdnf_fourier::{MarkedRows, SetCounts};

use super::parameters::choose_up_to;

/// The chance that uniform examples are called biased.
const FALSE_ALARM: f64 = 1e-6;
/// Past this many variables, pairs are not tested.
const PAIR_VARS: usize = 1024;

/// Evidence that a sample's inputs are not uniform.
#[derive(Clone, Debug, PartialEq)]
pub struct Bias {
    /// One variable, or two.
    pub set: Term,
    /// How often the one is 1, or the two differ. Uniform inputs give a half.
    pub share: f64,
}

/// The variable, or failing that the pair, that is furthest from a fair coin, if chance cannot
/// explain it. Uniform examples set it off once in a million; passing does not prove uniformity.
pub fn find_bias(sample: &Sample) -> Option<Bias> {
    let (vars, total) = (sample.vars(), sample.total() as f64);
    let degree = if vars <= PAIR_VARS { 2 } else { 1 };
    let mut counts = SetCounts::new(vars, degree).expect("the table is small");
    let every_row = !&BitColumn::zeros(sample.rows());
    counts.add_rows(&MarkedRows::new(sample.inputs(), &every_row).with_counts(sample.counts()));
    // Hoeffding's bound on a sum of fair signs, for all the sets at once.
    let margin = (2.0 * total * (2.0 * choose_up_to(vars, degree) / FALSE_ALARM).ln()).sqrt();
    (1..=degree).find_map(|size| {
        let sums = Var::all(vars).combinations(size).map(|set| (counts.parity_sum(&set), set));
        let (sum, set) = sums.max_by_key(|(sum, _)| sum.abs())?;
        let share = (1.0 - sum as f64 / total) / 2.0;
        (sum.abs() as f64 > margin).then(|| Bias { set: Term::from_iter(set), share })
    })
}
