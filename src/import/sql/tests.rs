use std::sync::Arc;

use super::{
    OnConflict, SqlError, Statement, parse_assignments, parse_condition, parse_statements,
    read_schema,
};
use crate::import::schema::{Operand, Schema, describe};

fn read(text: &str) -> Result<String, SqlError> {
    let mut schema = Schema::default();
    read_schema(&mut schema, &Arc::from("dump.sql"), text)?;
    Ok(describe::schema(&schema).join("\n"))
}

#[test]
fn reads_a_dump_of_postgresql() {
    insta::assert_snapshot!(read(include_str!("../../../tests/sql/postgresql.sql")).unwrap());
}

#[test]
fn reads_a_dump_of_mysql() {
    insta::assert_snapshot!(read(include_str!("../../../tests/sql/mysql.sql")).unwrap());
}

#[test]
fn reads_a_dump_of_sqlite() {
    insta::assert_snapshot!(read(include_str!("../../../tests/sql/sqlite.sql")).unwrap());
}

#[test]
fn an_error_has_its_place_and_cause() {
    for (text, error) in [
        (
            "CREATE TABLE a (\n  b int,\n  c int NOT NUL\n);",
            "3:9: unexpected `NOT`",
        ),
        ("CREATE TABLE a (b int", "1:16: this `(` is not closed"),
        (
            "CREATE TABLE a (b int)\nCREATE TABLE c (d int);",
            "2:1: expected `;`, found `CREATE`",
        ),
        (
            "SET a = 1\nCREATE TABLE c (d int);",
            "2:1: expected `;`, found `CREATE`",
        ),
        (
            "CREATE TABEL a ();",
            "1:8: expected a kind of object, such as `TABLE`, found `TABEL`",
        ),
        ("SELECT 'a", "1:8: unterminated string literal"),
        (
            "hello there",
            "1:1: expected an SQL statement, found `hello`",
        ),
    ] {
        assert_eq!(read(text).unwrap_err().to_string(), error, "{text}");
    }
}

#[test]
fn conditions_are_exact_or_unknown() {
    for (text, expected) in [
        (
            "Posts.user_id = ? AND `State` <> :state",
            "and(posts.user_id = #0, not State = :state)",
        ),
        ("a IN (?) OR b = $1", "or(a in [#0], b = #0)"),
        (
            "((t)::text = ANY ((ARRAY['a'::character varying, 'b'::character varying])::text[]))",
            "t in ['a', 'b']",
        ),
        ("n <> ALL (ARRAY[1, '-2'::integer])", "not n in [1, -2]"),
        ("flag AND NOT other", "and(flag = true, not other = true)"),
        ("flag IS NOT TRUE", "not true(flag)"),
        ("flag IS FALSE", "and(not null(flag), flag = false)"),
        (
            "(a IS NULL) = (b IS NOT NULL)",
            "or(and(null(a), not null(b)), and(not null(a), null(b)))",
        ),
        (
            "num_nonnulls(a, b) = 1",
            "and(or(not null(a), not null(b)), or(null(a), null(b)))",
        ),
        (
            "a > ? AND lower(b) = ? AND c = ?",
            "and(?(a), ?(b), c = #2)",
        ),
        ("created_at::date = ?", "?(created_at)"),
        ("a = current_date", "?(a)"),
        ("a = '?' AND b = ?", "and(?(a), b = #1)"),
        ("a = '%s'", "?(a)"),
        ("a = 1 AND ?", "?(a)"),
        ("a = 1 AND (?)", "and(a = 1, ?())"),
        (
            "id IN (SELECT t.post_id FROM tags t WHERE t.name = ?)",
            "id in tags[tags.name = #0].post_id",
        ),
        (
            "id IN (SELECT p.a FROM posts p WHERE posts.b = 1)",
            "id in posts[?()].a",
        ),
        ("id IN (SELECT a FROM tags LIMIT 1)", "?(id, a)"),
        ("a = = 1", "?()"),
        ("", "?()"),
    ] {
        assert_eq!(
            describe::condition(&parse_condition(text)),
            expected,
            "{text}"
        );
    }
}

fn assigned(assignments: &[(String, Operand)]) -> String {
    let each = assignments
        .iter()
        .map(|(name, value)| format!("{name} = {}", describe::operand(value)));
    each.collect::<Vec<_>>().join(", ")
}

