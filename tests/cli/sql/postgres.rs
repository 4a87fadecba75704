//! Holds the import of a real dump against what PostgreSQL does with random rows.
//!
//! `COEXEC_SQL_SCHEMAS=2000` tries more schemas.

use std::collections::BTreeMap;
use std::env;

use coexec::{RunOptions, Spec};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::generate::{self, Schema, TABLES};
use super::server::Server;
use crate::support::{Project, items};

/// How many schemas share one dump.
const BATCH: u64 = 6;

/// Tries a change, with its deferred checks, and gives the rows before and after it.
const JUDGE: &str = "
    CREATE FUNCTION rows_of(ns text) RETURNS jsonb LANGUAGE plpgsql AS $$
    DECLARE result jsonb; BEGIN
        EXECUTE format('SELECT coalesce(jsonb_agg(r), ''[]'') FROM (
            SELECT to_jsonb(t) || ''{\"table\": \"ants\"}'' AS r FROM %1$I.ants t UNION ALL
            SELECT to_jsonb(t) || ''{\"table\": \"bees\"}'' FROM %1$I.bees t UNION ALL
            SELECT to_jsonb(t) || ''{\"table\": \"cows\"}'' FROM %1$I.cows t) s', ns) INTO result;
        RETURN result;
    END $$;
    CREATE FUNCTION attempt(ns text, name text, verb text, argument text) RETURNS jsonb LANGUAGE plpgsql AS $$
    DECLARE before jsonb := rows_of(ns); target text := ns || '.' || name; subject jsonb; error text; BEGIN
        BEGIN
            SET CONSTRAINTS ALL DEFERRED;
            IF verb = 'insert' THEN
                EXECUTE format('SELECT to_jsonb(ROW(%s)::%s)', argument, target) INTO subject;
                EXECUTE format('INSERT INTO %s VALUES (%s)', target, argument);
            ELSE
                subject := jsonb_build_object('id', argument::int);
                EXECUTE format('DELETE FROM %s WHERE id = %s', target, argument);
            END IF;
            SET CONSTRAINTS ALL IMMEDIATE;
        EXCEPTION WHEN integrity_constraint_violation THEN error := SQLERRM;
        END;
        RETURN jsonb_build_object('schema', ns, 'verb', verb, 'error', error, 'before', before,
            'after', rows_of(ns), 'subject', subject || jsonb_build_object('table', name));
    END $$;";

type Row = Map<String, Value>;

#[derive(Debug, Deserialize)]
struct Attempt {
    schema: String,
    verb: Verb,
    subject: Row,
    error: Option<String>,
    before: Vec<Row>,
    after: Vec<Row>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verb {
    Insert,
    Delete,
}

/// What an attempt showed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    Allowed,
    Refused,
    DeletedAlone,
    DeletedWithEffects,
    DeleteRefused,
}

/// The spec of one batch, with an action to delete from each table.
struct Imported {
    project: Project,
    spec: Spec,
    entities: Value,
}

fn entity(schema: &str, row: &Row) -> String {
    let table = row["table"].as_str().unwrap();
    format!(
        "S{}{}{}",
        &schema[1..],
        table[..1].to_uppercase(),
        &table[1..3]
    )
}

impl Imported {
    fn new(dump: &str) -> Self {
        let project = Project::with(&[("dump.sql", dump)]);
        let output = project.coexec("import sql dump.sql -o db.yaml");
        assert_eq!(output.code, 0, "{}", output.stderr);
        let mut generated: Value = serde_saphyr::from_str(&project.read("db.yaml")).unwrap();
        let entities = generated["entities"].take();
        let delete = |name: &String| {
            (
                name.clone(),
                json!({"params": {"it": name}, "do": [{"delete": "it"}]}),
            )
        };
        let mut actions: Row = entities.as_object().unwrap().keys().map(delete).collect();
        actions.insert("nothing".to_owned(), json!({"do": []}));
        project.write(
            "own.yaml",
            &json!({"include": ["db.yaml"], "actions": actions}).to_string(),
        );
        let spec = Spec::load(project.path().join("own.yaml")).unwrap();
        Self {
            project,
            spec,
            entities,
        }
    }

    /// The rows as the spec holds them, by their ids.
    fn store(&self, schema: &str, rows: &[Row]) -> BTreeMap<String, Value> {
        let convert = |row: &Row| {
            let entity = entity(schema, row);
            let mut fields = Row::new();
            for (name, field) in self.entities[&entity]["fields"].as_object().unwrap() {
                let ty = field.get("type").unwrap_or(field).as_str();
                let value = match (
                    ty,
                    row.get(name).unwrap_or_else(|| &row[&format!("{name}_id")]),
                ) {
                    (_, Value::Null | Value::Bool(false)) => continue,
                    (Some(target), key) if target.starts_with('S') => {
                        json!(format!("{target}#{key}"))
                    }
                    (_, Value::Number(number)) => json!(number.to_string()),
                    (_, other) => other.clone(),
                };
                fields.insert(name.clone(), value);
            }
            let id = format!("{entity}#{}", row["id"]);
            (
                id.clone(),
                json!({"id": id, "type": entity, "fields": fields}),
            )
        };
        rows.iter().map(convert).collect()
    }

    /// An error if the spec doesn't allow these rows.
    fn run(
        &self,
        schema: &str,
        rows: &[Row],
        action: &str,
        options: RunOptions,
    ) -> Result<Value, String> {
        let rows: Vec<Value> = self.store(schema, rows).into_values().collect();
        self.project
            .write("store.json", &json!({"rows": rows}).to_string());
        let options = options.store(self.project.path().join("store.json"));
        let report = self
            .spec
            .run(action, &options)
            .map_err(|errors| errors.to_string())?;
        Ok(serde_json::to_value(report).unwrap()["runs"][0].take())
    }

    fn judge(&self, schema: &Schema, attempt: &Attempt) -> Result<Option<Agreement>, String> {
        let is_subject = |row: &Row| {
            ["table", "id"]
                .iter()
                .all(|key| row[*key] == attempt.subject[*key])
        };
        let allows = |rows: &[Row]| self.run(&schema.name, rows, "nothing", RunOptions::default());
        match (
            &attempt.verb,
            &attempt.error,
            attempt.before.iter().any(is_subject),
        ) {
            (Verb::Insert, None, _) => allows(&attempt.after).map(|_| Some(Agreement::Allowed)),
            // A store has no way to say this.
            (Verb::Insert, Some(error), _) if error.contains("null value in column \"flag\"") => {
                Ok(None)
            }
            (Verb::Insert, Some(_), false) if schema.is_exact => {
                match allows(
                    &[
                        attempt.before.as_slice(),
                        std::slice::from_ref(&attempt.subject),
                    ]
                    .concat(),
                ) {
                    Ok(_) => Err("the spec allows the row".to_owned()),
                    Err(_) => Ok(Some(Agreement::Refused)),
                }
            }
            (Verb::Delete, _, true) if !schema.has_hidden_writes => {
                self.judge_delete(schema, attempt)
            }
            _ => Ok(None),
        }
    }

    fn judge_delete(
        &self,
        schema: &Schema,
        attempt: &Attempt,
    ) -> Result<Option<Agreement>, String> {
        let entity = entity(&schema.name, &attempt.subject);
        let options =
            RunOptions::default().argument("it", format!("{entity}#{}", attempt.subject["id"]));
        let run = self.run(&schema.name, &attempt.before, &entity, options)?;
        let [deleted, changed] = ["deleted", "changed"].map(|key| items(&run["delta"][key]).len());
        match (&attempt.error, run["outcome"] == "commits") {
            (Some(_), false) => Ok(Some(Agreement::DeleteRefused)),
            // PostgreSQL checks each row as it goes, and so can fail on one that it would yet have mended.
            (Some(_), true) if !schema.is_exact || deleted > 1 || changed > 0 => Ok(None),
            (None, true) if rows_after(&run) == self.store(&schema.name, &attempt.after) => {
                Ok(Some(if deleted + changed > 1 {
                    Agreement::DeletedWithEffects
                } else {
                    Agreement::DeletedAlone
                }))
            }
            _ => Err(format!("the spec's run is {run}")),
        }
    }
}

fn rows_after(run: &Value) -> BTreeMap<String, Value> {
    let tidy = |row: &Value| {
        let mut fields = row["fields"].as_object().cloned().unwrap_or_default();
        fields.retain(|_, value| !matches!(value, Value::Null | Value::Bool(false)));
        (
            row["id"].as_str().unwrap().to_owned(),
            json!({"id": row["id"], "type": row["type"], "fields": fields}),
        )
    };
    items(&run["after"]).iter().map(tidy).collect()
}

/// Creates the schema, then fills its tables and deletes from them.
fn script(random: &mut Pcg64, schema: &Schema) -> String {
    let attempt = |step: usize| {
        let table = TABLES[if step < 30 {
            step / 10
        } else {
            random.random_range(0..TABLES.len())
        }];
        let (verb, argument) = match step >= 45 && random.random_bool(0.4) {
            true => ("delete", random.random_range(1..=3).to_string()),
            false => ("insert", generate::row(random)),
        };
        format!(
            "SELECT attempt('{}', '{table}', '{verb}', $${argument}$$);\n",
            schema.name
        )
    };
    schema.sql.clone() + &(0..80).map(attempt).collect::<String>()
}

#[test]
fn the_spec_allows_what_postgresql_does_and_refuses_what_it_can_tell() {
    let Some(server) = Server::start() else {
        return;
    };
    server.script(JUDGE);
    let count: u64 = env::var("COEXEC_SQL_SCHEMAS").map_or(24, |count| count.parse().unwrap());
    let mut seen: BTreeMap<Agreement, usize> = BTreeMap::new();
    for batch in 0..count.div_ceil(BATCH) {
        let mut random = Pcg64::seed_from_u64(batch);
        let schemas: Vec<Schema> = (0..BATCH)
            .map(|it| generate::schema(&mut random, format!("s{it}")))
            .collect();
        let attempts = server.script(
            &schemas
                .iter()
                .map(|it| script(&mut random, it))
                .collect::<String>(),
        );
        let imported = Imported::new(&server.dump("s*"));
        for line in attempts.lines() {
            let attempt: Attempt = serde_json::from_str(line).unwrap();
            let schema = schemas.iter().find(|it| it.name == attempt.schema).unwrap();
            match imported.judge(schema, &attempt) {
                Ok(agreement) => agreement
                    .into_iter()
                    .for_each(|it| *seen.entry(it).or_default() += 1),
                Err(difference) => panic!("batch {batch}\n{}\n{line}\n{difference}", schema.sql),
            }
        }
        server.script(
            &schemas
                .iter()
                .map(|it| format!("DROP SCHEMA {} CASCADE;", it.name))
                .collect::<String>(),
        );
    }
    println!("{seen:?}");
    assert_eq!(
        seen.values().filter(|&&count| count >= 5).count(),
        5,
        "too few of some kind: {seen:?}"
    );
}
