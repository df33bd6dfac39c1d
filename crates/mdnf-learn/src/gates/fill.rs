//! Fills a hole with a signal, or with a greedily grown AND or OR of several.
//!
//! The rows on which the hole decides the output are its *care set*. Two weighted counts on it score
//! a filling, as in resubstitution (Brayton and others, 1987).

use std::iter::zip;

use fearless_simd::{dispatch, prelude::*};
use mdnf_core::{Literal, Var, ones};
use rand::RngExt;

use super::chain::Chain;
use super::config::CONFIG;
use super::hole::Seeds;
use super::signal::{Signal, Signals};
use super::subsample::Subsample;
use super::values::{Block, blocks};

impl Chain<'_> {
    /// Signals that mend rows by all having `value`, and the edit's deficit with them, but for their price.
    /// Unless further repairs `may_follow`, they must about make the edit pay.
    pub(super) fn fill(
        &mut self,
        value: bool,
        seeds: &[usize],
        banned: Option<Signal>,
        may_follow: bool,
    ) -> Option<(Signals, f64)> {
        self.values.set_hole(&self.network, &self.subsample.columns, !value);
        let (deficit, mut care) = (self.deficit(), blocks(self.values.output())[0]);
        let least_gain =
            if may_follow { deficit.min(CONFIG.partial_repair * deficit) } else { deficit };
        let label = usize::from(value);
        let wrong = self
            .subsample
            .weigh_all(&care.map(|line| line.map(|word| if value { !word } else { word })));
        if self.slopes[label] * wrong[label] <= least_gain {
            return None;
        }
        self.values.set_hole(&self.network, &self.subsample.columns, value);
        let (other, present) = (self.values.output(), self.subsample.present.as_flattened());
        zip(care.as_flattened_mut(), zip(other, present))
            .for_each(|(care, (other, present))| *care = (*care ^ other) & present);
        if self.slopes[label] * self.subsample.weigh_all(&care)[label] <= least_gain {
            return None;
        }

        let is_in = |seed: &usize| care.as_flattened()[seed / 64] >> (seed % 64) & 1 == 1;
        let mut seeds = Seeds::from_iter(seeds.iter().copied().filter(is_in));
        if seeds.is_empty() {
            seeds = self.seeds(&care, Some(value), CONFIG.repair_seeds)?.1;
        }
        let negates = self.rng.random::<f64>()
            < CONFIG.least_negation + 2.0 * self.task.prices.negation_chance(self.network.tally());
        let mut rng = self.rng.clone();
        let mut growth = Growth {
            subsample: &self.subsample,
            slopes: self.slopes,
            noise: self.temperature as f32,
            input_price: self.task.prices.input(),
            candidates: self.candidates(value, &seeds, negates, banned, &mut rng),
            work: CONFIG.trace_work * (self.network.places() * seeds.len()) as f64,
        };
        let found = dispatch!(self.task.pool.backend.level(), simd => growth.run(simd, care, value, least_gain, &mut rng));
        (self.other_work, self.rng) = (self.other_work + growth.work, rng);
        found.map(|(filling, gain)| (filling, deficit - gain))
    }

    /// The signals that have `value` on all `seeds`, and do not depend on the hole. Negated flags are
    /// among them only if it `negates`, which it does about as often as they are in use.
    fn candidates(
        &self,
        value: bool,
        seeds: &[usize],
        negates: bool,
        banned: Option<Signal>,
        rng: &mut impl RngExt,
    ) -> Vec<Candidate<'_>> {
        let (prices, rows) = (self.task.prices, &self.subsample.rows);
        let (surcharge, dual) =
            (prices.surcharges(self.network.tally()), u64::from(!value).wrapping_neg());
        let mut candidates = Vec::with_capacity(prices.vars() + self.network.places());
        let mut offer = |signal| {
            if Some(signal) != banned {
                let (words, flip) = self.values.of(&self.subsample.columns, signal);
                let (column, flip, surcharge) =
                    (&blocks(words)[0], flip ^ dual, surcharge(signal) as f32);
                candidates.push(Candidate {
                    signal,
                    column,
                    flip,
                    surcharge,
                    luck: rng.random(),
                    mended: 0.0,
                    harmed: 0.0,
                });
            }
        };
        for negated in [false, true].into_iter().filter(|&negated| !negated || prices.is_signed()) {
            let flip = u64::from(negated == value).wrapping_neg();
            for (index, &flags) in prices.flags().iter().enumerate() {
                let offered = if negated && !negates { !flags } else { u64::MAX };
                let offered =
                    offered & u64::MAX >> (64 * (index + 1)).saturating_sub(prices.vars());
                let word =
                    seeds.iter().fold(offered, |word, &seed| word & (rows.row(seed)[index] ^ flip));
                ones(&[word]).for_each(|bit| {
                    offer(Literal { var: Var::new(64 * index + bit), negated }.into())
                });
            }
        }
        for gate in self.network.live().map(Signal::gate) {
            if !self.values.cone().contains(gate) & (self.lacking(gate, value, seeds) == 0) {
                offer(gate);
            }
        }
        candidates
    }
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    signal: Signal,
    /// XOR `flip`, the rows where it has the wanted value.
    column: &'a Block,
    flip: u64,
    surcharge: f32,
    /// From 0 to 1.
    luck: f32,
    /// The weight of the rows that would be right, and of those that would be wrong, with it as the last step.
    mended: f32,
    harmed: f32,
}

