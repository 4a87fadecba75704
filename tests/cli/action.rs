//! The script that the GitHub Action runs.
#![cfg(unix)]

use std::process::Command;

use crate::support::{FORUM, Output, Project, command, package};

#[test]
fn inputs_reach_the_check_as_they_are() {
    let (spec, baseline) = ("my $specs/a.yaml", "known * findings.yaml");
    let project = Project::with(&[(spec, FORUM), ("-b.yaml", "entities: {User: {}}")]);
    let check = |baseline: &str| {
        let mut script = Command::new(package().join("integrations/github/check.sh"));
        Output::of(script.current_dir(project.path()).envs([
            ("COEXEC", env!("CARGO_BIN_EXE_coexec")),
            ("INPUT_PATHS", "my $specs\n\n-b.yaml\n"),
            ("INPUT_BASELINE", baseline),
            ("INPUT_SARIF", "the report.sarif"),
            ("INPUT_SHARD", "1/1"),
            ("INPUT_TIMEOUT", "2m"),
            ("INPUT_BUDGET", "1h"),
            ("COEXEC_VERDICTS", "the verdicts"),
        ]))
    };
    let output = check("");
    assert_eq!(output.code, 1, "{}", output.stderr);
    assert!(output.stdout.contains(&format!("::error file={spec},")));
    assert!(project.path().join("the report.sarif").is_file());
    assert!(project.path().join("the verdicts").is_dir());

    Output::of(command(project.path(), "check --write-baseline").args([baseline, spec]));
    assert_eq!(check(baseline).code, 0);
}

#[test]
fn an_application_is_scanned_in_place_of_the_paths() {
    let project = Project::unpack(&package().join("tests/rails/scan/common_guard.txt"));
    let mut script = Command::new(package().join("integrations/github/check.sh"));
    let output = Output::of(script.current_dir(project.path()).envs([
        ("COEXEC", env!("CARGO_BIN_EXE_coexec")),
        ("INPUT_APP", "."),
        ("INPUT_PATHS", "specs"),
        ("INPUT_TIMEOUT", "2m"),
    ]));
    assert_eq!(output.code, 1, "{}", output.stderr);
    let annotation = "::error file=app/controllers/replies_controller.rb,line=14";
    assert!(output.stdout.contains(annotation), "{}", output.stdout);
}
