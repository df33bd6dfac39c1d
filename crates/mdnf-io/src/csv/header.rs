//! Whether a first row holds names or data.

use itertools::{Itertools, MinMaxResult};

use super::head::Row;
use super::{CsvOptions, Variables, cell};
use crate::text::clean_name;

/// So many cells that count up from 0 or 1 are names, whatever is below them.
const LONG_COUNT: usize = 8;

/// What one cell of the first row suggests, given the cells below it.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// A word above numbers or flags.
    Name,
    /// Unlike anything in a column of few values.
    Stranger,
    /// A number outside the range of those below it.
    Outlier,
    /// Like the cells below it.
    Data,
}

/// Whether `top` holds names, or `None` if its cells disagree.
pub(super) fn is_header(top: &Row, below: &[Row], options: &CsvOptions) -> Option<bool> {
    let free_form: Vec<usize> = (options.ignore.iter().chain(&options.count))
        .filter_map(|column| column.parse().ok())
        .collect();
    let judged = (top.cells.iter().enumerate())
        .filter(|(column, cell)| !cell.is_empty() && !free_form.contains(&(column + 1)));
    let (columns, cells): (Vec<usize>, Vec<&[u8]>) =
        judged.map(|(at, cell)| (at, &cell[..])).unzip();
    let under = |place: usize| {
        let column = columns[place];
        let cells = below.iter().filter_map(move |row| row.cells.get(column));
        cells.map(Vec::as_slice).filter(|cell| !cell::is_missing(cell))
    };
    if holds_wanted_names(&cells, options) {
        return Some(true);
    }
    let counts_up = |from: u64| {
        cells.iter().zip(from..).take_while(|(cell, n)| **cell == n.to_string().as_bytes()).count()
    };
    let counted = counts_up(0).max(counts_up(1));
    let is_count = |cell| cell::count(cell).is_some_and(|count| count > 1);
    // pandas numbers its columns from 0, after an empty cell if it numbers the rows too.
    let are_bits = |place| under(place).all(|text| cell::bit(text).is_some());
    let is_from_pandas = counts_up(0) == cells.len()
        && match top.cells[0].is_empty() {
            true => {
                !below.is_empty()
                    && below.iter().all(|row| !row.cells[0].is_empty())
                    && counted >= 2
            }
            false => counted >= 3 && !(are_bits(0) && are_bits(1)),
        };
    if counted >= LONG_COUNT || is_from_pandas || counted >= 3 && !under(2).any(is_count) {
        return Some(true);
    }
    let signs = Vec::from_iter((0..cells.len()).map(|place| sign(cells[place], under(place))));
    let [names, strangers, outliers, data] =
        [Sign::Name, Sign::Stranger, Sign::Outlier, Sign::Data]
            .map(|wanted| signs.iter().filter(|&&sign| sign == Some(wanted)).count());
    if names > 0 {
        (names + strangers > data).then_some(true)
    } else if strangers + outliers + data > 0 {
        Some(strangers > data + outliers)
    } else {
        let values = cells.iter().filter_map(|text| cell::value(text)).count();
        // A lone row that is given to a model is there to be predicted.
        let is_lone_example =
            below.is_empty() && values > 0 && options.variables != Variables::Rest;
        Some(2 * values < cells.len() && !is_lone_example)
    }
}

/// Whether the row names the target, or most of a model's columns.
fn holds_wanted_names(cells: &[&[u8]], options: &CsvOptions) -> bool {
    let words = || cells.iter().filter(|text| cell::value(text).is_none()).map(clean_name);
    let has_target = options.target_in_header().is_some_and(|name| words().contains(name));
    has_target
        || matches!(&options.variables, Variables::Named(names) if {
            let present = cells.iter().map(clean_name).counts();
            2 * names.iter().filter(|&name| present.contains_key(name)).count() > names.len()
                && words().next().is_some()
        })
}

fn sign<'a>(top: &[u8], below: impl Iterator<Item = &'a [u8]> + Clone) -> Option<Sign> {
    let rows = below.clone().count();
    if rows == 0 {
        return None;
    }
    if cell::is_missing(top) || below.clone().any(|cell| cell.eq_ignore_ascii_case(top)) {
        return Some(Sign::Data);
    }
    let Some(values) = below.clone().map(cell::value).collect::<Option<Vec<_>>>() else {
        return (2 * below.unique().count() <= rows).then_some(Sign::Stranger);
    };
    let Some(value) = cell::value(top) else { return Some(Sign::Name) };
    let is_bit = |value: &f64| [0.0, 1.0].contains(value);
    Some(match values.iter().minmax() {
        _ if is_bit(&value) => Sign::Data,
        MinMaxResult::MinMax(low, high) if (low..=high).contains(&&value) => Sign::Data,
        _ if values.iter().all(is_bit) => Sign::Stranger,
        _ => Sign::Outlier,
    })
}
