//! A folder holds more than specs.

use crate::support::{FORUM, Project, column};

const OTHERS: [(&str, &str); 11] = [
    (
        "known.yaml",
        "version: 1\nbaseline:\n  - {action: a, property: p}",
    ),
    ("store.yaml", "User: [ann]\nAction: {first: {by: ann}}"),
    ("rows.yaml", "- {id: ann, type: User}"),
    (
        "run.json",
        r#"{"action": "a", "before": [], "after": [], "steps": []}"#,
    ),
    (
        "database.yml",
        "<% if x %>\ntest:\n  pool: <%= a ? 1 : 2 %>\n",
    ),
    (
        "workflow.yml",
        "on: push\njobs: {test: {steps: [uses: actions/checkout]}}",
    ),
    ("pipeline.yml", "include: [workflow.yml]\nstages: [test]"),
    ("cloud.yml", "functions: {f: !Ref g}\noptions: {a: b}"),
    ("cluster.yaml", "kind: Service\n---\nkind: Pod"),
    ("empty.yaml", ""),
    ("node_modules/x/spec.yaml", FORUM),
];

fn checked(project: &Project, paths: &str) -> Vec<String> {
    let output = project.coexec(&format!("loops {paths} --format json"));
    assert_eq!(output.code, 0, "{}", output.stderr);
    let report = output.json();
    let paths = column(&report["specs"], "path").into_iter();
    paths.map(|path| path.replace("./", "")).collect()
}

#[test]
fn what_is_plainly_no_spec_is_skipped_unless_it_is_named() {
    let project = Project::with(&OTHERS);
    let output = project.coexec("check .");
    assert_eq!(output.code, 2);
    assert!(
        output.stderr.starts_with("error: no spec found"),
        "{}",
        output.stderr
    );

    std::fs::write(project.path().join("forum.yaml"), FORUM).unwrap();
    let report = project.coexec("check forum.yaml --format json").stdout;
    std::fs::write(project.path().join("report.json"), report).unwrap();
    assert_eq!(checked(&project, "."), ["forum.yaml"]);
    assert!(
        project
            .coexec("loops . -v")
            .stderr
            .contains("skipping ./store.yaml")
    );
    assert_eq!(project.coexec("loops . store.yaml").code, 2);
}

#[test]
fn a_fragment_is_checked_through_the_spec_that_includes_it() {
    let project = Project::with(&[
        (
            "a/rules.yaml",
            "include: [schema.yaml]\ninvariants: {i: some User}",
        ),
        ("a/schema.yaml", "entities: {User: }"),
        ("a/actions.yaml", "actions: {join: {do: [create: User]}}"),
        (
            "main.yaml",
            "include: [a/rules.yaml, a/actions.yaml, a/schema.yaml]",
        ),
    ]);
    assert_eq!(checked(&project, "."), ["main.yaml"]);
    assert_eq!(checked(&project, "a main.yaml"), ["main.yaml"]);
    assert_eq!(
        checked(&project, "a/rules.yaml ."),
        ["a/rules.yaml", "main.yaml"]
    );
}

#[test]
fn a_damaged_spec_is_never_skipped() {
    let damaged = [
        ("typo.yaml", "entites: {User: }"),
        ("capital.yaml", "Entities: {User: }"),
        ("singular.yaml", "entity: {User: }"),
        ("colon.yaml", "entities\n  User"),
        ("tab.yaml", "entities:\n\tUser:"),
        ("open.yaml", "# mine\nactions: {a: ["),
        ("open.json", "{\n  \"entities\": {"),
        ("flat.yaml", "entities:\nUser:\nPost:\nTag:"),
        ("list.yaml", "entities: [User]"),
        ("newer.yaml", "version: 2\nentities: {User: }"),
        ("two.yaml", "kind: x\n---\nentities: {User: }"),
        ("lost.yaml", "include: [gone.yaml]"),
        ("misspelt_include.yaml", "includes: [forum.yaml]"),
        ("stray.yaml", "include: [typo.yaml]\nsteps: {}"),
        ("ping.yaml", "include: [pong.yaml]"),
        ("pong.yaml", "include: [ping.yaml]"),
    ];
    let project = Project::with(&[&damaged[..], &[("forum.yaml", FORUM)]].concat());
    let output = project.coexec("loops . --format json");
    assert_eq!(output.code, 2);
    for (name, _) in damaged {
        let place = format!("--> ./{name}:");
        assert!(output.stderr.contains(&place), "{name}\n{}", output.stderr);
    }
    assert_eq!(column(&output.json()["specs"], "path"), ["./forum.yaml"]);
}
