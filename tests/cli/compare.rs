//! `coexec compare`. Timings vary, so nothing here depends on how long a run takes.

use std::fs;

use crate::support::{FORUM, Project, coexec, column, fixture, items};

#[test]
fn json_has_each_model_for_each_check_with_a_loop() {
    let output = coexec("compare specs/forum.yaml --format json --repeat 3 --unroll 2");
    assert_eq!((output.code, output.stderr.as_str()), (0, ""));
    let json = output.json();
    assert_eq!(
        column(&json["rows"], "action"),
        ["destroy_user", "destroy_user_too_early"]
    );
    let expected = [("proved", "unknown"), ("violated", "violated")];
    for (row, (verdict, unrolled)) in items(&json["rows"]).iter().zip(expected) {
        assert_eq!(row["property"], "post_has_author");
        for model in ["coexecution", "sequential", "auto"] {
            assert_eq!(row[model]["verdict"], verdict);
            assert!(row[model]["seconds"].is_f64());
        }
        assert_eq!(column(&row["unroll"], "verdict"), [unrolled; 2]);
    }
    let resources = |key: &str| json["rows"][0][key]["resources"].as_u64().unwrap();
    assert!(0 < resources("cover") && resources("cover") < resources("coexecution"));
    assert_eq!(json["summary"]["applicable"]["rows"], 2);
}

#[test]
fn a_sample_is_drawn_by_the_seed_and_has_every_check_given_the_time() {
    let actions = |flags: &str| {
        let json = coexec(&format!(
            "compare specs/forum.yaml --format json --unroll 0 {flags}"
        ))
        .json();
        Vec::from_iter(
            column(&json["rows"], "action")
                .iter()
                .map(ToString::to_string),
        )
    };
    assert_eq!(actions("--sample 1000m --seed 1"), actions(""));
    let mut drawn =
        Vec::from_iter((0..8).map(|seed| actions(&format!("--sample 0.000001 --seed {seed}"))));
    assert!(drawn.iter().all(|rows| rows.len() == 1), "{drawn:?}");
    drawn.sort();
    drawn.dedup();
    assert_eq!(drawn.concat(), actions(""));
}

#[test]
fn only_checks_that_a_loop_can_affect_are_rows() {
    let json = fixture("compare models.yaml --format json --unroll 0 --property no_alarm").json();
    assert_eq!(
        column(&json["rows"], "action"),
        ["alarm_on_a_second_post", "alarm_if_logged"]
    );
    let row = &json["rows"][0];
    assert!(row["interfering"] == true && row["speed_up"].is_null());
    assert_eq!(row["coexecution"]["verdict"], "unknown");
    assert_eq!(json["summary"]["interfering"]["auto"]["violated"], 1);
}

#[test]
fn a_check_that_is_decided_whatever_the_loop_does_is_no_row() {
    let spec = "
entities:
  Post:
  Log:
  Alarm:
invariants:
  no_alarm: no Alarm
actions:
  guarded:
    do:
      - for: post in Post
        do: [{require: no Log}]
      - create: Alarm
      - delete: Alarm
  unguarded:
    do:
      - for: post in Post
        do: [{require: no Log}]
      - create: Alarm
  mended_by_the_loop:
    do:
      - create: Alarm
      - for: alarm in Alarm
        do: [{delete: alarm}]
";
    let project = Project::with(&[("a.yaml", spec)]);
    let json = project.coexec("compare . --format json --unroll 0").json();
    assert_eq!(column(&json["rows"], "action"), ["mended_by_the_loop"]);
}

#[test]
fn a_long_action_keeps_the_rows_that_only_its_loop_proves() {
    let padding = "      - require: no Log\n".repeat(70);
    let spec = format!(
        "
entities:
  Post: {{fields: {{open: bool}}}}
  Log:
  Alarm:
invariants:
  all_open: forall post in Post | post.open
actions:
  emptied:
    do:
{padding}      - for: alarm in Alarm
        do: [{{delete: alarm}}]
      - {{assert: no Alarm, name: none_left}}
  kept:
    do:
{padding}      - for: post in Post
        do: [{{set: post.open = no Log}}]
  whatever_is_deleted:
    do:
{padding}      - for: alarm in Alarm
        do: [{{delete: alarm}}]
      - {{assert: no Log, name: no_log}}
"
    );
    let project = Project::with(&[("a.yaml", &spec)]);
    let json = project.coexec("compare . --format json --unroll 0").json();
    assert_eq!(column(&json["rows"], "action"), ["emptied", "kept"]);
    assert_eq!(json["summary"]["applicable"]["auto"]["proved"], 2);
}

#[test]
fn a_bad_file_hides_nothing() {
    let project = Project::with(&[("a.yaml", "entities: ["), ("b.yaml", FORUM)]);
    let output = project.coexec("compare . --format csv --unroll 1 --plot out.svg");
    assert_eq!(output.code, 2);
    assert!(output.stderr.contains("a.yaml"));
    let lines: Vec<_> = output.stdout.lines().collect();
    assert_eq!(lines.len(), 3);
    assert!(lines[0].starts_with("file,action,property,"));
    assert!(lines[1].contains("b.yaml,destroy_user,post_has_author,false,"));
    let plot = fs::read_to_string(project.path().join("out.svg")).unwrap();
    assert!(plot.contains("destroy_user: post_has_author</title>"));
}

#[test]
fn bad_flags_are_refused_before_any_work() {
    let project = Project::with(&[("forum.yaml", FORUM)]);
    for (flags, complaint) in [
        ("--plot forum.yaml", "ends in `.svg`"),
        ("--plot missing/out.svg", "folder doesn't exist"),
        ("--action destroy_user_only", "no loop can affect"),
        ("--repeat 0", "--repeat"),
        ("--action destroy_usr", "did you mean `destroy_user`"),
        ("--property nothing", "no property is named `nothing`"),
    ] {
        let output = project.coexec(&format!("compare forum.yaml {flags}"));
        assert_eq!((output.code, output.stdout.as_str()), (2, ""), "{flags}");
        assert!(output.stderr.contains(complaint), "{}", output.stderr);
    }
}
