//! Shell completions and man pages.

use crate::support::Desk;

#[test]
fn each_shell_gets_the_commands_and_their_options() {
    let desk = Desk::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = desk.run(&format!("completions {shell}")).exits(0).stdout;
        assert!(["matbake", "batch", "max-memory"].iter().all(|word| script.contains(word)), "{shell}");
    }
    desk.run("completions csh").exits(2).says("bash");
}

#[cfg(target_os = "linux")]
#[test]
fn bash_completes_an_option_s_value() {
    let desk = Desk::new();
    desk.write("script", desk.run("completions bash").exits(0).stdout);
    let typed = "COMP_WORDS=(matbake bake --backend cr); COMP_CWORD=3; _matbake matbake cr --backend";
    let mut bash = std::process::Command::new("bash");
    bash.current_dir(desk.path("")).args(["-c", &format!(". ./script; {typed}; echo \"${{COMPREPLY[@]}}\"")]);
    assert_eq!(crate::support::Ran::from(bash.output().unwrap()).exits(0).stdout, "cranelift\n");
}

#[test]
fn every_page_that_the_first_refers_to_is_written() {
    let desk = Desk::new();
    desk.run("man -o share/man1").exits(0);
    let text = |roff: &[u8]| String::from_utf8_lossy(roff).replace("\\-", "-");
    let (first, mut pages) = (desk.run("man").exits(0).stdout, desk.files("share/man1"));
    assert_eq!(pages.remove("matbake.1").unwrap(), first.as_bytes());
    assert!(text(&pages["matbake-bake.1"]).contains("--max-memory"));

    let first = text(first.as_bytes());
    let mut named: Vec<_> = first.lines().filter_map(|line| Some(format!("{}.1", line.strip_suffix("(1)")?))).collect();
    named.sort();
    assert_eq!(named, Vec::from_iter(pages.into_keys()));
}
