//! `coexec run`: given stores, and saved counterexamples.

use std::fs;

use serde_json::json;

use crate::support::{FORUM, Project, column, items, package};

const STORE: &str = "User: [ann, bob]\nPost:\n  p1: {author: ann}\n  p2: {author: ann}\n";
const NOTES: &str = "\
entities:
  Note:
    fields: {text: value, tags: set value, kind: [draft, final], seen: bool}
actions:
  add:
    params: {text: value, tags: list value}
    do: [{create: Note, with: {text: text, tags: tags}}]
  first:
    do:
      - for: n in Note
        do: [{if: not Note.seen, then: [set: n.seen = true]}]
  guarded: {do: [require: some Note]}
  fails: {do: [{assert: some Note, name: any}]}
  may: {do: [{assert: some Note, name: any}], may_fail: [any]}
  promises: {do: [], ensures: {any: some Note}}
";

fn project(spec: &str, store: &str) -> Project {
    Project::with(&[("spec.yaml", spec), ("store.yaml", store)])
}

/// A project with the spec's report in `saved.json`, and `changed` as `spec.yaml`.
fn saved(spec: &str, changed: &str) -> Project {
    let project = project(spec, "");
    let report = project.coexec("check spec.yaml --format json").stdout;
    fs::write(project.path().join("saved.json"), report).unwrap();
    fs::write(project.path().join("spec.yaml"), changed).unwrap();
    project
}

const REPLAY: &str = "run spec.yaml --counterexample saved.json --format json";

#[test]
fn a_run_shows_its_delta_and_what_it_breaks() {
    let project = project(FORUM, STORE);
    let run = |action| {
        project.coexec(&format!(
            "run spec.yaml {action} --store store.yaml --arg user=ann --format json"
        ))
    };
    let (good, bad) = (run("destroy_user"), run("destroy_user_only"));
    assert_eq!((good.code, bad.code), (0, 1));
    assert_eq!(
        good.json()["runs"][0]["delta"]["deleted"],
        json!(["ann", "p1", "p2"])
    );
    assert_eq!(good.json()["runs"][0]["choices"], 1);
    assert_eq!(
        bad.json()["runs"][0]["broken"][0]["culprits"],
        json!(["p1", "p2"])
    );
}

#[test]
fn each_outcome_has_its_exit_code() {
    let project = project(NOTES, "");
    for (action, outcome, code) in [
        ("guarded", "refused", 0),
        ("fails", "fails", 1),
        ("may", "fails", 0),
        ("promises", "commits", 1),
    ] {
        let output = project.coexec(&format!("run spec.yaml {action} --format json"));
        assert_eq!(output.json()["runs"][0]["outcome"], outcome, "{action}");
        assert_eq!(output.code, code, "{action}");
    }
}

#[test]
fn ids_and_values_stay_as_written() {
    let project = project(
        NOTES,
        "rows: [{id: 'Note#2', type: Note, fields: {text: 007}}]\narguments: {text: no}",
    );
    let output =
        project.coexec("run spec.yaml add --store store.yaml --arg tags=é,1.0,é --format json");
    let after = &output.json()["runs"][0]["after"];
    assert_eq!(column(after, "id"), ["Note#2", "Note#3"]);
    assert_eq!(after[0]["fields"]["text"], "007");
    assert_eq!(after[1]["fields"]["text"], "no");
    assert_eq!(after[1]["fields"]["tags"], json!(["é", "1.0"]));
}

#[test]
fn store_errors_come_all_at_once() {
    let store = "User: [ann, bob]\nPots: [x]\nPost:\n  a: {autor: ann}\n  b: {author: anne}\n  c: {author: a}\n  d: {author: [ann, bob]}\n  bob:\n";
    let output = project(FORUM, store).coexec("run spec.yaml destroy_user --store store.yaml");
    assert_eq!(output.code, 2);
    for part in [
        "store.yaml:2:1",
        "mean `Post`",
        "store.yaml:4:7",
        "mean `author`",
        "mean `ann`",
        "`a` is of `Post`",
        "is given 2",
        "two rows have the id `bob`",
        "needs the argument `user`",
    ] {
        assert!(output.stderr.contains(part), "{part}\n{}", output.stderr);
    }
}

