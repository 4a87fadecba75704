//! `init` and `completions`. The tutorial takes the new spec through its bug and its fix.

use std::fs;

use crate::support::{Output, Project, coexec, command};

#[test]
fn init_takes_a_file_or_a_folder() {
    for (path, file) in [
        ("", "spec.yaml"),
        ("a/b/app.yml", "a/b/app.yml"),
        ("specs", "specs/spec.yaml"),
        ("v1.0/", "v1.0/spec.yaml"),
    ] {
        let project = Project::with(&[]);
        let output = project.coexec(&format!("init {path}"));
        assert!(output.stdout.ends_with(&format!("coexec check {file}\n")));
        assert!(project.path().join(file).is_file(), "{path}");
    }
}

#[test]
fn init_never_overwrites() {
    let project = Project::with(&[("spec.yaml", "mine")]);
    for path in ["", ".", "spec.yaml", "spec.yaml/inner.yaml"] {
        assert_eq!(project.coexec(&format!("init {path}")).code, 2, "{path}");
    }
    let kept = fs::read_to_string(project.path().join("spec.yaml"));
    assert_eq!(kept.unwrap(), "mine");
}

#[test]
fn the_next_command_can_be_pasted() {
    let project = Project::with(&[]);
    let output = Output::of(command(project.path(), "init").arg("Jo's app.yaml"));
    assert!(output.stdout.ends_with("check 'Jo'\\''s app.yaml'\n"));
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = coexec(&format!("completions {shell}")).stdout;
        assert!(
            script.contains("init") && script.contains("emit-smt"),
            "{shell}"
        );
    }
    assert_eq!(coexec("completions cmd").code, 2);
}
