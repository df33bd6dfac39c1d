/// The mark between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1234.5` or `1,234.5`.
    Point,
    /// `1234,5` or `1.234,5`.
    Comma,
}

impl Decimal {
    /// The value of a cell, which may have grouped thousands, a currency sign, a percent sign, or
    /// an accountant's brackets.
    #[inline]
    pub fn parse(self, text: &str) -> Option<f64> {
        self.parse_plain(text).or_else(|| self.parse_formatted(text))
    }

    #[inline]
    pub(super) fn parse_plain(self, text: &str) -> Option<f64> {
        let is_plain = self == Self::Point || !text.contains('.');
        is_plain.then(|| text.parse().ok()).flatten().filter(|number: &f64| !number.is_nan())
    }

    pub(super) fn mark(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    /// The mark of the first cell that is a number under only one.
    pub(super) fn shown<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Option<Self> {
        let readings = cells.map(|cell| str::from_utf8(cell).map_or([None; 2], Self::both));
        // A column of so many other cells is one of words.
        let mut words = 0;
        let mut readings = readings.take_while(|both| {
            words += usize::from(*both == [None; 2]);
            words <= 1 << 10
        });
        readings.find_map(|both| match both {
            [Some(_), None] => Some(Self::Point),
            [None, Some(_)] => Some(Self::Comma),
            _ => None,
        })
    }

    pub(super) fn both(text: &str) -> [Option<f64>; 2] {
        [Self::Point, Self::Comma].map(|mark| mark.parse(text))
    }

    pub(super) fn parse_formatted(self, text: &str) -> Option<f64> {
        let is_unit = |c: char| c.is_whitespace() || "$€£¥%".contains(c);
        let text = text.trim_matches(is_unit);
        let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let (sign, text) = match text.strip_prefix(['-', '−']).or(bracketed) {
            Some(rest) => ("-", rest.trim_matches(is_unit)),
            None => ("", text.strip_prefix('+').unwrap_or(text)),
        };
        let (mark, other) = if self == Self::Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
        let groups = || whole.split([other, ' ', '\'', '’', '\u{a0}', '\u{202f}']);
        let first = groups().next()?;
        let is_grouped = (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && groups().skip(1).all(|group| group.len() == 3);
        let digits = groups().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
        (digits && (first == whole || is_grouped)).then_some(())?;
        format!("{sign}{}.{fraction}", String::from_iter(groups())).parse().ok()
    }
}

/// The value of up to 15 digits, perhaps with a minus sign and a point, which most numbers are. Both
/// sides of the division are exact, so it rounds as a full parser does (Clinger, 1990).
#[inline]
pub(super) fn short_decimal(cell: &[u8]) -> Option<f64> {
    const TENS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let (sign, digits) = cell.strip_prefix(b"-").map_or((1.0, cell), |digits| (-1.0, digits));
    if digits.len() > 15 || !matches!(digits, [b'1'..=b'9', ..] | [b'0'] | [b'0', b'.', ..]) {
        return None;
    }
    let (mut whole, mut places) = (0_i64, None);
    for (at, &byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => whole = 10 * whole + i64::from(byte - b'0'),
            b'.' if places.is_none() => places = Some(digits.len() - at - 1),
            _ => return None,
        }
    }
    Some(sign * whole as f64 / TENS[places.unwrap_or(0)])
}

/// Whether `cell` is `number`, perhaps a fraction that was stored in 32 bits.
pub(super) fn holds(cell: f64, number: f64) -> bool {
    cell == number || number.fract() != 0.0 && cell == f64::from(number as f32)
}

/// From here on, neighbouring whole numbers are one float.
pub const EXACT_LIMIT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// Whether `text` would not come back from its `value`: it has leading zeros, or too many digits.
#[inline]
pub(super) fn is_code(text: &str, value: f64) -> bool {
    let has_zeros = text.len() > 1 && text.starts_with('0');
    (has_zeros || value.abs() >= EXACT_LIMIT)
        && text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_decimals_are_what_the_full_parser_reads() {
        for seed in 0..20_000 {
            let letter = |at: u64| {
                b"0123456789012345678.-"[mdnf_core::mix(seed << 8 | at) as usize % 21] as char
            };
            let text = String::from_iter((0..seed % 18).map(letter));
            let found = short_decimal(text.as_bytes());
            assert!(found.is_none() || found == text.parse().ok(), "{text}");
        }
        assert_eq!(short_decimal(b"-0.7"), Some(-0.7));
    }

    #[test]
    fn each_mark_reads_only_its_own_numbers() {
        for (text, point, comma) in [
            ("-12", Some(-12.0), Some(-12.0)),
            ("1.5e2", Some(150.0), None),
            ("−1,5", None, Some(-1.5)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("0.125", Some(0.125), None),
            ("$1,234.50", Some(1234.5), None),
            ("1.234,5 €", None, Some(1234.5)),
            ("1 234", Some(1234.0), Some(1234.0)),
            ("12%", Some(12.0), Some(12.0)),
            ("($1,200.50)", Some(-1200.5), None),
            ("1.2.3", None, None),
            ("NaN", None, None),
            ("-", None, None),
            ("", None, None),
        ] {
            assert_eq!(Decimal::both(text), [point, comma], "{text}");
        }
    }
}
