//! Specs that are natural to write and hard to get right. Their verdicts are model-labelled.

use serde_json::{Value, json};

use crate::support::{Output, Project, column, command, items, package};

const CLASH: &str = include_str!("baseline_name_clash.yaml");
/// As a release wrote it, when only the call's assert was violated.
const CLASH_BASELINE: &str = include_str!("baseline_name_clash.base");
const FIND_FIRST: &str = include_str!("find_first.yaml");
const SEEDED: &str = include_str!("seeded_table.yaml");

fn run(arguments: &str) -> Output {
    let arguments = format!("{arguments} --timeout 120 --format json");
    Output::of(&mut command(
        &package().join("tests/cli/prover"),
        &arguments,
    ))
}

fn boundary(name: &str) -> Output {
    run(&format!(
        "boundary boundary_{name}.yaml boundary_{name}.new.yaml"
    ))
}

fn checks(spec: &str) -> Value {
    let project = Project::with(&[("spec.yaml", spec)]);
    let output = project.coexec("check spec.yaml --timeout 120 --format json");
    assert_eq!(output.json()["specs"][0]["warnings"], json!([]));
    output.json()["specs"][0]["checks"].take()
}

#[test]
fn a_baseline_entry_covers_only_one_of_two_namesakes() {
    let project = Project::with(&[
        ("baseline_name_clash.yaml", CLASH),
        ("base", CLASH_BASELINE),
    ]);
    let known = |code| {
        let output = project.coexec("check baseline_name_clash.yaml --baseline base --format json");
        let (report, found) = (output.json(), output.code);
        assert_eq!((found, &report["baseline"]["stale"]), (code, &json!([])));
        let checks = &report["specs"][0]["checks"];
        assert_eq!(column(checks, "kind"), ["invariant", "assert"]);
        assert_ne!(checks[0]["id"], checks[1]["id"]);
        Vec::from_iter(items(checks).iter().map(|check| check["known"].is_object()))
    };
    let write = || {
        project
            .coexec("check baseline_name_clash.yaml --write-baseline base")
            .code
    };
    assert_eq!(known(1), [false, true]);
    project.write("base", &format!("{CLASH_BASELINE}    reason: kept\n"));
    assert_eq!((write(), known(0)), (0, vec![true, true]));
    assert!(project.read("base").ends_with("reason: kept\n"));

    project.write(
        "baseline_name_clash.yaml",
        &CLASH.replace("p.draft.publish", "p.publish"),
    );
    assert_eq!((write(), known(0)), (0, vec![true, false]));
    project.write("baseline_name_clash.yaml", CLASH);
    assert_eq!(known(1), [true, false]);
}

#[test]
fn a_replay_tells_two_namesakes_apart() {
    let project = Project::with(&[("spec.yaml", CLASH)]);
    project.coexec("check spec.yaml --format json -o report.json");
    let report = project
        .coexec("run spec.yaml --counterexample report.json --format json")
        .json();
    assert_eq!(column(&report["runs"], "verdict"), ["still_breaks"; 2]);
}

#[test]
fn a_loop_invariant_can_be_about_a_result() {
    let found = checks(FIND_FIRST);
    assert_eq!(column(&found, "verdict"), ["proved"; 3]);
    assert_eq!(
        column(&found[1]["loop_invariants"], "formula"),
        ["no result.job"]
    );
    let wrong = FIND_FIRST.replacen("if: no w.job", "if: some w.job", 1);
    assert_eq!(checks(&wrong)[1]["verdict"], "violated");
}

#[test]
fn a_hint_can_name_the_result_and_whether_there_is_one() {
    let hinted = |hint: &str| {
        let hint = format!("in self.workers\n            invariants: {{hint: {hint}}}\n");
        let project = Project::with(&[(
            "spec.yaml",
            &FIND_FIRST.replacen("in self.workers\n", &hint, 1),
        )]);
        let report = project
            .coexec("check spec.yaml --timeout 120 --format json")
            .json();
        items(&report["specs"][0]["warnings"]).len()
    };
    assert_eq!(hinted("returned iff some result & visited"), 0);
    assert_eq!(hinted("no result"), 1);
}

