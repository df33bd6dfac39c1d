use crate::Desk;

#[test]
fn fourier_names_its_columns_and_its_basis() {
    let skewed = "a,b,n,y\n0,0,8100,0\n1,0,900,1\n0,1,900,0\n1,1,100,1\n";
    let wide = format!("{}1\n", "0,".repeat(3000));
    let desk = Desk::new().with("skewed.csv", skewed).with("wide.csv", wide);
    insta::assert_snapshot!(desk.transcript(&[
        "fourier cooling.csv --degree 2",
        "fourier - --degree 1 --above 0.2 < cooling.csv",
        "fourier cooling.csv --degree 0",
        "fourier skewed.csv --count n --degree 1 --top 1",
        "fourier skewed.csv --count n --degree 2 --basis uniform",
        "fourier skewed.csv --count n --degree 2 --above 0.001",
        "fourier cooling.csv --degree 4",
        "fourier cooling.csv --degree 2 --delta 2",
        "fourier wide.csv --degree 6 -q",
    ]));
}

#[test]
fn a_streamed_table_gives_the_coefficients_of_a_held_one() {
    // The count column makes these rows outgrow the 32 MB that are held.
    let (rows, copies) = ("0,0,1,0\n0,1,1,1\n1,0,1,1\n1,1,1,0\n1,1,1,1\n", 800_000);
    let long = format!("a,b,n,y\n{}", rows.repeat(copies));
    let short = format!("a,b,n,y\n{rows}");
    let desk = Desk::new().with("long.csv", long).with("short.csv", short);
    for (file, examples) in [("short.csv", 5), ("long.csv", 5 * copies)] {
        let found =
            desk.json(&format!("fourier {file} --count n --degree 2 --basis uniform --json"));
        assert_eq!(found["examples"], examples);
        assert_eq!(found["coefficients"][0]["set"], serde_json::json!(["a", "b"]));
        assert_eq!(found["coefficients"][0]["value"], -0.2);
        assert!(found["seconds"]["read"].is_f64() && found["seconds"]["count"].is_f64());
    }
}

#[test]
fn every_format_of_zeros_and_ones_gives_the_same_coefficients() {
    let arff =
        "@relation r\n@attribute x1 {0,1}\n@attribute x2 {0,1}\n@attribute y {no,yes}\n@data\n";
    let desk = Desk::new()
        .with("or.csv", "x1,x2,y\n0,0,0\n1,0,1\n0,1,1\n1,1,1\n")
        .with("or.pla", ".i 2\n.o 1\n1- 1\n-1 1\n")
        .with("or.svm", "-1\n+1 1:1\n+1 2:1\n+1 1:1 2:1\n")
        .with("or.arff", format!("{arff}0,0,no\n1,0,yes\n0,1,yes\n1,1,yes\n"))
        .with("real.svm", "-1 1:0.5\n+1 1:2\n");
    let report = |file| desk.stdout(&format!("fourier {file} --degree 1"));
    for file in ["or.pla", "or.svm", "or.arff"] {
        assert_eq!(report(file), report("or.csv"), "{file}");
    }
    assert!(desk.transcript(&["fourier real.svm --degree 1"]).contains("columns of 0 and 1 only"));
}
