//! `coexec scan`, on the applications in `tests/rails/scan`.

mod baseline;
mod evidence;
mod findings;
mod formats;
mod rules;

use serde_json::Value;

use crate::support::{Project, items, package};

fn application(name: &str) -> Project {
    Project::unpack(&package().join(format!("tests/rails/scan/{name}.txt")))
}

/// The findings of a scan with these flags, which must end with this code.
fn scan(project: &Project, flags: &str, code: i32) -> Vec<Value> {
    let output = project.coexec(format!("scan --timeout 120 --format json {flags}").trim_end());
    assert_eq!(output.code, code, "{}{}", output.stderr, output.stdout);
    items(&output.json()["findings"]).to_vec()
}

fn on<'a>(findings: &'a [Value], property: &str) -> &'a Value {
    let found = findings.iter().find(|it| it["property"] == property);
    found.unwrap_or_else(|| panic!("nothing on {property} in {findings:#?}"))
}

fn place(finding: &Value) -> String {
    format!("{}:{}", finding["path"].as_str().unwrap(), finding["line"])
}
