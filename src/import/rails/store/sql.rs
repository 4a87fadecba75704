//! SQL that the application writes itself.

use std::rc::Rc;

use super::columns::{Cell, literal};
use super::queries::select;
use super::sql_text::{HOLE, template, variants};
use super::writes::Assignment;
use super::{Define, Store};
use crate::import::document::Written;
use crate::import::eval::{Args, DataKind, Eval, Machine, Value};
use crate::import::rails::models::{Models, Role};
use crate::import::ruby::sym;
use crate::import::schema::{Bind, ColumnRef, Condition, Operand};
use crate::import::sql::{
    OnConflict, Statement, parse_assignments, parse_condition, parse_statements,
};
use crate::import::trace::{Op, Read, Term};
use crate::model::EntityId;

/// A statement or a fragment about one table.
#[derive(Clone)]
pub struct Sql<'a> {
    pub(super) models: &'a Models,
    pub(super) table: EntityId,
    /// An array, or a hash for named ones.
    binds: Value,
    /// The parts of the text that are computed.
    holes: Rc<[Term]>,
}

pub fn install(define: &mut Define) {
    define("sql_matches?", |store, args| {
        store.each_table(args.at(0), |store, table, _| {
            let texts = variants(store.machine, args.at(2));
            store.each_case(&texts, |store, text| {
                let (row, (text, holes)) = (store.rows(args.at(1)), template(store.machine, text));
                let sql = Sql {
                    binds: args.at(3).clone(),
                    holes,
                    ..Sql::new(store.models, table)
                };
                Ok(Value::Bool(
                    sql.truth(store.machine, row, &parse_condition(&text))
                        [usize::from(*args.at(4) == Value::TRUE)],
                ))
            })
        })
    });
    define("sql_update", |store, args| {
        store.each_table(args.at(0), |store, table, model| {
            store.touch(table, model);
            let texts = variants(store.machine, args.at(2));
            store.each_case(&texts, |store, text| {
                let (rows, (text, holes)) = (store.rows(args.at(1)), template(store.machine, text));
                let sql = Sql {
                    binds: args.at(3).clone(),
                    holes,
                    ..Sql::new(store.models, table)
                };
                match parse_assignments(&text) {
                    Some(assignments) => sql.update(store, rows, &assignments),
                    None => unread(store, "SQL that can't be read", Some(vec![table])),
                }
            })
        })
    });
    define("sql_execute", |store, args| {
        let texts = variants(store.machine, args.at(0));
        store.each_case(&texts, |store, text| execute(store, text, args))
    });
}

fn unread(store: &mut Store, what: &str, tables: Option<Vec<EntityId>>) -> Eval {
    let writes = tables.map(|all| {
        all.into_iter()
            .map(|it| Written::Entity(store.models.root(it)))
            .collect()
    });
    store.machine.gap(what, writes);
    Ok(Value::Nil)
}

fn execute(store: &mut Store, text: &Value, args: &Args) -> Eval {
    let (text, holes) = template(store.machine, text);
    // A query stays one whatever is put into it, short of an injection.
    let is_query = text
        .trim_start_matches(|c: char| c.is_whitespace() || c == '(')
        .get(..6)
        .is_some_and(|it| it.eq_ignore_ascii_case("select"));
    let parsed = parse_statements(&text, &store.host.schema.borrow().reading_functions);
    let statements = match parsed {
        _ if store.machine.is_booting() => Vec::new(),
        Some(statements) => statements,
        None if is_query
            && !holes.is_empty()
            && !text.trim_end().trim_end_matches(';').contains(';') =>
        {
            Vec::new()
        }
        None => return unread(store, "SQL that can't be read", None),
    };
    for statement in statements {
        let tables = match &statement {
            Statement::Read => continue,
            Statement::Delete { table, .. }
            | Statement::Update { table, .. }
            | Statement::Insert { table, .. } => vec![table.clone()],
            Statement::Truncate { tables, .. }
            | Statement::Other {
                tables: Some(tables),
            } => tables.clone(),
            Statement::Other { tables: None } => {
                return unread(store, "SQL that is not modelled", None);
            }
        };
        for name in tables {
            let Some(table) = store.models.table_named(&name) else {
                let is_ours = !store
                    .host
                    .schema
                    .borrow()
                    .tables
                    .get(&name)
                    .is_some_and(|it| store.is_apart(it));
                if is_ours {
                    unread(store, &format!("SQL that writes `{name}`"), None)?;
                }
                continue;
            };
            store.touch(table, &Value::Nil);
            if store.is_bare(table) && matches!(statement, Statement::Other { .. }) {
                continue;
            }
            Sql {
                binds: args.at(1).clone(),
                holes: holes.clone(),
                ..Sql::new(store.models, table)
            }
            .run(store, &statement)?;
        }
    }
    Ok(Value::Nil)
}

