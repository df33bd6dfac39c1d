//! Every reader on damaged input. What it accepts must be usable, and read back as it is written.
//!
//! `FUZZ_SECONDS` runs each target for that long, and `FUZZ_SEED` gives other inputs.

mod mutate;

use mdnf::fourier::Accumulator;
use mdnf::io::{
    COLUMN_LIMIT, CsvOptions, Dialect, Format, Target, read_dnf, read_graph, read_model,
    read_probabilities, read_stored, read_table, write_dnf, write_model, write_pla, write_sql,
};
use mdnf::table::Kind;

use mutate::fuzz;

const MODEL: &str = include_str!("../../crates/mdnf-io/tests/model-v1.json");
const ACCUMULATOR: &[u8] = include_bytes!("../../crates/mdnf-fourier/tests/api/accumulator-v1.bin");

fn refusal(error: impl ToString) -> String {
    let message = error.to_string();
    assert!(!message.contains(['\n', '\r', '\u{1b}']), "{message:?} is not one plain line");
    message
}

fn formula(bytes: &[u8]) -> Result<String, String> {
    let (read, mut text) = (read_dnf(bytes).map_err(refusal)?, Vec::new());
    write_dnf(&mut text, &read.formula, read.names.as_deref()).unwrap();
    assert_eq!(read_dnf(&text[..]).unwrap(), read);
    text.clear();
    match write_pla(&mut text, &read.formula, None, None) {
        Ok(()) => assert_eq!(read_dnf(&text[..]).unwrap().formula.reduce(), read.formula.reduce()),
        Err(_) => assert!(read.formula.vars() > COLUMN_LIMIT),
    }
    Ok(format!("{} terms", read.formula.terms().len()))
}

/// Reads with each kind of option. Only the plain reading must succeed on a seed.
fn table(bytes: &[u8]) -> Result<String, String> {
    let plain = CsvOptions::default;
    let other = match bytes.len() % 5 {
        0 => CsvOptions { count: Some("1".into()), ..plain() },
        1 => CsvOptions { target: Target::Column("1".into()), ignore: vec!["2".into()], ..plain() },
        2 => CsvOptions { target: Target::None, header: Some(false), ..plain() },
        3 => CsvOptions {
            types: vec![("1".into(), Kind::Date(None)), ("2".into(), Kind::Flag)],
            missing: vec!["1".into()],
            ..plain()
        },
        _ => plain().for_model(&read_model(&b"p dnf 2 1\n1 -2 0"[..]).unwrap()),
    };
    let other = read_table(bytes, &other).map_err(refusal).is_ok();
    let read = read_table(bytes, &plain()).map_err(refusal)?;
    Ok(format!("{other} {} {} {}", read.table.rows(), read.table.is_binary(), read.notes.len()))
}

#[test]
fn dimacs() {
    let named = "c column 1 a\nc column 2 b c\nc column 3 d\np dnf 3 2\n1 2 0\n-3 0\n";
    fuzz("dimacs", &[named, "# note\r\np DNF 70 3\r\n1 -65\r\n70 0 0 2 -2 0 c end\r\n"], formula);
}

#[test]
fn graph() {
    let seeds = [
        "c note\np edge 4 3\nn 1 5\ne 1 2\ne 2 3 7\ne 4 4\n",
        "# note\n0,1\n1,9\n9;0\n",
        "1 2 3\n2 3 40\n1 3 40 % note\n",
    ];
    fuzz("graph", &seeds, |bytes| {
        let read = read_graph(bytes).map_err(refusal)?;
        assert!(read.numbers.is_sorted());
        Ok(format!("{} {} {}", read.graph.rank(), read.graph.edge_count(), read.loops))
    });
}

#[test]
fn pla() {
    let seeds = [
        ".i 3\n.o 1\n.ilb a b c\n.ob y\n.p 2\n11- 1\n--1 1\n.e\n",
        ".i 4\n.o 1\n.type fr\n10\n-2|1\n0000 0 # note\n1111 ~\n",
        ".i 2\n.o 2\n.type fd\n.ob u v\n1- 1-\n01 41\n.end\n",
    ];
    fuzz("pla", &seeds, |bytes| {
        let options = CsvOptions { target: Target::Column("1".into()), ..CsvOptions::default() };
        let others = [formula(bytes).is_ok(), table(bytes).is_ok()];
        Ok(format!("{others:?} {}", read_table(bytes, &options).map_err(refusal)?.table.rows()))
    });
}

#[test]
fn arff() {
    let head = "% note\n@relation r\n@attribute n numeric\n@attribute 'a b' {x,'y\\'z',3}\n\
        @attribute s date 'dd/MM/yy'\n@attribute y {0,1}\n@data\n";
    let rows = ["1,x,\"p q\",0\n?,3,?,1\n2.5,?,r,1\n", "{0 2, 3 1}, {5}\n{1 3, 2 t}\n{}\n"];
    fuzz("arff", &rows.map(|rows| format!("{head}{rows}")), table);
}

#[test]
fn libsvm() {
    fuzz("libsvm", &["+1 3:1 10:0.5\n-1 2:1 1:4\n-1\n", "1 qid:3 0:1 2:1 # note\n0 1:1\n"], table);
}

