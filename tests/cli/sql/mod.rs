//! `coexec import sql`.

#[cfg(unix)]
mod generate;
#[cfg(unix)]
mod postgres;
#[cfg(unix)]
mod server;

use coexec::Spec;

use crate::support::{Project, package};

const SHOP: &str = "CREATE TABLE users (id serial PRIMARY KEY, email text NOT NULL UNIQUE);\n\
    CREATE TABLE orders (\n  user_id int REFERENCES users ON DELETE CASCADE,\n  total int CHECK (total > 0)\n);\n";

fn imported(sql: &str) -> String {
    let output = Project::with(&[("db.sql", sql)]).coexec("import sql db.sql");
    assert_eq!(output.code, 0, "{}", output.stderr);
    output.stdout
}

#[test]
fn writes_each_kind_of_rule() {
    insta::assert_snapshot!(imported(include_str!("../../sql/rules.sql")));
}

#[test]
fn spells_names_that_the_language_cannot() {
    insta::assert_snapshot!(imported(include_str!("../../sql/names.sql")));
}

#[test]
fn the_dump_of_each_database_gives_a_valid_spec() {
    for (database, entities) in [("postgresql", 5), ("mysql", 2), ("sqlite", 4)] {
        let dump = package().join(format!("tests/sql/{database}.sql"));
        let import = coexec::import_sql(&[dump], "db.yaml").unwrap();
        Spec::parse("db.yaml", &import.text).unwrap();
        assert_eq!(import.entities, entities, "{database}");
        assert!(
            import
                .left_out
                .iter()
                .any(|item| item.may_write && item.what.contains("trigger"))
        );
    }
}

#[test]
fn what_is_left_out_is_listed_with_its_line() {
    let project = Project::with(&[("db/shop.sql", SHOP), ("specs/own.yaml", "")]);
    let output = project.coexec("import sql db/shop.sql -o specs/db.yaml");
    assert!(
        output
            .stderr
            .contains("  db/shop.sql:4: the check `orders_total_check`\n"),
        "{}",
        output.stderr
    );
    assert!(
        project
            .read("specs/db.yaml")
            .ends_with("#   ../db/shop.sql:4: the check `orders_total_check`\n")
    );
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    assert_eq!(
        imported(&format!("\u{feff}{}", SHOP.replace('\n', "\r\n"))),
        imported(SHOP)
    );
}

#[test]
fn later_files_change_the_tables_of_earlier_ones() {
    let project = Project::with(&[
        ("1.sql", SHOP),
        (
            "2.sql",
            "ALTER TABLE users DROP CONSTRAINT users_email_key;",
        ),
    ]);
    assert!(
        project
            .coexec("import sql 1.sql")
            .stdout
            .contains("User.email.unique_index")
    );
    let both = project.coexec("import sql 1.sql 2.sql").stdout;
    assert!(
        both.contains("User.email.not_null") && !both.contains("unique_index"),
        "{both}"
    );
}

#[test]
fn check_tells_whether_the_spec_is_up_to_date() {
    let project = Project::with(&[("db.sql", SHOP)]);
    let check = || project.coexec("import sql db.sql -o db.yaml --check").code;
    assert_eq!(check(), 1);
    assert_eq!(project.coexec("import sql db.sql -o db.yaml").code, 0);
    assert_eq!(check(), 0);
    project.write("db.sql", &SHOP.replace(" UNIQUE", ""));
    assert_eq!(check(), 1);
}

#[test]
fn a_file_of_the_users_is_not_replaced() {
    let project = Project::with(&[("db.sql", SHOP)]);
    assert_eq!(project.coexec("import sql db.sql -o db.sql").code, 2);
    assert_eq!(project.read("db.sql"), SHOP);
}

#[test]
fn bad_input_is_refused_with_its_place_and_cause() {
    let project = Project::with(&[
        (
            "typo.sql",
            "\u{feff}CREATE TABLE é (\r\n  é int REFERENCES\r\n  users ON DELETE CASCAD\r\n);",
        ),
        ("empty.sql", "SET a = 1;"),
    ]);
    std::fs::write(project.path().join("db.dump"), b"PGDMP\x01\x0e\xff").unwrap();
    for (file, said) in [
        ("typo.sql", ["typo.sql:3:19", "found `CASCAD`"]),
        ("empty.sql", ["`empty.sql` has no tables", "pg_dump"]),
        ("db.dump", ["not UTF-8", "pg_dump"]),
        ("absent.sql", ["absent.sql", "no such file"]),
    ] {
        let output = project.coexec(&format!("import sql {file} -o db.yaml"));
        assert_eq!(output.code, 2);
        assert!(
            said.iter().all(|part| output.stderr.contains(part)),
            "{}",
            output.stderr
        );
        assert!(!project.path().join("db.yaml").exists());
    }
}

#[test]
fn a_foreign_key_is_not_kept_without_its_index() {
    let keyed = format!("{SHOP}CREATE TABLE notes (email text REFERENCES users (email));");
    assert!(imported(&keyed).contains("email: {type: User"));
    let spec = imported(&format!(
        "{keyed}ALTER TABLE users DROP CONSTRAINT users_email_key CASCADE;"
    ));
    assert!(
        !spec.contains("email: {type: User") && !spec.contains("foreign_key"),
        "{spec}"
    );
}
