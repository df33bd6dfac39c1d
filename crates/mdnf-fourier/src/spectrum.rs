use std::iter::zip;

use fearless_simd::dispatch;
use mdnf_core::{Backend, BitColumn, Term};

use crate::{Error, threads};

/// Sums that are transformed while they stay in the first-level cache.
const BLOCK: usize = 1 << 12;
/// Pairs in one thread's job.
const JOB: usize = 1 << 16;

/// The transform of each function of three variables, which is one byte of a truth table.
static OF_BYTE: [[i32; 8]; 256] = {
    let (mut table, mut at) = ([[0; 8]; 256], 0_usize);
    while at < 256 * 64 {
        let (byte, set, point) = (at / 64, at / 8 % 8, at % 8);
        let sign = 1 - 2 * ((set & point).count_ones() % 2) as i32;
        table[byte][set] += sign * (byte >> point & 1) as i32;
        at += 1;
    }
    table
};

/// Every coefficient of a function that is given by its truth table, exactly.
///
/// ```
/// use mdnf_fourier::{Spectrum, Term};
///
/// let majority = (0..8_u32).map(|point| point.count_ones() >= 2).collect();
/// let spectrum = Spectrum::new(&majority)?;
/// assert_eq!(spectrum.coefficient(&Term::of([0]))?, -0.25);
/// assert_eq!(spectrum.influences(), [0.5; 3]);
/// assert_eq!(spectrum.weight_by_degree(), [0.25, 0.1875, 0.0, 0.0625]);
/// # Ok::<(), mdnf_fourier::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spectrum {
    sums: Vec<i32>,
}

impl Spectrum {
    /// The most variables. Their spectrum takes 4 GB.
    pub const VAR_LIMIT: usize = 30;

    /// The fast Walsh-Hadamard transform of `table`, whose row r is f at the point where variable
    /// i is bit i of r.
    ///
    /// # Errors
    /// If the table does not have 2^n rows, for an n up to [`Self::VAR_LIMIT`].
    pub fn new(table: &BitColumn) -> Result<Self, Error> {
        Self::on(table, Backend::best())
    }

    /// The number of variables.
    pub fn vars(&self) -> usize {
        self.sums.len().ilog2() as usize
    }

    /// Each coefficient times 2^n. Variable i is in the set if bit i of the index is 1.
    pub fn sums(&self) -> &[i32] {
        &self.sums
    }

    /// The coefficient of `set`.
    ///
    /// # Errors
    /// If the function lacks one of the variables.
    pub fn coefficient(&self, set: &Term) -> Result<f64, Error> {
        Error::check_vars(set.vars(), self.vars())?;
        let index: usize = set.vars().iter().map(|var| 1 << var.index()).sum();
        Ok(f64::from(self.sums[index]) / self.sums.len() as f64)
    }

    /// For each variable, the chance that flipping it changes f.
    pub fn influences(&self) -> Vec<f64> {
        let mut squares = vec![0; self.vars()];
        self.for_each_group_of_squares(|set, square| {
            mdnf_core::ones(&[set as u64]).for_each(|var| squares[var] += square);
        });
        squares.into_iter().map(|square| 4.0 * self.weight(square)).collect()
    }

    /// For each degree from 0 to n, the sum of its squared coefficients. They add up to Pr\[f = 1\].
    pub fn weight_by_degree(&self) -> Vec<f64> {
        let mut squares = vec![0; self.vars() + 1];
        for (set, &sum) in self.sums.iter().enumerate() {
            squares[set.count_ones() as usize] += square(sum);
        }
        squares.into_iter().map(|square| self.weight(square)).collect()
    }

    /// Sums the squares over the sets that share their low variables, and then their high ones,
    /// so that `visit` runs far fewer than 2^n times.
    fn for_each_group_of_squares(&self, mut visit: impl FnMut(usize, u64)) {
        let mut by_low = vec![0; BLOCK.min(self.sums.len())];
        for (block, sums) in self.sums.chunks(BLOCK).enumerate() {
            zip(&mut by_low, sums).for_each(|(total, &sum)| *total += square(sum));
            visit(block * BLOCK, sums.iter().map(|&sum| square(sum)).sum());
        }
        by_low.into_iter().enumerate().for_each(|(low, total)| visit(low, total));
    }

