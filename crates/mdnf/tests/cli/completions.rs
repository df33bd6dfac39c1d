use crate::Desk;

#[test]
fn every_shell_is_told_the_commands_and_options() {
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = Desk::new().stdout(&format!("completions {shell}"));
        assert!(script.contains("cliques") && script.contains("max-width"), "{shell}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn bash_completes_the_value_of_an_option() {
    let typing = "COMP_WORDS=(mdnf learn --algorithm ca); COMP_CWORD=3; _mdnf mdnf ca --algorithm";
    let desk = Desk::new();
    let script = desk.stdout("completions bash");
    let desk = desk.with("typing.sh", format!("{script}\n{typing}\necho \"${{COMPREPLY[@]}}\""));
    let output = std::process::Command::new("bash").arg(desk.path("typing.sh")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "calibrated\n");
}
