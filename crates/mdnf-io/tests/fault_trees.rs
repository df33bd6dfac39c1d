//! Open-PSA and Galileo.

use mdnf_core::{Columns, Var};
use mdnf_io::{Dialect, Format, read_probabilities, read_stored};
use mdnf_table::NamedTree;
use mdnf_tree::{Gate, Input, Literal, Tree};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

fn read(text: &str) -> Result<NamedTree, String> {
    read_stored(text.as_bytes()).map(|stored| stored.into_tree()).map_err(|error| error.to_string())
}

fn written(format: Format, named: &NamedTree) -> std::io::Result<String> {
    let mut text = Vec::new();
    format.write_tree(&mut text, named, Dialect::Standard)?;
    Ok(String::from_utf8(text).unwrap())
}

/// The labels of all inputs, the first event being the lowest bit.
fn table(tree: &Tree) -> String {
    let cube =
        Columns::from_fn(tree.vars(), 1 << tree.vars(), |row, var| row >> var.index() & 1 == 1);
    tree.evaluate_all(&cube).iter().map(|bit| if bit { '1' } else { '0' }).collect()
}

fn with_formula(formula: &str) -> String {
    let events =
        ["a", "b", "c"].map(|name| format!("<define-basic-event name='{name}'/>")).concat();
    let formula = ["a", "b", "c"].iter().fold(formula.to_owned(), |text, name| {
        text.replace(&format!("[{name}]"), &format!("<event name='{name}'/>"))
    });
    format!(
        "<opsa-mef><define-fault-tree name='t'><label>x</label>\n<define-gate name='top'>{formula}</define-gate></define-fault-tree>\n\
         <model-data>{events}<define-house-event name='on'><constant value='true'/></define-house-event>\
         <define-house-event name='off'/></model-data></opsa-mef>"
    )
}

#[test]
fn each_connective_has_its_truth_table() {
    for (formula, expected) in [
        ("<and>[a][b]</and>", "00010001"),
        ("<or>[a]<and>[b][c]</and></or>", "01010111"),
        ("<atleast min='2'>[a][b][c]</atleast>", "00010111"),
        ("<not><atleast min='2'>[a][b][c]</atleast></not>", "11101000"),
        ("<xor>[a][b][c]</xor>", "01101001"),
        ("<nand>[a][b]</nand>", "11101110"),
        ("<nor>[a][b]</nor>", "10001000"),
        ("<iff>[a][b]</iff>", "10011001"),
        ("<imply>[a][b]</imply>", "10111011"),
        ("<cardinality min='1' max='2'>[a][b][c]</cardinality>", "01111110"),
        ("<and>[c]<house-event name='on'/></and>", "00001111"),
        ("<and>[c]<event name='off'/></and>", "00000000"),
        ("[b]", "00110011"),
    ] {
        assert_eq!(table(&read(&with_formula(formula)).unwrap().tree), expected, "{formula}");
    }
}

