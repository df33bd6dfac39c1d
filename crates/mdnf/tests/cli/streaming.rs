//! Tables of several batches, and sparse ones that are too wide to pack.

use std::fmt::Write;

use itertools::Itertools;
use mdnf_core::mix;

use crate::Desk;

#[test]
fn batches_give_the_labels_of_the_whole_table() {
    // The first cell that is no bit comes late, and the padding fills several batches of any format.
    let (rows, pad) = (120_000, " ".repeat(40));
    let cells = |row: u64| [if row < 70_000 { mix(row) % 2 } else { mix(row) % 9 }, mix(!row) % 2];
    let label = |row| u8::from(cells(row)[0] >= 1 && cells(row)[1] == 1);
    let lines = |line: &dyn Fn([u64; 2], u8) -> String| {
        (0..rows).map(|row| line(cells(row), label(row))).join("\n")
    };
    let csv = lines(&|[a, b], y| format!("{a},{b},{pad}{y}"));
    let head = "@relation r\n@attribute x1 real\n@attribute x2 real\n@attribute y {0,1}\n@data";
    let desk = (Desk::new().with("a.csv", format!("x1,x2,y\n{csv}")))
        .with("a.arff", format!("{head}\n{csv}"))
        .with("a.svm", lines(&|[a, b], y| format!("{y} 1:{a} {pad} 2:{b}")))
        .with("bad.csv", format!("x1,x2,y\n{csv}\nmany,1,1"));
    desk.stdout("learn a.csv -o model.json");
    let labels = String::from_iter((0..rows).map(|row| format!("{}\n", label(row))));
    for file in ["a.csv", "a.arff", "a.svm"] {
        assert!(desk.stdout(&format!("predict model.json {file}")) == labels, "{file}");
        let score = desk.json(&format!("score model.json {file} --json"));
        assert!(score["rows"] == rows && score["accuracy"] == 1.0, "{file}: {score}");
    }
    let said = String::from_utf8(desk.run("score model.json bad.csv").stderr).unwrap();
    assert!(said.starts_with(&format!("error: bad.csv:{}: ", rows + 2)), "{said}");
}

#[test]
fn a_wide_sparse_table_keeps_its_columns_numbers() {
    let (mut planted, mut random) = (String::new(), String::new());
    for row in 0..20_000 {
        let common =
            (0..6).filter(|at| mix(row << 8 | at).is_multiple_of(4)).map(|at| 1 + 5000 * at);
        let ones = common
            .chain((8..16).map(|at| 1 + mix(row << 8 | at) % 30_000))
            .sorted()
            .dedup()
            .collect_vec();
        let label = ones.contains(&1) && ones.contains(&25_001) || ones.contains(&777);
        let cells = ones.iter().map(|index| format!("{index}:1")).join(" ");
        writeln!(planted, "{} {cells}", u8::from(label)).unwrap();
        writeln!(random, "{} {cells}", u8::from(mix(!row).is_multiple_of(5))).unwrap();
    }
    let desk = Desk::new().with("planted.svm", planted).with("random.svm", random);
    assert!(
        desk.transcript(&["learn planted.svm -o found.dnf"])
            .contains("sparse columns get no condition")
    );
    assert_eq!(desk.read("found.dnf").lines().tail(2).collect_vec(), ["777 0", "1 25001 0"]);
    assert_eq!(desk.json("learn random.svm --json")["ending"], "no_structure");
}
