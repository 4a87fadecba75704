//! The fields that a statement's columns stand for, and the rows that its keys name.

use super::Store;
use super::columns::Cell;
use super::writes::Assignment;
use crate::import::document::Written;
use crate::import::eval::{DataKind, Value};
use crate::import::rails::models::{INVALID, Role};
use crate::import::ruby::Sym;
use crate::import::trace::{Op, Read, Sort, Term};
use crate::model::{EntityId, FieldId};

/// What some assignments are to the spec.
#[derive(Default)]
pub struct Fields {
    pub values: Vec<(FieldId, Term, Term)>,
    /// The keys that may name no row, and when they don't.
    pub stale: Vec<(FieldId, Term)>,
    /// The same, of those that the database enforces.
    pub rejected: Vec<(FieldId, Term)>,
}

impl Store<'_> {
    /// `updated` are the rows of an update, and whether there are any.
    pub(super) fn fields(
        &mut self,
        entity: EntityId,
        assignments: &[Assignment],
        updated: Option<(Term, Term)>,
    ) -> Fields {
        let mut fields = Fields::default();
        let given = |name: Sym| assignments.iter().rfind(|it| it.cell.name == name);
        for Assignment { cell, when, value } in assignments {
            if let Some(column) = cell.column.mirror.as_deref() {
                let own = Cell { column, ..*cell }.fields(self.machine, value);
                (fields.values).extend(own.into_iter().map(|(field, it)| (field, *when, it)));
            }
            let (column, id, class) = match cell.column.role {
                Role::Key(_, class) => (
                    cell.name,
                    Some(value.clone()),
                    class.map(|it| given(it).map(|it| it.value.clone())),
                ),
                Role::KeyType(id) if given(id).is_none() => (id, None, Some(Some(value.clone()))),
                _ => {
                    self.allow_for_unlisted(*cell, *when, value);
                    let own = cell.fields(self.machine, value).into_iter();
                    let own = own.map(|(field, term)| {
                        (
                            field,
                            *when,
                            if self.machine.trace.sort(term) == Sort::Bool {
                                self.machine.simplify(term)
                            } else {
                                term
                            },
                        )
                    });
                    fields.values.extend(own.collect::<Vec<_>>());
                    continue;
                }
            };
            let Some(cell) = Cell::of(self.models, entity, column) else {
                continue;
            };
            let (row, has_key) = self.target(cell, id, class, updated.map(|it| it.0));
            let Some(field) = cell.column.role.field() else {
                continue;
            };
            let row = self.machine.trace.only(row, self.models.targets(field));
            let is_there = self.machine.trace.some(row);
            let is_chosen = self.machine.trace.read_now(Read::Inhabited(false), &[row]);
            let is_stale = self
                .machine
                .trace
                .all(&[*when, has_key, !is_there, !is_chosen]);
            fields.values.push((field, *when, row));
            if self.machine.trace.tables.dangles(field) {
                fields.stale.push((field, is_stale));
            } else if self.is_enforced(cell) {
                let is_rejected = self
                    .machine
                    .trace
                    .and(is_stale, updated.map_or(Term::TRUE, |it| it.1));
                fields.rejected.push((field, is_rejected));
            }
        }
        fields
    }

    /// Gives an enum a value for whatever else it may hold, if this write may need one.
    fn allow_for_unlisted(&mut self, cell: Cell, when: Term, value: &Value) {
        if !matches!(cell.column.role, Role::Enum(..)) || cell.column.role.has_unlisted_value() {
            return;
        }
        let (machine, table) = (&mut *self.machine, self.models.root(cell.entity));
        let is_unlisted = machine.test(value, |_, it| Term::truth(*it == Value::symbol(INVALID)));
        let is_unlisted = machine.trace.and(when, is_unlisted);
        if machine.decide(is_unlisted) == Some(false) {
            return;
        }
        // One value can't stand for all the others if they must differ.
        if self.models.is_part_of_unique(table, cell.name) {
            let what = "a unique enum that may be given none of its values";
            return machine.gap(what, Some([Written::Entity(table)].into()));
        }
        (self.host.new_targets.borrow_mut()).insert((table, cell.name, table));
    }

    /// The row that a key names, and whether it is other than NULL. The id or the class is `None`
    /// where an update leaves it as it is.
    fn target(
        &mut self,
        cell: Cell,
        id: Option<Value>,
        class: Option<Option<Value>>,
        rows: Option<Term>,
    ) -> (Term, Term) {
        let (models, host, machine) = (self.models, self.host, &mut *self.machine);
        cell.rest_on_targets(machine);
        let targets = cell
            .column
            .role
            .field()
            .map(|it| machine.trace.tables.targets(it).to_vec())
            .unwrap_or_default();
        let id = id.unwrap_or_else(|| match rows.filter(|&it| machine.trace.is_single(it)) {
            Some(row) => cell.now(machine, row),
            None => machine.unknown(DataKind::Plain),
        });
        let class = class.map(|it| it.unwrap_or_else(|| machine.unknown(DataKind::Text)));
        let is_nil =
            [Some(&id), class.as_ref()].map(|it| it.map_or(Term::FALSE, |it| machine.is_nil(it)));
        let now = machine.trace.now();
        let row = machine.fold_terms(&id, |machine, id| {
            let &Value::Data(_, id) = id else {
                return Term::EMPTY;
            };
            let own = (machine.trace.op(id) == Op::Key).then(|| machine.trace.args(id)[0]);
            let any_table = |machine: &mut crate::import::eval::Machine| {
                let each: Vec<_> = targets
                    .iter()
                    .map(|&it| (machine.unknown_truth(), machine.trace.as_row(it, now, id)))
                    .collect();
                each.into_iter().fold(Term::EMPTY, |later, (when, row)| {
                    machine.trace.ite(when, row, later)
                })
            };
            let Some(class) = &class else {
                return own.unwrap_or_else(|| any_table(machine));
            };
            machine.fold_terms(class, |machine, class| {
                let named = class
                    .name()
                    .and_then(|it| machine.class_named(&it.text()))
                    .and_then(|it| machine.classes[it].entity);
                let Some(table) = named.map(|it| models.root(it)) else {
                    return if matches!(class, Value::Data(..)) {
                        any_table(machine)
                    } else {
                        Term::EMPTY
                    };
                };
                let row = machine.trace.as_row(table, now, id);
                for &entity in machine
                    .trace
                    .entities_of(row)
                    .iter()
                    .filter(|&&it| !targets.iter().any(|&up| machine.trace.tables.is_a(it, up)))
                {
                    host.new_targets.borrow_mut().insert((
                        models.root(cell.entity),
                        cell.name,
                        entity,
                    ));
                }
                row
            })
        });
        (row, !machine.trace.either(&is_nil))
    }
}
