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
        let subsets = &mut scratch.subsets;
        self.list_subsets(tail, subsets);
        let mut of_tail = 0.0;
        for subset in &*subsets {
            of_tail += subset.weight * real(self.lower.table(subset.size)[subset.rank]);
        }
        let (whole, proper) = subsets.split_last().expect("the empty set is listed");
        let (own, len) = (|count| whole.weight * real(count), counts.len());
        let run = |subset: &Subset| {
            (subset.weight, &self.lower.table(subset.size + 1)[subset.run_rank + first..][..len])
        };
        // Pairs and triples take a single pass.
        match proper {
            [a] => self.last_pass(first, of_tail, counts, own, [run(a)]),
            [a, b, c] => self.last_pass(first, of_tail, counts, own, [run(a), run(b), run(c)]),
            _ => {
                counts.iter_mut().for_each(|count| *count = own(*count).to_bits());
                for (weight, run) in proper.iter().map(run) {
                    for (sum, &count) in zip(&mut *counts, run) {
                        *sum = (f64::from_bits(*sum) + weight * real(count)).to_bits();
                    }
                }
                self.last_pass(first, of_tail, counts, f64::from_bits, []);
            }
        }
    }

    /// Adds the weighted `runs` to the sum that `start` reads from each of `values`, and applies the
    /// factor of its first variable.
    #[inline(always)]
    fn last_pass<const RUNS: usize>(
        &self,
        first: usize,
        of_tail: f64,
        values: &mut [u64],
        start: impl Fn(u64) -> f64,
        runs: [(f64, &[u64]); RUNS],
    ) {
        let (offsets, slopes) =
            (&self.offsets[first..][..values.len()], &self.slopes[first..][..values.len()]);
        for place in 0..values.len() {
            let mut sum = start(values[place]);
            for (weight, run) in runs {
                sum += weight * real(run[place]);
            }
            // Adding zero turns −0 into 0.
            values[place] =
                ((offsets[place] * of_tail + slopes[place] * sum + 0.0) / self.examples).to_bits();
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
