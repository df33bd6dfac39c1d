//! Grows many sets at once, a variable a step, until they cover no negative row.

use std::collections::HashSet;
use std::iter::zip;

use mdnf_core::{Term, Var};
use rand::RngExt;
use rayon::prelude::*;

use super::Context;
use super::field::{Counts, Field};
use crate::covering::Cover;

/// Pairs that start from each single variable.
const FAN: usize = 4;
/// Noise added to the z-scores of single variables, so that each round starts elsewhere.
const JITTER: f32 = 4.0;
/// The share of its score that a set must keep when it grows. A right variable doubles the score
/// and a wrong one halves it.
const KEEP_ON_GROWING: f32 = 0.64;
/// A variable is dropped if the set keeps this share of its score without it.
const KEEP_ON_DROPPING: f32 = 0.8;

struct Node {
    set: Term,
    score: f32,
    /// Whether the set covers no negative row of the field.
    pure: bool,
}

/// Follows up to `width` paths, and returns the sets they end in.
pub(super) fn search(
    field: &Field,
    cover: &Cover,
    width: usize,
    context: &mut Context,
) -> Vec<Term> {
    let mut counts = Counts::default();
    let mut frontier = starts(field, width.div_ceil(FAN), &mut counts, context);
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let mut step = 0;
    while !frontier.is_empty() && !context.should_stop(cover) {
        // After the first steps each set has one child: siblings mostly end in the same term.
        let children = if step < 2 { width.div_ceil(frontier.len()) } else { 1 };
        step += 1;
        context.work += field.count(&frontier, &mut counts);
        let mut nodes: Vec<Node> = (frontier.par_iter().enumerate().with_min_len(64))
            .flat_map_iter(|(index, set)| {
                best_children(field, set, counts.of(index), children, &seen)
            })
            .collect();
        nodes.sort_by(|a, b| b.score.total_cmp(&a.score));
        found.extend(nodes.extract_if(.., |node| node.pure).map(|node| node.set));
        nodes.retain(|node| seen.insert(node.set.clone()));
        nodes.truncate(width);
        let lighter: Vec<_> = nodes
            .par_iter()
            .with_min_len(16)
            .map(|node| drop_idle(field, node, step, &seen))
            .collect();
        frontier = zip(nodes, lighter)
            .filter_map(|(node, lighter)| match lighter {
                Some(set) => seen.insert(set.clone()).then_some(set),
                None => Some(node.set),
            })
            .collect();
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// Single variables, drawn with a preference for those that lean positive.
fn starts(field: &Field, wanted: usize, counts: &mut Counts, context: &mut Context) -> Vec<Term> {
    context.work += field.count(&[Term::default()], counts);
    let (hits, misses) = counts.of(0);
    let mut ranked: Vec<(f32, Var)> = (Var::all(hits.len()).zip(zip(hits, misses)))
        .filter(|&(_, (&hit, _))| hit > 0)
        .map(|(var, (&hit, &miss))| {
            let score = field.contrast.score(hit, miss);
            let gumbel = -(-context.rng.random_range(f32::EPSILON..1.0).ln()).ln();
            ((2.0 * score.abs()).sqrt().copysign(score) + JITTER * gumbel, var)
        })
        .collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(wanted).map(|(_, var)| Term::from_iter([var])).collect()
}

fn best_children(
    field: &Field,
    set: &Term,
    (hits, misses): (&[u64], &[u64]),
    wanted: usize,
    seen: &HashSet<Term>,
) -> Vec<Node> {
    let own = set.vars()[0].index();
    let own_score = field.contrast.score(hits[own], misses[own]);
    if misses[own] == 0 {
        return vec![Node { set: set.clone(), score: own_score, pure: true }];
    }
    let scores: Vec<f32> =
        zip(hits, misses).map(|(&hit, &miss)| field.contrast.score(hit, miss)).collect();
    let mut best: Vec<Node> = Vec::with_capacity(wanted + 1);
    let mut bar = (KEEP_ON_GROWING * own_score).max(0.0);
    for (var, (&score, &miss)) in Var::all(hits.len()).zip(zip(&scores, misses)) {
        if score > bar && miss < misses[own] && !seen.contains(&set.with(var)) {
            let place = best.partition_point(|other| other.score >= score);
            best.insert(place, Node { set: set.with(var), score, pure: miss == 0 });
            best.truncate(wanted);
            bar = best.get(wanted - 1).map_or(bar, |last| last.score);
        }
    }
    best
}

/// The set less a variable that its score hardly needs. Early choices are the least informed.
fn drop_idle(field: &Field, node: &Node, step: usize, seen: &HashSet<Term>) -> Option<Term> {
    // Where nearly every row has a variable, dropping it costs little even if it is right, and a
    // path could trade such variables for ever. So a path may drop only as many as it has kept.
    if node.set.width() < 3 || step > 2 * node.set.width() {
        return None;
    }
    zip(node.set.vars(), field.scores_without_each(&node.set))
        .filter(|&(_, score)| score > KEEP_ON_DROPPING * node.score)
        .map(|(&var, score)| (node.set.without(var), score))
        .filter(|(set, _)| !seen.contains(set))
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(set, _)| set)
}
