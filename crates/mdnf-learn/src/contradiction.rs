//! Two rows that no monotone formula fits.

use mdnf_core::{Attribute, BitColumn, Literal, Sample, SignedDnf, Var};

use crate::Ending;
use crate::part::example_rows;

/// With more errors than this the labels are noisy, and one pair of rows says little.
const MOST_ERRORS: usize = 64;

/// A positive row and a negative row that has all its ones, of which one is among the `misfit` rows.
pub(crate) fn find_contradiction(
    sample: &Sample,
    attributes: &[Attribute],
    misfit: &BitColumn,
) -> Option<Ending> {
    let (examples, inputs) = (example_rows(sample), sample.inputs());
    let misfit = Some(misfit & &examples).filter(|rows| rows.count_ones() <= MOST_ERRORS)?;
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
