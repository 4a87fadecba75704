//! Snapshots of the text report.

use insta::assert_snapshot;

use crate::support::{FORUM, Project, coexec};

#[test]
fn proofs_and_counterexamples() {
    assert_snapshot!(coexec("check specs/forum.yaml").stdout);
}

#[test]
fn new_changed_and_cascaded_rows() {
    let actions = "--action destroy_user --action invite_without_looking --action merge_users";
    assert_snapshot!(coexec(&format!("check specs/teams.yaml {actions} --all")).stdout);
}

#[test]
fn a_violation_in_an_interfering_loop() {
    let action = "--action drop_guests_after_the_first_seat_goes";
    assert_snapshot!(
        coexec(&format!(
            "check specs/interfering.yaml {action} --property one_seat_each"
        ))
        .stdout
    );
}

#[test]
fn loops_and_witnesses() {
    assert_snapshot!(coexec("loops specs/interfering.yaml").stdout);
}

#[test]
fn an_action_that_never_commits_gets_a_warning() {
    let spec = format!("{FORUM}  never:\n    do:\n      - require: some Post and no User\n");
    let output = Project::with(&[("forum.yaml", &spec)]).coexec("check forum.yaml --action never");
    assert_eq!(output.code, 0);
    assert_snapshot!(output.stdout);
}

#[test]
fn control_characters_in_names_are_escaped() {
    let spec = FORUM.replace("destroy_user_only:", r#""a\nb\e[2J":"#);
    let output = Project::with(&[("odd.yaml", &spec)]).coexec("check odd.yaml");
    assert!(
        output.stdout.contains(r"violated: `a\nb\u{1b}[2J`"),
        "{}",
        output.stdout
    );
    assert!(!output.stdout.contains('\u{1b}'));
}

#[test]
fn an_included_file_is_named_and_has_no_actions_itself() {
    let (schema, _) = FORUM.split_once("actions:").unwrap();
    let actions = "include: [schema.yaml]\nactions:\n  purge:\n    do:\n      - delete: User\n";
    let project = Project::with(&[("schema.yaml", schema), ("purge.yaml", actions)]);
    assert_snapshot!(project.coexec("check purge.yaml schema.yaml").stdout);
}
