//! Inserts, updates and deletes.

use super::columns::Cell;
use super::{Define, Store};
use crate::import::document::Written;
use crate::import::eval::{Args, DataKind, Eval, Item, NoteKind, Value};
use crate::import::rails::models::Role;
use crate::import::ruby::sym;
use crate::import::trace::{EventKind, Read, Term};
use crate::model::{EntityId, WriteOp};

/// What one statement gives one column.
pub struct Assignment<'a> {
    pub cell: Cell<'a>,
    pub when: Term,
    pub value: Value,
}

pub fn install(define: &mut Define) {
    define("insert", |store, args| {
        store.each_table(args.at(0), |store, entity, model| {
            if store.is_replaying() {
                let all = store.machine.trace.read_now(Read::All(entity), &[]);
                return Ok(Value::Term(store.machine.trace.pick(all)));
            }
            store.touch(entity, model);
            let assignments = store.assignments(entity, args.at(1));
            store.insert(entity, assignments)
        })
    });
    define("update", |store, args| {
        store.each_table(args.at(0), |store, entity, model| {
            store.touch(entity, model);
            let (rows, assignments) = (
                store.rows(args.at(1)),
                store.assignments(entity, args.at(2)),
            );
            store.update(entity, rows, assignments)
        })
    });
    define("delete", |store, args| {
        store.each_table(args.at(0), |store, entity, model| {
            store.touch(entity, model);
            let rows = store.rows(args.at(1));
            store.delete(entity, rows)
        })
    });
    define("delete_at_once", |store, args| {
        store.each_table(args.at(0), |store, entity, model| {
            store.touch(entity, model);
            let rows = store.rows(args.at(1));
            store.delete_at_once(entity, rows)
        })
    });
    define("lock", |store, args| {
        let rows = store.rows(args.at(0));
        store
            .machine
            .emit(Term::truth(rows != Term::EMPTY), EventKind::Lock(rows));
        Ok(Value::Nil)
    });
    define("touch", |store, args| {
        store.each_table(args.at(0), |store, entity, model| {
            store.touch(entity, model);
            Ok(Value::Nil)
        })
    });
    define("destroying", |store, args| {
        let classes = args.at(0).alternatives().filter_map(|it| {
            if let Value::Object(_, classes) = it.1 {
                Some(*classes)
            } else {
                None
            }
        });
        store
            .host
            .destroyed
            .borrow_mut()
            .extend(classes.flat_map(|it| store.machine.classes.members(it).to_vec()));
        Ok(Value::Nil)
    });
    define("join_rows", |store, args| {
        store.change_join(args, WriteOp::Add)
    });
    define("unjoin_rows", |store, args| {
        store.change_join(args, WriteOp::Remove)
    });
    define("transaction", |store, args| {
        let is_strict = store.machine.truth(args.at(0));
        (store.machine).transaction(is_strict, |machine| machine.yield_to(args, []))
    });
    define("gap_in", |store, args| {
        let tables = args.values[1..].iter().map(|it| {
            store
                .entity(it)
                .map(|it| Written::Entity(store.models.root(it)))
        });
        let writes = tables.collect::<Option<Vec<_>>>().map(Into::into);
        store.machine.gap(
            &args
                .name_at(0)
                .unwrap_or(sym("code that is computed"))
                .text(),
            writes,
        );
        Ok(store.machine.unknown(DataKind::Unknown))
    });
}

impl<'a> Store<'a> {
    /// Whether the code that is running has run before, so that its writes are done already.
    fn is_replaying(&mut self) -> bool {
        self.machine
            .get(crate::import::eval::ObjId::GLOBALS, sym("$__replaying"))
            == Value::TRUE
    }

    /// Notes a write, and with it whatever of the model and its table was not read.
    pub(super) fn touch(&mut self, entity: EntityId, model: &Value) {
        if self.is_replaying() {
            return;
        }
        let table = self.models.table(entity);
        self.machine.note(NoteKind::Write(table.name));
        self.machine.rest_on(table.name);
        for (place, what) in &table.gaps {
            self.machine.gap(&format!("{what} ({place})"), None);
        }
        self.machine.note_gaps_of(model);
    }

