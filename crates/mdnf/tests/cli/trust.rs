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
    let common = "a,b,c,n,y\n1,0,0,900,1\n0,1,0,900,0\n0,0,1,900,0\n";
    let desk = (Desk::new().with("common.csv", common))
        .with("rare.csv", format!("{common}0,1,1,2,1\n"))
        .with("few.csv", "a,b,n,y\n1,0,1,1\n0,1,1,0\n");
    let reports = ["common", "rare", "few"]
        .map(|name| desk.json(&format!("learn {name}.csv --count n --json")));
    let advice = reports.each_ref().map(|report| &report["trust"]["rows"]);
    assert_eq!(advice, ["enough", "more_would_help", "too_few"]);
    assert!((1e-9..0.02).contains(&reports[0]["error_bound"].as_f64().unwrap()));
    assert_eq!(reports[1]["trust"]["weak_terms"], 1);
    assert_eq!([0, 1].map(|term| &reports[1]["formula"][term]["weak"]), [false, true]);
    let text = desk.stdout("learn rare.csv --count n");
    assert!(text.contains("\n?       2        2  b & c\n"), "{text}");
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
