//! Full disks, closed pipes, kills, a cap on memory, and text that commands a terminal.

use std::fs::{self, File};
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use crate::Desk;

const PRINTING: [&str; 9] = [
    "generate --vars 8 --terms 4",
    "sample cooling.dnf --rows 9",
    "learn cooling.csv -q",
    "predict cooling.dnf cooling.csv",
    "score cooling.dnf cooling.csv",
    "compare cooling.dnf cooling.dnf",
    "check cooling.dnf --degree 1",
    "fourier cooling.csv --degree 1 -q",
    "cliques edges --size 2",
];

/// Runs `line` after the shell's `ulimit` with these arguments.
fn run_capped(desk: &Desk, cap: &str, line: &str) -> Output {
    let script = format!("ulimit {cap} && exec \"$0\" {line}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_mdnf")]).current_dir(&desk.0).output().unwrap()
}

#[track_caller]
fn assert_refused(line: &str, output: Output, cause: &str) {
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(said.contains(cause) && said.lines().count() == 1, "{line}: {said}");
    assert_eq!(output.status.code(), Some(1), "{line}");
}

fn files(desk: &Desk) -> usize {
    fs::read_dir(&desk.0).unwrap().count()
}

#[test]
fn a_full_device_is_an_error_and_a_closed_pipe_is_none() {
    let desk = Desk::new().with("edges", "1 2\n");
    for line in PRINTING {
        let full = File::options().write(true).open("/dev/full").unwrap();
        assert_refused(line, desk.command(line).stdout(full).output().unwrap(), "cannot write");

        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = desk.command(line).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
}

#[test]
fn a_write_that_fails_keeps_the_old_file() {
    let [generate, sample, learn, ..] = PRINTING;
    let learned = ["old.json", "old.sql", "old.dnf", "old.pla"].map(|name| (learn, name));
    let others = [(generate, "old.dnf"), (sample, "old.csv"), (sample, "old.csv.gz")];
    for (command, name) in learned.into_iter().chain(others) {
        let (desk, line) = (Desk::new().with(name, "old"), format!("{command} -o {name}"));
        assert_refused(&line, run_capped(&desk, "-f 0", &line), &format!("{name}: cannot write"));
        assert_eq!((&*desk.read(name), files(&desk)), ("old", 3));
    }
}

#[test]
fn a_kill_during_a_write_keeps_the_old_file() {
    let desk = Desk::new().with("old.csv", "old");
    let mut command = desk.command("sample cooling.dnf --rows 1000000000000 -o old.csv");
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    let counters = format!("/proc/{}/io", child.id());
    while fs::read_to_string(&counters).is_ok_and(|text| text.contains("wchar: 0\n"))
        && child.try_wait().unwrap().is_none()
    {
        std::thread::sleep(Duration::from_millis(1));
    }
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
    assert_eq!(desk.read("old.csv"), "old");
}

#[test]
fn running_out_of_memory_is_an_error_that_keeps_the_old_file() {
    // Within the limits, but 2 GiB of bits.
    let wide = format!(".i 1024\n.o 1\n.type fr\n{}{} 1\n", "-".repeat(24), "0".repeat(1000));
    let desk = Desk::new().with("wide.pla", wide).with("old.dnf", "old");
    let line = "learn wide.pla --threads 2 -o old.dnf";
    assert_refused(line, run_capped(&desk, "-v 1000000", line), "memory ran out");
    assert_eq!(desk.read("old.dnf"), "old");
}

#[test]
fn a_header_that_claims_too_much_takes_no_memory() {
    for (line, text, cause) in [
        ("sample f --rows 1", "p dnf N 1\n1 0\n", "limit"),
        ("sample f --rows 1", "p dnf 1 N\n1 0\n", "promises"),
        ("learn f", ".i N\n.o 1\n", "limit"),
        ("learn f", ".i 1\n.o N\n", "limit"),
        ("learn f", ".i 1\n.o 1\n.p N\n1 1\n", "promises"),
        ("learn f", "@relation r\n@attribute y real\n@data\n{N 1}\n", "indices"),
        ("cliques f --size 2", "p edge N 1\ne 1 2\n", "limit"),
        ("cliques f --size 2", "p edge 2 N\ne 1 2\n", "number of edges"),
    ] {
        let desk = Desk::new().with("f", text.replace('N', "1000000000000"));
        let output = run_capped(&desk, "-v 1000000", &format!("{line} --threads 2"));
        assert_refused(text, output, cause);
    }
}

#[test]
fn users_text_never_commands_the_terminal() {
    let commands = ['\u{1b}', '\u{9b}', '\u{202e}'];
    let odd = String::from_iter(commands);
    let rows = format!("p{odd}p,yes{odd}!\nq{odd}q,no{odd}!\n").repeat(20);
    let desk = Desk::new().with("odd.csv", format!("a{odd}a,y{odd}y\n{rows}"));
    for line in [
        "learn odd.csv -o model.json",
        "learn odd.csv --json",
        "learn odd.csv -o -",
        "learn odd.csv --positive maybe",
        "predict model.json odd.csv --explain",
        "predict model.json odd.csv --json",
        "score model.json odd.csv",
        "score model.json odd.csv --json",
    ] {
        let Output { stdout, stderr, status } = desk.run(line);
        let shown = String::from_utf8([stdout, stderr].concat()).unwrap();
        assert!(!shown.contains(commands), "{line}: {shown:?}");
        assert_eq!(status.success(), !line.contains("maybe"), "{line}: {shown}");
    }
}

#[test]
fn a_predicted_label_is_never_a_spreadsheet_formula() {
    let desk = Desk::new().with("t.csv", format!("a,y\n{}", "1,=1+1\n0,-ve\n".repeat(20)));
    assert!(desk.run("learn t.csv -o model.json").status.success());
    assert!(desk.run("predict model.json t.csv").stdout.starts_with(b" =1+1\n-ve\n"));
}

#[test]
fn many_threads_start_under_a_memory_cap() {
    let desk = Desk::new().with("t.csv", "a,y\n1,1\n0,0\n");
    let output = run_capped(&desk, "-v 1000000", "learn t.csv --threads 96");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
