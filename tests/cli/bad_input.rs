//! Bad input gets exit 2, its place and its cause.

use std::fs;

use crate::support::{Output, Project};

const USER: &str = "entities: {User: {fields: {admin: bool, boss: User}}}\n";

#[track_caller]
fn assert_refused(output: &Output, place: &str, cause: &str) {
    let errors = &output.stderr;
    assert_eq!(output.code, 2, "{place} {cause}\n{errors}");
    assert!(
        errors.contains(&format!("--> {place}\n")),
        "{place}\n{errors}"
    );
    assert!(errors.contains(cause), "{cause}\n{errors}");
}

fn check(bytes: impl AsRef<[u8]>) -> Output {
    let project = Project::with(&[]);
    fs::write(project.path().join("s.yaml"), bytes).unwrap();
    project.coexec("check s.yaml")
}

#[test]
fn habits_from_other_languages_get_the_right_spelling() {
    for (formula, column, advice) in [
        ("!User.admin", 6, "`not`"),
        ("! User.admin", 6, "`not`"),
        ("!(some User)", 6, "`not`"),
        ("!!User.admin", 6, "`not`"),
        ("'!User.admin'", 7, "`not`"),
        ("true and !User.admin", 15, "`not`"),
        ("true && false", 11, "`and`"),
        ("true || false", 11, "`or`"),
        ("User.boss = User", 16, "`==`"),
        ("User.boss == nil", 19, "`none`"),
        ("User.boss != null", 19, "`none`"),
        ("null", 6, "`none`"),
        ("true and #User > 1", 14, "`count(S)`"),
        ("some User #or true", 16, "drops the text"),
    ] {
        let output = check(format!("{USER}invariants:\n  i: {formula}\n"));
        assert_refused(&output, &format!("s.yaml:3:{column}"), advice);
    }
}

#[test]
fn faults_of_structure() {
    for (rest, place, cause) in [
        ("entities: {Post: }", "2:1", "`entities` is given twice"),
        (
            "invariants: {é: true, e\u{301}: true}",
            "2:23",
            "`é` is given twice",
        ),
        ("invariant: {}", "2:1", "did you mean `invariants`?"),
        ("actions:\n\ta: {do: []}", "3:2", "spaces, not tabs"),
        ("invariants:\n  i:\u{a0}true", "3:3", "no-break space"),
        ("version: 2", "2:10", "`version: 1`"),
        ("---\nactions: {}", "3:1", "a second YAML document"),
        ("include: [s.yaml]", "2:11", "cycle"),
        ("procedures: {p: {do: [call: p()]}}", "2:29", "itself"),
        (
            "invariants: {i: forall a in User, b in User | a == b}",
            "2:17",
            "comma",
        ),
        ("actions: {<<: base}", "2:15", "`<<` takes a mapping"),
        ("actions: {<<: {}, <<: {}}", "2:19", "`<<` is given twice"),
        (
            "invariants: {<<: {i: true, i: false}}",
            "2:28",
            "`i` is given twice",
        ),
        ("actions: &a {<<: *a}", "2:18", "inside what it names"),
    ] {
        let output = check(format!("{USER}{rest}\n"));
        assert_refused(&output, &format!("s.yaml:{place}"), cause);
    }
}

#[test]
fn a_cycle_of_includes_is_shown_where_it_closes() {
    let project = Project::with(&[
        ("main.yaml", "include: [a.yaml]"),
        ("a.yaml", "include: [b.yaml]"),
        ("b.yaml", "include:\n  - ./a.yaml"),
    ]);
    assert_refused(&project.coexec("check main.yaml"), "b.yaml:2:5", "cycle");
}

#[test]
fn bytes_that_are_not_text() {
    let latin1 = b"\xef\xbb\xbfentities:\r\n  Caf\xe9:\r\n";
    assert_refused(&check(latin1), "s.yaml:2:6", "not UTF-8");
    assert_refused(
        &check(b"\xff\xfea\0\n\0\0\xd8b\0"),
        "s.yaml:2:1",
        "not UTF-16",
    );
    assert_refused(&check(b"\xff\xfea\0b"), "s.yaml:1:2", "not UTF-16");
}

#[test]
fn a_store_is_not_called_a_spec() {
    for (store, place) in [
        ("User: [a]\n---\nUser: [b]", "3:1"),
        ("User: [!x a]", "1:8"),
    ] {
        let spec = format!("{USER}actions: {{a: {{do: []}}}}");
        let project = Project::with(&[("s.yaml", &spec), ("rows.yaml", store)]);
        let output = project.coexec("run s.yaml a --store rows.yaml");
        assert_refused(&output, &format!("rows.yaml:{place}"), "error");
        assert!(!output.stderr.contains("spec"), "{}", output.stderr);
    }
}