#[test]
fn a_start_must_keep_the_rules() {
    let output = project(FORUM, "User: [u]\nPost: [p]")
        .coexec("run spec.yaml destroy_user --store store.yaml --arg user=u");
    assert_eq!(output.code, 2);
    assert!(
        output
            .stderr
            .contains("breaks `post_has_author`: it is false for p = p")
    );
    assert!(output.stderr.contains("store.yaml:2:8"));
}

#[test]
fn seeds_vary_the_order_and_coexecution_is_compared() {
    let project = project(NOTES, "Note: [a, b, c]");
    let run = |flags: &str| {
        let output = project.coexec(&format!(
            "run spec.yaml first --store store.yaml --format json {flags}"
        ));
        (output.code, output.json()["runs"][0].clone())
    };
    assert_eq!(run("").1["delta"]["changed"], json!(["a"]));
    assert_eq!(run("--seed 1"), run("--seed 1"));
    assert!(
        (0..8).any(|seed| run(&format!("--seed {seed}")).1["delta"]["changed"] != json!(["a"]))
    );
    assert_eq!(run("--coexecute").1["coexecution"]["verdict"], "differs");

    let ids: Vec<_> = (0..101).map(|n| n.to_string()).collect();
    fs::write(
        project.path().join("store.yaml"),
        format!("Note: [{}]", ids.join(", ")),
    )
    .unwrap();
    assert_eq!(run("--coexecute").0, 3);
}

#[test]
fn every_counterexample_replays_as_still_broken() {
    for name in ["forum", "failures", "teams", "interfering"] {
        let spec = fs::read_to_string(package().join(format!("specs/{name}.yaml"))).unwrap();
        let output = saved(&spec, &format!("\n\n{spec}")).coexec(REPLAY);
        assert_eq!(output.code, 1, "{name}: {}", output.stderr);
        for verdict in column(&output.json()["runs"], "verdict") {
            assert_eq!(verdict, "still_breaks", "{name}");
        }
    }
}

#[test]
fn a_replay_says_what_a_change_did() {
    let project = saved(FORUM, FORUM);
    let with_rule = |rule| FORUM.replace("invariants:", &format!("invariants:\n  added: {rule}"));
    let cascading = "inverse: posts, on_delete: cascade}\n      title: value";
    for (changed, verdict, code) in [
        (
            FORUM.replace("inverse: posts}", cascading),
            "no_longer_breaks",
            0,
        ),
        (
            FORUM.replace("posts}", "posts, on_delete: restrict}"),
            "breaks",
            1,
        ),
        (FORUM.replace("post_has_author", "renamed"), "breaks", 1),
        (with_rule("no Post"), "invalid_start", 0),
        (FORUM.replace("User", "Member"), "misfit", 2),
    ] {
        fs::write(project.path().join("spec.yaml"), changed).unwrap();
        let output = project.coexec(REPLAY);
        assert_eq!(column(&output.json()["runs"], "verdict"), [verdict; 2]);
        assert_eq!(output.code, code, "{verdict}");
    }
}

#[test]
fn a_report_can_be_narrowed_or_cut_down() {
    let project = saved(FORUM, FORUM);
    let narrowed = project.coexec(&format!("{REPLAY} --action destroy_user_only"));
    assert_eq!(
        column(&narrowed.json()["runs"], "action"),
        ["destroy_user_only"]
    );
    assert_eq!(
        project.coexec(&format!("{REPLAY} --property other")).code,
        2
    );

    let report = project.coexec("check spec.yaml --format json").json();
    let check = items(&report["specs"][0]["checks"]).last().unwrap();
    for (part, code) in [(check, 1), (&check["counterexample"], 1), (&json!({}), 2)] {
        fs::write(project.path().join("saved.json"), part.to_string()).unwrap();
        let output = project.coexec(REPLAY);
        assert_eq!(output.code, code);
        assert_eq!(output.stdout.contains("still_breaks"), code == 1);
    }
}
