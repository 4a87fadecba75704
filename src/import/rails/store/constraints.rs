//! What the database rejects. It does so at each statement, with an exception that the code can rescue.

use super::Store;
use super::columns::Cell;
use super::sql::Sql;
use super::writes::Assignment;
use crate::import::eval::{Awaited, Eval, Machine, Value};
use crate::import::rails::models::{Index, Models, Role};
use crate::import::ruby::{Sym, sym};
use crate::import::schema::IndexKey;
use crate::import::trace::{EventKind, Read, Sort, Term};
use crate::model::{EntityId, FieldId};

impl Store<'_> {
    /// Whether the code is ready for this very error, so that it is no finding.
    pub(super) fn is_expected(&mut self, error: &str) -> bool {
        self.machine
            .class_named(&format!("ActiveRecord::{error}"))
            .is_some_and(|class| self.machine.awaits(Awaited::Named(class)))
    }

    /// `property` is the finding that it is, if it is one.
    pub(super) fn reject(&mut self, when: Term, error: &str, property: Option<Sym>) -> Eval {
        self.when(when, |store| {
            if let Some(name) = property.filter(|_| !store.is_expected(error)) {
                store.machine.emit(Term::TRUE, EventKind::Reject(name));
            }
            store.machine.raise_named(&format!("ActiveRecord::{error}"))
        })
    }

    pub(super) fn is_enforced(&self, cell: Cell) -> bool {
        let schema = self.host.schema.borrow();
        let table = schema
            .tables
            .get(&*self.models.table(cell.entity).name.text());
        table.is_some_and(|it| {
            it.foreign_keys
                .iter()
                .any(|key| key.columns.iter().any(|it| cell.name.is(it)))
        })
    }

    /// Only a `restrict` field has a property to report it under.
    fn reject_key(&mut self, field: FieldId, when: Term) -> Eval {
        let declared = &self.models.fields[field];
        let name = sym(&format!(
            "{}.{}.restrict",
            self.models.entities[declared.owner].name, declared.name
        ));
        self.reject(
            when,
            "InvalidForeignKey",
            (declared.on_delete == crate::model::OnDelete::Restrict).then_some(name),
        )
    }

    /// MySQL, and SQLite for `RESTRICT`, may refuse to delete a row before another of the statement's that refers to it.
    pub(super) fn check_keys_among(&mut self, entity: EntityId, rows: Term) -> Eval {
        let is_several = matches!(
            self.machine.trace.sort(rows),
            Sort::Rows {
                is_single: false,
                ..
            }
        );
        if self.host.checks_keys_last || !is_several {
            return Ok(Value::Nil);
        }
        let models = self.models;
        let is_own = |it: &EntityId| models.root(*it) == models.root(entity);
        for (field, declared) in models.fields.iter() {
            if declared.on_delete == crate::model::OnDelete::Restrict
                && is_own(&declared.owner)
                && models.targets(field).iter().any(is_own)
            {
                let trace = &mut self.machine.trace;
                let referrers = trace.referrers(field, rows, None);
                let both = trace.intersection(rows, referrers);
                let (is_referred_to, comes_first) =
                    (trace.some(both), self.machine.unknown_truth());
                let is_refused = self.machine.trace.and(is_referred_to, comes_first);
                self.reject_key(field, is_refused)?;
            }
        }
        Ok(Value::Nil)
    }

    /// Which of several breaches is found first is the database's choice.
    fn is_found_first(&mut self, breach: Term, later: &[Term]) -> Term {
        let (later, is_first) = (
            self.machine.trace.either(later),
            self.machine.unknown_truth(),
        );
        let is_first = self.machine.trace.or(!later, is_first);
        self.machine.trace.and(breach, is_first)
    }

    pub(super) fn check_not_null(&mut self, assignments: &[Assignment], has_rows: Term) -> Eval {
        let mut all: Vec<_> = assignments
            .iter()
            .filter(|it| it.cell.column.is_not_null)
            .collect();
        // Only a key's is a finding.
        all.sort_by_key(|it| it.cell.column.not_null_name.is_none());
        let nulls = all.iter().map(|it| {
            let is_nil = self.machine.is_nil(&it.value);
            self.machine.trace.all(&[has_rows, it.when, is_nil])
        });
        let nulls: Vec<_> = nulls.collect();
        let keys = all
            .iter()
            .filter(|it| it.cell.column.not_null_name.is_some())
            .count();
        for (at, Assignment { cell, .. }) in all.into_iter().enumerate() {
            let is_rejected =
                self.is_found_first(nulls[at], nulls.get(at + 1..keys).unwrap_or_default());
            self.reject(is_rejected, "NotNullViolation", cell.column.not_null_name)?;
        }
        Ok(Value::Nil)
    }

    /// Makes a write, which gives its rows, and undoes it if that breaks a unique index or
    /// one of the `keys` is rejected.
    pub(super) fn checked(
        &mut self,
        entity: EntityId,
        assignments: &[Assignment],
        keys: &[(FieldId, Term)],
        write: impl FnOnce(&mut Store) -> Eval,
    ) -> Eval {
        let (models, host, table) = (self.models, self.host, self.models.table(entity));
        let is_written = |name: &Sym| assignments.iter().any(|it| it.cell.name == *name);
        let is_touched = |index: &&Index| {
            let tested = index
                .source
                .condition
                .iter()
                .flat_map(|it| it.columns())
                .map(|it| sym(&it));
            index
                .source
                .columns()
                .map(|it| sym(it))
                .chain(tested)
                .any(|it| is_written(&it))
        };
        let indexes: Vec<_> = table.indexes.iter().filter(is_touched).collect();
        let is_inexact = |index: &&Index| {
            !index.is_modelled
                || index
                    .source
                    .keys
                    .iter()
                    .any(|it| matches!(it, IndexKey::Expression { .. }))
        };
        for (may_fail, error) in [
            (table.guarded.iter().any(is_written), "StatementInvalid"),
            (indexes.iter().any(is_inexact), "RecordNotUnique"),
        ] {
            let fails = if may_fail {
                self.machine.unknown_truth()
            } else {
                Term::FALSE
            };
            self.reject(fails, error, None)?;
        }
        let check_keys = |store: &mut Store| {
            (keys.iter()).try_for_each(|&(field, when)| store.reject_key(field, when).map(drop))
        };
        if indexes.iter().all(|it| !it.is_modelled) {
            check_keys(self)?;
            return write(self);
        }
        self.machine.transaction(Term::FALSE, |machine| {
            let store = &mut Store {
                machine,
                models,
                host,
            };
            let written = write(store)?;
            let rows = store.rows(&written);
            let modelled = indexes.into_iter().filter(|it| it.is_modelled);
            let all: Vec<_> = modelled
                .map(|it| {
                    (
                        it,
                        collision(store.machine, models, models.root(entity), it, rows),
                    )
                })
                .collect();
            for (at, &(index, [collides, may_collide])) in all.iter().enumerate() {
                let later = all[at + 1..]
                    .iter()
                    .filter(|it| it.0.is_reported)
                    .map(|it| it.1[0])
                    .chain(keys.iter().map(|it| it.1));
                let collides = store.is_found_first(collides, &Vec::from_iter(later));
                store.reject(
                    collides,
                    "RecordNotUnique",
                    index.is_reported.then(|| sym(&index.name)),
                )?;
                store.reject(may_collide, "RecordNotUnique", None)?;
            }
            check_keys(store)?;
            Ok(written)
        })
    }
}

