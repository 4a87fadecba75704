use serde_json::{Value, json};

use super::{Change, Schema, describe};
use crate::import::place::Place;

const BLOG: &str = "
    CREATE TABLE users (id int PRIMARY KEY, email text NOT NULL UNIQUE);
    CREATE TABLE posts (user_id int REFERENCES users ON DELETE CASCADE);";

fn apply(schema: &mut Schema, change: &Value, is_certain: bool) {
    schema.apply(Change::from_json(change), &Place::default(), is_certain);
}

fn sql(text: &str) -> Value {
    json!({"op": "execute", "sql": text})
}

fn blog() -> Schema {
    let mut schema = Schema::default();
    apply(&mut schema, &sql(BLOG), true);
    schema
}

/// The lines that the last change takes from the description, and those that it adds.
fn effect(changes: &[Value], is_certain: bool) -> Vec<String> {
    let mut schema = blog();
    let (last, earlier) = changes.split_last().unwrap();
    earlier
        .iter()
        .for_each(|change| apply(&mut schema, change, true));
    let before = describe::schema(&schema);
    apply(&mut schema, last, is_certain);
    let after = describe::schema(&schema);
    let lost = before
        .iter()
        .filter(|it| !after.contains(it))
        .map(|it| format!("- {it}"));
    let gained = after
        .iter()
        .filter(|it| !before.contains(it))
        .map(|it| format!("+ {it}"));
    lost.chain(gained).collect()
}

#[test]
fn an_uncertain_constraint_is_absent_and_a_gap() {
    let gone = [
        "- users unique(email)",
        "+ users rejects: the unique index `users_email_key`, which may not exist",
    ];
    assert_eq!(
        effect(
            &[sql("ALTER TABLE users DROP CONSTRAINT users_email_key")],
            false
        ),
        gone
    );
    assert_eq!(
        effect(&[sql("CREATE UNIQUE INDEX solo ON posts (user_id)")], false),
        ["+ posts rejects: the unique index `solo`, which may not exist"]
    );
    assert_eq!(
        effect(
            &[sql("ALTER TABLE posts ALTER user_id SET NOT NULL")],
            false
        ),
        ["+ posts rejects: NOT NULL on `posts.user_id`, which is uncertain"]
    );
}

#[test]
fn an_uncertain_cascade_may_write_when_its_target_is_deleted() {
    assert_eq!(
        effect(&[sql("DROP TABLE posts")], false),
        [
            "- posts (user_id) -> users() Cascade",
            "+ posts rejects: the foreign key `posts_user_id_fkey`, which may not exist",
            "+ users writes: the foreign key `posts_user_id_fkey`, which may not exist",
        ]
    );
}

#[test]
fn an_uncertain_rename_leaves_both_columns_without_their_rules() {
    let lines = effect(&[sql("ALTER TABLE users RENAME email TO address")], false);
    assert_eq!(
        lines[..4],
        [
            "- users email Text!",
            "- users unique(email)",
            "+ users email Text",
            "+ users address Text"
        ]
    );
}

#[test]
fn an_uncertain_default_is_any_value() {
    let change = json!({"op": "set_default", "table": "users", "column": "email", "default": "a"});
    assert_eq!(
        effect(&[change], false),
        ["- users email Text!", "+ users email Text! = ?"]
    );
}

#[test]
fn what_may_exist_is_not_said_to() {
    let mut schema = blog();
    apply(
        &mut schema,
        &sql("ALTER TABLE users ADD age int; CREATE TABLE tags ()"),
        false,
    );
    assert_eq!(schema.has("users", Some("email")), Some(true));
    assert_eq!(schema.has("users", Some("name")), Some(false));
    assert_eq!(schema.has("users", Some("age")), None);
    assert_eq!(schema.has("tags", None), None);
}

#[test]
fn renames_reach_every_mention() {
    let changes = [
        sql(
            "CREATE UNIQUE INDEX ON users (lower(email)) WHERE email <> ''; ALTER TABLE posts ADD m text REFERENCES users (email)",
        ),
        sql("ALTER TABLE users RENAME email TO mail; ALTER TABLE users RENAME TO people"),
    ];
    let lines = effect(&changes, true);
    assert!(
        lines.contains(&"+ people unique(f(mail)) where not mail = ''".to_owned()),
        "{lines:?}"
    );
    assert!(
        lines.contains(&"+ posts (m) -> people(mail) Restrict".to_owned()),
        "{lines:?}"
    );
}

#[test]
fn an_unknown_name_may_be_that_of_any_constraint_whose_name_is_guessed() {
    let add = json!({"op": "add_check", "table": "users", "is_name_guessed": true, "condition": "id = 1"});
    assert_eq!(
        effect(
            &[add, sql("ALTER TABLE users DROP CONSTRAINT chk_123")],
            true
        ),
        [
            "- users check id = 1",
            "+ users rejects: the check `users_id_check`, which may not exist"
        ]
    );
}

#[test]
fn removing_a_plain_index_leaves_the_unique_one() {
    let changes = [
        sql("CREATE INDEX plain ON users (email)"),
        sql("DROP INDEX plain"),
    ];
    assert_eq!(effect(&changes, true), [""; 0]);
}

#[test]
fn a_value_that_could_not_be_computed_makes_a_gap() {
    let unknown = json!({"unknown": true});
    let index = json!({"op": "add_index", "table": "users", "keys": unknown, "is_unique": true});
    assert_eq!(
        effect(&[index], true),
        ["+ users rejects: `add_index` with an argument that can't be computed"]
    );
    let column = json!({"op": "add_column", "table": "users", "column": "a", "type": unknown, "default": unknown});
    assert_eq!(effect(&[column], true), ["+ users a Other = ?"]);
}

#[test]
fn sql_that_does_not_parse_is_a_gap_on_the_tables_that_it_names() {
    assert_eq!(
        effect(&[sql("ALTER TABLE posts FROBNICATE")], true),
        [
            "+ posts writes: SQL that can't be read: expected a change to the table, found `FROBNICATE`"
        ]
    );
}

#[test]
fn columns_follow_their_enum() {
    let changes = [
        sql("CREATE TYPE mood AS ENUM ('sad'); ALTER TABLE users ADD mood mood"),
        sql("ALTER TYPE mood RENAME TO humour; ALTER TYPE humour ADD VALUE 'glad'"),
    ];
    assert_eq!(
        effect(&changes, true)[1],
        r#"+ users mood Enum(["sad", "glad"])"#
    );
}

#[test]
fn not_null_can_be_dropped_by_its_name() {
    let lines = effect(
        &[sql(
            "ALTER TABLE users DROP CONSTRAINT users_email_not_null",
        )],
        true,
    );
    assert_eq!(lines, ["- users email Text!", "+ users email Text"]);
}
