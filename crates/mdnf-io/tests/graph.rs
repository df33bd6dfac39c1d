//! DIMACS graphs and lists of edges, as they are found and typed.

use mdnf_io::{NumberedGraph, read_graph};

fn edges(text: &str) -> Vec<Vec<u64>> {
    let NumberedGraph { graph, numbers, .. } = read_graph(text.as_bytes()).unwrap();
    graph.edges().map(|edge| edge.iter().map(|vertex| numbers[vertex.index()]).collect()).collect()
}

#[test]
fn every_form_of_a_graph_reads_alike() {
    for text in [
        "c a path\np edge 3 2\ne 1 2\ne 2 3\n",
        "c---\np col 3 2\nn 1 7\ne 2 1 0.5\n\ne 3 2",
        "\u{feff}P EDGE 3 2\r\n E\t1  2 \r\ne 2 3 # the last\r\n",
        "p edge 3 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n",
        "p edge 3 2\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n",
        "# from to\n3\t2\n1\t2\n",
        "% a path\n1,2\n\"2\"; \"3\"\n2 1\n,\n",
    ] {
        assert_eq!(edges(text), [[1, 2], [2, 3]], "{text:?}");
    }
}

#[test]
fn a_list_keeps_its_own_numbers() {
    assert_eq!(edges("18446744073709551615 0 7\n9 7 0"), [[0, 7, 9], [0, 7, u64::MAX]]);
    assert_eq!(edges("4\n0\n4\n2\n4\n0\n"), [[0], [2], [4]]);
}

#[test]
fn loops_are_counted_and_lone_vertices_kept() {
    let read = read_graph("p edge 5 2\ne 1 1\ne 1 2\n".as_bytes()).unwrap();
    assert_eq!((read.graph.vertices(), read.graph.edge_count(), read.loops), (5, 1, 1));
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, start) in [
        ("", "the file is empty"),
        ("# nothing\n", "the file has no edges"),
        ("e 1 2\n", "line 1: found \"e 1 2\", expected the header"),
        ("p dnf 3 1\n", "line 1: found \"p dnf 3 1\", expected the header"),
        ("p edge 99999999999 0\n", "line 1: 99999999999 vertices are more than the limit"),
        ("p edge 3 1\ne 0 1\n", "line 2: found \"e 0 1\", expected an edge"),
        ("p edge 3 1\ne 1 4\n", "line 2: found \"e 1 4\", expected an edge"),
        ("p edge 3 1\ne 1\n", "line 2: found \"e 1\", expected an edge"),
        ("c\np edge 3 2\ne 1 2\n", "line 2: the header gives 2 as the number of edges"),
        ("source,target\n1,2\n", "line 1: found \"source\", expected a vertex number"),
        ("1 2\nc d\n", "line 2: found \"c\", expected a vertex number"),
        ("1 2 0.5\n", "line 1: found \"0.5\", expected a vertex number"),
        ("\n1 2 3\n1 2\n", "line 3: the edge has size 2, expected 3 as on line 2"),
        ("5 2 5\n", "line 1: the edge lists vertex 5 twice"),
        (&"1 ".repeat(17), "line 1: an edge must have from 1 to 16 vertices, not 17"),
    ] {
        let message = read_graph(text.as_bytes()).unwrap_err().to_string();
        assert!(message.starts_with(start), "{text:?} gave {message}");
    }
}
