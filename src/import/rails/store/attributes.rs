//! A record's attributes: what each holds, held when it was last saved, and held before that.
//!
//! An attribute that nothing has assigned has no slot, and is read from the row when it is needed.

use super::columns::{Cell, key};
use super::{Define, Store};
use crate::import::eval::{Args, DataKind, Eval, Item, Machine, Value};
use crate::import::rails::models::{INVALID, Role};
use crate::import::ruby::{Sym, sym};
use crate::import::schema::{ColumnKind, Default};
use crate::import::trace::{Effect, Sort, Term};
use crate::model::EntityId;

/// Holds the names of the attributes that have slots. It is named like those, as twins must agree on it too.
const ASSIGNED: &str = "=";
/// Stands for the columns that the spec leaves out.
pub(super) const SEED: &str = "@__seed";
/// True from an insert until a reload, as a record doesn't read back what it didn't assign.
const HAS_DEFAULTS: &str = "@__has_defaults";
/// In a slot: as if it had none.
const CLEARED: Value = Value::Term(Term::EMPTY);

#[derive(Clone, Copy)]
enum Version {
    Current,
    Saved,
    Earlier,
    /// What the last save left, where a write that is no save has come since.
    Applied,
}

fn slot(version: Version, name: Sym) -> Sym {
    sym(&format!("{}{name}", ["=", "~", "<", ">"][version as usize]))
}

/// The value, with another where it is none of an enum's.
fn unless_invalid(machine: &mut Machine, value: Value, other: fn(&mut Machine) -> Value) -> Value {
    let is_invalid = |it: &Value| matches!(it, Value::Sym(name) if name.is(INVALID));
    if !value.alternatives().any(|it| is_invalid(it.1)) {
        return value;
    }
    let each = (value.alternatives()).map(|(when, it)| {
        (
            when,
            if is_invalid(it) {
                other(machine)
            } else {
                it.clone()
            },
        )
    });
    let each = each.collect();
    machine.combine(each)
}

