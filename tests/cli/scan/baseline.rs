//! A scan in CI.

use std::thread;

use super::{application, on, place, scan};
use crate::support::{Project, column};

const AGAINST: &str = "--no-fixes --baseline known.yaml";

fn accepted() -> Project {
    let project = application("library");
    scan(&project, "--no-fixes --write-baseline known.yaml", 0);
    project
}

#[test]
fn moving_code_changes_no_id() {
    let project = accepted();
    let ids = || {
        let findings = scan(&project, AGAINST, 0).into();
        let mut ids = Vec::from_iter(column(&findings, "id").into_iter().map(str::to_owned));
        ids.sort();
        ids
    };
    let before = ids();
    for file in ["app/models/shelf.rb", "app/controllers/desk_controller.rb"] {
        project.write(file, &format!("# moved\n\n{}", project.read(file)));
    }
    assert_eq!((ids(), before.len()), (before, 6));
}

#[test]
fn a_slip_fails_the_run_on_its_line() {
    let project = accepted();
    project.edit(
        "app/models/member.rb",
        ":seats, dependent: :destroy",
        ":seats",
    );
    let findings = scan(&project, AGAINST, 1);
    let new = Vec::from_iter(findings.iter().filter(|it| it["fails"] == true).map(place));
    assert_eq!(new, ["app/models/member.rb:3"]);
}

#[test]
fn a_newly_unread_write_fails_the_run_until_it_is_accepted() {
    let project = accepted();
    let file = "app/controllers/desk_controller.rb";
    project.edit(
        file,
        "def demote\n",
        "def demote\n    Member.connection.execute(params[:sql])\n",
    );
    let findings = scan(&project, AGAINST, 1);
    assert_eq!(
        (findings[0]["kind"].as_str(), place(&findings[0])),
        (Some("unread"), format!("{file}:24"))
    );
    scan(&project, "--no-fixes --write-baseline known.yaml", 0);
    project.write(file, &format!("\n{}", project.read(file)));
    scan(&project, AGAINST, 0);
}

#[test]
fn two_runs_that_update_one_baseline_lose_nothing() {
    let project = application("library");
    let write = |action: &str| {
        scan(
            &project,
            &format!("--no-fixes --write-baseline known.yaml --action DeskController#{action}"),
            0,
        )
    };
    write("demote");
    project.edit(
        "known.yaml",
        "property: somebody_is_in_charge\n",
        "property: somebody_is_in_charge\n    reason: later\n",
    );
    thread::scope(|scope| {
        for action in ["remove_shelf", "remove_author", "renumber"] {
            scope.spawn(move || write(action));
        }
    });
    let findings = scan(&project, AGAINST, 1);
    assert_eq!(
        findings.iter().filter(|it| it["known"].is_object()).count(),
        4
    );
    assert_eq!(
        on(&findings, "somebody_is_in_charge")["known"]["reason"],
        "later"
    );
}

#[test]
fn a_doubtful_finding_whose_check_was_unknown_fails_no_run() {
    let project = application("given_ids");
    let action = "--action NotesController#create_own --no-fixes";
    scan(
        &project,
        &format!("{action} --write-baseline known.yaml"),
        0,
    );
    let against = format!("{action} --baseline known.yaml");
    project.edit("known.yaml", "verdict: violated", "verdict: unknown");
    assert_eq!(scan(&project, &against, 0).len(), 0);
    project.write("known.yaml", "version: 1\nbaseline: []\n");
    assert_eq!(scan(&project, &against, 1)[0]["confidence"], "low");
}

#[test]
fn a_doubtful_finding_in_a_long_action_fails_no_run_but_a_skipped_dependent_does() {
    let project = application("given_ids");
    let file = "app/controllers/notes_controller.rb";
    let line = |n| format!("    User.create! unless User.exists?(name: params[:n{n}])\n");
    let long = String::from_iter((0..60).map(line));
    project.edit(file, "def create_own\n", &format!("def create_own\n{long}"));
    project.write("known.yaml", "version: 1\nbaseline: []\n");
    let against = format!("--action NotesController#create_own --all {AGAINST}");
    let findings = scan(&project, &against, 0);
    assert_eq!(on(&findings, "Note.user.resolves")["confidence"], "low");

    project.edit(
        file,
        "Note.create!(user_id: session[:user_id]) if",
        "User.delete_all if Note.exists?(user_id: params[:id]) &&",
    );
    let findings = scan(&project, &against, 1);
    assert_eq!(on(&findings, "Note.user.resolves")["confidence"], "low");
}

#[test]
fn an_action_that_was_too_long_is_not_new_when_it_is_cut_on_another_line() {
    let project = application("odd_code");
    scan(&project, "--no-fixes --write-baseline known.yaml", 0);
    let file = "app/models/tag.rb";
    let mut lines = Vec::from_iter(project.read(file).lines().map(str::to_owned));
    lines[5] += ", validate: true";
    project.write(file, &lines.join("\n"));
    let findings = scan(&project, &format!("--all {AGAINST}"), 0);
    let cascade = on(
        &findings,
        "the callbacks of a cascade that is too long to follow",
    );
    assert!(cascade["source"].as_str().unwrap().ends_with("true"));
    assert!(cascade["known"].is_object());
}

#[test]
fn a_baseline_has_each_parent_of_a_polymorphic_key_that_was_left_undecided() {
    let project = application("two_parents");
    // A microsecond is over before any query starts.
    let output = project.coexec("scan --no-fixes --timeout 0.001ms --write-baseline known.yaml");
    assert_eq!(output.code, 0, "{}", output.stderr);
    let known = project.read("known.yaml");
    let case = "property: Sticker.holder.resolves.Sticker.Jar\n";
    assert!(known.contains(case), "{known}");
}
