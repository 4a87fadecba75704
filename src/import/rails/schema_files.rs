//! The schema, from `schema.rb`, `structure.sql` or else the migrations.

use std::rc::Rc;

use super::boot::Files;
use super::json::to_json;
use super::store::Host;
use crate::import::eval::{Machine, Origin, Value};
use crate::import::layout::Role;
use crate::import::schema::{Change, ColumnKind, IndexKey, OnDelete, Schema};
use crate::import::sql::read_schema;
use crate::import::trace::Term;
use crate::source::{Diagnostic, Diagnostics};

/// Defines a question about the names of a table and one of its columns.
fn of_column(
    machine: &mut Machine,
    host: &Rc<Host>,
    name: &str,
    test: fn(&Schema, &str, &str) -> bool,
) {
    let host = host.clone();
    machine.primitive(name, move |_, args| {
        let (schema, names) = (host.schema.borrow(), args.name_at(0).zip(args.name_at(1)));
        let holds =
            names.is_some_and(|(table, column)| test(&schema, &table.text(), &column.text()));
        Ok(Value::truth(holds))
    });
}

pub fn install(machine: &mut Machine, host: &Rc<Host>) {
    let own = host.clone();
    machine.primitive("change_schema", move |m, args| {
        let place = m
            .site
            .map(|site| m.sources.place(site.line))
            .unwrap_or_default();
        let change = Change::from_json(&to_json(m, args.at(0)));
        own.schema
            .borrow_mut()
            .apply(change, &place, m.is_certain());
        Ok(Value::Nil)
    });
    let own = host.clone();
    machine.primitive("schema_has?", move |m, args| {
        let (schema, column) = (own.schema.borrow(), args.name_at(1).map(|it| it.text()));
        let has = args
            .name_at(0)
            .and_then(|table| schema.has(&table.text(), column.as_deref()));
        Ok(has
            .map(Value::truth)
            .unwrap_or_else(|| Value::Bool(m.unknown_truth())))
    });
    let own = host.clone();
    machine.primitive("columns", move |m, args| {
        let schema = own.schema.borrow();
        let table = args
            .name_at(0)
            .and_then(|name| schema.tables.get(&*name.text()));
        Ok(table.map_or(Value::Nil, |table| {
            m.array_of(table.columns.iter().map(|it| Value::string(&it.name)))
        }))
    });
    let own = host.clone();
    // What Rails may call a column's type, if that is known, and whether it allows NULL.
    machine.primitive("column", move |m, args| {
        let schema = own.schema.borrow();
        let found = args.name_at(0).zip(args.name_at(1));
        let found = found.and_then(|(table, name)| {
            let columns = &schema.tables.get(&*table.text())?.columns;
            columns.iter().find(|it| name.is(&it.name))
        });
        Ok(found.map_or(Value::Nil, |column| {
            let types: &[&str] = match column.kind {
                ColumnKind::Boolean => &["boolean"],
                ColumnKind::Integer => &["integer"],
                ColumnKind::Number => &["decimal", "float"],
                ColumnKind::Text => &["string", "text", "citext"],
                ColumnKind::Time => &["datetime", "date", "time"],
                ColumnKind::Uuid | ColumnKind::Enum(_) | ColumnKind::Other => &[],
            };
            let types = m.array_of(types.iter().map(|it| Value::symbol(it)));
            m.array_of([types, Value::truth(!column.is_not_null)])
        }))
    });
    let own = host.clone();
    // The foreign keys to a table that `:restrict` or `:cascade` a delete, each as its table and its first column.
    machine.primitive("keys_to", move |m, args| {
        let (schema, mut found) = (own.schema.borrow(), Vec::new());
        let on_delete = match args.name_at(1).is_some_and(|it| it.is("cascade")) {
            true => OnDelete::Cascade,
            false => OnDelete::Restrict,
        };
        for table in schema.tables.values() {
            let keys = table.foreign_keys.iter().filter(|key| {
                key.on_delete == on_delete && args.name_at(0).is_some_and(|it| it.is(&key.to_table))
            });
            found.extend(keys.map(|key| {
                m.array_of(
                    [&table.name]
                        .into_iter()
                        .chain(key.columns.first())
                        .map(|it| Value::string(it)),
                )
            }));
        }
        Ok(m.array_of(found))
    });
    of_column(machine, host, "may_refuse_null?", Schema::may_refuse_null);
    of_column(machine, host, "unique?", Schema::is_unique);
    let own = host.clone();
    // Whether a table has one on some of the given columns: a partial one, or else a plain one.
    machine.primitive("unique_index?", move |m, args| {
        let (schema, columns) = (own.schema.borrow(), m.items(args.at(1)));
        let is_given = |name: &String| columns.iter().any(|it| it.value == Value::string(name));
        let table = args
            .name_at(0)
            .and_then(|it| schema.tables.get(&*it.text()));
        let is_partial = m.truth(args.at(2)) == Term::TRUE;
        let mut indexes = table.into_iter().flat_map(|it| &it.unique_indexes);
        Ok(Value::truth(indexes.any(|it| {
            let is_plain = it.keys.iter().all(|it| matches!(it, IndexKey::Column(_)));
            let fits = match it.condition {
                Some(_) => is_partial,
                None => !is_partial && is_plain,
            };
            fits && it.columns().all(is_given)
        })))
    });
    let own = host.clone();
    machine.primitive("primary_key", move |m, args| {
        let schema = own.schema.borrow();
        Ok(
            match args
                .name_at(0)
                .and_then(|name| schema.tables.get(&*name.text()))
                .map(|it| &it.primary_key[..])
            {
                Some([only]) => Value::string(only),
                Some(several @ [_, ..]) => m.array_of(several.iter().map(|it| Value::string(it))),
                _ => Value::Nil,
            },
        )
    });
}

