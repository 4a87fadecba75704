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

use std::fs;
use std::path::PathBuf;

use crate::support::{Output, Project, files_under, has_ruby_with, package};

const IMPORT: &str = "import rails shop -o shop.yaml";

fn source(app: &str) -> PathBuf {
    package().join("tests/rails").join(app)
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
