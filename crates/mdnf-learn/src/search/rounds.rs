//! Rounds of beam search, each wider or on more rows when the last found little.

use mdnf_core::Term;
use mdnf_fourier::{WeightedRows, row_sums};
use rayon::prelude::*;

use super::cover::Cover;
use super::field::Field;
use super::strata::Strata;
use super::{Context, beam, greedy, knob};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    WantsRows,
    Done,
}

fn linear_strata(cover: &Cover) -> Strata {
    let pool = cover.pool;
    let open = Vec::from_iter(cover.open().ones().map(|row| row as u32));
    let positives = WeightedRows::gather(pool.positives.rows(), [(&open[..], 1)], pool.backend);
    let (mut hits, mut misses) = (Vec::new(), Vec::new());
    positives.count_extensions(&[Term::default()], &mut hits);
    pool.negatives.unit.count_extensions(&[Term::default()], &mut misses);
    let (p, n) = (open.len() as f32, pool.negatives.len() as f32);
    let odds = |ones: u64, rows: f32| ((ones as f32 + 1.) / (rows - ones as f32 + 1.)).ln();
    let betas: Vec<f32> =
        hits.iter().zip(&misses).map(|(&h, &m)| odds(h, p) - odds(m, n)).collect();
    let mean = betas.iter().sum::<f32>() / betas.len() as f32;
    let var = betas.iter().map(|b| (b - mean).powi(2)).sum::<f32>() / betas.len() as f32;
    let keep = (1. - (4. / p + 4. / n) / var).max(0.) * knob("LINEAR", 0.);
    let betas: Vec<f32> = betas.iter().map(|b| (mean + keep * (b - mean)).max(0.)).collect();
    let top = betas.iter().copied().fold(1e-9, f32::max);
    let weights: Vec<u8> = betas.iter().map(|b| (b / top * 63.).round() as u8).collect();
    Strata::new(
        pool,
        &row_sums(pool.positives.rows(), &weights, pool.backend),
        &row_sums(pool.negatives.rows(), &weights, pool.backend),
    )
}

pub(super) fn run(cover: &mut Cover, can_grow: bool, context: &mut Context) -> Outcome {
    let pool = cover.pool;
    let mut strata = Strata::new(pool, &pool.positives.ones, &pool.negatives.ones);
    let mut width = knob("WIDTH", 32.) as usize;
    let widest = knob("WIDEST", 2048.) as usize;
    let mut fruitless = 0;
    let mut pruned_at = cover.terms().len();
    while !context.should_stop(cover) {
        let open = cover.open().count_ones();
        if open == 0 {
            break;
        }
        if knob("LINEAR", 0.) > 0. {
            strata = linear_strata(cover);
        }
        strata.keep_open(cover.open());
        let field = Field::new(pool, &strata, &mut context.rng);
        let candidates = beam::search(&field, cover, width, context);
        let cands = candidates.len();
        let added = accept(cover, &strata, &field, candidates, context);
        let covered = open - cover.open().count_ones();
        if knob("LOG", 0.) > 0. {
            eprintln!(
                " pool {} field {}+{} width {width} cands {cands} added {added} terms {} open {} work {:.3}G",
                pool.positives.len() + pool.negatives.len(),
                field.positives.rows().rows(),
                field.negatives.rows().rows(),
                cover.terms().len(),
                open - covered,
                context.work as f64 / 1e9
            );
        }
        let _ = &mut pruned_at;
        let rich = added as f32 >= knob("RICH", 0.15) * width as f32;
        let quick = covered as f32 >= knob("QUICK", 0.15) * open as f32;
        if !rich && !quick && can_grow {
            return Outcome::WantsRows;
        }
        if added > 0 {
            fruitless = 0;
            let left = (open - covered) * added / covered;
            width = (if quick { width } else { 2 * width })
                .min(widest)
                .min((left * width / added).max(16));
        } else {
            fruitless += 1;
            if width >= widest.min(64 * open) && fruitless > knob("PATIENCE", 3.) as usize {
                break;
            }
            width = (2 * width).min(widest);
        }
    }
    Outcome::Done
}

/// Adds the candidates that explain enough to pay for themselves, best first, and counts them.
fn accept(
    cover: &mut Cover,
    strata: &Strata,
    field: &Field,
    candidates: Vec<Term>,
    context: &mut Context,
) -> usize {
    let pool = cover.pool;
    let (prices, surprise) = (cover.prices(), strata.surprise());
    let bar = knob("BAR", 0.8);
    let (mut terms, mut impure): (Vec<_>, Vec<_>) = candidates
        .into_par_iter()
        .map(|set| pool.shrink(set))
        .partition_map(|r| r.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left));
    impure.retain(|set| surprise(&cover.newly_covered(set)) >= bar * prices.of(set.width()));
    greedy::complete(pool, &field.positives, &mut impure, |_, _| true, context);
    terms.par_extend(impure.into_par_iter().filter_map(|set| pool.shrink(set).ok()));
    terms.sort_unstable();
    terms.dedup();
    let mut offers: Vec<_> = (terms.into_par_iter())
        .map(|term| {
            let rows = cover.newly_covered(&term);
            (surprise(&rows) / prices.of(term.width()), term, rows)
        })
        .filter(|offer| offer.0 >= bar)
        .collect();
    offers.sort_by(|a, b| b.0.total_cmp(&a.0));
    let before = cover.terms().len();
    for (_, term, mut rows) in offers {
        rows.retain(|&row| cover.open().get(row as usize));
        if !rows.is_empty() && surprise(&rows) >= bar * prices.of(term.width()) {
            cover.add(term, &rows);
        }
    }
    cover.terms().len() - before
}
