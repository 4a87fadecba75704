//! Real reports of every kind, held against the JSON reports' schemas and SARIF's.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{FORUM, HINTS, Output, Project, command, items, package};

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// A published schema allows keys that are yet to come. This one allows only those listed.
pub fn strict_schema(name: &str) -> Value {
    let mut schema = read(&package().join(format!("docs/{name}.schema.json")));
    schema["additionalProperties"] = false.into();
    for definition in schema["$defs"].as_object_mut().unwrap().values_mut() {
        if definition.get("properties").is_some() {
            definition["additionalProperties"] = false.into();
        }
    }
    schema
}

/// The OASIS schema, as the `serde-sarif` crate ships it.
pub fn sarif_schema() -> Value {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(package());
    let metadata = Output::of(cargo.args(["metadata", "--locked", "--format-version=1"])).json();
    let mut packages = items(&metadata["packages"]).iter();
    let found = packages.find(|each| each["name"] == "serde-sarif").unwrap();
    read(&Path::new(found["manifest_path"].as_str().unwrap()).with_file_name("src/schema.json"))
}

pub fn validator(schema: Value) -> impl Fn(&Value) -> Result<(), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.enable_format_assertions();
    compiler.add_resource("schema.json", schema).unwrap();
    let index = compiler.compile("schema.json", &mut schemas).unwrap();
    move |value| (schemas.validate(value, index)).map_err(|error| format!("{error:#}"))
}

fn collect_keys(value: &Value, keys: &mut BTreeSet<String>) {
    for (key, inner) in value.as_object().into_iter().flatten() {
        keys.insert(key.clone());
        collect_keys(inner, keys);
    }
    for inner in value.as_array().into_iter().flatten() {
        collect_keys(inner, keys);
    }
}

/// A new key goes in the schema, and needs a run here that shows it.
#[test]
fn real_reports_fit_and_show_every_key() {
    let long = format!(
        "entities: {{A: }}\ninvariants: {{empty: no A}}\nactions: {{go: {{at: 'a.rb:1', do: [{}create: A]}}}}",
        "require: no A, ".repeat(101)
    );
    let project = Project::with(&[
        ("more/long.yaml", &long),
        ("forum.yaml", &FORUM.replace("too_early", "soon")),
        ("base.yaml", include_str!("baselines/version-1.yaml")),
        ("more/bad é.yaml", "entities: {A: {fieldz: }}"),
        (
            "more/failures.yaml",
            include_str!("../../specs/failures.yaml"),
        ),
        ("more/hints.yaml", HINTS),
        ("more/routed.yaml", include_str!("specs/routed.yaml")),
        ("more/app.yaml", include_str!("generated/app.yaml")),
        (
            "more/warnings.yaml",
            include_str!("specs/report_kinds.yaml"),
        ),
        ("loops.yaml", include_str!("../../specs/interfering.yaml")),
    ]);
    let schema = strict_schema("report");
    let (report_fits, sarif_fits) = (validator(schema.clone()), validator(sarif_schema()));
    let mut seen = BTreeSet::new();
    for run in [
        "check forum.yaml --baseline base.yaml --all",
        "check more",
        "loops loops.yaml --action drop_duplicates --baseline base.yaml",
    ] {
        let report = project
            .coexec(&format!("{run} --format json --report sarif=log"))
            .json();
        let mut log = read(&project.path().join("log"));
        assert_eq!(
            (report_fits(&report), sarif_fits(&log)),
            (Ok(()), Ok(())),
            "{run}"
        );
        log["runs"][0]["results"][0]["level"] = "fatal".into();
        assert!(sarif_fits(&log).is_err() && report_fits(&log).is_err());
        collect_keys(&report, &mut seen);
    }
    let definitions = schema["$defs"].as_object().unwrap().values();
    let listed = definitions.filter_map(|each| each["properties"].as_object());
    let listed = listed.flat_map(|properties| properties.keys());
    let unseen: Vec<_> = listed.filter(|key| !seen.contains(*key)).collect();
    assert!(unseen.is_empty(), "{unseen:?}");
}

#[test]
fn real_boundary_reports_fit_and_show_every_key() {
    let (schema, shared) = (strict_schema("boundary"), strict_schema("report"));
    let fits = validator(schema.clone());
    let own = "coupling: {own: 'forall u in User | u.feed.post in u.posts'}";
    let wider = include_str!("../../specs/boundary/store_old.yaml").replacen(
        "{user: User}",
        "{u: User, user: User}",
        1,
    );
    let project = Project::with(&[("own.yaml", own), ("wider.yaml", &wider)]);
    let [pairs, cases] =
        ["specs/boundary", "tests/cli/prover"].map(|folder| package().join(folder));
    let mut seen = BTreeSet::from(["interrupted".to_owned()]);
    for (old, new, flags) in [
        (
            pairs.join("queue_old.yaml"),
            pairs.join("queue_reuse.yaml"),
            "",
        ),
        (
            pairs.join("store_old.yaml"),
            pairs.join("store_leaky.yaml"),
            "",
        ),
        (
            pairs.join("store_old.yaml"),
            pairs.join("store_leaky.yaml"),
            "--coupling own.yaml",
        ),
        (pairs.join("store_old.yaml"), "wider.yaml".into(), ""),
        (pairs.join("store_old.yaml"), "missing.yaml".into(), ""),
        (
            cases.join("boundary_vacuous.yaml"),
            cases.join("boundary_vacuous.new.yaml"),
            "",
        ),
        (
            cases.join("boundary_new_column.yaml"),
            cases.join("boundary_new_column.new.yaml"),
            "",
        ),
    ] {
        let mut command = command(
            project.path(),
            &format!("boundary --timeout 120 --format json {flags}"),
        );
        let report = Output::of(command.args([old, new])).json();
        assert_eq!(fits(&report), Ok(()));
        collect_keys(&report, &mut seen);
    }
    let mut listed = Vec::from_iter(schema["properties"].as_object().unwrap().keys());
    for (name, definition) in schema["$defs"].as_object().unwrap() {
        // Each schema stands alone, so it has a copy of what the two share.
        match shared["$defs"].get(name) {
            Some(original) => assert_eq!(definition, original),
            None => listed.extend(
                definition["properties"]
                    .as_object()
                    .into_iter()
                    .flat_map(|all| all.keys()),
            ),
        }
    }
    listed.retain(|key| !seen.contains(*key) && *key != "in_spec");
    assert!(listed.is_empty(), "{listed:?}");
}
