//! Runs the `console` blocks of the manual, and checks that they show what the commands print.
//! With `INSTA_UPDATE=always`, as for snapshots, it rewrites them.
#![cfg(unix)]

use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

const PAGES: [&str; 4] = ["README.md", "docs/examples.md", "docs/cliques.md", "docs/conditions.md"];

#[test]
fn the_manual_shows_real_output() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for name in PAGES {
        let folder = TempDir::new().unwrap();
        symlink(root.join("examples"), folder.path().join("examples")).unwrap();
        let page = fs::read_to_string(root.join(name)).unwrap();
        assert!(page.contains("```console\n$ "), "{name} has no commands");
        let fresh = rerun(&page, folder.path());
        if fresh != page {
            let may_update = env::var("INSTA_UPDATE").is_ok_and(|value| value == "always");
            let difference = page.lines().zip(fresh.lines()).find(|(shown, real)| shown != real);
            assert!(may_update, "{name} is out of date; shown and real: {difference:#?}");
            fs::write(root.join(name), fresh).unwrap();
        }
    }
}

/// `page` with new output under each command.
fn rerun(page: &str, folder: &Path) -> String {
    let (mut fresh, mut is_console) = (String::new(), false);
    for line in page.split_inclusive('\n') {
        if line.starts_with("```") {
            is_console = line == "```console\n";
            fresh += line;
        } else if !is_console {
            fresh += line;
        } else if let Some(command) = line.strip_prefix("$ ") {
            fresh += line;
            fresh += &output_of(command, folder);
        }
    }
    fresh
}

fn output_of(command: &str, folder: &Path) -> String {
    let command = command.replace("cargo run --release -p mdnf --", "mdnf");
    let script = format!("mdnf() {{ \"$MDNF\" \"$@\"; }}; exec 2>&1; {command}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).env("MDNF", env!("CARGO_BIN_EXE_mdnf")).current_dir(folder);
    let output = shell.output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{command}{printed}");
    printed
}
