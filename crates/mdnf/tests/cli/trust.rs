//! How `learn` ends, and what it says of its result.

use serde_json::json;

use crate::Desk;

/// `noise.csv` has random labels.
fn noisy_desk(rows: usize) -> Desk {
    let desk = Desk::new().with("false.dnf", "p dnf 64 0\n");
    desk.stdout(&format!("sample false.dnf --rows {rows} --noise 0.5 -o noise.csv"));
    desk
}

#[test]
fn the_advice_follows_the_evidence() {
    // Every state of three idle parts, with each of three others failed alone.
    let state = |at: usize| {
        format!(
            "{},{},{},{},{},{}\n",
            ["1,0,0", "0,1,0", "0,0,1"][at % 3],
            at / 3 % 2,
            at / 6 % 2,
            at / 12,
            100 + at % 5,
            u8::from(at.is_multiple_of(3))
        )
    };
    let common = format!("a,b,c,d,e,f,n,y\n{}", String::from_iter((0..24).map(state)));
    let desk = (Desk::new().with("common.csv", &common))
        .with("rare.csv", format!("{common}0,1,1,0,0,0,1,1\n"))
        .with("few.csv", "a,b,n,y\n1,0,1,1\n0,1,1,0\n");
    let reports = ["common", "rare", "few"]
        .map(|name| desk.json(&format!("learn {name}.csv --count n --json")));
    let advice = reports.each_ref().map(|report| &report["trust"]["rows"]);
    assert_eq!(advice, ["enough", "more_would_help", "too_few"]);
    assert!((1e-9..0.03).contains(&reports[0]["error_bound"].as_f64().unwrap()));
    assert_eq!(reports[1]["trust"]["weak_terms"], 1);
    assert_eq!([0, 1].map(|term| &reports[1]["formula"][term]["weak"]), [false, true]);
    let text = desk.stdout("learn rare.csv --count n");
    assert!(text.contains("\n?       1        1  b & c\n"), "{text}");
    assert!(text.contains("Error on unseen rows: at most "), "{text}");

    assert_eq!(desk.json("learn cooling.csv --json")["error_bound"], 0.0);
    let calibrated = desk.json("learn cooling.csv --algorithm calibrated --json");
    assert_eq!(calibrated.get("error_bound"), Some(&json!(null)));
}

#[test]
fn random_labels_have_no_structure() {
    let desk = noisy_desk(600);
    assert_eq!(desk.json("learn noise.csv --json")["ending"], "no_structure");
    assert!(desk.stdout("learn noise.csv --effort 0.5").contains("No structure found"));
}

#[test]
fn a_time_limit_saves_the_formula_so_far() {
    let desk = noisy_desk(3000);
    let report = desk.json("learn noise.csv --time-limit 0 --json -o h.dnf");
    assert_eq!([&report["ending"], &report["trust"]["rows"]], [&json!("cut_short"), &json!(null)]);
    assert_eq!(desk.json("score h.dnf noise.csv --json")["false_negatives"], report["missed"]);
    assert!(desk.stdout("learn noise.csv --time-limit 0").contains("Cut short"));
    assert_eq!(desk.json("learn cooling.csv --time-limit 1e300 --json")["ending"], "fitted");
}

#[test]
fn a_long_formula_is_abridged_only_if_it_is_saved() {
    let desk = Desk::new();
    desk.stdout("generate --family threshold --vars 10 --width 2 -o f.dnf");
    desk.stdout("sample f.dnf --rows 30000 -o data.csv");
    assert_eq!(desk.stdout("learn data.csv").matches(" & ").count(), 45);
    let abridged = desk.stdout("learn data.csv -o h.dnf");
    assert_eq!(abridged.matches(" & ").count(), 20);
    assert!(abridged.contains("25 more in the saved file"), "{abridged}");
}

