//! What a loop's body tests and writes, in terms of its member and the outer variables.

use std::collections::BTreeMap;

use super::terms::not;
use crate::model::{
    Action, EntityId, Expression, FieldId, Formula, Loop, SetExpr, Stmt, StmtKind, VarId, WriteOp,
};

/// A variable whose meaning is larger than this is not written out.
const LARGEST_MEANING: usize = 40;

#[derive(Clone, Default)]
pub struct Body {
    /// Of `if`, `require` and `assert`.
    pub conditions: Vec<Formula>,
    pub writes: Vec<Write>,
}

#[derive(Clone)]
pub struct Write {
    /// The conditions of the `if`s around it.
    pub guards: Vec<Formula>,
    pub change: Change,
}

#[derive(Clone)]
pub enum Change {
    Create(EntityId, Vec<(FieldId, SetExpr)>),
    Delete(SetExpr),
    Field {
        owners: SetExpr,
        field: FieldId,
        op: WriteOp,
        value: SetExpr,
    },
    Variable(VarId, WriteOp, SetExpr),
}

struct Surveyor<'a> {
    action: &'a Action,
    /// What each variable of the body stands for. One that is picked stands for all its options.
    meanings: BTreeMap<VarId, SetExpr>,
    guards: Vec<Formula>,
    body: Body,
}

impl Body {
    pub fn survey(action: &Action, spec: &Loop) -> Self {
        let mut surveyor = Surveyor {
            action,
            meanings: BTreeMap::new(),
            guards: Vec::new(),
            body: Self::default(),
        };
        surveyor.block(&spec.body);
        surveyor.body
    }
}

impl Surveyor<'_> {
    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            match &stmt.kind {
                StmtKind::Create { entity, with, .. } => {
                    let with = with
                        .iter()
                        .map(|(field, value)| (*field, self.expand(value)));
                    self.write(Change::Create(*entity, with.collect()));
                }
                StmtKind::Delete(targets) => self.write(Change::Delete(self.expand(targets))),
                StmtKind::SetField {
                    owners,
                    fields,
                    op,
                    value,
                    ..
                } => {
                    for &field in fields {
                        let (owners, value) = (self.expand(owners), self.expand(value));
                        self.write(Change::Field {
                            owners,
                            field,
                            op: *op,
                            value,
                        });
                    }
                }
                StmtKind::SetVar(var, op, value) => {
                    self.write(Change::Variable(*var, *op, self.expand(value)))
                }
                StmtKind::Let(var, value)
                | StmtKind::PickOne(var, value)
                | StmtKind::PickSubset(var, value) => self.define(*var, value),
                StmtKind::If(condition, then, otherwise) => {
                    let condition = self.expand(condition);
                    self.body.conditions.push(condition.clone());
                    for (guard, block) in [(condition.clone(), then), (not(&condition), otherwise)]
                    {
                        self.guards.push(guard);
                        self.block(block);
                        self.guards.pop();
                    }
                }
                StmtKind::Maybe(..) | StmtKind::Try(..) | StmtKind::Transaction(_) => {
                    stmt.blocks()
                        .into_iter()
                        .for_each(|inner| self.block(inner));
                }
                StmtKind::Lock(_)
                | StmtKind::Raise(_)
                | StmtKind::Commit(_)
                | StmtKind::Cutoff
                | StmtKind::Havoc(_) => {}
                StmtKind::For(inner) => {
                    self.define(inner.var, &inner.domain);
                    self.block(&inner.body);
                }
                StmtKind::Require(condition) => self.body.conditions.push(self.expand(condition)),
                StmtKind::Assert(claim) => self.body.conditions.push(self.expand(&claim.formula)),
                StmtKind::Call { arguments, body } => {
                    for (param, value) in arguments {
                        self.define(*param, value);
                    }
                    self.block(body);
                }
            }
        }
    }

    fn write(&mut self, change: Change) {
        let guards = self.guards.clone();
        self.body.writes.push(Write { guards, change });
    }

    fn define(&mut self, var: VarId, value: &SetExpr) {
        let meaning = self.expand(value);
        if !self.action.variables[var].reassigned && meaning.size() <= LARGEST_MEANING {
            self.meanings.insert(var, meaning);
        }
    }

    fn expand<E: Expression>(&self, expression: &E) -> E {
        expression.rewrite(&|set| match set {
            SetExpr::Var(var) => self.meanings.get(var).cloned(),
            _ => None,
        })
    }
}
