//! `--emit-smt`, held against the `z3` program.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{FORUM, Output, Project};

/// The build names the program that came with the library, unless that is the system's.
const Z3: &str = match option_env!("COEXEC_Z3_PROGRAM") {
    Some(program) => program,
    None => "z3",
};

fn queries(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn answers(folder: &Path) -> BTreeSet<String> {
    let answer = |query: PathBuf| {
        let output = Output::of(Command::new(Z3).arg("rlimit=5000000").arg(&query));
        let answer = output.stdout.trim();
        assert!(
            ["sat", "unsat", "unknown"].contains(&answer),
            "{query:?}: {answer}"
        );
        answer.to_owned()
    };
    queries(folder).into_iter().map(answer).collect()
}

#[test]
fn each_spec_gets_a_folder_of_queries_that_z3_answers() {
    let project = Project::with(&[("a/forum.yaml", FORUM), ("b/forum.yaml", FORUM)]);
    assert_eq!(project.coexec("check a b --emit-smt out/smt").code, 1);
    let out = project.path().join("out/smt");
    assert!(answers(&out.join("forum")).contains("unsat"));
    assert_eq!(
        queries(&out.join("forum-2")).len(),
        queries(&out.join("forum")).len()
    );
}

#[test]
fn odd_names_stay_text_and_inside_the_folder() {
    let spec = FORUM
        .replace("destroy_user:", r#""../a|b\n(exit)":"#)
        .replace("post_has_author:", r#""\";) é":"#);
    let project = Project::with(&[("odd.yaml", &spec)]);
    assert_eq!(project.coexec("check odd.yaml --emit-smt smt").code, 1);
    assert_eq!(queries(&project.path().join("smt")).len(), 1);
    assert!(answers(&project.path().join("smt/odd")).contains("unsat"));
}

#[test]
fn a_folder_that_cannot_be_written_is_an_error() {
    let project = Project::with(&[("forum.yaml", FORUM), ("taken", "")]);
    let output = project.coexec("check forum.yaml --emit-smt taken");
    assert_eq!(output.code, 2);
    assert!(output.stderr.contains("taken"), "{}", output.stderr);
}
