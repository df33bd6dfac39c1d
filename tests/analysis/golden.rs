//! Every value of `golden.json`, whose `about` key defines them.
//!
//! Each object is rebuilt from its inputs alone and compared whole, so no key can be passed over.

use itertools::Itertools;
use mdnf::fourier::SetCounts;
use mdnf::hyper::Hypergraph;
use mdnf::learn::paper::{Neighbourhoods, algorithm_a_prime};
use mdnf::random::Conditions;
use mdnf::{Dnf, Term, Var};
use serde_json::{Map, Value, json};

use crate::table::{check, counts};

#[test]
fn every_golden_value_is_reproduced() {
    let golden: Value = serde_json::from_str(include_str!("golden.json")).unwrap();
    let entries = golden["formulas"].as_array().unwrap();
    assert_eq!(entries.len(), 13);
    for entry in entries {
        let rebuilt = Subject::new(entry).describe(entry);
        for (key, expected) in entry.as_object().unwrap() {
            if !["name", "note", "n", "terms"].contains(&key.as_str()) {
                assert_eq!(&rebuilt[key], expected, "{key} of {}", entry["name"]);
            }
        }
    }
}

struct Subject {
    formula: Dnf,
    ones: SetCounts,
    zeros: SetCounts,
    /// For s = 1, 2 and 3.
    found: [Conditions; 3],
}

impl Subject {
    fn new(entry: &Value) -> Self {
        let terms = entry["terms"].as_array().unwrap().iter().map(parse_set).collect();
        let formula = Dnf::new(entry["n"].as_u64().unwrap() as usize, terms).unwrap();
        let [ones, zeros] = [true, false].map(|value| counts(&formula, value));
        Self { ones, zeros, found: [1, 2, 3].map(|size| check(&formula, size)), formula }
    }

    fn describe(&self, entry: &Value) -> Value {
        let Conditions { kappa, unique, alpha, beta, .. } = &self.found[2];
        let of_degree = |size| self.sets(size).map(|set| self.coefficient(&set)).collect_vec();
        let sets = entry["sets"].as_array().unwrap().iter().map(|about| parse_set(&about["S"]));
        json!({
            "reduced_terms": listed(self.formula.reduce().terms()),
            "kappa": kappa.exact(),
            "pr_one_num": self.numerator(self.formula.probabilities(u64::MAX).unwrap().one),
            "fourier_num": (0..=3).map(of_degree).collect_vec(),
            "unique_num": unique.iter().map(|term| self.numerator(term.exact().unwrap())).collect_vec(),
            "alpha_num": self.numerator(alpha.exact().unwrap()),
            "beta": beta.iter().map(|beta| fraction(beta.exact().unwrap())).collect_vec(),
            "by_s": self.found.iter().map(|found| self.describe_size(found)).collect_vec(),
            "sets": sets.map(|set| self.describe_set(&set)).collect_vec(),
        })
    }

    fn describe_size(&self, found: &Conditions) -> Value {
        let (size, vars) = (found.set_size, self.formula.vars());
        let (edges, others): (Vec<_>, Vec<_>) =
            self.sets(size).partition(|set| self.co_occurs(&self.formula, set));
        let magnitude = |set| self.coefficient(set).abs();
        let noise = others.iter().map(magnitude).max().unwrap_or(0);
        let mut described = json!({
            "s": size,
            "gamma": found.gamma.exact(),
            "upsilon_max": fraction(found.upsilon.exact().unwrap()),
            "delta": fraction(found.delta().exact().unwrap()),
            "true_gap_num": edges.iter().map(magnitude).min().map(|least| least - noise),
            "hyperedges": listed(&edges),
        });
        if size > 1 {
            let graph = Hypergraph::new(vars, size, edges.iter().map(Term::vars)).unwrap();
            let cliques = graph.cliques(size..=vars).to_vec().into_iter().map(Term::from_iter);
            let by_size = cliques.into_group_map_by(|clique| clique.width().to_string());
            let by_size = by_size.into_iter().map(|(size, cliques)| (size, listed(&cliques)));
            described["hypercliques"] = Map::from_iter(by_size).into();
            let neighbours =
                |set: &Term| (set.clone(), found.profile(&self.formula, set).neighbours);
            let neighbourhoods: Neighbourhoods = edges.iter().map(neighbours).collect();
            let candidates = algorithm_a_prime(&graph, &neighbourhoods, found.kappa.value);
            described["candidates"] = listed(&candidates.unwrap());
        }
        described
    }

    fn describe_set(&self, set: &Term) -> Value {
        let profile = self.found[set.width() - 1].profile(&self.formula, set);
        let mut zero_counts = Vec::new();
        self.zeros.cells(set.vars(), &mut zero_counts);
        json!({
            "S": numbered(set),
            "co_occurs": self.co_occurs(&self.formula, set),
            "fourier_num": self.coefficient(set),
            "g_counts": profile.term_counts,
            "zero_counts": zero_counts,
            "upsilon": fraction(profile.upsilon),
            "n_s": numbered(&profile.neighbours),
            "minimal_n": listed(self.minimal_blockers(set).terms()),
        })
    }

    /// The sets with (P1), of which reducing keeps those with (P2).
    fn minimal_blockers(&self, set: &Term) -> Dnf {
        let blocks = |zeros: &Vec<Var>| {
            let fixed = zeros.iter().map(|&var| (var, false)).collect_vec();
            !self.co_occurs(&self.formula.restrict(&fixed), set)
        };
        let others = Var::all(self.formula.vars()).filter(|&var| !set.contains(var));
        let blockers = others.powerset().filter(blocks).map(Term::from_iter);
        Dnf::new(self.formula.vars(), blockers.collect()).unwrap().reduce()
    }

    fn co_occurs(&self, formula: &Dnf, set: &Term) -> bool {
        self.found[2].profile(formula, set).term_counts.last() != Some(&0)
    }

    fn sets(&self, size: usize) -> impl Iterator<Item = Term> {
        (0..self.formula.vars()).combinations(size).map(Term::of)
    }

    fn coefficient(&self, set: &Term) -> i64 {
        self.ones.parity_sum(set.vars())
    }

    fn numerator(&self, probability: f64) -> u64 {
        fraction(probability * f64::from(1 << self.formula.vars())).parse().unwrap()
    }
}

fn parse_set(numbers: &Value) -> Term {
    Term::of(numbers.as_array().unwrap().iter().map(|number| number.as_u64().unwrap() as usize - 1))
}

fn numbered(set: &Term) -> Value {
    set.vars().iter().map(|var| var.index() + 1).collect()
}

fn listed(sets: &[Term]) -> Value {
    sets.iter().map(numbered).collect()
}

/// A float is a fraction over a power of two, so this loses nothing.
fn fraction(value: f64) -> String {
    match (0..).map(|power| 2f64.powi(power)).find(|scale| (value * scale).fract() == 0.0).unwrap()
    {
        1.0 => value.to_string(),
        scale => format!("{}/{scale}", value * scale),
    }
}
