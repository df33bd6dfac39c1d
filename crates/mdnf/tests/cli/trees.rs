//! From a log to a tree, its figures and its other forms.

use insta::assert_snapshot;
use serde_json::json;

use crate::Desk;

const PLANT: &str = "toplevel outage; outage or valve pumps; pumps 2of3 a b train; train or c d;
    valve prob=0.01; a prob=0.1; b prob=0.2; c prob=0.05; d prob=0.3;";

fn desk() -> Desk {
    let desk = Desk::new().with("plant.dft", PLANT);
    desk.stdout("sample plant.dft --rows 5000 -o log.csv");
    desk
}

#[test]
fn a_tree_is_learned_saved_applied_and_compared() {
    let desk = desk();
    let report = desk.json("learn log.csv --tree --json -o m.json -o m.dnf -o m.xml -o m.dft");
    assert_eq!([&report["gates"], &report["gate_inputs"], &report["cut_sets"]], [3, 7, 6]);
    for model in ["m.json", "m.dnf", "m.xml", "m.dft"] {
        assert_eq!(desk.json(&format!("compare plant.dft {model} --json"))["equivalent"], true);
        assert_eq!(desk.json(&format!("score {model} log.csv --json"))["accuracy"], 1.0);
    }
    let [remembered, measured] = ["m.json", "plant.dft --data log.csv"]
        .map(|source| desk.json(&format!("quantify {source} --json")));
    assert_eq!(
        remembered["probability"].as_f64().map(|p| p as f32),
        measured["probability"].as_f64().map(|p| p as f32)
    );
    assert_eq!(measured["log"]["dependent"], json!([]));
    let desk = desk.with("new.csv", "d,c,b,a,valve\n1,0,0,1,0\n1,1,0,0,0\n0,0,0,0,1\n1,0,0,1,0\n");
    assert_eq!(
        desk.stdout("predict m.json new.csv --explain"),
        "1\t1\ta & d\n0\t\t\n1\t2\tvalve\n1\t1\ta & d\n"
    );
}

#[test]
fn figures_are_those_worked_out_by_hand() {
    let found = desk().json("quantify plant.dft --json");
    let (train, close) = (1.0 - 0.95 * 0.7, |value: &serde_json::Value, expected: f64| {
        (value.as_f64().unwrap() / expected - 1.0).abs() < 1e-12
    });
    let pumps = 0.1 * 0.2 + train * (0.1 * 0.8 + 0.9 * 0.2);
    let top = 0.01 + 0.99 * pumps;
    let valve =
        found["events"].as_array().unwrap().iter().find(|event| event["name"] == "valve").unwrap();
    assert!(close(&found["probability"], top) && found["cut_sets"] == 6);
    assert!(
        close(&valve["birnbaum"], 1.0 - pumps)
            && close(&valve["fussell_vesely"], 1.0 - pumps / top)
    );
    assert!(close(&valve["raw"], 1.0 / top) && close(&valve["rrw"], top / pumps));
}

#[test]
fn thresholds_move_and_words_are_read() {
    let row = |at: usize| {
        let (load, heat, site) =
            (at * 37 % 1000, at * 101 % 997, ["north", "south", "east"][at % 3]);
        let votes =
            usize::from(load >= 613) + usize::from(heat < 271) + usize::from(site == "east");
        format!("{load},{heat},{site},{}\n", if votes >= 2 { "trip" } else { "run" })
    };
    let desk = Desk::new().with(
        "t.csv",
        "load,heat,site,state\n".to_owned() + &String::from_iter((0..9000).map(row)),
    );
    assert!(desk.stdout("learn t.csv --tree --positive trip").contains("state = at least 2 of ("));
    let report = desk.json("learn t.csv --tree --json --cv 2");
    assert_eq!((&report["gate_inputs"], &report["train_error"]), (&json!(3), &json!(0.0)));
    assert!(report["cv"]["accuracy"].as_f64().unwrap() > 0.995);
}

