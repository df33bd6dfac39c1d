//! `model.json` and SQL. `model-v1.json` stands for the files that users have saved: never edit it.

use mdnf_io::{CsvOptions, Target, read_model, read_table, write_model, write_sql};
use mdnf_table::{Rule, Test, Value};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const VERSION_1: &str = include_str!("model-v1.json");

#[test]
fn a_version_1_file_predicts_as_it_did() {
    let model = read_model(VERSION_1.as_bytes()).unwrap();
    let rows = "grade,owner,\"the \"\"town\"\"\",age\n\
        1,yes,Ely,37\n1,yes,O'Fallon,37\n1,yes,,52\n1,yes,Ely,52.5\n2,no,Ely,\n1,no,Ely,80\n1,no,,80\n";
    let options = CsvOptions { target: Target::None, ..CsvOptions::default() }.for_model(&model);
    let table = read_table(rows.as_bytes(), &options).unwrap().table;
    assert_eq!(
        model.fired(&table).unwrap(),
        [Some(0), None, Some(0), None, Some(1), Some(2), None]
    );
    let chances = model.probabilities(&table).unwrap();
    let evidence = [&model.rules[0].evidence, &model.otherwise];
    assert_eq!(chances[..2], evidence.map(|evidence| evidence.probability()));
}

#[test]
fn reading_undoes_writing() {
    let (model, mut text) = (read_model(VERSION_1.as_bytes()).unwrap(), Vec::new());
    write_model(&mut text, &model).unwrap();
    assert_eq!(read_model(&text[..]).unwrap(), model);
    let resaved = format!("\u{feff}\r\n{}", VERSION_1.replace('\n', "\r\n"));
    assert_eq!(read_model(resaved.as_bytes()).unwrap(), model);
}

#[test]
fn any_words_and_numbers_read_back_exactly() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let letters = Vec::from_iter("a1 \"'\\\n\0\u{7f}\u{9b}\u{202e}é🙂".chars());
    for _ in 0..300 {
        let mut model = read_model(VERSION_1.as_bytes()).unwrap();
        for (place, condition) in model.rules[0].conditions.iter_mut().enumerate() {
            let word = String::from_iter((0..6).map(|_| letters.choose(&mut rng).unwrap()));
            let number = Some(f64::from_bits(rng.random())).filter(|number| number.is_finite());
            model.columns[place].name += &word;
            condition.or_missing = rng.random();
            condition.test = match (rng.random_range(0..3), number) {
                (0, Some(number)) => Test::AtLeast(number),
                (1, Some(number)) => Test::IsNot(Value::Number(number)),
                _ => Test::Is(Value::Word(word)),
            };
        }
        model.otherwise.negatives = rng.random();
        model.other_rules.push(Rule { rate: rng.random(), ..model.rules[0].clone() });
        model.baseline = rng.random_range(0.0..0.5);
        let mut text = Vec::new();
        write_model(&mut text, &model).unwrap();
        assert_eq!(read_model(&text[..]).unwrap(), model);
    }
}

#[test]
fn damaged_and_newer_files_are_refused_by_name() {
    let cases = [
        (VERSION_1.replace("\"version\": 1", "\"version\": 3, \"new\": 0"), "is of version 3"),
        (VERSION_1.replace("\"version\": 1,", ""), "its version is null"),
        (VERSION_1[..300].into(), "is damaged: EOF"),
        (VERSION_1.replace("at_least", "at_most"), "unknown variant `at_most`"),
        (VERSION_1.replace("\"grade\", \"unused\"", "\"unused\""), "a rule uses \"grade\""),
        (VERSION_1.replace("\"unused\"", "\"age\""), "a column twice"),
        (VERSION_1.replace("at_least", "at\\nleast"), "unknown variant `at\\nleast`"),
        (VERSION_1.replace("\"examples\"", "\"rate\": 0.4, \"examples\""), "the rate 0.4"),
        (VERSION_1.replace("\"otherwise\"", "\"baseline\": 0.6, \"otherwise\""), "baseline is 0.6"),
        ("{\"terms\": 3}".into(), "not a model"),
    ];
    for (text, cause) in cases {
        let message = read_model(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn sql_quotes_names_and_values() {
    let mut sql = Vec::new();
    write_sql(&mut sql, &read_model(VERSION_1.as_bytes()).unwrap()).unwrap();
    let expected = r#"(
     ("age" >= 37 AND "age" < 52.5 AND ("the ""town""" <> 'O''Fallon' OR "the ""town""" IS NULL) AND LOWER(TRIM(CAST("owner" AS CHAR(255)))) IN ('1', '1.0', 'true', 'yes'))
  OR ("age" IS NULL AND "grade" = 2)
  OR ("age" >= 80 AND "the ""town""" IS NOT NULL AND "grade" < 2)
) IS TRUE
"#;
    assert_eq!(String::from_utf8(sql).unwrap(), expected);
}
