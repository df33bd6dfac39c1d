//! Grows many sets at once, a variable a step, until they cover no negative row.

use std::iter::zip;

use mdnf_core::{Term, Var};
use rand::RngExt;
use rayon::prelude::*;

use super::Context;
use super::field::{Counts, Field};
use super::visited::{Trail, Visited};
use crate::covering::Cover;

/// Pairs that start from each single variable.
const FAN: usize = 3;
/// Noise added to the z-scores of single variables, so that each round starts elsewhere.
const JITTER: f32 = 4.0;
/// A variable is dropped if the set keeps this share of its score without it.
const KEEP_ON_DROPPING: f32 = 0.8;
/// The scores of narrower sets are too noisy to tell an idle variable from a needed one.
const NARROWEST_TO_DROP: usize = 5;

/// The least factor by which a variable that drops few negative rows must raise the score.
const LEAST_GROWTH: f32 = 1.01;
/// Walks in a party.
const PARTY_WALKS: usize = 128;
/// Scores that are worth a task of their own.
const SCORES_PER_TASK: usize = 1 << 15;

/// How much trouble a walk takes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gait {
    /// Triples that start from each pair.
    branches: usize,
    /// The share of its score that a set must keep when it grows. On fair coins a right variable
    /// doubles the score, and a wrong one halves it.
    keep: f32,
    /// Whether a set may drop variables again.
    drops: bool,
}

impl Gait {
    /// While many walks succeed, a new walk is cheaper than mending one.
    pub(super) const HASTY: Self = Self { branches: 1, keep: 0.9, drops: false };
    pub(super) const THOROUGH: Self = Self { branches: 2, keep: 0.64, drops: true };
}

/// Where a round's walks ended.
#[derive(Default)]
pub(super) struct Walks {
    /// Sets that cover no negative row of the field.
    pub(super) ends: Vec<Term>,
    /// Walks that ran out of good steps.
    pub(super) lost: usize,
    /// Sets wider than pairs that no earlier round visited.
    pub(super) new_sets: usize,
}

struct Step {
    set: Term,
    /// Whether the set covers no negative row of the field.
    pure: bool,
}

/// Runs about `walks` walks side by side, so that they share their passes over the rows.
///
/// They do not compete. A beam that keeps the best sets fills up with subsets of a few terms.
pub(super) fn run(
    field: &Field,
    cover: &Cover,
    walks: usize,
    gait: Gait,
    visited: &mut Visited,
    context: &mut Context,
) -> Walks {
    let starts = starts(field, walks.div_ceil(FAN * gait.branches), context);
    // Rows in cache are cheap to pass over again, and parties that never wait for each other keep
    // the threads busy. Rows in memory are best read once for all.
    let wanted =
        if field.is_cached() { walks / PARTY_WALKS } else { 1 }.clamp(1, starts.len().max(1));
    let mut parties = Vec::from_iter((0..wanted).map(|party| Party {
        frontier: starts.iter().skip(party).step_by(wanted).cloned().collect(),
        trail: Trail::after(visited),
        result: Walks::default(),
        counts: Counts::default(),
        taken: 0,
        work: 0,
    }));
    let step = |party: &mut Party| party.step(field, walks / wanted, gait);
    match &mut parties[..] {
        [all] => while !context.should_stop(cover) && step(all) {},
        parties => parties.par_iter_mut().with_max_len(1).for_each(|party| while step(party) {}),
    }
    let (mut walks, mut trails) = (Walks::default(), Vec::new());
    for Party { result, trail, work, .. } in parties {
        walks.ends.extend(result.ends);
        walks.lost += result.lost;
        walks.new_sets += trail.own.wide_sets();
        trails.push(trail.own);
        context.work += work;
    }
    trails.into_iter().for_each(|trail| visited.absorb(trail));
    walks.ends.sort_unstable();
    walks.ends.dedup();
    walks
}

/// Walks that take their steps together.
struct Party<'a> {
    frontier: Vec<Term>,
    trail: Trail<'a>,
    result: Walks,
    counts: Counts,
    taken: usize,
    work: u64,
}

