//! `coexec boundary`, on the pairs in `specs/boundary`, whose verdicts are model-labelled.

use serde_json::{Value, json};

use crate::report_schemas::{sarif_schema, strict_schema, validator};
use crate::support::{Output, Project, column, command, items, package};

const OLD: &str = include_str!("../../specs/boundary/store_old.yaml");
const LEAKY: &str = include_str!("../../specs/boundary/store_leaky.yaml");

fn pair(old: &str, new: &str, flags: &str) -> Output {
    let arguments = format!("boundary {old}.yaml {new}.yaml --timeout 120 {flags}");
    Output::of(&mut command(&package().join("specs/boundary"), &arguments))
}

fn word(value: &Value) -> &str {
    value.as_str().unwrap_or("-")
}

#[test]
fn every_pair_matches_its_table() {
    let table = include_str!("../../specs/boundary/expected.tsv");
    for row in table.lines().skip(1) {
        let cells: Vec<_> = row.split('\t').collect();
        let output = pair(cells[0], cells[1], "--format json");
        let report = output.json();
        let affected: Vec<_> = items(&report["affected"]).iter().map(word).collect();
        let actions = items(&report["actions"]).iter();
        let actions = actions.map(|each| [word(&each["action"]), word(&each["verdict"])].join("="));
        let found = [
            &affected.join(" "),
            &actions.collect::<Vec<_>>().join(" "),
            word(&report["clients"]["verdict"]),
            &output.code.to_string(),
        ];
        assert_eq!(cells[2..], found, "{row}");
    }
}

#[test]
fn traces_have_a_bijection_or_a_place_where_they_part() {
    let report = pair("queue_old", "queue_new", "--format json --depth 3").json();
    let traces = &report["actions"][0]["traces"];
    let lengths = ["old", "new", "bijection"].map(|key| items(&traces[key]).len());
    assert_eq!(lengths, [10, 10, 3]);
    assert_eq!(report["clients"]["depth"], 3);
    assert_eq!(report["trace_condition"]["applies"], true);

    let report = pair("queue_old", "queue_lifo", "--format json").json();
    assert_eq!(report["actions"][0]["traces"]["part_at"], 8);
}

#[test]
fn a_search_that_is_too_shallow_claims_no_proof() {
    let output = pair("queue_old", "queue_reuse", "--depth 2");
    assert_eq!(output.code, 0);
    assert!(
        output
            .stdout
            .contains("in up to 2 calls; this is not a proof")
    );
}

#[test]
fn a_wider_boundary_holds_the_leak() {
    let report = pair("store_old", "store_leaky", "--format json").json();
    assert_eq!(report["actions"][1]["reaches"], json!(["Post"]));
    assert_eq!(report["suggested_boundary"], json!(["FeedEntry", "Post"]));
    assert_eq!(pair("store_old", "store_leaky", "--affected Post").code, 0);
}

#[test]
fn a_coupling_is_assumed_and_must_be_kept() {
    let own = "coupling: {own: 'forall u in User | u.feed.post in u.posts'}";
    let project = Project::with(&[("old.yaml", OLD), ("new.yaml", LEAKY), ("own.yaml", own)]);
    let arguments = "boundary old.yaml new.yaml --timeout 120 --coupling own.yaml --format json";
    let actions = &project.coexec(arguments).json()["actions"];
    assert_eq!(column(actions, "verdict"), ["spreads", "bounded"]);
    assert_eq!(actions[0]["broken_coupling"]["action"], "publish");
}

