//! The cheapest term inside a set of variables: a smallest hitting set, by branch and bound.

use std::cmp::Reverse;

use mdnf_core::Term;
use mdnf_fourier::row_sums;

use crate::covering::{Pool, Prices};

/// The negative rows that steer the search: those that lack the fewest of the variables.
const NEAREST_ROWS: usize = 1024;
/// Rows that the search may look at before it settles for the best term so far.
const VISITS: u64 = 100_000;

/// The cheapest term within `within` that the pool admits, if one was found, and the work done.
pub(super) fn term_within(pool: &Pool, within: &Term, prices: &Prices) -> (Option<Term>, u64) {
    if within.width() > 64 {
        return (None, 0);
    }
    let mut search = Search { pool, within, best: None, bound: prices.widest() + 2, visits: 0 };
    let mut lacking = lacking_variables(pool, within);
    search.extend(0, 0, &mut lacking, 0);
    let term = search.best.map(|mut chosen| {
        let width = prices.cheapest_width(chosen.count_ones() as usize, within.width());
        while (chosen.count_ones() as usize) < width {
            chosen |= chosen + 1;
        }
        subset(within, chosen)
    });
    let scanning = pool.negatives.len() * (2 + pool.negatives.rows().row_words() / 2);
    (term, 3 * search.visits + (scanning + 2 * NEAREST_ROWS * within.width()) as u64)
}

/// For the nearest negative rows, nearest first, which of the variables each lacks.
fn lacking_variables(pool: &Pool, within: &Term) -> Vec<u64> {
    let rows = pool.negatives.rows();
    let mut marked = vec![0; pool.vars()];
    within.vars().iter().for_each(|var| marked[var.index()] = 1);
    let held = row_sums(rows, &marked, pool.backend);
    let mut histogram = [0; 65];
    held.iter().for_each(|&count| histogram[count as usize % 65] += 1);
    let mut nearer = 0;
    let fewest = (0..=64).rev().find(|&count| {
        nearer += histogram[count as usize];
        nearer >= NEAREST_ROWS
    });
    let mut nearest =
        Vec::from_iter((0..held.len()).filter(|&row| held[row] >= fewest.unwrap_or(0)));
    nearest.sort_by_key(|&row| Reverse(held[row]));
    let lacks = |row: &[u64]| {
        within
            .vars()
            .iter()
            .rfold(0, |bits, var| bits << 1 | !row[var.index() / 64] >> (var.index() % 64) & 1)
    };
    nearest.into_iter().take(NEAREST_ROWS).map(|row| lacks(rows.row(row))).collect()
}

fn subset(within: &Term, chosen: u64) -> Term {
    mdnf_core::ones(&[chosen]).map(|place| within.vars()[place]).collect()
}

struct Search<'a> {
    pool: &'a Pool,
    within: &'a Term,
    best: Option<u64>,
    /// Only narrower terms are of use.
    bound: usize,
    visits: u64,
}

impl Search<'_> {
    /// `lacking[first..]` holds the rows that `chosen` still covers; deeper calls stack theirs on top.
    fn extend(&mut self, chosen: u64, mut barred: u64, lacking: &mut Vec<u64>, first: usize) {
        let (width, end) = (chosen.count_ones() as usize, lacking.len());
        let open = lacking[first..].iter().map(|row| row & !barred);
        let Some(mut choices) = open.min_by_key(|choices| choices.count_ones()) else {
            self.visits += (width * self.pool.negatives.unit.columns().lines()) as u64 / 3;
            if self.pool.admits(&subset(self.within, chosen)) {
                (self.best, self.bound) = (Some(chosen), width);
            }
            return;
        };
        while choices != 0 && width + 1 < self.bound && self.visits < VISITS {
            let var = choices & choices.wrapping_neg();
            self.visits += (end - first) as u64 + 10;
            lacking.extend_from_within(first..end);
            let mut kept = end;
            for place in end..lacking.len() {
                lacking[kept] = lacking[place];
                kept += usize::from(lacking[place] & var == 0);
            }
            lacking.truncate(kept);
            self.extend(chosen | var, barred, lacking, end);
            lacking.truncate(end);
            (choices, barred) = (choices ^ var, barred | var);
        }
    }
}
