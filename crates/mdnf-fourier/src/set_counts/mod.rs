mod block;
mod buckets;
mod histogram;
mod marked;
mod method;
mod pair_sums;
mod plan;
mod product;
mod singles;
mod squeeze;
mod ternary;
mod tiling;

use std::iter::zip;
use std::sync::Mutex;

use mdnf_core::{BitColumn, Columns, Term, Var, zeroed_words};

use crate::{Error, threads};
pub use marked::{MarkedRows, Run};
use method::Method;

/// Counts behind one lock while threads add to a table.
const SHARD: usize = 1 << 13;

/// For every set of up to `degree` variables, the number of rows where all of them are 1.
///
/// Every statistic of that degree follows from these by inclusion and exclusion. Sets are given as
/// strictly increasing slices; methods panic on one that is too large or has an unknown variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetCounts {
    vars: usize,
    /// For each size, the counts in colexicographic order.
    by_size: Vec<Vec<u64>>,
}

impl SetCounts {
    /// The most sets that a table may hold: 2 GB of counts.
    pub const SET_LIMIT: usize = 1 << 28;

    /// A table of zeros.
    ///
    /// # Errors
    /// If there are more than [`Self::SET_LIMIT`] sets.
    pub fn new(vars: usize, degree: usize) -> Result<Self, Error> {
        let sizes = 0..=degree.min(vars);
        // Sizes past the first thousand would only make a refusal slow.
        match sizes.clone().take(1 << 10).map(|size| set_count(vars, size)).sum::<f64>() {
            sets if sets > Self::SET_LIMIT as f64 => Err(Error::TooManySets { vars, degree, sets }),
            _ => Ok(Self {
                vars,
                by_size: sizes.map(|size| zeroed_words(choose(vars, size))).collect(),
            }),
        }
    }

    /// Counts the rows of `inputs` where `marked` is 1.
    ///
    /// # Panics
    /// If `inputs` has other variables, or `marked` another length.
    pub fn add(&mut self, inputs: &Columns, marked: &BitColumn) {
        self.add_rows(&MarkedRows::new(inputs, marked));
    }

    /// Counts `rows`. The caller keeps the total over all calls within 2^63.
    ///
    /// # Panics
    /// If `rows` has other variables.
    pub fn add_rows(&mut self, rows: &MarkedRows) {
        assert_eq!(rows.vars(), self.vars, "the rows have other variables");
        // Reading a fresh page before writing it would fault twice.
        let is_fresh = self.rows() == 0;
        self.by_size[0][0] += rows.total();
        let put = |totals: &mut [u64], counts: &[u64]| {
            if is_fresh {
                totals[..counts.len()].copy_from_slice(counts)
            } else {
                add_counts(totals, counts)
            }
        };
        for size in (1..=self.degree()).rev() {
            let (method, cycles) = Method::best(rows, size);
            let has_singles = size == 2 && method == Method::Buckets;
            let (tables, threads) = (&mut self.by_size[1..], threads::threads_for(cycles as u64));
            if threads == 1 {
                method.visit(rows, size, has_singles, &mut [tables], &|tables, run| {
                    put(&mut tables[run.tail.len()][run_start(run.tail) + run.first..], run.counts)
                });
            } else {
                let shards = Vec::from_iter(
                    tables
                        .iter_mut()
                        .map(|table| Vec::from_iter(table.chunks_mut(SHARD).map(Mutex::new))),
                );
                method.visit(rows, size, has_singles, &mut vec![(); threads], &|(), run| {
                    let (mut place, mut rest) = (run_start(run.tail) + run.first, run.counts);
                    while !rest.is_empty() {
                        let shard = shards[run.tail.len()][place / SHARD].lock();
                        let (counts, later) = rest.split_at(rest.len().min(SHARD - place % SHARD));
                        put(&mut shard.expect("no thread panicked")[place % SHARD..], counts);
                        (place, rest) = (place + counts.len(), later);
                    }
                });
            }
            if has_singles {
                break;
            }
        }
    }

    /// The number of variables.
    pub fn vars(&self) -> usize {
        self.vars
    }

    /// The largest size of set, which is at most the number of variables.
    pub fn degree(&self) -> usize {
        self.by_size.len() - 1
    }

    /// The counts of all sets of `size`, in colexicographic order: 01, 02, 12, 03, and so on.
    pub fn table(&self, size: usize) -> &[u64] {
        &self.by_size[size]
    }

    /// As [`table`](Self::table), for restoring saved counts.
    pub(crate) fn table_mut(&mut self, size: usize) -> &mut [u64] {
        &mut self.by_size[size]
    }

    /// For each variable v below all of `tail`, the rows where v and `tail` are all 1.
    pub fn run(&self, tail: &[Var]) -> &[u64] {
        &self.by_size[tail.len() + 1][run_start(tail)..][..run_len(tail, self.vars)]
    }

