//! Each form of a scan's report.

use super::application;
use crate::support::{Project, column, items};

/// With an action that is partly read and breaks nothing.
fn partly_read() -> Project {
    let project = application("library");
    let unread = "def join_once\n    Club.connection.execute(params[:sql]) # <script>\n";
    project.edit(
        "app/controllers/desk_controller.rb",
        "def join_once\n",
        unread,
    );
    project
}

#[test]
fn a_partial_proof_never_looks_like_a_full_one() {
    let project = partly_read();
    let scan = |format: &str| {
        let flags = "--all --action DeskController#join_once --format";
        project.coexec(&format!("scan {flags} {format}"))
    };
    let summary = &scan("json").json()["summary"];
    assert_eq!(
        (
            summary["proved"].as_u64(),
            summary["partly_checked"].as_u64() > Some(0)
        ),
        (Some(0), true)
    );
    for format in ["text", "github", "html"] {
        assert!(
            scan(format).stdout.contains("for the code that was read"),
            "{format}"
        );
    }
    assert!(
        scan("junit")
            .stdout
            .contains("<skipped message=\"only partly checked")
    );
    assert_eq!(
        column(&scan("sarif").json()["runs"][0]["results"], "ruleId"),
        ["unread"]
    );
    assert!(scan("html").stdout.contains("# &lt;script&gt;"));
}

#[test]
fn sarif_has_what_github_needs_and_no_known_finding() {
    let project = application("library");
    project.coexec("scan --no-fixes --write-baseline known.yaml --action DeskController#demote");
    let log = project
        .coexec("scan --no-fixes --baseline known.yaml --format sarif")
        .json();
    let run = &log["runs"][0];
    assert_eq!(run["invocations"][0]["executionSuccessful"], true);
    for rule in items(&run["tool"]["driver"]["rules"]) {
        assert!(rule["fullDescription"]["text"].is_string() && rule["help"]["text"].is_string());
    }
    assert_eq!(items(&run["results"]).len(), 5);
    assert!(!run["results"].to_string().contains("somebody_is_in_charge"));
}

#[test]
fn a_report_never_replaces_an_input() {
    let project = application("library");
    for file in ["coexec.yaml", "app/models/book.rb", "db/schema.rb"] {
        let text = project.read(file);
        assert_eq!(project.coexec(&format!("scan -o {file}")).code, 2, "{file}");
        assert_eq!(project.read(file), text);
    }
}

#[test]
fn the_junit_suite_of_the_current_folder_has_a_name() {
    let report = application("given_ids").coexec("scan --no-fixes --format junit");
    assert!(
        report.stdout.contains("<testsuite name=\".\""),
        "{}",
        report.stdout
    );
}