#[test]
fn delimited() {
    let wide = format!("{}1\n{}0\n", "0,1,".repeat(35), "1,1,".repeat(35));
    let seeds = [
        "a,b,y\n1,0,1\n0,1,0\n1,1,1\n",
        "Title\n\nn;\"p;\nq\";cost;y\r\n3;yes;1.234,5;a\r\n2;no;NA;b\r\n1;no;$4,5;a\r\n",
        "\ta\tb\ty\n1\ttrue\t12%\tx\n2\tfalse\t1e3\tz\nTotal\t?\t-\tz\n",
        "d,t,s,p,y\n25/01/2024 2:30 PM,9:15,ok,(5),a\n2024-01-05T10:00Z,\"NA\",failed,007,b\n,,,,\n",
        "1  0.5 1\n2  7   0\n",
        &wide,
    ];
    fuzz("delimited", &seeds, table);
}

#[test]
fn model() {
    let rows = "grade,owner,\"the \"\"town\"\"\",age,loan\n1,yes,Ely,37,granted\n2,no,,,refused\n";
    let types = r#""types": {"age": {"type": "number", "marks": "$", "missing": ["?", "-9"], "open": true},
        "unused": {"type": "dmy", "zoned": true}, "owner": {"type": "flag"}}, "spellings""#;
    let typed = MODEL.replace("\"spellings\"", types);
    fuzz("model", &[MODEL, &typed], |bytes| {
        let (model, mut text) = (read_model(bytes).map_err(refusal)?, Vec::new());
        write_model(&mut text, &model).unwrap();
        assert_eq!(read_model(&text[..]).unwrap(), model);
        write_sql(&mut text, &model).unwrap();
        let data = read_table(rows.as_bytes(), &CsvOptions::default().for_model(&model));
        let table = data.map_err(refusal)?.table;
        let chances = model.probabilities(&table).map_err(|error| error.to_string())?;
        assert!(chances.iter().all(|chance| (0.0..=1.0).contains(chance)), "{chances:?}");
        Ok(format!("{:?} {}", model.fired(&table), model.score(&table).is_ok()))
    });
}

#[test]
fn fault_tree() {
    let open_psa = "<?xml version='1.0'?>\n<opsa-mef><define-fault-tree name='t'>\n<define-gate name='t'><atleast min='2'><gate name='g'/>\n\
        <not><event name='a'/></not><basic-event name='b'/></atleast></define-gate>\n<define-gate name='g'><xor><event name='a'/><house-event name='h'/></xor></define-gate>\n\
        </define-fault-tree><define-house-event name='h'><constant value='false'/></define-house-event>\n\
        <define-parameter name='p'><float value='0.5'/></define-parameter>\n<define-basic-event name='a'><parameter name='p'/></define-basic-event>\n</opsa-mef>";
    let galileo = "toplevel \"T\"; // top\n\"T\" 2of3 \"A\" G _x0020_;\nG and A B;\nA prob=0.1 dorm=0;\nB prob=1e-3; /* b */\n_x0020_;\n";
    let mut model = Vec::new();
    write_model(&mut model, &read_model(galileo.as_bytes()).unwrap()).unwrap();
    fuzz("fault_tree", &[open_psa.as_bytes(), galileo.as_bytes(), &model], |bytes| {
        let stored = read_stored(bytes).map_err(refusal)?;
        let (named, model) = (stored.clone().into_tree(), stored.into_model());
        model.describe_gates();
        for format in [Format::OpenPsa, Format::Galileo, Format::Model, Format::Html, Format::Sql] {
            let mut text = Vec::new();
            if format.write(&mut text, &model, Dialect::Standard).is_ok()
                && ![Format::Html, Format::Sql].contains(&format)
            {
                let back = read_stored(&text[..]).unwrap().into_tree();
                assert_eq!(back.tree.is_equivalent(&named.tree), Ok(true));
            }
        }
        Ok(format!("{} gates", named.tree.gates().len()))
    });
}

#[test]
fn probabilities() {
    fuzz("probabilities", &["event,p\n\"a, b\",0.5\nc,1e-3\n", "a;0,5\r\nb;3%\r\n"], |bytes| {
        let read = read_probabilities(bytes).map_err(refusal)?;
        assert!(read.iter().all(|event| (0.0..=1.0).contains(&event.1)));
        Ok(format!("{} events", read.len()))
    });
}

#[test]
fn accumulator() {
    let empty = Accumulator::with_input_degree(4, 2, 2).unwrap().to_bytes();
    fuzz("accumulator", &[ACCUMULATOR, &empty], |bytes| {
        let bytes = with_right_checksum(bytes);
        let mut read = Accumulator::from_bytes(&bytes).map_err(refusal)?;
        assert_eq!(read.to_bytes(), bytes);
        let usable = read.fourier().all(read.degree()).is_ok();
        Ok(format!(
            "{usable} {} {}",
            read.merge(&read.clone()).is_ok(),
            read.examples().count_ones()
        ))
    });
}

/// Otherwise no mutation would get past the checksum.
fn with_right_checksum(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    if let [words @ .., last] = bytes.as_chunks_mut().0 {
        let step = |sum: u64, word: &[u8; 8]| {
            (sum ^ u64::from_le_bytes(*word)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        };
        *last = words.iter().fold(0, step).to_le_bytes();
    }
    bytes
}