/// Whether one of `rows` agrees with another row on all of an index, and whether it may for all
/// that the spec can tell.
fn collision(
    machine: &mut Machine,
    models: &Models,
    table: EntityId,
    index: &Index,
    rows: Term,
) -> [Term; 2] {
    let is_single = machine.trace.is_single(rows);
    let (row, other) = (
        if is_single {
            rows
        } else {
            machine.trace.variable(2, table)
        },
        machine.trace.variable(1, table),
    );
    let (mut same, mut doubts) = (Vec::new(), Vec::new());
    for cell in index
        .columns
        .iter()
        .filter_map(|&name| Some(Cell::of(models, table, name)?.as_read()))
    {
        let (Some(field), companion) = (cell.column.role.field(), cell.column.role.companion())
        else {
            continue;
        };
        let held = [row, other].map(|it| machine.trace.read_now(Read::Forward(field), &[it]));
        let trace = &mut machine.trace;
        let (is_filled, agree) = match cell.column.role {
            Role::Key(..) => {
                let shared = trace.intersection(held[0], held[1]);
                if trace.tables.dangles(field) {
                    let stale = trace.read_now(Read::Stale(field), &[]);
                    let others = if is_single {
                        trace.difference(stale, rows)
                    } else {
                        stale
                    };
                    let own = trace.intersection(rows, stale);
                    let both = [own, others].map(|it| trace.some(it));
                    doubts.push(trace.all(&both));
                }
                let nulls = [row, other].map(|it| !trace.read_now(Read::HasKey(field), &[it]));
                let (is_shared, are_null) = (trace.some(shared), trace.all(&nulls));
                (
                    Term::TRUE,
                    trace.or(
                        is_shared,
                        if index.source.nulls_are_distinct {
                            Term::FALSE
                        } else {
                            are_null
                        },
                    ),
                )
            }
            Role::Bool(..) => (held[0], trace.iff(held[0], held[1])),
            _ => (trace.filled(held[0]), trace.same(held[0], held[1])),
        };
        let marks = [row, other].map(|it| {
            companion.map_or(Term::FALSE, |field| {
                trace.read_now(Read::Forward(field), &[it])
            })
        });
        let is_set = marks[0].negated_if(matches!(cell.column.role, Role::Bool(..)));
        let alike = trace.iff(marks[0], marks[1]);
        let alike = trace.and(
            alike,
            if index.source.nulls_are_distinct {
                is_set
            } else {
                Term::TRUE
            },
        );
        same.extend([agree, trace.or(is_filled, alike)]);
    }
    if let Some(condition) = &index.source.condition {
        let covered =
            [row, other].map(|it| Sql::new(models, table).truth(machine, it, condition)[0]);
        if covered.iter().all(|&it| machine.trace.is_exact(it)) {
            same.extend(covered);
        } else {
            return [Term::FALSE, machine.unknown_truth()];
        }
    }
    let trace = &mut machine.trace;
    let (all, same) = (trace.read_now(Read::All(table), &[]), trace.all(&same));
    let twins = trace.filter(1, all, same);
    let twins = trace.difference(twins, row);
    let mut collides = trace.some(twins);
    if !is_single {
        let found = trace.filter(2, rows, collides);
        collides = trace.some(found);
    }
    // Two stale keys may be the same.
    let (doubt, happens) = (trace.either(&doubts), trace.unknown(Sort::Bool));
    let share_stale = trace.and(doubt, happens);
    [trace.or(collides, share_stale), Term::FALSE]
}
