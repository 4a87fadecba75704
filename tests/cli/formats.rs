//! SARIF, JUnit and GitHub reports, and the ids in them.

use serde_json::Value;

use crate::support::{FORUM, Output, Project, column, command, items};

const VERSION_1: &str = include_str!("baselines/version-1.yaml");

fn line(location: &Value) -> u64 {
    location["physicalLocation"]["region"]["startLine"]
        .as_u64()
        .unwrap()
}

#[test]
fn a_violation_is_one_sarif_error_on_the_statement_to_blame() {
    let project = Project::with(&[("my specs/é#1.yaml", FORUM)]);
    let log = project.coexec("check . --format sarif").json();
    let results = &log["runs"][0]["results"];
    assert_eq!(column(results, "level"), ["error", "error", "warning"]);
    let late = &results[1];
    let file = &late["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(file["uri"], "my%20specs/%C3%A9%231.yaml");
    assert_eq!(line(&late["locations"][0]), 25);
    assert_eq!(
        Vec::from_iter(items(&late["relatedLocations"]).iter().map(line)),
        [22, 8]
    );
    let flow = items(&late["codeFlows"][0]["threadFlows"][0]["locations"]);
    assert_eq!(
        Vec::from_iter(flow.iter().map(|step| line(&step["location"]))),
        [25, 26]
    );
    let report = project.coexec("check . --format json").json();
    assert_eq!(
        late["partialFingerprints"]["coexec/v1"],
        report["specs"][0]["checks"][2]["id"]
    );
}

#[test]
fn later_writes_that_do_not_matter_are_not_blamed() {
    let spec = "entities:
  Log:
  User:
  Post: {fields: {author: User, seen: bool}}
invariants:
  has_author: forall p in Post | some p.author
actions:
  orphan:
    params: {post: Post}
    do:
      - set: post.author = none
      - set: post.seen = not post.seen
      - create: Log
";
    let output = Project::with(&[("a.yaml", spec)]).coexec("check a.yaml --format github");
    let blamed = output.stdout.starts_with("::error file=a.yaml,line=11,");
    assert!(blamed, "{}{}", output.stdout, output.stderr);
}

#[test]
fn ids_survive_moved_lines_and_another_working_directory() {
    let project = Project::with(&[(".git", ""), ("a/f.yaml", FORUM), ("b/f.yaml", FORUM)]);
    let ids = |folder: &str, spec: &str| {
        let arguments = format!("check {spec} --format json");
        let report = Output::of(&mut command(&project.path().join(folder), &arguments)).json();
        column(&report["specs"][0]["checks"], "id").join(" ")
    };
    let first = ids("", "a/f.yaml");
    project.write("a/f.yaml", &format!("# moved\n\n{FORUM}"));
    assert_eq!(ids("b", "../a/f.yaml"), first);
    assert_ne!(ids("b", "f.yaml"), first);
}

#[test]
fn junit_counts_fit_the_exit_code() {
    let files = [
        ("forum.yaml", FORUM),
        ("base.yaml", VERSION_1),
        ("bad.yaml", "entities: ["),
    ];
    let project = Project::with(&files);
    for (arguments, code, expected) in [
        ("", 1, [2, 0, 0]),
        ("--baseline base.yaml", 0, [0, 0, 2]),
        (
            "--action destroy_user --model unroll --unroll 1",
            3,
            [0, 1, 0],
        ),
        ("bad.yaml", 2, [2, 1, 0]),
    ] {
        let output = project.coexec(&format!("check forum.yaml {arguments} --format junit"));
        let xml = roxmltree::Document::parse(&output.stdout).unwrap();
        let count = |tag| {
            xml.descendants()
                .filter(|node| node.has_tag_name(tag))
                .count()
        };
        let stated = |key| {
            xml.root_element()
                .attribute(key)
                .unwrap()
                .parse::<usize>()
                .unwrap()
        };
        assert_eq!(output.code, code);
        assert_eq!(["failure", "error", "skipped"].map(count), expected);
        assert_eq!(["failures", "errors", "skipped"].map(stated), expected);
        assert_eq!(stated("tests"), count("testcase"));
    }
}

#[test]
fn known_findings_are_suppressed() {
    let spec = FORUM.replace("too_early", "soon");
    let project = Project::with(&[("forum.yaml", &spec), ("base.yaml", VERSION_1)]);
    let output =
        project.coexec("check forum.yaml --baseline base.yaml --format sarif --report github=log");
    let results = &output.json()["runs"][0]["results"];
    assert_eq!(
        column(results, "baselineState"),
        ["unchanged", "new", "new", "new"]
    );
    assert_eq!(column(results, "ruleId")[3], "stale_baseline_entry");
    assert_eq!(
        column(&results[0]["suppressions"], "justification"),
        ["see #12"]
    );
    assert!(items(&results[1]["suppressions"]).is_empty());
    let log = project.read("log");
    let commands: Vec<_> = log
        .lines()
        .filter_map(|line| line.split(' ').next())
        .collect();
    assert_eq!(commands, ["::error", "::warning", "::notice", "3"]);
}
