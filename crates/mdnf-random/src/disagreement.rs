use std::iter::zip;
use std::ops::RangeInclusive;

use mdnf_core::{BitColumn, Columns, Dnf, Literal, Oracle, SignedDnf, Var};
use mdnf_tree::Tree;
use rayon::prelude::*;

use crate::ExampleOracle;
use crate::relevant::over_relevant_literals;

/// The variables that run through all their values within one block of the truth table.
const BLOCK_VARS: usize = 14;
const BLOCK_ROWS: usize = 1 << BLOCK_VARS;
/// The steps that [`Dnf::probabilities`] may take beyond two for each literal.
const EXACT_BUDGET: u64 = 1 << 18;
/// The smallest difference of probabilities, relative to them, that rounding leaves meaningful.
const RESOLUTION: f64 = 1e-9;
/// Below this rate, the sampled inputs show too few differences to tell it.
const RARE: f64 = 2e-6;
/// The 97.5th percentile of the standard normal distribution.
const Z_95: f64 = 1.959_963_984_540_054;

/// How often two formulas differ on a uniformly random input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disagreement {
    rate: f64,
    /// How many random inputs it was measured on, unless it is exact.
    inputs: Option<u64>,
}

impl Disagreement {
    /// The most relevant variables whose whole truth table is compared.
    pub const EXACT_VARS: usize = 26;
    /// How many random inputs are compared when there are more.
    pub const SAMPLED_INPUTS: u64 = 1 << 22;

    /// Exact for equivalent formulas, for those that together depend on at most
    /// [`EXACT_VARS`](Self::EXACT_VARS) variables, and for those whose
    /// [probabilities](Dnf::probabilities) are cheap. Otherwise estimated from inputs that `seed` fixes.
    ///
    /// The formulas need not have the same number of variables.
    pub fn between(left: &Dnf, right: &Dnf, seed: u64) -> Self {
        Self::between_signed(&left.clone().into(), &right.clone().into(), seed)
    }

    /// As [`between`](Self::between). Where a variable occurs with both signs, the rate is exact
    /// only for formulas with the same reduced terms or with few enough variables.
    pub fn between_signed(left: &SignedDnf, right: &SignedDnf, seed: u64) -> Self {
        let pair = over_relevant_literals([left.reduce(), right.reduce()]);
        if pair[0] == pair[1] {
            Self { rate: 0.0, inputs: None }
        } else if pair[0].vars() <= Self::EXACT_VARS {
            Self::enumerate(&pair)
        } else {
            Self::decompose(&pair).unwrap_or_else(|| Self::estimate(pair, seed))
        }
    }

    /// As [`between_signed`](Self::between_signed), for trees. It is exact wherever their decision
    /// diagrams are within the limits, except that two formulas which often differ are only sampled.
    pub fn between_trees(left: &Tree, right: &Tree, seed: u64) -> Self {
        let formulas = left.as_formula().zip(right.as_formula());
        let quick = formulas.map(|(left, right)| Self::between_signed(&left, &right, seed));
        if let Some(found) = quick.filter(|found| found.is_exact() || found.rate > RARE) {
            return found;
        }
        match left.disagreement(right, |_| 0.5) {
            Ok([ours, theirs]) => Self { rate: ours + theirs, inputs: None },
            Err(_) => quick.unwrap_or_else(|| {
                let left = left
                    .renamed(left.vars().max(right.vars()), |literal| literal)
                    .expect("it has room");
                Self::sample(ExampleOracle::of_tree(left, !seed), |inputs| {
                    right.evaluate_all(inputs)
                })
            }),
        }
    }

    /// The probability, or its estimate.
    pub fn rate(self) -> f64 {
        self.rate
    }

    /// Whether [`rate`](Self::rate) is the probability itself.
    pub fn is_exact(self) -> bool {
        self.inputs.is_none()
    }

    /// Wilson's 95% score interval for the probability; a single point if it is known exactly.
    pub fn interval(self) -> RangeInclusive<f64> {
        self.inputs.map_or(self.rate..=self.rate, |inputs| wilson_interval(self.rate, inputs))
    }

    fn enumerate(pair: &[SignedDnf; 2]) -> Self {
        let vars = pair[0].vars();
        let inner = vars.min(BLOCK_VARS);
        let holds = |bits: usize, code| {
            let Literal { var, negated } = Literal::from_code(code);
            (bits >> var.index() & 1 == 1) != negated
        };
        let table = Columns::from_fn(2 * inner, 1 << inner, holds);
        let pair = pair
            .each_ref()
            .map(|f| Dnf::new(2 * vars, f.terms().into()).expect("two codes a variable"));
        let in_block = |block: usize| {
            let outer = Var::all(2 * vars).skip(2 * inner);
            let outer = Vec::from_iter(outer.map(|code| (code, holds(block << inner, code))));
            let [left, right] = pair.each_ref().map(|f| f.restrict(&outer).evaluate_all(&table));
            count_differing(&left, &right)
        };
        let differing: u64 = (0..1 << (vars - inner)).into_par_iter().map(in_block).sum();
        Self { rate: differing as f64 / f64::from(1 << vars), inputs: None }
    }

