use crate::Desk;

#[test]
fn every_command_explains_itself() {
    insta::assert_snapshot!(Desk::new().transcript(&[
        "--help",
        "generate --help",
        "sample --help",
        "learn --help",
        "predict --help",
        "score --help",
        "compare --help",
        "check --help",
        "fourier --help",
        "cliques --help",
        "completions --help",
    ]));
}
