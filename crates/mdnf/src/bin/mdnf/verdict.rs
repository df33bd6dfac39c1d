//! How a search ended and whether it had enough rows, in plain words and as JSON values.

// The library's enums are open, so each match needs a wildcard. This lint keeps variants out of it.
#![deny(clippy::wildcard_enum_match_arm)]

use itertools::Itertools;
use mdnf::Ending;
use mdnf::io::TableFile;
use mdnf::learn::Sufficiency;

use crate::algorithm::Found;
use crate::rows::{has_all_of, row_at, row_name};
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
                let ([here, row], other) =
                    (row_at(file, data, negative_row), row_name(data, positive_row));
                let warning = format!(
                    "{here}: no monotone DNF fits: {row} is labelled {no}, \
                     yet it {} {other}, which is labelled {yes}",
                    has_all_of(data)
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
                        (_, share) if found.is_monotone => format!(
                            "Noise: about {share} of the labels follow no rule that --monotone allows."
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
                remark: why_constant("no term within the limits pays for itself"),
                ..plain("limited")
            },
            Ending::NoStructure => unfinished(
                "no_structure",
                "No structure found: this is only the more common label.",
                &no_structure_advice(found, data),
            ),
            Ending::CutShort => unfinished(
                "cut_short",
                "Cut short: this is the best formula so far.",
                "the search was cut short, so the formula may lack terms",
            ),
            Ending::Conflict { .. } => unreachable!("the fitter makes it an error"),
            _ => unreachable!("{ending:?} has no verdict"),
        }
    }
}

/// Names only what could change the result.
fn no_structure_advice(found: &Found, data: &TableFile) -> String {
    /// With fewer columns, the search has tried about all there is.
    const MANY_COLUMNS: usize = 16;
    let is_open = found
        .trust
        .is_some_and(|trust| !matches!(trust.rows, Sufficiency::Complete | Sufficiency::Specified));
    let are_copies = found.trust.is_some_and(|trust| trust.are_copies);
    let remedies = [
        (found.is_monotone, "negations, which --monotone forbids"),
        (is_open, if are_copies { "more distinct rows" } else { "more rows" }),
        (data.table.names().len() >= MANY_COLUMNS, "a higher --effort"),
        (true, "other columns"),
    ];
    let remedies = remedies.iter().filter(|remedy| remedy.0).map(|remedy| remedy.1);
    format!("no structure found; if there is any, it takes {}", remedies.format(", or "))
}

/// Whether more rows are needed: a JSON value and a sentence. An unfinished search cannot tell.
pub fn on_rows(found: &Found) -> Option<(&'static str, String)> {
    let trust = found.trust?;
    let term = if found.model.gates.is_some() { "branch" } else { "term" };
    let unseen = format!(
        "a {term} with under {} of the positives could have gone unseen",
        percent(trust.rarest_seen)
    );
    Some(match trust.rows {
        Sufficiency::Complete => {
            ("complete", "No more rows are needed: every possible input is here.".into())
        }
        Sufficiency::Specified => {
            ("specified", "The file is a specification: other inputs do not matter.".into())
        }
        Sufficiency::Enough => {
            ("enough", format!("There seem to be enough rows, though {unseen}."))
        }
        Sufficiency::MoreWouldHelp if trust.rarest_seen < 1.0 => {
            ("more_would_help", format!("More rows would help: {unseen}."))
        }
        Sufficiency::MoreWouldHelp => {
            ("more_would_help", format!("More rows would help: any {term} could have gone unseen."))
        }
        Sufficiency::TooFew => {
            ("too_few", "More rows are needed before this result can be trusted.".into())
        }
        Sufficiency::Unknown if found.ending == Some(Ending::CutShort) => return None,
        Sufficiency::Unknown if trust.unexplained > 0 && found.model.as_constant().is_none() => (
            "unclear",
            format!(
                "Terms may be missing: wrong labels do not account for about {} of the missed positives.",
                trust.unexplained
            ),
        ),
        Sufficiency::Unknown => (
            "unclear",
            "More rows may or may not help: the many errors could be noise, or terms not found."
                .into(),
        ),
        _ => unreachable!("{:?} has no verdict", trust.rows),
    })
}
