//! Dates as seconds since 1970 in UTC, and times of day as seconds since midnight.

use jiff::SignedDuration;
use jiff::civil::{Date, Time, date};
use jiff::fmt::strtime;

use crate::{Kind, Order};

const EPOCH: Date = date(1970, 1, 1);

/// Each spelling of a date, with the day first and with the month first where both are in use.
const DATES: [[&str; 2]; 21] = [
    ["%Y-%m-%d", ""],
    ["%d/%m/%Y", "%m/%d/%Y"],
    ["%d-%m-%Y", "%m-%d-%Y"],
    ["%d/%m/%y", "%m/%d/%y"],
    ["%d-%m-%y", "%m-%d-%y"],
    ["%d.%m.%Y", "%m.%d.%Y"],
    ["%d.%m.%y", "%m.%d.%y"],
    ["%d %b %y", ""],
    ["%d%b%Y", ""],
    ["%Y/%m/%d", ""],
    ["%Y.%m.%d", ""],
    ["%d %b %Y", ""],
    ["%d %B %Y", ""],
    ["%d-%b-%Y", ""],
    ["%d-%b-%y", ""],
    ["%b %d, %Y", ""],
    ["%B %d, %Y", ""],
    ["%b %d %Y", ""],
    ["%B %d %Y", ""],
    ["%a, %d %b %Y", ""],
    ["%Y%m%d", ""],
];

/// Reads the dates of one column, and notes what they show.
#[derive(Default)]
pub(super) struct Dates {
    pub order: Option<Order>,
    /// Whether some cell is a date only with the day first, and whether one is only with the month first.
    pub shown: [bool; 2],
    /// The first cell that is another date in each order.
    pub ambiguous: Option<String>,
    pub is_zoned: bool,
    /// Whether eight digits are a date, which they are only if the column is said to hold dates.
    takes_digits: bool,
    /// The spelling of the last cell, which is tried first.
    last: usize,
}

impl Dates {
    pub fn new(order: Option<Order>, takes_digits: bool) -> Self {
        Self { order, takes_digits, ..Self::default() }
    }

    pub fn parse(&mut self, text: &str) -> Option<f64> {
        let Some(colon) = text.find(':') else { return self.day(text) };
        let (day, time) =
            text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
        let (time, zone) =
            time.split_at(time.find(['+', '-', 'Z', 'U', 'G']).unwrap_or(time.len()));
        let offset = |pattern| strtime::parse(pattern, zone).ok()?.offset();
        let offset = match zone {
            "" | "Z" | "UTC" | "GMT" => 0,
            _ => ["%:z", "%z", "%:::z"].into_iter().find_map(offset)?.seconds(),
        };
        let day = self.day(day.trim_end_matches(['T', ' ', ',']))?;
        self.is_zoned |= !zone.is_empty();
        Some(day - f64::from(offset) + time_of_day(time.trim_end())?)
    }

    fn day(&mut self, text: &str) -> Option<f64> {
        let is_digits = || text.bytes().all(|byte| byte.is_ascii_digit());
        if text.len() < 6 || is_digits() && !(self.takes_digits && text.len() == 8) {
            return None;
        }
        let read = |pattern| Date::strptime(pattern, text).ok().filter(|date| date.year() >= 1000);
        let found = [self.last].into_iter().chain(0..DATES.len()).find_map(|place| {
            // "1.2.10" is a version, and with dots the day comes first unless the column says otherwise.
            let pattern = DATES[place][0];
            (text.len() >= 8 || pattern.contains(['/', 'b'])).then_some(())?;
            let order = self.order.or(pattern.contains('.').then_some(Order::DayFirst));
            let date = match (DATES[place], order) {
                ([only, ""], _) | ([only, _], Some(Order::DayFirst)) => read(only)?,
                ([_, only], Some(Order::MonthFirst)) => read(only)?,
                (both, None) => {
                    let [day_first, month_first] = both.map(read);
                    let date = day_first.or(month_first)?;
                    self.shown[0] |= month_first.is_none();
                    self.shown[1] |= day_first.is_none();
                    if month_first.is_some_and(|other| other != date) {
                        self.ambiguous.get_or_insert_with(|| text.into());
                    }
                    date
                }
            };
            Some((place, date))
        });
        let date;
        (self.last, date) = found?;
        Some(date.duration_since(EPOCH).as_secs_f64())
    }
}

pub(super) fn time_of_day(text: &str) -> Option<f64> {
    // "3:1" is a score.
    text.split_once(':')?.1.get(..2)?.parse::<u8>().ok()?;
    let mut patterns =
        ["%H:%M:%S%.f", "%H:%M", "%H:%M:%S,%f", "%I:%M:%S %p", "%I:%M %p"].into_iter();
    let time = patterns.find_map(|pattern| Time::strptime(pattern, text).ok())?;
    Some(time.duration_since(Time::midnight()).as_secs_f64())
}

/// `seconds` as a date or a time of day, as `kind` says, with as few parts as show it whole.
/// `None` if the kind is neither, or no calendar reaches so far.
pub fn moment(seconds: f64, kind: Kind) -> Option<String> {
    // A float holds today's seconds to a quarter of a microsecond.
    let whole = SignedDuration::try_from_secs_f64(seconds.floor()).ok()?;
    let micros = SignedDuration::from_micros(((seconds - seconds.floor()) * 1e6).round() as i64);
    let at = EPOCH.to_datetime(Time::midnight()).checked_add(whole.checked_add(micros)?).ok()?;
    match kind {
        Kind::Date(_) if at.time() == Time::midnight() => Some(at.date().to_string()),
        Kind::Date(_) => Some(format!("{} {}", at.date(), at.time())),
        Kind::Time => Some(at.time().to_string()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_spellings_are_one_moment() {
        let days = [
            "2024-01-25",
            "2024/1/25",
            "25/01/2024",
            "1/25/24",
            "25.1.2024",
            "25 Jan 2024",
            "25-JAN-24",
            "January 25, 2024",
        ];
        let times = [
            " 14:30",
            "T14:30:00.000Z",
            " 2:30 PM",
            "T16:00:00+01:30",
            " 09:30:00 -0500",
            " 15:30:00+01",
        ];
        for day in days {
            assert_eq!(Dates::default().parse(day), Some(1_706_140_800.0), "{day}");
            for time in times {
                let found = Dates::default().parse(&format!("{day}{time}"));
                assert_eq!(found, Some(1_706_193_000.0), "{day}{time}");
            }
        }
        for other in ["20240125", "1.2.10", "2024-02-30", "1-2-3", "12:30", "2024-01-25 25:00"] {
            assert_eq!(Dates::default().parse(other), None, "{other}");
        }
        assert_eq!(moment(-0.5, Kind::Date(None)).unwrap(), "1969-12-31 23:59:59.5");
    }
}