struct Growth<'a> {
    subsample: &'a Subsample,
    slopes: [f64; 2],
    noise: f32,
    input_price: f64,
    candidates: Vec<Candidate<'a>>,
    work: f64,
}

impl Growth<'_> {
    /// The filling whose gain on `rows` most exceeds its price, and that gain. The excess must be above `floor`.
    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        mut rows: Block,
        value: bool,
        floor: f64,
        rng: &mut impl RngExt,
    ) -> Option<(Signals, f64)> {
        let Self { subsample, candidates, .. } = self;
        let (good, bad) = (usize::from(value), usize::from(!value));
        let (worth, cost) = (self.slopes[good] as f32, self.slopes[bad] as f32);
        let all = [
            subsample.weigh(simd, good, &rows, &rows, 0),
            subsample.weigh(simd, bad, &rows, &rows, 0),
        ];
        let (mut path, mut price, mut floor, mut best, mut left) =
            (Signals::new(), 0.0, floor as f32, None, all);
        let caution = CONFIG.least_caution + CONFIG.caution_range * rng.random::<f32>();
        let most = if rng.random_bool(CONFIG.single_share) {
            1
        } else if rng.random_bool(CONFIG.long_share) {
            CONFIG.longest_filling
        } else {
            CONFIG.usual_filling
        };
        let mut scores = vec![0.0; candidates.len()];
        while path.len() < most {
            self.work += CONFIG.step_work + CONFIG.scan_work * candidates.len() as f64;
            for candidate in &mut *candidates {
                candidate.mended =
                    subsample.weigh(simd, good, &rows, candidate.column, candidate.flip);
            }
            keep(candidates, |candidate| {
                worth * candidate.mended - price - candidate.surcharge > floor
            });
            self.work += CONFIG.scan_work * candidates.len() as f64;
            for candidate in &mut *candidates {
                candidate.harmed =
                    subsample.weigh(simd, bad, &rows, candidate.column, candidate.flip);
            }

            let gain = |candidate: &Candidate| worth * candidate.mended - cost * candidate.harmed;
            let excess = |candidate: &Candidate| {
                gain(candidate) - price - candidate.surcharge + self.noise * candidate.luck
            };
            if let Some(last) = highest(candidates, &mut scores, floor, excess) {
                (floor, best) = (
                    excess(&last),
                    Some((path.iter().copied().chain([last.signal]).collect(), gain(&last).into())),
                );
            }
            keep(candidates, |at| {
                (at.harmed < left[1])
                    & (at.mended * left[1] >= CONFIG.pruning * at.harmed * left[0])
            });
            // Each step takes the signal that best parts the mended rows from the harmed (Cohen and Singer, 1999).
            let caution =
                if path.is_empty() { 1.0 } else { caution } * (all[0] / (all[1] + 0.2)).sqrt();
            let promise = |at: &Candidate| {
                at.mended.sqrt()
                    * (1.0
                        + CONFIG.growth_noise / (1.0 + CONFIG.noise_decay * path.len() as f32)
                            * at.luck)
                    - caution * (at.harmed + 0.2).sqrt()
            };
            let Some(next) = highest(candidates, &mut scores, f32::MIN, promise)
                .filter(|next| next.harmed > 0.0)
            else {
                break;
            };
            zip(rows.as_flattened_mut(), next.column.as_flattened())
                .for_each(|(row, word)| *row &= word ^ next.flip);
            path.push(next.signal);
            let structure = if path.len() == 1 { CONFIG.gate_price - 0.7 } else { -1.1 };
            (price, left) = (
                price + next.surcharge + (self.input_price + structure) as f32,
                [next.mended, next.harmed],
            );
        }
        best
    }
}

/// As `Vec::retain`, but without a branch, which would be mispredicted half of the time.
#[inline(always)]
fn keep<T: Copy>(items: &mut Vec<T>, is_kept: impl Fn(&T) -> bool) {
    let mut kept = 0;
    for at in 0..items.len() {
        let item = items[at];
        items[kept] = item;
        kept += usize::from(is_kept(&item));
    }
    items.truncate(kept);
}

/// The item of the highest score, if that is above `floor`.
#[inline(always)]
fn highest<T: Copy>(
    items: &[T],
    scores: &mut [f32],
    floor: f32,
    score: impl Fn(&T) -> f32,
) -> Option<T> {
    zip(&mut *scores, items).for_each(|(slot, item)| *slot = score(item));
    let top = scores[..items.len()].iter().fold(floor, |top, &score| top.max(score));
    zip(&*scores, items).find(|(score, _)| **score == top && top > floor).map(|(_, item)| *item)
}