impl Party<'_> {
    /// Takes a step, and says whether there was one to take.
    fn step(&mut self, field: &Field, walks: usize, gait: Gait) -> bool {
        let Self { frontier, trail, result, counts, taken, work } = self;
        if frontier.is_empty() {
            return false;
        }
        *taken += 1;
        let children = match taken {
            1 => walks / gait.branches / frontier.len(),
            2 => (walks / frontier.len()).max(gait.branches),
            _ => 1,
        };
        *work += counts.fill(&field.positives, &field.negatives, frontier);
        let choose =
            |(index, set)| best_steps(field, set, counts.of(index), children.max(1), gait, trail);
        let steps: Vec<_> = frontier
            .par_iter()
            .enumerate()
            .with_min_len(SCORES_PER_TASK / field.vars() + 1)
            .map(choose)
            .collect();
        result.lost += steps.iter().filter(|steps| steps.is_empty()).count();
        frontier.clear();
        for Step { set, pure } in steps.into_iter().flatten() {
            if pure {
                result.ends.push(set);
            } else if trail.insert(&set) {
                frontier.push(set);
            }
        }
        if gait.drops {
            // A walk may drop only as many variables as it has kept, or it could trade them for ever.
            let narrowest = NARROWEST_TO_DROP.max(*taken / 2);
            let wide = Vec::from_iter(frontier.extract_if(.., |set| set.width() >= narrowest));
            frontier.extend(drop_idle(field, wide, trail, work));
        }
        true
    }
}

/// Single variables, drawn with a preference for those that lean positive.
fn starts(field: &Field, wanted: usize, context: &mut Context) -> Vec<Term> {
    let mut ranked: Vec<(f32, Var)> = (field.single_scores.iter())
        .map(|&(var, score)| {
            let gumbel = -(-context.rng.random_range(f32::EPSILON..1.0).ln()).ln();
            ((2.0 * score.abs()).sqrt().copysign(score) + JITTER * gumbel, var)
        })
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(wanted).map(|(_, var)| Term::from_iter([var])).collect()
}

fn best_steps(
    field: &Field,
    set: &Term,
    (hits, misses): (&[u64], &[u64]),
    wanted: usize,
    gait: Gait,
    trail: &Trail,
) -> Vec<Step> {
    let own = set.vars()[0].index();
    if misses[own] == 0 {
        return vec![Step { set: set.clone(), pure: true }];
    }
    let discount = field.discount(set);
    let own_score = field.contrast.score(hits[own], misses[own], discount).max(0.0);
    let bar = gait.keep * own_score;
    let mut scores = field.contrast.scores(hits, misses, discount, &field.discounts);
    // A variable that keeps nearly every negative row must raise the score, or a walk could take
    // hundreds of near copies of the variables that it has.
    let (all, nearly_all) = (misses[own], misses[own] - misses[own] / 8);
    for (score, &miss) in zip(&mut scores, misses) {
        let is_idle = miss == all || miss > nearly_all && *score < own_score * LEAST_GROWTH;
        *score = if is_idle { 0.0 } else { *score };
    }
    let mut steps = Vec::new();
    while steps.len() < wanted {
        // Positive floats order as their bits do, and a maximum of integers vectorises.
        let top = scores.iter().map(|score| score.to_bits() as i32).max().unwrap_or(0);
        let best = scores.iter().position(|&score| score.to_bits() as i32 == top);
        let Some(index) = best.filter(|&index| scores[index] > bar) else { break };
        scores[index] = 0.0;
        if !trail.contains_toggled(set, Var::new(index)) {
            steps.push(Step { set: set.with(Var::new(index)), pure: misses[index] == 0 });
        }
    }
    steps
}

/// Takes from each set a variable that its score hardly needs. Early choices are the least informed.
fn drop_idle(field: &Field, sets: Vec<Term>, trail: &mut Trail, work: &mut u64) -> Vec<Term> {
    let [hits, misses] = [&field.positives, &field.negatives].map(|rows| {
        *work += sets.iter().map(|set| rows.reduction_cost(set)).sum::<u64>();
        rows.count_reductions(&sets)
    });
    let idle: Vec<Option<Var>> = ((&sets, &hits, &misses)
        .into_par_iter()
        .with_min_len(PARTY_WALKS))
    .map(|(set, hits, misses)| {
        let undone = set.vars().iter().map(|var| field.discounts[var.index()].recip());
        let scores = field.contrast.scores(
            hits,
            misses,
            field.discount(set),
            &Vec::from_iter(undone.chain([1.0])),
        );
        let whole = set.width();
        let is_idle = |&(place, &var): &(usize, &Var)| {
            // Without a right variable that nearly every row has, nearly all of the score stays.
            let (kept, density) =
                (scores[place] / scores[whole], hits[whole] as f32 / hits[place] as f32);
            kept > KEEP_ON_DROPPING && kept.powi(3) > density && !trail.contains_toggled(set, var)
        };
        let idlest = set
            .vars()
            .iter()
            .enumerate()
            .filter(is_idle)
            .max_by(|a, b| scores[a.0].total_cmp(&scores[b.0]));
        idlest.map(|(_, &var)| var)
    })
    .collect();
    let lighten = |(set, idle): (Term, Option<Var>)| match idle {
        Some(var) => Some(set.without(var)).filter(|lighter| trail.insert(lighter)),
        None => Some(set),
    };
    zip(sets, idle).filter_map(lighten).collect()
}
