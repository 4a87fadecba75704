//! Origins, partial models, approximations, and the constructs that generated specs need.

use serde_json::{Value, json};

use crate::support::{Project, column, items};

const APP: &str = include_str!("generated/app.yaml");

fn app(own: &str) -> Project {
    let own = format!("include: [app.yaml]\n{own}");
    Project::with(&[("specs/app.yaml", APP), ("specs/own.yaml", &own)])
}

fn report(project: &Project, file: &str) -> Value {
    project
        .coexec(&format!("check {file} --format json"))
        .json()["specs"][0]
        .take()
}

fn verdicts(report: &Value) -> Vec<String> {
    let [actions, properties, verdicts] =
        ["action", "property", "verdict"].map(|key| column(&report["checks"], key));
    (0..actions.len())
        .map(|at| format!("{} {} {}", actions[at], properties[at], verdicts[at]))
        .collect()
}

fn verdicts_of(spec: &str) -> Vec<String> {
    verdicts(&report(&Project::with(&[("a.yaml", spec)]), "a.yaml"))
}

#[test]
fn the_text_points_at_the_code() {
    let output = app("never_deleted: [User]").coexec("check specs/own.yaml");
    assert_eq!(output.code, 1, "{}", output.stderr);
    insta::assert_snapshot!(output.stdout);
}

#[test]
fn every_format_has_origins_and_caveats() {
    let project = app("");
    for format in ["json", "sarif", "junit", "github", "html"] {
        let output = project.coexec(&format!("check specs/own.yaml --format {format}"));
        for piece in [
            "app/models/team.rb",
            "partial",
            "JobsController#create",
            "raw SQL",
            "an unknown condition",
        ] {
            assert!(output.stdout.contains(piece), "{format}: {piece}");
        }
    }
    let log = project.coexec("check specs/own.yaml --format sarif").json();
    let blamed = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(blamed["artifactLocation"]["uri"], "app/models/team.rb");
    assert_eq!(blamed["region"]["startLine"], 12);

    let found = report(&project, "specs/own.yaml");
    let mut all = items(&found["checks"]).iter().chain(items(&found["loops"]));
    assert!(all.all(|each| each["partial"] == true));
    assert_eq!(
        found["checks"][0]["in_spec"],
        json!({"path": "specs/app.yaml", "line": 24, "column": 3})
    );
    assert_eq!(items(&found["partial_actions"]).len(), 3);
}

#[test]
fn a_partial_model_passes_and_ids_outlive_moved_code() {
    let project = app("");
    assert_eq!(
        project
            .coexec("check specs/own.yaml --action User.destroy")
            .code,
        0
    );
    let before = report(&project, "specs/own.yaml");
    project.write("specs/app.yaml", &APP.replace(".rb:", ".rb:7"));
    let after = report(&project, "specs/own.yaml");
    assert_ne!(before, after);
    for list in ["checks", "loops", "partial_actions"] {
        assert_eq!(column(&before[list], "id"), column(&after[list], "id"));
    }
}

#[test]
fn a_field_that_may_dangle_can_start_stale() {
    let spec = "
entities:
  Team:
  User:
    fields:
      team: {type: Team, on_delete: dangle}
      past: {type: set Team, on_delete: dangle}
  Admin: {extends: User}
actions:
  a:
    do: []
    ensures:
      clean: no stale(Admin.team)
      empty: no stale(User.team).team
      alone: no stale(User.past).past
      narrow: stale(Admin.team) in Admin
";
    assert_eq!(
        verdicts_of(spec),
        [
            "a clean proved",
            "a empty proved",
            "a alone proved",
            "a narrow proved"
        ]
    );
    assert_eq!(
        verdicts_of(&format!("{spec}may_dangle: [User.team, User.past]")),
        [
            "a clean violated",
            "a empty proved",
            "a alone violated",
            "a narrow proved"
        ]
    );
    let found = verdicts(&report(&app("may_dangle: [User.team]"), "specs/own.yaml"));
    assert!(!found.iter().any(|each| each.contains("User.team.resolves")));
}

#[test]
fn a_closure_reads_every_type_on_its_way() {
    let spec = "
entities:
  A: {fields: {b: B}}
  B: {fields: {c: C}}
  C: {fields: {d: D}}
  D: {fields: {e: E}}
  E:
invariants:
  far: no A.^(A.b + B.c + C.d + D.e) & E
actions:
  link:
    params: {d: D, e: E}
    do:
      - set: d.e = e
  purge:
    params: {a: A}
    do:
      - let: doomed = a + a.^(A.b + B.c + C.d)
      - delete: doomed
    ensures:
      gone: no old(a.b.c.d) & D
";
    assert_eq!(
        verdicts_of(spec),
        ["link far violated", "purge far proved", "purge gone proved"]
    );
}

#[test]
fn mistakes_point_at_the_spec() {
    let project = app("never_deleted: [Usr]
may_dangle: [User.teem, User.posts, team]
actions:
  a:
    at: a.rb:1
    destroys: Pots
    unread: [{what: this}]
    do:
      - delete: User.^(Post.autor + User.posts)
        at: a.rb:2
      - delete: stale(Team.users)
        at: a.rb
");
    let output = project.coexec("check specs/own.yaml");
    insta::assert_snapshot!(output.stderr);
}

#[test]
fn selected_names_may_spell_accents_either_way() {
    let spec = "actions: {caf\u{e9}: {do: [], ensures: {th\u{e9}: true}}}";
    let project = Project::with(&[("a.yaml", spec)]);
    let output = project.coexec("check a.yaml --action cafe\u{301} --property the\u{301}");
    assert!(output.stdout.contains("1 proved"), "{}", output.stderr);
    let output = project.coexec("run a.yaml cafe\u{301}");
    assert_eq!(output.code, 0, "{}", output.stderr);
}
