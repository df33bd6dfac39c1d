//! A cheap cover of a few hundred rows, by repeatedly taking out some sets and covering greedily.

use std::iter::zip;

use mdnf_core::BitColumn;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

/// Attempts for each set of the starting cover.
const ATTEMPTS_PER_SET: usize = 4;
/// The most sets taken out in one attempt.
const MOST_REMOVED: usize = 8;

/// Returns a cover, as places in `offers`, of the rows that `chosen` covers, at no higher price.
pub(super) fn improve(
    offers: &[(f32, BitColumn)],
    mut chosen: Vec<usize>,
    rng: &mut impl Rng,
) -> Vec<usize> {
    let price = |chosen: &[usize]| chosen.iter().map(|&offer| offers[offer].0).sum::<f32>();
    let Some(needed) = chosen.iter().map(|&offer| offers[offer].1.clone()).reduce(|a, b| &a | &b)
    else {
        return chosen;
    };
    for attempt in 0..ATTEMPTS_PER_SET * chosen.len() {
        let mut trial = chosen.clone();
        trial.shuffle(rng);
        let removed = if attempt == 0 { trial.len() } else { rng.random_range(1..=MOST_REMOVED) };
        trial.truncate(trial.len().saturating_sub(removed));
        complete(offers, &needed, &mut trial, rng);
        drop_redundant(offers, &mut trial);
        if price(&trial) < price(&chosen) - 0.01 {
            chosen = trial;
        }
    }
    chosen
}

fn complete(
    offers: &[(f32, BitColumn)],
    needed: &BitColumn,
    chosen: &mut Vec<usize>,
    rng: &mut impl Rng,
) {
    let mut open = needed.words()[..needed.rows().div_ceil(64)].to_vec();
    let close = |open: &mut [u64], offer: usize| {
        zip(open, offers[offer].1.words()).for_each(|(open, rows)| *open &= !rows)
    };
    chosen.iter().for_each(|&offer| close(&mut open, offer));
    let mut useful = Vec::from_iter(0..offers.len());
    loop {
        let mut best = (0.0, None);
        useful.retain(|&offer| {
            let (price, rows) = &offers[offer];
            let gained: u32 = zip(&open, rows.words())
                .filter(|(a, b)| *a & *b != 0)
                .map(|(a, b)| (a & b).count_ones())
                .sum();
            if gained > 0 {
                // The noise lets attempts differ.
                let value = (gained as f32 + rng.random::<f32>()) / price;
                best = if value > best.0 { (value, Some(offer)) } else { best };
            }
            gained > 0
        });
        let Some(offer) = best.1 else { return };
        close(&mut open, offer);
        chosen.push(offer);
    }
}

/// Drops, dearest first, the sets whose rows the others cover.
fn drop_redundant(offers: &[(f32, BitColumn)], chosen: &mut Vec<usize>) {
    let mut depth = vec![0_u32; offers[0].1.rows()];
    chosen.iter().flat_map(|&offer| offers[offer].1.ones()).for_each(|row| depth[row] += 1);
    chosen.sort_by(|&a, &b| offers[b].0.total_cmp(&offers[a].0));
    chosen.retain(|&offer| {
        let is_needed = offers[offer].1.ones().any(|row| depth[row] == 1);
        if !is_needed {
            offers[offer].1.ones().for_each(|row| depth[row] -= 1);
        }
        is_needed
    });
}
