//! Sets and their places in colexicographic order, which is that of every table.

use std::iter::zip;

use mdnf_core::Var;

use crate::set_counts::choose;

/// The place of an increasing sequence among the sets of its size.
pub(crate) fn rank(set: impl Iterator<Item = Var>) -> usize {
    zip(set, 1..).map(|(var, size)| choose(var.index(), size)).sum()
}

/// The set of `size` out of `vars` variables that has this place.
pub(crate) fn set_at(mut rank: usize, size: usize, vars: usize) -> Vec<Var> {
    let (mut set, mut high) = (vec![Var::default(); size], vars);
    for (place, var) in set.iter_mut().enumerate().rev() {
        let mut low = place;
        while low + 1 < high {
            let middle = low.midpoint(high);
            *if choose(middle, place + 1) <= rank { &mut low } else { &mut high } = middle;
        }
        (*var, rank, high) = (Var::new(low), rank - choose(low, place + 1), low);
    }
    set
}

/// Steps to the next set of the same size.
#[inline]
pub(crate) fn advance(set: &mut [Var]) {
    for place in 0..set.len() {
        let raised = Var::new(set[place].index() + 1);
        if set.get(place + 1) != Some(&raised) {
            set[place] = raised;
            return;
        }
        set[place] = Var::new(place);
    }
}
