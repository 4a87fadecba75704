//! Whether a row's columns hold given values.

use super::Store;
use super::columns::{Cell, only_table};
use crate::import::eval::{DataKind, Eval, Item, Machine, Value, last_key};
use crate::import::rails::models::{INVALID, Role};
use crate::import::ruby::{Sym, sym};
use crate::import::schema::ColumnKind;
use crate::import::trace::{Op, Sort, Term, names_ids};
use crate::model::{EntityId, FieldId};

impl Store<'_> {
    pub(super) fn matches_all(
        &mut self,
        entity: EntityId,
        row: Term,
        pairs: &[Item],
    ) -> Eval<Term> {
        let given = |name: Sym| {
            pairs
                .iter()
                .find(|it| it.is_certain() && it.key.as_ref().and_then(Value::name) == Some(name))
        };
        let mut all = Vec::new();
        for pair in pairs {
            let cell = pair
                .key
                .as_ref()
                .and_then(Value::name)
                .filter(|_| pair.many.is_none())
                .and_then(|it| Cell::of(self.models, entity, it));
            let holds = match cell.map(|it| (it, &it.column.role)) {
                Some((cell, &Role::KeyType(id)))
                    if pair.is_certain() && given(id).is_some() && !cell.column.is_bare =>
                {
                    Term::TRUE
                }
                Some((cell, &Role::Key(Some(field), Some(kind))))
                    if pair.is_certain() && given(kind).is_some() =>
                {
                    let names = given(kind).map_or(Value::Nil, |it| it.value.clone());
                    let holds = self.each_case(&names, |store, name| {
                        let table = name
                            .name()
                            .and_then(|it| store.machine.class_named(&it.text()))
                            .and_then(|it| store.machine.classes[it].entity);
                        store
                            .matches(cell, row, &pair.value, table.map(|it| (Some(field), it)))
                            .map(Value::Bool)
                    })?;
                    let holds = self.machine.truth(&holds);
                    let may_differ = self.may_differ_in_type_alone(cell, row, &pair.value);
                    self.machine.trace.and(holds, !may_differ)
                }
                Some((cell, _)) => self.matches(cell, row, &pair.value, None)?,
                None => self.machine.unknown_truth(),
            };
            all.push(self.machine.trace.or(!pair.when, holds));
        }
        Ok(self.machine.trace.all(&all))
    }

    /// The spec doesn't hold the type that is left beside a NULL id.
    fn may_differ_in_type_alone(&mut self, cell: Cell, row: Term, id: &Value) -> Term {
        let takes_null = self.machine.test(id, |machine, id| {
            if !machine.is_array(id) {
                return machine.is_nil(id);
            }
            let items = machine.items(id);
            Term::truth((items.iter()).any(|it| machine.is_nil(&it.value) != Term::FALSE))
        });
        if takes_null == Term::FALSE {
            return Term::FALSE;
        }
        let all = [
            takes_null,
            self.is_null(cell, row),
            self.machine.unknown_truth(),
        ];
        self.machine.trace.all(&all)
    }

    /// Whether a row's column holds a value, or one of an array's. Nil stands for NULL.
    /// `target` is the field and the table that an id is for, if another column says so.
    pub(super) fn matches(
        &mut self,
        cell: Cell,
        row: Term,
        value: &Value,
        target: Option<(Option<FieldId>, EntityId)>,
    ) -> Eval<Term> {
        cell.rest_on_targets(self.machine);
        let target = target.or_else(|| match cell.column.role {
            Role::Key(Some(field), None) => Some((
                Some(field),
                only_table(cell.models, self.machine.trace.tables.targets(field))?,
            )),
            Role::Id => Some((None, cell.entity)),
            _ => None,
        });
        let holds = self.each_case(value, |store, value| {
            if !store.machine.is_array(value) {
                return Ok(Value::Bool(store.matches_one(cell, row, value, target)));
            }
            let items = store.machine.items(value);
            let mut all = Vec::new();
            for item in &items {
                let rows = store
                    .own_rows(std::slice::from_ref(item))
                    .filter(|_| item.many.is_some());
                let holds = match rows.zip(target).filter(|&(rows, (_, table))| {
                    only_table(cell.models, store.machine.trace.entities_of(rows))
                        == Some(cell.models.root(table))
                }) {
                    Some((rows, (field, _))) => {
                        let since = item.many.and_then(|it| Some(it.rows?[1]));
                        store.refers(row, field, rows, since)
                    }
                    None => {
                        let (models, host, found) =
                            (store.models, store.host, store.machine.array(Vec::new()));
                        store.machine.each_item(
                            std::slice::from_ref(item),
                            sym(""),
                            &mut |machine, [_, value]| {
                                let holds = Store {
                                    machine,
                                    models,
                                    host,
                                }
                                .matches(cell, row, value, target)?;
                                machine
                                    .when(holds, |machine| machine.call(&found, "<<", [Value::Nil]))
                            },
                        )?;
                        let found = store.machine.items(&found);
                        !store.machine.is_empty(&found)
                    }
                };
                all.push(holds);
            }
            Ok(Value::Bool(store.machine.trace.either(&all)))
        })?;
        Ok(self.machine.truth(&holds))
    }

    /// Whether a row's key, or with no field the row itself, is one of `rows`.
    pub(super) fn refers(
        &mut self,
        row: Term,
        field: Option<FieldId>,
        rows: Term,
        since: Option<Term>,
    ) -> Term {
        let trace = &mut self.machine.trace;
        let rows = field.map_or(rows, |field| trace.referrers(field, rows, since));
        let shared = trace.intersection(row, rows);
        trace.some(shared)
    }

    fn matches_one(
        &mut self,
        cell: Cell,
        row: Term,
        value: &Value,
        target: Option<(Option<FieldId>, EntityId)>,
    ) -> Term {
        let machine = &mut *self.machine;
        let is_record = matches!(value, Value::Object(_, classes) if machine.classes[machine.classes.members(*classes)[0]].entity.is_some());
        let is_id =
            matches!(*value, Value::Data(_, id) if machine.trace.op(id) == Op::Key) || is_record;
        let target = target.or((cell.column.is_identity && is_id).then_some((None, cell.entity)));
        let is_scalar = is_record
            || !matches!(value, Value::Object(..))
                && !matches!(value, Value::Data(kind, _) if kind.may_be_nil());
        let is_nil = machine.is_nil(value);
        if let Some((field, table)) = target
            .filter(|_| is_nil != Term::TRUE && (is_scalar || matches!(value, Value::Data(..))))
        {
            let (id, now) = (
                if is_record {
                    cell.id_of(machine, value)
                } else {
                    value.clone()
                },
                machine.trace.now(),
            );
            let rows = machine.fold_terms(&id, |machine, id| match *id {
                Value::Nil => Term::EMPTY,
                _ => {
                    let id = machine.data_term(id);
                    let one = machine.trace.as_row(table, now, id);
                    if is_scalar && !may_be_list(machine, value) {
                        one
                    } else {
                        machine.trace.any_with(one, table, id)
                    }
                }
            });
            let is_null = self.is_null(cell, row);
            let holds = self.refers(row, field, rows, None);
            let is_nil = if is_record {
                self.machine.is_nil(&id)
            } else {
                is_nil
            };
            return self.machine.trace.ite(is_nil, is_null, holds);
        }
        if is_nil == Term::TRUE {
            return self.is_null(cell, row);
        }
        if !is_scalar || matches!(cell.column.as_read().role, Role::Plain | Role::Key(..)) {
            return machine.unknown_truth();
        }
        let is_in_list = match may_be_list(machine, value) {
            true => machine.unknown_truth(),
            false => Term::FALSE,
        };
        let is_in_list = machine.trace.and(!is_nil, is_in_list);
        let (value, held) = (cell.cast(machine, value), cell.now(machine, row));
        // What only its cast makes nil is compared by `=` in some versions, and then matches nothing.
        let (becomes_nil, still_matches) = (machine.is_nil(&value), machine.unknown_truth());
        let can_match = machine.trace.either(&[is_nil, !becomes_nil, still_matches]);
        let is_same = machine.same_in_store(&held, &value);
        let is_same = machine.trace.and(is_same, can_match);
        let finds_null = cell.may_find_null(machine, &value, &held);
        machine.trace.either(&[is_same, is_in_list, finds_null])
    }

    pub(super) fn is_null(&mut self, cell: Cell, row: Term) -> Term {
        let held = cell.now(self.machine, row);
        self.machine.is_nil(&held)
    }
}