#[test]
fn heavy_noise_leaves_it_unclear_whether_rows_would_help() {
    let desk = Desk::new().with("f.dnf", "p dnf 20 1\n1 2 0\n");
    desk.stdout("sample f.dnf --rows 8000 --noise 0.22 -o data.csv");
    let report = desk.json("learn data.csv --json");
    assert_eq!([&report["ending"], &report["trust"]["rows"]], ["noisy", "unclear"]);
    assert!(desk.stdout("learn data.csv").contains("More rows may or may not help"));
}

#[test]
fn a_rule_below_one_half_is_listed_apart() {
    let desk = Desk::new().with("rare.csv", "abroad,fraud,n\n1,1,90\n1,0,160\n0,1,10\n0,0,9840\n");
    insta::assert_snapshot!(desk.transcript(&["learn rare.csv --count n"]));
    let report = desk.json("learn rare.csv --count n --json");
    assert_eq!(
        (&report["terms"], &report["other_rules"][0]["names"]),
        (&json!(0), &json!(["abroad"]))
    );
}

#[test]
fn exact_fits_every_row_or_names_two_that_clash() {
    let desk = (Desk::new().with("f.dnf", "p dnf 30 1\n1 2 0\n"))
        .with("clash.csv", "a,b,y\n1,0,1\n0,1,0\n\n1,0,0\n")
        .with("below.csv", "a,b,y\n1,0,1\n1,1,0\n");
    desk.stdout("sample f.dnf --rows 1000 --noise 0.01 -o data.csv");
    let (noisy, exact) =
        (desk.json("learn data.csv --suspects --json"), desk.json("learn data.csv --exact --json"));
    assert_eq!((&noisy["terms"], &exact["ending"]), (&json!(1), &json!("fitted")));
    let data = desk.read("data.csv");
    let is_wrong = |row: &str| row.starts_with("1,1") != row.ends_with('1');
    let wrong = Vec::from_iter(
        data.lines().zip(1..).skip(1).filter(|(row, _)| is_wrong(row)).map(|(_, line)| line),
    );
    assert!(!wrong.is_empty() && noisy["suspects"] == json!(wrong));
    insta::assert_snapshot!(
        desk.transcript(&["learn clash.csv --exact", "learn below.csv --exact --monotone"])
    );
}

#[test]
fn a_specification_is_covered_with_the_fewest_terms() {
    let cyclic = ".i 3\n.o 1\n001 1\n010 1\n011 1\n100 1\n101 1\n110 1\n";
    let desk = Desk::new()
        .with("cyclic.pla", cyclic)
        .with("open.pla", ".i 3\n.o 1\n000 1\n011 1\n101 1\n110 1\n111 -\n");
    assert_eq!(desk.json("learn cyclic.pla --json")["terms"], 3);
    let report = desk.json("learn open.pla --json");
    assert_eq!([&report["ending"], &report["trust"]["rows"]], ["fitted", "specified"]);
    assert!(!desk.stdout("learn open.pla").contains("unseen"));
}

#[test]
fn a_far_shorter_formula_that_nearly_fits_a_whole_table_is_mentioned() {
    let row = |at: usize| {
        let cells = String::from_iter((0..8).map(|bit| format!("{},", at >> bit & 1)));
        format!("{cells}{}\n", u8::from((at & 3 == 3) != (at == 0b1010_0100)))
    };
    let desk = Desk::new().with("all.csv", String::from_iter((0..256).map(row)));
    let report = desk.json("learn all.csv --json");
    assert_eq!(
        (&report["ending"], &report["near_fit"]),
        (&json!("fitted"), &json!({"terms": 1, "literals": 2, "errors": 1}))
    );
    assert_eq!(desk.json("learn all.csv --max-terms 1 --json")["missed"], 1);
}