#[test]
fn exact_fits_any_labels_of_distinct_numbers() {
    let rows = (0..150_u32).map(|at| format!("{at}.5,{}\n", (at * at % 31).count_ones() % 2));
    let desk = Desk::new().with("t.csv", "x,y\n".to_owned() + &String::from_iter(rows));
    desk.stdout("learn t.csv --tree --exact --effort 0.05 -o m.json");
    assert_eq!(desk.json("score m.json t.csv --json")["accuracy"], 1.0);
}

#[test]
fn reports_and_refusals() {
    let linked = (0..400).map(|at| format!("0,{0},{0},0,{1}\n", usize::from(at % 5 == 0), at % 2));
    let desk = desk()
        .with("linked.csv", "valve,a,b,c,d\n".to_owned() + &String::from_iter(linked))
        .with("less.dft", PLANT.replace("train or c d", "train or c"))
        .with("rates.dft", PLANT.replace("prob=0.01", "lambda=1e-5"))
        .with("p.csv", "event,probability\nvalve,0.5\nvlave,0.1\n");
    assert_snapshot!(desk.transcript(&[
        "learn log.csv --tree",
        "quantify plant.dft --top 3 --probabilities p.csv",
        "quantify plant.dft --top 0 --data linked.csv",
        "compare plant.dft less.dft",
        "quantify cooling.dnf",
        "quantify rates.dft",
        "convert cooling.dnf -o cooling.dft",
        "convert plant.dft -o plant.png",
        "generate --family tree --vars 5 --signed -o signed.dft",
        "learn log.csv --tree --algorithm paper",
    ]));
}

#[test]
fn a_last_column_that_is_no_label_costs_no_row() {
    let desk = Desk::new()
        .with("t.dft", "toplevel T; T and A B; A; B;")
        .with("notes.csv", "A,B,note\n1,1,checked\n0,0,\n0,1,late\n0,0,\n")
        .with("typo.csv", "A,B,T\n1,1,1\n0,0,0\n0,1,O\n");
    for log in ["notes.csv", "- < notes.csv"] {
        let found = desk.json(&format!("quantify t.dft --json --data {log}"));
        assert_eq!(
            (&found["probability"], &found["log"]["observed"]),
            (&json!(0.125), &json!(null))
        );
    }
    assert!(!desk.run("quantify t.dft --data typo.csv --target T").status.success());
}

#[test]
fn trees_are_compared_by_name_at_the_references_probabilities() {
    let desk = Desk::new()
        .with("ab.dft", "toplevel T; T and A B; A prob=0.5; B prob=0.25;")
        .with("cd.dft", "toplevel T; T and C D; C; D;")
        .with("rates.dft", "toplevel T; T or A B; A lambda=1; B lambda=1;")
        .with("plain.dnf", "p dnf 3 1\n1 3 0\n")
        .with("plain.dft", "toplevel T; T and x3 x1; x3; x1;");
    assert_eq!(desk.json("compare ab.dft cd.dft --json")["shared"], 0);
    assert_eq!(desk.json("compare plain.dnf plain.dft --json")["equivalent"], true);
    assert_eq!(
        desk.json("compare ab.dft rates.dft --mission-time 9 --json")["weighted"]["reference"],
        0.125
    );
}

#[test]
fn two_events_on_one_column_get_a_warning() {
    let rows =
        (0..900).map(|at| format!("{},{}\n", at % 90, u8::from(!(30..70).contains(&(at % 90)))));
    let desk = desk().with("t.csv", "x,y\n".to_owned() + &String::from_iter(rows));
    assert!(desk.stdout("learn t.csv --tree -o m.json").contains("test one column"));
    for line in ["quantify m.json", "compare plant.dft m.json", "compare m.json plant.dft"] {
        assert!(
            String::from_utf8(desk.run(line).stderr).unwrap().contains("test one column"),
            "{line}"
        );
    }
}