/// A parameter is one value if it is called `id` or `something_id`, and else may be a list.
fn may_be_list(machine: &Machine, value: &Value) -> bool {
    let &Value::Data(DataKind::Param, term) = value else {
        return false;
    };
    last_key(machine, term).is_none_or(|key| !names_ids(&key) || key.ends_with('s'))
}

impl Cell<'_> {
    /// A polymorphic key may turn out to have further targets, and an enum a further value.
    pub fn rest_on_targets(self, machine: &mut Machine) {
        match self.column.role {
            Role::Key(_, Some(_)) | Role::Enum(..) => machine.rest_on(self.name),
            Role::KeyType(id) => machine.rest_on(id),
            _ => {}
        }
    }

    /// From Rails 7, a label that an enum of numbers lacks is looked for as NULL.
    fn may_find_null(self, machine: &mut Machine, label: &Value, held: &Value) -> Term {
        if !matches!(self.column.role, Role::Enum(..)) || self.column.kind == ColumnKind::Text {
            return Term::FALSE;
        }
        let is_unlisted = machine.test(label, |_, it| Term::truth(*it == Value::symbol(INVALID)));
        let all = [is_unlisted, machine.is_nil(held), machine.unknown_truth()];
        machine.trace.all(&all)
    }

    pub fn now(self, machine: &mut Machine, row: Term) -> Value {
        let (now, seed) = (machine.trace.now(), machine.trace.unknown(Sort::Data));
        self.stored(machine, row, now, seed)
    }
}

impl Machine {
    /// Whether two values of one column are the same. Unlike Ruby's `==`, it holds just if their
    /// fields would hold the same.
    fn same_in_store(&mut self, a: &Value, b: &Value) -> Term {
        self.test(a, |this, a| {
            this.test(b, |this, b| {
                if a == b && *a == Value::symbol(INVALID) {
                    return this.unknown_truth();
                }
                if !matches!(a, Value::Data(..)) && !matches!(b, Value::Data(..))
                    || [a, b].contains(&&Value::Nil)
                {
                    return this.equal(a, b);
                }
                let blanks = [a, b].map(|it| this.is_blank(it));
                let values = [a, b]
                    .map(|it| this.data_term(it))
                    .map(|it| this.trace.as_value(it));
                let is_same = this.trace.same(values[0], values[1]);
                let is_same = this.trace.and(!blanks[1], is_same);
                this.trace.ite(blanks[0], blanks[1], is_same)
            })
        })
    }
}
