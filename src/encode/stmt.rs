//! Statements, run on a symbolic store.

use std::rc::Rc;

use super::Encoder;
use super::expr::View;
use super::plan::LoopModel;
use super::reference::{Birth, Origin, Ref, args_of, origins_of};
use super::sets::Set;
use super::store::Store;
use super::symbols::Subject;
use crate::logic::Prop;
use crate::model::{FieldId, OnDelete, Relation, SetExpr, Stmt, StmtKind, VarId, WriteOp};

/// The store after some statements, and the condition under which they get there.
#[derive(Clone)]
pub struct Outcome {
    pub store: Store,
    pub completes: Prop,
}

impl Encoder<'_> {
    /// Runs a block inside the given iterations of its enclosing loops.
    pub(super) fn block(&self, block: &[Stmt], within: &[Ref], before: &Store) -> Outcome {
        self.scoped(block, within, before, [])
    }

    /// Runs a block with some extra variables. They and its own end with it.
    pub(super) fn scoped(
        &self,
        block: &[Stmt],
        within: &[Ref],
        before: &Store,
        bindings: impl IntoIterator<Item = (VarId, Set)>,
    ) -> Outcome {
        let mut store = before.clone();
        store.variables.extend(bindings);
        let completes = self.statements(block, within, &mut store);
        store
            .variables
            .retain(|var, _| before.variables.contains_key(var));
        Outcome { store, completes }
    }

    pub(super) fn statements(&self, block: &[Stmt], within: &[Ref], store: &mut Store) -> Prop {
        let conditions: Vec<Prop> = block
            .iter()
            .map(|s| self.statement(s, within, store))
            .collect();
        self.logic.and(conditions)
    }

    /// Updates the store, and returns the condition under which the statement completes.
    pub(super) fn statement(&self, stmt: &Stmt, within: &[Ref], store: &mut Store) -> Prop {
        if self.exhausted() {
            return Prop::FALSE;
        }
        let before = store.clone();
        let view = View::of(&before);
        let set = |expr: &SetExpr| self.set(&view, expr);
        let outcome = match &stmt.kind {
            StmtKind::Create {
                entity,
                binds,
                with,
            } => {
                let birth = Birth {
                    stmt: stmt.id,
                    entity: *entity,
                    iterations: origins_of(within),
                };
                let (origin, args) = (Origin::Created(Rc::new(birth)), args_of(within));
                store.created.insert(origin.clone());
                let object = Set::of(Ref { origin, args });
                for (field, value) in with {
                    self.write(store, &object, *field, WriteOp::Add, &set(value));
                }
                store
                    .variables
                    .extend(binds.map(|var| (var, object.clone())));
                store.rewrite(Relation::Live(*entity), move |encoder, fact, was_live| {
                    encoder
                        .logic
                        .or([was_live, encoder.contains(&object, &fact[0])])
                });
                return Prop::TRUE;
            }
            StmtKind::Require(_) | StmtKind::Assert(_) if self.never_fails.get() => {
                return Prop::TRUE;
            }
            StmtKind::Delete(targets) if self.never_fails.get() => Outcome {
                completes: Prop::TRUE,
                ..self.delete(&before, &set(targets))
            },
            StmtKind::Delete(targets) => self.delete(&before, &set(targets)),
            StmtKind::SetField {
                owners,
                fields,
                op,
                value,
            } => {
                let (owners, value) = (set(owners), set(value));
                for &field in fields {
                    self.write(store, &owners, field, *op, &value);
                }
                return Prop::TRUE;
            }
            StmtKind::Let(var, value) | StmtKind::SetVar(var, WriteOp::Assign, value) => {
                return bind(store, *var, set(value));
            }
            StmtKind::SetVar(var, WriteOp::Add, value) => {
                return bind(store, *var, self.union([before.variable(*var), set(value)]));
            }
            StmtKind::SetVar(var, WriteOp::Remove, value) => {
                return bind(
                    store,
                    *var,
                    self.difference(&before.variable(*var), &set(value)),
                );
            }
            StmtKind::PickOne(var, from) => {
                let from = set(from);
                let picked = self.picked(stmt.id, within, &from);
                // A run that picks outside the set is dropped, like one that is refused.
                let is_valid = self.exists(&picked, |member| self.contains(&from, member));
                bind(store, *var, picked);
                if self.never_fails.get() {
                    return self.logic.implies(self.non_empty(&from), is_valid);
                }
                return is_valid;
            }
            StmtKind::PickSubset(var, from) => {
                return bind(
                    store,
                    *var,
                    self.any_subset(Subject::Choice(stmt.id), within, &set(from)),
                );
            }
            StmtKind::If(condition, then, otherwise) => self.branch(
                self.formula(&view, condition),
                [then, otherwise],
                within,
                &before,
            ),
            StmtKind::Maybe(then, otherwise) => self.branch(
                self.takes_first(stmt.id, within),
                [then, otherwise],
                within,
                &before,
            ),
            StmtKind::For(spec) => {
                let site = self.enter(stmt.id, spec, within, &before);
                match self.plan.get(stmt.id) {
                    LoopModel::Coexecute => self.coexecute(&site, &site.keys),
                    LoopModel::Sequence => self.sequence(&site, &site.keys),
                    LoopModel::Unroll(iterations) => self.unroll(&site, *iterations),
                    LoopModel::Abstract(invariants) => {
                        self.abstracted(&site, invariants, &site.keys)
                    }
                }
            }
            StmtKind::Require(condition) => return self.formula(&view, condition),
            StmtKind::Assert(claim) => return self.formula(&view, &claim.formula),
            StmtKind::Call { arguments, body } => {
                let bindings = arguments.iter().map(|(var, value)| (*var, set(value)));
                self.scoped(body, within, &before, bindings)
            }
        };
        *store = outcome.store;
        outcome.completes
    }

    /// The store in which a procedure's body begins.
    pub(super) fn with_arguments(&self, store: &Store, arguments: &[(VarId, SetExpr)]) -> Store {
        let values = arguments
            .iter()
            .map(|(var, value)| (*var, self.set(&View::of(store), value)));
        let mut inside = store.clone();
        inside.variables.extend(values);
        inside
    }

    fn branch(
        &self,
        condition: Prop,
        blocks: [&[Stmt]; 2],
        within: &[Ref],
        before: &Store,
    ) -> Outcome {
        let [then, otherwise] = blocks.map(|block| self.block(block, within, before));
        Outcome {
            store: self.either(condition, &then.store, &otherwise.store),
            completes: self
                .logic
                .ite(condition, then.completes, otherwise.completes),
        }
    }

    fn write(&self, store: &mut Store, owners: &Set, field: FieldId, op: WriteOp, value: &Set) {
        if op == WriteOp::Assign && self.model.fields[field].on_delete == OnDelete::Dangle {
            let owners = owners.clone();
            store.rewrite(Relation::Stale(field), move |encoder, fact, was_marked| {
                let logic = encoder.logic;
                logic.and([was_marked, logic.not(encoder.contains(&owners, &fact[0]))])
            });
        }
        let (owners, value) = (owners.clone(), value.clone());
        store.rewrite(Relation::Field(field), move |encoder, fact, held| {
            let logic = encoder.logic;
            let is_written = encoder.contains(&owners, &fact[0]);
            let is_given = encoder.contains(&value, &fact[1]);
            match op {
                WriteOp::Assign => logic.ite(is_written, is_given, held),
                WriteOp::Add => logic.or([held, logic.and([is_written, is_given])]),
                WriteOp::Remove => logic.and([held, logic.not(logic.and([is_written, is_given]))]),
            }
        });
    }
}

/// Binding always completes.
fn bind(store: &mut Store, var: VarId, value: Set) -> Prop {
    store.variables.insert(var, value);
    Prop::TRUE
}
