pub(super) use mdnf_table::cell::is_missing;
use mdnf_table::flag;

use super::Decimal;

/// Whether a cell is one of `words`, in any case.
pub(super) fn spells(cell: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

/// The value of a flag, or of a number with either decimal mark.
pub(super) fn value(cell: &[u8]) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?;
    let number = || Decimal::Point.parse(text).or_else(|| Decimal::Comma.parse(text));
    bit(cell).map(f64::from).or_else(number)
}

/// The value of a 0/1 cell, as any common program spells it.
#[inline]
pub(super) fn bit(cell: &[u8]) -> Option<bool> {
    match cell {
        [digit @ (b'0' | b'1')] | [digit @ (b'0' | b'1'), b'.', b'0'] => Some(*digit == b'1'),
        _ => spelled_bit(cell),
    }
}

fn spelled_bit(cell: &[u8]) -> Option<bool> {
    // "01" is a code.
    let number = || {
        whole_number(cell).filter(|&number| number <= 1 && !matches!(cell, [b'0', b'0'..=b'9', ..]))
    };
    flag(str::from_utf8(cell).ok()?).or_else(|| number().map(|number| number == 1))
}

/// The value of a count cell: `12`, `12.0` or `1.2e1`.
pub(super) fn count(cell: &[u8]) -> Option<u64> {
    match cell {
        // "1.000" is one in some countries and a thousand in others.
        [.., b'.', _, _, b'0'..=b'9'] if !cell.contains(&b'e') => None,
        _ => whole_number(cell),
    }
}

fn whole_number(cell: &[u8]) -> Option<u64> {
    let text = str::from_utf8(cell).ok()?.trim();
    let text = text.strip_suffix(",0").or(text.strip_suffix(",00")).unwrap_or(text);
    text.parse().ok().or_else(|| {
        let number: f64 = text.parse().ok()?;
        let exact = 0.0..(1u64 << f64::MANTISSA_DIGITS) as f64;
        (number.fract() == 0.0 && exact.contains(&number)).then_some(number as u64)
    })
}
