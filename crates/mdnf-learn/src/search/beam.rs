//! Grows many sets at once, a variable a step, until they cover no negative row.

use std::collections::HashSet;
use std::iter::zip;

use mdnf_core::{Term, Var};
use rand::RngExt;
use rayon::prelude::*;

use super::cover::Cover;
use super::field::Field;
use super::{Context, knob};

struct Node {
    set: Term,
    score: f32,
    pure: bool,
}

/// Sets that cover no negative row of the field.
pub(super) fn search(
    field: &Field,
    cover: &Cover,
    width: usize,
    context: &mut Context,
) -> Vec<Term> {
    let vars = field.vars();
    let (mut hits, mut misses) = (Vec::new(), Vec::new());
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let root = [Term::default()];
    field.positives.count_extensions(&root, &mut hits);
    field.negatives.count_extensions(&root, &mut misses);
    let singles: Vec<f32> = zip(&hits, &misses)
        .map(|(&hit, &miss)| field.contrast.score(hit as f32, miss as f32))
        .collect();
    let totals = (
        field.positives.count_near_misses(&root[0], &mut Vec::new()) as f32,
        field.negatives.count_near_misses(&root[0], &mut Vec::new()) as f32,
    );
    let lambda = knob("LAMBDA", 0.0);
    let tilt: Vec<f32> = zip(&hits, &misses)
        .map(|(&hit, &miss)| {
            ((miss as f32 + 1.) / totals.1 * totals.0 / (hit as f32 + 1.)).powf(lambda)
        })
        .collect();
    let mut order: Vec<(f32, Var)> = Var::all(vars)
        .filter(|var| hits[var.index()] > 0)
        .map(|var| {
            let z = (2.0 * singles[var.index()].abs()).sqrt().copysign(singles[var.index()]);
            (z + knob("JITTER", 4.) * -(-context.rng.random::<f32>().max(1e-9).ln()).ln(), var)
        })
        .collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    order.truncate(width.div_ceil(knob("FAN", 4.) as usize));
    let mut frontier: Vec<Term> = order.iter().map(|&(_, var)| Term::from_iter([var])).collect();
    let (keep, rho, kids) = (knob("KEEP", 0.64), knob("RHO", 0.8), knob("KIDS", 1.) as usize);
    let (kidsteps, kids2) = (knob("KIDSTEPS", 0.) as usize, knob("KIDS2", 2.) as usize);
    let mut step = 0;
    while !frontier.is_empty() && !context.should_stop(cover) {
        step += 1;
        let children = if step <= 2 { width.div_ceil(frontier.len()).max(kids) } else { kids }
            .max(if step <= kidsteps { kids2 } else { 1 });
        context.work += frontier.iter().map(|set| field.cost(set)).sum::<u64>();
        field.positives.count_extensions(&frontier, &mut hits);
        field.negatives.count_extensions(&frontier, &mut misses);
        let mut nodes: Vec<Node> = (frontier
            .par_iter()
            .zip(hits.par_chunks(vars))
            .zip(misses.par_chunks(vars)))
        .with_min_len(64)
        .flat_map_iter(|((set, hits), misses)| {
            let own = set.vars()[0].index();
            let lean: f32 = set.vars().iter().map(|var| tilt[var.index()]).product();
            let own_score = field.contrast.score(hits[own] as f32 * lean, misses[own] as f32);
            let mut best: Vec<(f32, usize)> = Vec::with_capacity(children + 1);
            if misses[own] == 0 {
                return vec![Node { set: set.clone(), score: own_score, pure: true }];
            }
            let scores: Vec<f32> = zip(zip(hits, misses), &tilt)
                .map(|((&hit, &miss), tilt)| {
                    field.contrast.score(hit as i64 as f32 * lean * tilt, miss as i64 as f32)
                })
                .collect();
            let mut bar = (keep * own_score).max(0.0);
            for (var, &score) in scores.iter().enumerate() {
                if score > bar
                    && misses[var] < misses[own]
                    && !seen.contains(&set.with(Var::new(var)))
                {
                    best.insert(best.partition_point(|other| other.0 >= score), (score, var));
                    best.truncate(children);
                    if best.len() == children {
                        bar = best[children - 1].0;
                    }
                }
            }
            best.into_iter()
                .map(|(score, var)| Node {
                    set: set.with(Var::new(var)),
                    score,
                    pure: misses[var] == 0,
                })
                .collect()
        })
        .collect();
        nodes.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut next = Vec::new();
        for node in nodes {
            if node.pure {
                found.push(node.set);
            } else if next.len() < width && seen.insert(node.set.clone()) {
                next.push(node);
            }
        }
        if rho < 9. && step >= 2 {
            let dropped: Vec<Option<Term>> = next
                .par_iter()
                .with_min_len(16)
                .map(|node| {
                    let (mut more_hits, mut more_misses) = (Vec::new(), Vec::new());
                    let hits = field.positives.count_near_misses(&node.set, &mut more_hits);
                    let misses = field.negatives.count_near_misses(&node.set, &mut more_misses);
                    let lean: f32 = node.set.vars().iter().map(|var| tilt[var.index()]).product();
                    let mut best = (rho * node.score, None);
                    for (place, &var) in node.set.vars().iter().enumerate() {
                        let score = field.contrast.score(
                            (hits + more_hits[place]) as f32 * lean / tilt[var.index()],
                            (misses + more_misses[place]) as f32,
                        );
                        if score > best.0 && !seen.contains(&node.set.without(var)) {
                            best = (score, Some(var));
                        }
                    }
                    best.1.map(|var| node.set.without(var))
                })
                .collect();
            context.work += next
                .iter()
                .map(|node| {
                    (node.set.width()
                        * 2
                        * (field.positives.columns().lines() + field.negatives.columns().lines()))
                        as u64
                })
                .sum::<u64>();
            frontier = zip(next, dropped)
                .filter_map(|(node, dropped)| match dropped {
                    Some(set) => (set.width() > 0 && seen.insert(set.clone())).then_some(set),
                    None => Some(node.set),
                })
                .collect();
        } else {
            frontier = next.into_iter().map(|node| node.set).collect();
        }
        if knob("LOG", 0.) > 1. {
            eprint!(
                " {}:{:.1}",
                frontier.len(),
                frontier.iter().map(|s| s.width()).sum::<usize>() as f32 / frontier.len() as f32
            );
        }
        if step as f32 > knob("MAXSTEP", 40.) {
            break;
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}
