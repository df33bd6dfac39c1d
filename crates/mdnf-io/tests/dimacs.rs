//! Formula files.

mod common;

use mdnf_core::{Dnf, SignedDnf, Term};
use mdnf_io::{NamedDnf, read_dnf, write_dnf};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

#[test]
fn reading_undoes_writing() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (vars, terms) in [(0, 0), (1, 1), (9, 0), (70, 30), (100_000, 50_000)] {
        let mut term = || {
            let width = rng.random_range(0..9);
            Term::of((0..width).map(|_| rng.random_range(0..2 * vars)))
        };
        let formula = SignedDnf::new(vars, (0..terms).map(|_| term()).collect()).unwrap();
        let names = (vars > 1).then(|| (0..vars).map(|var| format!("{var}  c # é")).collect());
        let written = NamedDnf { formula, names };
        let mut text = Vec::new();
        write_dnf(&mut text, &written.formula, written.names.as_deref()).unwrap();
        assert!(read_dnf(&text[..]).unwrap() == written, "{vars} variables");
    }
}

#[test]
fn typed_forms_read_as_the_clean_one() {
    let clean = "p dnf 4 3\n1 2 0\n0\n4 0\n";
    let expected = Dnf::new(4, vec![Term::of([0, 1]), Term::of([]), Term::of([3])]).unwrap();
    let expected = SignedDnf::from(expected);
    for text in [
        clean.into(),
        clean.replace('\n', "\r").into(),
        common::gzip(&common::utf16(clean)),
        b"c column counts\r\n\r\n p  DNF\t4 3\r\n2\r\nc gap\r\n1 1 0 0 4 0 c end".into(),
    ] {
        assert_eq!(read_dnf(&text[..]).unwrap().formula, expected, "{}", text.escape_ascii());
    }
}

#[test]
fn a_gzip_bomb_is_refused() {
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut member, format!("{}\n", "c".repeat(1 << 20)).as_bytes())
        .unwrap();
    let member = member.finish().unwrap();
    let refusal = |mebibytes| read_dnf(&member.repeat(mebibytes)[..]).unwrap_err().to_string();
    assert!(refusal(255).contains("no header"));
    assert!(refusal(257).contains("unzips past the limit of 256 MiB"));
}

#[test]
fn bad_formulas_are_refused_with_the_place_and_cause() {
    for (text, message) in [
        ("", "f: the file is empty"),
        ("c nothing\n", "f: the file has no header"),
        ("{\n", "f: the file is JSON, not a formula"),
        ("1 2 0\n", "f:1: found \"1 2 0\", expected the header"),
        ("p cnf 2 1\n1 0\n", "f:1: found \"p cnf 2 1\", expected the header"),
        ("p dnf -2 1\n", "f:1: found \"p dnf -2 1\", expected the header"),
        ("p dnf 99999999999 1\n", "f:1: 99999999999 variables are more than the limit"),
        ("p dnf 2 99999999999\n1 0\n", "f:1: the header promises 99999999999 terms, but"),
        ("p dnf 2 1\n1 0\n2 0\n", "f:1: the header promises 1 term, but the file has 2"),
        ("p dnf 2 1\n3 0\n", "f:2: found \"3\", expected a variable from 1 to 2"),
        ("p dnf 2 1\n1 -0\n", "f:2: found \"-0\", expected a variable"),
        ("p dnf 2 1\n1 -3 0\n", "f:2: found \"-3\", expected a variable"),
        ("p dnf 2 1\nw 1 2/3\n1 0\n", "f:2: found a weight line"),
        ("p dnf 2 1\n1 2\n\n", "f:2: the last term does not end in 0"),
        ("c column 2 b\np dnf 2 0\n", "f:1: the \"c column\" lines must give"),
        ("c column 1 a\nc column 2 a\np dnf 2 0\n", "f:2: the \"c column\" lines must give"),
    ] {
        let found = read_dnf(text.as_bytes()).unwrap_err().in_file("f");
        assert!(found.starts_with(message), "{text:?}: {found}");
    }
}
