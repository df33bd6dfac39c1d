//! Likely slips in a table, which is read as it stands.

use mdnf_table::Categories;
use rustc_hash::FxHashMap;

use super::cell;
use super::cells::Cells;

/// Whether the last of `cells`, and no other, is a word such as "Total".
pub(super) fn ends_in_total(cells: &Cells) -> bool {
    let is_total =
        |text: &[u8]| cell::spells(text.trim_ascii(), &["total", "totals", "grand total", "sum"]);
    let mut upwards = cells.iter().rev().map(|text| text.bytes);
    upwards.next().is_some_and(is_total) && !upwards.any(is_total)
}

/// The first rows of two values that differ only in case or in a final full stop.
pub(super) fn lookalikes(words: &Categories) -> Option<[usize; 2]> {
    let mut seen = FxHashMap::default();
    // In codes of one letter, case is likely to mean something.
    let mut values = words.values().zip(0..).filter(|(text, _)| text.len() > 1);
    let codes = values.find_map(|(text, code)| {
        Some([seen.insert(text.trim_end_matches('.').to_lowercase(), code)?, code])
    })?;
    let [first, second] = codes.map(|code| words.codes().iter().position(|&other| other == code));
    Some([first?, second?])
}
