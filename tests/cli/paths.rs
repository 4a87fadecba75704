//! Files and folders on the command line.

use crate::support::{FORUM, Project, column};

#[test]
fn folders_are_searched_in_sorted_order_and_no_file_counts_twice() {
    let project = Project::with(&[
        ("first.txt", FORUM),
        ("specs/b.yaml", FORUM),
        ("specs/a/with space.yml", FORUM),
        ("specs/notes.txt", "not a spec"),
        ("specs/.github/ci.yaml", "on: push"),
    ]);
    let report = project
        .coexec("loops first.txt specs ./specs/b.yaml --format json")
        .json();
    let expected = ["first.txt", "specs/a/with space.yml", "specs/b.yaml"];
    assert_eq!(column(&report["specs"], "path"), expected);
}

#[cfg(unix)]
#[test]
fn a_cycle_of_links_is_harmless() {
    let project = Project::with(&[("specs/forum.yaml", FORUM)]);
    std::os::unix::fs::symlink(".", project.path().join("specs/again")).unwrap();
    let output = project.coexec("loops specs --format json");
    assert_eq!(output.code, 0);
    assert_eq!(
        column(&output.json()["specs"], "path"),
        ["specs/forum.yaml"]
    );
}

#[test]
fn a_bad_file_does_not_hide_the_others() {
    let project = Project::with(&[("bad.yaml", "entitys:\n"), ("forum.yaml", FORUM)]);
    let output = project.coexec("check bad.yaml missing.yaml forum.yaml --format json");
    assert_eq!(output.code, 2);
    assert!(output.stderr.contains("bad.yaml:1:1"), "{}", output.stderr);
    assert!(output.stderr.contains("missing.yaml"), "{}", output.stderr);
    let report = output.json();
    assert_eq!(column(&report["specs"], "path"), ["forum.yaml"]);
    assert_eq!(report["summary"]["violated"], 2);
    assert_eq!(report["summary"]["errors"], 2);
}

#[test]
fn a_folder_without_specs_is_an_error() {
    let output = Project::with(&[("docs/notes.txt", "")]).coexec("check docs");
    assert_eq!(output.code, 2);
    assert!(output.stderr.starts_with("error: no spec found in `docs`"));
}
