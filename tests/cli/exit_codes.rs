//! Exit codes, and the standard streams.

use crate::support::{FORUM, HINTS, Output, Project, coexec, command, items, package};

#[test]
fn check_tells_proved_violated_and_unknown_apart() {
    let project = Project::with(&[("forum.yaml", FORUM), ("jobs.yaml", HINTS)]);
    assert_eq!(
        project
            .coexec("check forum.yaml --action destroy_user")
            .code,
        0
    );
    assert_eq!(project.coexec("check forum.yaml").code, 1);
    assert_eq!(
        project
            .coexec("check jobs.yaml --action unaided --timeout 1")
            .code,
        3
    );
    assert_eq!(
        project
            .coexec("check . --action unaided --action destroy_user_only --timeout 1")
            .code,
        1
    );
}

#[test]
fn loops_fails_only_on_interference() {
    assert_eq!(coexec("loops specs/forum.yaml").code, 0);
    assert_eq!(
        coexec("loops specs/interfering.yaml --action drop_duplicates").code,
        1
    );
}

#[test]
fn a_timeout_gives_unknown_with_the_reason() {
    for (command, key) in [("check", "checks"), ("loops", "loops")] {
        let output = coexec(&format!(
            "{command} specs/teams.yaml --action merge_users_carefully --timeout 0.000001 --format json"
        ));
        assert_eq!(output.code, 3);
        let all = &output.json()["specs"][0][key];
        // Some checks need no query, and so no time.
        let first = items(all)
            .iter()
            .find(|each| each["verdict"] != "proved")
            .unwrap();
        assert_eq!(first["verdict"], "unknown");
        assert!(first["reason"].is_string());
    }
}

#[test]
fn an_enormous_timeout_is_no_limit() {
    assert_eq!(coexec("check specs/forum.yaml --timeout 1e300").code, 1);
}

#[test]
fn bad_usage_is_2() {
    for arguments in [
        "",
        "check",
        "check specs --format xml",
        "check specs --timeout 0",
        "check specs --timeout soon",
        "loops specs --all",
    ] {
        let output = coexec(arguments);
        assert_eq!(
            (output.code, output.stdout.as_str()),
            (2, ""),
            "{arguments}"
        );
    }
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Output::of(command(package(), "check specs/forum.yaml").stdout(writer));
    assert_eq!((output.code, output.stderr.as_str()), (1, ""));
}

#[test]
fn logs_go_to_standard_error_alone() {
    let quiet = coexec("check specs/forum.yaml");
    assert_eq!(quiet.stderr, "");
    let by_flag = coexec("check specs/forum.yaml -v");
    let by_variable =
        Output::of(command(package(), "check specs/forum.yaml").env("RUST_LOG", "info"));
    for logged in [by_flag, by_variable] {
        assert_eq!(logged.stdout, quiet.stdout);
        assert!(logged.stderr.contains("forum.yaml"), "{}", logged.stderr);
    }
}

#[test]
fn the_version_names_z3() {
    let expected = format!(
        "coexec {} (Z3 {})\n",
        env!("CARGO_PKG_VERSION"),
        coexec::z3_version()
    );
    assert_eq!(coexec("--version").stdout, expected);
    assert!(coexec::z3_version().starts_with(|c: char| c.is_ascii_digit()));
}
