//! `--jobs`, `--shard`, `--no-shortcuts`, `--stats` and Ctrl-C.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{FORUM, Project, coexec, files_under, items};

const DELETED: &str = include_str!("specs/deleted.yaml");
const FAILURES: &str = include_str!("specs/failures.yaml");

fn project() -> Project {
    Project::with(&[("a.yaml", FORUM), ("b.yaml", DELETED), ("c.yaml", FAILURES)])
}

/// Each entry of one of the specs' lists.
fn listed<'a>(report: &'a Value, list: &'a str) -> impl Iterator<Item = &'a Value> {
    items(&report["specs"])
        .iter()
        .flat_map(move |spec| items(&spec[list]))
}

fn verdicts(report: &Value) -> BTreeMap<[String; 3], &Value> {
    let key = |check: &Value| ["path", "action", "property"].map(|key| check[key].to_string());
    listed(report, "checks")
        .map(|check| (key(check), &check["verdict"]))
        .collect()
}

#[test]
fn the_report_does_not_depend_on_the_jobs() {
    let project = project();
    let [one, many] = [1, 5].map(|jobs| project.coexec(&format!("check . --all --jobs {jobs}")));
    assert_eq!((one.code, many.code), (1, 1));
    assert_eq!(one.stdout, many.stdout);
    assert_eq!(many.stderr, "", "no progress off a terminal");
}

#[test]
fn query_files_do_not_depend_on_the_jobs() {
    let project = Project::with(&[(
        "a.yaml",
        &FORUM.replace("destroy_user_only", "destroy-user"),
    )]);
    let [one, many] = [1, 5].map(|jobs| {
        project.coexec(&format!("check a.yaml --jobs {jobs} --emit-smt {jobs}"));
        let files = files_under(&project.path().join(jobs.to_string()), "smt2").into_iter();
        Vec::from_iter(files.map(|file| {
            (
                file.file_name().unwrap().to_owned(),
                std::fs::read(file).unwrap(),
            )
        }))
    });
    assert!(!one.is_empty() && one == many);
}

#[test]
fn the_shards_together_are_the_whole_run() {
    let project = project();
    let run = |flags: &str| {
        project
            .coexec(&format!("check . --all --format json {flags}"))
            .json()
    };
    let whole = [run("")];
    let shards = [1, 2, 3].map(|index| run(&format!("--shard {index}/3")));
    for list in ["checks", "loops", "warnings"] {
        let all = |reports: &[Value]| {
            let entries = reports.iter().flat_map(|report| listed(report, list));
            let mut entries: Vec<_> = entries.map(Value::to_string).collect();
            entries.sort();
            entries
        };
        assert!(!all(&whole).is_empty());
        assert_eq!(all(&shards), all(&whole), "{list}");
    }
    let count = |report: &Value, key: &str| report["summary"][key].as_u64().unwrap();
    let unaffected = shards.iter().map(|shard| count(shard, "unaffected"));
    assert_eq!(unaffected.sum::<u64>(), count(&whole[0], "unaffected"));
    let loads = shards.map(|shard| count(&shard, "proved") + count(&shard, "violated"));
    assert!(loads.iter().max().unwrap() - loads.iter().min().unwrap() <= 1);
}

#[test]
fn an_empty_shard_passes() {
    for command in ["loops", "check --property post_has_author"] {
        let output = coexec(&format!("{command} specs/forum.yaml --shard 9/9"));
        assert_eq!((output.code, output.stderr.as_str()), (0, ""));
        assert!(output.stdout.ends_with("no loops\n"), "{}", output.stdout);
    }
}

#[test]
fn bad_values_are_usage_errors() {
    let shards =
        ["0/2", "3/2", "1/0", "2", "a/b", "-1/2", "1/2/3"].map(|bad| ("shard", bad, "`I/N`"));
    let jobs = ["0", "-1", "many"].map(|bad| ("jobs", bad, "1 or more"));
    for (flag, bad, advice) in shards.into_iter().chain(jobs) {
        let output = coexec(&format!("check specs/forum.yaml --{flag} {bad}"));
        assert_eq!(output.code, 2);
        assert!(output.stderr.contains(advice), "{}", output.stderr);
    }
}

