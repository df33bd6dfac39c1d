use serde_json::json;

use crate::Desk;

#[test]
fn a_signed_formula_labels_its_own_sample() {
    let desk = Desk::new();
    desk.stdout("generate --vars 12 --terms 6 --width 3 --signed -o f.dnf");
    assert!(desk.read("f.dnf").contains('-'));
    desk.stdout("sample f.dnf --rows 500 -o rows.csv");
    assert_eq!(desk.json("score f.dnf rows.csv --json")["accuracy"], 1.0);
}

#[test]
fn compare_minds_signs_and_sees_through_different_terms() {
    let desk = Desk::new()
        .with("split.dnf", "p dnf 2 2\n1 2 0\n1 -2 0\n")
        .with("whole.pla", ".i 2\n.o 1\n1- 1\n")
        .with("half.dnf", "p dnf 2 1\n1 2 0\n");
    assert_eq!(desk.json("compare split.dnf whole.pla --json")["equivalent"], true);
    let report = desk.json("compare split.dnf half.dnf --json");
    assert_eq!(report["missing_terms"], json!([[1, -2]]));
    assert_eq!(report["disagreement"]["rate"], 0.25);
    assert!(desk.stdout("compare split.dnf half.dnf").contains("missing  x1 & not x2"));
}

#[test]
fn generate_writes_the_format_that_the_name_asks_for() {
    let (desk, generate) = (Desk::new(), "generate --vars 12 --terms 6 --width 3 --signed -o");
    desk.stdout(&format!("{generate} f.dnf"));
    desk.stdout(&format!("{generate} f.pla"));
    assert!(desk.read("f.pla").starts_with(".i 12\n"));
    assert_eq!(desk.json("compare f.dnf f.pla --json")["equivalent"], true);
    assert!(!desk.run(&format!("{generate} f.json")).status.success());
    assert!(!desk.path("f.json").exists());
}
