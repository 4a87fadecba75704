//! The meaning of each statement, as a step of the machine.

use std::sync::Arc;

use super::frame::{Code, Frame, LoopFrame};
use super::machine::{Machine, Pause, Stop};
use super::{Atom, Birth, EventKind, Fact, Iteration, Object, ObjectId, write};
use crate::model::{
    EntityId, Exception, Failure, FieldId, Formula, Loop, RuleId, SetExpr, Stmt, StmtKind, VarId,
    WriteOp,
};

impl<'m> Machine<'m> {
    /// Runs the statement itself. What it has in blocks, or leaves to a choice, goes on the stack.
    pub(super) fn execute(&mut self, stmt: &'m Stmt) -> Option<Pause> {
        match &stmt.kind {
            StmtKind::Create {
                entity,
                binds,
                with,
                stale,
            } => self.create(stmt, *entity, *binds, with, stale),
            StmtKind::Delete(set) => self.delete(stmt, set),
            StmtKind::SetField {
                owners,
                fields,
                op,
                value,
                stale,
            } => self.set_field(stmt, owners, fields, *op, value, *stale),
            StmtKind::Lock(set) => {
                let rows = self.objects(set);
                self.perform(stmt, |_| EventKind::Locked(rows));
            }
            StmtKind::Let(var, value) => self.set_variable(stmt, *var, WriteOp::Assign, value),
            StmtKind::SetVar(var, op, value) => self.set_variable(stmt, *var, *op, value),
            StmtKind::PickOne(var, set) => {
                let candidates = self.members(set);
                if candidates.is_empty() {
                    self.bind_picked(stmt, *var, candidates);
                    return Some(Pause::Stopped(Stop::Refused));
                }
                self.push(Frame::PickOne(Code(stmt), *var, candidates));
            }
            StmtKind::PickSubset(var, set) => self.push(Frame::PickSubset {
                stmt: Code(stmt),
                var: *var,
                undecided: self.members(set),
                taken: Vec::new(),
            }),
            StmtKind::If(condition, then, otherwise) => {
                let held = self.test(stmt, condition, EventKind::Branched);
                self.enter(if held { then } else { otherwise });
            }
            StmtKind::Maybe(first, second) => {
                self.push(Frame::Maybe(Code(stmt), [Code(first), Code(second)]));
            }
            StmtKind::For(code) => {
                self.reach_loop(stmt, code);
                return Some(Pause::LoopReached);
            }
            StmtKind::Require(condition) => {
                if !self.test(stmt, condition, EventKind::Checked) {
                    return Some(Pause::Stopped(Stop::Refused));
                }
            }
            StmtKind::Assert(claim) => {
                if !self.test(stmt, &claim.formula, EventKind::Checked) {
                    let failure = Failure::Assert(claim.name.clone());
                    self.raise([Exception::Failure(failure)]);
                }
            }
            StmtKind::Call { arguments, body } => self.call(stmt, arguments, body),
            StmtKind::Raise(exception) => {
                self.perform(stmt, |_| EventKind::Raised(vec![exception.clone()]));
                self.raise([exception.clone()]);
            }
            StmtKind::Try(body, handlers) => {
                self.perform(stmt, |_| EventKind::Entered);
                self.push(Frame::Try(Code(stmt), Code(handlers)));
                self.enter(body);
            }
            StmtKind::Transaction(body) => {
                self.perform(stmt, |_| EventKind::Entered);
                self.push(Frame::Transaction(Code(stmt), self.now.store.clone()));
                self.enter(body);
            }
            StmtKind::Commit(rules) => self.commit(stmt, rules),
            StmtKind::Cutoff | StmtKind::Havoc(_) => return Some(Pause::CutOff),
        }
        None
    }

    fn create(
        &mut self,
        stmt: &Stmt,
        entity: EntityId,
        binds: Option<VarId>,
        with: &[(FieldId, SetExpr)],
        stale: &[FieldId],
    ) {
        let values = self.each_value(with);
        let birth = Birth {
            stmt: stmt.id,
            iterations: self.iterations(),
        };
        let id = ObjectId::Created(Arc::new(birth));
        let object = Object { entity, id };
        self.perform(stmt, |store| {
            store.insert(Fact::Live(object.clone()));
            for (field, value) in &values {
                write::field(store, *field, &object, WriteOp::Add, value);
            }
            for &field in stale {
                store.insert(Fact::Stale(field, object.clone()));
            }
            if let Some(var) = binds {
                store.insert(Fact::Member(var, Atom::Object(object.clone())));
            }
            EventKind::Created(object)
        });
    }