pub fn read_dumps(machine: &mut Machine, host: &Host, files: &Files) -> Result<(), Diagnostics> {
    let structures: Vec<_> = files
        .layout
        .files
        .iter()
        .filter(|it| it.role == Role::Structure)
        .collect();
    let configured = files
        .with_role(Role::Application)
        .into_iter()
        .filter_map(|it| files.bytes(&machine.sources[it].path).ok());
    let wants_sql = configured.into_iter().any(|text| {
        String::from_utf8_lossy(&text).lines().any(|it| {
            it.trim_start()
                .starts_with("config.active_record.schema_format")
                && it.contains(":sql")
        })
    });
    let mut dumps = files.with_role(Role::Schema);
    // Those for other databases only add the tables that the main one lacks.
    dumps.sort_by_key(|&it| machine.sources[it].path.ends_with("schema.rb"));
    if !dumps.is_empty() && (!wants_sql || structures.is_empty()) {
        dumps.into_iter().for_each(|file| machine.load(file));
        return Ok(());
    }
    for file in structures {
        let bytes = files.bytes(&file.path)?;
        let text = String::from_utf8_lossy(&bytes);
        read_schema(&mut host.schema.borrow_mut(), &file.path, &text).map_err(|error| {
            let before = text
                .split_inclusive('\n')
                .take(error.line as usize - 1)
                .map(str::len)
                .sum::<usize>();
            let offset = before
                + text[before..]
                    .chars()
                    .take(error.column as usize - 1)
                    .map(char::len_utf8)
                    .sum::<usize>();
            files.error_at(
                &file.path,
                text.as_bytes(),
                offset,
                format!("this schema can't be read: {}", error.message),
            )
        })?;
    }
    Ok(())
}

/// What a migration does to rows is long over, so none of that is a gap.
pub fn migrate(machine: &mut Machine, files: &Files) {
    let (mut migrations, gaps) = (files.with_role(Role::Migration), machine.boot_gaps.len());
    migrations.sort_by_cached_key(|&file| {
        let name = machine.sources[file]
            .path
            .rsplit('/')
            .next()
            .unwrap_or_default();
        name.split('_')
            .next()
            .and_then(|version| version.parse::<u64>().ok())
    });
    let Some(base) = machine.class_named("ActiveRecord::Migration") else {
        return;
    };
    for file in migrations {
        machine.load(file);
        let defined = machine
            .sources
            .constants(file)
            .into_iter()
            .filter_map(|name| machine.class_named(&name.text()));
        for class in defined.collect::<Vec<_>>() {
            if machine.classes[class].origin == Origin::Application
                && machine.classes.is_a(class, base)
            {
                machine.at_top_level(|m| {
                    let result = m.call(
                        &Value::Class(m.builtin.coexec),
                        "migrate",
                        [Value::Class(class)],
                    );
                    result.or_else(|_| {
                        m.call(
                            &Value::Class(m.builtin.coexec),
                            "migration_failed",
                            [Value::Class(class)],
                        )
                    })
                });
            }
        }
        machine.sources[file].tree = None;
    }
    machine.boot_gaps.truncate(gaps);
}

pub fn check(host: &Host, files: &Files) -> Result<(), Diagnostics> {
    if !host.schema.borrow().tables.is_empty() {
        return Ok(());
    }
    let mut sources = files
        .layout
        .files
        .iter()
        .filter(|it| matches!(it.role, Role::Schema | Role::Structure | Role::Migration));
    let error = match sources.next() {
        Some(file) => {
            Diagnostic::in_file(&files.root.join(&*file.path), "this schema has no tables")
        }
        None => Diagnostic::in_file(files.root, "this application has no schema"),
    };
    Err(error.with_help("coexec reads `db/schema.rb`, `db/structure.sql` or else `db/migrate`; `bin/rails db:schema:dump` writes one").into())
}
