mod by_column;
mod by_row;
mod near_misses;

use std::iter::zip;
use std::ops::Range;

use fearless_simd::dispatch;
use mdnf_core::{Backend, BitColumn, Columns, LINE_BITS, Rows, Term, Var};

use crate::threads;

/// Rows that share one 16-bit lane, and so one weight.
const LANE_ROWS: usize = 16;
/// Counters that one job may hold, so that they stay near the cache.
const JOB_COUNTERS: usize = 1 << 20;

/// Rows with small integer weights, laid out for counting inside subcubes.
///
/// The rows are held both by column and by row. Scanning columns is faster for a set that covers
/// many rows; adding up the covered rows is faster for one that covers few.
#[derive(Clone, Debug)]
pub struct WeightedRows {
    columns: Columns,
    rows: Rows,
    /// Which rows are real: each run is padded with zero rows to a whole word.
    present: BitColumn,
    lane_weights: Vec<i16>,
    runs: Vec<Run>,
    /// The share of the rows where each variable is 1.
    densities: Vec<f32>,
    backend: Backend,
}

/// Rows of one weight.
#[derive(Clone, Debug)]
struct Run {
    words: Range<usize>,
    weight: u16,
}

impl WeightedRows {
    /// The largest weight.
    pub const MAX_WEIGHT: u16 = i16::MAX as u16;

    /// Copies groups of the rows of `source`, each group with one weight.
    ///
    /// # Panics
    /// If a weight exceeds [`Self::MAX_WEIGHT`].
    pub fn gather<'a>(
        source: &Rows,
        groups: impl IntoIterator<Item = (&'a [u32], u16)>,
        backend: Backend,
    ) -> Self {
        let (mut order, mut sizes) = (Vec::new(), Vec::new());
        for (group, weight) in groups {
            order.extend_from_slice(group);
            order.resize(order.len().next_multiple_of(64), u32::MAX);
            sizes.push((group.len(), weight));
        }
        Self::from_runs(source.select(&order), &sizes, backend)
    }

    /// Takes `rows` as they are, each of weight 1.
    pub fn unit(rows: Rows, backend: Backend) -> Self {
        let size = rows.rows();
        Self::from_runs(rows, &[(size, 1)], backend)
    }

    fn from_runs(rows: Rows, sizes: &[(usize, u16)], backend: Backend) -> Self {
        let columns = rows.to_columns(backend);
        let mut lane_weights = vec![0; columns.lines() * LINE_BITS / LANE_ROWS];
        let (mut present, mut runs) = (BitColumn::zeros(rows.rows()), Vec::<Run>::new());
        for &(size, weight) in sizes.iter().filter(|&&(size, _)| size > 0) {
            assert!(weight <= Self::MAX_WEIGHT, "weight {weight} is too large");
            let start = runs.last().map_or(0, |run| run.words.end);
            let words = start..start + size.div_ceil(64);
            lane_weights[start * 64 / LANE_ROWS..words.end * 64 / LANE_ROWS].fill(weight as i16);
            present.edit(|bits| {
                bits[words.clone()].fill(u64::MAX);
                bits[words.end - 1] >>= words.len() * 64 - size;
            });
            runs.push(Run { words, weight });
        }
        let densities = dispatch!(backend.level(), _ => densities(&columns));
        Self { columns, rows, present, lane_weights, runs, densities, backend }
    }

    /// The rows by column, with any padding rows of zeros.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// The rows by row, with any padding rows of zeros.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// For each set S and each variable v, the weight of the rows where S and v are all 1.
    ///
    /// `counts` is overwritten with one run of `vars` numbers for each set. For v in S, the number
    /// is the weight of the rows that S covers. Many sets in one call share their passes over memory.
    ///
    /// # Panics
    /// If a set has a variable that the rows lack.
    pub fn count_extensions(&self, sets: &[Term], counts: &mut Vec<u64>) {
        let vars = self.columns.vars();
        counts.clear();
        counts.resize(sets.len() * vars, 0);
        self.add_extensions(&mut Vec::from_iter(zip(sets, counts.chunks_mut(vars.max(1)))));
    }

    /// Adds to each set's counts, which may stop short of the last variable.
    pub(crate) fn add_extensions(&self, jobs: &mut [(&Term, &mut [u64])]) {
        let threads = threads::threads_for(jobs.iter().map(|(set, _)| self.cost(set)).sum());
        let job_sets =
            jobs.len().div_ceil(threads).min(JOB_COUNTERS / self.columns.vars().max(1)).max(1);
        threads::for_each(threads, jobs.chunks_mut(job_sets), |jobs| {
            let (mut sparse, mut dense): (Vec<_>, Vec<_>) = (jobs.iter_mut())
                .map(|(set, counts)| (*set, &mut **counts))
                .partition(|(set, counts)| {
                    by_row::cost(self, set) < by_column::cost(self, set, counts.len())
                });
            dispatch!(self.backend.level(), simd => by_column::count(simd, self, &mut dense));
            dispatch!(self.backend.level(), simd => by_row::count(simd, self, &mut sparse));
        });
    }

    /// The weight of the rows that `set` covers. For each of its variables in order, `lacking`
    /// gets the weight of the rows that lack that variable alone.
    ///
    /// # Panics
    /// If the set has a variable that the rows lack.
    pub fn count_near_misses(&self, set: &Term, lacking: &mut Vec<u64>) -> u64 {
        lacking.clear();
        lacking.resize(set.width(), 0);
        dispatch!(self.backend.level(), simd => near_misses::count(simd, self, set.vars(), lacking))
    }

    /// Roughly the cycles that counting the extensions of `set` takes with AVX-512.
    ///
    /// It is the same on every machine, so it can serve as a repeatable measure of work.
    pub fn cost(&self, set: &Term) -> u64 {
        by_row::cost(self, set).min(by_column::cost(self, set, self.columns.vars()))
    }
}

/// Estimates each column's share of ones from lines spread over its length.
#[inline(always)]
fn densities(columns: &Columns) -> Vec<f32> {
    const LINES_SEEN: usize = 16;
    let step = columns.lines().div_ceil(LINES_SEEN).max(1);
    let seen = (columns.lines().div_ceil(step) * LINE_BITS).min(columns.rows()).max(1);
    let mut densities = Vec::with_capacity(columns.vars());
    for var in Var::all(columns.vars()) {
        let mut ones = 0;
        for line in columns.column_lines(var).iter().step_by(step) {
            ones += line.iter().map(|word| word.count_ones()).sum::<u32>();
        }
        densities.push(ones as f32 / seen as f32);
    }
    densities
}

#[cfg(test)]
mod tests;
