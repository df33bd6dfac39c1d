//! A table of two columns: events, and their probabilities.

use std::io::Read;

use indexmap::IndexMap;
use itertools::Itertools;

use crate::error::excerpt;
use crate::text::{clean_name, read_all};
use crate::{Error, ErrorKind};

/// Reads rows of a name and a probability, with or without a header.
///
/// # Errors
/// If a row has other cells, or a name comes twice.
pub fn read_probabilities(source: impl Read + Send) -> Result<Vec<(String, f64)>, Error> {
    let text = read_all(source)?;
    // The last row is no title or header, and names are less likely to hold the earlier of these.
    let mut rows = text.rsplit(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
    let last = rows
        .find(|row| {
            row.last().is_some_and(u8::is_ascii_digit) && !row.starts_with(b"#")
                || row.ends_with(b"%")
                || row.ends_with(b"\"")
        })
        .unwrap_or_default();
    let after_name = last
        .rsplit(|&byte| byte == b'"')
        .find(|part| part.iter().any(|byte| b"\t;,= ".contains(byte)));
    let delimiter =
        *b"\t;,=".iter().find(|byte| after_name.unwrap_or(last).contains(byte)).unwrap_or(&b' ');
    let mut reader = ::csv::ReaderBuilder::new();
    let reader =
        reader.has_headers(false).flexible(true).delimiter(delimiter).from_reader(&text[..]);
    let (mut found, mut is_first) = (IndexMap::new(), true);
    for record in reader.into_byte_records() {
        let record = record.map_err(std::io::Error::other)?;
        let line = record.position().map_or(1, |position| position.line());
        let cells = record.iter().map(clean_name).filter(|cell| !cell.is_empty()).collect_vec();
        let number = |cell: &str| cell.replace(',', ".").parse::<f64>().ok();
        let chance = |cell: &str| {
            cell.strip_suffix('%').map_or(number(cell), |cell| Some(number(cell.trim())? / 100.0))
        };
        match (&cells[..], cells.last().and_then(|cell| chance(cell))) {
            ([], _) => continue,
            ([name, _], Some(chance @ 0.0..=1.0)) => {
                if found.insert(name.clone(), chance).is_some() {
                    return Err(ErrorKind::DefinedTwice(excerpt(name)).at(line));
                }
            }
            ([first, ..], None) if first.starts_with('#') => continue,
            ([_, heading], None) if is_first && is_heading(heading) => {}
            _ => return Err(ErrorKind::BadProbability(excerpt(cells.join(", "))).at(line)),
        }
        is_first = false;
    }
    if found.is_empty() { Err(ErrorKind::NoRows.into()) } else { Ok(found.into_iter().collect()) }
}

/// Whether a cell is a word, and no mistyped or missing number.
fn is_heading(cell: &str) -> bool {
    let is_gap =
        ["na", "n/a", "none", "null", "tbd", "unknown"].contains(&cell.to_lowercase().as_str());
    cell.contains(char::is_alphabetic) && !cell.contains(|c: char| c.is_ascii_digit()) && !is_gap
}
