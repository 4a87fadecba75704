//! `-o` and `--report`.

use crate::support::{FORUM, Project, command};

pub const FORMATS: [&str; 6] = ["text", "json", "sarif", "junit", "github", "html"];

/// Flags that write each format to a file of its name.
pub fn every_report() -> String {
    FORMATS
        .map(|name| format!("--report {name}={name}"))
        .join(" ")
}

#[test]
fn one_run_writes_what_separate_runs_print() {
    let project = Project::with(&[("forum.yaml", FORUM), ("json", "old")]);
    let check = |flags: &str| project.coexec(&format!("check forum.yaml {flags}"));
    let output = check(&format!("-o main {}", every_report()));
    assert_eq!((output.code, output.stdout.as_str()), (1, ""));
    assert_eq!(project.read("main"), project.read("text"));
    for format in FORMATS {
        assert_eq!(
            project.read(format),
            check(&format!("--format {format}")).stdout
        );
    }
    assert_eq!(
        project.path().read_dir().unwrap().count(),
        FORMATS.len() + 2
    );
}

#[test]
fn a_bad_path_is_refused_before_any_query() {
    let files = [
        ("spec", "include: [part]"),
        ("part", FORUM),
        ("folder/a.yaml", FORUM),
    ];
    let project = Project::with(&files);
    for (flags, reason) in [
        ("-o ./spec", "an input"),
        ("--report json=folder/../part", "an input"),
        ("-o new --write-baseline new", "an input"),
        ("-o folder/a.yaml", "may be a spec"),
        ("-o folder", "names a folder"),
        ("-o missing/out", "folder doesn't exist"),
        ("--write-baseline missing/out", "folder doesn't exist"),
        ("-o out --report json=./out", "two reports"),
        ("--report json=-", "two reports"),
        ("--report pdf=out", "`sarif`"),
        ("--report out", "FORMAT=FILE"),
    ] {
        let output = project.coexec(&format!("check spec --emit-smt smt {flags}"));
        assert_eq!(output.code, 2, "{flags}");
        assert!(output.stderr.contains(reason), "{flags}: {}", output.stderr);
        assert_eq!(project.path().read_dir().unwrap().count(), 3);
    }
    assert!(files.iter().all(|(name, text)| project.read(name) == *text));
}

#[test]
fn closed_pipes_cost_no_file() {
    let project = Project::with(&[("forum.yaml", FORUM), ("bad.yaml", "entities: [")]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = command(project.path(), "check . --color always --report junit=out");
    command.stdout(writer.try_clone().unwrap()).stderr(writer);
    assert_eq!(command.status().unwrap().code(), Some(2));
    assert!(project.read("out").ends_with("</testsuites>\n"));
}

#[cfg(unix)]
#[test]
fn a_link_and_its_files_permissions_are_kept() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::with(&[("forum.yaml", FORUM), ("real", "")]);
    let [real, link] = ["real", "link"].map(|name| project.path().join(name));
    set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    project.coexec("loops forum.yaml -o link");
    assert!(link.is_symlink() && project.read("real").contains("coexecutable"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(unix)]
#[test]
fn an_interruption_writes_the_reports_but_not_the_baseline() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    // Far more work than can be done before the signal arrives.
    let project = Project::with(&[]);
    (0..200).for_each(|n| project.write(&format!("{n}.yaml"), crate::support::HINTS));
    let arguments = "check . -j 1 -v --format sarif -o out --write-baseline base";
    let mut command = command(project.path(), arguments);
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("deciding")));
    // SAFETY: it takes no pointer, and the child has not been waited for.
    unsafe { libc::kill(child.id().try_into().unwrap(), libc::SIGINT) };
    log.for_each(drop);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(
        project
            .read("out")
            .contains(r#""executionSuccessful": false"#)
    );
    assert!(!project.path().join("base").exists());
}