    fn weight(&self, square: u64) -> f64 {
        square as f64 / (self.sums.len() as f64).powi(2)
    }

    fn on(table: &BitColumn, backend: Backend) -> Result<Self, Error> {
        let rows = table.rows();
        if !rows.is_power_of_two() || rows > 1 << Self::VAR_LIMIT {
            return Err(Error::NotATruthTable { rows });
        }
        let mut sums = vec![0; rows.max(8)];
        let threads = threads::threads_for(rows as u64);
        let jobs = zip(sums.chunks_mut(JOB), table.words().chunks(JOB / 64));
        threads::for_each(threads, jobs, |(sums, words)| transform(words, sums, backend));
        for half in (JOB.ilog2()..rows.ilog2()).map(|var| 1 << var) {
            let jobs = sums.chunks_mut(2 * half).flat_map(|sums| {
                let (low, high) = sums.split_at_mut(half);
                zip(low.chunks_mut(JOB), high.chunks_mut(JOB))
            });
            threads::for_each(threads, jobs, |(low, high)| {
                dispatch!(backend.level(), _ => butterflies(low, high));
            });
        }
        sums.truncate(rows);
        Ok(Self { sums })
    }
}

/// Parseval's identity keeps any sum of these within 2^60.
fn square(sum: i32) -> u64 {
    u64::from(sum.unsigned_abs()).pow(2)
}

fn transform(words: &[u64], sums: &mut [i32], backend: Backend) {
    dispatch!(backend.level(), _ => {
        for (words, block) in zip(words.chunks(BLOCK / 64), sums.chunks_mut(BLOCK)) {
            for (byte, eight) in block.as_chunks_mut().0.iter_mut().enumerate() {
                *eight = OF_BYTE[usize::from(words[byte / 8].to_le_bytes()[byte % 8])];
            }
            // Short stages vectorise only when their length is a constant.
            stage(block, 8);
            stage(block, 16);
            stage(block, 32);
            for var in 6..BLOCK.ilog2() {
                stage(block, 1 << var);
            }
        }
        for var in BLOCK.ilog2()..JOB.ilog2() {
            stage(sums, 1 << var);
        }
    });
}

#[inline(always)]
fn stage(sums: &mut [i32], half: usize) {
    for pair in sums.chunks_exact_mut(2 * half) {
        let (low, high) = pair.split_at_mut(half);
        butterflies(low, high);
    }
}

#[inline(always)]
fn butterflies(low: &mut [i32], high: &mut [i32]) {
    for (low, high) in zip(low, high) {
        (*low, *high) = (*low + *high, *low - *high);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_xoshiro::Xoshiro256PlusPlus;

    use super::*;

    #[test]
    fn random_functions_match_the_definitions_and_parseval() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for vars in 0..=18 {
            let (points, density) = (1_usize << vars, rng.random_range(0.1..0.9));
            let table: BitColumn = (0..points).map(|_| rng.random_bool(density)).collect();
            let spectrum = Spectrum::new(&table).unwrap();
            for backend in Backend::available() {
                assert!(Spectrum::on(&table, backend).unwrap() == spectrum, "{backend:?}");
            }
            for set in (0..20).map(|_| rng.random_range(0..points)) {
                let signs = table.ones().map(|x| 1 - 2 * ((x & set).count_ones() % 2) as i32);
                assert_eq!(spectrum.sums()[set], signs.sum::<i32>());
            }
            let share = |count: usize| count as f64 / points as f64;
            assert_eq!(spectrum.weight_by_degree().iter().sum::<f64>(), share(table.count_ones()));
            let flips = |var: usize| {
                (0..points).filter(|&x| table.get(x) != table.get(x ^ (1_usize << var))).count()
            };
            assert_eq!(spectrum.influences(), Vec::from_iter((0..vars).map(flips).map(share)));
        }
    }

    #[test]
    fn a_table_of_another_length_is_refused() {
        for rows in [0, 6, 1 << 31] {
            assert_eq!(Spectrum::new(&BitColumn::zeros(rows)), Err(Error::NotATruthTable { rows }));
        }
    }
}
