//! Which rows there are, and which of them meet a condition.

use super::columns::{Cell, only_table};
use super::{Define, Store};
use crate::import::eval::{Args, DataKind, Eval, Item, Machine, Many, Value};
use crate::import::rails::models::Role;
use crate::import::ruby::{Sym, sym};
use crate::import::trace::{Op, Read, Sort, Term};
use crate::model::{EntityId, FieldId};

pub fn install(define: &mut Define) {
    define("rows", |store, args| {
        store.each_case(args.at(0), |store, model| match store.entity(model) {
            Some(entity) => Ok(Value::Term(
                store.machine.trace.read_now(Read::All(entity), &[]),
            )),
            None if store.machine.is_booting() => Ok(Value::Term(Term::EMPTY)),
            None => store
                .machine
                .unread("a model that has no table of its own")
                .and(Ok(Value::Term(Term::EMPTY))),
        })
    });
    define("given_row", |store, args| {
        store.each_table(args.at(0), |store, entity, _| {
            Ok(Value::Term(store.machine.trace.given(entity)))
        })
    });
    define("filter", |store, args| {
        let rows = store.rows(args.at(0));
        let test = &mut |machine: &mut Machine, row| {
            machine
                .yield_to(args, [Value::Term(row)])
                .map(|it| machine.truth(&it))
        };
        select(store.machine, rows, test).map(Value::Term)
    });
    define("each_row", |store, args| {
        let rows = store.rows(args.at(0));
        store
            .machine
            .each_row(rows, sym(""), &mut |machine, [_, row]| {
                machine.yield_to(args, [row.clone()])
            })
    });
    define("some?", |store, args| {
        let rows = store.rows(args.at(0));
        Ok(Value::Bool(store.machine.trace.some(rows)))
    });
    define("count", |store, args| {
        let (rows, now) = (store.rows(args.at(0)), store.machine.trace.now());
        Ok(if rows == Term::EMPTY {
            Value::Int(0)
        } else {
            Value::Data(
                DataKind::Number,
                store.machine.trace.data(Op::Size, &[now, rows]),
            )
        })
    });
    define("pick", |store, args| {
        store.of_sets(args, |trace, rows, _| trace.pick(rows))
    });
    define("subset", |store, args| {
        store.of_sets(args, |trace, rows, _| {
            let seed = trace.unknown(Sort::Data);
            trace.read_now(Read::Subset, &[rows, seed])
        })
    });
    define("union", |store, args| {
        store.of_sets(args, |trace, a, b| trace.union(&[a, b]))
    });
    define("intersection", |store, args| {
        store.of_sets(args, |trace, a, b| trace.narrowed(a, b))
    });
    define("difference", |store, args| {
        store.of_sets(args, |trace, a, b| trace.difference(a, b))
    });
    // The row of a model that has an id.
    define("row_named", |store, args| {
        store.each_table(args.at(0), |store, entity, _| {
            let row = store.machine.fold_terms(args.at(1), |machine, id| {
                let (term, now) = (machine.data_term(id), machine.trace.now());
                if *id == Value::Nil {
                    Term::EMPTY
                } else {
                    machine.trace.as_row(entity, now, term)
                }
            });
            Ok(Value::Term(store.machine.trace.only(row, &[entity])))
        })
    });
    define("without", |store, args| {
        let [own, others] = [0, 1].map(|at| store.machine.items(args.at(at)));
        Ok(store
            .without(own, &others)
            .map_or(Value::Nil, |items| store.machine.array(items)))
    });
    define("no_rows", |_, _| Ok(Value::Term(Term::EMPTY)));
    define("rows_of", |store, args| {
        let items = store.machine.items(args.at(0));
        Ok(store.own_rows(&items).map_or(Value::Nil, Value::Term))
    });
    define("follow", |store, args| {
        store.along(args, |trace, field, rows| {
            trace.read_now(Read::Forward(field), &[rows])
        })
    });
    // For rows, and then models in turn with their key columns.
    define("below", |store, args| {
        let keys = args.values[1..].chunks_exact(2).filter_map(|it| {
            Cell::of(store.models, store.entity(&it[0])?, it[1].name()?)?
                .column
                .role
                .field()
        });
        let (fields, rows) = (keys.collect(), store.rows(args.at(0)));
        Ok(Value::Term(store.machine.trace.below(fields, rows)))
    });
    define("stale", |store, args| {
        store.along(args, |trace, field, _| {
            if trace.tables.dangles(field) {
                trace.read_now(Read::Stale(field), &[])
            } else {
                Term::EMPTY
            }
        })
    });
    define("may_block?", |store, args| {
        store.each_table(args.at(0), |store, entity, _| {
            Ok(Value::truth(
                store.models.table(entity).may_restrict
                    || !store
                        .machine
                        .trace
                        .tables
                        .reach(entity)
                        .restricts
                        .is_empty(),
            ))
        })
    });
    define("referrers", |store, args| {
        // Several rows come straight from a query, and one may be a record's that has gone since.
        store.along(args, |trace, field, rows| match trace.is_single(rows) {
            true => trace.referrers(field, rows, None),
            false => trace.read_now(Read::Backward(field), &[rows]),
        })
    });
    define("joined", |store, args| {
        let Some((field, is_forward)) = store.join(args) else {
            return Ok(Value::Nil);
        };
        let (read, rows) = (
            if is_forward {
                Read::Forward(field)
            } else {
                Read::Backward(field)
            },
            store.rows(args.at(2)),
        );
        Ok(Value::Term(store.machine.trace.read_now(read, &[rows])))
    });
    define("matches?", |store, args| {
        store.each_table(args.at(0), |store, entity, _| {
            let (row, pairs) = (store.rows(args.at(1)), store.machine.items(args.at(2)));
            store.matches_all(entity, row, &pairs).map(Value::Bool)
        })
    });
    define("repeating", |store, args| {
        let mut items = store.machine.items(args.at(0));
        items
            .iter_mut()
            .filter_map(|it| it.many.as_mut())
            .for_each(|many| many.repeats = true);
        Ok(store.machine.array(items))
    });
    define("target_classes", |store, args| {
        store.each_table(args.at(0), |store, entity, _| {
            let field = args
                .name_at(1)
                .and_then(|name| Cell::of(store.models, entity, name)?.column.role.field());
            let targets = field
                .map(|it| store.machine.trace.tables.targets(it).to_vec())
                .unwrap_or_default();
            Ok(store.machine.array_of(
                targets
                    .into_iter()
                    .map(|it| Value::Class(store.models.classes[it])),
            ))
        })
    });
}

