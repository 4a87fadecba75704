//! `coexec schema`, held against the specs and against the reader.

use std::collections::BTreeSet;
use std::fs;

use boon::{Compiler, Schemas};
use serde_json::Value;

use crate::support::{Project, coexec, files_under, items, package};

fn validator() -> impl Fn(&str) -> Result<(), String> {
    let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
    compiler
        .add_resource("urn:spec", coexec("schema").json())
        .unwrap();
    let index = compiler.compile("urn:spec", &mut schemas).unwrap();
    move |yaml| {
        let spec: Value = serde_saphyr::from_str(yaml).unwrap();
        schemas
            .validate(&spec, index)
            .map_err(|error| format!("{error:#}"))
    }
}

fn statement(text: &str) -> String {
    format!("actions: {{a: {{do: [{{{text}}}]}}}}")
}

/// The words in backticks that follow `lead` in the errors for a spec.
fn offered(spec: &str, lead: &str) -> BTreeSet<String> {
    let errors = Project::with(&[("a.yaml", spec)])
        .coexec("check a.yaml")
        .stderr;
    let list = errors.lines().find_map(|line| line.split_once(lead));
    let (_, list) = list.unwrap_or_else(|| panic!("{spec}\n{errors}"));
    list.split('`')
        .skip(1)
        .step_by(2)
        .map(str::to_owned)
        .collect()
}

fn keys(record: &Value) -> BTreeSet<String> {
    record["properties"]
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .collect()
}

#[test]
fn every_spec_is_valid() {
    let validate = validator();
    let mut specs = files_under(&package().join("specs"), "yaml");
    specs.push(package().join("src/cli/start/starter.yaml"));
    for spec in specs {
        assert_eq!(
            validate(&fs::read_to_string(&spec).unwrap()),
            Ok(()),
            "{spec:?}"
        );
    }
}

#[test]
fn typical_mistakes_are_refused_by_both() {
    let validate = validator();
    for spec in [
        "entites: {User: {}}",
        "version: 2",
        "entities: [User]",
        "entities: {user: {}}",
        "entities: {User: {name: value}}",
        "entities: {User: {fields: {boss: {inverse: staff}}}}",
        "entities: {User: {fields: {boss: {type: User, on_delete: destroy}}}}",
        "entities: {User: {fields: {role: []}}}",
        "invariants: [some User]",
        "actions: {a: {params: {}}}",
        "actions: {a: {do: {delete: none}}}",
        &statement("if: true"),
        &statement("assert: true"),
        &statement("update: x"),
        &statement("delete: none, require: true"),
    ] {
        assert!(validate(spec).is_err(), "{spec}");
        let output = Project::with(&[("a.yaml", spec)]).coexec("check a.yaml");
        assert!(output.stderr.contains("a.yaml:1:"), "{spec}");
    }
}

#[test]
fn its_keys_are_those_that_the_reader_takes() {
    let schema = coexec("schema").json();
    let definitions = &schema["definitions"];
    assert_eq!(offered("zzzzzz: 1", "it takes"), keys(&schema));
    for (name, spec) in [
        ("entity", "entities: {A: {zzzzzz: 1}}"),
        ("field", "entities: {A: {fields: {f: {zzzzzz: 1}}}}"),
        ("action", "actions: {a: {zzzzzz: 1}}"),
        ("method", "entities: {A: {methods: {m: {zzzzzz: 1}}}}"),
        ("procedure", "procedures: {p: {zzzzzz: 1}}"),
        (
            "parameter",
            "actions: {a: {params: {p: {zzzzzz: 1}}, do: []}}",
        ),
    ] {
        assert_eq!(
            offered(spec, "it takes"),
            keys(&definitions[name]),
            "{name}"
        );
    }

    let keywords = offered(&statement("zzzzzz: 1"), "the statements are");
    let forms = items(&definitions["statement"]["anyOf"]);
    assert_eq!(keywords.len(), forms.len());
    for keyword in keywords {
        let reference = format!("#/definitions/{keyword}");
        assert!(
            forms.iter().any(|form| form["$ref"] == reference),
            "{keyword}"
        );
        let spec = statement(&format!("{keyword}: x, zzzzzz: 1"));
        assert_eq!(offered(&spec, "it takes"), keys(&definitions[&keyword]));
    }

    let spec = "entities: {A: {fields: {f: {type: A, on_delete: zzzzzz}}}}";
    let rules = items(&definitions["field"]["properties"]["on_delete"]["enum"]).iter();
    let rules = rules.map(|rule| rule.as_str().unwrap().to_owned());
    assert_eq!(offered(spec, "one of"), rules.collect());
}
