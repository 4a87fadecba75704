//! The warning about going through a deleted row, and `allow`.

use insta::assert_snapshot;

use crate::support::{FORUM, Project, column, fixture};

#[test]
fn each_place_is_shown_with_a_run() {
    let output = fixture("check deleted.yaml --timeout 60");
    assert_eq!(output.code, 0);
    assert_snapshot!(output.stdout);
}

#[test]
fn safe_allowed_and_repeated_places_are_silent() {
    let report = fixture("check deleted.yaml --timeout 60 --format json").json();
    let warnings = &report["specs"][0]["warnings"];
    assert_eq!(
        column(warnings, "action"),
        [
            "after_a_cascade",
            "after_an_earlier_iteration",
            "before_a_call",
            "through_a_copy"
        ]
    );
    assert_eq!(column(warnings, "kind"), ["use_after_delete"; 4]);
    assert_eq!(warnings[0]["counterexample"]["culprits"][0], "Post#1");
}

#[test]
fn types_alone_rule_out_most_places() {
    let spec = format!(
        "{FORUM}  clear:\n    params: {{user: User}}\n    do:\n      - delete: user.posts\n      \
         - set: user.posts.author = user\n"
    );
    let logs = |spec: &str| {
        let project = Project::with(&[("forum.yaml", spec)]);
        project.coexec("check forum.yaml --action clear -vv").stderr
    };
    assert!(!logs(&spec).contains("use_after_delete"));
    assert!(logs(&spec.replace("delete: user.posts", "delete: user")).contains("use_after_delete"));
}

#[test]
fn a_wrong_allow_is_an_error() {
    let spec = "\
entities:
  Post:
    fields: {seen: bool}
actions:
  read:
    do:
      - set: Post.seen = true
        allow: [use_after_free]
      - set: Post.seen = true
        allow: {use_after_delete: true}
      - delete: Post
        allow: use_after_delete
";
    let output = Project::with(&[("spec.yaml", spec)]).coexec("check spec.yaml");
    assert_eq!(output.code, 2);
    assert_snapshot!(output.stderr);
}
