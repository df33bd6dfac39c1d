//! Espresso PLA, as examples and as a formula.

use mdnf_core::{Columns, SignedDnf, Term};
use mdnf_io::{CsvOptions, Error, NamedDnf, Target, read_dnf, read_table, write_pla};
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The rows as "inputs:label", in order.
fn examples(text: &str, target: Option<&str>) -> Result<String, Error> {
    let target = target.map_or(Target::Last, |name| Target::Column(name.into()));
    let table = read_table(text.as_bytes(), &CsvOptions { target, ..CsvOptions::default() })?.table;
    let sample = table.as_sample().unwrap();
    let row = |row| {
        let bits =
            mdnf_core::Var::all(sample.vars()).map(|var| u8::from(sample.inputs().get(row, var)));
        format!("{}:{}", itertools::join(bits, ""), u8::from(sample.labels().get(row)))
    };
    Ok(itertools::join((0..sample.rows()).map(row), " "))
}

#[test]
fn reading_undoes_writing() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (vars, terms) in [(1, 0), (3, 2), (7, 9), (11, 30), (64, 5), (130, 40)] {
        let term = |_| {
            let width = rng.random_range(1..=vars.min(6));
            let chosen = index::sample(&mut rng, vars, width);
            Term::of(chosen.into_iter().map(|var| 2 * var + rng.random_range(0..2)))
        };
        let formula = SignedDnf::new(vars, (0..terms).map(term).collect()).unwrap();
        let names = Some(Vec::from_iter((0..vars).map(|var| format!("bus<{var}>"))));
        let mut text = Vec::new();
        write_pla(&mut text, &formula, names.as_deref(), Some("out put")).unwrap();
        if vars < 12 {
            let table = read_table(&text[..], &CsvOptions::default()).unwrap().table;
            let cube = Columns::from_fn(vars, 1 << vars, |row, var| row >> var.index() & 1 == 1);
            let sample = table.as_sample().unwrap();
            assert_eq!((sample.inputs(), table.target()), (&cube, Some("out_put")));
            assert!(
                sample
                    .labels()
                    .iter()
                    .eq((0..1 << vars).map(|row| formula.evaluate(&cube.point(row))))
            );
        }
        assert_eq!(read_dnf(&text[..]).unwrap(), NamedDnf { formula, names });
    }
}

#[test]
fn the_type_says_what_an_unlisted_input_is() {
    for (kind, expected) in [
        ("", "00:0 10:1 11:1"),
        (".type f\n", "00:0 10:1 01:0 11:1"),
        (".type fr\n", "10:1 11:1 00:0"),
        (".type fdr\n", "10:1 11:1 00:0"),
    ] {
        let text = format!(".i 2\n.o 1\n{kind}1- 1\n11 1\n00 0\n01 -\n");
        assert_eq!(examples(&text, None).unwrap(), expected, "{kind}");
    }
    let repeated = ".i 1\n.o 1\n.type fr\n1 1\n1 1\n1 0\n";
    assert_eq!(examples(repeated, None).unwrap(), "1:1 1:1 1:0");
}

#[test]
fn an_output_is_chosen_by_name_or_position() {
    let text = "# c\n.i 2\n.o 2\n.ob f g\n1\n2|\n~1# c\n00 1 0\n.e\n";
    assert_eq!(examples(text, Some("g")).unwrap(), "00:0 10:1 01:0 11:1");
    assert_eq!(examples(text, Some("1")).unwrap(), "00:1 10:0 01:0 11:0");
    assert!(examples(text, None).unwrap_err().to_string().contains("choose one with --target"));
    assert!(read_dnf(text.as_bytes()).unwrap_err().to_string().contains("2 outputs"));
}

#[test]
fn bad_files_are_refused_with_the_place_and_cause() {
    let wide = format!(".i 70\n.o 1\n.type fr\n{} 1\n", "-".repeat(70));
    for (text, message) in [
        (".i 1000000000000\n", "f:1: 1000000000000 inputs or outputs are more than the limit"),
        (".i 25\n.o 1\n", "f: the PLA lists no off-set, so it stands for all 2^25 inputs"),
        (&wide, "f: the cubes expand to more rows than the limit"),
        (".mv 3 1 4 2\n", "f:1: there is no support for multiple-valued variables (.mv)"),
        (".i 2\n.o 1\n.phase 0\n", "f:3: there is no support for output phases"),
        (".i 2\n.o 1\n.type r\n", "f:3: there is no support for the PLA type \"r\""),
        (".i 2\n11 1\n", "f:2: a PLA needs"),
        (".i 2\n.o 1\n1 1\n00 1\n", "f:4: the cube that starts on line 3 does not have 2 inputs"),
        (".i 2\n.o 1\n11\n", "f:3: the cube that starts on line 3"),
        (".i 2\n.o 1\n1x 1\n", "f:3: found the cube \"1x1\""),
        (".i 2\n.o 1\n.ilb a\n", "f: .ilb must give 2 distinct names"),
        (".i 2\n.o 1\n.p 2\n11 1\n", "f: .p promises 2 cubes, but the file has 1"),
    ] {
        let found = examples(text, None).unwrap_err().in_file("f");
        assert!(found.starts_with(message), "{text:?}: {found}");
    }
}

#[test]
fn a_formula_too_wide_to_read_back_is_not_written() {
    let wide = read_dnf(&b"p dnf 7000000 0"[..]).unwrap().formula;
    let refusal = write_pla(Vec::new(), &wide, None, None).unwrap_err().to_string();
    assert!(refusal.contains("limit of 4194304"), "{refusal}");
}
