//! Makes an action choose its own arguments, each just before a run first reads it.
//!
//! A search then covers all arguments, and never branches on one that a run has no use for.

use std::collections::{BTreeMap, BTreeSet};

use super::liveness::own_reads;
use crate::model::{
    Action, Block, Formula, Kind, Model, Moment, Multiplicity, Relation, SetExpr, SetOp, Stmt,
    StmtId, StmtKind, Type, VarId, Variable, WriteOp, statements,
};

/// The action with one parameter in place of its own: the set of all values.
pub fn choosing_arguments(model: &Model, action: &Action) -> Action {
    let mut closed = action.clone();
    let mut add = |name: &str, kind, multiplicity| {
        closed.variables.push(Variable {
            name: name.to_owned(),
            ty: Type { kind, multiplicity },
            reassigned: true,
        })
    };
    let values = add("values", Kind::Value, Multiplicity::Set);
    let helpers = action.params.iter().map(|&param| {
        let ty = &action.variables[param].ty;
        let helpers = Helpers {
            is_chosen: add("is_chosen", Kind::Bool, Multiplicity::AtMostOne),
            choice: add("choice", ty.kind.clone(), ty.multiplicity),
        };
        (param, helpers)
    });
    let ids = statements(&action.body).into_iter().map(|stmt| stmt.id.0);
    let mut rewriter = Rewriter {
        model,
        action,
        values,
        helpers: helpers.collect(),
        last_id: ids.max().unwrap_or(0),
    };
    rewriter.block(&mut closed.body, BTreeSet::new());
    closed.params = vec![values];
    closed
}

#[derive(Clone, Copy)]
struct Helpers {
    is_chosen: VarId,
    choice: VarId,
}

struct Rewriter<'a> {
    model: &'a Model,
    action: &'a Action,
    values: VarId,
    helpers: BTreeMap<VarId, Helpers>,
    last_id: u32,
}

impl Rewriter<'_> {
    /// `chosen` are the parameters that every run has read by now.
    fn block(&mut self, block: &mut Block, mut chosen: BTreeSet<VarId>) {
        for mut stmt in std::mem::take(block) {
            for var in self.due(&stmt) {
                if self.helpers.contains_key(&var) && chosen.insert(var) {
                    block.push(self.choose(var));
                }
            }
            if let StmtKind::For(each) = &mut stmt.kind {
                // A list's positions are in the start's arguments, where it no longer is.
                each.list = None;
            }
            for inner in stmt.kind.blocks_mut() {
                self.block(inner, chosen.clone());
            }
            block.push(stmt);
        }
    }

    /// The variables that must have their members before the statement begins.
    fn due(&self, stmt: &Stmt) -> BTreeSet<VarId> {
        let StmtKind::Transaction(body) = &stmt.kind else {
            return own_reads(self.model, self.action, stmt);
        };
        // A rollback gives deleted rows back only to variables that the block doesn't set.
        let footprint = self.model.footprint(self.action, body);
        let may_lose_rows = |var: &VarId| {
            let kind = &self.action.variables[*var].ty.kind;
            matches!(kind, Kind::Objects(types) if !types.is_disjoint(&footprint.deletes))
        };
        let params = self.action.params.iter().copied();
        let read = params.filter(|&param| footprint.reads.contains(&Relation::Var(param)));
        read.filter(may_lose_rows).collect()
    }

    fn choose(&mut self, param: VarId) -> Stmt {
        let Helpers { is_chosen, choice } = self.helpers[&param];
        let ty = &self.action.variables[param].ty;
        let truth = || SetExpr::Truth(Box::new(Formula::Const(true)));
        let assign = |var, value| StmtKind::SetVar(var, WriteOp::Assign, value);
        let at_start = match &ty.kind {
            Kind::Objects(types) => {
                let rows = union(types.iter().map(|&entity| SetExpr::All(entity)));
                SetExpr::At(Moment::ActionStart, Box::new(rows))
            }
            Kind::Enum(labels) => union(labels.iter().map(|&label| SetExpr::Enum(label))),
            Kind::Value => SetExpr::Var(self.values),
            Kind::Bool => truth(),
            Kind::Nothing => SetExpr::Empty,
        };
        // A parameter loses its row as that is deleted.
        let left = match &ty.kind {
            Kind::Objects(types) => {
                let now = union(types.iter().map(|&entity| SetExpr::All(entity)));
                SetExpr::Binary(SetOp::Intersection, at_start.clone().into(), now.into())
            }
            _ => at_start.clone(),
        };
        let take = assign(param, SetExpr::Var(choice));
        let mut steps = match ty.multiplicity {
            _ if is_pool(ty) => vec![assign(param, left)],
            Multiplicity::Set | Multiplicity::List => {
                vec![StmtKind::PickSubset(choice, left), take]
            }
            multiplicity => {
                let is_any = Formula::Some(left.clone());
                let can_be_empty = match multiplicity {
                    Multiplicity::One => {
                        Formula::Not(Formula::Equal(at_start, left.clone()).into())
                    }
                    _ => Formula::Const(true),
                };
                let pick = || [StmtKind::PickOne(choice, left.clone()), take.clone()];
                let either = StmtKind::Maybe(self.all(pick()), Vec::new());
                let either = StmtKind::If(is_any, self.all([either]), Vec::new());
                vec![StmtKind::If(
                    can_be_empty,
                    self.all([either]),
                    self.all(pick()),
                )]
            }
        };
        steps.push(assign(is_chosen, truth()));
        let is_done = Formula::Some(SetExpr::Var(is_chosen));
        let once = StmtKind::If(is_done, Vec::new(), self.all(steps));
        self.statement(once)
    }

    fn all(&mut self, kinds: impl IntoIterator<Item = StmtKind>) -> Block {
        kinds.into_iter().map(|kind| self.statement(kind)).collect()
    }

    fn statement(&mut self, kind: StmtKind) -> Stmt {
        self.last_id += 1;
        Stmt::new(StmtId(self.last_id), self.action.span, kind)
    }
}

/// Whether it is a set of values, which is there for `pick` and so is best given them all.
pub fn is_pool(ty: &Type) -> bool {
    ty.kind == Kind::Value && matches!(ty.multiplicity, Multiplicity::Set | Multiplicity::List)
}

fn union(sets: impl Iterator<Item = SetExpr>) -> SetExpr {
    let join = |left, right| SetExpr::Binary(SetOp::Union, Box::new(left), Box::new(right));
    sets.reduce(join).unwrap_or(SetExpr::Empty)
}
