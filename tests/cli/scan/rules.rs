//! The team's own rules.

use super::{application, on, place, scan};

const GUESS: &str = "Seat.member+club.unique";

#[test]
fn a_rule_can_use_rubys_names_and_any_column() {
    let project = application("library");
    project.write(
        "coexec.yaml",
        "invariants:
  guests_stay_out: forall g in Members::Guest | no g.clubs
  clubs_are_named: forall c in Club | some c.name
",
    );
    let findings = scan(
        &project,
        "--no-fixes --property guests_stay_out --property clubs_are_named",
        1,
    );
    assert_eq!(findings.len(), 2);
    assert!(
        findings
            .iter()
            .all(|it| it["property"] == "guests_stay_out")
    );
    assert!(
        findings[0]["story"]["given"]
            .to_string()
            .contains("Members::Guest#1")
    );
}

#[test]
fn one_line_adopts_or_dismisses_a_guess() {
    let project = application("library");
    let join = "--no-fixes --action DeskController#join --action DeskController#join_once";
    assert_eq!(on(&scan(&project, join, 1), GUESS)["kind"], "likely_rule");
    project.write("coexec.yaml", &format!("adopt: [{GUESS}]"));
    assert_eq!(on(&scan(&project, join, 1), GUESS)["kind"], "violation");
    project.write("coexec.yaml", &format!("dismiss: [{GUESS}]"));
    assert_eq!(scan(&project, join, 0).len(), 0);
}

#[test]
fn a_guard_that_most_writers_have_is_guessed() {
    let (project, guard) = (application("common_guard"), "Reply.topic.unless_locked");
    let findings = scan(&project, "--all", 1);
    assert_eq!(findings.len(), 1, "{findings:#?}");
    let finding = on(&findings, guard);
    assert_eq!(finding["kind"], "likely_rule");
    assert_eq!(place(finding), "app/controllers/replies_controller.rb:14");

    project.write("coexec.yaml", &format!("dismiss: [{guard}]"));
    assert_eq!(scan(&project, "--all", 0).len(), 0);

    project.edit(
        "app/controllers/replies_controller.rb",
        ".where(locked: false)",
        "",
    );
    project.write("coexec.yaml", "");
    assert_eq!(scan(&project, "--all", 0).len(), 0);
    project.write("coexec.yaml", &format!("adopt: [{guard}]"));
    let findings = scan(&project, "--all", 1);
    assert_eq!(findings.len(), 2);
    assert_eq!(on(&findings, guard)["kind"], "violation");
}

#[test]
fn a_mistake_in_the_rules_is_an_error_at_its_place() {
    let project = application("library");
    for (text, place) in [
        ("adopt: [Seat.member+clb.unique]", "coexec.yaml:1:9"),
        (
            "invariants:\n  a: forall m in Member | m.boss?",
            "coexec.yaml:2:29",
        ),
        ("invariant: {}", "coexec.yaml:1:1"),
    ] {
        project.write("coexec.yaml", text);
        let output = project.coexec("scan");
        assert_eq!(output.code, 2, "{text}");
        assert!(output.stderr.contains(place), "{}", output.stderr);
    }
}

#[test]
fn every_suggestion_of_init_can_be_taken_up() {
    let project = application("library");
    assert_eq!(project.coexec("init").code, 2);
    std::fs::remove_file(project.path().join("coexec.yaml")).unwrap();
    let without = scan(&project, "--no-fixes", 1);
    assert_eq!(project.coexec("init").code, 0);
    assert_eq!(scan(&project, "--no-fixes", 1), without);

    project.write(
        "coexec.yaml",
        &project.read("coexec.yaml").replace("\n  # ", "\n  "),
    );
    let findings = scan(&project, "--no-fixes", 1);
    assert_eq!(on(&findings, GUESS)["kind"], "violation");
    assert_eq!(
        on(&findings, "some_member_is_admin")["actions"][0],
        "DeskController#demote"
    );
}

#[test]
fn init_suggests_no_guard_as_only_a_scan_tells_its_sense() {
    let project = application("common_guard");
    assert_eq!(project.coexec("init").code, 0);
    let text = project.read("coexec.yaml");
    assert!(
        text.contains("adopt:") && !text.contains("locked"),
        "{text}"
    );
}
