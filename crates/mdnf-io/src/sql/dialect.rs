use std::str::FromStr;

use itertools::Itertools;

/// The database that SQL is written for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Any that follows the standard, and holds each column in its own type.
    #[default]
    Standard,
    /// SQLite, where any column may hold text.
    Sqlite,
    /// PostgreSQL.
    Postgres,
    /// MySQL or MariaDB, in any mode and collation.
    Mysql,
    /// DuckDB.
    Duckdb,
}

const NAMES: [(&str, Dialect); 5] = [
    ("standard", Dialect::Standard),
    ("sqlite", Dialect::Sqlite),
    ("postgres", Dialect::Postgres),
    ("mysql", Dialect::Mysql),
    ("duckdb", Dialect::Duckdb),
];

impl FromStr for Dialect {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = NAMES.iter().find(|named| named.0.eq_ignore_ascii_case(name));
        let names = || NAMES.iter().map(|named| named.0).join(", ");
        found
            .map(|named| named.1)
            .ok_or_else(|| format!("the dialect is {name:?}, expected one of {}", names()))
    }
}

impl Dialect {
    pub(super) fn name(self, name: &str) -> String {
        // In double quotes, SQLite would take the name of a column that it lacks for a string.
        quoted(name, if matches!(self, Self::Mysql | Self::Sqlite) { "`" } else { "\"" })
    }

    pub(super) fn string(self, text: &str) -> String {
        let hex = || text.bytes().format_with("", |byte, write| write(&format_args!("{byte:02X}")));
        match self {
            // What a backslash means depends on the server's mode, and other letters on the connection's.
            Self::Mysql
                if text.contains(|c: char| c == '\\' || !c.is_ascii() || c.is_control()) =>
            {
                format!("_utf8mb4 X'{}'", hex())
            }
            Self::Postgres if text.contains('\\') => {
                format!("E{}", quoted(&text.replace('\\', "\\\\"), "'"))
            }
            _ => quoted(text, "'"),
        }
    }

    /// A cell of any type as text, without padding.
    pub(super) fn text(self, cell: &str) -> String {
        match self {
            Self::Standard => format!("TRIM(CAST({cell} AS CHAR(255)))"),
            Self::Mysql => format!("TRIM(CONVERT({cell} USING utf8mb4))"),
            Self::Sqlite => format!("TRIM({cell})"),
            Self::Postgres | Self::Duckdb => format!("TRIM(CAST({cell} AS TEXT))"),
        }
    }

    /// Text that equals only itself. MySQL's collations ignore case, accents and final spaces.
    pub(super) fn exact(self, text: &str) -> String {
        match self {
            Self::Mysql => format!("CAST(CONVERT({text} USING utf8mb4) AS BINARY)"),
            _ => text.into(),
        }
    }

    pub(super) fn number(self, cell: &str) -> String {
        match self {
            Self::Standard | Self::Postgres => format!("CAST({cell} AS DOUBLE PRECISION)"),
            Self::Sqlite | Self::Mysql | Self::Duckdb => format!("CAST({cell} AS DOUBLE)"),
        }
    }

    /// As [`number`](Self::number), but NULL for a word. The standard has no way to say so.
    pub(super) fn number_or_null(self, text: &str) -> String {
        const NUMBER: &str = "'^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$'";
        let is_number = match self {
            Self::Standard => return self.number(text),
            Self::Duckdb => return format!("TRY_CAST({text} AS DOUBLE)"),
            Self::Sqlite => format!("CAST({text} AS NUMERIC) = {text}"),
            Self::Postgres => format!("{text} ~ {NUMBER}"),
            Self::Mysql => format!("{text} REGEXP {NUMBER}"),
        };
        format!("CASE WHEN {is_number} THEN {} END", self.number(text))
    }

    /// A date, or its text, as something that compares by time.
    pub(super) fn date(self, cell: &str, is_zoned: bool) -> String {
        match self {
            Self::Standard => cell.into(),
            Self::Sqlite => format!("julianday({cell})"),
            Self::Mysql => format!("CAST({cell} AS DATETIME(6))"),
            Self::Postgres | Self::Duckdb if is_zoned => format!("CAST({cell} AS TIMESTAMPTZ)"),
            Self::Postgres | Self::Duckdb => format!("CAST({cell} AS TIMESTAMP)"),
        }
    }

    /// The same for a time of day.
    pub(super) fn time(self, cell: &str) -> String {
        match self {
            Self::Standard | Self::Sqlite => self.date(cell, false),
            Self::Mysql => format!("CAST({cell} AS TIME(6))"),
            Self::Postgres | Self::Duckdb => format!("CAST({cell} AS TIME)"),
        }
    }
}

fn quoted(text: &str, mark: &str) -> String {
    format!("{mark}{}{mark}", text.replace(mark, &mark.repeat(2)))
}
