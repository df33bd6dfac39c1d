//! Delimited tables whose cells are not all 0/1.

mod common;

use std::fmt::Write;

use common::{gzip, utf16};
use mdnf_io::{CsvOptions, Decimal, Note, Target, Variables, read_table};
use mdnf_table::{Column, Kind, Table};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const CLEAN: &str =
    "size,colour,ok,y\n1.5,red,yes,a\n20,dark blue,no,b\n-3.25,red,yes,a\n4,?,no,b\n";

fn read_with(text: impl AsRef<[u8]>, options: &CsvOptions) -> Table {
    let text = text.as_ref();
    read_table(text, options)
        .unwrap_or_else(|error| panic!("{}: {error}", text.escape_ascii()))
        .table
}

fn read(text: impl AsRef<[u8]>) -> Table {
    read_with(text, &CsvOptions::default())
}

fn words<'a>(cells: impl IntoIterator<Item = &'a str>) -> Column {
    Column::Categories(cells.into_iter().map(|cell| (cell != "?").then_some(cell)).collect())
}

fn clean(names: [&str; 3]) -> Table {
    let table = Table::builder(4)
        .column(names[0], Column::Numbers(vec![1.5, 20.0, -3.25, 4.0]))
        .column(names[1], words(["red", "dark blue", "red", "?"]))
        .column(names[2], Column::Numbers(vec![1.0, 0.0, 1.0, 0.0]))
        .target("y", words(["a", "b", "a", "b"]));
    table.build().unwrap()
}

#[test]
fn saved_forms_read_as_the_clean_one() {
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        CLEAN.into(),
        format!("Trial, second run\n\n{CLEAN}\n,,,\n"),
        format!("Trial of the new pumps;;;\n{european}"),
        CLEAN.replace('\n', "\r\n").replace(',', " , "),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace(',', "\t").replace('?', ""),
        CLEAN.replace("dark blue", "\"dark blue\"").replace(',', "  ").replace('?', "NA"),
        CLEAN.replace("25,red,yes", "25,red,YES"),
        CLEAN.replace("1.5", "\"1,5\"").replace("-3.25", "\"-3,25\""),
    ];
    for text in texts.map(String::into_bytes).into_iter().chain([gzip(&utf16(CLEAN))]) {
        assert_eq!(read(&text), clean(["size", "colour", "ok"]), "{}", text.escape_ascii());
    }
    for text in [CLEAN, &european, &CLEAN.replace(',', ", ")] {
        let body = text.split_once('\n').unwrap().1;
        assert_eq!(read(body), clean(["x1", "x2", "x3"]).named(false), "{body}");
    }
}

#[test]
fn a_header_is_told_from_a_row_of_words() {
    let body = "x,o,win\no,o,loss\nx,x,win\no,x,loss\nx,o,loss\n";
    assert!(!read(body).is_named());
    assert_eq!(read(format!("left,right,result\n{body}")).names(), ["left", "right"]);
    assert_eq!(read("2019,2020,y\n3,4.5,1\n5,1,0\n").names(), ["2019", "2020"]);
}

#[test]
fn a_late_word_or_number_keeps_the_rows_that_were_packed() {
    let (mut rng, rows) = (Xoshiro256PlusPlus::seed_from_u64(1), 400_000);
    let mut draw = |values: [&'static str; 2]| {
        Vec::from_iter((0..rows).map(|_| values[rng.random_range(0..2)]))
    };
    let mut cells = [["0", "1"], ["No", "Yes"], ["0", "1"], ["ok", "ok"]].map(&mut draw);
    cells[3] = draw(["3", "12"]);
    (cells[0][200_000], cells[1][rows - 1]) = ("2.5", "Maybe");
    let mut text = String::from("a,b,y,n\n");
    for row in 0..rows {
        let [a, b, y, n] = cells.each_ref().map(|column| column[row]);
        writeln!(text, "{a},{b},{y},{n}").unwrap();
    }
    let numbers =
        |cells: &[&str]| Column::Numbers(cells.iter().map(|c| c.parse().unwrap()).collect());
    let expected = Table::builder(rows)
        .column("a", numbers(&cells[0]))
        .column("b", words(cells[1].iter().copied()))
        .target("y", numbers(&cells[2]))
        .counts(cells[3].iter().map(|count| count.parse().unwrap()).collect());
    let options = CsvOptions { count: Some("n".into()), ..CsvOptions::default() };
    let found = read_table(text.as_bytes(), &options).unwrap();
    assert!(found.table == expected.build().unwrap());
    assert_eq!(found.lines.line(rows - 1), rows as u64 + 1);

    let error = read_table((text + "1,No\n").as_bytes(), &options).unwrap_err();
    assert_eq!(error.line(), Some(rows as u64 + 2));
}

#[test]
fn what_is_ambiguous_names_the_option_that_settles_it() {
    let refusal =
        |text: &str| read_table(text.as_bytes(), &CsvOptions::default()).unwrap_err().to_string();
    let mixed = "oops,1,0\n1,1,1\n0,0,0\n";
    assert!(refusal(mixed).contains("--header or --no-header"));
    for (header, rows) in [(true, 2), (false, 3)] {
        let options = CsvOptions { header: Some(header), ..CsvOptions::default() };
        assert_eq!(read_with(mixed, &options).rows(), rows);
    }

    let grouped = "a,y\n950,0\n\"1,250\",1\n";
    assert!(refusal(grouped).starts_with("line 3: column 1 (\"a\") holds \"1,250\", whose value"));
    for (mark, plain) in [(Decimal::Point, "1250"), (Decimal::Comma, "1.25")] {
        let options = CsvOptions { decimal: Some(mark), ..CsvOptions::default() };
        assert_eq!(read_with(grouped, &options), read(format!("a,y\n950,0\n{plain},1\n")));
    }
    assert_eq!(read("a;b;y\n1.250;0,5;1\n"), read("a,b,y\n1250,0.5,1\n"));
}

#[test]
fn columns_that_are_said_to_hold_words_stay_words() {
    let options = CsvOptions {
        target: Target::None,
        variables: Variables::Named(vec!["code".into()]),
        types: vec![("code".into(), Kind::Word)],
        ..CsvOptions::default()
    };
    let expected = Table::builder(2).column("code", words(["007", "1.50"])).build().unwrap();
    assert_eq!(read_with("id,code\np,007\nq,1.50\n", &options), expected);
}

#[test]
fn likely_slips_are_noted() {
    let slips = "c,y\nred,1\nblue,0\nRed.,1\nblue,0\nTotal,2\n";
    let options = CsvOptions { header: Some(true), ..CsvOptions::default() };
    assert_eq!(
        read_table(slips.as_bytes(), &options).unwrap().notes,
        [Note::TotalRow { line: 6 }, Note::Lookalikes { position: 1, lines: [2, 4] }]
    );
}

#[test]
fn fractional_counts_are_weights_and_negative_ones_are_refused() {
    let options = CsvOptions { count: Some("n".into()), ..CsvOptions::default() };
    assert_eq!(read_with("a,y,n\n0,1,0.5\n1,0,1.5\n", &options).total(), 4);
    let error = read_table(&b"a,y,n\n0,1,2\n1,0,-1\n"[..], &options).unwrap_err();
    assert!(error.to_string().starts_with("line 3: column 3 (\"n\") holds \"-1\""), "{error}");
}