    fn delete(&mut self, stmt: &Stmt, set: &SetExpr) {
        let (model, named) = (self.program.model, self.objects(set));
        let mut failures = Vec::new();
        self.perform(stmt, |store| {
            let deletion = write::delete(model, store, named);
            let links = deletion.restricted.iter();
            failures.extend(links.map(|link| Failure::Restrict(link.field)));
            EventKind::Deleted(deletion)
        });
        failures.sort();
        failures.dedup();
        self.raise(failures.into_iter().map(Exception::Failure));
    }

    fn commit(&mut self, stmt: &Stmt, rules: &[RuleId]) {
        let (model, mut evaluator) = (self.program.model, self.program.evaluator(&self.now.store));
        let broken: Vec<_> = (rules.iter())
            .filter(|&&rule| !evaluator.holds(&model.rules[rule].claim.formula))
            .map(|&rule| Exception::Failure(Failure::Constraint(rule)))
            .collect();
        if !broken.is_empty() {
            self.perform(stmt, |_| EventKind::Raised(broken.clone()));
            self.raise(broken);
        }
    }

    fn set_field(
        &mut self,
        stmt: &Stmt,
        owners: &SetExpr,
        fields: &[FieldId],
        op: WriteOp,
        value: &SetExpr,
        stale: bool,
    ) {
        let model = self.program.model;
        let (candidates, value) = (self.objects(owners), self.members(value));
        self.perform(stmt, |store| {
            let mut owners = Vec::new();
            for owner in candidates {
                let own_fields = &model.entities[owner.entity].fields;
                if let Some(&field) = fields.iter().find(|field| own_fields.contains(field)) {
                    write::field(store, field, &owner, op, &value);
                    if stale {
                        store.insert(Fact::Stale(field, owner.clone()));
                    }
                    owners.push(owner);
                }
            }
            EventKind::Wrote { owners, value }
        });
    }

    fn set_variable(&mut self, stmt: &Stmt, var: VarId, op: WriteOp, value: &SetExpr) {
        let value = self.members(value);
        self.perform(stmt, |store| {
            write::variable(store, var, op, &value);
            EventKind::Assigned(var, store.members(var).cloned().collect())
        });
    }

    fn reach_loop(&mut self, stmt: &'m Stmt, code: &'m Loop) {
        let pending = match code.list {
            Some(list) => self.live_positions(list),
            None => {
                let position = None;
                let members = self.members(&code.domain).into_iter();
                members
                    .map(|member| Iteration { position, member })
                    .collect()
            }
        };
        self.perform(stmt, |_| EventKind::LoopReached(pending.len()));
        self.push(Frame::Loop(LoopFrame {
            stmt: Code(stmt),
            code: Code(code),
            pending,
            current: None,
        }));
    }

    fn live_positions(&self, list: VarId) -> Vec<Iteration> {
        let params = self.program.action.params.iter();
        params
            .zip(&self.program.start.arguments)
            .filter(|(param, _)| **param == list)
            .flat_map(|(_, members)| members.iter().enumerate())
            .filter(|(_, member)| self.now.store.is_readable(member))
            .map(|(position, member)| Iteration {
                position: Some(position),
                member: member.clone(),
            })
            .collect()
    }

    fn call(&mut self, stmt: &Stmt, arguments: &'m [(VarId, SetExpr)], body: &'m [Stmt]) {
        let values = self.each_value(arguments);
        self.perform(stmt, |store| {
            for (param, value) in &values {
                write::variable(store, *param, WriteOp::Assign, value);
            }
            EventKind::Called(values)
        });
        self.push(Frame::Call(Code(arguments)));
        self.enter(body);
    }

    fn test(&mut self, stmt: &Stmt, formula: &Formula, event: fn(bool) -> EventKind) -> bool {
        let held = self.program.evaluator(&self.now.store).holds(formula);
        self.perform(stmt, |_| event(held));
        held
    }

    fn push(&mut self, frame: Frame<'m>) {
        self.now.stack.push(frame);
    }

    fn members(&self, set: &SetExpr) -> Vec<Atom> {
        self.program.evaluator(&self.now.store).members(set)
    }

    fn objects(&self, set: &SetExpr) -> Vec<Object> {
        let members = self.members(set);
        members
            .iter()
            .filter_map(Atom::as_object)
            .cloned()
            .collect()
    }

    fn each_value<K: Copy>(&self, sets: &[(K, SetExpr)]) -> Vec<(K, Vec<Atom>)> {
        let value = |(key, set): &(K, SetExpr)| (*key, self.members(set));
        sets.iter().map(value).collect()
    }
}
