//! Names that mean something in one format or another stay text in all of them.

use serde_json::{Value, json};

use crate::outputs::every_report;
use crate::support::{FORUM, Project, files_under};

const ACTION: &str = "::error::<script>&\"'%0A,\n::warning::\u{1b}[31m\u{1}]]> ##[error]";
const PROPERTY: &str = "=1+1\r\n(exit) | #x";

fn project() -> Project {
    let spec = FORUM
        .replace("destroy_user_too_early", &json!(ACTION).to_string())
        .replace("post_has_author", &json!(PROPERTY).to_string());
    Project::with(&[("a,b%.yaml", &spec)])
}

fn assert_inert(log: &str) {
    assert!(
        !log.lines().any(|line| line.trim_start().starts_with("::")),
        "{log}"
    );
    assert!(
        !log.contains(|c: char| c.is_control() && c != '\n'),
        "{log}"
    );
}

#[test]
fn in_every_report() {
    let project = project();
    let output = project.coexec(&format!("check . {}", every_report()));
    assert_eq!(output.code, 1, "{}", output.stderr);
    assert_inert(&output.stdout);
    assert!(!output.stdout.contains("##["));

    let parsed = |name| serde_json::from_str::<Value>(&project.read(name)).unwrap();
    let check = &parsed("json")["specs"][0]["checks"][2];
    assert_eq!([&check["action"], &check["property"]], [ACTION, PROPERTY]);

    let shown = r#"::error::<script>&"'%0A,\n::warning::\u{1b}[31m\u{1}]]>"#;
    let message = &parsed("sarif")["runs"][0]["results"][1]["message"]["text"];
    assert!(message.as_str().unwrap().contains(r#"<script>&"'%0A,\n"#));

    let junit = project.read("junit");
    let xml = roxmltree::Document::parse(&junit).unwrap();
    let mut names = xml.descendants().filter_map(|node| node.attribute("name"));
    assert!(names.any(|name| name.starts_with(shown)), "{junit}");

    let github = project.read("github");
    let lines: Vec<_> = github.lines().collect();
    assert_eq!(lines.len(), 4);
    let start = "::error file=a%2Cb%25.yaml,line=25,col=9,title=coexec%3A violated::violated: ";
    assert!(
        lines[1].starts_with(start) && lines[1].contains("'%250A,"),
        "{github}"
    );

    let html = project.read("html");
    assert!(html.contains("::error::&lt;script&gt;") && !html.contains("::error::<script>"));
}

#[test]
fn in_a_baseline() {
    let project = project();
    assert_eq!(project.coexec("check . --write-baseline base").code, 0);
    let text = project.read("base") + &format!("    reason: {}\n", json!(ACTION));
    project.write("base", &text);
    assert_eq!(project.coexec("check . --write-baseline base").code, 0);
    assert_eq!(project.read("base"), text);
    let output = project.coexec("check . --baseline base");
    assert_eq!(output.code, 0);
    assert_inert(&output.stdout);
}

#[test]
fn in_an_error() {
    let spec = format!("{}: 1", json!(ACTION));
    let output = Project::with(&[("a.yaml", &spec)]).coexec("check a.yaml");
    assert_eq!(output.code, 2);
    assert_inert(&output.stderr);
}

#[test]
fn in_csv_and_smt_lib() {
    let project = project();
    let sheet = project.coexec("compare . --format csv --unroll 0").stdout;
    let last = csv::Reader::from_reader(sheet.as_bytes())
        .into_records()
        .last();
    let last = last.unwrap().unwrap();
    assert_eq!(
        [&last[1], &last[2]],
        [ACTION, &format!("'{PROPERTY}")].map(coexec::printable)
    );
    assert!(!sheet.contains('\u{1b}'));

    assert_eq!(project.coexec("check . --emit-smt smt").code, 1);
    let queries = files_under(&project.path().join("smt"), "smt2");
    assert!(!queries.is_empty());
    for query in queries {
        let text = std::fs::read_to_string(query).unwrap();
        assert_inert(&text);
        assert!(!text.lines().any(|line| line.starts_with("(exit) |")));
    }
}
