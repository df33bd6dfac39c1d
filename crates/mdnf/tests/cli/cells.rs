//! What cells mean. The files in `cases/` are made up, and each stands for a kind of slip.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use mdnf_core::mix;

use crate::Desk;

fn cases() -> Desk {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/cases");
    fs::read_dir(folder).unwrap().map(Result::unwrap).fold(Desk::new(), |desk, file| {
        desk.with(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap())
    })
}

/// A table of `rows` rows, each made from its number.
fn table(header: &str, rows: u64, row: impl Fn(u64) -> String) -> String {
    format!("{header}\n{}\n", (0..rows).map(row).join("\n"))
}

impl Desk {
    /// The terms that `learn` finds with these words, which must fit every row.
    fn terms(&self, words: &str) -> String {
        let report = self.json(&format!("learn {words} --json"));
        assert_eq!(report["train_error"], 0.0, "{words}");
        let term = |term: &serde_json::Value| {
            term["names"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).join(" & ")
        };
        report["formula"].as_array().unwrap().iter().map(term).sorted().join(" | ")
    }

    fn assert_says(&self, line: &str, words: &str) {
        let said = self.transcript(&[line]);
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn each_table_gives_its_rule() {
    let desk = cases();
    for (file, rule) in [
        ("dates.csv", "day >= 2024-01-07"),
        ("dates.arff", "day >= 2024-01-07"),
        ("tenths.csv", "x >= 0.66"),
        ("amount-paid.csv", "AMOUNT_PAID >= 400"),
        ("quoted-na.csv", "region = NA"),
        ("empty-string.arff", "a = \"\""),
        ("leading-zeros.csv", "zip = 01234"),
        ("postcodes.csv.gz", "zip = 02134 | zip = 09541 | zip = 60075"),
        ("huge-integers.csv", "acct = 9007199254740993"),
        ("stray-word.csv.gz", "income >= 100000"),
        ("accounting.csv", "profit < 0"),
        ("missing-label.arff", "a"),
        ("title.pla", "x1 & x2"),
        ("keyword.pla", "x1 & x2"),
        ("wrap.pla", "a & b"),
        ("keel.dat", "size >= 5"),
        ("padded.csv.gz", "a"),
    ] {
        assert_eq!(desk.terms(file), rule, "{file}");
    }
    assert_eq!(desk.json("learn counting-header-2.csv --json")["rows"], 12);
}

#[test]
fn each_row_gets_the_label_that_the_model_means() {
    let loans = table("age,income,housing,guarantor,y", 400, |row| {
        let (age, housing) = (20 + row % 50, ["own", "rent", "board"][row as usize % 3]);
        format!("{age},{},{housing},no,{}", 100 * row, u8::from(age > 60 || housing == "own"))
    });
    let desk = cases().with("loans.csv", loans).with("gaps.csv", "day\n2024-02-01\n\n2024-02-01\n");
    for name in ["loans", "dates", "grades"] {
        desk.stdout(&format!("learn {name}.csv -o {name}.json"));
    }
    for (words, labels) in [
        ("loans.json empty-row.csv", "0 0 1"),
        ("counting-header.json counting-header.csv", "True False True"),
        ("dates.json dates-later.csv", "1 0"),
        ("dates.json gaps.csv", "1 0 1"),
        ("python-dates.json python-dates.csv", "True True False"),
        ("zero-based.json zero-based.svm --first-index 0", "1 0"),
        ("word-na.json word-na.csv", "1 0"),
        ("grades.json grades-as-floats.csv", "1 0"),
    ] {
        assert_eq!(desk.stdout(&format!("predict {words}")).lines().join(" "), labels, "{words}");
    }
    desk.assert_says("predict loans.json unseen-word.csv", "never saw in 1 cell (\"Own\")");
}

#[test]
fn what_is_assumed_or_refused_is_named() {
    let desk = cases()
        .with("a.npy", b"\x93NUMPY\x01\0")
        .with("a.zip", b"PK\x03\x04junk")
        .with("a.pq", b"PAR1\x15junk");
    for (line, words) in [
        ("predict zero-based.json zero-based.svm", "start at 0 or 1; give --first-index"),
        ("learn stray-word.csv.gz", "read as missing, in 1 cell (\"unknown\")"),
        ("learn missing-label.arff", "left out 1 row that has no label"),
        ("learn windows-1252-header.csv", ".csv:1: the row is not valid UTF-8"),
        ("learn rows.jsonl", "the file is JSON"),
        ("learn stray-quote.csv", ".csv:2: a quote opens in this row and closes inside"),
        ("learn a.npy", "the file is a NumPy array"),
        ("learn a.zip", "the file is a ZIP archive"),
        ("learn a.pq", "the Parquet file cannot be read"),
        ("learn cooling.csv -o out.png", "cannot be saved as .png"),
        ("sample cooling.dnf --rows 1 -o out.parquet", "cannot be saved as .parquet"),
        ("learn cooling.csv --type pump=word", "there is no typed column \"pump\""),
    ] {
        desk.assert_says(line, words);
    }
    assert!(!desk.path("out.png").exists());
}

#[test]
fn the_order_of_day_and_month_is_shown_given_or_remembered() {
    let days = |last| {
        table("day,y", 4 * last, move |row| {
            format!("{}/03/2024,{}", 1 + row % last, u8::from(row % last > 5))
        })
    };
    let desk = Desk::new()
        .with("clear.csv", days(28))
        .with("unclear.csv", days(12))
        .with("us.csv", "day\n03/25/2024\n");
    assert_eq!(desk.terms("clear.csv -o model.json"), "day >= 2024-03-07");
    assert_eq!(desk.json("score model.json unclear.csv --json")["accuracy"], 1.0);
    desk.assert_says("predict model.json us.csv", "expected a date with the day before the month");
    desk.assert_says("learn unclear.csv", "day and month cannot be told apart in \"1/03/2024\"");
    assert_eq!(desk.terms("unclear.csv --type day=dmy"), "day >= 2024-03-07");
    assert!(desk.terms("unclear.csv --type day=mdy").starts_with("day >= 2024-06"));
}

#[test]
fn a_model_that_knows_dates_or_states_as_words_keeps_its_meaning() {
    let desk = cases();
    for (word, other) in [("2024-01-05", "2024-01-06"), ("failed", "ok")] {
        let (model, rows) =
            (desk.read("word-na.json").replace("NA", word), format!("a\n{word}\n{other}\n"));
        fs::write(desk.path("old.json"), &model).unwrap();
        fs::write(desk.path("rows.csv"), &rows).unwrap();
        assert_eq!(desk.stdout("predict old.json rows.csv --header"), "1\n0\n");
        let options = mdnf::io::CsvOptions {
            target: mdnf::io::Target::None,
            header: Some(true),
            ..Default::default()
        };
        let table = mdnf::io::read_table(rows.as_bytes(), &options).unwrap().table;
        let labels = mdnf::io::read_model(model.as_bytes()).unwrap().predict(&table).unwrap();
        assert!(labels.iter().eq([true, false]), "{word}");
    }
}

#[test]
fn whole_numbers_that_act_as_codes_are_learned_as_words_are() {
    let rows = |prefix: &str| {
        table("code,y", 3000, |row| {
            let code = mix(row) % 150;
            format!("{prefix}{},{}", 1000 + 7 * code, u8::from(mix(code).is_multiple_of(8)))
        })
    };
    let desk = Desk::new().with("numbers.csv", rows("")).with("words.csv", rows("c"));
    assert_eq!(desk.terms("numbers.csv"), desk.terms("words.csv").replace("= c", "= "));
}

#[test]
fn a_log_of_states_is_saved_as_a_formula() {
    let log = table("pump,fan,side,y", 64, |row| {
        let [pump, fan] = [row & 1, row >> 1 & 1].map(|bit| ["ok", "Failed"][bit as usize]);
        format!(
            "{pump},{fan},{},{}",
            ["left", "right"][row as usize >> 2 & 1],
            u8::from(row & 3 == 3)
        )
    });
    let desk = Desk::new().with("log.csv", log);
    assert_eq!(desk.terms("log.csv --ignore side -o log.dnf"), "pump = Failed & fan = Failed");
    assert_eq!(desk.json("score log.dnf log.csv --json")["accuracy"], 1.0);
    desk.assert_says("learn log.csv -o all.dnf", "--type COL=flag");
    desk.stdout("learn log.csv --type side=flag -o all.dnf");
    assert!(desk.read("all.dnf").ends_with("p dnf 3 1\n1 2 0\n"));
}

#[test]
fn options_settle_what_cannot_be_guessed() {
    let rows = table("id,load,y", 200, |row| {
        let load = if row % 9 == 0 { -999 } else { row as i64 % 20 };
        format!("{row},{load},{}", u8::from(row >= 100 && load >= 0))
    });
    let desk = Desk::new().with("a.csv", rows).with("new.csv", "id,load\n150,-999\n150,3\n");
    assert_eq!(
        desk.terms("a.csv --type id=number --missing -999 -o model.json").split(" & ").nth(1),
        Some("load is not missing")
    );
    assert_eq!(desk.stdout("predict model.json new.csv"), "0\n1\n");
}

#[test]
fn a_count_that_was_0_or_1_in_learning_may_be_2() {
    let desk = Desk::new().with("two.csv", "valve,grid,diesel\n2,0,0\n0,3,0\n");
    desk.stdout("learn cooling.csv -o model.json");
    assert_eq!(desk.stdout("predict model.json two.csv"), "1\n0\n");
    desk.assert_says("predict cooling.dnf two.csv", "holds \"2\", expected 0 or 1");
}

#[test]
fn a_flag_of_two_numbers_keeps_its_sides() {
    let rows = table("x,y", 90, |row| if row % 3 == 0 { "2,1".into() } else { "1,0".into() });
    let desk = Desk::new().with("a.csv", rows).with("ones.csv", "x\n1\n1\n");
    assert_eq!(desk.terms("a.csv --type x=flag -o model.json -o a.sql"), "x = 2");
    assert_eq!(desk.stdout("predict model.json ones.csv"), "0\n0\n");
    assert!(desk.read("a.sql").contains("IN ('2', '2.0', 'true', 'yes')"));
}

#[test]
fn the_one_column_of_a_model_is_not_split() {
    let rows =
        table("town,y", 90, |row| ["New York,1", "San Jose,0", "Ely,0"][row as usize % 3].into());
    let desk = Desk::new().with("a.csv", rows).with("new.csv", "town\nNew York\nSan Jose\n");
    desk.stdout("learn a.csv -o model.json");
    assert_eq!(desk.stdout("predict model.json new.csv"), "1\n0\n");
}