pub fn install(define: &mut Define) {
    define("read", |store, args| {
        store.each_attribute(args, |store, record, cell| {
            Ok(store.attribute(record, cell, Version::Current))
        })
    });
    define("saved", |store, args| {
        store.each_attribute(args, |store, record, cell| {
            Ok(store.attribute(record, cell, Version::Saved))
        })
    });
    define("earlier", |store, args| {
        store.each_attribute(args, |store, record, cell| {
            Ok(store.attribute(record, cell, Version::Earlier))
        })
    });
    define("applied", |store, args| {
        store.each_attribute(args, |store, record, cell| {
            Ok(store.attribute(record, cell, Version::Applied))
        })
    });
    define("changed?", |store, args| {
        store.each_attribute(args, |store, record, cell| {
            Ok(Value::Bool(store.differs(
                record,
                cell,
                [Version::Current, Version::Saved],
            )))
        })
    });
    define("saved_change?", |store, args| {
        store.each_attribute(args, |store, record, cell| {
            Ok(Value::Bool(store.differs(
                record,
                cell,
                [Version::Applied, Version::Earlier],
            )))
        })
    });
    define("write", |store, args| {
        // One write to a choice of records keeps the conditions of that choice, which a summary can match.
        let first = args
            .at(0)
            .alternatives()
            .next()
            .and_then(|it| store.entity(it.1));
        let is_alike = args
            .at(0)
            .alternatives()
            .all(|it| store.entity(it.1) == first);
        match first
            .zip(args.name_at(1))
            .filter(|_| is_alike)
            .and_then(|(entity, name)| Cell::of(store.models, entity, name))
        {
            Some(cell) => store.write(args.at(0), cell, args.at(2), &[Version::Current]),
            None => store.each_attribute(args, |store, record, cell| {
                store.write(record, cell, args.at(2), &[Version::Current])
            }),
        }
    });
    define("write_saved", |store, args| {
        store.each_attribute(args, |store, record, cell| {
            if store.held(record, Version::Earlier, cell.name) != Value::Unset {
                let applied = store.attribute(record, cell, Version::Applied);
                (store.machine).set_slot(record, slot(Version::Applied, cell.name), applied);
            }
            store.write(
                record,
                cell,
                args.at(2),
                &[Version::Current, Version::Saved],
            )
        })
    });
    // For what a query has shown a record to hold.
    define("found_with", |store, args| {
        store.each_attribute(args, |store, record, cell| {
            store.write(record, cell, args.at(2), &[Version::Saved])
        })
    });
    define("unsave", |store, args| {
        store.each_table(args.at(0), |store, entity, record| {
            store.shift(record, entity, &[[Version::Saved, Version::Earlier]])
        })
    });
    define("mark_saved", |store, args| {
        store.each_table(args.at(0), |store, entity, record| {
            store.shift(
                record,
                entity,
                &[
                    [Version::Earlier, Version::Saved],
                    [Version::Saved, Version::Current],
                ],
            )
        })
    });
    define("mark_touched", |store, args| {
        store.each_table(args.at(0), |store, entity, record| {
            store.shift(record, entity, &[[Version::Earlier, Version::Saved]])
        })
    });
    define("assigned", |store, args| {
        store.each_table(args.at(0), |store, entity, record| {
            let names = store
                .assigned(record, entity)
                .into_iter()
                .map(|it| Value::Str(it.name));
            Ok(store.machine.array_of(names.collect::<Vec<_>>()))
        })
    });
    define("has_hidden_changes?", |store, args| {
        store.each_table(args.at(0), |store, entity, _| {
            let is_mutable = store
                .models
                .table(entity)
                .columns
                .values()
                .any(|it| it.kind == ColumnKind::Other);
            Ok(Value::Bool(if is_mutable {
                store.machine.unknown_truth()
            } else {
                Term::FALSE
            }))
        })
    });
    define("changes", |store, args| {
        store.each_table(args.at(0), |store, entity, record| {
            store.changes(record, entity)
        })
    });
    define("load", |store, args| {
        store.each_table(args.at(0), |store, entity, record| {
            let row = store.rows(args.at(1));
            store.attach(record, row);
            let has_defaults = Value::truth(*args.at(2) != Value::TRUE);
            (store.machine).set_slot(record, sym(HAS_DEFAULTS), has_defaults);
            for cell in store
                .assigned(record, entity)
                .into_iter()
                .filter(|it| *args.at(2) == Value::TRUE || it.column.role == Role::Id)
            {
                for version in [Version::Current, Version::Saved, Version::Earlier] {
                    store
                        .machine
                        .set_slot(record, slot(version, cell.name), CLEARED);
                }
                store.forget_applied(record, cell);
            }
            Ok(Value::Nil)
        })
    });
    define("key", |store, args| {
        store.each_case(args.at(0), |store, row| {
            Ok(row.term().map_or(Value::Nil, |row| key(store.machine, row)))
        })
    });
    define("cast", |store, args| {
        store.each_attribute(args, |store, _, cell| {
            Ok(cell.cast(store.machine, args.at(2)))
        })
    });
    define("key?", |store, args| {
        store.each_table(args.at(0), |store, entity, _| {
            let cell = args
                .name_at(1)
                .and_then(|name| Cell::of(store.models, entity, name));
            Ok(Value::truth(
                cell.is_some_and(|it| matches!(it.column.role, Role::Key(..))),
            ))
        })
    });
    define("not_null?", |store, args| {
        store.each_attribute(args, |_, _, cell| Ok(Value::truth(cell.column.is_not_null)))
    });
    define("id_column", |store, args| {
        store.each_table(args.at(0), |store, entity, _| {
            let id = store.models.table(entity).primary_key;
            Ok(Value::Str(id.unwrap_or(sym(""))))
        })
    });
    define("kept?", |store, args| {
        store.each_table(args.at(0), |store, entity, _| {
            let cell = args
                .name_at(1)
                .and_then(|name| Cell::of(store.models, entity, name));
            Ok(Value::truth(cell.is_some_and(|it| {
                !matches!(it.column.role, Role::Plain | Role::Id)
            })))
        })
    });
}

impl<'a> Store<'a> {
    /// For a record and the name of a column. A name that is none goes to the block.
    fn each_attribute(
        &mut self,
        args: &Args,
        mut body: impl FnMut(&mut Store, &Value, Cell) -> Eval,
    ) -> Eval {
        self.each_table(args.at(0), |store, entity, record| {
            store.each_case(args.at(1), |store, name| {
                match name
                    .name()
                    .and_then(|name| Cell::of(store.models, entity, name))
                {
                    Some(cell) => body(store, record, cell),
                    None if args.block.is_some() => store.machine.yield_to(args, []),
                    None => Ok(store.machine.unknown(DataKind::Plain)),
                }
            })
        })
    }