#[test]
fn copies_stay_on_one_side_of_every_split() {
    let desk = noisy_desk(300);
    let data = desk.read("noise.csv");
    let (header, rows) = data.split_once('\n').unwrap();
    let desk = desk.with("copied.csv", format!("{header}\n{}", rows.repeat(10)));
    let report = desk.json("learn copied.csv --exact --cv 3 --json");
    assert_eq!([&report["ending"], &report["trust"]["copies"]], [&json!("fitted"), &json!(true)]);
    assert!(
        report["error_bound"].as_f64() > Some(0.5)
            && report["cv"]["accuracy"].as_f64() < Some(0.65)
    );
    assert_eq!(desk.json("learn copied.csv --json")["ending"], "no_structure");
}

#[test]
fn rows_that_all_repeat_are_copies_even_of_few_columns() {
    let row = |at: u64| format!("{at}.5,{}\n", mdnf_core::mix(at) & 1).repeat(10);
    let desk =
        Desk::new().with("one.csv", format!("x,y\n{}", String::from_iter((0..300).map(row))));
    let report = desk.json("learn one.csv --exact --json");
    assert!(
        report["trust"]["copies"] == true && report["error_bound"].as_f64() > Some(0.5),
        "{report}"
    );
}

#[test]
fn cross_validation_deals_counted_examples_singly() {
    let desk = Desk::new().with("log.csv", "a,n,y\n0,900,0\n1,101,1\n");
    assert_eq!(desk.json("learn log.csv --count n --cv 2 --json")["cv"]["accuracy"], 1.0);
}

#[test]
fn an_exact_fit_finds_the_terms_that_the_default_does() {
    let desk = Desk::new();
    desk.stdout("generate --vars 32 --terms 256 -o truth.dnf");
    desk.stdout("sample truth.dnf --rows 30000 -o rows.csv");
    desk.stdout("learn rows.csv --exact -o found.dnf");
    assert_eq!(desk.json("compare truth.dnf found.dnf --json")["equivalent"], true);
}

#[test]
fn rows_of_a_truth_table_are_named_by_their_inputs() {
    let desk = Desk::new().with("a.pla", ".i 2\n.o 1\n10 1\n");
    let said = desk.transcript(&["learn a.pla --monotone --exact"]);
    assert!(said.contains("the input 11 has every 1 of the input 10"), "{said}");
}

#[test]
fn unexplained_positives_are_never_enough() {
    let desk = Desk::new().with("f.dnf", "p dnf 40 1\n1 2 0\n");
    let rows = desk.stdout("sample f.dnf --rows 4000");
    let spoil = |(at, row): (usize, &str)| {
        if at % 50 == 49 { format!("{}1\n", &row[..row.len() - 1]) } else { format!("{row}\n") }
    };
    let desk = desk.with("data.csv", String::from_iter(rows.lines().enumerate().map(spoil)));
    let report = desk.json("learn data.csv --json");
    assert_eq!(
        (&report["trust"]["rows"], &report["trust"]["unexplained"]),
        (&json!("unclear"), &report["missed"])
    );
    assert!(report["missed_bound"].as_f64() > report["error_bound"].as_f64());
}

#[test]
fn weighted_reports_count_rows_and_keep_the_users_scale() {
    let desk = Desk::new()
        .with("w.csv", format!("a,y,w\n{}", "1,1,2.5\n0,0,0.5\n".repeat(20) + "1,0,0.5\n"));
    let report = desk.json("learn w.csv --count w --json -o m.json");
    assert_eq!(
        [&report["examples"], &report["formula"][0]["support"], &report["false_alarms"]],
        [41, 20, 1]
    );
    let total = desk.json("score m.json w.csv --count w --json")["examples"].as_f64().unwrap();
    assert!((total - 60.5).abs() < 0.5, "{total}");
}

#[test]
fn independent_rows_of_a_few_words_count_in_full() {
    let row = |at: u64| {
        let word = mdnf_core::mix(at) % 12;
        format!("w{word},{}\n", u8::from(word > 5 || word == 5 && at.is_multiple_of(2)))
    };
    let desk = Desk::new().with("a.csv", format!("x,y\n{}", String::from_iter((0..300).map(row))));
    assert!(desk.json("learn a.csv --json")["train_error"].as_f64() < Some(0.06));
}
