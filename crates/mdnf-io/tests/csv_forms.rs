//! Tables as people save them, the choice of columns, and what is refused.

mod common;

use std::io::{self, Read};

use common::{gzip, utf16};
use mdnf_io::{COLUMN_LIMIT, CsvOptions, Dataset, ErrorKind, Note, Target, Variables, read_csv};

const CLEAN: &str = "a,b,y\n0,1,1\n1,0,0\n1,1,1\n";

fn read(text: impl AsRef<[u8]>, options: &CsvOptions) -> Dataset {
    let text = text.as_ref();
    read_csv(text, options).unwrap_or_else(|error| panic!("{}: {error}", text.escape_ascii()))
}

fn refusal(text: impl AsRef<[u8]>, options: &CsvOptions) -> String {
    read_csv(text.as_ref(), options).unwrap_err().in_file("f")
}

fn choose(target: Option<&str>, count: Option<&str>, ignore: &[&str]) -> CsvOptions {
    CsvOptions {
        target: target.map_or(Target::Last, |column| Target::Column(column.into())),
        count: count.map(String::from),
        ignore: ignore.iter().map(|&column| column.into()).collect(),
        ..CsvOptions::default()
    }
}

#[test]
fn saved_forms_read_as_the_clean_one() {
    let options = CsvOptions::default();
    let texts = [
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}"),
        format!("\n \n{CLEAN},,\n\n"),
        format!("Pump trial\n\n{CLEAN}"),
        format!("Pump trial,,\n,,\nby,the night shift\n{CLEAN}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " "),
        CLEAN.replace(',', " , "),
        "  a   b y\n  0   1 1\n 1 0  0\n1 1 1\n".into(),
        format!("# {}", CLEAN.replace(',', " ")),
        "\"a\" \"b\" \"y\"\n\"1\" 0 1 1\n\"2\" 1 0 0\n\"3\" 1 1 1\n".into(),
        " a b y\n0 0 1 1\n1 1 0 0\n2 1 1 1\n".into(),
        CLEAN.replace('0', "\"0\"").replace('a', "\"a\"").replace(',', ", "),
        CLEAN.replace('0', "FALSE").replace('1', "Yes"),
        CLEAN.replace('0', "0.0").replace('1', "1.000000e+00"),
        CLEAN.replace(',', ";").replace('0', "0,0").replace('1', "1,0"),
        ",a,b,y\n0,0,1,1\n1,1,0,0\n2,1,1,1\n".into(),
    ];
    let (top, bottom) = CLEAN.as_bytes().split_at(9);
    let encoded = [utf16(CLEAN), gzip(&utf16(CLEAN)), [gzip(top), gzip(bottom)].concat()];
    for text in texts.map(String::into_bytes).into_iter().chain(encoded) {
        let found = read(&text, &options);
        assert_eq!(found.sample, read(CLEAN, &options).sample, "{}", text.escape_ascii());
        assert_eq!(found.schema.names, ["a", "b"], "{}", text.escape_ascii());
    }
}

#[test]
fn what_is_skipped_is_noted() {
    let found = read("Trial\n,a,y\n0,1,1\n1,0,0\n", &CsvOptions::default());
    assert_eq!(found.schema.notes, [Note::TitleSkipped { table_line: 2 }, Note::IndexSkipped]);
    assert_eq!(found.lines.line(1), 4);
}

#[test]
fn a_header_is_told_from_a_first_row() {
    let bare = read("r1,0,1,12\nr2,1,0,3.0\n", &choose(None, Some("4"), &["1"]));
    assert!(!bare.schema.has_header);
    assert_eq!(bare.schema.names, ["x1"]);
    assert_eq!(bare.sample.counts(), Some(&[12, 3][..]));

    let numbered = read("0,1,2\n1,1,0\n", &CsvOptions::default());
    assert_eq!(numbered.schema.names, ["0", "1"]);
}

#[test]
fn names_are_one_harmless_line() {
    let found = read("\"a,\r\nb\",\x1b[2J,y\n0,1,1\n", &CsvOptions::default());
    assert_eq!(found.schema.names, ["a, b", "[2J"]);
}

#[test]
fn a_formulas_variables_are_found_by_name_or_by_number() {
    let clean = read(CLEAN, &CsvOptions::default()).sample;
    let named = Variables::Named(vec!["a".into(), "b".into()]);
    let with = |variables: &Variables, target| CsvOptions {
        variables: variables.clone(),
        target,
        ..CsvOptions::default()
    };
    let shuffled = "id,y,b,a\np,1,1,0\nq,0,0,1\nr,1,1,1\n";
    assert_eq!(read(shuffled, &with(&named, Target::Last)).sample, clean);
    for variables in [&named, &Variables::Positional(2)] {
        for text in [CLEAN, "a,b\n0,1\n1,0\n1,1\n", "0,1\n1,0\n1,1\n"] {
            let found = read(text, &with(variables, Target::None));
            assert_eq!((found.sample.inputs(), found.schema.target), (clean.inputs(), None));
        }
    }
    assert_eq!(
        refusal("a,c,y\n0,1,1\n", &with(&named, Target::Last)),
        "f:1: the formula uses a column \"b\", which the file does not have"
    );
    assert_eq!(
        refusal("a,b\n0,1\n", &with(&named, Target::Last)),
        "f:1: no column is left to be the target"
    );
    assert_eq!(
        refusal(CLEAN, &with(&Variables::Positional(5), Target::Last)),
        "f:1: the formula has 5 variables, but the file has 2 columns for them"
    );
}

