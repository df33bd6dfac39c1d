//! Exact probabilities and importance factors, for independent events (Dutuit and Rauzy, 2001).

use mdnf_core::{Diagram, Literal, Var};

use crate::cut_sets::Solver;
use crate::diagram::{Purpose, compile};
use crate::{CutSets, Error, NODE_LIMIT, Tree};

/// With NOT, cut sets need a diagram of their own, which is often vast. It is given up at this size.
const SIGNED_NODE_LIMIT: usize = 1 << 17;

/// The figures of a tree at given probabilities of its events.
#[non_exhaustive]
pub struct Quantification {
    /// P, the probability of the top event.
    pub probability: f64,
    /// One for each event that a gate reads, in the order of the variables.
    pub events: Vec<Importance>,
    /// The minimal cut sets, unless their diagram is past a limit.
    pub cut_sets: Result<CutSets, Error>,
}

/// How much one event matters. P₁ and P₀ are the probability of the top event given that this event
/// occurs, and that it does not. A quotient by 0 is infinite, or NaN for 0 / 0.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Importance {
    /// The event.
    pub var: Var,
    /// Its own probability.
    pub probability: f64,
    /// P₁ − P₀.
    pub birnbaum: f64,
    /// (P − P₀) / P, which is also called the criticality factor.
    pub fussell_vesely: f64,
    /// P₁ / P, the risk achievement worth.
    pub raw: f64,
    /// P / P₀, the risk reduction worth.
    pub rrw: f64,
}

impl Importance {
    /// The definitions, for a report.
    pub const DEFINITIONS: &str = "P is the probability of the top event, P1 that given the event, and P0 that without it.\n\
        Birnbaum = P1 - P0. Fussell-Vesely = (P - P0) / P. RAW = P1 / P. RRW = P / P0.";

    /// Sorts by falling Fussell-Vesely. Events that differ only by rounding keep their order.
    pub fn rank(events: &mut [Self]) {
        events.sort_by(|a, b| (b.fussell_vesely as f32).total_cmp(&(a.fussell_vesely as f32)));
    }
}

impl Tree {
    /// The exact probability of the top event, given the `probability` of each event.
    ///
    /// # Errors
    /// If a probability is not from 0 to 1, or the decision diagram is past a limit.
    pub fn probability(&self, probability: impl Fn(Var) -> f64) -> Result<f64, Error> {
        let (literals, diagrams) = compile(&[self], Purpose::Function, NODE_LIMIT)?;
        Ok(diagrams[0].probability(true, &chances(&literals, probability)?))
    }

    /// The probability that only this tree's top event occurs, and that only the other's does.
    ///
    /// # Errors
    /// As [`probability`](Self::probability).
    pub fn disagreement(
        &self,
        other: &Self,
        probability: impl Fn(Var) -> f64,
    ) -> Result<[f64; 2], Error> {
        let (literals, diagrams) = compile(&[self, other], Purpose::Differences, NODE_LIMIT)?;
        let chances = chances(&literals, probability)?;
        Ok([0, 1].map(|side| diagrams[side].probability(true, &chances)))
    }

    /// The [probability](Self::probability), the importance of each event, and the minimal cut sets.
    ///
    /// # Errors
    /// As [`probability`](Self::probability).
    pub fn quantify(&self, probability: impl Fn(Var) -> f64) -> Result<Quantification, Error> {
        let (literals, diagrams) = compile(&[self], Purpose::Function, NODE_LIMIT)?;
        let (diagram, chances) = (&diagrams[0], chances(&literals, probability)?);
        let cut_sets = || {
            if !self.is_coherent() {
                return self.cut_sets_within(if self.as_formula().is_some() {
                    NODE_LIMIT
                } else {
                    SIGNED_NODE_LIMIT
                });
            }
            let mut solver = Solver::new(self.vars(), literals.clone(), NODE_LIMIT);
            solver.minimal_solutions(diagram).map(|root| solver.cut_sets(root))
        };
        let (cut_sets, mut events) =
            rayon::join(cut_sets, || importance(diagram, &literals, &chances));
        events.sort_by_key(|event| event.var);
        Ok(Quantification { probability: diagram.probability(true, &chances), events, cut_sets })
    }
}

/// By level.
fn chances(literals: &[Literal], probability: impl Fn(Var) -> f64) -> Result<Vec<f64>, Error> {
    let chance = |&Literal { var, .. }: &Literal| match probability(var) {
        value @ 0.0..=1.0 => Ok(value),
        value => Err(Error::NotAProbability { var, value }),
    };
    literals.iter().map(chance).collect()
}

fn importance(diagram: &Diagram, literals: &[Literal], chances: &[f64]) -> Vec<Importance> {
    let (levels, root, values) =
        (literals.len(), diagram.nodes.len() - 1, diagram.probabilities(true, chances));
    // The chance of passing each node. By level, P₀, P₁ and their difference on the paths that test it.
    let (mut reach, mut tested) = (vec![0.0; diagram.nodes.len()], vec![[0.0; 3]; levels]);
    let mut skipping = RangeSums(vec![0.0; 2 * levels]);
    let level_of = |node: usize| levels.min(diagram.nodes[node].level as usize);
    reach[root] = 1.0;
    skipping.add(0..level_of(root), values[root]);
    for (place, node) in diagram.nodes.iter().enumerate().skip(2).rev() {
        let (level, children) = (node.level as usize, [node.low as usize, node.high as usize]);
        for (side, chance) in [1.0 - chances[level], chances[level]].into_iter().enumerate() {
            let child = children[side];
            reach[child] += reach[place] * chance;
            tested[level][side] += reach[place] * values[child];
            skipping.add(level + 1..level_of(child), reach[place] * chance * values[child]);
        }
        tested[level][2] += reach[place] * (values[children[1]] - values[children[0]]);
    }
    let of_level = |level: usize| {
        let ([without, with, birnbaum], skipped) = (tested[level], skipping.get(level));
        Importance {
            var: literals[level].var,
            probability: chances[level],
            birnbaum,
            fussell_vesely: chances[level] * birnbaum / values[root],
            raw: (with + skipped) / values[root],
            rrw: values[root] / (without + skipped),
        }
    };
    (0..levels).map(of_level).collect()
}

/// A segment tree. Prefix sums would subtract, and lose a P₀ that is far below P.
struct RangeSums(Vec<f64>);

impl RangeSums {
    fn add(&mut self, range: std::ops::Range<usize>, amount: f64) {
        let leaves = self.0.len() / 2;
        let (mut start, mut end) = (range.start + leaves, range.end + leaves);
        while start < end {
            self.0[start] += (start % 2) as f64 * amount;
            self.0[end - 1] += (end % 2) as f64 * amount;
            (start, end) = (start.div_ceil(2), end / 2);
        }
    }

    fn get(&self, place: usize) -> f64 {
        let ancestors = std::iter::successors(Some(place + self.0.len() / 2), |at| {
            Some(at / 2).filter(|&at| at > 0)
        });
        ancestors.map(|at| self.0[at]).sum()
    }
}