    /// Pr\[f ≠ g\] = 2 Pr\[f ∨ g\] − Pr\[f\] − Pr\[g\].
    fn decompose([left, right]: &[SignedDnf; 2]) -> Option<Self> {
        let (left, right) = (&left.to_monotone()?, &right.to_monotone()?);
        let either = Dnf::new(left.vars(), [left.terms(), right.terms()].concat()).ok()?.reduce();
        let chance = |f: &Dnf| Some(f.probabilities(EXACT_BUDGET + 2 * f.literals() as u64)?.one);
        let either = chance(&either)?;
        let rate = (2.0 * either - chance(left)? - chance(right)?).min(1.0);
        (rate > RESOLUTION * either).then_some(Self { rate, inputs: None })
    }

    fn estimate([left, right]: [SignedDnf; 2], seed: u64) -> Self {
        // Inverted, so that a formula is not judged on the examples that the same seed taught it.
        Self::sample(ExampleOracle::new(left, !seed), |inputs| right.evaluate_all(inputs))
    }

    fn sample(mut oracle: ExampleOracle, other: impl Fn(&Columns) -> BitColumn) -> Self {
        let in_block = |_| {
            let sample = oracle.draw(BLOCK_ROWS);
            count_differing(sample.labels(), &other(sample.inputs()))
        };
        let differing: u64 = (0..Self::SAMPLED_INPUTS).step_by(BLOCK_ROWS).map(in_block).sum();
        let inputs = Self::SAMPLED_INPUTS;
        Self { rate: differing as f64 / inputs as f64, inputs: Some(inputs) }
    }
}

/// Wilson's 95% score interval for a probability, of which `rate` is the share seen in `draws`.
pub fn wilson_interval(rate: f64, draws: u64) -> RangeInclusive<f64> {
    let (draws, z_squared) = (draws as f64, Z_95 * Z_95);
    // The lower end, in a form that is exactly 0 for a count of 0. The upper is its mirror.
    let lower = |count: f64| {
        let spread = Z_95 * (count * (1.0 - count / draws) + z_squared / 4.0).sqrt();
        count * count / draws / (count + z_squared / 2.0 + spread)
    };
    lower(rate * draws)..=1.0 - lower((1.0 - rate) * draws)
}

fn count_differing(left: &BitColumn, right: &BitColumn) -> u64 {
    zip(left.words(), right.words()).map(|(l, r)| u64::from((l ^ r).count_ones())).sum()
}

#[cfg(test)]
mod tests {
    use mdnf_core::{Point, Term};

    use super::*;
    use crate::{RandomDnf, family, with_random_signs};

    #[test]
    fn the_exact_rate_agrees_with_point_by_point_evaluation() {
        for vars in [3, 6, 14, 15, 17] {
            let [left, right] = [1, 2].map(|seed| RandomDnf::new(vars, 15).unwrap().draw(seed));
            let signed = [&left, &right].map(|formula| with_random_signs(formula, 3));
            for [left, right] in [signed, [left.into(), right.into()]] {
                let differs = |row: &usize| {
                    let point = Point::from_iter((0..vars).map(|var| row >> var & 1 == 1));
                    left.evaluate(&point) != right.evaluate(&point)
                };
                let rate = (0..1 << vars).filter(differs).count() as f64 / f64::from(1 << vars);
                assert_eq!(Disagreement::between_signed(&left, &right, 0).interval(), rate..=rate);
            }
        }
    }

    #[test]
    fn unused_variables_do_not_count_against_exactness() {
        let far = Dnf::new(100_000, vec![Term::of([5, 99_999])]).unwrap();
        let found = Disagreement::between(&far, &Dnf::constant(2, true), 0);
        assert_eq!((found.rate(), found.is_exact()), (0.75, true));
    }

    #[test]
    fn the_estimate_is_within_five_deviations_of_a_known_rate() {
        let tribes = (0..10).map(|tribe| Term::of(4 * tribe..4 * tribe + 4));
        let tribes = Dnf::new(40, tribes.collect()).unwrap();
        let found =
            Disagreement::estimate([tribes.clone(), Dnf::constant(40, true)].map(Into::into), 0);
        assert!(!found.is_exact());
        let deviation = 0.5 / (Disagreement::SAMPLED_INPUTS as f64).sqrt();
        assert!((found.rate() - (15.0f64 / 16.0).powi(10)).abs() < 5.0 * deviation);
        assert_eq!(Disagreement::between(&tribes, &tribes, 0).interval(), 0.0..=0.0);
    }

    #[test]
    fn formulas_that_decompose_are_exact_at_any_size() {
        let [more, fewer] = [177, 176].map(|terms| family::tribes(1416, terms, 8).unwrap());
        let found = Disagreement::between(&more, &fewer, 0);
        assert!(found.is_exact());
        assert!((found.rate() - (255.0f64 / 256.0).powi(176) / 256.0).abs() < 1e-13);
        let [left, right] = [1, 2].map(|seed| RandomDnf::new(64, 64).unwrap().draw(seed));
        assert!(!Disagreement::between(&left, &right, 0).is_exact());
    }

    #[test]
    fn the_interval_ends_solve_the_score_equation() {
        for differing in [0, 1, 37, 100] {
            let found = Disagreement { rate: f64::from(differing) / 100.0, inputs: Some(100) };
            let (low, high) = found.interval().into_inner();
            assert!(low < high && found.interval().contains(&found.rate()));
            for end in [low, high] {
                let allowed = Z_95 * Z_95 * end * (1.0 - end) / 100.0;
                assert!(((found.rate() - end).powi(2) - allowed).abs() < 1e-12);
            }
        }
    }
}
