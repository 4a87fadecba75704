//! What is found, where it is put, and what is left out.

use super::{application, on, place, scan};
use crate::support::{Project, files_under};

#[test]
fn each_cause_is_told_once_on_the_line_to_change() {
    let project = application("library");
    let before = files_under(project.path(), "rb");
    let output = project.coexec("scan --timeout 120 --fix-budget 10m");
    assert_eq!(output.code, 1, "{}", output.stderr);
    insta::assert_snapshot!(output.stdout);
    assert_eq!(files_under(project.path(), "rb"), before);
}

#[test]
fn what_nothing_reaches_is_shown_on_request_and_fails_no_run() {
    let project = application("raise_in_cascade");
    assert_eq!(scan(&project, "", 0).len(), 0);
    let all = scan(&project, "--all", 0);
    assert_eq!(on(&all, "Variety.destroy.raises")["reached"], false);
    let named = scan(&project, "--action Orchard.destroy", 1);
    let crash = on(&named, "Variety.destroy.raises");
    assert_eq!(
        (crash["kind"].as_str(), &*place(crash)),
        (Some("crash"), "app/models/models.rb:9")
    );
}

#[test]
fn a_call_on_nil_in_a_dependents_callback_is_a_crash() {
    let findings = scan(&application("nil_call_in_callback"), "--all", 0);
    assert_eq!(
        place(on(&findings, "Lamp.destroy.calls_nil")),
        "app/models/models.rb:7"
    );
}

#[test]
fn a_guess_that_no_action_keeps_has_low_confidence() {
    let project = application("unstated_join_uniqueness");
    let guess = "Membership.singer+choir.unique";
    assert_eq!(
        on(&scan(&project, "", 1), guess)["actions"],
        serde_json::json!(["ChoirsController#join"])
    );
    project.edit(
        "app/controllers/choirs_controller.rb",
        "find_or_create_by!",
        "create!",
    );
    assert_eq!(on(&scan(&project, "--all", 0), guess)["confidence"], "low");
}

#[test]
fn a_fix_that_would_break_another_rule_is_not_offered() {
    let project = application("library");
    project.edit(
        "app/models/book.rb",
        "belongs_to :shelf, optional: true",
        "belongs_to :shelf, optional: false",
    );
    project.edit(
        "app/models/book.rb",
        "has_many :reviews, dependent: :destroy",
        "has_many :reviews",
    );
    let findings = scan(
        &project,
        "--action DeskController#remove_shelf --fix-budget 10m",
        1,
    );
    assert!(on(&findings, "Book.shelf.resolves")["fix"].is_null());
}

#[test]
fn a_folder_that_is_no_application_is_bad_input() {
    let output = Project::with(&[]).coexec("scan --format json");
    assert_eq!(output.code, 2);
    assert_eq!(output.json()["errors"].as_array().unwrap().len(), 1);
}

#[test]
fn what_is_too_long_is_followed_further_once_it_is_named() {
    let project = application("odd_code");
    let all = scan(&project, "--all --no-fixes", 1);
    assert!(
        all.iter().all(|it| it["property"] != "Note.tag.resolves"),
        "{all:#?}"
    );
    let orphans = on(&all, "Pin.tag.resolves");
    assert_eq!(orphans["ways_in"][0]["action"], "TagsController#destroy");
    let cascade = on(
        &all,
        "the callbacks of a cascade that is too long to follow",
    );
    assert_eq!(place(cascade), "app/models/tag.rb:6");

    let named = scan(
        &project,
        "--all --no-fixes --action TagsController#purge",
        1,
    );
    assert!(named.iter().all(|it| it["kind"] != "unread"), "{named:#?}");
    assert_eq!(on(&named, "Note.tag.resolves")["line"], 9);
}

#[test]
fn a_label_is_guessed_to_be_unique() {
    let findings = scan(
        &application("odd_code"),
        "--all --action TagsController#create",
        0,
    );
    assert_eq!(on(&findings, "Tag.title.unique")["kind"], "likely_rule");
}

#[test]
fn one_parent_of_a_polymorphic_key_hides_no_other() {
    let findings = scan(&application("two_parents"), "--no-fixes", 1);
    let places = Vec::from_iter(findings.iter().map(place));
    assert_eq!(places, ["app/models/models.rb:3", "app/models/models.rb:8"]);
    assert_ne!(findings[0]["id"], findings[1]["id"]);
    assert!(
        findings
            .iter()
            .all(|it| it["property"] == "Sticker.holder.resolves")
    );
}

