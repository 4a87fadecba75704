//! Which rows there are, and which of them meet a condition.

use super::columns::Cell;
use super::{Define, Store};
use crate::import::eval::{Args, DataKind, Eval, Item, Machine, Value};
use crate::import::rails::models::{KeyColumns, Role, RuleKind};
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
    // For a model, one of its key columns and the model that it leads to.
    define("may_share?", |store, args| {
        store.each_table(args.at(0), |store, entity, _| {
            let owner = store.entity(args.at(2));
            Ok(Value::Bool(store.may_share(entity, args.name_at(1), owner)))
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
            let cell = store.key(entity, args.name_at(1));
            let field = cell.and_then(|it| it.column.role.field());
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

impl<'a> Store<'a> {
    fn key(&mut self, entity: EntityId, name: Option<Sym>) -> Option<Cell<'a>> {
        Cell::of(self.models, entity, name?).inspect(|cell| cell.rest_on_targets(self.machine))
    }

    /// Whether several rows may now have one owner's key. A rule says that none did when the action began.
    fn may_share(&mut self, entity: EntityId, name: Option<Sym>, owner: Option<EntityId>) -> Term {
        let role = self.key(entity, name).map(|it| &it.column.role);
        let (Some(name), Some(&Role::Key(Some(field), type_column))) = (name, role) else {
            return Term::TRUE;
        };
        let key = KeyColumns(name, type_column);
        if key.are_unique_in(self.models.table(entity)) {
            return Term::FALSE;
        }
        let trace = &mut self.machine.trace;
        let rules = self.models.rules.iter();
        let mut rules =
            rules.filter(|it| it.condition.is_none() && trace.tables.is_a(entity, it.entity));
        let has_rule = rules.any(|rule| match rule.kind {
            RuleKind::HasOne(own, of) => {
                own == field && owner.is_some_and(|it| trace.tables.is_a(it, of))
            }
            _ => key.are_unique_by(rule),
        });
        match has_rule {
            true => trace.may_have_linked(field),
            false => Term::TRUE,
        }
    }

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
            let role = store.key(entity, args.name_at(1)).map(|it| &it.column.role);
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
    pub(super) fn own_rows(&mut self, items: &[Item]) -> Option<Term> {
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
            if let Some(many) = &mut item.many
                && let Some([own, mut at]) = many.rows
            {
                let own = self.machine.trace.difference(own, rows);
                if self.machine.trace.is_before(at, own) {
                    many.has_lost_rows = self.machine.has_lost_rows(*many) != Term::FALSE;
                    at = self.machine.trace.now();
                }
                (many.rows, many.is_whole) = (Some([own, at]), false);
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
}