#[test]
fn galileo_is_read_as_people_type_it() {
    let text = "// plant\r\nTopLevel System;\r\nSystem vot2 \"pump A\" B\n C; /* spare */ B AND C D;\n\
        \"pump A\" prob = 0.25 dorm=0; C lambda=2e-3; D;";
    let mut named = read(text).unwrap();
    assert_eq!(
        (named.names.clone().unwrap().join(","), table(&named.tree).as_str()),
        ("pump A,C,D".into(), "00010011")
    );
    named.set_mission_time(100.0);
    assert_eq!(Vec::from_iter(named.probabilities.into_values()), [0.25, -(-0.2_f64).exp_m1()]);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    let in_model =
        |part: &str| with_formula("[a]").replace("</opsa-mef>", &format!("{part}</opsa-mef>"));
    let gate = |name: &str, input: &str| {
        format!("<define-gate name='{name}'><gate name='{input}'/></define-gate>")
    };
    for (text, cause) in [
        (
            "toplevel T;\nT pand A B; A; B;".into(),
            "line 2: there is no support for the gate type \"pand\"",
        ),
        ("toplevel T; T or A B; F pdep=0.2 A B; A; B;".into(), "the gate type \"pdep\""),
        ("toplevel T; T or A B; A lambda=1 repair=2; B;".into(), "the attribute \"repair\""),
        ("toplevel T; T 2of3 A B; A; B;".into(), "2of3 with 2 inputs"),
        ("toplevel T; T or A B; A prob=2; B;".into(), "a probability from 0 to 1"),
        ("toplevel T; T or A B; A;".into(), "\"B\" is not defined"),
        ("toplevel T; T or A U; U and A T; A;".into(), "depends on itself"),
        ("toplevel T; T or A B; A; B".into(), "expected a ;"),
        (
            in_model("<define-CCF-group name='g'/>"),
            "line 3: there is no support for <define-CCF-group>",
        ),
        (
            in_model("<xi:include xmlns:xi='http://www.w3.org/2001/XInclude' href='other.xml'/>"),
            "<include>",
        ),
        (
            format!("<!DOCTYPE a [<!ENTITY e SYSTEM 'other.xml'>]>{}", with_formula("[a]")),
            "<!DOCTYPE>",
        ),
        (in_model("<define-basic-event name='d'><Weibull/></define-basic-event>"), "<Weibull>"),
        (in_model("<define-basic-event name='a'/>"), "\"a\" is defined twice"),
        (
            in_model(
                &"<define-parameter name='q'><float value='0.1'/></define-parameter>".repeat(2),
            ),
            "\"q\" is defined twice",
        ),
        (with_formula("<basic-event name='t.a'/>"), "the path \"t.a\""),
        ("toplevel T; T or A B\u{fffd}; A; B\u{fffd};".into(), "UTF-8"),
        (in_model(&gate("other", "on")), "nothing reads \"top\" and \"other\""),
        (
            in_model(&(gate("g", "h") + &gate("h", "g")))
                .replace("<event name='a'/>", "<gate name='g'/>"),
            "depends on itself",
        ),
        (with_formula("<gate name='g'/>"), "line 2: the gate \"g\" is not defined"),
        (
            with_formula(&format!("{}[a]{}", "<not>".repeat(100_000), "</not>".repeat(100_000))),
            "too deeply nested",
        ),
        ("<html></html>".into(), "expected an Open-PSA model"),
    ] {
        let message = read(&text).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_long_chain_of_gates_needs_no_deep_stack() {
    let gates = String::from_iter(
        (0..20_000)
            .map(|at| format!("G{at} {} E{at} G{};\n E{at};", ["or", "and"][at % 2], at + 1)),
    );
    let named = read(&format!("toplevel G0; {gates} G20000;")).unwrap();
    assert_eq!(read(&written(Format::OpenPsa, &named).unwrap()).unwrap(), named);
    assert!(written(Format::Svg, &named).unwrap().contains(">G19999<"));
}

#[test]
fn round_trips_keep_the_function_the_names_and_the_probabilities() {
    let pieces = [
        "a", "G1", "top", "_x", "0041_", "_", "-", "--", ".", " ", "<b>&\"", "é", "泵", "🔥", ";",
        "//", "=", "7", "\n", "or",
    ];
    for seed in 0..300 {
        let rng = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut names = Vec::new();
        while names.len() < 12 {
            let name = String::from_iter(
                (0..rng.random_range(0..4)).map(|_| *pieces.choose(rng).unwrap()),
            );
            names.extend(Some(name).filter(|name| !names.contains(name) && !name.is_empty()));
        }
        let gate = |place: usize| {
            let literal = |_| {
                Input::from(Literal {
                    var: Var::new(rng.random_range(0..6)),
                    negated: seed % 3 == 0 && rng.random(),
                })
            };
            let inputs = Vec::from_iter(
                (0..2 + seed as usize % 2)
                    .map(literal)
                    .chain((place.saturating_sub(2)..place).map(Input::Gate)),
            );
            Gate { threshold: 1 + rng.random_range(0..inputs.len()), inputs }
        };
        let tree = Tree::new(6, (0..6).map(gate).collect()).unwrap();
        let mut named = NamedTree::new(tree, Some(names[..6].into()));
        named.gate_names = Some(names[6..].into());
        named.probabilities = Var::all(5)
            .map(|var| (var, rng.random::<f64>().powi(9 * var.index() as i32)))
            .collect();
        for format in [Format::OpenPsa, Format::Galileo, Format::Model] {
            let Ok(text) = written(format, &named) else {
                assert!(format == Format::Galileo && !named.tree.is_coherent());
                continue;
            };
            let back = read(&text).unwrap();
            assert_eq!(
                (table(&back.tree), &back.names, &back.probabilities),
                (table(&named.tree), &named.names, &named.probabilities),
                "{text}"
            );
            let gate_names = back.gate_names.unwrap();
            assert_eq!(gate_names.last(), names.last());
            assert!(names[7..].iter().all(|name| gate_names.contains(name)), "{text}");
        }
    }
}

#[test]
fn names_stay_text_in_pictures() {
    let named =
        read("toplevel T; T or _x003C_b_x003E__x0026__x0022_ B; _x003C_b_x003E__x0026__x0022_; B;")
            .unwrap();
    let svg = written(Format::Svg, &named).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(document.descendants().any(|node| node.text() == Some("<b>&\"")));
    assert!(!written(Format::Html, &named).unwrap().contains("<b>&"));
}

#[test]
fn probabilities_are_read_as_spreadsheets_save_them() {
    let expected = [("pump, A".to_owned(), 0.25), ("B".to_owned(), 0.001)];
    for text in [
        "event,p\n\"pump, A\",0.25\nB,1e-3\n",
        "\u{feff}Event;P\r\npump, A;0,25\r\n\r\nB;0,1%\r\n;\r\n",
        "pump, A\t.25\nB\t 0.001",
    ] {
        assert_eq!(read_probabilities(text.as_bytes()).unwrap(), expected, "{text}");
    }
    for (text, line) in [
        ("a,0.1\nb,1.5", 2),
        ("a,0.1\nb,0.1\na,0.2", 3),
        ("a,0.1,0.2", 1),
        ("a,O.5\nb,0.1", 1),
        ("a,\nb,0.1", 1),
        ("a,0.1x\nb,0.1", 1),
    ] {
        assert_eq!(read_probabilities(text.as_bytes()).unwrap_err().line(), Some(line), "{text}");
    }
}
