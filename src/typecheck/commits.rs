//! Checks the constraints at each commit of an action that is neither atomic nor `deferred`.
//!
//! Every constraint holds between commits, so each commit checks only those that it can break.

use std::collections::BTreeSet;
use std::{mem, slice};

use crate::model::{
    Action, Block, Model, Relation, RuleId, RuleKind, SetExpr, Stmt, StmtId, StmtKind, WriteOp,
    statements,
};
use crate::source::Span;

pub fn add_checks(model: &mut Model) {
    if model.actions.iter().all(|(_, action)| action.deferred) {
        return;
    }
    let constraints: Vec<_> = (model.rules.iter())
        .filter(|(_, rule)| rule.kind == RuleKind::Constraint)
        .map(|(id, rule)| (id, model.reads(None, &rule.claim.formula)))
        .collect();
    let mut actions = mem::take(&mut model.actions);
    for id in actions.ids() {
        let action = &mut actions[id];
        if !action.deferred {
            let body = mem::take(&mut action.body);
            let ids = statements(&body).into_iter().map(|stmt| stmt.id.0 + 1);
            let mut lowering = Lowering {
                model,
                constraints: &constraints,
                next_id: ids.max().unwrap_or_default(),
                action,
            };
            action.body = lowering.block(body);
        }
    }
    model.actions = actions;
}

struct Lowering<'a> {
    model: &'a Model,
    /// Each with what it reads.
    constraints: &'a [(RuleId, BTreeSet<Relation>)],
    action: &'a mut Action,
    next_id: u32,
}

impl Lowering<'_> {
    /// For a block that is in no transaction.
    fn block(&mut self, block: Block) -> Block {
        let mut lowered = Block::with_capacity(block.len());
        for mut stmt in block {
            if let StmtKind::Transaction(_)
            | StmtKind::Create { .. }
            | StmtKind::Delete(_)
            | StmtKind::SetField { .. } = stmt.kind
            {
                self.commit(stmt, &mut lowered);
                continue;
            }
            for inner in stmt.kind.blocks_mut() {
                *inner = self.block(mem::take(inner));
            }
            lowered.push(stmt);
        }
        lowered
    }

    /// Adds an outermost transaction, or a write that is a transaction by itself.
    fn commit(&mut self, mut stmt: Stmt, block: &mut Block) {
        let writes = self
            .model
            .footprint(self.action, slice::from_ref(&stmt))
            .writes;
        let at_risk = (self.constraints.iter()).filter(|(_, reads)| !reads.is_disjoint(&writes));
        let rules: Vec<_> = at_risk.map(|(id, _)| *id).collect();
        if rules.is_empty() {
            return block.push(stmt);
        }
        let span = stmt.span;
        let mut rest = vec![self.scaffold(span, StmtKind::Commit(rules))];
        match &mut stmt.kind {
            StmtKind::Transaction(body) => {
                body.extend(rest);
                return block.push(stmt);
            }
            // The variable must outlive the transaction.
            StmtKind::Create {
                binds: Some(var), ..
            } => {
                let variables = &mut self.action.variables;
                let outer = mem::replace(var, variables.push(variables[*var].clone()));
                variables[outer].reassigned = true;
                block.push(self.scaffold(span, StmtKind::Let(outer, SetExpr::Empty)));
                let hand_out = StmtKind::SetVar(outer, WriteOp::Assign, SetExpr::Var(*var));
                rest.push(self.scaffold(span, hand_out));
            }
            _ => {}
        }
        rest.insert(0, stmt);
        block.push(self.scaffold(span, StmtKind::Transaction(rest)));
    }

    fn scaffold(&mut self, span: Span, kind: StmtKind) -> Stmt {
        let (id, end) = (StmtId(self.next_id), span.start);
        self.next_id += 1;
        Stmt::new(id, Span { end, ..span }, kind)
    }
}