#[test]
fn a_parameter_can_be_any_id_and_a_session_hardly() {
    let findings = scan(&application("given_ids"), "--no-fixes", 1);
    let places = Vec::from_iter(findings.iter().map(place));
    assert_eq!(places, ["app/controllers/notes_controller.rb:3"]);
}

#[test]
fn a_commit_callback_that_asks_first_calls_nothing_on_nil() {
    let project = application("guarded_commit_callback");
    let crashes = |code| {
        let findings = scan(&project, "--all --action Account.destroy", code);
        findings.iter().filter(|it| it["kind"] == "crash").count()
    };
    assert_eq!(crashes(0), 0);
    project.edit("app/models/models.rb", " if holder", "");
    assert_eq!(crashes(0), 1);
}

#[test]
fn an_association_that_clears_a_needed_key_is_named() {
    let findings = scan(&application("cleared_key"), "", 1);
    let finding = on(&findings, "Token.owner.not_null");
    assert_eq!(place(finding), "app/controllers/owners_controller.rb:2");
    let first = &finding["story"]["steps"][0];
    assert_eq!(place(first), "app/models/models.rb:2");
}

#[test]
fn a_write_that_the_database_refuses_is_reported_on_its_line() {
    let findings = scan(&application("refused_write"), "--no-fixes", 1);
    let finding = on(&findings, "Token.owner.not_null");
    assert_eq!(place(finding), "app/models/models.rb:7");
    assert_eq!(finding["story"]["given"][1], "Token#1 (owner_id: Owner#1)");
    let steps = &finding["story"]["steps"];
    assert_eq!(place(&steps[0]), "app/models/models.rb:2");
    assert_eq!(place(&steps[1]), "app/models/models.rb:7");
}

#[test]
fn a_named_action_is_read_past_a_long_save_inside_another() {
    let flags = "--all --no-fixes --action NotesController#create";
    let findings = scan(&application("long_inner_save"), flags, 1);
    let unread = on(&findings, "code that is too long to follow to its end");
    assert_eq!(place(unread), "app/models/models.rb:7");
    let orphans = on(&findings, "Note.tag.resolves");
    assert_eq!(orphans["ways_in"][0]["action"], "NotesController#create");
}

#[test]
fn a_named_action_is_read_past_a_long_method_and_for_one_turn_of_a_long_loop() {
    let flags = "--all --no-fixes --action NotesController#create";
    let findings = scan(&application("long_loop"), flags, 1);
    let unread = on(
        &findings,
        "the later turns of a loop that is too long to follow",
    );
    assert_eq!(place(unread), "app/controllers/notes_controller.rb:4");
    let unread = on(&findings, "code that is too long to follow to its end");
    assert_eq!(place(unread), "app/controllers/notes_controller.rb:3");
    let orphans = on(&findings, "Note.tag.resolves");
    assert_eq!(orphans["ways_in"][0]["action"], "NotesController#create");
}

#[test]
fn a_row_that_would_belong_to_two_accounts_has_low_confidence() {
    let findings = scan(&application("two_owners"), "--all --no-fixes", 1);
    let confidence = |rule| {
        let finding = on(&findings, rule);
        finding["confidence"].clone()
    };
    assert_eq!(confidence("Task.account.resolves"), "low");
    assert_eq!(confidence("Invoice.account.resolves"), "high");
}

#[test]
fn a_key_that_an_unread_callback_sees_to_has_low_confidence() {
    let findings = scan(&application("long_cascade"), "--all --no-fixes", 1);
    let confidences =
        ["Pin", "Sticker"].map(|it| &on(&findings, &format!("{it}.tag.resolves"))["confidence"]);
    assert_eq!(confidences, ["low", "medium"]);
}

#[test]
fn an_association_whose_named_scope_only_sorts_is_the_line_to_change() {
    let findings = scan(&application("sorted_association"), "--no-fixes", 1);
    let places = ["Token", "Note"].map(|it| place(on(&findings, &format!("{it}.owner.resolves"))));
    assert_eq!(
        places,
        ["app/models/models.rb:2", "app/models/models.rb:12"]
    );
}

#[test]
fn check_too_puts_a_refused_write_on_its_line() {
    let project = application("refused_write");
    assert_eq!(project.coexec("import rails . -o app.yaml").code, 0);
    let output = project.coexec("check app.yaml --property Token.owner.not_null --format github");
    assert!(
        output.stdout.contains("file=app/models/models.rb,line=7"),
        "{}",
        output.stdout
    );
}