#[test]
fn a_cycle_of_single_links_has_no_way_out() {
    let spec = include_str!("org_chart.yaml");
    assert_eq!(column(&checks(spec), "verdict"), ["proved"; 2]);
    let without_ceo = spec.replace("e.ceo or e.^manager.ceo", "e.ceo or some e.manager");
    assert_eq!(checks(&without_ceo)[0]["verdict"], "violated");
}

#[test]
fn rows_that_the_rules_demand_hide_no_violation() {
    let linked = SEEDED.replace(
        "  Post:\n    fields:\n",
        "  Post:\n    fields:\n      plan: {type: Plan, required: true}\n",
    );
    let named = "  Plan:\n    fields: {code: {type: value, required: true, unique: true}}\n";
    for spec in [
        SEEDED.to_owned(),
        SEEDED.replace("== 3", "== 8"),
        SEEDED.replace("  Plan:\n", named),
        linked.replace("== 3", "== 5"),
        SEEDED.replace("count(Plan) == 3", "some Post implies count(Plan) == 6"),
    ] {
        let found = checks(&spec);
        let check = items(&found)
            .iter()
            .find(|check| check["property"] == "posts_follow");
        assert_eq!(check.unwrap()["verdict"], "violated", "{spec}");
        assert!(!column(&found, "verdict").contains(&"unknown"), "{spec}");
    }
}

#[test]
fn a_client_keeps_every_rule() {
    let output = boundary("client_invalid_store");
    let clients = &output.json()["clients"];
    assert_eq!((output.code, &clients["depth"]), (0, &json!(6)));
    assert_eq!(
        clients["notes"],
        json!(["clients that break `one_site` are left out"])
    );
}

#[test]
fn what_has_not_changed_is_bounded_at_once() {
    let unchanged = run("boundary boundary_unchanged.yaml boundary_unchanged.yaml");
    for output in [unchanged, boundary("param_order"), boundary("new_column")] {
        assert_eq!(output.code, 0);
        assert_eq!(column(&output.json()["actions"], "shown_by"), ["unchanged"]);
    }
    assert_eq!(
        boundary("new_column").json()["untouched_columns"],
        json!(["User.nickname"])
    );
}

#[test]
fn the_arguments_of_a_changed_action_go_by_name_too() {
    let new = include_str!("boundary_param_order.new.yaml");
    let code = |body: &str| {
        let new = new.replace("follower.follows += followee", body);
        let old = include_str!("boundary_param_order.yaml");
        let project = Project::with(&[("old.yaml", old), ("new.yaml", &new)]);
        project
            .coexec("boundary old.yaml new.yaml --timeout 120")
            .code
    };
    assert_eq!(code("follower.follows = follower.follows + followee"), 0);
    assert_eq!(code("followee.follows += follower"), 1);
}

#[test]
fn an_empty_proof_gets_a_warning() {
    let output = boundary("vacuous");
    assert_eq!(output.code, 0);
    assert_eq!(
        column(&output.json()["warnings"], "kind"),
        ["never_commits"]
    );

    // With no parameter it commits, but only from stores with no user. A coupling can do the same.
    let [old, new] = [
        include_str!("boundary_vacuous.yaml"),
        include_str!("boundary_vacuous.new.yaml"),
    ]
    .map(|spec| {
        spec.replace("    params: {u: User}\n", "")
            .replace("u.banned =", "User.banned =")
    });
    let agreeing = new.replace("not u.admin", "u.admin");
    let coupling = "coupling: {nobody: no User}";
    let project = Project::with(&[
        ("old", &old),
        ("new", &new),
        ("agreeing", &agreeing),
        ("coupling", coupling),
    ]);
    for arguments in ["old new", "old agreeing --coupling coupling"] {
        let output = project.coexec(&format!(
            "boundary {arguments} --timeout 120 --report sarif=log --report junit=xml"
        ));
        for report in [output.stdout, project.read("log"), project.read("xml")] {
            assert!(report.contains("together allow no `User`"), "{report}");
        }
    }
}
