//! Tables of numbers and words, from the file to the saved model and back.

use crate::Desk;

/// A loan is granted to the middle-aged who do not live in Ely, and to all owners of grade c.
fn loans() -> Desk {
    let mut table = String::from("case,age,town,owner,grade,loan\n");
    for row in 0..1500 {
        let (age, town) = (18 + row % 61, ["Ely", "Hull", "Bath", "York"][row / 7 % 4]);
        let (owner, grade) = (["no", "yes"][row / 3 % 2], ["a", "b", "c"][row / 11 % 3]);
        let granted = (37..52).contains(&age) && town != "Ely" || owner == "yes" && grade == "c";
        let loan = if granted { "granted" } else { "refused" };
        table += &format!("c{row},{age},{town},{owner},{grade},{loan}\n");
    }
    Desk::new().with("loans.csv", table)
}

#[test]
fn a_model_answers_in_the_users_words() {
    let desk =
        loans().with("new.csv", "grade,owner,town,age\nc,yes,Ely,20\na,no,Leeds,40\na,no,Hull,\n");
    insta::assert_snapshot!(desk.transcript(&[
        "learn loans.csv --cv 5 -o model.json",
        "predict model.json new.csv",
        "predict model.json new.csv --explain",
        "predict model.json new.csv --explain --json",
        "score model.json loans.csv",
    ]));
}

#[test]
fn options_shape_the_formula() {
    let desk = loans();
    let report = desk.json("learn loans.csv --positive refused --json");
    assert_eq!((&report["positive"], &report["train_error"]), (&"refused".into(), &0.0.into()));
    let report = desk.json("learn loans.csv --max-terms 1 --max-width 2 --json");
    assert!(report["terms"] == 1 && report["literals"].as_u64() <= Some(2), "{report}");
    let formula = desk.json("learn loans.csv --monotone --json")["formula"].to_string();
    assert!(!["<", "!=", "not "].iter().any(|negation| formula.contains(negation)), "{formula}");
}

#[test]
fn what_does_not_suit_a_model_is_named() {
    let desk = loans()
        .with("no_age.csv", "town,owner,grade\nEly,no,a\n")
        .with("words.csv", "age,town,owner,grade\n40,Ely,no,a\nforty,Ely,no,a\n")
        .with("maybe.csv", "age,town,owner,grade,loan\n40,Ely,no,a,refused\n\n40,Ely,no,a,maybe\n");
    desk.stdout("learn loans.csv -o model.json");
    insta::assert_snapshot!(desk.transcript(&[
        "learn loans.csv --target town",
        "learn loans.csv --positive lent",
        "learn loans.csv -o loans.dnf",
        "learn cooling.csv --cv 9",
        "predict model.json no_age.csv",
        "predict model.json words.csv",
        "score model.json maybe.csv",
        "score model.json loans.csv --positive refused",
    ]));
}

#[test]
fn without_a_header_the_labels_stay_where_they_were() {
    let desk = Desk::new().with("first.csv", "p,a,u\ne,b,u\np,a,v\ne,b,v\n".repeat(10));
    desk.stdout("learn first.csv --target 1 --no-header -o model.json");
    assert_eq!(desk.stdout("predict model.json first.csv"), "p\ne\n".repeat(20));
    assert_eq!(desk.json("score model.json first.csv --json")["accuracy"], 1.0);
}

#[test]
fn a_target_given_by_name_keeps_its_place_among_the_columns() {
    let rows = "u,p,a\nu,e,b\nv,p,a\nv,e,b\n".repeat(10);
    let noted = String::from_iter(rows.lines().map(|row| format!("seen,{row}\n")));
    let desk = Desk::new()
        .with("named.csv", format!("note,size,class,shape\n{noted}"))
        .with("noted.csv", noted)
        .with("bare.csv", rows);
    desk.stdout("learn named.csv --target class --ignore note -o model.json");
    for data in ["named.csv", "bare.csv", "noted.csv --ignore 1"] {
        assert_eq!(desk.stdout(&format!("predict model.json {data}")), "p\ne\n".repeat(20));
        assert_eq!(desk.json(&format!("score model.json {data} --json"))["accuracy"], 1.0);
    }
    let said = desk.transcript(&["predict model.json bare.csv"]);
    assert!(said.contains("left out column 2 as the labels"), "{said}");
}

#[test]
fn a_lone_row_with_no_header_is_predicted() {
    let desk = loans().with("one.csv", "c9,40,Hull,,a\n");
    desk.stdout("learn loans.csv -o model.json");
    assert_eq!(desk.stdout("predict model.json one.csv"), "granted\n");
}

#[test]
fn yes_is_one_category_in_any_case() {
    let desk = Desk::new()
        .with("old.csv", format!("reply,y\n{}", "Yes,1\nNo,0\nmaybe,0\nlater,0\n".repeat(20)))
        .with("new.csv", "reply\nYES\nmaybe\nyes\n");
    desk.stdout("learn old.csv -o model.json");
    assert_eq!(desk.stdout("predict model.json new.csv"), "1\n0\n1\n");
}

#[test]
fn a_model_remembers_its_output_of_a_pla() {
    let desk = Desk::new().with("two.pla", ".i 2\n.o 2\n11 10\n1- 01\n");
    desk.stdout("learn two.pla --target 2 -o model.json");
    assert_eq!(desk.stdout("predict model.json two.pla"), "0\n1\n0\n1\n");
    assert_eq!(desk.json("score model.json two.pla --json")["accuracy"], 1.0);
}

#[test]
fn a_last_column_of_counts_points_to_the_option() {
    let desk = Desk::new().with("log.csv", "a,b,T,N\n0,0,0,90\n0,1,0,7\n1,1,1,3\n");
    assert!(desk.transcript(&["learn log.csv"]).contains("give it to --count"));
}
