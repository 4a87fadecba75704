//! Each `Model.destroy` in the interpreter, held against the same model on ActiveRecord.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use coexec::findings::{Ending, Row};
use coexec::{RunOptions, Spec};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{has_ruby_with, imported, source};
use crate::support::{Output, items};

/// One line from `destroy_each_row.rb`.
#[derive(Deserialize)]
struct Sample {
    seed: u64,
    rows: Vec<Record>,
    trials: Vec<Trial>,
}

#[derive(Deserialize)]
struct Trial {
    row: String,
    /// `None` if `destroy` failed.
    after: Option<Vec<Record>>,
}

#[derive(Deserialize)]
struct Record {
    id: String,
    #[serde(rename = "type")]
    entity: String,
    fields: BTreeMap<String, Value>,
    stale: Vec<String>,
    /// Both sides of each join table, of which the spec stores one.
    joins: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
struct Schema {
    entities: BTreeMap<String, Option<Entity>>,
}

#[derive(Deserialize)]
struct Entity {
    extends: Option<String>,
    #[serde(default)]
    fields: BTreeMap<String, IgnoredAny>,
}

impl Schema {
    fn lineage<'a>(&'a self, entity: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(entity), |name| {
            self.entities[*name].as_ref()?.extends.as_deref()
        })
    }

    fn stores(&self, entity: &str, field: &str) -> bool {
        let mut entities = self.lineage(entity).flat_map(|name| &self.entities[name]);
        entities.any(|each| each.fields.contains_key(field))
    }

    /// As a store file has them.
    fn rows(&self, records: &[Record]) -> Value {
        let row = |record: &Record| {
            let joins = (record.joins.iter()).filter(|(name, _)| self.stores(&record.entity, name));
            let fields: BTreeMap<_, _> = record.fields.iter().chain(joins).collect();
            json!({"id": record.id, "type": record.entity, "fields": fields, "stale": record.stale})
        };
        records.iter().map(row).collect()
    }
}

/// The rows that exist, what their fields hold, and which of their keys dangle.
fn facts(rows: &Value) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    for row in items(rows) {
        let id = row["id"].as_str().unwrap();
        facts.insert(id.to_owned());
        for (name, value) in row["fields"].as_object().unwrap() {
            let members = value.as_array().cloned().unwrap_or(vec![value.clone()]);
            let held = (members.iter()).filter(|each| !each.is_null() && **each != false);
            facts.extend(held.map(|member| format!("{id}.{name} = {member}")));
        }
        let stale = row["stale"].as_array().into_iter().flatten();
        facts.extend(stale.map(|name| format!("{id}.{} dangles", name.as_str().unwrap())));
    }
    facts
}

fn disagreement(real: Option<&BTreeSet<String>>, ours: Option<&[Row]>) -> Option<String> {
    match (real, ours.map(|rows| facts(&json!(rows)))) {
        (None, None) => None,
        (None, Some(_)) => Some("only ActiveRecord fails".to_owned()),
        (Some(_), None) => Some("only the spec fails".to_owned()),
        (Some(real), Some(ours)) => (*real != ours).then(|| {
            let (real, ours) = (real.difference(&ours), ours.difference(real));
            let (real, ours) = (Vec::from_iter(real), Vec::from_iter(ours));
            format!("only ActiveRecord leaves {real:?}, and only the spec {ours:?}")
        }),
    }
}

fn samples(app: &str, stores: usize) -> Option<Vec<Sample>> {
    if !has_ruby_with(&["active_record", "sqlite3"]) {
        return None;
    }
    let mut ruby = Command::new("ruby");
    ruby.args([source("destroy_each_row.rb"), source(app)]);
    let output = Output::of(ruby.arg(stores.to_string()));
    assert_eq!(output.code, 0, "{}", output.stderr);
    let parse = |line| serde_json::from_str(line).unwrap();
    Some(output.stdout.lines().map(parse).collect())
}

/// So that agreement means something, the stores must make each of `must_fail` fail and each of
/// `must_dangle` leave a key, and let every model be destroyed.
fn agrees(app: &str, stores: usize, must_fail: &[&str], must_dangle: &[&str]) {
    let Some(samples) = samples(app, stores) else {
        return;
    };
    let project = imported(app);
    let spec = Spec::load(project.path().join("shop.yaml")).unwrap();
    let schema: Schema = serde_saphyr::from_str(&project.read("shop.yaml")).unwrap();
    let [mut destroyed, mut failed, mut dangled] = [(); 3].map(|()| BTreeSet::new());
    let mut faults = BTreeMap::new();
    for Sample { seed, rows, trials } in &samples {
        project.write("store.json", &schema.rows(rows).to_string());
        let options = RunOptions::default().store(project.path().join("store.json"));
        for Trial { row, after } in trials {
            let record = rows.iter().find(|each| each.id == *row).unwrap();
            let real = after.as_ref().map(|after| facts(&schema.rows(after)));
            for entity in schema.lineage(&record.entity) {
                let action = format!("{entity}.destroy");
                let options = options.clone().argument("row", row).seed(*seed);
                let report = spec.run(&action, &options);
                let report = report.unwrap_or_else(|errors| panic!("{errors}"));
                let run = report.runs[0].execution.as_ref().unwrap();
                let ours = (run.outcome == Ending::Commits).then_some(&*run.after);
                if let Some(fault) = disagreement(real.as_ref(), ours) {
                    let fault = format!("{action} of {row} in store {seed}: {fault}");
                    faults.entry(action).or_insert(fault);
                }
                match after {
                    Some(_) => destroyed.insert(entity),
                    None => failed.insert(entity),
                };
                if after.iter().flatten().any(|each| !each.stale.is_empty()) {
                    dangled.insert(entity);
                }
            }
        }
    }
    let faults = Vec::from_iter(faults.into_values());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert_eq!(
        Vec::from_iter(destroyed),
        Vec::from_iter(schema.entities.keys())
    );
    assert_eq!(Vec::from_iter(failed), must_fail);
    assert_eq!(Vec::from_iter(dangled), must_dangle);
}

#[test]
fn every_dependent_option() {
    let fail = ["Bug", "Invoice", "Project", "Task", "Team", "User"];
    let dangle = ["Address", "Logo", "Photo", "Profile", "Team", "User"];
    agrees("dependents", 12, &fail, &dangle);
}

#[test]
fn foreign_keys() {
    let fail = ["Book", "Library", "Publisher", "Reader", "Shelf"];
    agrees("foreign_keys", 20, &fail, &["Library", "Shelf"]);
}

#[test]
fn recursion() {
    agrees("recursion", 12, &["Document", "Folder"], &["Folder"]);
}

#[test]
fn migrations() {
    agrees("migrations", 6, &["Customer", "Order"], &["Order"]);
}
