//! Statements, run on a symbolic store.

use std::rc::Rc;

use super::Encoder;
use super::exits::Exits;
use super::expr::View;
use super::plan::LoopModel;
use super::reference::{Birth, Origin, Ref, args_of, origins_of};
use super::sets::Set;
use super::store::Store;
use super::symbols::SymbolFamily;
use crate::logic::Prop;
use crate::model::{
    Exception, Failure, FieldId, OnDelete, Relation, SetExpr, Stmt, StmtKind, VarId, WriteOp,
};

/// The store after some statements, and the condition under which they get there.
#[derive(Clone)]
pub struct PostState {
    pub store: Store,
    pub completes: Prop,
}

impl Encoder<'_> {
    /// Runs a block inside the given iterations of its enclosing loops.
    pub(super) fn block(&self, block: &[Stmt], within: &[Ref], before: &Store) -> PostState {
        self.scoped(block, within, before, [], &mut Exits::default())
    }

    /// Runs a block with some extra variables. They and its own end with it.
    pub(super) fn scoped(
        &self,
        block: &[Stmt],
        within: &[Ref],
        before: &Store,
        bindings: impl IntoIterator<Item = (VarId, Set)>,
        exits: &mut Exits,
    ) -> PostState {
        let mut store = before.clone();
        store.variables.extend(bindings);
        let completes = self.steps(block, within, &mut store, exits);
        store
            .variables
            .retain(|var, _| before.variables.contains_key(var));
        PostState { store, completes }
    }

    pub(super) fn statements(&self, block: &[Stmt], within: &[Ref], store: &mut Store) -> Prop {
        self.steps(block, within, store, &mut Exits::default())
    }

    pub(super) fn statement(&self, stmt: &Stmt, within: &[Ref], store: &mut Store) -> Prop {
        self.step(stmt, within, store, &mut Exits::default())
    }

    fn steps(&self, block: &[Stmt], within: &[Ref], store: &mut Store, exits: &mut Exits) -> Prop {
        let mut conditions = Vec::new();
        for stmt in block {
            let mark = exits.mark();
            let completes = self.step(stmt, within, store, exits);
            exits.guard(self.logic, mark, &conditions);
            conditions.push(completes);
        }
        self.logic.and(conditions)
    }

    /// Updates the store, and returns the condition under which the statement completes.
    fn step(&self, stmt: &Stmt, within: &[Ref], store: &mut Store, exits: &mut Exits) -> Prop {
        if self.exhausted() {
            return Prop::FALSE;
        }
        // Most statements of a long action are these, and copying the store would be most of their cost.
        if let StmtKind::Let(var, value) | StmtKind::SetVar(var, WriteOp::Assign, value) =
            &stmt.kind
        {
            let value = self.set(&View::of(store), value);
            return bind(store, *var, value);
        }
        let before = store.clone();
        let view = View::of(&before);
        let set = |expr: &SetExpr| self.set(&view, expr);
        let at = (stmt.id, within);
        let outcome = match &stmt.kind {
            StmtKind::Create {
                entity,
                binds,
                with,
                stale,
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
                for &field in stale {
                    mark_stale(store, &object, field);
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
            StmtKind::Lock(_) => return Prop::TRUE,
            StmtKind::Require(_)
            | StmtKind::Assert(_)
            | StmtKind::Raise(_)
            | StmtKind::Commit(_)
            | StmtKind::Cutoff
                if self.never_fails.get() =>
            {
                return Prop::TRUE;
            }
            StmtKind::Delete(targets) => {
                let (store, failures) = self.delete(&before, &set(targets));
                let completes = match self.never_fails.get() {
                    true => Prop::TRUE,
                    false => self.raise(at, &failures, &before, exits),
                };
                PostState { store, completes }
            }
            StmtKind::SetField {
                owners,
                fields,
                op,
                value,
                stale,
            } => {
                let (owners, value) = (set(owners), set(value));
                for &field in fields {
                    self.write(store, &owners, field, *op, &value);
                    if *stale {
                        mark_stale(store, &owners, field);
                    }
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
                if exits.watches(&before) {
                    self.refuse_unless(self.non_empty(&from), &before, exits);
                }
                return is_valid;
            }
            StmtKind::PickSubset(var, from) => {
                return bind(
                    store,
                    *var,
                    self.any_subset(SymbolFamily::Choice(stmt.id), within, &set(from)),
                );
            }
            StmtKind::If(condition, then, otherwise) => self.branch(
                self.formula(&view, condition),
                [then, otherwise],
                within,
                &before,
                exits,
            ),
            StmtKind::Maybe(then, otherwise) => self.branch(
                self.takes_first(stmt.id, within),
                [then, otherwise],
                within,
                &before,
                exits,
            ),
            StmtKind::For(spec) => {
                let site = self.enter(stmt.id, spec, within, &before);
                let mut whole = match self.loops.get(stmt.id) {
                    LoopModel::Coexecute => self.coexecute(&site, &site.keys),
                    LoopModel::Sequence => self.sequence(&site, &site.keys),
                    LoopModel::Unroll(iterations) => self.unroll(&site, *iterations),
                    LoopModel::Abstract(invariants) => {
                        self.abstracted(&site, invariants, &site.keys)
                    }
                };
                let stays = self.leave_loop(&site, exits);
                whole.completes = self.logic.and([whole.completes, stays]);
                whole
            }
            StmtKind::Require(condition) => {
                return self.refuse_unless(self.formula(&view, condition), &before, exits);
            }
            // A run that gives up keeps nothing.
            StmtKind::Cutoff => return Prop::FALSE,
            StmtKind::Assert(claim) => {
                let failure = Exception::Failure(Failure::Assert(claim.name.clone()));
                let fails = self.logic.not(self.formula(&view, &claim.formula));
                return self.raise(at, &[(failure, fails)], &before, exits);
            }
            StmtKind::Raise(exception) => {
                return self.raise(at, &[(exception.clone(), Prop::TRUE)], &before, exits);
            }
            StmtKind::Commit(rules) => {
                let failures = rules.iter().map(|&rule| {
                    let holds = self.formula(&view, &self.model.rules[rule].claim.formula);
                    (
                        Exception::Failure(Failure::Constraint(rule)),
                        self.logic.not(holds),
                    )
                });
                return self.raise(at, &Vec::from_iter(failures), &before, exits);
            }
            StmtKind::Havoc(havoc) => {
                let store = self.havocked(at, havoc.0.clone(), &before);
                let completes = self.may_leave(at, &havoc.1, &store, exits);
                PostState { store, completes }
            }
            StmtKind::Try(body, handlers) => self.attempt(at, (body, handlers), &before, exits),
            StmtKind::Transaction(body) => self.transaction(body, within, &before, exits),
            StmtKind::Call { arguments, body } => {
                let bindings = arguments.iter().map(|(var, value)| (*var, set(value)));
                self.scoped(body, within, &before, bindings, exits)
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
        exits: &mut Exits,
    ) -> PostState {
        let sides = [
            (condition, blocks[0]),
            (self.logic.not(condition), blocks[1]),
        ];
        let [then, otherwise] = sides.map(|(taken, block)| {
            let mark = exits.mark();
            let end = self.scoped(block, within, before, [], exits);
            exits.guard(self.logic, mark, &[taken]);
            end
        });
        PostState {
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

fn mark_stale(store: &mut Store, owners: &Set, field: FieldId) {
    let owners = owners.clone();
    store.rewrite(Relation::Stale(field), move |encoder, fact, was_marked| {
        encoder
            .logic
            .or([was_marked, encoder.contains(&owners, &fact[0])])
    });
}

/// Binding always completes.
fn bind(store: &mut Store, var: VarId, value: Set) -> Prop {
    store.variables.insert(var, value);
    Prop::TRUE
}