    /// Adds the rows that `other` has counted.
    ///
    /// # Panics
    /// If `other` has other variables or another degree.
    pub fn merge(&mut self, other: &Self) {
        assert_eq!(
            (self.vars, self.by_size.len()),
            (other.vars, other.by_size.len()),
            "the tables differ in shape"
        );
        zip(self.by_size.iter_mut().flatten(), other.by_size.iter().flatten())
            .for_each(|(own, other)| *own += other);
    }

    /// The number of rows counted.
    pub fn rows(&self) -> u64 {
        self.by_size[0][0]
    }

    /// The rows where all of `set` are 1.
    pub fn ones(&self, set: &[Var]) -> u64 {
        self.lookup(set.iter().copied())
    }

    /// The rows where all of `ones` are 1 and all of `zeros` are 0.
    pub fn cell(&self, ones: &[Var], zeros: &[Var]) -> u64 {
        let set: Term = ones.iter().chain(zeros).copied().collect();
        if set.width() < ones.len() + zeros.len() {
            return 0;
        }
        let pattern =
            set.vars().iter().rfold(0, |bits, var| bits << 1 | usize::from(ones.contains(var)));
        let mut cells = Vec::new();
        self.cells(set.vars(), &mut cells);
        cells[pattern]
    }

    /// Overwrites `cells` with the rows at each setting of `set`: bit i of the index is `set[i]`.
    pub fn cells(&self, set: &[Var], cells: &mut Vec<u64>) {
        let subset =
            |bits: usize| set.iter().enumerate().filter(move |(place, _)| bits >> place & 1 == 1);
        cells.clear();
        cells
            .extend((0..1 << set.len()).map(|bits| self.lookup(subset(bits).map(|(_, &var)| var))));
        for bit in (0..set.len()).map(|place| 1 << place) {
            for without in (0..cells.len()).filter(|index| index & bit == 0) {
                // Only forged counts could go below zero.
                cells[without] = cells[without].saturating_sub(cells[without | bit]);
            }
        }
    }

    /// The sum over the rows of χ_S(x) = (−1)^(the number of ones in `set`).
    pub fn parity_sum(&self, set: &[Var]) -> i64 {
        let mut cells = Vec::new();
        self.cells(set, &mut cells);
        let sign = |pattern: usize| if pattern.count_ones().is_multiple_of(2) { 1 } else { -1 };
        cells.iter().enumerate().map(|(pattern, &rows)| sign(pattern) * rows as i64).sum()
    }

    /// Takes away the table of the largest sets.
    pub(crate) fn pop_table(&mut self) -> Vec<u64> {
        self.by_size.pop().expect("the empty set has a table")
    }

    fn lookup(&self, set: impl Iterator<Item = Var>) -> u64 {
        let (size, rank) =
            set.fold((0, 0), |(size, rank), var| (size + 1, rank + choose(var.index(), size + 1)));
        self.by_size[size][rank]
    }
}

/// As [`choose`], where the result may be too large for an integer.
pub(crate) fn set_count(vars: usize, size: usize) -> f64 {
    let Some(left_out) = vars.checked_sub(size) else { return 0.0 };
    (0..size.min(left_out))
        .fold(1.0, |sets, taken| sets * (vars - taken) as f64 / (taken + 1) as f64)
}

#[inline]
pub(crate) fn choose(from: usize, size: usize) -> usize {
    match size {
        1 => from,
        2 => from * from.saturating_sub(1) / 2,
        3 => from * from.saturating_sub(1) * from.saturating_sub(2) / 6,
        _ => (0..size).fold(1, |sets, taken| sets * from.saturating_sub(taken) / (taken + 1)),
    }
}

/// Where the sets that extend `tail` by a lower variable start in their table.
fn run_start(tail: &[Var]) -> usize {
    zip(tail, 2..).map(|(var, size)| choose(var.index(), size)).sum()
}

/// How many variables lie below all of `tail`.
fn run_len(tail: &[Var], vars: usize) -> usize {
    tail.first().map_or(vars, |var| var.index())
}

/// The sets of `size` variables that have at least `spare` below them, in colexicographic order.
fn tails(vars: usize, size: usize, spare: usize) -> impl Iterator<Item = Term> {
    let mut set = Vec::from_iter(spare..spare + size);
    let mut more = spare + size <= vars;
    std::iter::from_fn(move || {
        let current = more.then(|| Term::of(set.iter().copied()))?;
        let has_room = |&place: &usize| set[place] + 1 < *set.get(place + 1).unwrap_or(&vars);
        match (0..size).find(has_room) {
            Some(place) => {
                set[place] += 1;
                zip(&mut set[..place], spare..).for_each(|(var, lowest)| *var = lowest);
            }
            None => more = false,
        }
        Some(current)
    })
}

#[inline(always)]
fn add_counts(totals: &mut [u64], counts: &[u64]) {
    for (total, count) in zip(totals, counts) {
        *total += count;
    }
}

#[cfg(test)]
mod tests;
