use crate::Desk;

/// What `mdnf check --json` gives for `cooling.dnf` at degree 1.
const PARAMETERS: &str = r#"{"degree": 1, "alpha": 0.125, "upsilon": 0, "gamma": 1, "kappa": 2}"#;

/// `cooling.csv` with its rows counted: `weight` gives each row's count from its first cell.
fn counted_table(desk: &Desk, weight: fn(bool) -> u64) -> String {
    let table = desk.read("cooling.csv");
    let (header, rows) = table.split_once('\n').unwrap();
    let rows = rows.lines().map(|row| format!("{},{row}\n", weight(row.starts_with('1'))));
    format!("times,{header}\n{}", String::from_iter(rows))
}

#[test]
fn the_paper_algorithm_says_what_it_can_guarantee() {
    let desk = Desk::new().with("p.json", PARAMETERS);
    let even = counted_table(&desk, |_| 100_000);
    let skewed = counted_table(&desk, |valve| if valve { 100_000 } else { 300_000 });
    let desk = (desk.with("even.csv", even).with("skewed.csv", skewed))
        .with("narrow.json", PARAMETERS.replace(": 2", ": 1"));
    insta::assert_snapshot!(desk.transcript(&[
        "learn even.csv --count times --algorithm paper --parameters p.json",
        "learn even.csv --count times --algorithm paper",
        "learn cooling.csv --algorithm paper --parameters p.json",
        "learn skewed.csv --count times --algorithm paper --parameters p.json",
        "learn even.csv --count times --algorithm paper --parameters narrow.json",
        "learn cooling.csv --algorithm calibrated",
    ]));
}

#[test]
fn the_output_of_check_drives_the_paper_algorithm() {
    let desk = Desk::new();
    desk.stdout("sample cooling.dnf --rows 100000 -o big.csv");
    let parameters = desk.stdout("check cooling.dnf --degree 1 --json");
    let desk = desk.with("p.json", parameters);
    let found = desk.json("learn big.csv --algorithm paper --parameters p.json --json -o h.dnf");
    assert_eq!(found["algorithm"]["guaranteed"], true);
    assert_eq!(desk.json("compare cooling.dnf h.dnf --json")["equivalent"], true);
}

#[test]
fn unusable_options_and_absurd_runs_are_refused() {
    let desk = (Desk::new().with("p.json", PARAMETERS))
        .with("tiny.json", PARAMETERS.replace("0.125", "1e-9"))
        .with("no-gap.json", PARAMETERS.replace(": 0,", ": 0.5,"))
        .with("partial.json", r#"{"degree": 1}"#)
        .with("wider.json", PARAMETERS.replace('}', r#", "vars": 9}"#))
        .with("falling.csv", "a,y\n0,1\n1,0\n");
    insta::assert_snapshot!(desk.transcript(&[
        "learn cooling.csv --epsilon 0.1",
        "learn cooling.csv --degree 2",
        "learn cooling.csv --algorithm paper --epsilon 0",
        "learn cooling.csv --algorithm paper --epsilon 1e-15",
        "learn cooling.csv --algorithm paper --degree 4",
        "learn cooling.csv --algorithm paper --parameters p.json --degree 2",
        "learn cooling.csv --algorithm paper --parameters p.json -o p.json",
        "learn cooling.csv --algorithm paper --parameters tiny.json",
        "learn cooling.csv --algorithm paper --parameters no-gap.json",
        "learn cooling.csv --algorithm paper --parameters partial.json",
        "learn cooling.csv --algorithm paper --parameters cooling.dnf",
        "learn cooling.csv --algorithm paper --parameters wider.json",
        "learn cooling.csv --algorithm paper --time-limit 1",
        "learn cooling.csv --algorithm calibrated --effort 2",
        "learn cooling.csv --effort 0",
        "learn cooling.csv --time-limit -1",
        "learn falling.csv --algorithm paper",
    ]));
}