impl Store<'_> {
    /// Whether the spec says nothing of a table's rows but that they exist.
    fn is_bare(&self, table: EntityId) -> bool {
        let models = self.models;
        models.fields.iter().all(|(id, field)| {
            field.owner != table
                && models
                    .targets(id)
                    .iter()
                    .all(|&it| models.root(it) != table)
        })
    }

    /// Whether a table that has no model can change with no effect on the spec.
    fn is_apart(&self, table: &crate::import::schema::Table) -> bool {
        let schema = self.host.schema.borrow();
        let is_referred_to = schema
            .tables
            .values()
            .flat_map(|it| &it.foreign_keys)
            .any(|it| it.to_table == table.name);
        !is_referred_to && !self.models.join_tables.contains(&table.name)
    }
}

impl<'a> Sql<'a> {
    pub fn new(models: &'a Models, table: EntityId) -> Self {
        Self {
            models,
            table,
            binds: Value::Nil,
            holes: [].into(),
        }
    }

    /// The same binds, for a subquery.
    pub(super) fn about(&self, table: EntityId) -> Self {
        Self {
            table,
            ..self.clone()
        }
    }

    fn run(&self, store: &mut Store, statement: &Statement) -> Eval {
        match statement {
            Statement::Delete { condition, .. } => {
                let rows = self.rows(store.machine, condition.as_ref())?;
                store.delete_at_once(self.table, rows)
            }
            Statement::Truncate {
                cascades: false, ..
            } => {
                let rows = self.rows(store.machine, None)?;
                store.delete_at_once(self.table, rows)
            }
            Statement::Update {
                assignments,
                condition,
                ..
            } => {
                let rows = self.rows(store.machine, condition.as_ref())?;
                self.update(store, rows, assignments)
            }
            Statement::Insert {
                columns,
                rows: Some(rows),
                on_conflict: OnConflict::Fail,
                ..
            } if !columns.is_empty() => {
                let (models, host) = (store.models, store.host);
                store.machine.transaction(Term::FALSE, |machine| {
                    for row in rows {
                        let store = &mut Store {
                            machine,
                            models,
                            host,
                        };
                        let assignments = self.assignments(store, columns.iter().zip(row), None);
                        store.insert(self.table, assignments)?;
                    }
                    Ok(Value::Nil)
                })
            }
            Statement::Truncate { .. } => unread(store, "SQL that is not modelled", None),
            _ => unread(store, "SQL that is not modelled", Some(vec![self.table])),
        }
    }

    pub(super) fn rows(&self, machine: &mut Machine, condition: Option<&Condition>) -> Eval<Term> {
        let all = machine.trace.read_now(Read::All(self.table), &[]);
        condition.map_or(Ok(all), |condition| {
            select(machine, all, &mut |machine, row| {
                Ok(self.truth(machine, row, condition)[0])
            })
        })
    }

