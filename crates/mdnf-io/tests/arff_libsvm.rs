//! ARFF and LIBSVM, judged against the same rows as CSV.

use itertools::Itertools;
use mdnf_io::{CsvOptions, Variables, read_table};
use mdnf_table::{Categories, Column, Table};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn read(text: &str) -> Table {
    read_table(text.as_bytes(), &CsvOptions::default())
        .unwrap_or_else(|e| panic!("{text}: {e}"))
        .table
}

#[test]
fn every_format_gives_the_same_table() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for rows in [2, 63, 64, 65, 600] {
        // A column of bits, one of numbers that are never zero, and so on in turn; then the label.
        let mut cell = |column: usize| match column % 2 {
            0 => f64::from(rng.random_range(0..2)),
            _ => f64::from(rng.random_range(9..900)) / 4.0,
        };
        let cells = Vec::from_iter((0..rows).map(|_| Vec::from_iter((0..7).map(&mut cell))));
        let spell =
            |row: &dyn Fn(&[f64]) -> String| cells.iter().map(|cells| row(cells)).join("\n");
        let set = |row: &[f64]| {
            row.iter().copied().enumerate().filter(|cell| cell.1 != 0.0).collect_vec()
        };
        let dense = spell(&|row| row.iter().join(","));
        let sparse = spell(&|row| {
            format!("{{{}}}", set(row).iter().map(|(at, v)| format!("{at} {v}")).join(", "))
        });
        let libsvm = spell(&|row| {
            format!(
                "{} {}",
                row[6],
                set(&row[..6]).iter().map(|(at, v)| format!("{}:{v}", at + 1)).join(" ")
            )
        });
        let attributes = (1..7).map(|at| format!("@attribute x{at} real\n")).join("");
        let head = format!("@relation r\n{attributes}@attribute y {{0,1}}\n@data\n");
        let expected = read(&format!("x1,x2,x3,x4,x5,x6,y\n{dense}"));
        for text in [format!("{head}{dense}"), format!("{head}{sparse}"), libsvm] {
            assert_eq!(read(&text), expected, "{text}");
        }
    }
}

#[test]
fn arff_quotes_comments_and_weights_are_read() {
    let text = "% note\r\n@RELATION 'a b'\n@Attribute 'it\\'s' { NA, \"p, q\", '?'}\n\
        @attribute class{1,2}\n@DATA\n'p, q', 1 % why\n?,2,{3}\n'?',1\n{1 2}\n";
    let words = |values: &[&str], codes| Column::Categories(Categories::from_codes(values, codes));
    let expected = Table::builder(4)
        .column("it's", words(&["NA", "p, q", "?"], &[1, Categories::MISSING, 2, 0]))
        .target("class", words(&["1", "2"], &[0, 1, 0, 1]))
        .counts(vec![1, 3, 1, 1]);
    assert_eq!(read(text), expected.build().unwrap());
}

#[test]
fn libsvm_columns_follow_the_indices_or_the_model() {
    assert_eq!(read("# c\n-1\n+1 qid:4 2:1 0:1 # d\n").names(), ["x0", "x1", "x2"]);
    assert_eq!(read("1 7:1 1000000000000:1\n").names(), ["x7", "x1000000000000"]);
    for variables in [Variables::Positional(2), Variables::Named(vec!["x1".into(), "x2".into()])] {
        let options = CsvOptions { variables, ..CsvOptions::default() };
        let found = read_table(&b"1 1:1 9:1\n0\n"[..], &options).unwrap();
        assert_eq!(found.table, read("x1,x2,y\n1,0,1\n0,0,0\n"));
    }
}

#[test]
fn bad_files_are_refused_with_the_place_and_cause() {
    let arff = |rest| format!("@relation r\n@attribute a {{p,q}}\n@attribute b real\n{rest}");
    for (text, message) in [
        (arff("@data\n"), "f: the file has a header but no rows"),
        (arff("@attribute c relational\n"), "f:4: there is no support for a relational attribute"),
        (arff("p,1\n"), "f:4: found \"p,1\", expected @relation"),
        (arff("@data\nr,1\n"), "f:5: column 1 (\"a\") holds \"r\", expected a value that"),
        (arff("@data\np,x\n"), "f:5: column 2 (\"b\") holds \"x\", expected a number"),
        (arff("@data\np\n"), "f:5: the row has 1 value, but the file declares 2"),
        (arff("@data\n'p,1\n"), "f:5: a quote opens"),
        (arff("@data\n{2 1}\n"), "f:5: found \"{2 1}\", expected values"),
        ("1 1:1\n0 2\n".into(), "f:2: found \"2\", expected a feature"),
        ("1 1:1 1:0\n".into(), "f:1: the row gives feature 1 twice"),
        ("1,2 1:1\n".into(), "f:1: there is no support for several labels"),
        ("1 1:1\n2:1\n".into(), "f:2: found \"2:1\", expected a number as the label"),
        ("p dnf 2 1\n1 0\n".into(), "f: the file is a formula"),
    ] {
        let found = read_table(text.as_bytes(), &CsvOptions::default()).unwrap_err().in_file("f");
        assert!(found.starts_with(message), "{text:?}: {found}");
    }
}