/// A user can be deleted if they own nothing, but the guard for `Table0` is missing, and that for
/// `Table1` holds only by way of an invariant.
fn many_guards() -> String {
    let mut spec = String::from("entities:\n  User: {fields: {busy: bool}}\n");
    let mut guards = String::from("      - require: not user.busy\n");
    for n in 0..20 {
        spec += &format!(
            "  Table{n}: {{fields: {{owner: {{type: User, required: true, inverse: rows{n}}}}}}}\n"
        );
        if n > 1 {
            guards += &format!("      - require: no user.rows{n}\n");
        }
    }
    spec + "invariants:\n  owners_are_busy: forall t in Table1 | t.owner.busy\n"
        + "actions:\n  destroy:\n    params: {user: User}\n    do:\n"
        + &guards
        + "      - delete: user\n"
}

#[test]
fn shortcuts_change_no_verdict() {
    let project = Project::with(&[("a.yaml", &many_guards()), ("b.yaml", FAILURES)]);
    let [on, off] = ["--all", "--no-shortcuts"].map(|flag| {
        project
            .coexec(&format!("check . --format json {flag}"))
            .json()
    });
    assert_eq!(verdicts(&on), verdicts(&off));
    assert_ne!(on["summary"]["unaffected"], 0);
    assert_eq!(off["summary"]["unaffected"], 0);
    let unproved = items(&on["specs"][0]["checks"])
        .iter()
        .filter(|check| check["verdict"] != "proved");
    let unproved: Vec<_> = unproved
        .map(|check| [&check["property"], &check["verdict"]])
        .collect();
    assert_eq!(unproved, [["Table0.owner.required", "violated"]]);
}

#[test]
fn a_query_leaves_out_the_guards_of_other_tables() {
    let project = Project::with(&[("a.yaml", &many_guards())]);
    let output = project.coexec("check a.yaml --property Table5.owner.required --emit-smt out");
    assert_eq!(output.code, 0);
    let proof = project
        .path()
        .join("out/a/destroy.Table5_owner_required.proof.1.smt2");
    let query = std::fs::read_to_string(proof).unwrap();
    assert!(query.contains("Table5") && !query.contains("Table6"));
}

#[test]
fn stats_count_the_queries() {
    let project = Project::with(&[("a.yaml", FORUM)]);
    // With shortcuts, queries that differ only in their names reach Z3 once.
    let output = project.coexec("check a.yaml --stats --emit-smt out --no-shortcuts");
    let queries = files_under(&project.path().join("out"), "smt2").len();
    let lines: Vec<_> = output.stderr.lines().collect();
    assert!(lines[0].starts_with("wall time: ") && lines[1].starts_with("time in Z3: "));
    assert_eq!(lines[2], format!("queries: {queries}"));
}

#[cfg(unix)]
#[test]
fn a_signal_prints_what_is_known() {
    use std::io::{BufRead, BufReader, read_to_string};
    use std::process::Stdio;

    use crate::support::{HINTS, column, command};

    // Far more work than can be done before the signal arrives.
    let names: Vec<_> = (0..20).map(|n| format!("z{n}.yaml")).collect();
    let mut files = vec![("a.yaml", FORUM)];
    files.extend(names.iter().map(|name| (name.as_str(), HINTS)));
    let project = Project::with(&files);
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let mut command = command(project.path(), "check . --jobs 1 --format json -v");
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
        assert!(log.any(|line| line.unwrap().contains("destroy_user_too_early")));
        // SAFETY: it takes no pointer, and the child has not been waited for.
        unsafe { libc::kill(child.id().try_into().unwrap(), signal) };
        let stdout = read_to_string(child.stdout.take().unwrap()).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));

        let report: Value = serde_json::from_str(&stdout).unwrap();
        assert_eq!(report["specs"][0]["checks"][0]["verdict"], "proved");
        assert_eq!(report["specs"][0]["checks"][1]["verdict"], "violated");
        let last = items(&report["specs"][20]["checks"]);
        assert_eq!(last.len(), 3);
        let is_open =
            |each: &Value| each["verdict"] == "unknown" && each["reason"] == "interrupted";
        assert!(last.iter().all(is_open), "{last:?}");
        // The hard checks of the files before it have held up none of its cheap cover checks.
        assert_eq!(
            column(&report["specs"][20]["loops"], "verdict"),
            ["interfering"; 3]
        );
    }
}
