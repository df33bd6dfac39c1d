use std::fmt;

/// What the columns of a table were taken to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schema {
    /// A distinct name for each variable: its header cell or, without one, `x1`, `x2` and so on.
    /// Names hold no control characters.
    pub names: Vec<String>,
    /// The name of the target column (`y` if it has none), if there is one.
    pub target: Option<String>,
    /// Whether the names come from the file.
    pub has_header: bool,
    /// What was left out without being asked.
    pub notes: Vec<Note>,
}

/// Something that the reader left out or assumed, and that the user may want to hear of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    /// There was text above the table.
    TitleSkipped {
        /// The line that the table starts on.
        table_line: u64,
    },
    /// The first column has no name, as when pandas or R saves row numbers.
    IndexSkipped,
    /// The formula's variables left several columns over, and the last became the target.
    TargetAssumed {
        /// Its position, counted from one.
        position: usize,
    },
    /// A file with no header has one column more than the model, which was left out as the labels.
    LabelsSkipped {
        /// Its position, counted from one.
        position: usize,
    },
    /// A PLA lists no off-set, so the output is 0 wherever no cube says otherwise.
    WholeTruthTable {
        /// The inputs that are not don't-cares.
        rows: usize,
    },
    /// Two values of a column differ only in case or in a final full stop, and are kept apart.
    Lookalikes {
        /// Its position, counted from one.
        position: usize,
        /// The first line of each.
        lines: [u64; 2],
    },
    /// The last row starts with a word such as "Total", and is kept.
    TotalRow {
        /// Its line.
        line: u64,
    },
    /// Rows that have no label were left out.
    Unlabelled {
        /// How many.
        rows: usize,
    },
    /// A workbook has several sheets, and the first that is not empty was read.
    FirstSheet,
    /// A PLA has a keyword that means nothing here.
    KeywordSkipped {
        /// The line of the first.
        line: u64,
    },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TitleSkipped { table_line } => {
                write!(f, "skipped the text above the table, which starts on line {table_line}")
            }
            Self::Unlabelled { rows: 1 } => f.write_str("left out 1 row that has no label"),
            Self::Unlabelled { rows } => write!(f, "left out {rows} rows that have no label"),
            Self::FirstSheet => f.write_str("read only the first of the workbook's sheets"),
            Self::KeywordSkipped { line } => {
                write!(f, "skipped the unknown keyword on line {line}")
            }
            Self::WholeTruthTable { rows } => write!(
                f,
                "read the cubes as a truth table of {rows} rows, 0 where none applies; if they are only examples, add \".type fr\""
            ),
            Self::Lookalikes { position, lines: [first, second] } => write!(
                f,
                "column {position} has values on lines {first} and {second} that differ only in case or a full stop; read them as two"
            ),
            Self::TotalRow { line } => {
                write!(f, "read line {line} as an example; remove it if it holds totals")
            }
            Self::LabelsSkipped { position } => write!(
                f,
                "with no header, matched columns by position and left out column {position} as the labels"
            ),
            Self::IndexSkipped => f.write_str("skipped the unnamed first column as row numbers"),
            Self::TargetAssumed { position } => {
                write!(f, "took column {position} as the target, though others could be")
            }
        }
    }
}
