use std::fmt;

use itertools::Itertools;

use crate::error::excerpt;

/// The most words that a note shows.
pub(crate) const SHOWN_WORDS: usize = 3;

/// Something about a column that its owner may not expect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Note {
    RowNames { column: String },
    RareCategories { column: String, left_out: usize },
    Strays { column: String, cells: usize, words: Vec<String> },
    Unseen { column: String, cells: usize, words: Vec<String> },
    Codes { column: String },
    AmbiguousDates { column: String, cell: String },
    Screened { kept: usize, left_out: usize },
}

impl Note {
    /// Adds this note on a batch of rows to the `notes` on the earlier ones.
    pub fn add_to(&self, notes: &mut Vec<Self>) {
        for note in notes.iter_mut() {
            match (note, self) {
                (
                    Self::Unseen { column, cells, words },
                    Self::Unseen { column: other, cells: more, words: new },
                ) if column == other => {
                    *words = words.iter().chain(new).unique().take(SHOWN_WORDS).cloned().collect();
                    return *cells += more;
                }
                (note, _) if note == self => return,
                _ => {}
            }
        }
        notes.push(self.clone());
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sample = |cells: usize, words: &[String]| {
            let words = words.iter().map(|word| excerpt(word)).format(", ");
            format!("{cells} {} ({words})", if cells == 1 { "cell" } else { "cells" })
        };
        match self {
            Self::RowNames { column } => {
                write!(f, "column {column:?} names the rows, so it is not learned from")
            }
            Self::RareCategories { column, left_out } => {
                write!(
                    f,
                    "column {column:?} has many values; the rarest {left_out} get no condition"
                )
            }
            Self::Strays { column, cells, words } => {
                write!(
                    f,
                    "column {column:?} has stray words, read as missing, in {}",
                    sample(*cells, words)
                )
            }
            Self::Unseen { column, cells, words } => {
                write!(
                    f,
                    "column {column:?} has words that the model never saw in {}",
                    sample(*cells, words)
                )
            }
            Self::Codes { column } => write!(
                f,
                "column {column:?} is read as words, since its numbers have leading zeros or too many digits; give it the type number if their order matters"
            ),
            Self::AmbiguousDates { column, cell } => write!(
                f,
                "column {column:?} is read as words, since day and month cannot be told apart in {cell:?}; give it the type dmy or mdy, or put the year first"
            ),
            Self::Screened { kept, left_out } => write!(
                f,
                "{left_out} sparse columns get no condition; {kept} others are more common or say more of the labels"
            ),
        }
    }
}
