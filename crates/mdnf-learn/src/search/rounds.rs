//! Rounds of walks. They use few rows while they succeed, and all there are when they do not.

use mdnf_core::Term;
use rayon::iter::Either;
use rayon::prelude::*;

use super::field::Field;
use super::guard::Guard;
use super::pace::{Pace, Tally};
use super::patience::Patience;
use super::visited::Visited;
use super::walk::Walks;
use super::{Context, Depth, finish, greedy, kin, noise, swaps, walk};
use crate::covering::{Cover, Offers, Strata};

/// Once this share of the open rows is covered, visited sets may lead somewhere new.
const STALE_SHARE: f32 = 0.1;

/// Noise is looked for at this many terms, and again whenever they double.
const FIRST_EXAMINED: usize = 32;
/// Walks have nowhere left to go once it takes more than this many to reach a new set.
const WALKS_PER_NEW_SET: usize = 16;
/// A few rows more either help soon or not at all.
const RETRY_EFFORT: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    /// More rows would be cheaper than more walks.
    WantsRows { factor: usize },
    /// Every row is covered, or walks find no more terms.
    Done,
    /// The terms found are fragments of terms with noisy labels.
    Noisy,
}

pub(super) fn run(
    cover: &mut Cover,
    can_grow: bool,
    guard: &mut Guard,
    context: &mut Context,
) -> Outcome {
    let pool = cover.pool;
    let mut strata = Strata::new(&pool.positives.ones, &pool.negatives.ones);
    let mut visited = Visited::default();
    let mut open_when_cleared = usize::MAX;
    let mut examined_at = FIRST_EXAMINED / 2;
    let mut has_probed = context.depth == Depth::Exhaustive || !noise::can_tell(pool);
    let mut pace = Pace::new(pool.vars());
    let effort = if context.is_retry { RETRY_EFFORT * context.effort } else { context.effort };
    let mut patience = Patience::new(effort, context.depth, context.work);
    while let open @ 1.. = cover.open().count_ones()
        && !patience.is_spent(open, context.work)
        && !context.should_stop(cover)
    {
        if (open as f32) < (1.0 - STALE_SHARE) * open_when_cleared as f32 {
            visited.clear();
            open_when_cleared = open;
        }
        visited.trim(pool.vars());
        strata.keep_open(cover.open());
        let field = Field::new(pool, &strata, pace.thinning, &mut context.rng);
        context.work += field.building_cost();
        let Walks { ends, lost, new_sets } =
            walk::run(&field, cover, pace.walks, pace.gait, &mut visited, context);
        let finished = ends.len() + lost;
        let terms_before = cover.terms().len();

        let offers = Offers::new(cover, &strata, guard.is_lenient(), pace.margin);
        let mut worthwhile =
            offers.appraise(cover, into_terms(cover, &offers, &field, ends, context));
        let successes = worthwhile.iter().map(|offer| offer.repeats).sum();
        let marginal = Vec::from_iter(
            worthwhile.iter().filter(|offer| offer.is_marginal).map(|offer| offer.term.clone()),
        );
        worthwhile.extend(
            offers.appraise(cover, swaps::neighbours(pool, &field.positives, &marginal, context)),
        );
        let on_credit = offers.accept(cover, worthwhile);
        context.work += offers.work();
        guard.review(cover, on_credit);

        if cover.terms().len() >= 2 * examined_at && context.depth != Depth::Exhaustive {
            examined_at = cover.terms().len();

            if guard.sees_false_alarms(cover.terms()) && noise::has_fragments(pool, cover.terms()) {
                return Outcome::Noisy;
            }
        }

        let covered = open.saturating_sub(cover.open().count_ones());
        // Under heavy noise, walks find too few terms to examine.
        if covered == 0
            && open > finish::FEW_ROWS
            && !std::mem::replace(&mut has_probed, true)
            && noise::specimens_are_fragments(
                pool,
                greedy::specimens(cover, noise::EXAMINED, context),
            )
        {
            return Outcome::Noisy;
        }
        let tally = Tally { finished, successes, open, covered };
        if let Some(factor) = pace.growth_wanted(&tally).filter(|_| can_grow) {
            return Outcome::WantsRows { factor };
        }
        let found = cover.terms().len().saturating_sub(terms_before);
        patience.note(pace.walks, if covered > 0 { found.max(1) } else { 0 }, context.work);
        // The rare terms of a regular formula are better found by their siblings.
        if patience.is_slow() && kin::is_regular(cover) {
            break;
        }

        if covered == 0
            && pace.is_widest(field.is_cached())
            && WALKS_PER_NEW_SET * new_sets < pace.walks
        {
            break;
        }
        pace.adapt(&tally, field.is_cached());
    }
    Outcome::Done
}

/// Turns the ends of walks into terms that the pool admits, with no idle variable.
fn into_terms(
    cover: &Cover,
    offers: &Offers,
    field: &Field,
    ends: Vec<Term>,
    context: &mut Context,
) -> Vec<Term> {
    let pool = cover.pool;
    // The field holds only some of the negative rows, so a set may need more variables yet.
    let (mut terms, mut unfinished): (Vec<_>, Vec<_>) = (ends.into_par_iter())
        .filter_map(|set| match pool.shrink(set) {
            Ok(term) => Some(Either::Left(term)),
            Err(set) => offers.is_worthwhile(cover, &set).then_some(Either::Right(set)),
        })
        .partition_map(|either| either);
    greedy::complete(pool, &field.positives, &mut unfinished, |_, _| true, context);
    terms.par_extend(unfinished.into_par_iter().filter_map(|set| pool.shrink(set).ok()));
    terms
}
