//! Runs the prelude's language of migrations on real Ruby, and holds it against ActiveRecord.

use std::collections::BTreeSet;
use std::env;
use std::io::{self, Write};
use std::process::Command;
use std::sync::Arc;

use super::{Change, Schema, describe};
use crate::import::place::Place;
use crate::import::sql::read_schema;

/// What `tests/sql/migrate.rb` prints. `None` if there is no Ruby to run it.
fn migrate(engine: &str, file: &str) -> Option<String> {
    let probe = Command::new("ruby")
        .args(["-ractive_record", "-rsqlite3", "-e", ""])
        .output();
    if !probe.is_ok_and(|output| output.status.success()) {
        let reason = "no `ruby` with the gems `activerecord` and `sqlite3`";
        assert!(
            !env::var("COEXEC_REQUIRE_TOOLS").is_ok_and(|value| value == "1"),
            "{reason}"
        );
        // The test harness would hide `eprintln!`.
        writeln!(io::stderr(), "skipped `{file}`: {reason}").unwrap();
        return None;
    }
    let mut ruby = Command::new("ruby");
    ruby.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sql"));
    let output = ruby.args(["migrate.rb", engine, file]).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).ok()
}

fn by_prelude(file: &str) -> Option<Vec<String>> {
    let mut schema = Schema::default();
    for line in migrate("prelude", file)?.lines() {
        schema.apply(
            Change::from_json(&serde_json::from_str(line).unwrap()),
            &Place::default(),
            true,
        );
    }
    Some(describe::schema(&schema))
}

#[test]
fn migrations_build_what_active_record_builds() {
    let (Some(ours), Some(dump)) = (
        by_prelude("migrations.rb"),
        migrate("active_record", "migrations.rb"),
    ) else {
        return;
    };
    let mut real = Schema::default();
    read_schema(&mut real, &Arc::from("structure.sql"), &dump).unwrap();
    let [ours, real] = [ours, describe::schema(&real)].map(BTreeSet::from_iter);
    assert!(real.len() > 40, "{real:?}");
    assert_eq!(
        Vec::from_iter(ours.difference(&real)),
        Vec::from_iter(real.difference(&ours))
    );
}

#[test]
fn reads_what_only_later_versions_and_other_databases_have() {
    if let Some(lines) = by_prelude("schema.rb") {
        insta::assert_snapshot!(lines.join("\n"));
    }
}
