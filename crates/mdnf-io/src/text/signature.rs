//! Formats that are known by their first bytes.

/// A page header or the footer follows the name, and no text has that byte.
pub(crate) const PARQUET: &[u8] = b"PAR1\x15";
/// Workbooks are ZIP archives, or else compound files.
pub(crate) const WORKBOOKS: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

const BINARY: [(&[u8], &str); 24] = [
    (PARQUET, "Parquet"),
    (WORKBOOKS[0], "a ZIP archive or a workbook"),
    (WORKBOOKS[1], "a workbook or another Office document"),
    (b"ARROW1\0", "Arrow IPC (Feather)"),
    (b"\xff\xff\xff\xff", "an Arrow IPC stream"),
    (b"ORC\x0a\x06", "ORC"),
    (b"Obj\x01", "Avro"),
    (b"SQLite format 3\0", "an SQLite database"),
    (b"\x89HDF", "HDF5"),
    (b"\x93NUMPY", "a NumPy array"),
    (b"MATLAB 5.0 MAT", "a MATLAB file"),
    (b"\x80\x04\x95", "a Python pickle"),
    (b"\x80\x05\x95", "a Python pickle"),
    (b"X\n\0\0\0", "an R object"),
    (b"RDX3\n", "an R workspace"),
    (b"<stata_dta>", "a Stata file"),
    (b"$FL2@(#)", "an SPSS file"),
    (b"BZh91AY&SY", "compressed by bzip2"),
    (b"\xfd7zXZ\0", "compressed by xz"),
    (b"\x28\xb5\x2f\xfd", "compressed by Zstandard"),
    (b"7z\xbc\xaf", "a 7-Zip archive"),
    (b"%PDF-", "a PDF document"),
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
];

/// What a file that starts with these bytes is, if it is known to be no text.
pub(crate) fn binary_format(start: &[u8]) -> Option<&'static str> {
    BINARY.iter().find(|(signature, _)| start.starts_with(signature)).map(|format| format.1)
}

/// What this text is, if it is JSON or markup, whose commas and spaces would pass for delimiters.
pub(crate) fn markup_format(text: &[u8]) -> Option<&'static str> {
    let start = Vec::from_iter(
        text.iter().filter(|byte| !byte.is_ascii_whitespace()).take(9).map(u8::to_ascii_lowercase),
    );
    let starts_with =
        |openings: &[&str]| openings.iter().any(|opening| start.starts_with(opening.as_bytes()));
    if starts_with(&["{\"", "[{", "[["]) {
        Some("JSON or JSON Lines")
    } else {
        starts_with(&["<?xml", "<!doctype", "<html", "<table"]).then_some("XML or HTML")
    }
}
