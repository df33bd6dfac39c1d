use mdnf_core::{Cube, Literal, Var};
use mdnf_random::Disagreement;
use mdnf_table::NamedTree;
use mdnf_tree::{CutSetComparison, CutSets, Error, Tree};

/// Two models side by side: their minimal cut sets, and what their difference weighs.
#[non_exhaustive]
pub struct ModelComparison {
    /// The cut sets, unless a decision diagram is past a limit.
    pub cut_sets: Result<CutSetComparison, Error>,
    /// How often the models differ on a uniformly random input.
    pub uniform: Disagreement,
    /// The same at the events' probabilities, if all are known and the decision diagrams are within the limits.
    pub weighted: Option<Weighted>,
}

/// Exact probabilities, for independent events.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Weighted {
    /// That of the reference's top event.
    pub reference: f64,
    /// That of the other's.
    pub other: f64,
    /// That of the reference's without the other's.
    pub only_reference: f64,
    /// That of the other's without the reference's.
    pub only_other: f64,
}

impl ModelComparison {
    /// Compares two trees that have been [aligned](NamedTree::aligned). `seed` fixes any random inputs.
    pub fn new(reference: &NamedTree, other: &Tree, seed: u64) -> Self {
        let weigh = || {
            let (probability, tree) = (probability_of(reference, other)?, &reference.tree);
            let [only_reference, only_other] = tree.disagreement(other, probability).ok()?;
            Some(Weighted {
                reference: tree.probability(probability).ok()?,
                other: other.probability(probability).ok()?,
                only_reference,
                only_other,
            })
        };
        let (cut_sets, (uniform, weighted)) = rayon::join(
            || reference.tree.compare(other),
            || rayon::join(|| Disagreement::between_trees(&reference.tree, other, seed), weigh),
        );
        Self { cut_sets, uniform, weighted }
    }

    /// Whether the models are shown to have the same value on every input.
    pub fn is_equivalent(&self) -> bool {
        let have_the_same =
            |sets: &CutSetComparison| sets.missing.count() + sets.extra.count() == 0.0;
        self.cut_sets.as_ref().is_ok_and(have_the_same)
            || self.uniform.is_exact() && self.uniform.rate() == 0.0
    }
}

/// The probability of each event of two [aligned](NamedTree::aligned) trees, if all are known.
pub fn probability_of<'a>(
    reference: &'a NamedTree,
    other: &Tree,
) -> Option<impl Fn(Var) -> f64 + Copy + use<'a>> {
    let events = reference.tree.events().into_iter().chain(other.events());
    events
        .into_iter()
        .all(|var| reference.probabilities.contains_key(&var))
        .then_some(|var| reference.probabilities[&var])
}

/// The `most` likeliest of `sets` with their probabilities or, if those are not known, the smallest.
pub fn leading_cut_sets(
    sets: &CutSets,
    most: usize,
    probability: Option<impl Fn(Var) -> f64>,
) -> Vec<(Cube, Option<f64>)> {
    if let Some(probability) = probability {
        return sets
            .most_probable(most, probability)
            .into_iter()
            .map(|(set, chance)| (set, Some(chance)))
            .collect();
    }
    let all = (sets.count() <= most as f64).then(|| sets.to_formula().ok()).flatten();
    match all {
        Some(all) => {
            all.terms().iter().map(|term| (Literal::of_term(term).collect(), None)).collect()
        }
        None => sets.most_probable(most, |_| 0.5).into_iter().map(|(set, _)| (set, None)).collect(),
    }
}
