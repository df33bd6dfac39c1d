//! The fewest terms that fit a specification, chosen among many prime implicants.
//!
//! With no other inputs to predict, only the number of terms matters. That is unicost set cover,
//! here by row-weighting local search (Gao, Yao, Weise and Li, 2015).

use std::iter::zip;

use mdnf_core::{Literal, Var, ones};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt};
use rustc_hash::FxHashSet;

use super::condition::{Condition, Conjunction};
use super::config::CONFIG;
use super::cover::Rule;
use super::moves::Moves;

/// The most rows that the candidates may list together: 128 MB in the two directions.
const MOST_ENTRIES: usize = 1 << 24;

impl Moves<'_, '_, '_> {
    /// Replaces a cover that has no errors by one of fewer terms, if it finds one.
    pub(crate) fn select(&mut self) {
        let (pool, rules) = (self.cover.pool, self.cover.rules.len());
        let limit = pool.work() + self.context.effort * CONFIG.select_work;
        let rows_of =
            |term: &Conjunction| Vec::from_iter(ones(&pool.cover(term)).map(|row| row as u32));
        let mut terms = Vec::from_iter(self.cover.rules.iter().map(|rule| rule.term.clone()));
        let (mut known, mut sets) = (FxHashSet::from_iter(terms.clone()), Vec::new());
        let (positives, mut entries) = (Vec::from_iter(pool.positives.ones()), 0);
        let mut seeds = positives.iter().cycle().take(CONFIG.primes_per_row * positives.len());
        while sets.len() < terms.len() || pool.work() < limit {
            if entries > MOST_ENTRIES || self.context.should_stop(self.cover) {
                break;
            } else if let Some(term) = terms.get(sets.len()) {
                sets.push(rows_of(term));
                entries += sets[sets.len() - 1].len();
            } else if seeds.next().is_some() {
                let row = *positives.choose(&mut self.context.rng).expect("there was a seed");
                terms
                    .extend(Some(self.random_prime(row)).filter(|term| known.insert(term.clone())));
            } else {
                break;
            }
        }
        if sets.len() <= rules || self.context.stopped {
            return;
        }
        let step = rules + entries * entries / (sets.len() * positives.len());
        let steps = (CONFIG.select_steps * rules)
            .min((self.context.effort * CONFIG.select_work) as usize / step);
        let chosen = fewest_sets(&sets, pool.len(), rules, steps, &mut self.context.rng);
        if chosen.len() < rules {
            let like = self.cover.rules[0].clone();
            (0..rules).rev().for_each(|index| _ = self.cover.remove(index));
            chosen
                .into_iter()
                .for_each(|set| self.cover.add(Rule { term: terms[set].clone(), ..like.clone() }));
        }
    }

    /// Drops the literals of `row` in random order, each unless that lets a negative row in.
    fn random_prime(&mut self, row: usize) -> Conjunction {
        let pool = self.cover.pool;
        let literals = Var::all(2 * pool.rows.vars())
            .map(Literal::from_code)
            .filter(|literal| pool.language.signed || !literal.negated);
        let mut order = Vec::from_iter(
            literals.map(Condition::from).filter(|&condition| pool.holds(row, condition)),
        );
        order.shuffle(&mut self.context.rng);
        order.iter().fold(order.iter().copied().collect(), |term: Conjunction, &condition| {
            Some(term.without(condition))
                .filter(|wider| !pool.covers_negative(wider))
                .unwrap_or(term)
        })
    }
}

/// A choice of sets, and for each set the weight of the rows that toggling it would open or cover.
struct Choice<'a> {
    sets: &'a [Vec<u32>],
    sets_of: Vec<Vec<u32>>,
    chosen: Vec<usize>,
    is_chosen: Vec<bool>,
    scores: Vec<i64>,
    toggled_at: Vec<usize>,
    weights: Vec<i64>,
    depths: Vec<u32>,
    open: Vec<u32>,
}

