use itertools::Itertools;

use crate::Column;

/// In fewer rows, values differ by chance.
const FEWEST_ROWS: usize = 5;

/// Whether a column only tells the rows apart: a different word in each row, the row's number, or
/// different whole numbers under a name such as `id`.
pub(crate) fn names_the_rows(name: &str, column: &Column) -> bool {
    match column {
        Column::Categories(words) => {
            let codes = words.codes();
            // One cell may be missing.
            (FEWEST_ROWS..=words.values().len() + 1).contains(&codes.len())
                && are_distinct(codes.iter().copied().map_into())
        }
        Column::Numbers(numbers) if numbers.len() >= FEWEST_ROWS => {
            let counts_from =
                |first: u32| numbers.iter().zip(first..).all(|(&n, row)| n == row.into());
            let are_keys = || {
                numbers.iter().all(|number| number.fract() == 0.0)
                    && are_distinct(numbers.iter().map(|number| number.to_bits()))
            };
            counts_from(0) || counts_from(1) || (is_key_name(name) && are_keys())
        }
        _ => false,
    }
}

/// Keys mostly come sorted.
fn are_distinct(keys: impl Iterator<Item = u64> + Clone) -> bool {
    keys.clone().is_sorted_by(|a, b| a < b) || keys.sorted_unstable().is_sorted_by(|a, b| a < b)
}

fn is_key_name(name: &str) -> bool {
    let last_word = name.rsplit(['_', ' ', '.', '-']).next().unwrap_or(name);
    let stem = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    last_word.eq_ignore_ascii_case("id")
        || stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
}