    fn held(&mut self, record: &Value, version: Version, name: Sym) -> Value {
        let held = self.machine.slot(record, slot(version, name));
        let each = held.alternatives().map(|(when, it)| {
            (
                when,
                if matches!(it, Value::Term(_)) {
                    Value::Unset
                } else {
                    it.clone()
                },
            )
        });
        let is_cleared = held.alternatives().any(|it| matches!(it.1, Value::Term(_)));
        let each: Vec<_> = each.collect();
        match is_cleared {
            true => self.machine.combine(each),
            false => held,
        }
    }

    fn attribute(&mut self, record: &Value, cell: Cell, version: Version) -> Value {
        let held = self.held(record, version, cell.name);
        if held.alternatives().all(|it| *it.1 != Value::Unset) {
            return held;
        }
        let below = match version {
            Version::Saved => self.as_loaded(record, cell),
            _ => self.attribute(record, cell, Version::Saved),
        };
        self.machine.unless_unset(held, |_| below)
    }

    fn as_loaded(&mut self, record: &Value, cell: Cell) -> Value {
        let machine = &mut *self.machine;
        let is_kept = matches!(
            cell.column.role,
            Role::Bool(..) | Role::Enum(..) | Role::Key(Some(_), _)
        );
        if is_kept
            && cell.column.default != Some(Default::Computed)
            && machine.slot(record, sym(HAS_DEFAULTS)) == Value::TRUE
        {
            return cell.default(machine);
        }
        let row = machine.ivar(record, machine.slots.row);
        let each = row.alternatives().map(|(when, row)| match row.term() {
            Some(row) => {
                let [at, seed] =
                    [machine.slots.read_at, sym(SEED)].map(|slot| machine.slot(record, slot));
                let at = at
                    .alternatives()
                    .find_map(|it| it.1.term())
                    .unwrap_or_else(|| machine.trace.now());
                let seed = seed.alternatives().find_map(|it| {
                    if let Value::Data(_, term) = it.1 {
                        Some(*term)
                    } else {
                        None
                    }
                });
                let seed = seed.unwrap_or_else(|| machine.trace.unknown(Sort::Data));
                let stored = cell.stored(machine, row, at, seed);
                (when, unless_invalid(machine, stored, |_| Value::Nil))
            }
            // What the database computes is not there until it is saved.
            None if cell.column.default == Some(Default::Computed) => (when, Value::Nil),
            None => (when, cell.default(machine)),
        });
        let each = each.collect();
        machine.combine(each)
    }

    fn differs(&mut self, record: &Value, cell: Cell, versions: [Version; 2]) -> Term {
        let own = if matches!(versions[0], Version::Current) {
            versions[0]
        } else {
            versions[1]
        };
        let held = self.held(record, own, cell.name);
        let is_unset = self
            .machine
            .test(&held, |_, it| Term::truth(*it == Value::Unset));
        if cell.column.kind == ColumnKind::Other {
            return self.machine.unknown_truth();
        }
        if is_unset == Term::TRUE {
            return Term::FALSE;
        }
        let [a, b] = versions.map(|version| self.attribute(record, cell, version));
        let is_same = self.machine.equal(&a, &b);
        self.machine.trace.and(!is_unset, !is_same)
    }

    fn write(&mut self, record: &Value, cell: Cell, value: &Value, versions: &[Version]) -> Eval {
        let mut value = cell.cast(self.machine, value);
        // Only the setter refuses it.
        if !matches!(versions, [Version::Current]) {
            value = unless_invalid(self.machine, value, |it| it.unknown(DataKind::Plain));
        }
        let is_invalid = self
            .machine
            .test(&value, |_, it| Term::truth(*it == Value::symbol(INVALID)));
        self.machine
            .when(is_invalid, |machine| machine.raise_named("ArgumentError"))?;
        let value = self.machine.narrow(&value);
        for &version in versions {
            self.machine
                .set_slot(record, slot(version, cell.name), value.clone());
        }
        self.machine.add_name(record, sym(ASSIGNED), cell.name);
        Ok(value)
    }

