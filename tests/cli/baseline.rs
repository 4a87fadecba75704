//! `--baseline` and `--write-baseline`.

use crate::support::{FORUM, Output, Project, column, command, items};

/// Never edit it: every later release must read it, and give its findings the same ids.
const VERSION_1: &str = include_str!("baselines/version-1.yaml");

fn known() -> Project {
    Project::with(&[("forum.yaml", FORUM), ("base.yaml", VERSION_1)])
}

fn stale(project: &Project, arguments: &str) -> Vec<String> {
    let output = project.coexec(&format!(
        "check {arguments} --baseline base.yaml --format json"
    ));
    let report = output.json();
    let actions = column(&report["baseline"]["stale"], "action");
    actions.into_iter().map(str::to_owned).collect()
}

#[test]
fn version_1_is_read_and_rewritten_as_it_is() {
    let project = known();
    let output = project.coexec("check forum.yaml --baseline base.yaml");
    assert_eq!(output.code, 0, "{}", output.stderr);
    assert!(
        output
            .stdout
            .contains("can break `post_has_author` (see #12)\n")
    );
    assert!(
        output
            .stdout
            .ends_with("baseline: 0 new, 2 known, 0 stale\n")
    );
    assert!(!output.stdout.contains("\nviolated:"));
    assert_eq!(
        project
            .coexec("check forum.yaml --write-baseline base.yaml")
            .code,
        0
    );
    assert_eq!(project.read("base.yaml"), VERSION_1);
}

#[test]
fn paths_are_relative_to_the_file_and_lines_may_move() {
    let project = Project::with(&[("specs/forum.yaml", FORUM), ("ci/keep", "")]);
    assert_eq!(
        project
            .coexec("check specs --write-baseline ci/base.yaml")
            .code,
        0
    );
    assert!(
        project
            .read("ci/base.yaml")
            .contains("- spec: ../specs/forum.yaml\n")
    );
    project.write("specs/forum.yaml", &format!("\n\n{FORUM}"));
    let arguments = "check ./forum.yaml --baseline ../ci/base.yaml";
    let output = Output::of(&mut command(&project.path().join("specs"), arguments));
    assert_eq!(output.code, 0, "{}", output.stdout);
}

#[test]
fn a_new_finding_fails_and_a_renamed_one_is_stale() {
    let project = known();
    project.write("forum.yaml", &FORUM.replace("destroy_user_only", "purge"));
    let output = project.coexec("check forum.yaml --baseline base.yaml");
    assert_eq!(output.code, 1);
    assert!(output.stdout.contains("\nviolated: `purge`"));
    assert!(output.stdout.contains("\nstale: `destroy_user_only`"));
    assert!(
        output.stdout.contains("--> base.yaml:9:5"),
        "{}",
        output.stdout
    );
    project.coexec("check forum.yaml --write-baseline base.yaml");
    assert!(!project.read("base.yaml").contains("destroy_user_only"));
    assert_eq!(
        project.coexec("check forum.yaml --baseline base.yaml").code,
        0
    );
}

#[test]
fn an_unknown_is_known_until_it_is_violated() {
    let project = Project::with(&[("forum.yaml", FORUM)]);
    let unknown = "check forum.yaml --action destroy_user --model unroll --unroll 1";
    assert_eq!(project.coexec(unknown).code, 3);
    assert_eq!(
        project
            .coexec(&format!("{unknown} --write-baseline base.yaml"))
            .code,
        0
    );
    let again = format!("{unknown} --baseline base.yaml");
    assert_eq!(project.coexec(&again).code, 0);
    assert_eq!(stale(&project, "forum.yaml"), ["destroy_user"]);
    project.write(
        "forum.yaml",
        &FORUM.replace("- delete: post", "- delete: user"),
    );
    assert_eq!(project.coexec(&again).code, 1);
}

#[test]
fn what_was_not_examined_is_neither_stale_nor_lost() {
    let project = known();
    project.write(
        "other.yaml",
        "entities: {A: }\nactions: {a: {do: [create: A]}}",
    );
    for arguments in [
        "forum.yaml --action destroy_user",
        "forum.yaml --shard 1/3",
        "forum.yaml --shard 2/3",
        "other.yaml",
    ] {
        assert_eq!(stale(&project, arguments), [""; 0], "{arguments}");
        let output = project.coexec(&format!("check {arguments} --write-baseline base.yaml"));
        assert_eq!(
            (output.code, project.read("base.yaml")),
            (0, VERSION_1.to_owned())
        );
    }
    project.write("forum.yaml", "entities: [");
    assert_eq!(stale(&project, "forum.yaml other.yaml"), [""; 0]);
    let output = project.coexec("check forum.yaml other.yaml --write-baseline base.yaml");
    assert_eq!(
        (output.code, project.read("base.yaml")),
        (2, VERSION_1.to_owned())
    );
    std::fs::remove_file(project.path().join("forum.yaml")).unwrap();
    assert_eq!(stale(&project, "other.yaml").len(), 2);
}

#[test]
fn loops_have_entries_of_their_own() {
    let project = known();
    project.write("loops.yaml", include_str!("../../specs/interfering.yaml"));
    let run = |flag| project.coexec(&format!("loops loops.yaml --action drop_duplicates {flag}"));
    assert_eq!(run("--baseline base.yaml").code, 1);
    assert_eq!(run("--write-baseline base.yaml").code, 0);
    assert!(project.read("base.yaml").starts_with(VERSION_1));
    let output = run("--baseline base.yaml --format json");
    assert_eq!(output.code, 0);
    assert!(items(&output.json()["specs"][0]["loops"])[0]["known"].is_object());
}

#[test]
fn a_bad_file_is_an_error_and_is_left_alone() {
    let edited = |from, to| VERSION_1.replacen(from, to, 1);
    for (text, place, cause) in [
        (
            edited("version: 1", "version: 2\nnew: key"),
            "3:10",
            "version 2",
        ),
        (edited("version: 1\n", ""), "3:1", "needs `version: 1`"),
        (edited("violated", "fine"), "12:14", "found `fine`"),
        (edited("reason:", "reasn:"), "14:5", "did you mean `reason`"),
        (
            edited("too_early", "only"),
            "15:5",
            "repeats the entry on line 9",
        ),
        (edited("\"see #12\"", "see #12"), "14:17", "#"),
        (FORUM.to_owned(), "2:1", "no baseline"),
        ("baseline: [".to_owned(), "1:", "invalid YAML"),
    ] {
        let project = Project::with(&[("forum.yaml", FORUM), ("base.yaml", &text)]);
        for flag in ["--baseline", "--write-baseline"] {
            let Output { code, stderr, .. } =
                project.coexec(&format!("check forum.yaml {flag} base.yaml"));
            assert_eq!(code, 2, "{text}");
            assert!(stderr.contains(&format!("base.yaml:{place}")), "{stderr}");
            assert!(stderr.contains(cause), "{stderr}");
            assert_eq!(project.read("base.yaml"), text);
        }
    }
    assert_eq!(
        known()
            .coexec("check forum.yaml --baseline missing.yaml")
            .code,
        2
    );
}
