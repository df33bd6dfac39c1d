//! Algorithm A′: the hypercliques that could be terms.

use itertools::Itertools;
use mdnf_core::{Term, Var};
use mdnf_hyper::Hypergraph;
use rayon::prelude::*;

use super::error::within;
use super::parameters::choose_up_to;
use super::{Error, Examples, Neighbourhoods};

/// The most candidates that are held: a few hundred MB.
pub(super) const CANDIDATE_LIMIT: f64 = 4e6;
/// The work of listing, sorting and absorbing one set, in the units of [`Examples::WORK_LIMIT`].
const WORK_PER_SET: f64 = 2048.0;

/// Algorithm A′, step 2: the hypercliques of `good` that have at most `max_width` variables and
/// consist of a good set S and part of its N_S, sorted. Step 1 is
/// [`algorithm_a_double_prime`](super::algorithm_a_double_prime).
///
/// Every term of at least s variables is among them, though not every hyperclique is.
///
/// # Errors
/// If there are too many sets to try, or too many hypercliques to hold.
pub fn algorithm_a_prime(
    good: &Hypergraph,
    neighbourhoods: &Neighbourhoods,
    max_width: usize,
) -> Result<Vec<Term>, Error> {
    let sets = sets_to_try(neighbourhoods, max_width);
    within(Examples::WORK_LIMIT / WORK_PER_SET, sets, "subsets tried as terms")?;
    let mut found = Vec::new();
    for (set, neighbours) in neighbourhoods {
        let mut pending = vec![(set.clone(), neighbours.vars())];
        while let Some((clique, choices)) = pending.pop() {
            // A set that is no hyperclique is in none, so the search need not go on from it.
            for (place, &var) in choices.iter().enumerate() {
                if clique.width() < max_width && extends(good, &clique, var, set.width()) {
                    pending.push((clique.with(var), &choices[place + 1..]));
                }
            }
            if is_first_source(set, &clique, neighbourhoods) {
                found.push(clique);
            }
            if found.len() as f64 > CANDIDATE_LIMIT {
                let what = "subsets tried as terms";
                return Err(Error::TooLarge { what, needed: sets, limit: CANDIDATE_LIMIT });
            }
        }
    }
    found.par_sort_unstable();
    Ok(found)
}

/// Whether no good set before `set` leads to `clique` too, so that each is listed once.
fn is_first_source(set: &Term, clique: &Term, neighbourhoods: &Neighbourhoods) -> bool {
    // Most often `set` is the first of all, and nothing need be looked up.
    if clique.vars().starts_with(set.vars()) {
        return true;
    }
    let subsets = clique.vars().iter().copied().combinations(set.width()).map(Term::from_iter);
    !subsets.take_while(|other| other != set).any(|other| {
        neighbourhoods.get(&other).is_some_and(|neighbours| {
            clique.vars().iter().all(|&var| other.contains(var) || neighbours.contains(var))
        })
    })
}

/// The most work that [`algorithm_a_prime`] can do.
pub(super) fn work(neighbourhoods: &Neighbourhoods, max_width: usize) -> f64 {
    WORK_PER_SET * sets_to_try(neighbourhoods, max_width)
}

fn sets_to_try(neighbourhoods: &Neighbourhoods, max_width: usize) -> f64 {
    let sets = |(set, neighbours): (&Term, &Term)| {
        choose_up_to(neighbours.width(), max_width.saturating_sub(set.width()))
    };
    neighbourhoods.iter().map(sets).sum()
}

/// Whether `clique` is still a hyperclique with `var`.
fn extends(good: &Hypergraph, clique: &Term, var: Var, set_size: usize) -> bool {
    if set_size == 1 {
        return good.contains(&[var]);
    }
    let mut faces = clique.vars().iter().copied().combinations(set_size - 1);
    faces.all(|face| good.contains(Term::from_iter(face).with(var).vars()))
}
