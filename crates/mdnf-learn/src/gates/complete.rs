//! Makes a circuit fit every row, by a clause for each false alarm and then a term for each miss.

use std::iter::zip;

use mdnf_core::{BitColumn, Cut, Literal, Var};
use mdnf_tree::{Builder, Input};

use super::Circuit;
use super::pool::Pool;
use crate::Progress;
use crate::search::{Context, Language};

/// Rows that no allowed literal tells from one of the other label stay wrong.
pub(super) fn complete(
    circuit: &Circuit,
    pool: &Pool,
    language: &Language,
    context: &mut Context,
) -> Circuit {
    let (rows, mut cuts) = (pool.columns.rows(), circuit.cuts.clone());
    let mut columns = Vec::from_iter(
        Var::all(pool.columns.vars())
            .map(|var| BitColumn::from_words(pool.columns.column(var), rows)),
    );
    let present = BitColumn::from_iter(pool.weights.iter().map(|&weight| weight > 0.0));
    let labelled = [&present & &!&pool.labels, &present & &pool.labels];
    let mut output = circuit.tree.evaluate_with(&pool.columns, pool.backend);
    let mut patches = [Vec::new(), Vec::new()];
    for label in [false, true] {
        let (own, others) = (&labelled[usize::from(label)], &labelled[usize::from(!label)]);
        for row in own.ones() {
            if output.get(row) == label || context.stopped {
                continue;
            }
            context.report(&Progress {
                terms: circuit.tree.gates().len() + patches[1].len(),
                explained: row,
                positives: rows,
            });
            // The rows that are like this one so far, and the literals that all have `label` on them.
            let (mut alike, mut literals) = (present.clone(), Vec::new());
            loop {
                let left = &alike & others;
                let Some(other) = left.ones().next() else { break };
                let parts = |&var: &usize| {
                    columns[var].get(row) != columns[var].get(other)
                        && (language.signed || columns[var].get(row) == label)
                };
                let kept = |&var: &usize| {
                    let flip = u64::from(!columns[var].get(row)).wrapping_neg();
                    zip(left.words(), columns[var].words())
                        .map(|(left, word)| (left & (word ^ flip)).count_ones())
                        .sum::<u32>()
                };
                let var = match (0..columns.len()).filter(parts).min_by_key(kept) {
                    Some(var) => var,
                    None => {
                        let Some(cut) = cut_between(pool, language, [row, other], label) else {
                            break;
                        };
                        columns.push(pool.column_of(cut, language));
                        cuts.push(cut);
                        columns.len() - 1
                    }
                };
                let value = columns[var].get(row);
                alike = if value { &alike & &columns[var] } else { &alike & &!&columns[var] };
                literals
                    .push(Input::Literal(Literal { var: Var::new(var), negated: value != label }));
            }
            if (&alike & others).count_ones() == 0 {
                output = if label { &output | &alike } else { &output & &!&alike };
                patches[usize::from(label)].push(literals);
            }
        }
    }
    let [clauses, terms] = patches;
    let mut builder = Builder::new(columns.len());
    let top = builder.include(&circuit.tree);
    let clauses = Vec::from_iter(clauses.into_iter().map(|literals| builder.or(literals)));
    let terms = Vec::from_iter(terms.into_iter().map(|literals| builder.and(literals)));
    let top = builder.and(clauses.into_iter().chain([top]));
    let top = builder.or(terms.into_iter().chain([top]));
    Circuit { tree: builder.finish(top).expect("each variable has a column"), cuts }
}

/// A threshold that parts two rows, of which the first has `label`.
fn cut_between(pool: &Pool, language: &Language, rows: [usize; 2], label: bool) -> Option<Cut> {
    language.attributes.iter().find_map(|attribute| {
        let numbers = attribute.numbers?;
        let [own, other] = rows.map(|row| numbers.get(pool.origin[row] as usize));
        let is_allowed =
            own.partial_cmp(&other)?.is_ne() && (language.signed || (own > other) == label);
        let threshold =
            is_allowed.then(|| attribute.scale.between(own.min(other), own.max(other)))?;
        (own.min(other) < threshold && threshold <= own.max(other))
            .then_some(Cut { like: Var::new(attribute.vars.start), threshold })
    })
}