#[test]
fn bad_tables_are_refused_with_the_place_and_cause() {
    for (text, message) in [
        ("", "f: the file is empty"),
        ("\n,\n", "f: the file is empty"),
        ("a,y\n", "f: the file has a header but no rows"),
        ("\x03\x04\0\0", "f: the file holds NUL bytes, so it is not text"),
        ("a,b,y\n0,1,1\n\n0,1\n", "f:4: the row has 2 cells, expected 3 as on line 1"),
        ("a,y\n0,1,1\n", "f:2: the row has 3 cells, expected 2 as on line 1"),
        ("a,y\n0,1\n37,1\n", "f:3: column 1 (\"a\") holds \"37\", expected 0 or 1"),
        ("a,y\n0,\n", "f:2: column 2 (\"y\") is empty, expected 0 or 1"),
        ("0,?,1\n0,1,1\n", "f:1: column 2 holds \"?\", expected 0 or 1"),
        ("a,y\n0,1\n0,\"1\n0,1\n", "f:3: a quote opens in this row and never closes"),
        ("a,a,y\n0,1,1\n", "f:1: columns 1 and 2 are both named \"a\""),
        ("a,,y\n0,1,1\n", "f:1: column 2 has no name"),
    ] {
        let found = refusal(text, &CsvOptions::default());
        assert!(found.starts_with(message), "{text:?}: {found}");
    }
}

#[test]
fn bad_choices_of_column_are_refused() {
    assert_eq!(
        refusal(CLEAN, &choose(Some("T"), None, &[])),
        r#"f:1: there is no target column "T"; give a name ("a", "b", "y") or a position from 1 to 3"#
    );
    assert_eq!(
        refusal(CLEAN, &choose(Some("y"), Some("3"), &[])),
        r#"f:1: column 3 ("y") cannot be both the count column and the target column"#
    );
    let twice = "a,a,y\n0,1,1\n";
    assert!(refusal(twice, &choose(Some("a"), None, &[])).contains("both named"));
    assert_eq!(read(twice, &choose(None, None, &["2"])).schema.names, ["a"]);
}

#[test]
fn bad_counts_are_refused() {
    let options = choose(None, Some("n"), &[]);
    for count in ["", "-1", "2.5", "1.000", "\"1,000\"", "NaN", "99999999999999999999"] {
        let found = refusal(format!("a,y,n\n0,1,{count}\n"), &options);
        assert!(found.starts_with("f:2: column 3") && found.contains("a count"), "{found}");
    }
    assert!(refusal(format!("y,n\n1,{}\n", u64::MAX), &options).contains("add up"));
}

#[test]
fn broken_gzip_is_refused() {
    let mut zipped = gzip(CLEAN.as_bytes());
    for length in 2..zipped.len() {
        let found = refusal(&zipped[..length], &CsvOptions::default());
        assert!(found.starts_with("f: the gzip data is cut off"), "{length}: {found}");
    }
    let no_trailer = refusal(&zipped[..zipped.len() - 8], &CsvOptions::default());
    assert!(no_trailer.contains("cut off after 4 lines"), "{no_trailer}");
    let checksum = zipped.len() - 5;
    zipped[checksum] ^= 1;
    assert!(refusal(zipped, &CsvOptions::default()).starts_with("f: the gzip data is damaged"));
}

#[test]
fn input_past_a_limit_is_refused() {
    let endless = CLEAN.as_bytes().chain(io::repeat(b'1'));
    let error = read_csv(endless, &CsvOptions::default()).unwrap_err();
    assert_eq!(error.to_string(), "line 5: the line is longer than the limit of 64 MiB");

    let error = read_csv("0,".repeat(COLUMN_LIMIT + 1).as_bytes(), &CsvOptions::default());
    assert!(matches!(error.unwrap_err().kind(), ErrorKind::TooManyColumns));
}

#[test]
fn a_run_of_spaces_is_never_an_ignored_cell() {
    let found = refusal("a id y\n0 p 1\n1  0\n", &choose(None, None, &["id"]));
    assert_eq!(found, "f:3: the row has 2 cells, expected 3 as on line 1");
}

#[test]
fn an_unnamed_target_is_called_y() {
    assert_eq!(read("a,b,\n1,0,1\n", &CsvOptions::default()).schema.target.unwrap(), "y");
}

#[test]
fn a_target_picked_from_several_columns_is_noted() {
    let options =
        CsvOptions { variables: Variables::Named(vec!["a".into()]), ..CsvOptions::default() };
    assert_eq!(
        read("y,a,z\n1,1,0\n", &options).schema.notes,
        [Note::TargetAssumed { position: 3 }]
    );
    assert_eq!(read("y,a\n1,1\n", &options).schema.notes, []);
}
