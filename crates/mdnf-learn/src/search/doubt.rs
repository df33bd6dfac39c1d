//! Which rules may be wrong.

use std::iter::zip;

use mdnf_core::{Literal, Var};

use super::condition::{Condition, Conjunction};
use super::config::CONFIG;
use super::cover::{Cover, EXACT_LOSS, Rule};
use super::objective::TOP;
use super::refine::rivals;

/// Odds of 20 to 1, in nats.
const PLAIN: f64 = 3.0;
/// A rule that saves this many times its price has so many rows that it has no near rival.
const SURE: f64 = 6.0;
/// A level that one wrong label in a hundred does not refute.
const NEARLY_PURE: usize = TOP - 4;

/// The logarithm of the number of terms of `width` that could have been tried.
pub(crate) fn log_alternatives(cover: &Cover, width: usize, may_negate: bool) -> f64 {
    let literals = (cover.pool.language.vars() + cover.pool.language.screened_out) as f64
        * if may_negate { 2.0 } else { 1.0 };
    (0..width).map(|taken| (literals / (taken + 1) as f64).max(1.0).ln()).sum()
}

/// Whether each rule is weak: the best of all the terms that could have been tried might do as well by
/// luck, or a term that differs in one condition explains the labels nearly as well.
pub(crate) fn weak_rules(cover: &mut Cover) -> Vec<bool> {
    // The second code would count the same rows again.
    (cover.objective.exact, cover.objective.counts_errors) = (false, false);
    cover.fit();
    let rules = 0..cover.rules.len();
    let is_weak = |index: usize| {
        let Rule { term, level, gain, price, .. } = &cover.rules[index];
        let may_negate = term.literals().iter().any(|at| at.literal.negated);
        // A threshold that has moved could have gone to any gap between two rows.
        let moved = term.literals().iter().filter(|at| at.moved().is_some()).count() as f64;
        let gaps = (cover.pool.len() as f64 / CONFIG.distinct_thresholds).max(1.0);
        let luck = log_alternatives(cover, term.width(), may_negate) + moved * gaps.ln() + PLAIN;
        let is_needed = |&condition: &Condition| {
            cover.refutes(&term.without(condition), (*level).min(NEARLY_PURE))
        };
        if (SURE * price.max(luck)..EXACT_LOSS / 2.0).contains(gain)
            && term.literals().iter().all(is_needed)
        {
            return false;
        }
        let rule = cover.remove(index);
        let own = saving(cover, &rule.term);
        let is_weak = own < luck || has_rival(cover, &rule, own);
        cover.add(rule);
        let last = cover.rules.len() - 1;
        cover.rules.swap(index, last);
        is_weak
    };
    rules.map(is_weak).collect()
}

fn saving(cover: &Cover, term: &Conjunction) -> f64 {
    let rule = cover.appraise(term.clone());
    rule.gain + rule.price
}

fn has_rival(cover: &Cover, rule: &Rule, own: f64) -> bool {
    let (term, vars) = (&rule.term, cover.pool.language.vars() as f64);
    // Of all the conditions that could have been added, one keeps a few negative rows out by luck.
    // And one negative row may be a wrong label.
    let rows: u32 = cover.tally(&cover.pool.cover(term)).iter().map(|&(_, rows)| rows).sum();
    let luck = vars.max(f64::from(rows)).ln() + PLAIN;
    let is_idle = |&condition: &Condition| {
        term.width() > 1 && saving(cover, &term.without(condition)) > own - luck
    };
    let is_rival = |(rival, literal): (Conjunction, Literal)| {
        let is_flag = |var: Var| cover.pool.language.attribute(var).is_none();
        // More rows cannot tell a flag from one that it always comes with.
        let implies = |&condition: &Condition| {
            let rows = |condition| cover.pool.cover(&Conjunction::from_iter([condition]));
            zip(rows(condition), rows(literal.into()))
                .all(|(condition, literal)| condition & !literal == 0)
        };
        is_flag(literal.var)
            && !literal.negated
            && saving(cover, &rival) > own - PLAIN
            && !term.literals().iter().any(implies)
    };
    term.literals().iter().any(is_idle) || rivals(cover, rule).into_iter().any(is_rival)
}
