//! Stamps the binary with the last commit that changed the code, so that it needs no checkout.

use std::process::Command;

const CODE: [&str; 2] = ["../crates", "src"];

fn main() {
    let commit = git(&[&["log", "-1", "--format=%H", "--"][..], &CODE].concat());
    let stamp = commit.map(|commit| format!("+{commit:.10}")).unwrap_or_default();
    println!("cargo::rustc-env=CODE_VERSION={}{stamp}", env!("CARGO_PKG_VERSION"));
    // This file grows whenever HEAD moves.
    let log = git(&["rev-parse", "--git-path", "logs/HEAD"]);
    println!("cargo::rerun-if-changed={}", log.as_deref().unwrap_or("build.rs"));
}

fn git(args: &[&str]) -> Option<String> {
    let text = String::from_utf8(Command::new("git").args(args).output().ok()?.stdout).ok()?;
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}