/// The rows that pass a test.
pub fn select(
    machine: &mut Machine,
    rows: Term,
    test: &mut dyn FnMut(&mut Machine, Term) -> Eval<Term>,
) -> Eval<Term> {
    let found = machine.array(Vec::new());
    machine.each_row(rows, sym(""), &mut |machine, [_, row]| {
        let passes = test(machine, row.term().unwrap_or(Term::EMPTY))?;
        machine.when(passes, |machine| machine.call(&found, "<<", [Value::Nil]))
    })?;
    let items = machine.items(&found).into_iter();
    let each =
        items.filter_map(|it| Some(machine.trace.ite(it.when, it.many?.rows?[0], Term::EMPTY)));
    let each: Vec<_> = each.collect();
    Ok(machine.trace.union(&each))
}

impl Store<'_> {
    fn of_sets(
        &mut self,
        args: &Args,
        combine: fn(&mut crate::import::trace::Trace, Term, Term) -> Term,
    ) -> Eval {
        let (a, b) = (self.rows(args.at(0)), self.rows(args.at(1)));
        Ok(Value::Term(combine(&mut self.machine.trace, a, b)))
    }

    /// For a model, one of its key columns and some rows. Nil if that column is no key.
    fn along(
        &mut self,
        args: &Args,
        step: fn(&mut crate::import::trace::Trace, FieldId, Term) -> Term,
    ) -> Eval {
        self.each_table(args.at(0), |store, entity, _| {
            let role = args
                .name_at(1)
                .and_then(|name| Cell::of(store.models, entity, name))
                .map(|it| &it.column.role);
            let Some(&Role::Key(Some(field), _)) = role else {
                return Ok(Value::Nil);
            };
            let rows = store.rows(args.at(2));
            Ok(Value::Term(step(&mut store.machine.trace, field, rows)))
        })
    }

    pub(super) fn join(&self, args: &Args) -> Option<(FieldId, bool)> {
        let (name, classes) = (
            args.name_at(1)?,
            self.machine.classes.lineage(self.class(args.at(0))?),
        );
        classes
            .into_iter()
            .find_map(|class| self.models.joins.get(&(class, name)))
            .copied()
    }

    /// The rows that some records or ids are of, if that is plain.
    fn own_rows(&mut self, items: &[Item]) -> Option<Term> {
        let machine = &mut *self.machine;
        let mut sets = Vec::new();
        for item in items {
            let rows = match item.many {
                Some(many) => many.rows.filter(|_| {
                    item.value
                        .object()
                        .is_some_and(|it| machine.is_its_own_row(it))
                })?[0],
                None => {
                    let mut is_plain = true;
                    let rows = machine.fold_terms(&item.value, |machine, value| match *value {
                        Value::Data(_, id) if machine.trace.op(id) == Op::Key => {
                            machine.trace.args(id)[0]
                        }
                        Value::Object(..) => {
                            let row = machine.ivar(value, machine.slots.row);
                            machine.fold_terms(&row, |_, it| it.term().unwrap_or(Term::EMPTY))
                        }
                        _ => {
                            is_plain &= *value == Value::Nil;
                            Term::EMPTY
                        }
                    });
                    is_plain.then_some(rows)?
                }
            };
            sets.push(machine.trace.ite(item.when, rows, Term::EMPTY));
        }
        Some(machine.trace.union(&sets))
    }

    fn is_of_records(&mut self, item: &Item) -> bool {
        let value = match item.many {
            Some(many)
                if many.rows.is_some()
                    && item
                        .value
                        .object()
                        .is_some_and(|it| self.machine.is_its_own_row(it)) =>
            {
                self.machine.element_of(item)
            }
            Some(_) => return false,
            None => item.value.clone(),
        };
        value
            .alternatives()
            .all(|it| matches!(it.1, Value::Object(..)) && self.entity(it.1).is_some())
    }

    /// `Array#-`, if both hold only records.
    fn without(&mut self, mut own: Vec<Item>, others: &[Item]) -> Option<Vec<Item>> {
        own.iter()
            .chain(others)
            .all(|it| self.is_of_records(it))
            .then_some(())?;
        let (rows, (many, single)) = (
            self.own_rows(others)?,
            others
                .iter()
                .cloned()
                .partition::<Vec<_>, _>(|it| it.many.is_some()),
        );
        let rows_of_many = self.own_rows(&many)?;
        for item in &mut own {
            if let Some(Many {
                rows: Some([own, at]),
                is_whole,
                ..
            }) = &mut item.many
            {
                let trace = &mut self.machine.trace;
                (*own, *is_whole) = (trace.difference(*own, rows), false);
                *at = if trace.is_before(*at, *own) {
                    trace.now()
                } else {
                    *at
                };
                continue;
            }
            let row = self.own_rows(&[Item::one(None, item.value.clone())])?;
            let mut reasons = vec![self.refers(row, None, rows_of_many, None)];
            let machine = &mut *self.machine;
            // A row that is gone may have been among them.
            let was_among = if many.is_empty() || row == Term::EMPTY {
                Term::FALSE
            } else {
                machine.unknown_truth()
            };
            let is_gone = !machine.trace.some(row);
            reasons.push(machine.trace.and(is_gone, was_among));
            for other in &single {
                let is_same = machine.equal(&item.value, &other.value);
                reasons.push(machine.trace.and(other.when, is_same));
            }
            let is_among = machine.trace.either(&reasons);
            item.when = machine.trace.and(item.when, !is_among);
        }
        own.retain(|it| it.when != Term::FALSE);
        Some(own)
    }

    fn matches_all(&mut self, entity: EntityId, row: Term, pairs: &[Item]) -> Eval<Term> {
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
                Some((_, &Role::KeyType(id))) if pair.is_certain() && given(id).is_some() => {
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
                    self.machine.truth(&holds)
                }
                Some((cell, _)) => self.matches(cell, row, &pair.value, None)?,
                None => self.machine.unknown_truth(),
            };
            all.push(self.machine.trace.or(!pair.when, holds));
        }
        Ok(self.machine.trace.all(&all))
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
        if !is_scalar || matches!(cell.column.role, Role::Plain | Role::Key(..)) {
            return machine.unknown_truth();
        }
        let (value, held) = (cell.cast(machine, value), cell.now(machine, row));
        // What only its cast makes nil is compared by `=` in some versions, and then matches nothing.
        let (becomes_nil, still_matches) = (machine.is_nil(&value), machine.unknown_truth());
        let can_match = machine.trace.either(&[is_nil, !becomes_nil, still_matches]);
        let is_same = machine.same_in_store(&held, &value);
        machine.trace.and(is_same, can_match)
    }

    pub(super) fn is_null(&mut self, cell: Cell, row: Term) -> Term {
        let held = cell.now(self.machine, row);
        self.machine.is_nil(&held)
    }
}

/// A parameter for a key is one id if it is called `id` or `something_id`, and else may be a list.
fn may_be_list(machine: &Machine, value: &Value) -> bool {
    let &Value::Data(DataKind::Param, term) = value else {
        return false;
    };
    !crate::import::eval::last_key(machine, term).is_some_and(|key| key.ends_with("id"))
}

impl Cell<'_> {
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
