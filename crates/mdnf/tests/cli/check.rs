use crate::Desk;

#[test]
fn check_reports_the_conditions_and_the_verdict() {
    let desk = Desk::new()
        .with("loose.dnf", "c column 1 a\nc column 2 b\nc column 3 c\np dnf 3 2\n1 2 0\n1 2 3 0\n")
        .with("true.dnf", "p dnf 2 1\n0\n")
        .with("false.dnf", "p dnf 2 0\n")
        .with("signed.dnf", "p dnf 2 1\n1 -2 0\n");
    desk.stdout("generate --family tribes --terms 2 --width 6 -o tribes.dnf");
    insta::assert_snapshot!(desk.transcript(&[
        "check tribes.dnf --degree 2",
        "check tribes.dnf --degree 3",
        "check cooling.dnf --degree 1 --json",
        "check cooling.dnf --degree 2",
        "check loose.dnf --degree 1 --epsilon 0.1 --delta 0.01",
        "check true.dnf --degree 1",
        "check false.dnf --degree 1",
        "check signed.dnf --degree 1",
        "check cooling.dnf --degree 4",
        "check cooling.dnf --degree 1 --epsilon 2",
        "check cooling.dnf --degree 1 --delta 1e-320",
    ]));
}

#[test]
fn inexact_figures_are_labelled_and_their_safe_ends_exported() {
    let desk = Desk::new();
    desk.stdout("generate --vars 64 --terms 64 -o f.dnf");
    let report = desk.json("check f.dnf --degree 1 --json");
    let alpha = &report["figures"]["alpha"];
    assert_eq!(alpha["basis"], "sampled");
    assert_eq!(report["alpha"], alpha["interval"][0]);
    assert!(report["alpha"].as_f64() < alpha["value"].as_f64());
    assert_eq!(report["delta"].as_f64(), report["alpha"].as_f64().map(|alpha| alpha / 2.0));
    assert_eq!(report, desk.json("check f.dnf --degree 1 --json --threads 1"));
}

#[test]
fn generate_offers_the_families() {
    insta::assert_snapshot!(Desk::new().transcript(&[
        "generate --family tribes --terms 2 --width 3 --vars 8",
        "generate --family threshold --vars 5 --inputs 3 --width 2",
        "generate --family grid --width 2",
        "generate --family read-k --vars 6 --terms 4 --width 3 --reads 2",
        "generate --family read-k --vars 5 --terms 4 --width 3 --reads 2",
        "generate --family tribes --terms 2 --width 3 --vars 5",
        "generate --family threshold --vars 1000 --width 500",
        "generate --family grid --terms 4",
        "generate --vars 9 --terms 3 --width 2,4",
        "generate --family grid --width 2,4",
        "generate --vars 9 --terms 4 --reads 2",
    ]));
}
