//! Applies the statements of a dump or a migration to a schema.

mod alter;
mod column;
mod constraint;
mod create;
mod drop;
mod index;
mod procedural;

use std::sync::Arc;

use sqlparser::ast::{Expr, ObjectName, Value};
use sqlparser::tokenizer::Token;

use super::statement::{self, Statement};
use super::tokens::{Dialect, Tokens};
use super::{SqlError, names, script};
use crate::import::place::Place;
use crate::import::schema::{Change, Schema};

/// Statements that leave tables and their rules as they are.
const IDLE: [&str; 5] = [
    "COMMENT ON",
    "GRANT|REVOKE|SECURITY|REASSIGN|SET|RESET|PRAGMA|USE|SHOW|DISCARD",
    "BEGIN|START|COMMIT|END|SAVEPOINT|RELEASE|LOCK|UNLOCK|CHECKPOINT|FLUSH|NOTIFY",
    "INSERT|UPDATE|DELETE|REPLACE|MERGE|TRUNCATE|COPY|WITH",
    "ANALYZE|VACUUM|CLUSTER|REINDEX|REFRESH|OPTIMIZE",
];

/// The first words of the kinds of object that have no say in which rows a table can hold.
const BYSTANDERS: &str = "ACCESS|AGGREGATE|CAST|COLLATION|CONVERSION|DATABASE|DEFAULT|EXTENSION|\
    FUNCTION|GROUP|LANGUAGE|LARGE|OPERATOR|POLICY|PROCEDURAL|PROCEDURE|PUBLICATION|ROLE|ROUTINE|SCHEMA|\
    SEQUENCE|SERVER|STATISTICS|SUBSCRIPTION|TABLESPACE|TEXT|TRANSFORM|TRUSTED|USER";

const DUMP_HEADER: &str = "-- PostgreSQL database dump";

type Read<T = ()> = Result<T, SqlError>;

/// Reads a file of PostgreSQL, MySQL or SQLite. An error leaves the schema as it was.
pub fn read_schema(schema: &mut Schema, file: &Arc<str>, text: &str) -> Read {
    let place = Place {
        file: Arc::clone(file),
        line: 0,
    };
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    read(schema, &text, &Origin::File(place), true)
}

/// Runs SQL that code holds at `place`. What can't be read is a gap.
pub fn execute(schema: &mut Schema, text: &str, place: &Place, is_certain: bool) {
    let Err(error) = read(schema, text, &Origin::Code(place.clone()), is_certain) else {
        return;
    };
    let words: Vec<&str> = text
        .split(|it: char| !it.is_alphanumeric() && it != '_')
        .collect();
    let is_named = |table: &&String| words.iter().any(|word| word.eq_ignore_ascii_case(table));
    let mut tables: Vec<_> = schema
        .tables
        .keys()
        .filter(is_named)
        .cloned()
        .map(Some)
        .collect();
    if tables.is_empty() {
        tables.push(None);
    }
    for table in tables {
        let what = format!("SQL that can't be read: {}", error.message);
        schema.apply(
            Change::Unknown {
                what,
                table,
                may_write: true,
            },
            place,
            is_certain,
        );
    }
}

#[derive(Clone)]
enum Origin {
    /// Each part of it has a line of its own.
    File(Place),
    Code(Place),
}

fn read(schema: &mut Schema, text: &str, origin: &Origin, is_certain: bool) -> Read {
    let attempt = |dialect| -> Read<Schema> {
        let mut reader = Reader {
            schema: schema.clone(),
            origin: origin.clone(),
            is_certain,
            namespace: None,
            is_dump: text.contains(DUMP_HEADER),
        };
        let tokens = script::without_space(script::tokenize(text, dialect)?);
        for statement in script::statements(&tokens, dialect)? {
            reader.statement(statement)?;
        }
        Ok(reader.schema)
    };
    let [likeliest, others @ ..] = dialects(text);
    *schema = attempt(likeliest).or_else(|error| {
        others
            .into_iter()
            .find_map(|it| attempt(it).ok())
            .ok_or(error)
    })?;
    Ok(())
}

/// The likeliest first.
fn dialects(text: &str) -> [Dialect; 3] {
    let text = text.to_ascii_uppercase();
    let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    if has(&["-- POSTGRESQL DATABASE", "PG_CATALOG."]) {
        [Dialect::PostgreSql; 3]
    } else if has(&["/*!4", " ENGINE=", " AUTO_INCREMENT"]) {
        [Dialect::MySql, Dialect::PostgreSql, Dialect::Sqlite]
    } else if has(&[" AUTOINCREMENT", "PRAGMA ", "WITHOUT ROWID"]) {
        [Dialect::Sqlite, Dialect::PostgreSql, Dialect::MySql]
    } else {
        [Dialect::PostgreSql, Dialect::MySql, Dialect::Sqlite]
    }
}

struct Reader {
    schema: Schema,
    origin: Origin,
    is_certain: bool,
    /// The schema of a name that has none, unless that is `public`.
    namespace: Option<String>,
    /// PostgreSQL wrote it, so an expression that doesn't parse is beyond the parser, and no slip.
    is_dump: bool,
}

