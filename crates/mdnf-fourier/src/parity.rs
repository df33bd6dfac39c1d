use std::iter::zip;

use fearless_simd::dispatch;
use mdnf_core::{Backend, BitColumn, Sample, Var, ones};

/// Words whose parities are worked out together, within the first-level cache.
const BLOCK: usize = 256;

/// The examples in the marked rows that have an odd number of ones in `set`.
///
/// It costs one pass for each variable, where set counts would cost one for each subset.
pub(crate) fn odd_examples(
    sample: &Sample,
    marked: &BitColumn,
    set: &[Var],
    backend: Backend,
) -> u64 {
    let (mut total, mut block) = (0, [0; BLOCK]);
    dispatch!(backend.level(), _ => {
        for (start, marks) in zip((0..).step_by(BLOCK), marked.words().chunks(BLOCK)) {
            let odd = &mut block[..marks.len()];
            odd.fill(0);
            for &var in set {
                let column = &sample.inputs().column(var)[start..];
                for ((odd, word), mark) in zip(&mut *odd, column).zip(marks) {
                    *odd ^= word & mark;
                }
            }
            match sample.counts() {
                Some(counts) => ones(odd).for_each(|row| total += counts[64 * start + row]),
                None => for word in odd {
                    total += u64::from(word.count_ones());
                },
            }
        }
    });
    total
}