    /// The attributes that may have been assigned.
    fn assigned(&mut self, record: &Value, entity: EntityId) -> Vec<Cell<'a>> {
        let names = self.machine.slot(record, sym(ASSIGNED));
        self.machine
            .every_name(&names)
            .into_iter()
            .filter_map(|name| Cell::of(self.models, entity, name))
            .collect()
    }

    /// Makes the first of each pair of versions what the second is.
    fn shift(&mut self, record: &Value, entity: EntityId, moves: &[[Version; 2]]) -> Eval {
        for cell in self.assigned(record, entity) {
            let values: Vec<_> = moves
                .iter()
                .map(|it| self.attribute(record, cell, it[1]))
                .collect();
            for (step, value) in moves.iter().zip(values) {
                self.machine
                    .set_slot(record, slot(step[0], cell.name), value);
            }
            self.forget_applied(record, cell);
        }
        Ok(Value::Nil)
    }

    fn forget_applied(&mut self, record: &Value, cell: Cell) {
        if self.held(record, Version::Applied, cell.name) != Value::Unset {
            (self.machine).set_slot(record, slot(Version::Applied, cell.name), CLEARED);
        }
    }

    /// A polymorphic key's two columns are written together, if they are one link in the spec.
    fn other_half(&self, entity: EntityId, cell: Cell<'a>) -> Option<Cell<'a>> {
        let (Role::Key(_, Some(other)) | Role::KeyType(other)) = cell.column.role else {
            return None;
        };
        let other = Cell::of(self.models, entity, other)?;
        cell.column
            .role
            .field()
            .or(other.column.role.field())
            .map(|_| other)
    }

    /// What a save writes. Writing what the row holds anyway does no harm, so a column counts as
    /// changed unless something else may have written it.
    fn changes(&mut self, record: &Value, entity: EntityId) -> Eval {
        let mut cells = self.assigned(record, entity);
        for cell in cells.clone() {
            let other = self.other_half(entity, cell);
            cells.extend(other.filter(|other| cells.iter().all(|it| it.name != other.name)));
        }
        let (row, at) = (
            self.machine.ivar(record, self.machine.slots.row),
            self.machine.ivar(record, self.machine.slots.read_at),
        );
        let mut pairs = Vec::new();
        for cell in cells {
            let pair = self.other_half(entity, cell);
            let field = cell
                .column
                .role
                .field()
                .or(pair.and_then(|it| it.column.role.field()));
            let when = match (row.term(), at.term(), field) {
                _ if row == Value::Nil || cell.column.role == Role::Plain => Term::TRUE,
                (row, at, field) => {
                    let changes: Vec<_> = [cell]
                        .into_iter()
                        .chain(pair)
                        .map(|it| self.differs(record, it, [Version::Current, Version::Saved]))
                        .collect();
                    let now = self.machine.trace.now();
                    let is_overwritten = match (row, at, field) {
                        // What reads as nil may be something else in the row.
                        _ if cell.column.role.has_unlisted_value() => Term::TRUE,
                        (Some(row), Some(at), Some(field)) => {
                            self.machine
                                .trace
                                .changed(Effect::Write(field), at, now, row)
                        }
                        _ => Term::TRUE,
                    };
                    let is_assigned = self.held(record, Version::Current, cell.name);
                    let is_assigned = self
                        .machine
                        .test(&is_assigned, |_, it| Term::truth(*it != Value::Unset));
                    let is_harmless = self.machine.trace.and(
                        !is_overwritten,
                        if pair.is_some() {
                            Term::TRUE
                        } else {
                            is_assigned
                        },
                    );
                    self.machine
                        .trace
                        .either(&[&changes[..], &[is_harmless]].concat())
                }
            };
            let mut value = self.attribute(record, cell, Version::Current);
            // What has been through the setter is listed, however little is known of it by now.
            if matches!(cell.column.role, Role::Enum(..)) {
                value = cell.cast_to_listed(self.machine, &value);
            }
            pairs.push(Item {
                when,
                ..Item::one(Some(Value::Str(cell.name)), value)
            });
        }
        Ok(self.machine.hash(pairs))
    }
}
