//! Each example is `bounded` against itself, and against a copy in another order.

use std::fs;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::support::{Project, column, files_under, package};

/// A document that remembers the order of its keys.
#[derive(Deserialize, Serialize)]
#[serde(untagged)]
enum Node {
    Map(IndexMap<String, Node>),
    List(Vec<Node>),
    Scalar(Value),
}

/// Reverses every mapping and every enum. A procedure's or a method's arguments go by position.
fn reverse(node: &mut Node, path: &[&str]) {
    match node {
        Node::Map(entries) => {
            let is_positional = matches!(
                path,
                [.., "procedures" | "methods", _, "params" | "updates"]
            );
            if !is_positional {
                entries.reverse();
            }
            for (key, value) in entries {
                reverse(value, &[path, &[key]].concat());
            }
        }
        Node::List(values) if matches!(path, [.., "fields" | "params", _] | [.., "type"]) => {
            values.reverse()
        }
        Node::List(items) => items.iter_mut().for_each(|item| reverse(item, &[])),
        Node::Scalar(_) => {}
    }
}

#[test]
fn the_order_of_a_spec_changes_nothing() {
    for path in files_under(&package().join("specs"), "yaml") {
        let text = fs::read_to_string(&path).unwrap();
        let yaml_1_2 = serde_saphyr::options! { strict_booleans: true };
        let mut document: Node = serde_saphyr::from_str_with_options(&text, yaml_1_2).unwrap();
        reverse(&mut document, &[]);
        let reversed = serde_json::to_string_pretty(&document).unwrap();
        let project = Project::with(&[("spec.yaml", &text), ("reversed.json", &reversed)]);
        for other in ["spec.yaml", "reversed.json"] {
            let output = project.coexec(&format!("boundary spec.yaml {other} --format json"));
            assert_eq!(output.code, 0, "{path:?}: {}", output.stderr);
            let actions = &output.json()["actions"];
            let ways = column(actions, "shown_by");
            let is_unchanged = !ways.is_empty() && ways.iter().all(|way| *way == "unchanged");
            assert!(is_unchanged, "{path:?} against {other}: {ways:?}");
        }
    }
}
