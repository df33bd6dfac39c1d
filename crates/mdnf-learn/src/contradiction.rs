//! Two rows that no formula fits, or no monotone one.

use mdnf_core::{Attribute, Backend, BitColumn, Literal, Rows, Sample, SignedDnf, Var};
use rustc_hash::FxHashMap;

use crate::Ending;
use crate::part::example_rows;
use crate::search::input_keys;

/// With more errors than this the labels are noisy, and one pair of rows says little.
const MOST_ERRORS: usize = 64;

/// A positive row and a negative row that has all its ones, of which one is among the `misfit` rows.
pub(crate) fn find_contradiction(
    sample: &Sample,
    attributes: &[Attribute],
    misfit: &BitColumn,
    exact: bool,
) -> Option<Ending> {
    let (examples, inputs) = (example_rows(sample), sample.inputs());
    let misfit =
        Some(misfit & &examples).filter(|rows| exact || rows.count_ones() <= MOST_ERRORS)?;
    misfit.ones().find_map(|row| {
        let label = sample.labels().get(row);
        let shared = Var::all(sample.vars()).filter(|&var| inputs.get(row, var) == label);
        let shared = shared.map(|var| Literal { var, negated: !label }.code()).collect();
        let alike = SignedDnf::new(sample.vars(), vec![shared]).ok()?.evaluate_all(inputs);
        let unlike = if label { !sample.labels() } else { sample.labels().clone() };
        let pair = |other| if label { (row, other) } else { (other, row) };
        let is_ordered = |&(positive, negative): &(usize, usize)| {
            let mut columns = attributes.iter().filter_map(|attribute| attribute.numbers);
            !columns.any(|numbers| numbers.get(positive) > numbers.get(negative))
        };
        let (positive_row, negative_row) =
            (&(&alike & &unlike) & &examples).ones().map(pair).find(is_ordered)?;
        Some(Ending::Contradiction { positive_row, negative_row })
    })
}

/// Two rows with one input and both labels.
pub(crate) fn find_conflict(
    sample: &Sample,
    attributes: &[Attribute],
    backend: Backend,
) -> Option<Ending> {
    let examples = example_rows(sample);
    let rows = Vec::from_iter(examples.ones().map(|row| row as u32));
    let keys =
        input_keys(&Rows::from_marked(sample.inputs(), &examples, backend), &rows, attributes);
    let (mut first, labels) = (FxHashMap::default(), sample.labels());
    examples.ones().zip(keys).find_map(|(row, key)| {
        let other = *first.entry(key).or_insert(row);
        let (positive_row, negative_row) =
            if labels.get(row) { (row, other) } else { (other, row) };
        (labels.get(row) != labels.get(other))
            .then_some(Ending::Conflict { positive_row, negative_row })
    })
}
