//! Actions that rescue failures or are not atomic, and the keys that generated actions have.

use serde_json::json;

use crate::support::{Project, coexec, column, items};

const SPEC: &str = include_str!("../../specs/transactions.yaml");
const ROUTED: &str = include_str!("specs/routed.yaml");

const UNREAD: &str = "
entities:
  User: {fields: {name: {type: value, required: true}, admin: bool}}
  Post: {fields: {title: {type: value, required: true}, author: {type: User, on_delete: cascade}}}
  Log: {fields: {text: {type: value, required: true}}}
actions:
  act:
    params: {u: User, v: value}
    unread: [{at: 'a.rb:1', what: a gem, writes: WRITES}]
    do:
      - require: u.admin
      - create: Log
        with: {text: v}
";

#[test]
fn the_text_shows_what_was_raised_and_what_stays() {
    let output = coexec("check specs/transactions.yaml");
    assert_eq!(output.code, 1, "{}", output.stderr);
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn every_counterexample_replays() {
    let project = Project::with(&[("a.yaml", SPEC)]);
    project.write(
        "report.json",
        &project.coexec("check a.yaml --format json").stdout,
    );
    let replayed = project
        .coexec("run a.yaml --counterexample report.json --format json")
        .json();
    assert_eq!(column(&replayed["runs"], "verdict"), ["still_breaks"; 6]);
}

#[test]
fn a_run_can_fail_and_break_an_invariant() {
    let spec = "
entities: {A: {fields: {x: bool, y: bool}}}
invariants: {no_x: not A.x}
constraints: {no_y: not A.y}
actions:
  act: {atomic: false, do: [{create: A, with: {x: true}}, transaction: [set: A.y = true]]}
";
    let output = Project::with(&[("a.yaml", spec)]).coexec("run a.yaml act");
    assert_eq!(output.code, 1, "{}", output.stderr);
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn a_raise_puts_its_property_on_the_agenda() {
    let spec = "
entities: {A: {fields: {other: {type: A, on_delete: restrict}}}}
constraints: {few: lone A}
actions:
  raises: {do: [{maybe: [raise: few]}, {maybe: [raise: A.other.restrict]}, maybe: [raise: x]]}
  excused: {may_fail: [few], do: [maybe: [raise: few]]}
  rescues: {do: [{try: [raise: few], rescue: {few: []}}]}
";
    let report = Project::with(&[("a.yaml", spec)])
        .coexec("check a.yaml --format json")
        .json();
    let checks = &report["specs"][0]["checks"];
    assert_eq!(column(checks, "action"), ["raises"; 2]);
    assert_eq!(column(checks, "property"), ["few", "A.other.restrict"]);
    assert_eq!(column(checks, "verdict"), ["violated"; 2]);
}

#[test]
fn hundreds_of_refusals_between_writes_are_decided() {
    let fields: String = (0..300).map(|n| format!("f{n}: bool, ")).collect();
    let steps: String = (0..300)
        .map(|n| format!("require: not a.f{n}, set: a.f{n} = true, set: a.x = a.y, "))
        .collect();
    let spec = format!(
        "
entities: {{A: {{fields: {{{fields}x: bool, y: bool}}}}}}
invariants:
  x_needs_y: forall a in A | a.x implies a.y
  half_way: forall a in A | a.f150 implies a.f152
actions: {{act: {{atomic: false, params: {{a: A}}, do: [{steps}require: a.y]}}}}
"
    );
    let project = Project::with(&[("a.yaml", &spec)]);
    let report = project
        .coexec("check a.yaml --timeout 120 --format json")
        .json();
    assert_eq!(
        column(&report["specs"][0]["checks"], "verdict"),
        ["proved", "violated"]
    );
}

#[test]
fn unread_code_marks_only_the_checks_that_it_can_reach() {
    for (writes, marked) in [
        ("[]", &[][..]),
        ("[Post.title]", &["Post.title.required"]),
        ("[Post]", &["Post.title.required"]),
        ("[User.admin]", &["Log.text.required"]),
        (
            "[User]",
            &[
                "User.name.required",
                "Post.title.required",
                "Log.text.required",
            ],
        ),
    ] {
        let project = Project::with(&[("a.yaml", &UNREAD.replace("WRITES", writes))]);
        let report = project.coexec("check a.yaml --format json").json();
        let checks = items(&report["specs"][0]["checks"]).iter();
        let partial = checks.filter(|check| check["partial"] == true);
        let names: Vec<_> = partial
            .map(|check| check["property"].as_str().unwrap())
            .collect();
        assert_eq!(names, marked, "{writes}");
        assert_eq!(report["summary"]["partial_actions"], 1);
    }
}

#[test]
fn the_text_marks_each_partial_check_and_no_other() {
    let project = Project::with(&[("a.yaml", &UNREAD.replace("WRITES", "[Post.title]"))]);
    insta::assert_snapshot!(project.coexec("check a.yaml --all").stdout);
}

#[test]
fn a_counterexample_says_how_its_action_is_reached() {
    let project = Project::with(&[("a.yaml", ROUTED)]);
    let report = project.coexec("check a.yaml --format json").json();
    let checks = &report["specs"][0]["checks"];
    assert_eq!(
        checks[0]["counterexample"]["routes"],
        json!(["DELETE /rooms/:id"])
    );
    assert_eq!(checks[1]["counterexample"]["unreached"], true);
    for format in ["text", "html"] {
        let page = project
            .coexec(&format!("check a.yaml --format {format}"))
            .stdout;
        assert_eq!(page.matches("DELETE /rooms/:id").count(), 1, "{page}");
        assert_eq!(page.matches("no known way in").count(), 1, "{page}");
    }
}

#[test]
fn an_action_on_demand_is_checked_only_by_name_and_keeps_its_baseline_entry() {
    let project = Project::with(&[("a.yaml", ROUTED)]);
    let checked = |flags: &str| {
        let report = project
            .coexec(&format!("check a.yaml --format json {flags}"))
            .json();
        column(&report["specs"][0]["checks"], "action").join(" ")
    };
    assert_eq!(checked(""), "routed Room.destroy");
    assert_eq!(checked("--action spare --write-baseline b.yaml"), "spare");
    project.coexec("check a.yaml --write-baseline b.yaml");
    assert!(project.read("b.yaml").contains("action: spare"));
    let report = project
        .coexec("check a.yaml --baseline b.yaml --format json")
        .json();
    assert_eq!(report["baseline"]["stale"], json!([]));
}

#[test]
fn boundary_proves_nothing_of_what_it_does_not_model() {
    let reworded = SPEC
        .replace("delete: user\n", "delete: user & User\n")
        .replace("{author: user}", "{author: user & User}");
    let project = Project::with(&[("a.yaml", SPEC), ("b.yaml", &reworded)]);
    let actions =
        "--action close_account --action close_account_if_paid --action post_as_a_new_user";
    let report = project
        .coexec(&format!("boundary a.yaml b.yaml {actions} --format json"))
        .json();
    assert_eq!(
        column(&report["actions"], "verdict"),
        ["unknown", "unknown", "bounded"]
    );
}