#[test]
fn assignments_are_about_the_old_row() {
    for (text, expected) in [
        (
            "a = ?, posts.b = NULL, c = c + 1, d = DEFAULT",
            "a = #0, b = NULL, c = ?, d = ?",
        ),
        ("(a, b) = (1, c)", "a = 1, b = c"),
        ("(a, b) = (SELECT 1, 2)", "a = ?, b = ?"),
        ("a = b, b = a", "a = b, b = ?"),
        ("a = LATER(`b`, BY :n WEEKS), c = 1", "a = ?, c = 1"),
    ] {
        assert_eq!(
            assigned(&parse_assignments(text).unwrap()),
            expected,
            "{text}"
        );
    }
    assert_eq!(parse_assignments("a = 1, ?"), None);
    assert_eq!(parse_assignments("a = 1; DELETE FROM b"), None);
    assert_eq!(parse_assignments("a = NOW() LIMIT 1"), None);
    assert_eq!(parse_assignments("a = 1 WEEKS :more"), None);
    assert_eq!(parse_assignments("a = 1 WHERE b"), None);
}

fn summary(statement: &Statement) -> String {
    let filter = |it: &Option<_>| it.as_ref().map_or("all".to_owned(), describe::condition);
    match statement {
        Statement::Delete { table, condition } => format!("delete {table}: {}", filter(condition)),
        Statement::Update {
            table,
            assignments,
            condition,
        } => {
            format!(
                "update {table} {}: {}",
                assigned(assignments),
                filter(condition)
            )
        }
        Statement::Insert {
            table,
            columns,
            rows,
            on_conflict,
        } => {
            let row = |row: &Vec<Operand>| {
                row.iter()
                    .map(describe::operand)
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let rows = rows
                .as_ref()
                .map(|rows| rows.iter().map(row).collect::<Vec<_>>().join(", "));
            let on_conflict = match on_conflict {
                OnConflict::Update(assignments) => assigned(assignments),
                other => format!("{other:?}"),
            };
            format!(
                "insert {table}({}) {}: {on_conflict}",
                columns.join(" "),
                rows.as_deref().unwrap_or("query")
            )
        }
        other => format!("{other:?}").replace('"', ""),
    }
}

#[test]
fn statements_say_no_more_than_is_true() {
    for (text, expected) in [
        (
            "SELECT count(*), now() FROM a FOR UPDATE; LOCK TABLE a",
            "Read; Read",
        ),
        ("SELECT purge(1)", "Other { tables: None }"),
        ("SELECT * FROM purge(1)", "Other { tables: None }"),
        ("SELECT * INTO b FROM a", "Other { tables: None }"),
        ("SET FOREIGN_KEY_CHECKS = 0", "Other { tables: None }"),
        (
            "WITH d AS (DELETE FROM a RETURNING id) SELECT 1",
            "Other { tables: Some([a]) }",
        ),
        (
            "EXPLAIN ANALYZE DELETE FROM a",
            "Other { tables: Some([a]) }",
        ),
        ("DELETE FROM public.a", "delete a: all"),
        (
            "DELETE FROM a x WHERE x.b = ?; DELETE FROM c WHERE d = ?",
            "delete a: a.b = #0; delete c: d = #1",
        ),
        (
            "DELETE FROM a WHERE b = 1 LIMIT 5",
            "delete a: and(b = 1, ?())",
        ),
        ("DELETE FROM a USING b WHERE c = 1", "delete a: ?()"),
        (
            "DELETE b FROM a JOIN b ON a.id = b.id",
            "Other { tables: Some([a, b]) }",
        ),
        (
            "UPDATE a SET b = c WHERE d IS NULL",
            "update a b = c: null(d)",
        ),
        ("UPDATE a SET b = c FROM e", "update a b = ?: ?()"),
        (
            "UPDATE a JOIN b ON a.id = b.id SET b.c = 1",
            "Other { tables: Some([a, b]) }",
        ),
        (
            "INSERT INTO a (b, c) VALUES (1, ?), (DEFAULT, 'x')",
            "insert a(b c) 1 #0, ? 'x': Fail",
        ),
        (
            "INSERT INTO a SELECT * FROM b ON CONFLICT DO NOTHING",
            "insert a() query: Skip",
        ),
        (
            "INSERT INTO a (b) VALUES (1) ON CONFLICT (b) DO UPDATE SET c = excluded.c",
            "insert a(b) 1: c = excluded.c",
        ),
        (
            "INSERT OR REPLACE INTO a VALUES (1)",
            "Other { tables: Some([a]) }",
        ),
        (
            "TRUNCATE a, b CASCADE",
            "Truncate { tables: [a, b], cascades: true }",
        ),
    ] {
        let statements = parse_statements(text, &[]).unwrap_or_else(|| panic!("{text}"));
        assert_eq!(
            statements
                .iter()
                .map(summary)
                .collect::<Vec<_>>()
                .join("; "),
            expected,
            "{text}"
        );
    }
    for text in [
        "DELETE FROM ?",
        "DELETE FROM \"?\"",
        "DELETE FROM a_?",
        "DELETE FROM a ?",
    ] {
        assert_eq!(parse_statements(text, &[]), None, "{text}");
    }
}
