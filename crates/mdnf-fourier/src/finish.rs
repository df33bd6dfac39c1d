//! Turns set counts into coefficients.
//!
//! A basis function is a product of factors offset + slope · x, so its sum over the positive
//! examples is a weighted sum of the counts of all its subsets. Sets that differ only in their first
//! variable stand together in every table, so such a *run* is finished by a few vector passes.
//!
//! In the uniform basis every step is on integers, and exact while 3^s · m is below 2^53.

use std::iter::zip;

use fearless_simd::dispatch;
use mdnf_core::{Backend, Var};

use crate::set_counts::choose;
use crate::{Error, Fourier, SetCounts, ranks};

/// Sets in one pass, so that their sums stay in the first-level cache.
const PASS: usize = 1024;

pub(crate) struct Finisher<'a> {
    /// The counts of every degree below the one that is finished.
    lower: &'a SetCounts,
    offsets: Vec<f64>,
    slopes: Vec<f64>,
    examples: f64,
    backend: Backend,
}

#[derive(Default)]
pub(crate) struct Scratch {
    subsets: Vec<Subset>,
    sums: Vec<f64>,
}

/// A subset of a run's common variables.
#[derive(Clone, Copy)]
struct Subset {
    weight: f64,
    size: usize,
    rank: usize,
    /// The rank of this subset with variable 0 in front.
    run_rank: usize,
}

impl<'a> Finisher<'a> {
    pub(crate) fn new(fourier: &Fourier, lower: &'a SetCounts) -> Result<Self, Error> {
        let factor =
            |var| if fourier.source.is_fixed(var) { (0.0, 0.0) } else { fourier.basis.factor(var) };
        let (offsets, slopes) = Var::all(fourier.vars()).map(factor).unzip();
        Ok(Self { lower, offsets, slopes, examples: fourier.divisor()?, backend: fourier.backend })
    }

    /// Overwrites the counts of the sets from `rank` on with the bits of their coefficients.
    pub(crate) fn finish(
        &self,
        rank: usize,
        degree: usize,
        mut counts: &mut [u64],
        scratch: &mut Scratch,
    ) {
        let vars = self.offsets.len();
        let mut set = ranks::set_at(rank, degree, vars);
        dispatch!(self.backend.level(), _ => while !counts.is_empty() {
            let (first, end) = (set[0].index(), set.get(1).map_or(vars, |var| var.index()));
            let length = (end - first).min(counts.len());
            let run = counts.split_off_mut(..length).expect("the run is no longer than the rest");
            self.finish_run(&set[1..], first, run, scratch);
            set[0] = Var::new(end - 1);
            ranks::advance(&mut set);
        });
    }

    /// The same for the sets that put one variable, from `first` on, in front of `tail`.
    #[inline(always)]
    pub(crate) fn finish_run(
        &self,
        tail: &[Var],
        first: usize,
        counts: &mut [u64],
        scratch: &mut Scratch,
    ) {
        let Scratch { subsets, sums } = scratch;
        self.list_subsets(tail, subsets);
        let mut of_tail = 0.0;
        for subset in &*subsets {
            of_tail += subset.weight * real(self.lower.table(subset.size)[subset.rank]);
        }
        let (whole, proper) = subsets.split_last().expect("the empty set is listed");
        sums.resize(sums.len().max(counts.len().min(PASS)), 0.0);
        for (index, counts) in counts.chunks_mut(PASS).enumerate() {
            let (first, sums) = (first + index * PASS, &mut sums[..counts.len()]);
            for (sum, &count) in zip(&mut *sums, &*counts) {
                *sum = whole.weight * real(count);
            }
            for subset in proper {
                let run = &self.lower.table(subset.size + 1)[subset.run_rank + first..];
                for (sum, &count) in zip(&mut *sums, run) {
                    *sum += subset.weight * real(count);
                }
            }
            let factors = zip(&self.offsets[first..], &self.slopes[first..]);
            for ((count, sum), (offset, slope)) in zip(counts, &*sums).zip(factors) {
                // Adding zero turns −0 into 0.
                *count = ((offset * of_tail + slope * sum + 0.0) / self.examples).to_bits();
            }
        }
    }

    #[inline(always)]
    fn list_subsets(&self, tail: &[Var], subsets: &mut Vec<Subset>) {
        subsets.clear();
        subsets.push(Subset { weight: 1.0, size: 0, rank: 0, run_rank: 0 });
        for var in tail.iter().map(|var| var.index()) {
            for without in 0..subsets.len() {
                let Subset { weight, size, rank, run_rank } = subsets[without];
                subsets[without].weight *= self.offsets[var];
                subsets.push(Subset {
                    weight: weight * self.slopes[var],
                    size: size + 1,
                    rank: rank + choose(var, size + 1),
                    run_rank: run_rank + choose(var, size + 2),
                });
            }
        }
    }
}

/// Counts are below 2^63, and the signed conversion is the cheaper.
#[inline(always)]
fn real(count: u64) -> f64 {
    count as i64 as f64
}
