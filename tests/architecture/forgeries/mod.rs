//! Compiles the crate with `attempts.rs` in it, and expects each attempt to be refused.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

use crate::sources::package;

/// The errors in the attempts, by line, and all that Cargo said besides.
fn errors() -> (BTreeMap<u64, String>, String) {
    let output = Command::new(env!("CARGO"))
        .current_dir(package())
        .args([
            "rustc",
            "--locked",
            "--lib",
            "--profile=check",
            "--message-format=json",
        ])
        .args(["--", "--cfg=forgeries"])
        .output()
        .unwrap();
    let mut errors = BTreeMap::<_, String>::new();
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        let message = &serde_json::from_str::<Value>(line).unwrap()["message"];
        let mut spans = message["spans"].as_array().into_iter().flatten();
        let span = spans.find(|span| span["is_primary"] == true);
        if let Some(span) = span.filter(|_| message["level"] == "error") {
            assert!(
                span["file_name"].as_str().unwrap().ends_with("attempts.rs"),
                "{}",
                message["rendered"]
            );
            let line = errors
                .entry(span["line_start"].as_u64().unwrap())
                .or_default();
            line.push_str(message["message"].as_str().unwrap());
        }
    }
    (errors, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn no_other_module_can_make_evidence() {
    let (errors, log) = errors();
    for (number, line) in (1..).zip(include_str!("attempts.rs").lines()) {
        let expected = line.split_once("; //~ ").map(|(_, text)| text);
        let found = errors.get(&number);
        let fits = match (expected, found) {
            (Some(expected), Some(found)) => found.contains(expected),
            (expected, found) => expected.is_none() && found.is_none(),
        };
        assert!(
            fits,
            "line {number}, `{}`, gets {found:?}\n{log}",
            line.trim()
        );
    }
}
