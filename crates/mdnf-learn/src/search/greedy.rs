//! Plain greedy covering, for the rows and sets that walks leave unfinished.

use std::iter::zip;

use mdnf_core::{BitColumn, Term, Var, ones};
use mdnf_fourier::WeightedRows;
use rayon::prelude::*;

use super::Context;
use super::field::Counts;
use crate::Ending;
use crate::covering::{Cover, Pool};

/// Grows each set, by variables that `allowed` lets it take, until the pool admits it or no
/// variable helps. Each step takes the variable of best Laplace precision on `positives`.
pub(super) fn complete(
    pool: &Pool,
    positives: &WeightedRows,
    sets: &mut [Term],
    allowed: impl Fn(usize, Var) -> bool + Sync,
    context: &mut Context,
) {
    let (vars, negatives) = (pool.vars(), &pool.negatives.unit);
    let row_weight = positives.total() as f64 / positives.rows().rows() as f64;
    let mut counts = Counts::default();
    let mut growing = Vec::from_iter(0..sets.len());
    while !growing.is_empty() && vars > 0 {
        let frontier: Vec<Term> = growing.iter().map(|&index| sets[index].clone()).collect();
        context.work += counts.fill(positives, negatives, &frontier);
        let mut counts = (0..frontier.len()).map(|place| counts.of(place));
        growing.retain(|&index| {
            let (hits, misses) = counts.next().expect("each set was counted");
            let set = &mut sets[index];
            let miss = set.vars().first().map_or(negatives.total(), |var| misses[var.index()]);
            let precisions = (Var::all(vars).zip(zip(hits, misses)))
                .filter(|&(var, (&hits, &misses))| hits > 0 && misses < miss && allowed(index, var))
                .map(|(var, (&hits, &misses))| {
                    ((hits as f64 / row_weight + 1.0) / (misses as f64 + 1.0), var)
                });
            let Some((_, var)) = precisions.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))
            else {
                return false;
            };
            *set = set.with(var);
            misses[var.index()] > 0
        });
    }
}

/// Terms grown around evenly spaced open rows. They need not be worthwhile, or even pure.
pub(super) fn specimens(cover: &Cover, count: usize, context: &mut Context) -> Vec<Term> {
    let open = Vec::from_iter(cover.open().ones().map(|row| row as u32));
    let anchors = Vec::from_iter(open.iter().copied().step_by(open.len().div_ceil(count).max(1)));
    grow_around(cover.pool, &open, &anchors, context)
        .into_iter()
        .map(|term| term.unwrap_or_else(|impure| impure))
        .collect()
}

/// For each anchor, a term that covers it and many of the `open` rows, as [`Pool::shrink`] leaves it.
fn grow_around(
    pool: &Pool,
    open: &[u32],
    anchors: &[u32],
    context: &mut Context,
) -> Vec<Result<Term, Term>> {
    let positives = WeightedRows::gather(pool.positives.rows(), [(open, 1)], pool.backend);
    let anchor_row = |index: usize| pool.positives.rows().row(anchors[index] as usize);
    let mut sets = vec![Term::default(); anchors.len()];
    let in_anchor =
        |index, var: Var| anchor_row(index)[var.index() / 64] >> (var.index() % 64) & 1 == 1;
    complete(pool, &positives, &mut sets, in_anchor, context);
    sets.into_par_iter().map(|set| pool.shrink(set)).collect()
}

/// Covers every open row that a term can cover, unless `should_give_up` says so between batches.
pub(super) fn cover_rest(
    cover: &mut Cover,
    should_give_up: impl Fn(&Cover) -> bool,
    context: &mut Context,
) -> Ending {
    let pool = cover.pool;
    let mut contradiction = None;
    let mut hopeful = !&BitColumn::zeros(pool.positives.len());
    let mut batch = 4;
    while !context.should_stop(cover) {
        let open = Vec::from_iter((cover.open() & &hopeful).ones().map(|row| row as u32));
        if open.is_empty() {
            break;
        }
        if should_give_up(cover) {
            return Ending::Noisy;
        }

        // A row with few ones leaves the fewest wrong turns.
        let mut anchors = open.clone();
        anchors.sort_by_key(|&row| pool.positives.ones[row as usize]);
        anchors.truncate(batch);
        let shrunk = grow_around(pool, &open, &anchors, context);
        let mut useful = 0;
        for (&anchor, term) in zip(&anchors, shrunk) {
            let anchor = anchor as usize;
            if !cover.open().get(anchor) || !hopeful.get(anchor) {
                continue;
            }
            useful += 1;
            match term {
                Ok(term) => cover.add(term.clone(), &cover.newly_covered(&term)),
                Err(term) => {
                    let above = pool
                        .negatives
                        .cover(&term)
                        .ones()
                        .max_by_key(|&row| pool.negatives.ones[row]);
                    let above = above.expect("the term covers a negative row");
                    hopeful &= &rows_not_below(pool, above);
                    contradiction.get_or_insert_with(|| Ending::Contradiction {
                        positive_row: pool.positives.origin(anchor),
                        negative_row: pool.negatives.origin(above),
                    });
                }
            }
        }
        batch = (2 * useful).min(Counts::batch(pool.vars().max(256))).max(4);
    }
    contradiction.unwrap_or(Ending::Fitted)
}

/// The positive rows that have a 1 where the given negative row has none.
fn rows_not_below(pool: &Pool, negative: usize) -> BitColumn {
    let zeros = Vec::from_iter(pool.negatives.rows().row(negative).iter().map(|word| !word));
    let mut rows = BitColumn::zeros(pool.positives.len());
    rows.edit(|words| {
        for var in ones(&zeros).take_while(|&var| var < pool.vars()) {
            zip(&mut *words, pool.positives.unit.columns().column(Var::new(var)))
                .for_each(|(word, bits)| *word |= bits);
        }
    });
    rows
}
