use std::{fmt, io};

use crate::{
    CATEGORY_LIMIT, CELL_LIMIT, COLUMN_LIMIT, EXPANSION_LIMIT, LINE_LIMIT, ROW_LIMIT,
    UNZIPPED_LIMIT, UNZIPPED_RATIO_LIMIT,
};

/// Why a file could not be read, and where. It displays as one line.
#[derive(Debug)]
pub struct Error {
    line: Option<u64>,
    kind: ErrorKind,
}

impl Error {
    /// The line at fault, counted from one, unless the fault is the whole file's.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    #[cfg(feature = "parquet")]
    pub(crate) fn without_line(self) -> Self {
        self.kind.into()
    }

    /// The message as `file:line: cause`, or `file: cause`.
    pub fn in_file(&self, file: impl fmt::Display) -> String {
        match self.line {
            Some(line) => format!("{file}:{line}: {}", self.kind),
            None => format!("{file}: {}", self.kind),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        self.kind.fmt(f)
    }
}

impl std::error::Error for Error {}

impl<K: Into<ErrorKind>> From<K> for Error {
    fn from(kind: K) -> Self {
        Self { line: None, kind: kind.into() }
    }
}

/// The cause of an [`Error`]. Long text from the file is cut short; positions count from one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum ErrorKind {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Invalid(#[from] mdnf_core::Error),
    #[error("the gzip data is cut off after {}; copy or download the file again", counted(*lines, "line"))]
    CutOffGzip { lines: usize },
    #[error("the gzip data is damaged ({0}); copy or download the file again")]
    DamagedGzip(io::Error),
    #[error("the gzip data unzips past the limit of {} MiB and {UNZIPPED_RATIO_LIMIT} times its own size; if that is meant, unzip it first", UNZIPPED_LIMIT >> 20)]
    GzipBomb,
    #[error("the file holds NUL bytes, so it is not text; save it as UTF-8, plain or gzipped")]
    NotText,
    #[error(
        "the file is {0}, which cannot be read here; tables are delimited text, ARFF, LIBSVM, PLA, Parquet or Excel, and only text may be gzipped"
    )]
    OtherFormat(&'static str),
    #[error("the {format} file cannot be read: {cause}")]
    Unreadable { format: &'static str, cause: String },
    #[error(
        "column {name:?} holds {found}, expected flags, numbers, words or dates; skip it with --ignore"
    )]
    ColumnType { name: String, found: String },
    #[error("the file is empty")]
    Empty,
    #[error("the line is longer than the limit of {} MiB", LINE_LIMIT >> 20)]
    LineTooLong,

    #[error("a quote opens in this row and never closes")]
    UnclosedQuote,
    #[error(
        "a quote opens in this row and closes inside a cell of a later line; remove it, or double it within quotes"
    )]
    StrayQuote,
    #[error(
        "a formula in this row has no saved value; open the workbook in a spreadsheet and save it"
    )]
    UncomputedFormula,
    #[error("no row has a label")]
    NoLabels,
    #[error("there are more columns than the limit of {COLUMN_LIMIT}")]
    TooManyColumns,
    #[error("there are more rows than the limit of {ROW_LIMIT}; merge equal rows and give --count")]
    TooManyRows,
    #[error("the file has a header but no rows")]
    NoRows,
    #[error("the row has {}, expected {expected} as on line {model_line}", counted(*found, "cell"))]
    RaggedRow { found: usize, expected: usize, model_line: u64 },
    #[error("{} {}, expected 0 or 1", column(*position, name), holds(found))]
    NotABit { position: usize, name: Option<String>, found: String },
    #[error("{} {}, expected a count in plain digits, such as 0 or 1250", column(*position, name), holds(found))]
    BadCount { position: usize, name: Option<String>, found: String },
    #[error("there is no {role} column {wanted:?}; {}", choices(names, *columns))]
    NoSuchColumn { role: &'static str, wanted: String, names: Vec<String>, columns: usize },
    #[error(
        "columns {first} and {second} are both named {name:?}; rename one, or ignore it by position"
    )]
    DuplicateName { name: String, first: usize, second: usize },
    #[error("{} cannot be both the {first} column and the {second} column", column(*position, name))]
    TwoRoles { position: usize, name: Option<String>, first: &'static str, second: &'static str },
    #[error("column {0} has no name; name it, or ignore it by position")]
    UnnamedColumn(usize),
    #[error(
        "the first row looks partly like names and partly like data; give --header or --no-header"
    )]
    AmbiguousHeader,
    #[error("{} holds {found:?}, whose value depends on the country; give --decimal point or --decimal comma", column(*position, name))]
    AmbiguousNumber { position: usize, name: Option<String>, found: String },
    #[error("the row is not valid UTF-8; save the file as UTF-8")]
    NotUtf8,
    #[error("{} has more distinct words than the limit of {CATEGORY_LIMIT}; skip it with --ignore", column(*position, name))]
    TooManyCategories { position: usize, name: Option<String> },
    #[error(transparent)]
    InvalidTable(#[from] mdnf_table::Error),
    #[error("no column is left to be the target")]
    NoTarget,
    #[error("the formula uses a column {0:?}, which the file does not have")]
    MissingVariable(String),
    #[error("the formula has {}, but the file has {} for them", counted(*expected, "variable"), counted(*found, "column"))]
    VariableCount { found: usize, expected: usize },

    #[error("there is no support for {0}")]
    Unsupported(String),
    #[error("the table has more cells than the limit of {CELL_LIMIT}")]
    TooManyCells,
    #[error("the file is a formula, not a table; draw examples of it with `mdnf sample`")]
    FormulaAsTable,
    #[error("found {0:?}, expected @relation, \"@attribute NAME TYPE\" or, after those, @data")]
    BadArffHeader(String),
    #[error(
        "found {0:?}, expected values or {{INDEX VALUE, ...}} with rising indices from 0, and perhaps a {{WEIGHT}}"
    )]
    BadArffRow(String),
    #[error("the row has {}, but the file declares {}; quote a value that holds a space", counted(*found, "value"), counted(*expected, "attribute"))]
    ArffRowLength { found: usize, expected: usize },
    #[error("{} {}, expected {expected}", column(*position, name), holds(found))]
    BadCell { position: usize, name: Option<String>, found: String, expected: &'static str },
    #[error("found {0:?}, expected a number as the label")]
    BadLabel(String),
    #[error("found {0:?}, expected a feature as INDEX:VALUE")]
    BadFeature(String),
    #[error("the row gives feature {0} twice")]
    RepeatedIndex(usize),
    #[error(
        "the model counts its columns by position, and the file does not show whether its indices start at 0 or 1; give --first-index"
    )]
    FirstIndex,

    #[error(
        "found {0:?}, expected .i or .o (once each), .p, .ilb, .ob, .type or .e, with its value"
    )]
    BadPlaLine(String),
    #[error("a PLA needs \".i INPUTS\" and \".o OUTPUTS\" before its cubes")]
    NoPlaSizes,
    #[error("{0} inputs or outputs are more than the limit of {COLUMN_LIMIT}")]
    PlaTooWide(usize),
    #[error("{keyword} must give {}", counted(*expected, "distinct name"))]
    BadPlaNames { keyword: &'static str, expected: usize },
    #[error(
        "found the cube {0:?}, expected 0, 1 or - for each input, and those or ~ for each output"
    )]
    BadCube(String),
    #[error("the cube that starts on line {start} does not have {} and {}", counted(*inputs, "input"), counted(*outputs, "output"))]
    CubeLength { start: u64, inputs: usize, outputs: usize },
    #[error(".p promises {}, but the file has {found} and no .e; it may be cut off", counted(*expected, "cube"))]
    CubeCount { found: usize, expected: usize },
    #[error("the PLA has {} outputs, so choose one with --target; {}", .0.len(), choices(.0, .0.len()))]
    ChooseOutput(Vec<String>),
    #[error("the PLA has {0} outputs, but a formula has one")]
    FormulaOutputs(usize),
    #[error("the cubes expand to more rows than the limit of {EXPANSION_LIMIT}")]
    TooManyPoints,
    #[error(
        "the PLA lists no off-set, so it stands for all 2^{0} inputs, past the limit of {EXPANSION_LIMIT} rows; if its cubes are examples, add \".type fr\", or else draw some with `mdnf sample`"
    )]
    TruthTableTooLarge(usize),

    #[error("found {0:?}, expected the header \"p dnf VARIABLES TERMS\"")]
    BadHeader(String),
    #[error("the file has no header \"p dnf VARIABLES TERMS\"")]
    NoHeader,
    #[error("found {found:?}, expected a variable from 1 to {vars}, or 0 to end the term")]
    BadLiteral { found: String, vars: usize },
    #[error("found a weight line, but weighted formulas are not supported; remove the \"w\" lines")]
    WeightLine,
    #[error("the last term does not end in 0; the file may be cut off")]
    UnendedTerm,
    #[error("the header promises {}, but the file has {found}", counted(*expected, "term"))]
    TermCount { found: usize, expected: usize },
    #[error("the \"c column\" lines must give each of the {0} variables its own name, in order")]
    BadNames(usize),

    #[error("the JSON is not a model; save one with `mdnf learn -o model.json`")]
    NotAModel,
    #[error(
        "the file is JSON, not a formula; for columns of 0 and 1, save one with `mdnf learn -o found.dnf`"
    )]
    JsonAsFormula,
    #[error("the model is damaged: {0}")]
    DamagedModel(String),
    #[error("the model is of version {0}, but this mdnf reads up to version {newest}; upgrade mdnf", newest = crate::MODEL_VERSION)]
    NewerModel(u64),

    #[error("the XML is damaged: {0}")]
    DamagedXml(String),
    #[error("the XML is <{0}>, expected an Open-PSA model in <opsa-mef>")]
    NotOpenPsa(String),
    #[error("found {found}, expected {expected}")]
    BadTreePart { found: String, expected: &'static str },
    #[error("{0:?} is defined twice")]
    DefinedTwice(String),
    #[error("the {kind} {name:?} is not defined")]
    Undefined { kind: &'static str, name: String },
    #[error("the gate {0:?} depends on itself")]
    Cycle(String),
    #[error("a tree has one top gate, but {}", if .0.is_empty() { "every gate is an input of another, or there is none".into() } else { format!("nothing reads {:?} and {:?}", .0[0], .0[1]) })]
    TopGates(Vec<String>),
    #[error("found {0:?}, expected an event's name and then its probability, from 0 to 1")]
    BadProbability(String),
    #[error(transparent)]
    InvalidTree(#[from] mdnf_tree::Error),

    #[error(transparent)]
    InvalidGraph(#[from] mdnf_hyper::Error),
    #[error("found {0:?}, expected the header \"p edge VERTICES EDGES\"")]
    BadGraphHeader(String),
    #[error("found {found:?}, expected an edge \"e U V\" between vertices from 1 to {vertices}")]
    BadEdgeLine { found: String, vertices: u64 },
    #[error("the header gives {expected} as the number of edges, but the file has {found}")]
    EdgeCount { found: usize, expected: u64 },
    #[error("found {0:?}, expected a vertex number; start a heading or a comment with #")]
    BadVertex(String),
    #[error("the edge has size {found}, expected {rank} as on line {model_line}")]
    RaggedEdge { found: usize, rank: usize, model_line: u64 },
    #[error("the edge lists vertex {0} twice")]
    RepeatedVertex(u64),
    #[error("the file has no edges and no header \"p edge VERTICES EDGES\"")]
    NoEdges,
}

impl ErrorKind {
    pub(crate) fn at(self, line: u64) -> Error {
        Error { line: Some(line), kind: self }
    }

    /// Places a failure to get more text, when `line` is the next to be read.
    pub(crate) fn before(self, line: u64) -> Error {
        match self {
            Self::LineTooLong | Self::UnclosedQuote => self.at(line),
            // Text is read far ahead of parsing, so the line would mislead.
            _ => self.into(),
        }
    }
}

/// The start of `text`, short enough for a message.
pub(crate) fn excerpt(text: impl AsRef<[u8]>) -> String {
    const SHOWN: usize = 60;
    let text = text.as_ref();
    let start = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    if text.len() > SHOWN { format!("{start}...") } else { start.into_owned() }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn column(position: usize, name: &Option<String>) -> String {
    match name {
        Some(name) => format!("column {position} ({name:?})"),
        None => format!("column {position}"),
    }
}

fn holds(found: &str) -> String {
    if found.is_empty() { "is empty".into() } else { format!("holds {found:?}") }
}

fn choices(names: &[String], columns: usize) -> String {
    let mut shown: Vec<_> = names.iter().map(|name| format!("{:?}", excerpt(name))).collect();
    if shown.len() > 8 {
        shown.splice(4..shown.len() - 3, ["...".into()]);
    }
    if shown.is_empty() {
        format!("the file has no header, so give a position from 1 to {columns}")
    } else {
        format!("give a name ({}) or a position from 1 to {columns}", shown.join(", "))
    }
}
