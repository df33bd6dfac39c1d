//! Replaces weakly supported terms by a shorter description of their rows.
//!
//! When rows are scarce, a set can cover no negative row by luck and take part of a true term's
//! rows. The rest of them are then covered by terms with a row or two each, which give it away.

mod cheapest;
mod groups;
mod set_cover;

use itertools::Itertools;
use mdnf_core::Term;
use rand::RngExt;
use rayon::prelude::*;

use super::field::{Counts, Field};
use super::visited::Visited;
use super::{Context, swaps, walk};
use crate::covering::{Cover, Prices, Strata};

/// The fewest and the most rows that an attempt sets free. Each failure doubles them: few rows are
/// searched well, and many allow larger changes.
const FREED_ROWS: std::ops::RangeInclusive<u64> = 8..=1024;
/// Up to so many freed rows are also searched from below.
const ROWS_FROM_BELOW: usize = 40;
/// At effort 1, the polish may take as much work as the search did, and this much more.
const BASE_WORK: f64 = 3e8;
/// At effort 1, how often the attempts may run through all their sizes in vain.
const PASSES: f64 = 3.0;
/// A term is suspect with fewer rows of its own than this for each nat of its price. The best of
/// many false sets gathers about so many.
const SUSPECT: f32 = 1.0 / 3.0;

/// Suspect terms times negative rows, past which many suspects are left alone.
const LONG_TAIL: usize = 1 << 22;

/// Suspects past which a formula that is mostly suspects is left alone.
const MOST_SUSPECTS: usize = 128;

/// A polish seldom shortens a formula below this share of its length.
const BEST_SHARE: f64 = 0.8;

/// `sketch` gives the nats of a rival that calls labels wrong. If no polish would catch up with
/// it, none is tried.
pub(super) fn run(cover: &mut Cover, sketch: impl Fn() -> f64, context: &mut Context) {
    let vars = cover.pool.vars();
    let limit = context.work as f64 + context.effort * (context.work as f64 + BASE_WORK);
    let mut strata = Strata::new(&cover.pool.positives.ones, &cover.pool.negatives.ones);
    let (mut rows, mut passes) = (*FREED_ROWS.start(), 0.0);
    while passes < context.effort * PASSES
        && (context.work as f64) < limit
        && !context.should_stop(cover)
    {
        let Some((weak, kept, suspect_rows)) = split(cover, rows, context) else { return };
        if sketch() < BEST_SHARE * Prices::total(vars, cover.terms()) {
            return;
        }
        let mut trial = Cover::of(cover.pool, kept);
        let freed = trial.open() ^ cover.open();
        strata.keep_open(&freed);
        let freed = Vec::from_iter(freed.ones().map(|row| row as u32));

        for term in recover(cover, &strata, weak, &freed, context) {
            trial.add(term.clone(), &trial.newly_covered(&term));
        }
        trial.drop_redundant();

        if Prices::total(vars, trial.terms()) < Prices::total(vars, cover.terms()) - 0.01 {
            (*cover, passes) = (trial, 0.0);
        } else if rows < (8 * (suspect_rows + 4)).min(*FREED_ROWS.end()) {
            rows *= 2;
        } else {
            (rows, passes) = (*FREED_ROWS.start(), passes + 1.0);
        }
    }
}

/// The weakest terms, which alone cover about `rows` rows, the others, and the rows
/// that only suspect terms cover. `None` if there is nothing to polish.
fn split(cover: &Cover, rows: u64, context: &mut Context) -> Option<(Vec<Term>, Vec<Term>, u64)> {
    let prices = cover.prices();
    let unique = Vec::from_iter(cover.coverage().terms.into_iter().map(|[_, unique]| unique));
    let literals: usize = cover.terms().iter().map(Term::width).sum();
    context.work += (4 * literals * cover.pool.positives.unit.columns().lines()) as u64;
    let mut ranked: Vec<_> = std::iter::zip(cover.terms(), unique)
        .map(|(term, unique)| {
            let (width, price) = (term.width(), prices.of(term.width()));
            // With u rows of its own, a term sheds a needed variable by luck with chance about e^−u.
            let may_be_too_short =
                (unique as f32) < price && prices.cheapest_width(width, width + 2) > width;
            let strength = if may_be_too_short { 0.0 } else { unique as f32 / price };
            (strength, strength * context.rng.random_range(1.0..2.0), unique, term)
        })
        .collect();

    let suspects = ranked.iter().filter(|entry| entry.0 < SUSPECT).count();
    // A long tail of rare terms in many rows is how such data is, and each would cost a pass.
    if 8 * suspects > ranked.len() && suspects * cover.pool.negatives.len() > LONG_TAIL {
        return None;
    }
    // Nor can a few changes mend a long formula that is mostly luck.
    if suspects > MOST_SUSPECTS && 2 * suspects > ranked.len() {
        return None;
    }
    let suspect_rows =
        ranked.iter().filter(|entry| entry.0 < SUSPECT).map(|entry| entry.2).sum1()?;
    ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut freed = 0;
    let weak = ranked.iter().take_while(|&&(_, _, unique, _)| {
        freed += unique;
        freed <= rows
    });
    let (weak, kept) = ranked.split_at(weak.count());
    let terms =
        |part: &[(f32, f32, u64, &Term)]| Vec::from_iter(part.iter().map(|entry| entry.3.clone()));
    Some((terms(weak), terms(kept), suspect_rows))
}

/// Terms that cover the `freed` rows at no more than the price of `weak`.
fn recover(
    cover: &Cover,
    strata: &Strata,
    weak: Vec<Term>,
    freed: &[u32],
    context: &mut Context,
) -> Vec<Term> {
    let (pool, prices) = (cover.pool, cover.prices());
    // Terms that overlap free more rows together than they did alone.
    if freed.is_empty() || freed.len() as u64 > 2 * FREED_ROWS.end() {
        return weak;
    }
    let rows = pool.positives.rows().select(freed);
    let field = Field::new(pool, strata, 0.0, &mut context.rng);
    let walks = (2 * freed.len()).min(Counts::batch(pool.vars()));
    let ends =
        walk::run(&field, cover, walks, walk::Gait::THOROUGH, &mut Visited::default(), context)
            .ends;
    let mut new: Vec<Term> = ends.into_par_iter().filter_map(|set| pool.shrink(set).ok()).collect();
    new.extend(swaps::neighbours(pool, &field.positives, &weak, context));
    let mut shared = Vec::from_iter(weak.iter().map(|term| groups::closure(&rows, term)));
    if freed.len() <= ROWS_FROM_BELOW {
        let (groups, work) = groups::shared_variables(pool, &rows);
        shared.extend(groups);
        context.work += work;
    }

    shared.sort_unstable();
    shared.dedup();
    let found: Vec<_> =
        shared.par_iter().map(|within| cheapest::term_within(pool, within, &prices)).collect();
    context.work += field.building_cost() + found.iter().map(|(_, work)| work).sum::<u64>();
    new.extend(found.into_iter().filter_map(|(term, _)| term));
    new.sort_unstable();
    new.dedup();

    let incumbent = weak.len();
    let candidates = [weak, new].concat();
    let columns = rows.to_columns(pool.backend);
    let offers = Vec::from_iter(
        candidates.iter().map(|term| (prices.of(term.width()), term.cover(&columns))),
    );
    context.work += (offers.len() * incumbent * 200) as u64;
    let chosen = set_cover::improve(&offers, Vec::from_iter(0..incumbent), &mut context.rng);
    chosen.into_iter().map(|index| candidates[index].clone()).collect()
}
