/// The mark between the whole part of a number and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1234.5` or `1,234.5`.
    Point,
    /// `1234,5` or `1.234,5`.
    Comma,
}

impl Decimal {
    /// The value of a cell, which may have grouped thousands, a currency sign or a percent sign.
    #[inline]
    pub(crate) fn parse(self, cell: &[u8]) -> Option<f64> {
        let text = str::from_utf8(cell).ok()?;
        let is_plain = self == Self::Point || !text.contains('.');
        let plain = is_plain.then(|| text.parse().ok()).flatten();
        plain.filter(|number: &f64| !number.is_nan()).or_else(|| self.parse_formatted(text))
    }

    fn parse_formatted(self, text: &str) -> Option<f64> {
        let is_unit = |c: char| c.is_whitespace() || "$€£¥%".contains(c);
        let text = text.trim_matches(is_unit);
        let (sign, text) = match text.strip_prefix(['-', '−']) {
            Some(rest) => ("-", rest.trim_start_matches(is_unit)),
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

#[cfg(test)]
mod tests {
    use super::*;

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
            ("1.2.3", None, None),
            ("NaN", None, None),
            ("-", None, None),
            ("", None, None),
        ] {
            let found = [Decimal::Point, Decimal::Comma].map(|mark| mark.parse(text.as_bytes()));
            assert_eq!(found, [point, comma], "{text}");
        }
    }
}
