use std::fs;
use std::io::Read;
use std::process::Stdio;

use crate::Desk;

/// A gzip header, and a stored block of 100 bytes that ends after 10.
const CUT_GZIP: &[u8] = b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x64\0\x9b\xffa,y\n0,0\n1,";

#[test]
#[cfg(unix)] // The snapshot quotes the system's own messages.
fn bad_input_gets_one_line_and_touches_no_file() {
    let desk = Desk::new()
        .with("ragged.csv", "a,b,y\n0,1,0\n1,1\n")
        .with("words.csv", "age,y\n37,1\n")
        .with("header.csv", "a,b,c,y\n")
        .with("narrow.csv", "a,y\n1,1\n")
        .with("cut.csv.gz", CUT_GZIP)
        .with("bad.dnf", "p dnf 3 1\n1 x 0\n")
        .with("kept", "precious");
    let lines = [
        "learn ragged.csv -o kept",
        "learn - -o new < ragged.csv",
        "learn words.csv -o new",
        "learn header.csv -o new",
        "learn cooling.csv --target failure -o kept",
        "learn cut.csv.gz -o kept",
        "learn absent.csv -o new",
        "learn ragged.csv -o absent/h.dnf",
        "learn cooling.csv -o ./cooling.csv",
        "learn - -o cooling.csv < cooling.csv",
        "sample bad.dnf --rows 5 -o kept",
        "sample cooling.dnf --rows 5 -o cooling.dnf",
        "sample cooling.dnf --rows 5 --noise 1.5 -o new",
        "generate --vars 3 --terms 2 --width 4 -o kept",
        "generate --vars 3 --terms 64 -o new",
        "score cooling.dnf narrow.csv",
        "score cooling.dnf header.csv",
        "predict cooling.dnf narrow.csv",
        "compare - - < cooling.dnf",
    ];
    let files = || {
        let paths = fs::read_dir(&desk.0).unwrap().map(|entry| entry.unwrap().path());
        std::collections::BTreeSet::from_iter(paths.map(|path| (fs::read(&path).unwrap(), path)))
    };
    let before = files();
    let transcript = desk.transcript(&lines);
    assert_eq!(files(), before);
    for told in transcript.split_terminator("\n\n") {
        let told = Vec::from_iter(told.lines());
        assert!(matches!(told[..], [_, e, "[exit 1]"] if e.starts_with("! error: ")), "{told:?}");
    }
    insta::assert_snapshot!(transcript);
}

#[test]
fn an_endless_sample_stops_quietly_when_its_reader_leaves() {
    let desk = Desk::new();
    let mut command = desk.command(&format!("sample cooling.dnf --rows {}", u64::MAX));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let desk = Desk::new();
    for line in [
        "generate --vars 4 --terms 4",
        "sample cooling.dnf --rows 9",
        "learn cooling.csv",
        "predict cooling.dnf cooling.csv",
        "score cooling.dnf cooling.csv --json",
        "compare cooling.dnf cooling.dnf",
    ] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let output = desk.command(line).stdout(full).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("No space left"), "{line}");
    }
}
