//! How a search ended and whether it had enough rows, in plain words and as JSON values.

// The library's enums are open, so each match needs a wildcard. This lint keeps variants out of it.
#![deny(clippy::wildcard_enum_match_arm)]

use mdnf::Ending;
use mdnf::io::TableFile;
use mdnf::learn::Sufficiency;

use crate::algorithm::Found;
use crate::text::percent;

/// What is said about an ending.
pub struct Verdict {
    pub key: &'static str,
    /// For the report, so that a copy of it cannot pass for a finished result.
    pub headline: Option<String>,
    /// For standard error.
    pub remark: Option<Remark>,
    /// The lines of a positive row, and of a negative row that has all its ones.
    pub contradiction: Option<(u64, u64)>,
}

pub enum Remark {
    Note(String),
    Warning(String),
}

impl Verdict {
    /// `file` is what messages call the table.
    pub fn on(found: &Found, data: &TableFile, file: &str) -> Self {
        let plain = |key| Self { key, headline: None, remark: None, contradiction: None };
        let unfinished = |key, headline: &str, advice: &str| Self {
            headline: Some(headline.into()),
            remark: Some(Remark::Warning(format!("{file}: {advice}"))),
            ..plain(key)
        };
        let classes = &found.model.classes;
        let (yes, no) = (&classes.positive, classes.negative());
        let why_constant = |reason: &str| {
            let note = format!("{file}: the formula is constant because {reason}");
            found.model.as_constant().map(|_| Remark::Note(note))
        };
        let Some(ending) = found.ending else {
            return Self {
                remark: why_constant("no term passed the algorithm's tests"),
                ..plain("approximate")
            };
        };
        match ending {
            Ending::Fitted => plain("fitted"),
            Ending::OneLabel => {
                let (target, label) =
                    (&classes.target, if found.fit.positives > 0 { yes } else { &no });
                let reason = format!("{target:?} is {label} in every example");
                Self { remark: why_constant(&reason), ..plain("one_label") }
            }
            Ending::Contradiction { positive_row, negative_row } => {
                let [positive, negative] =
                    [positive_row, negative_row].map(|row| data.lines.line(row));
                let shares =
                    if data.table.is_binary() { "has every 1" } else { "meets every condition" };
                let warning = format!(
                    "{file}:{negative}: no monotone DNF fits: this row is labelled {no}, \
                     yet it {shares} of line {positive}, which is labelled {yes}"
                );
                Self {
                    remark: Some(Remark::Warning(warning)),
                    contradiction: Some((positive, negative)),
                    ..plain("contradiction")
                }
            }
            Ending::Noisy if found.model.as_constant().is_some() => Self {
                remark: why_constant("no rule makes the other label the likelier one"),
                ..plain("noisy")
            },
            Ending::Noisy => Self {
                headline: Some(
                    match (found.trust.map(|trust| trust.rows), percent(found.fit.error())) {
                        (Some(Sufficiency::TooFew | Sufficiency::Unknown), share) => format!(
                            "Unexplained: {share} of the labels are noise, or follow terms not found."
                        ),
                        (_, share) => format!(
                            "Noise: about {share} of the labels follow no rule that was found."
                        ),
                    },
                ),
                ..plain("noisy")
            },
            Ending::Limited => Self {
                headline: Some(
                    "Limited: --max-terms or --max-width keeps the formula from fitting.".into(),
                ),
                remark: why_constant("no term within the limits does better"),
                ..plain("limited")
            },
            Ending::NoStructure => unfinished(
                "no_structure",
                "No structure found: this is only the more common label.",
                "no structure found; if there is any, it takes more rows or a higher --effort",
            ),
            Ending::CutShort => unfinished(
                "cut_short",
                "Cut short: this is the best formula so far.",
                "the search was cut short, so the formula may lack terms",
            ),
            _ => unreachable!("{ending:?} has no verdict"),
        }
    }
}

/// Whether more rows are needed: a JSON value and a sentence. An unfinished search cannot tell.
pub fn on_rows(found: &Found) -> Option<(&'static str, &'static str)> {
    let trust = found.trust?;
    Some(match trust.rows {
        Sufficiency::Complete => {
            ("complete", "No more rows are needed: every possible input is here.")
        }
        Sufficiency::Enough => ("enough", "There seem to be enough rows."),
        Sufficiency::MoreWouldHelp => (
            "more_would_help",
            "More rows would help: terms as rare as the weak ones may be missing.",
        ),
        Sufficiency::TooFew => {
            ("too_few", "More rows are needed before this result can be trusted.")
        }
        Sufficiency::Unknown if found.ending == Some(Ending::CutShort) => return None,
        Sufficiency::Unknown => (
            "unclear",
            "More rows may or may not help: the many errors could be noise, or terms not found.",
        ),
        _ => unreachable!("{:?} has no verdict", trust.rows),
    })
}
