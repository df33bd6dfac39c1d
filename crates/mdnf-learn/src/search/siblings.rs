//! Proposes terms that differ from known ones in a single condition.
//!
//! The cut sets of a fault tree come in such families. Many terms can cover a rare row, and the one
//! with the most siblings is the cheapest, and most often true.

use std::cmp::Reverse;
use std::iter::zip;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::condition::{Condition, Conjunction, key_of};
use super::config::CONFIG;
use super::cover::{Cover, Rule};

/// For each of `rows`, the best rule that covers it among the siblings of the cover's terms.
pub(crate) fn propose(cover: &Cover, rows: &[usize], level: usize) -> Vec<Rule> {
    let pool = cover.pool;
    // Only conditions in use can be lent, so the work does not grow with the idle columns.
    let used = cover.rules.iter().flat_map(|rule| rule.term.literals()).copied();
    let used = used.sorted_unstable().dedup().collect_vec();
    let words = used.len().div_ceil(64).max(1);
    let mut terms = vec![0_u64; cover.rules.len() * words];
    for (rule, bits) in zip(&cover.rules, terms.chunks_mut(words)) {
        let places = rule
            .term
            .literals()
            .iter()
            .map(|condition| used.partition_point(|other| other < condition));
        places.for_each(|place| bits[place / 64] |= 1 << (place % 64));
    }
    pool.charge(300 * cover.rules.len());
    let best = |&row: &usize| {
        let mut holding = vec![0_u64; words];
        for (place, &condition) in used.iter().enumerate() {
            holding[place / 64] |= u64::from(pool.holds(row, condition)) << (place % 64);
        }
        let lendable = mdnf_core::ones(&holding).map(|place| used[place]).collect_vec();
        let mut families = FxHashMap::<u64, (usize, Conjunction)>::default();
        for (rule, bits) in zip(&cover.rules, terms.chunks(words)) {
            if zip(bits, &holding)
                .map(|(bits, holding)| (bits & !holding).count_ones())
                .sum::<u32>()
                == 1
            {
                let rest = Conjunction::from_iter(
                    rule.term.literals().iter().copied().filter(|&at| pool.holds(row, at)),
                );
                families.entry(key_of(rest.literals())).or_insert((0, rest)).0 += 1;
            }
        }
        let mut votes = FxHashMap::<u64, (usize, &Conjunction, Condition)>::default();
        for (key, (members, rest)) in &families {
            for &condition in lendable.iter().filter(|&&condition| !rest.contains(condition)) {
                votes.entry(key ^ condition.key()).or_insert((0, rest, condition)).0 += members;
            }
        }
        pool.charge(4 * terms.len() + 10 * used.len() + 40 * families.len() * lendable.len());
        let ranked = votes
            .into_iter()
            .k_smallest_by_key(CONFIG.siblings_tried, |&(key, (votes, ..))| (Reverse(votes), key));
        let terms = ranked.map(|(_, (_, rest, condition))| rest.with(condition));
        let mut rules =
            terms.filter(|term| !cover.refutes(term, level)).map(|term| cover.appraise(term));
        rules.find(|rule| rule.gain > 0.0 && rule.level > cover.cell(row).level())
    };
    rows.par_iter().filter_map(best).collect()
}
