//! `coexec import rails`, on the small applications in `tests/rails`.

mod active_record;
mod boot_gaps;
mod cases;
mod command;
mod expressions;
mod gaps;
mod hooks;
mod names;
mod routes;
mod verdicts;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use crate::support::{Output, Project, files_under, package};

const IMPORT: &str = "import rails shop -o shop.yaml";

fn source(app: &str) -> PathBuf {
    package().join("tests/rails").join(app)
}

/// Says so if a test has to be skipped for want of them.
fn has_ruby_with(libraries: &[&str]) -> bool {
    let mut probe = Command::new("ruby");
    probe.args(libraries.iter().map(|name| format!("-r{name}")));
    let has = (probe.args(["-e", ""]).output()).is_ok_and(|output| output.status.success());
    if !has {
        let reason = format!("no `ruby` with {}", libraries.join(" and "));
        let required = env::var("COEXEC_REQUIRE_TOOLS").is_ok_and(|value| value == "1");
        assert!(!required, "{reason}");
        // The test harness would hide `eprintln!`.
        writeln!(io::stderr(), "skipped a test against Rails: {reason}").unwrap();
    }
    has
}

/// A project with a copy of an application in `shop/`.
fn copy_of(app: &str) -> Project {
    let project = Project::with(&[]);
    for file in files_under(&source(app), "rb") {
        let name = file.strip_prefix(source(app)).unwrap();
        let copy = project.path().join("shop").join(name);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(&file, copy).unwrap();
    }
    project
}

/// The same, imported to `shop.yaml` with nothing left unread.
fn imported(app: &str) -> Project {
    let project = copy_of(app);
    let output = import(&project);
    assert!(!output.stderr.contains("not read:"), "{}", output.stderr);
    project
}

fn import(project: &Project) -> Output {
    let output = project.coexec(IMPORT);
    assert_eq!(output.code, 0, "{}", output.stderr);
    output
}

fn edit(project: &Project, file: &str, old: &str, new: &str) {
    let text = project.read(file);
    assert!(text.contains(old), "{file} lacks `{old}`");
    project.write(file, &text.replacen(old, new, 1));
}