    fn assignments<'s, 'o>(
        &self,
        store: &mut Store<'s>,
        given: impl Iterator<Item = (&'o String, &'o Operand)>,
        row: Option<Term>,
    ) -> Vec<Assignment<'s>> {
        let each = given.filter_map(|(name, operand)| {
            let cell = cell(store.models, self.table, name)?;
            let own = match operand {
                Operand::Column(column) => self
                    .cell(column)
                    .zip(row)
                    .map(|(cell, row)| cell.now(store.machine, row)),
                _ => self.value(store.machine, operand),
            };
            // Arithmetic gives NULL only from NULL.
            let is_filled = cell.column.is_not_null && cell.column.role.field().is_none();
            let value = own.unwrap_or_else(|| {
                store.machine.unknown(if is_filled {
                    DataKind::Number
                } else {
                    DataKind::Plain
                })
            });
            Some(Assignment {
                cell,
                when: Term::TRUE,
                value: cell.written(store.machine, &value),
            })
        });
        each.collect()
    }

    /// One row at a time, if what a field is given differs among them.
    fn update(&self, store: &mut Store, rows: Term, given: &[(String, Operand)]) -> Eval {
        let is_kept = |name: &String| {
            cell(self.models, self.table, name).is_some_and(|it| it.column.role != Role::Plain)
        };
        let varies = given
            .iter()
            .any(|(name, operand)| is_kept(name) && self.value(store.machine, operand).is_none());
        let (models, host) = (store.models, store.host);
        let one = |machine: &mut Machine, rows: Term| {
            let store = &mut Store {
                machine,
                models,
                host,
            };
            let assignments = self.assignments(
                store,
                given.iter().map(|it| (&it.0, &it.1)),
                varies.then_some(rows),
            );
            store.update(self.table, rows, assignments)
        };
        match varies {
            true => store.machine.transaction(Term::FALSE, |m| {
                m.each_row(rows, sym("row"), &mut |m, [_, row]| {
                    one(m, row.term().unwrap_or(Term::EMPTY))
                })
            }),
            false => one(store.machine, rows),
        }
    }

    pub(super) fn cell(&self, column: &ColumnRef) -> Option<Cell<'a>> {
        let is_own = column
            .table
            .as_ref()
            .is_none_or(|it| self.models.table(self.table).name.is(it));
        cell(self.models, self.table, &column.name).filter(|_| is_own)
    }

    /// Of an operand that is the same for all rows.
    pub(super) fn value(&self, machine: &mut Machine, operand: &Operand) -> Option<Value> {
        let items = machine.items(&self.binds);
        match operand {
            Operand::Literal(crate::import::schema::Literal::Text(text)) if text.contains(HOLE) => {
                None
            }
            Operand::Literal(given) => Some(literal(machine, given)),
            Operand::Bind(Bind::Name(name)) => match name.strip_prefix(HOLE) {
                // Anything but an id or a number may be more SQL.
                Some(number) => {
                    let hole = *self.holes.get(number.parse::<usize>().ok()?)?;
                    matches!(machine.trace.op(hole), Op::Key | Op::Number)
                        .then_some(Value::Data(DataKind::Number, hole))
                }
                None => {
                    let pairs = machine.items(&items.first()?.value);
                    Some(machine.lookup(&pairs, &Value::symbol(name), Value::Unset))
                        .filter(|it| it.alternatives().all(|it| *it.1 != Value::Unset))
                }
            },
            &Operand::Bind(Bind::Position(at)) => items
                .get(at)
                .filter(|_| items.iter().all(|it| it.is_certain()))
                .map(|it| it.value.clone()),
            Operand::Column(_) | Operand::Unknown => None,
        }
    }
}

/// SQL's names are in any case.
pub(super) fn cell<'a>(models: &'a Models, table: EntityId, name: &str) -> Option<Cell<'a>> {
    let mut names = models.table(table).columns.keys();
    Cell::of(
        models,
        table,
        *names.find(|it| it.text().eq_ignore_ascii_case(name))?,
    )
}