impl Choice<'_> {
    fn toggle(&mut self, set: usize, step: usize) {
        let adds = !self.is_chosen[set];
        (self.is_chosen[set], self.toggled_at[set]) = (adds, step);
        if adds {
            self.chosen.push(set)
        } else {
            self.chosen.retain(|&other| other != set)
        }
        for &row in &self.sets[set] {
            let (depth, weight) = (&mut self.depths[row as usize], self.weights[row as usize]);
            *depth = if adds { *depth + 1 } else { *depth - 1 };
            let by_others = *depth - u32::from(adds);
            // Others gain from a row that is open, and lose by one that they alone cover.
            let others = self.sets_of[row as usize]
                .iter()
                .map(|&other| other as usize)
                .filter(|&other| other != set);
            for other in others
                .take_while(|_| by_others <= 1)
                .filter(|&other| by_others == 0 || self.is_chosen[other])
            {
                self.scores[other] += if adds { -weight } else { weight };
            }
            self.open.extend((*depth == 0).then_some(row));
        }
        self.open.retain(|&row| self.depths[row as usize] == 0);
    }
}

/// Few of `sets` that cover what the `first` of them do, which is all that any covers.
fn fewest_sets(
    sets: &[Vec<u32>],
    rows: usize,
    first: usize,
    steps: usize,
    rng: &mut impl Rng,
) -> Vec<usize> {
    let mut sets_of = vec![Vec::new(); rows];
    zip(0.., sets)
        .for_each(|(set, rows)| rows.iter().for_each(|&row| sets_of[row as usize].push(set)));
    let mut choice = Choice {
        sets,
        sets_of,
        chosen: Vec::new(),
        is_chosen: vec![false; sets.len()],
        scores: sets.iter().map(|rows| rows.len() as i64).collect(),
        toggled_at: vec![0; sets.len()],
        weights: vec![1; rows],
        depths: vec![0; rows],
        open: Vec::new(),
    };
    (0..first).for_each(|set| choice.toggle(set, 0));
    let mut best = choice.chosen.clone();
    for step in 2..steps {
        if choice.open.is_empty() {
            best.clone_from(&choice.chosen);
        } else {
            let row = choice.open[rng.random_range(0..choice.open.len())];
            let rank = |&&set: &&u32| {
                let at = choice.toggled_at[set as usize];
                (at + 1 < step, choice.scores[set as usize], step - at)
            };
            let set =
                *choice.sets_of[row as usize].iter().max_by_key(rank).expect("a set covered it");
            choice.toggle(set as usize, step);
        }
        let rank = |&&set: &&usize| {
            (choice.toggled_at[set] == step, choice.scores[set], choice.toggled_at[set])
        };
        if let Some(&set) =
            choice.chosen.iter().min_by_key(rank).filter(|_| choice.chosen.len() >= best.len())
        {
            choice.toggle(set, step);
        }
        for &row in &choice.open {
            choice.weights[row as usize] += 1;
            choice.sets_of[row as usize].iter().for_each(|&set| choice.scores[set as usize] += 1);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn the_local_search_matches_brute_force_on_small_covers() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for _ in 0..30 {
            let singles = (0..8).map(|row| vec![row]);
            let sets = Vec::from_iter(
                singles.chain((0..5).map(|_| (0..8).filter(|_| rng.random_bool(0.4)).collect())),
            );
            let covers = |chosen: &Vec<usize>| {
                (0..8).all(|row| chosen.iter().any(|&set| sets[set].contains(&row)))
            };
            let all = (0..1 << sets.len()).map(|bits| Vec::from_iter(ones(&[bits])));
            let found = fewest_sets(&sets, 8, 8, 500, &mut rng);
            assert!(covers(&found));
            assert_eq!(Some(found.len()), all.filter(covers).map(|chosen| chosen.len()).min());
        }
    }
}
