mod by_column;
pub(crate) mod by_row;
pub(crate) mod listing;
mod near_misses;

use std::iter::zip;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::dispatch;
use mdnf_core::{Backend, BitColumn, Columns, Cube, LINE_BITS, Literal, Rows, Var};

use crate::threads;

/// Rows that share one 16-bit lane, and so one weight.
const LANE_ROWS: usize = 16;
/// Counters that one job may hold, so that they stay near the cache.
const JOB_COUNTERS: usize = 1 << 21;
/// Lines from which threads share out the rows rather than the sets: 16 MB.
const SHARED_LINES: usize = 1 << 18;
/// Strata differ in how many rows a set covers, so each thread takes several stretches of them.
const SPANS_PER_THREAD: usize = 6;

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
    /// The rows that the row kernel takes at a time.
    block_rows: usize,
    total: u64,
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
        let block_rows = by_row::block_rows(&rows);
        let total = sizes.iter().map(|&(size, weight)| size as u64 * u64::from(weight)).sum();
        Self { total, block_rows, columns, rows, present, lane_weights, runs, densities, backend }
    }

    /// The rows by column, with any padding rows of zeros.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// The rows by row, with any padding rows of zeros.
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// For each set S and each variable v, the weight of the rows where S holds and v is 1.
    ///
    /// `counts` is overwritten with one run of `vars` numbers for each set.
    /// Many sets in one call share their passes over memory.
    ///
    /// # Panics
    /// If a set has a variable that the rows lack.
    pub fn count_extensions(&self, sets: &[Cube], counts: &mut Vec<u64>) {
        let vars = self.columns.vars();
        counts.clear();
        counts.resize(sets.len() * vars, 0);
        self.add_extensions(&mut Vec::from_iter(zip(sets, counts.chunks_mut(vars.max(1)))));
    }

    /// Adds to each set's counts, which may stop short of the last variable.
    fn add_extensions(&self, jobs: &mut [(&Cube, &mut [u64])]) {
        let (vars, lines) = (self.columns.vars().max(1), self.columns.lines());
        let work = || jobs.iter().map(|(set, _)| self.cost(set)).sum();
        let threads = if threads::available() > 1 { threads::threads_for(work()) } else { 1 };
        if threads == 1 || vars * lines < SHARED_LINES {
            let job_sets = jobs.len().div_ceil(threads).min(JOB_COUNTERS / vars).max(1);
            return threads::for_each(threads, jobs.chunks_mut(job_sets), |jobs| {
                self.add_extensions_in(0..lines, jobs)
            });
        }
        // Rows that come from memory are split instead, so that each is fetched once for all sets.
        for jobs in jobs.chunks_mut((JOB_COUNTERS / vars).max(1)) {
            let sets = Vec::from_iter(jobs.iter().map(|(set, counts)| (*set, counts.len())));
            let (next, totals) = (AtomicUsize::new(0), Mutex::new(jobs));
            let span = lines.div_ceil(SPANS_PER_THREAD * threads);
            threads::for_each(threads, 0..threads, |_| {
                let mut own = vec![0; sets.len() * vars];
                let mut jobs = Vec::from_iter(
                    zip(&sets, own.chunks_mut(vars))
                        .map(|(&(set, len), counts)| (set, &mut counts[..len])),
                );
                while let first = next.fetch_add(span, Ordering::Relaxed)
                    && first < lines
                {
                    self.add_extensions_in(first..lines.min(first + span), &mut jobs);
                }
                for (total, own) in zip(&mut **totals.lock().expect("no thread panicked"), jobs) {
                    zip(&mut *total.1, own.1).for_each(|(total, own)| *total += *own);
                }
            });
        }
    }

    fn add_extensions_in(&self, lines: Range<usize>, jobs: &mut [(&Cube, &mut [u64])]) {
        // Only AVX-512 counts bits in one instruction. Both kernels give the same integers.
        let slowdown = if self.backend.name() == "avx512" { 1 } else { 4 };
        let (mut sparse, mut dense): (Vec<_>, Vec<_>) = (jobs.iter_mut())
            .map(|(set, counts)| (*set, &mut **counts))
            .partition(|(set, counts)| {
                by_row::cost(self, set) < slowdown * by_column::cost(self, set, counts.len())
            });

        dispatch!(self.backend.level(), simd => by_column::count(simd, &self.columns, &self.lane_weights, lines.clone(), &mut dense));
        dispatch!(self.backend.level(), simd => by_row::count(simd, self, lines, &mut sparse));
    }

    /// For each set, the weight of the rows that it covers without each of its variables in turn,
    /// and last with all of them. Many sets in one call share their passes over memory.
    ///
    /// # Panics
    /// If a set has a variable that the rows lack.
    pub fn count_reductions(&self, sets: &[Cube]) -> Vec<Vec<u64>> {
        let mut weights = Vec::from_iter(sets.iter().map(|set| vec![0; set.width() + 1]));
        let threads = threads::threads_for(sets.iter().map(|set| self.reduction_cost(set)).sum());
        let mut jobs = Vec::from_iter(zip(sets, weights.iter_mut().map(Vec::as_mut_slice)));
        threads::for_each(threads, jobs.chunks_mut(sets.len().div_ceil(threads).max(1)), |jobs| {
            dispatch!(self.backend.level(), simd => near_misses::count(simd, self, jobs));
        });
        for (near, lacking) in weights.iter_mut().filter_map(|weights| weights.split_last_mut()) {
            *near -= lacking.iter().sum::<u64>();
            lacking.iter_mut().for_each(|lacking| *lacking += *near);
        }
        weights
    }

    /// As [`cost`](Self::cost), for [`count_reductions`](Self::count_reductions).
    pub fn reduction_cost(&self, set: &Cube) -> u64 {
        (3 * set.width() * self.columns.lines()) as u64
    }

    /// The weight of all rows.
    pub fn total(&self) -> u64 {
        self.total
    }

    /// The share of the rows where `literal` holds.
    fn density(&self, literal: Literal) -> f32 {
        let ones = self.densities[literal.var.index()];
        if literal.negated { 1.0 - ones } else { ones }
    }

    /// Roughly the cycles that counting the extensions of `set` takes with AVX-512.
    ///
    /// It is the same on every machine, so it can serve as a repeatable measure of work.
    pub fn cost(&self, set: &Cube) -> u64 {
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
