//! What a document's action means, said directly in the model, with no text in between.

use std::collections::BTreeSet;

use crate::import::document::{Action, Kind, Statement};
use crate::model::{
    self, Block, Exception, Expression, Handler, Id, Loop, Multiplicity, SetExpr, Stmt, StmtId,
    StmtKind, VarId, WriteOp,
};

/// `loaded` is the same action as the checker read it.
pub fn meaning(action: &Action, loaded: &model::Action) -> model::Action {
    let params: Vec<_> = action.params.iter().map(|param| param.var).collect();
    let mut builder = Builder {
        action: model::Action {
            params: params.clone(),
            atomic: action.is_atomic,
            ..model::Action::idle(loaded.span)
        },
        statements: 0,
    };
    for _ in action.variables.ids() {
        builder.variable();
    }
    for (&own, &read) in params.iter().zip(&loaded.params) {
        builder.action.variables[own].ty = loaded.variables[read].ty.clone();
    }
    let body = builder.block(&action.body, &params.into_iter().collect());
    model::Action {
        body,
        ..builder.action
    }
}

struct Builder {
    action: model::Action,
    statements: usize,
}

/// Those of a statement itself, and not of its blocks.
fn own_variables(kind: &Kind) -> BTreeSet<VarId> {
    let read = match kind {
        Kind::Create { with, .. } => with.iter().flat_map(|(_, set)| set.variables()).collect(),
        Kind::SetField { owners, value, .. } => &owners.variables() | &value.variables(),
        Kind::Delete(set)
        | Kind::Lock(set)
        | Kind::MarkStale { owners: set, .. }
        | Kind::Assign(_, _, set)
        | Kind::PickOne(_, set)
        | Kind::PickSubset(_, set)
        | Kind::For { domain: set, .. } => set.variables(),
        Kind::If(test, ..) | Kind::Require(test) => test.variables(),
        Kind::Maybe(..) | Kind::Raise(_) | Kind::Try { .. } | Kind::Transaction(_) => [].into(),
    };
    let target = kind.target().filter(|_| !matches!(kind, Kind::For { .. }));
    read.into_iter().chain(target).collect()
}

fn mentioned(block: &[Statement]) -> BTreeSet<VarId> {
    let each = block.iter().flat_map(|statement| {
        let inner = statement.kind.blocks().into_iter().flat_map(mentioned);
        inner.chain(own_variables(&statement.kind))
    });
    each.collect()
}

impl Builder {
    fn variable(&mut self) -> VarId {
        self.action.variables.push(model::Variable {
            name: String::new(),
            ty: model::Type {
                kind: model::Kind::Nothing,
                multiplicity: Multiplicity::Set,
            },
            reassigned: true,
        })
    }

    fn stmt(&mut self, kind: StmtKind) -> Stmt {
        self.statements += 1;
        Stmt::new(
            StmtId::from_index(self.statements - 1),
            self.action.span,
            kind,
        )
    }

    fn block(&mut self, block: &[Statement], outer: &BTreeSet<VarId>) -> Block {
        let inner = block.iter().flat_map(|each| each.kind.blocks());
        let inner: Vec<_> = inner.map(mentioned).collect();
        let direct: BTreeSet<_> =
            (block.iter().flat_map(|each| own_variables(&each.kind))).collect();
        let is_home = |var: &VarId| {
            direct.contains(var) || inner.iter().filter(|each| each.contains(var)).count() > 1
        };
        let own: BTreeSet<_> = (&mentioned(block) - outer)
            .into_iter()
            .filter(is_home)
            .collect();
        let mut out: Block = (own.iter())
            .map(|&var| self.stmt(StmtKind::Let(var, SetExpr::Empty)))
            .collect();
        for statement in block {
            self.statement(&statement.kind, &(outer | &own), &mut out);
        }
        out
    }

    fn statement(&mut self, kind: &Kind, scope: &BTreeSet<VarId>, out: &mut Block) {
        let fresh = self.variable();
        let mut copied = None;
        let mut bind = |var| {
            copied = Some(StmtKind::SetVar(var, WriteOp::Assign, SetExpr::Var(fresh)));
            fresh
        };
        let kind = match kind.clone() {
            Kind::Create {
                entity,
                binds,
                with,
            } => StmtKind::Create {
                entity,
                binds: binds.map(bind),
                with,
                stale: Vec::new(),
            },
            Kind::Delete(rows) => StmtKind::Delete(rows),
            Kind::SetField {
                owners,
                field,
                op,
                value,
            } => StmtKind::SetField {
                owners,
                fields: vec![field],
                op,
                value,
                stale: false,
            },
            Kind::Assign(var, op, value) => StmtKind::SetVar(var, op, value),
            Kind::PickOne(var, set) => StmtKind::PickOne(bind(var), set),
            Kind::PickSubset(var, set) => StmtKind::PickSubset(bind(var), set),
            Kind::If(test, a, b) => {
                StmtKind::If(test, self.block(&a, scope), self.block(&b, scope))
            }
            Kind::Maybe(a, b) => StmtKind::Maybe(self.block(&a, scope), self.block(&b, scope)),
            Kind::For {
                name,
                var,
                domain,
                body,
            } => {
                let mut copy = vec![self.stmt(StmtKind::Let(var, SetExpr::Var(fresh)))];
                copy.extend(self.block(&body, &(scope | &[var].into())));
                StmtKind::For(Loop {
                    name,
                    var: fresh,
                    domain,
                    list: None,
                    body: copy,
                    hints: Vec::new(),
                })
            }
            Kind::Require(test) => StmtKind::Require(test),
            Kind::MarkStale { owners, field } => StmtKind::SetField {
                owners,
                fields: vec![field],
                op: WriteOp::Assign,
                value: SetExpr::Empty,
                stale: true,
            },
            Kind::Raise(name) => StmtKind::Raise(Exception::Other(name)),
            Kind::Try { body, handlers } => {
                let body = self.block(&body, scope);
                let handlers = handlers.into_iter().map(|(name, block)| Handler {
                    rescues: Exception::Other(name),
                    span: self.action.span,
                    body: self.block(&block, scope),
                });
                StmtKind::Try(body, handlers.collect())
            }
            Kind::Transaction(body) => StmtKind::Transaction(self.block(&body, scope)),
            Kind::Lock(rows) => StmtKind::Lock(rows),
        };
        out.push(self.stmt(kind));
        out.extend(copied.map(|kind| self.stmt(kind)));
    }
}