    fn assignments(&mut self, entity: EntityId, hash: &Value) -> Vec<Assignment<'a>> {
        let mut all: Vec<Assignment> = Vec::new();
        for Item {
            when,
            key,
            value,
            many,
        } in self.machine.items(hash)
        {
            let key = key.unwrap_or(Value::Nil);
            if many.is_none() && key.alternatives().all(|it| it.1.name().is_some()) {
                for (is_it, cell) in key.alternatives().filter_map(|(when, it)| {
                    Some((when, Cell::of(self.models, entity, it.name()?)?))
                }) {
                    all.push(Assignment {
                        cell,
                        when: self.machine.trace.and(when, is_it),
                        value: cell.written(self.machine, &value),
                    });
                }
                continue;
            }
            // A name that is computed may be any column's.
            for cell in self
                .models
                .table(entity)
                .columns
                .keys()
                .filter_map(|&name| Cell::of(self.models, entity, name))
            {
                if cell.column.role.field().is_some() || cell.column.mirror.is_some() {
                    let (is_it, value) = (
                        self.machine.unknown_truth(),
                        self.machine.unknown(DataKind::Plain),
                    );
                    all.push(Assignment {
                        cell,
                        when: self.machine.trace.and(when, is_it),
                        value: cell.written(self.machine, &value),
                    });
                }
            }
        }
        all
    }

    pub(super) fn insert(&mut self, entity: EntityId, given: Vec<Assignment<'a>>) -> Eval {
        let cells = self
            .models
            .table(entity)
            .columns
            .keys()
            .filter_map(|&name| Cell::of(self.models, entity, name));
        let all = cells.map(|cell| {
            let own = given.iter().filter(|it| it.cell.name == cell.name);
            Assignment {
                cell,
                when: Term::TRUE,
                value: self.initial(cell, own),
            }
        });
        let all: Vec<_> = all.collect();
        let class = all
            .iter()
            .find(|it| it.cell.column.role == Role::Type)
            .map_or(Value::Nil, |it| it.value.clone());
        self.check_not_null(&all, Term::TRUE)?;
        if all.iter().any(|it| it.cell.is_natural_key()) {
            let is_taken = self.machine.unknown_truth();
            self.reject(is_taken, "RecordNotUnique", None)?;
        }
        let fields = self.fields(entity, &all, None);
        self.checked(entity, &all, &fields.rejected, |store| {
            store.each_case(&class, |store, class| {
                let entity = store.subtype(entity, class)?;
                let values = fields.values.iter().map(|it| (it.0, it.2)).collect();
                store
                    .machine
                    .emit(Term::TRUE, EventKind::Insert { entity, values });
                let rows = store.machine.trace.created(entity);
                for &(field, when) in &fields.stale {
                    store.machine.emit(when, EventKind::Dangle { rows, field });
                }
                Ok(Value::Term(rows))
            })
        })
    }

    /// What a column of a new row holds.
    fn initial<'g>(
        &mut self,
        cell: Cell,
        given: impl Iterator<Item = &'g Assignment<'g>>,
    ) -> Value {
        let machine = &mut *self.machine;
        let default = match cell.column.role {
            Role::Id if !cell.is_natural_key() => return machine.unknown(DataKind::Time),
            Role::Plain if TIMESTAMPS.contains(&&*cell.name.text()) => {
                machine.unknown(DataKind::Time)
            }
            _ => cell.default(machine),
        };
        let value = given.fold(default, |earlier, it| {
            machine.choose(it.when, &it.value, &earlier)
        });
        if cell.column.role != Role::Id {
            return value;
        }
        // A gem or a trigger may fill in a primary key.
        let (is_nil, made) = (machine.is_nil(&value), machine.trace.unknown_text());
        let is_made = machine.unknown_truth();
        let is_made = machine.trace.and(is_nil, is_made);
        machine.choose(is_made, &Value::Data(DataKind::Text, made), &value)
    }

    /// The entity that a value of the inheritance column names.
    fn subtype(&mut self, entity: EntityId, class: &Value) -> Eval<EntityId> {
        let (root, named) = (
            self.models.root(entity),
            class
                .name()
                .and_then(|it| self.machine.class_named(&it.text())),
        );
        match named
            .and_then(|it| self.machine.classes[it].entity)
            .filter(|&it| self.models.root(it) == root)
        {
            Some(entity) => return Ok(entity),
            None if matches!(class, Value::Data(..)) && self.models.family(root).len() > 1 => {
                self.machine.gap(
                    "a row whose type is computed",
                    Some([Written::Entity(root)].into()),
                );
            }
            None => {}
        }
        Ok(entity)
    }

    pub(super) fn update(
        &mut self,
        entity: EntityId,
        rows: Term,
        assignments: Vec<Assignment<'a>>,
    ) -> Eval {
        if rows == Term::EMPTY || self.is_replaying() {
            return Ok(Value::Nil);
        }
        let any = self.machine.trace.some(rows);
        self.check_not_null(&assignments, any)?;
        let fields = self.fields(entity, &assignments, Some((rows, any)));
        self.checked(entity, &assignments, &fields.rejected, |store| {
            for &(field, when, value) in &fields.values {
                store.machine.emit(
                    when,
                    EventKind::Update {
                        rows,
                        field,
                        op: WriteOp::Assign,
                        value,
                    },
                );
            }
            for &(field, when) in &fields.stale {
                store.machine.emit(when, EventKind::Dangle { rows, field });
            }
            Ok(Value::Term(rows))
        })?;
        for Assignment { cell, when, value } in &assignments {
            match cell.column.role {
                Role::Type if self.models.family(self.models.root(entity)).len() > 1 => {
                    self.when(*when, |store| {
                        store
                            .each_case(value, |store, class| store.change_type(entity, rows, class))
                    })?;
                }
                _ if cell.column.is_identity => {
                    _ = self.when(*when, |store| {
                        store.lose_identity(entity, "a change of a column that keys refer to")
                    })?
                }
                _ => {}
            }
        }
        Ok(Value::Nil)
    }

    fn lose_identity(&mut self, entity: EntityId, what: &str) -> Eval {
        let (models, root) = (self.models, self.models.root(entity));
        let keys = models
            .fields
            .ids()
            .filter(|&it| models.targets(it).iter().any(|&up| models.root(up) == root));
        self.machine.gap(
            what,
            Some(
                keys.map(Written::Field)
                    .chain([Written::Entity(root)])
                    .collect(),
            ),
        );
        Ok(Value::Nil)
    }

    /// A spec's rows keep their types, so another row takes this one's place. Code that still holds
    /// the old one is not followed.
    fn change_type(&mut self, entity: EntityId, rows: Term, class: &Value) -> Eval {
        let (root, models) = (self.models.root(entity), self.models);
        let new = self.subtype(root, class)?;
        self.lose_identity(entity, "a change of a row's type")?;
        self.machine
            .each_row(rows, sym("row"), &mut |machine, [_, row]| {
                let row = row.term().unwrap_or(Term::EMPTY);
                let own = models.fields.iter().filter(|it| it.1.owner == root);
                let values = own
                    .map(|(field, _)| (field, machine.trace.read_now(Read::Forward(field), &[row])))
                    .collect();
                machine.emit(
                    Term::TRUE,
                    EventKind::Insert {
                        entity: new,
                        values,
                    },
                );
                let copy = machine.trace.created(new);
                for (field, declared) in models.fields.iter() {
                    let targets = machine.trace.tables.targets(field).to_vec();
                    let (rows, value) = (
                        machine.trace.read_now(Read::Backward(field), &[row]),
                        machine.trace.only(copy, &targets),
                    );
                    let op = if declared.ty.is_set {
                        WriteOp::Add
                    } else {
                        WriteOp::Assign
                    };
                    machine.emit(
                        Term::truth(rows != Term::EMPTY && value != Term::EMPTY),
                        EventKind::Update {
                            rows,
                            field,
                            op,
                            value,
                        },
                    );
                }
                machine.emit(
                    Term::TRUE,
                    EventKind::Delete {
                        rows: row,
                        is_expected: true,
                    },
                );
                Ok(Value::Nil)
            })
    }

    /// For one statement of SQL. A plain `delete` of several rows stands for one statement each, in a good order.
    pub(super) fn delete_at_once(&mut self, entity: EntityId, rows: Term) -> Eval {
        if !self.is_replaying() {
            self.check_keys_among(entity, rows)?;
        }
        self.delete(entity, rows)
    }

    fn delete(&mut self, entity: EntityId, rows: Term) -> Eval {
        if rows == Term::EMPTY || self.is_replaying() {
            return Ok(Value::Nil);
        }
        if self.models.table(entity).may_restrict {
            let is_rejected = self.machine.unknown_truth();
            self.reject(is_rejected, "InvalidForeignKey", None)?;
        }
        // A database may check such a key before it cascades, and a spec does so after.
        let contested = &self.machine.trace.tables.reach(entity).contested;
        if !contested.is_empty() {
            let keys = contested.iter().map(|&it| Written::Field(it)).collect();
            self.machine.gap(
                "a foreign key that may stop a delete which also cascades to its rows",
                Some(keys),
            );
        }
        let is_expected = self.is_expected("InvalidForeignKey");
        self.machine
            .emit(Term::TRUE, EventKind::Delete { rows, is_expected });
        let is_blocked = self.machine.trace.blocked(rows);
        self.reject(is_blocked, "InvalidForeignKey", None)
    }

    /// For a model, the name of a `has_and_belongs_to_many`, an owner's row and the other rows.
    fn change_join(&mut self, args: &Args, op: WriteOp) -> Eval {
        let Some((field, is_forward)) = self.join(args) else {
            return self.machine.unread("a join table that is not read");
        };
        let mut ends = [self.rows(args.at(2)), self.rows(args.at(3))];
        if !is_forward {
            ends.reverse();
        }
        let value = self.machine.trace.only(ends[1], self.models.targets(field));
        self.machine.note(NoteKind::Write(sym("")));
        self.machine.emit(
            Term::truth(!ends.contains(&Term::EMPTY)),
            EventKind::Update {
                rows: ends[0],
                field,
                op,
                value,
            },
        );
        Ok(Value::Nil)
    }
}

const TIMESTAMPS: [&str; 4] = ["created_at", "updated_at", "created_on", "updated_on"];
