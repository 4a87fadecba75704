//! Colour in text reports and diagnostics.

use anstream::adapter::strip_str;

use crate::support::{FORUM, Output, Project, command};

const ESCAPE: char = '\u{1b}';

fn run(arguments: &str, variables: &[&str]) -> (Output, String) {
    let project = Project::with(&[("forum.yaml", FORUM), ("bad.yaml", "entities: [")]);
    let mut command = command(
        project.path(),
        &format!("check . --report text=out {arguments}"),
    );
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command.envs(variables.iter().map(|name| (name, "1")));
    (Output::of(&mut command), project.read("out"))
}

#[test]
fn colour_changes_no_word_and_reaches_no_file() {
    let (plain, _) = run("", &[]);
    let (colored, file) = run("--color always", &["NO_COLOR"]);
    assert_eq!(file, plain.stdout);
    for (plain, colored) in [
        (plain.stdout, colored.stdout),
        (plain.stderr, colored.stderr),
    ] {
        assert!(colored.contains(ESCAPE) && !plain.contains(ESCAPE));
        assert_eq!(strip_str(&colored).to_string(), plain);
    }
}

#[test]
fn the_flag_wins_over_the_environment() {
    for (arguments, variables, expected) in [
        ("", &["CLICOLOR_FORCE"][..], true),
        ("", &["CLICOLOR_FORCE", "NO_COLOR"], false),
        ("--color never", &["CLICOLOR_FORCE"], false),
        ("--color always --format json", &[], false),
    ] {
        let (output, _) = run(arguments, variables);
        assert_eq!(
            output.stdout.contains(ESCAPE),
            expected,
            "{arguments} {variables:?}"
        );
    }
}
