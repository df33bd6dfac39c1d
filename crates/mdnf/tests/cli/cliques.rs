use std::io::Read;
use std::process::Stdio;

use itertools::Itertools;
use serde_json::json;

use crate::Desk;

fn desk() -> Desk {
    Desk::new()
        .with("kite.clq", "p edge 5 6\ne 1 2\ne 1 3\ne 2 3\ne 2 4\ne 3 4\ne 5 5\n")
        .with("triples.txt", "0 10 20\n0 10 30\n0 20 30\n10 20 30\n20 30 40\n")
}

fn edge_list(edges: impl Iterator<Item = Vec<u32>>) -> String {
    edges.map(|edge| edge.iter().join(" ") + "\n").collect()
}

#[test]
fn cliques_are_listed_in_the_files_numbers() {
    insta::assert_snapshot!(desk().transcript(&[
        "cliques kite.clq --size 3",
        "cliques kite.clq --size 1- --count --quiet",
        "cliques - --size 3-4 < triples.txt",
        "cliques triples.txt --size 2 --count",
        "cliques triples.txt --size 9",
        "cliques triples.txt --size 4-3",
        "cliques cooling.csv --size 3",
    ]));
}

#[test]
fn json_holds_the_list_unless_counting() {
    let desk = desk();
    let listed = desk.json("cliques kite.clq --size 3 --json");
    assert_eq!((&listed["cliques"], &listed["count"]), (&json!([[1, 2, 3], [2, 3, 4]]), &json!(2)));
    assert_eq!(desk.json("cliques kite.clq --size 4 --json")["cliques"], json!([]));
    let counted = desk.json("cliques kite.clq --size 2..3 --count --json");
    assert_eq!((counted.get("cliques"), &counted["count"]), (None, &json!(7)));
    assert!(counted["seconds"]["search"].is_f64());
}

#[test]
fn the_hamming_graph_has_its_known_cliques() {
    let far_apart = |pair: &Vec<u32>| (pair[0] ^ pair[1]).count_ones() >= 4;
    let desk = desk().with("hamming", edge_list((0..64).combinations(2).filter(far_apart)));
    assert_eq!(desk.stdout("cliques hamming --size 4- --count"), "240\n");
}

#[test]
fn a_long_list_is_in_order_on_any_number_of_threads() {
    // Numbers this long make the first tasks outgrow what a thread may hold back.
    let vertices = 4_000_000_000..4_000_000_050;
    let desk = desk().with("complete", edge_list(vertices.clone().combinations(2)));
    let expected = edge_list(vertices.combinations(5));
    for threads in [1, 4] {
        let listed = desk.stdout(&format!("cliques complete --size 5 --threads {threads}"));
        assert!(listed == expected, "{threads} threads");
    }
}

#[test]
fn an_endless_list_ends_when_its_reader_leaves() {
    let desk = desk().with("complete", edge_list((0..90).combinations(2)));
    let mut command = desk.command("cliques complete --size 40 --threads 4");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut vec![0; 30 << 20]).unwrap();
    assert!(child.wait().unwrap().success());
}
