//! The tests, the fixes and the SQL of a scan, on Rails itself.

use std::process::Command;

use serde_json::Value;

use super::{application, on, scan};
use crate::support::{Output, Project, has_ruby_with, package};

const LIBRARIES: [&str; 3] = ["active_record", "action_controller", "sqlite3"];

fn ruby(project: &Project, arguments: &[&str]) -> Output {
    let mut ruby = Command::new("ruby");
    ruby.current_dir(project.path())
        .arg("-I")
        .arg(package().join("tests/rails/scan"));
    Output::of(ruby.args(arguments))
}

fn outcome(project: &Project, finding: &Value) -> String {
    let output = ruby(
        project,
        &[&format!(
            "out/coexec_{}_test.rb",
            finding["id"].as_str().unwrap()
        )],
    );
    output.stdout + &output.stderr
}

/// Gives the file that it changed, and that file's old text.
fn apply(project: &Project, fix: &Value) -> (String, String) {
    let text = |key: &str| fix[key].as_str().unwrap();
    let is_edit = text("kind") == "edit";
    let file = if is_edit {
        text("path")
    } else {
        "db/schema.rb"
    };
    let before = project.read(file);
    if is_edit {
        let mut lines = Vec::from_iter(before.lines());
        let line = &mut lines[fix["line"].as_u64().unwrap() as usize - 1];
        assert_eq!(*line, text("old"));
        *line = text("new");
        project.write(file, &lines.join("\n"));
    } else {
        project.edit(file, "# migrations", text("ruby"));
    }
    (file.to_owned(), before)
}

#[test]
fn each_test_fails_on_rails_and_passes_with_its_fix() {
    if !has_ruby_with(&LIBRARIES) {
        return;
    }
    let cases = [
        ("library", "", 1, 6, 5),
        ("raise_in_cascade", "--action Orchard.destroy", 1, 1, 0),
        ("common_guard", "", 1, 1, 0),
        ("two_parents", "", 1, 2, 2),
        ("nil_call_in_callback", "--all", 0, 1, 0),
    ];
    for (name, flags, code, count, fixes) in cases {
        let project = application(name);
        let findings = scan(
            &project,
            &format!("--reproduce out --fix-budget 10m {flags}"),
            code,
        );
        let fixed = findings.iter().filter(|it| it["fix"].is_object());
        assert_eq!((findings.len(), fixed.count()), (count, fixes), "{name}");
        for finding in &findings {
            let said = outcome(&project, finding);
            assert!(said.contains("1 failures, 0 errors"), "{finding}\n{said}");
            if finding["fix"].is_object() {
                let (file, text) = apply(&project, &finding["fix"]);
                let said = outcome(&project, finding);
                assert!(
                    said.contains("0 failures, 0 errors, 0 skips"),
                    "{finding}\n{said}"
                );
                project.write(&file, &text);
            }
        }
    }
}

#[test]
fn the_sql_lists_exactly_the_broken_rows() {
    if !has_ruby_with(&LIBRARIES) {
        return;
    }
    let project = application("library");
    let findings = scan(&project, "--no-fixes", 1);
    let script = r#"
        Shelf.create!(id: 1, label: "a")
        books = [[1, 1, "x"], [2, 7, "x"], [3, nil, nil], [4, 1, nil], [5, 1, "y"]]
        Book.insert_all(books.map { %i[id shelf_id isbn].zip(_1).to_h })
        Review.insert_all([[1, 1], [2, 9], [3, nil]].map { %i[id book_id].zip(_1).to_h })
        seats = [[1, 1, 1], [2, 1, 2], [3, 1, 1], [4, nil, 1], [5, nil, 1]]
        Seat.insert_all(seats.map { %i[id member_id club_id].zip(_1).to_h })
        print Book.connection.select_values(ARGV.first).sort.join(" ")"#;
    for (property, ids) in [
        ("Book.shelf.resolves", "2"),
        ("Review.book.resolves", "2"),
        ("Book.isbn.unique", "1 2"),
        ("Seat.member+club.unique", "1 3"),
    ] {
        let sql = on(&findings, property)["sql"].as_str().unwrap();
        let output = ruby(&project, &["-rtest_helper", "-e", script, sql]);
        assert_eq!(output.stdout, ids, "{sql}\n{}", output.stderr);
    }
}

#[test]
fn a_test_that_somebody_has_taken_over_is_kept() {
    let project = application("raise_in_cascade");
    let flags = "--action Orchard.destroy --reproduce out";
    let file = format!(
        "out/coexec_{}_test.rb",
        scan(&project, flags, 1)[0]["id"].as_str().unwrap()
    );
    project.write(&file, "# mine");
    scan(&project, flags, 1);
    assert_eq!(project.read(&file), "# mine");
}
