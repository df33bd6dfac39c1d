use serde_json::json;

use crate::Desk;

#[test]
fn learn_names_the_users_columns() {
    let desk = Desk::new()
        .with("log.csv", "id,T,a,b,N\nr1,1,1,1,30\nr2,0,1,0,5\nr3,0,0,1,7\n")
        .with("odd.csv", "\"red\x1b[31m\nline\",R&D,y\n1,1,1\n1,0,0\n0,1,0\n");
    insta::assert_snapshot!(desk.transcript(&[
        "learn cooling.csv",
        "learn log.csv --target T --count N --ignore id",
        "learn odd.csv",
    ]));
}

#[test]
fn learn_explains_constants_and_contradictions() {
    let desk = Desk::new()
        .with("zeros.csv", "a,b,y\n0,1,0\n1,1,0\n")
        .with("ones.csv", "a,b,y\n0,1,1\n1,0,1\n")
        .with("clash.csv", "a,b,c,y\n0,0,1,1\n\n1,0,0,1\n0,1,0,0\n1,1,0,0\n");
    insta::assert_snapshot!(desk.transcript(&[
        "learn zeros.csv",
        "learn ones.csv",
        "learn ones.csv --quiet",
        "learn clash.csv --monotone --quiet",
    ]));
    let report = desk.json("learn clash.csv --monotone --json");
    assert_eq!(report["contradiction"], json!({"positive_line": 4, "negative_line": 6}));
}

#[test]
fn formulas_are_applied_to_tables() {
    let desk = Desk::new()
        .with("new.csv", "valve,grid,diesel\n0,1,0\n0,1,1\n")
        .with("test.csv", "a,b,c,y,n\n1,0,0,1,4\n0,1,1,0,3\n0,0,1,1,2\n0,0,0,0,1\n");
    insta::assert_snapshot!(desk.transcript(&[
        "predict cooling.dnf new.csv",
        "predict cooling.dnf new.csv --json",
        "predict cooling.dnf - < cooling.csv",
        "predict cooling.dnf test.csv --target y --count n",
        "score cooling.dnf cooling.csv",
        "score cooling.dnf test.csv --target y --count n",
        "score cooling.dnf test.csv --target y --count n --json",
    ]));
}

#[test]
fn compare_lists_what_differs() {
    let desk = Desk::new().with("other.dnf", "p dnf 3 3\n1 0\n1 2 0\n3 0\n");
    desk.stdout("generate --vars 60 --terms 2 --width 25 -o wide.dnf");
    insta::assert_snapshot!(desk.transcript(&[
        "compare cooling.dnf - < cooling.dnf",
        "compare cooling.dnf other.dnf",
        "compare cooling.dnf other.dnf --json",
        "compare cooling.dnf wide.dnf",
    ]));
}

#[test]
fn a_learned_formula_finds_its_columns_by_name() {
    let desk = Desk::new().with(
        "moved.csv",
        "diesel,spare,valve,grid,outage\n0,0,1,0,1\n1,0,0,1,1\n1,1,0,0,0\n0,1,0,1,0\n",
    );
    desk.stdout("learn cooling.csv -o h.dnf");
    assert_eq!(desk.stdout("predict h.dnf moved.csv"), "1\n1\n0\n0\n");
    desk.stdout("learn moved.csv --monotone -o moved.dnf");
    assert_eq!(desk.json("compare h.dnf moved.dnf --json")["equivalent"], true);
    assert_eq!(desk.stdout("learn cooling.csv -o -"), desk.read("h.dnf"));
}

#[test]
fn generate_and_sample_print_their_formats() {
    insta::assert_snapshot!(Desk::new().transcript(&[
        "generate --vars 9 --terms 4 --seed 3",
        "sample cooling.dnf --rows 4",
        "sample cooling.dnf --rows 2 --bias 1 --noise 1",
        "sample cooling.dnf --rows 0",
    ]));
}

#[test]
fn a_generated_formula_is_learned_back() {
    let desk = Desk::new();
    desk.stdout("generate --vars 32 --terms 32 --seed 4 -o f.dnf");
    desk.stdout("sample f.dnf --rows 8000 -o data.csv");
    assert_eq!(desk.stdout("sample - --rows 8000 --threads 3 < f.dnf"), desk.read("data.csv"));

    let report = desk.json("learn - --threads 1 -o h.dnf --json < data.csv");
    assert_eq!([&report["terms"], &report["literals"], &report["rows"]], [32, 160, 8000]);
    assert_eq!(report["train_error"], 0.0);
    assert!(report["seconds"]["read"].is_f64() && report["seconds"]["learn"].is_f64());
    assert_eq!(desk.json("compare f.dnf h.dnf --json")["equivalent"], true);
    assert_eq!(desk.json("score h.dnf data.csv --json")["accuracy"], 1.0);
}

#[test]
fn a_sample_keeps_the_formulas_names() {
    let formula = "c column 1 y\nc column 2 =a, \"b\"\np dnf 2 1\n1 2 0\n";
    let desk = Desk::new().with("named.dnf", formula);
    desk.stdout("sample named.dnf --rows 99 -o drawn.csv");
    assert!(desk.read("drawn.csv").starts_with("y,\" =a, \"\"b\"\"\",y_\n"));
    assert_eq!(desk.json("score named.dnf drawn.csv --json")["accuracy"], 1.0);
    assert_eq!(desk.stdout("learn drawn.csv -o -"), formula);
}

#[test]
fn compare_says_when_it_only_estimates() {
    let desk = Desk::new();
    desk.stdout("generate --vars 64 --terms 64 -o dense.dnf");
    let report = desk.stdout("compare cooling.dnf dense.dnf");
    assert!(report.contains("of 4194304 random inputs (95% interval: "), "{report}");
}