impl Reader {
    fn statement(&mut self, mut tokens: Tokens) -> Read {
        let whole = tokens;
        if tokens.eat_token(&Token::Backslash) {
            if tokens.is("i|ir|include|include_relative|gexec|if") {
                self.unknown(
                    whole,
                    None,
                    "a command of psql that decides what is run",
                    true,
                );
            }
            return Ok(());
        }
        if tokens.eat("CREATE") {
            self.note_function(tokens);
            return self.create(tokens);
        }
        if tokens.eat("ALTER") {
            return self.alter(tokens);
        }
        if tokens.eat("DROP") {
            return self.drop(tokens);
        }
        if tokens.eat("RENAME TABLE") {
            return self.rename_tables(tokens);
        }
        if tokens.eat("DO") {
            return self.block(tokens);
        }
        if tokens.eat("SET search_path") {
            self.set_search_path(tokens);
        }
        if IDLE.iter().any(|phrase| whole.is(phrase)) || whole.is("SELECT") && is_setting(whole) {
            return skip(whole);
        }
        if statement::read(whole, &self.schema.reading_functions) != Some(Statement::Read) {
            whole.parse(|parser| parser.parse_statement())?;
            self.unknown_statement(whole, None);
        }
        Ok(())
    }

    fn expression(&self, tokens: Tokens) -> Read<Expr> {
        match tokens.parse(|parser| parser.parse_expr()) {
            Err(_) if self.is_dump => Ok(Expr::value(Value::Placeholder("?".to_owned()))),
            parsed => parsed,
        }
    }

    fn set_search_path(&mut self, mut tokens: Tokens) {
        tokens.next();
        let schemas = tokens
            .items()
            .into_iter()
            .filter_map(|mut it| it.name().ok());
        let first = schemas
            .map(|it| names::object(&it))
            .find(|it| it != "$user");
        self.namespace = first.filter(|it| !["", "public", "default"].contains(&it.as_str()));
    }

    /// Of a table or a type.
    fn resolve(&self, name: &ObjectName) -> String {
        let written = names::object(name);
        match &self.namespace {
            Some(namespace) if name.0.len() == 1 => {
                let full = format!("{namespace}.{written}");
                let tables = &self.schema.tables;
                if tables.contains_key(&written) && !tables.contains_key(&full) {
                    written
                } else {
                    full
                }
            }
            _ => written,
        }
    }

    fn name(&self, tokens: &mut Tokens) -> Read<String> {
        Ok(self.resolve(&tokens.name()?))
    }

    /// Of a table or a type that is being created.
    fn new_name(&self, tokens: &mut Tokens) -> Read<String> {
        let name = tokens.name()?;
        Ok(match &self.namespace {
            Some(namespace) if name.0.len() == 1 => format!("{namespace}.{}", names::object(&name)),
            _ => names::object(&name),
        })
    }

    fn apply(&mut self, at: Tokens, change: Change) {
        let place = match &self.origin {
            Origin::Code(place) => place.clone(),
            Origin::File(place) => Place {
                line: u32::try_from(at.start().line).unwrap_or(u32::MAX),
                ..place.clone()
            },
        };
        self.schema.apply(change, &place, self.is_certain);
    }

    /// Makes changes that the database may not make, or may not keep to.
    fn uncertainly<T>(&mut self, is_uncertain: bool, run: impl FnOnce(&mut Self) -> T) -> T {
        let was_certain = self.is_certain;
        self.is_certain &= !is_uncertain;
        let result = run(self);
        self.is_certain = was_certain;
        result
    }

    fn unknown(&mut self, at: Tokens, table: Option<&str>, what: &str, may_write: bool) {
        let (what, table) = (what.to_owned(), table.map(str::to_owned));
        self.apply(
            at,
            Change::Unknown {
                what,
                table,
                may_write,
            },
        );
    }

    fn unknown_statement(&mut self, tokens: Tokens, table: Option<&str>) {
        let words: Vec<String> = tokens
            .rest
            .iter()
            .take(4)
            .map(ToString::to_string)
            .collect();
        let more = if tokens.rest.len() > 4 { " …" } else { "" };
        self.unknown(
            tokens,
            table,
            &format!("`{}{more}`", words.join(" ").replace(" . ", ".")),
            true,
        );
    }
}

/// A dump calls `set_config` where others would write `SET`.
fn is_setting(mut tokens: Tokens) -> bool {
    tokens.next();
    tokens
        .name()
        .is_ok_and(|name| names::object(&name) == "set_config")
}

/// Passes what doesn't matter, unless a missing semicolon has joined to it something that does.
fn skip(tokens: Tokens) -> Read {
    let joined = ["CREATE TABLE|UNIQUE|INDEX|TRIGGER|TYPE", "ALTER|DROP TABLE"];
    match joined.iter().find_map(|phrase| tokens.split_at(phrase)) {
        Some((_, next)) if !tokens.is("GRANT|REVOKE") => Err(next.expected("`;`")),
        _ => Ok(()),
    }
}

/// Of a column, a constraint or the like, which has no schema.
fn local_name(tokens: &mut Tokens) -> Read<String> {
    let before = *tokens;
    names::last(&tokens.name()?).ok_or_else(|| before.expected("a name"))
}

/// Names a trigger or a rule in its gap, by which dropping it finds that gap again.
fn hook(kind: &str, name: &str) -> String {
    format!("the {kind} `{name}`")
}