#[test]
fn an_unknown_action_exits_with_3() {
    let wider = OLD.replacen("{user: User}", "{user: User, other: User}", 1);
    let project = Project::with(&[("old.yaml", OLD), ("new.yaml", &wider)]);
    let output = project.coexec("boundary old.yaml new.yaml --report junit=xml");
    assert_eq!(output.code, 3);
    assert!(output.stdout.contains("unknown: whether `publish` stays"));
    assert!(
        project
            .read("xml")
            .contains(r#"<error type="unknown_boundary""#)
    );
}

#[test]
fn one_run_writes_every_format() {
    let project = Project::with(&[("old.yaml", OLD), ("new.yaml", LEAKY)]);
    let output = project.coexec(
        "boundary old.yaml new.yaml --timeout 120 -o text --report sarif=log --report junit=xml",
    );
    assert_eq!((output.code, output.stdout.as_str()), (1, ""));
    let title = "spreads: the change to `destroy_user` reaches `Post`";
    assert!(project.read("text").contains(title));

    let log: Value = serde_json::from_str(&project.read("log")).unwrap();
    assert_eq!(validator(sarif_schema())(&log), Ok(()));
    let results = &log["runs"][0]["results"];
    assert_eq!(column(results, "ruleId"), ["spreads"]);
    assert!(word(&results[0]["message"]["text"]).starts_with(title));
    let place = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "new.yaml");
    assert_eq!(place["region"]["startLine"], 24);

    let xml = project.read("xml");
    assert!(
        xml.contains(r#"tests="2" failures="1" errors="0""#),
        "{xml}"
    );
    assert!(xml.contains(r#"<failure type="spreads""#), "{xml}");
}

#[test]
fn a_client_that_spreads_fails_in_the_formats_for_ci() {
    let xml = pair("queue_old", "queue_reuse", "--format junit").stdout;
    assert!(
        xml.contains(r#"tests="2" failures="1" errors="0""#),
        "{xml}"
    );
    let log = pair("queue_old", "queue_reuse", "--format sarif").json();
    assert_eq!(column(&log["runs"][0]["results"], "level"), ["error"]);
}

#[test]
fn an_action_of_one_version_is_listed_and_cannot_be_selected() {
    let renamed = OLD.replace("publish:", "post:");
    let project = Project::with(&[("old.yaml", OLD), ("new.yaml", &renamed)]);
    let report = project
        .coexec("boundary old.yaml new.yaml --format json")
        .json();
    assert_eq!(report["only_in_old"], json!(["publish"]));
    assert_eq!(report["only_in_new"], json!(["post"]));
    assert_eq!(column(&report["actions"], "action"), ["destroy_user"]);
    assert_eq!(
        project
            .coexec("boundary old.yaml new.yaml --action post")
            .code,
        2
    );
}

#[test]
fn bad_input_is_an_error_and_costs_no_file() {
    let files = [
        ("old.yaml", OLD),
        ("new.json", "{}"),
        ("bad.yaml", "entitiez:"),
    ];
    let project = Project::with(&files);
    for (arguments, message) in [
        ("old.yaml missing.yaml", "missing.yaml"),
        ("bad.yaml old.yaml", "entitiez"),
        ("old.yaml old.yaml --affected Pots", "Pots"),
        ("old.yaml old.yaml --coupling missing.yaml", "missing.yaml"),
        ("old.yaml old.yaml --depth 0", "--depth"),
        ("old.yaml old.yaml --format html", "html"),
        ("old.yaml new.json -o new.json", "it is an input"),
    ] {
        let output = project.coexec(&format!("boundary {arguments}"));
        assert_eq!(
            (output.code, output.stdout.as_str()),
            (2, ""),
            "{arguments}"
        );
        assert!(output.stderr.contains(message), "{}", output.stderr);
    }
    assert_eq!(project.read("new.json"), "{}");
    let report = project
        .coexec("boundary old.yaml bad.yaml --format json")
        .json();
    assert_eq!(report["errors"][0]["location"]["path"], "bad.yaml");
}

#[cfg(unix)]
#[test]
fn an_interruption_writes_the_report_so_far() {
    use std::io::{BufRead, BufReader, read_to_string};
    use std::process::Stdio;

    // The search for a client goes on far longer than the signal takes to arrive.
    let arguments =
        "boundary queue_old.yaml queue_new.yaml --depth 64 --timeout 1h --format json -v";
    let mut command = command(&package().join("specs/boundary"), arguments);
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("compared")));
    // SAFETY: it takes no pointer, and the child has not been waited for.
    unsafe { libc::kill(child.id().try_into().unwrap(), libc::SIGINT) };
    let stdout = read_to_string(child.stdout.take().unwrap()).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));

    let report: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(validator(strict_schema("boundary"))(&report), Ok(()));
    assert_eq!(column(&report["actions"], "verdict"), ["bounded"]);
    assert_eq!(
        (&report["interrupted"], &report["clients"]),
        (&json!(true), &Value::Null)
    );
}
