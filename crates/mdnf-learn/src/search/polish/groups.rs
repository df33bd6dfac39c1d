//! Finds terms from below: rows of one term share its variables, and little else.

use std::cmp::Reverse;
use std::iter::zip;

use mdnf_core::{Rows, Term, ones};
use rayon::prelude::*;

use crate::covering::Pool;

/// Groups that are grown further at each size.
const BEAM: usize = 12;
/// Groups of the largest size, and of the one before, that each row yields.
const YIELD: usize = 4;

/// For large groups of `rows` whose shared variables cover no negative row, those variables.
/// Also gives the work done.
pub(super) fn shared_variables(pool: &Pool, rows: &Rows) -> (Vec<Term>, u64) {
    let (groups, work): (Vec<_>, Vec<_>) =
        (0..rows.rows()).into_par_iter().map(|row| grow(pool, rows, row)).unzip();
    let mut groups = groups.concat();
    groups.sort_unstable();
    groups.dedup();
    (groups, work.iter().sum())
}

/// The variables that all of the `rows` that `term` covers share.
pub(super) fn closure(rows: &Rows, term: &Term) -> Term {
    let covers = |row: &&[u64]| {
        term.vars().iter().all(|var| row[var.index() / 64] >> (var.index() % 64) & 1 == 1)
    };
    let covered = (0..rows.rows()).map(|row| rows.row(row)).filter(covers).map(<[u64]>::to_vec);
    let shared = covered.reduce(|a, b| zip(a, b).map(|(a, b)| a & b).collect());
    shared.map_or_else(|| term.clone(), |shared| Term::of(ones(&shared)))
}

/// Adds to `anchor` the rows that agree with it most, for as long as no negative row is covered.
fn grow(pool: &Pool, rows: &Rows, anchor: usize) -> (Vec<Term>, u64) {
    let as_term = |shared: &Vec<u64>| Term::of(ones(shared));
    let (mut previous, mut current) = (Vec::new(), vec![rows.row(anchor).to_vec()]);
    let mut work = 0;
    loop {
        let mut joins = Vec::new();
        for (group, shared) in current.iter().enumerate() {
            let size: u32 = shared.iter().map(|word| word.count_ones()).sum();
            let kept =
                |row| zip(shared, rows.row(row)).map(|(a, b)| (a & b).count_ones()).sum::<u32>();
            joins.extend(
                (0..rows.rows())
                    .map(|row| (Reverse(kept(row)), group as u32, row as u32))
                    .filter(|join| join.0.0 < size),
            );
        }
        work += (joins.len() * (10 + 4 * rows.row_words())) as u64;
        let tried = joins.len().min(4 * BEAM);
        if tried < joins.len() {
            joins.select_nth_unstable(tried);
        }
        joins[..tried].sort_unstable();
        let mut next: Vec<Vec<u64>> = Vec::new();
        for &(Reverse(size), group, row) in &joins[..tried] {
            let shared = Vec::from_iter(
                zip(&current[group as usize], rows.row(row as usize)).map(|(a, b)| a & b),
            );
            if next.len() < BEAM && !next.contains(&shared) {
                work += u64::from(size) * pool.negatives.unit.columns().lines() as u64;
                next.extend(pool.admits(&as_term(&shared)).then_some(shared));
            }
        }
        if next.is_empty() {
            let best =
                [current, previous].into_iter().flat_map(|groups| groups.into_iter().take(YIELD));
            return (best.map(|shared| as_term(&shared)).collect(), work);
        }
        previous = std::mem::replace(&mut current, next);
    }
}
